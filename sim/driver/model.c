#include "driver/model.h"

#include "driver/card.h"

#include <string.h>
#include <sys/param.h>

enum {
    CUBE_FLOPS_PER_CYCLE = 8192, /* 16 x 16 x 16 multiply-adds in fp16. */
    VECTOR_OPS_PER_CYCLE = 128,
    CORE_BYTES_PER_CYCLE = 64,
    BLOCK_START_CYCLES = 1600,
    KERNEL_DISPATCH_NS = 600,
    AI_CPU_DISPATCH_NS = 45000,
    AI_CPU_BYTES_PER_NS = 2,
    COPY_DISPATCH_NS = 1200,
    BOOKKEEPING_NS = 20,
};

/* Blocks run in waves, of one on each core. */
static uint64_t waves(uint32_t blocks, uint32_t cores)
{
    return howmany(blocks, cores);
}

/* The busy cores share the memory's bandwidth. */
static uint64_t transfer_cycles(uint64_t bytes, uint32_t busy_cores)
{
    const struct sim_card *card = cairn_sim_card();
    uint64_t share = UINT64_C(1000) * card->memory_gb_per_s / card->core_mhz / busy_cores;
    return bytes / MIN(share, CORE_BYTES_PER_CYCLE);
}

/* Pipes overlap, though not perfectly: the slowest sets the pace, and the rest add a little. */
static void add_up_cycles(uint64_t *activity)
{
    uint64_t slowest = 0;
    uint64_t sum = 0;
    for (int pipe = CYCLES_MAC; pipe <= CYCLES_FIXPIPE; pipe++) {
        slowest = MAX(slowest, activity[pipe]);
        sum += activity[pipe];
    }
    activity[CYCLES_SCALAR] = BLOCK_START_CYCLES / 2 + slowest / 8;
    activity[CYCLES] = BLOCK_START_CYCLES + slowest + (sum - slowest) / 8;
}

static void load_cores(struct core_load *load, const struct sim_work *work, uint32_t cores)
{
    uint64_t *activity = load->activity;
    uint32_t busy_cores = MIN(work->blocks, cores);
    uint64_t read = work->bytes_read / work->blocks;
    uint64_t written = work->bytes_written / work->blocks;
    bool on_cube = work->kind != TASK_VECTOR;

    load->blocks = work->blocks;
    activity[CYCLES_MAC] = work->cube_flops / work->blocks / CUBE_FLOPS_PER_CYCLE;
    activity[CYCLES_MTE1] = activity[CYCLES_MAC] * 5 / 8;
    activity[CYCLES_VECTOR] = work->vector_ops / work->blocks / VECTOR_OPS_PER_CYCLE;
    activity[CYCLES_MTE2] = transfer_cycles(read, busy_cores);
    activity[on_cube ? CYCLES_FIXPIPE : CYCLES_MTE3] = transfer_cycles(written, busy_cores);
    activity[on_cube ? BYTES_TO_L1 : BYTES_TO_UB] = read;
    activity[on_cube ? BYTES_FROM_L0C : BYTES_FROM_UB] = written;
    add_up_cycles(activity);
}

/* A kernel of fixed length keeps its main pipe busy for half of it. */
static void fill_time(struct core_load *load, enum activity main_pipe, uint64_t cycles)
{
    memset(load->activity, 0, sizeof load->activity);
    load->activity[CYCLES] = cycles;
    load->activity[main_pipe] = cycles / 2;
    load->activity[CYCLES_MTE2] = cycles / 4;
    load->activity[CYCLES_SCALAR] = cycles / 8;
}

static uint64_t model_kernel(const struct sim_work *work, struct sim_run *run)
{
    const struct sim_card *card = cairn_sim_card();
    bool split = cairn_sim_chip()->split_cores;
    bool on_vector = split && work->kind == TASK_VECTOR;
    struct core_load *lead = on_vector ? &run->vector : &run->cube;
    uint32_t cores = on_vector ? card->vector_cores : card->cube_cores;
    uint64_t wave_count = waves(work->blocks, cores);

    if (split && work->kind == TASK_MIXED) {
        /* The cube cores hand their results to the vector cores through memory; each waits for the other. */
        struct sim_work cube = *work;
        struct sim_work vector = {TASK_VECTOR, work->blocks * MIX_RATIO, .vector_ops = work->vector_ops,
                                  .bytes_read = work->bytes_written, .bytes_written = work->bytes_written};
        cube.vector_ops = 0;
        load_cores(&run->cube, &cube, cores);
        load_cores(&run->vector, &vector, card->vector_cores);
        run->cube.activity[CYCLES] = MAX(run->cube.activity[CYCLES], run->vector.activity[CYCLES]);
        run->vector.activity[CYCLES] = run->cube.activity[CYCLES];
    } else {
        load_cores(lead, work, cores);
    }
    if (!work->fixed_ns)
        return KERNEL_DISPATCH_NS + lead->activity[CYCLES] * wave_count * 1000 / card->core_mhz;

    uint64_t cycles = work->fixed_ns * card->core_mhz / 1000 / wave_count;
    fill_time(&run->cube, work->kind == TASK_VECTOR ? CYCLES_VECTOR : CYCLES_MAC, cycles);
    fill_time(&run->vector, CYCLES_VECTOR, cycles);
    return work->fixed_ns;
}

uint64_t model_work(const struct sim_work *work, struct sim_run *run)
{
    uint64_t bytes = work->bytes_read + work->bytes_written;
    switch (work->kind) {
    case TASK_CUBE:
    case TASK_VECTOR:
    case TASK_MIXED:
        return model_kernel(work, run);
    case TASK_AI_CPU:
        return work->fixed_ns ? work->fixed_ns : AI_CPU_DISPATCH_NS + bytes / AI_CPU_BYTES_PER_NS;
    case TASK_COPY:
        if (work->fixed_ns)
            return work->fixed_ns;
        /* Only bytes in device memory count, so a copy with one end elsewhere has crossed the link. */
        return COPY_DISPATCH_NS + bytes / (work->bytes_read && work->bytes_written
                                               ? cairn_sim_card()->memory_gb_per_s
                                               : cairn_sim_card()->link_gb_per_s);
    default:
        return BOOKKEEPING_NS;
    }
}

/* The 950 has other numbers for what the older chips count. */
static uint16_t older_event(uint16_t event)
{
    /* clang-format off */
    static const uint16_t twins[][2] = {
        {0x501, 0x8}, {0x301, 0xa}, {0x1, 0x9}, {0x701, 0xb}, {0x202, 0xc}, {0x203, 0xd}, {0x714, 0x303},
        {0x34, 0x54}, {0x35, 0x55}, {0x323, 0x49}, {0x324, 0x4a}, {0x422, 0x12}, {0x423, 0x13}, {0x56f, 0x15},
        {0x570, 0x16}, {0x571, 0x43}, {0x572, 0x44}, {0x707, 0x31}, {0x709, 0x32}, {0x304, 0x1b}, {0x703, 0x1c},
        {0x306, 0x21}, {0x705, 0x22}, {0x712, 0x27}, {0x30a, 0x28}, {0x308, 0x2a}, {0x204, 0x3d}, {0x206, 0x3e},
        {0x540, 0x65}, {0x556, 0x64}, {0x528, 0x66}, {0x502, 0x8}, {0x424, 0x504}, {0x425, 0x506},
        {0x42a, 0x500}, {0x42b, 0x502},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (twins[i][0] == event)
            return twins[i][1];
    return event;
}

uint64_t model_event(const struct core_load *load, uint16_t event)
{
    const uint64_t *activity = load->activity;
    uint64_t read = activity[BYTES_TO_L1] + activity[BYTES_TO_UB];
    uint64_t written = activity[BYTES_FROM_L0C] + activity[BYTES_FROM_UB];

    /* Traffic is counted in transfers, whose size differs from event to event. */
    event = has_serials(cairn_sim_chip()) ? older_event(event) : event;
    switch (event) {
    case 0x8:
    case 0x4c:
    case 0x12c:
    case 0x15: /* Unified buffer reads and writes: one of each for a vector cycle. */
    case 0x16:
    case 0x43:
    case 0x44:
        return activity[CYCLES_VECTOR];
    case 0xa:
    case 0x49:
    case 0x416:
    case 0x1b: /* L0A and L0B reads. */
    case 0x21:
        return activity[CYCLES_MAC];
    case 0x9:
        return activity[CYCLES_SCALAR];
    case 0xb:
    case 0x302:
    case 0x31: /* L1 reads, which are L0A and L0B writes. */
    case 0x1c:
    case 0x22:
        return activity[CYCLES_MTE1];
    case 0xc:
        return activity[CYCLES_MTE2];
    case 0xd:
        return activity[CYCLES_MTE3];
    case 0x303:
        return activity[CYCLES_FIXPIPE];
    case 0x28: /* The cube's L0C reads and writes. */
    case 0x2a:
        return activity[CYCLES_MAC] / 2;
    case 0x27:
        return activity[BYTES_FROM_L0C] / 256;
    case 0x54: /* Instruction cache requests, and misses: the code is fetched once. */
        return activity[CYCLES_SCALAR] / 4 + 8;
    case 0x55:
        return MIN(activity[CYCLES_SCALAR] / 64, 24);
    case 0x12:
        return read / 8;
    case 0x13:
        return written / 8;
    case 0xf:
        return read / 256;
    case 0x32:
        return activity[BYTES_TO_L1] / 256;
    case 0x10:
        return written / 256;
    case 0x3e:
        return activity[BYTES_TO_UB] / 128;
    case 0x3d:
        return activity[BYTES_FROM_UB] / 128;
    case 0x20c:
        return activity[BYTES_FROM_L0C] / 128;
    case 0x50c:
        return written / 128;
    case 0x50d:
    case 0x50e:
        return read / 256;
    case 0x500: /* L2 hits, then misses: a quarter of all lines. */
        return written / 512 * 3 / 4;
    case 0x502:
        return written / 512 / 4;
    case 0x504:
    case 0x508:
        return read / 1024 * 3 / 4;
    case 0x506:
    case 0x50a:
        return read / 1024 / 4;
    case 0x64: /* Vector stalls. */
    case 0x65:
    case 0x66:
        return activity[CYCLES_VECTOR] / (16U << (event - 0x64));
    case 0x4a: /* All arithmetic is fp16, and nothing goes from L0C to L1. */
    case 0x4b:
    case 0x4d:
    case 0x4e:
    case 0x4f:
    case 0x417:
    case 0x206:
        return 0;
    default: /* Rare, and unlike its neighbours, so that a reader that mixes up counters is found out. */
        return activity[CYCLES] / (64U + event % 64U);
    }
}
