#include "driver/core_samples.h"

#include "format/core_records.h"
#include "format/driver_abi.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_CORES = 72, NS_PER_MS = 1000000 };

/* Entry n has what each of the first n + 1 cores did for the tasks that used just so many. */
typedef uint64_t period_load[MOST_CORES][ACTIVITIES];

/* One kind of core on one device. Its channel's lock guards it. */
static struct sampled {
    struct wide_pmu_core_config config; /* Without a period if it is not sampled. */
    uint64_t next_starts;               /* The device's monotonic ns at which ahead[0] starts. */
    period_load *ahead;
    size_t count;
} all[SIM_DEVICE_LIMIT][2];

static bool has_one_channel(void)
{
    return cairn_sim_chip()->task_pmu_channel == CHANNEL_TASK_PMU;
}

static uint32_t channel_of(bool vector)
{
    return has_one_channel() ? CHANNEL_SAMPLED_PMU : vector ? CHANNEL_VECTOR_CORE : CHANNEL_AICORE;
}

static uint32_t cores_of(bool vector)
{
    if (vector && has_one_channel() && !cairn_sim_chip()->split_cores)
        return 0;
    return vector ? cairn_sim_card()->vector_cores : cairn_sim_card()->cube_cores;
}

static struct wide_pmu_core_config config_of(const struct channel *channel, bool vector)
{
    struct wide_pmu_core_config config = {0};
    if (has_serials(cairn_sim_chip())) {
        const struct wide_pmu_config *wide = channel_config(channel);
        config = vector ? wide->vector : wide->cube;
    } else if (has_one_channel()) {
        const struct pmu_config *narrow = channel_config(channel);
        memcpy(&config, vector ? &narrow->vector : &narrow->cube, sizeof narrow->cube);
    } else {
        const struct aicore_config *old = channel_config(channel);
        config = (struct wide_pmu_core_config){old->is_sampled ? PMU_SAMPLED : 0, old->period_ms,
                                               .event_count = old->event_count};
        for (size_t i = 0; i < sizeof old->events / sizeof *old->events; i++)
            config.events[i] = (uint16_t)old->events[i];
    }
    config.event_count = MIN(config.event_count, cairn_sim_chip()->counters);
    config.period_ms = config.type & PMU_SAMPLED ? config.period_ms : 0;
    return config;
}

static void write_core(const struct sim_sample *sample, const struct wide_pmu_core_config *config,
                       uint32_t id, const struct core_load *load)
{
    const struct chip *chip = cairn_sim_chip();
    /* Streams do not compete for cores, so together they may ask for more cycles than there are. */
    uint64_t cycles = load->activity[CYCLES], most = sample->period_ns * cairn_sim_card()->core_mhz / 1000;
    double share = cycles > most ? (double)most / (double)cycles : 1;
    uint64_t counters[MAX_COUNTERS] = {0};
    for (uint32_t i = 0; cycles && i < config->event_count; i++)
        counters[i] = (uint64_t)((double)model_event(load, config->events[i]) * share);
    struct core_sample_head head = {.mode = 1};
    struct core_sample_tail tail = {MIN(cycles, most),
                                    has_serials(chip) ? sample->ticks : sample->monotonic_ns,
                                    config->event_count, .core = id};
    char record[sizeof head + sizeof counters + sizeof tail];
    memcpy(record, &head, sizeof head);
    memcpy(record + sizeof head, counters, sizeof counters);
    memcpy(record + core_sample_tail_at(chip->counters), &tail, sizeof tail);
    channel_write(sample->channel, record, core_sample_size(chip->counters));
}

static void write_cores(const struct sim_sample *sample, bool vector)
{
    struct sampled *sampled = &all[sample->device][vector];
    uint32_t first = vector && has_one_channel() ? cairn_sim_chip()->last_cube_core + 1 : 0;
    struct core_load loads[MOST_CORES + 1] = {0};
    for (uint32_t core = cores_of(vector); sampled->count && core--;)
        for (size_t i = 0; i < ACTIVITIES; i++)
            loads[core].activity[i] = loads[core + 1].activity[i] + sampled->ahead[0][core][i];
    for (uint32_t core = 0; core < cores_of(vector); core++)
        write_core(sample, &sampled->config, first + core, &loads[core]);
    if (sampled->count)
        memmove(sampled->ahead, sampled->ahead + 1, --sampled->count * sizeof *sampled->ahead);
    sampled->next_starts = sample->monotonic_ns;
}

void sample_cores(const struct sim_sample *sample)
{
    for (int vector = 0; vector < 2; vector++)
        if (channel_number(sample->channel) == channel_of(vector) &&
            all[sample->device][vector].config.period_ms)
            write_cores(sample, vector);
}

/* The first sample is at the start, and has counted nothing. */
void start_core_samples(struct channel *channel, uint32_t device)
{
    for (int vector = 0; vector < 2; vector++) {
        if (channel_number(channel) != channel_of(vector))
            continue;
        struct sampled *sampled = &all[device][vector];
        free(sampled->ahead);
        *sampled = (struct sampled){.config = config_of(channel, vector)};
        channel_set_period(channel, (uint64_t)sampled->config.period_ms * NS_PER_MS);
    }
    uint64_t start = channel_started(channel);
    sample_cores(
        &(struct sim_sample){channel, device, .monotonic_ns = cairn_sim_ticks_to_ns(start), .ticks = start});
}

static bool look_ahead(struct sampled *sampled, size_t count)
{
    if (count <= sampled->count)
        return true;
    period_load *grown = reallocarray(sampled->ahead, count, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + sampled->count, 0, (count - sampled->count) * sizeof *grown);
    sampled->ahead = grown;
    sampled->count = count;
    return true;
}

static void add_load(struct sampled *sampled, const struct core_load *load, uint32_t cores,
                     struct sim_span span)
{
    uint64_t period = (uint64_t)sampled->config.period_ms * NS_PER_MS;
    uint64_t start = MAX(cairn_sim_ticks_to_ns(span.start), sampled->next_starts) - sampled->next_starts;
    uint64_t end = MAX(cairn_sim_ticks_to_ns(span.end), sampled->next_starts) - sampled->next_starts;
    if (!period || end <= start || !look_ahead(sampled, howmany(end, period)))
        return;
    uint32_t busy = MIN(load->blocks, cores);
    for (uint64_t at = start / period; at * period < end; at++) {
        uint64_t within = MIN(end, (at + 1) * period) - MAX(start, at * period);
        double share = (double)within / (double)(end - start) * load->blocks / busy;
        for (size_t i = 0; i < ACTIVITIES; i++)
            sampled->ahead[at][busy - 1][i] += (uint64_t)((double)load->activity[i] * share);
    }
}

void add_to_core_samples(const struct sim_task *task, const struct sim_run *run)
{
    for (int vector = 0; vector < 2; vector++) {
        const struct core_load *load = vector ? &run->vector : &run->cube;
        struct channel *channel = load->blocks ? channel_acquire(task->device, channel_of(vector)) : NULL;
        if (channel) {
            add_load(&all[task->device][vector], load, cores_of(vector), run->span);
            channel_release(channel);
        }
    }
}
