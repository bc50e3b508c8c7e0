/* ai_ctrl_cpu.data, which is the output of `perf script` on the device, and tscpu.data. */
#include "model/cpu_profile.h"

#include "base/number.h"
#include "capture/lines.h"
#include "format/cpu_records.h"
#include "model/loading.h"
#include "model/proc_text.h"
#include "model/series.h"
#include "model/system_use.h"

#include <inttypes.h>

#define EFFECT "the CPUs' events and top functions count less than ran"

/* Arm's common events, as the vendor writes them. */
const char *cpu_event_name(uint64_t event)
{
    static const char *const names[] = {"Sw_incr",
                                        "L1i_cache_refill",
                                        "L1i_tlb_refill",
                                        "L1d_cache_refill",
                                        "L1d_cache",
                                        "L1d_tlb_refill",
                                        "Ld_retired",
                                        "St_retired",
                                        "Inst_retired",
                                        "Exc_taken",
                                        "Exc_return",
                                        "Cid_write_retired",
                                        "Pc_write_retired",
                                        "Br_immed_retired",
                                        "Br_return_retired",
                                        "Unaligned_ldst_retired",
                                        "Br_mis_pred",
                                        "Cpu_cycles",
                                        "Br_pred",
                                        "Mem_access",
                                        "L1i_cache",
                                        "L1d_cache_wb",
                                        "L2d_cache",
                                        "L2d_cache_refill",
                                        "L2d_cache_wb",
                                        "Bus_access",
                                        "Memory_error",
                                        "Inst_spec",
                                        "Ttbr_write_retired",
                                        "Bus_cycles",
                                        "Chain",
                                        "L1d_cache_allocate",
                                        "L2d_cache_allocate",
                                        "Br_retired",
                                        "Br__mis_pred_retired",
                                        "Stall_frontend",
                                        "Stall_backend",
                                        "L1d_tlb",
                                        "L1i_tlb"};
    return event < COUNT_OF(names) ? names[event] : NULL;
}

static void tally_add(struct tally *tally, const void *key, size_t size, uint64_t count)
{
    uint32_t id = intern(&tally->keys, key, size);
    if (id == tally->sums.count)
        vec_push(&tally->sums, 0);
    tally->sums.items[id] += count;
}

static bool parse_event(struct text text, uint64_t *event)
{
    char digits[17] = "", *end = NULL;
    if ((!take_prefix(&text, "r") && !take_prefix(&text, "0x")) || !text.size || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    *event = strtoull(digits, &end, 16);
    return !*end;
}

struct perf_sample {
    uint64_t cpu, period, event;
};

/* "<command> <pid>/<thread> [<cpu>] <time>: <period> [raw] <event>:" */
static bool parse_heading(struct text line, struct perf_sample *sample)
{
    const char *opening = memrchr(line.data, '[', line.size);
    if (!opening)
        return false;
    line = (struct text){opening + 1, line.data + line.size - opening - 1};
    if (!parse_unsigned(text_cut(&line, ']'), &sample->cpu) || !take_through(&line, ":") ||
        !next_numbers(&line, &sample->period, 1))
        return false;
    line = without_blanks(line);
    take_prefix(&line, "raw ");
    return parse_event(text_cut(&line, ':'), &sample->event);
}

/* "<address> <symbol>+<offset> (<module>)", or with "[unknown]" for the symbol. */
static struct cpu_function parse_frame(struct intern *texts, struct text line)
{
    next_word(&line);
    line = without_blanks(line);
    const char *space = line.size ? memrchr(line.data, ' ', line.size) : NULL;
    struct text symbol = {line.data, space ? (size_t)(space - line.data) : 0};
    struct text module = {line.data + symbol.size, line.size - symbol.size};
    take_prefix(&module, " (");
    module.size -= text_ends(module, ")");
    const char *plus = symbol.size ? memrchr(symbol.data, '+', symbol.size) : NULL;
    symbol.size = plus ? (size_t)(plus - symbol.data) : symbol.size;
    if (!symbol.size || text_is(symbol, "[unknown]"))
        symbol = text_of("unknown");
    return (struct cpu_function){intern_utf8(texts, symbol), intern_utf8(texts, module)};
}

/* A sample is a heading, its stack from the top, and an empty line. */
static void read_perf(struct device *device, struct stream *stream)
{
    enum { MOST_CPUS = 256 };
    enum cpu_group groups[MOST_CPUS];
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        groups[cpu] = device_cpu_group(device->side, cpu);
    struct cpu_profile_of_device *all = device->cpu_profile;
    struct perf_sample sample = {0};
    struct tally *awaits_frame = NULL;
    struct lines lines;
    lines_open(&lines, device->side, stream, EFFECT, &device->findings);
    for (struct text line; lines_next(&lines, &line);) {
        if (awaits_frame) {
            struct cpu_function function = parse_frame(&all->texts, line);
            tally_add(awaits_frame, &function, sizeof function, sample.period);
            awaits_frame = NULL;
        } else if (text_ends(without_blanks(line), ":")) {
            if (!parse_heading(line, &sample)) {
                lines.malformed++;
                continue;
            }
            if (sample.cpu >= MOST_CPUS || groups[sample.cpu] == CPU_GROUPS)
                continue;
            enum profiled_cpu cpu = groups[sample.cpu] == CPUS_AI ? PROFILED_AI : PROFILED_CONTROL;
            tally_add(&all->events[cpu], &sample.event, sizeof sample.event, sample.period);
            awaits_frame = sample.event == CPU_CYCLES_EVENT && sample.period ? &all->cycles[cpu] : NULL;
        }
    }
}

static bool is_configured(const struct side *side, uint64_t event)
{
    uint64_t listed = 0;
    for (struct text rest = text_of(meta_text(side->sample, "ts_cpu_profiling_events")); rest.size;)
        if (parse_event(text_cut(&rest, ','), &listed) && listed == event)
            return true;
    return false;
}

/* Only the distance from one record's mark to the next tells the layouts apart. */
static bool has_narrow_samples(const struct side *side)
{
    enum { NARROW = sizeof(struct scheduler_sample_32) };
    const uint32_t magic = SCHEDULER_SAMPLE_MAGIC;
    char front[4 * NARROW];
    size_t size = peek_stream(side, "tscpu.data", front, sizeof front);
    const char *first = memmem(front, size, &magic, sizeof magic);
    size_t next = first ? (size_t)(first - front) + NARROW : size + 1;
    return next == size || (next + sizeof magic <= size && memcmp(front + next, &magic, sizeof magic) == 0);
}

static void read_scheduler(struct device *device)
{
    const struct side *side = device->side;
    bool is_narrow = has_narrow_samples(side);
    struct record_kind kind = {
        "tscpu.data", is_narrow ? sizeof(struct scheduler_sample_32) : sizeof(struct scheduler_sample_64),
        (uint16_t)SCHEDULER_SAMPLE_MAGIC, 0, EFFECT};
    bool configured[HIGHEST_CPU_EVENT + 1];
    for (size_t event = 0; event < COUNT_OF(configured); event++)
        configured[event] = is_configured(side, event);
    struct cpu_profile_of_device *all = device->cpu_profile;
    uint64_t malformed = 0;
    struct reader reader = reader_open(side, &kind, &device->findings);
    for (const void *record; (record = reader_next(&reader));) {
        const struct scheduler_sample_32 *small = record;
        const struct scheduler_sample_64 *large = record;
        const struct event_count *counts = is_narrow ? small->counts : large->counts;
        size_t count = is_narrow ? COUNT_OF(small->counts) : COUNT_OF(large->counts), sound = 0;
        uint64_t pc = is_narrow ? small->pc : large->pc;
        while (sound < count && counts[sound].event <= HIGHEST_CPU_EVENT)
            sound++;
        malformed += sound < count;
        for (size_t i = 0; sound == count && i < count; i++) {
            uint64_t event = counts[i].event;
            if (configured[event])
                tally_add(&all->events[PROFILED_SCHEDULER], &event, sizeof event, counts[i].count);
            if (event == CPU_CYCLES_EVENT)
                tally_add(&all->cycles[PROFILED_SCHEDULER], &pc, sizeof pc, counts[i].count);
        }
    }
    lose_records(side, &kind, &device->findings, malformed, "has samples of an impossible event");
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    struct stream *perf = side_stream(device->side, "ai_ctrl_cpu.data");
    if (!perf && !side_stream(device->side, "tscpu.data"))
        return;
    device->cpu_profile = arena_zeroed(&device->arena, 1, sizeof *device->cpu_profile);
    read_perf(device, perf);
    read_scheduler(device);
    for (size_t cpu = 0; cpu < PROFILED_CPUS; cpu++) {
        const struct intern *events = &device->cpu_profile->events[cpu].keys;
        for (uint32_t i = 0; i < intern_count(events); i++)
            if (!cpu_event_name(*(const uint64_t *)interned(events, i)))
                add_note(&device->findings, "%s counted the CPU event %#" PRIx64 ", whose name is not known.",
                         device->side->name, *(const uint64_t *)interned(events, i));
    }
}

static bool has_samples(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        for (size_t cpu = 0; device->cpu_profile && cpu < PROFILED_CPUS; cpu++)
            if (device->cpu_profile->events[cpu].sums.count)
                return true;
    return false;
}

static void free_tally(struct tally *tally)
{
    intern_free(&tally->keys);
    vec_free(&tally->sums);
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        if (!device->cpu_profile)
            continue;
        intern_free(&device->cpu_profile->texts);
        for (size_t cpu = 0; cpu < PROFILED_CPUS; cpu++) {
            free_tally(&device->cpu_profile->events[cpu]);
            free_tally(&device->cpu_profile->cycles[cpu]);
        }
    }
}

const struct subject cpu_profile_subject = {
    .read_device = read_device, .has_records = has_samples, .release = release};
