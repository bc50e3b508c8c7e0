/* The channels of an application's tasks, and of the AI Cores. */
#include "collect/channels.h"

#include "format/device_records.h"
#include "format/metrics.h"
#include "format/profiler_abi.h"

#include <string.h>

enum { TS_TRACK_RECORD_SIZE = 40, PMU_RECORD_SIZE = 128 };

const struct event_group smmu_events = {"", 5, {0x2, 0x8a, 0x8b, 0x8c, 0x8d}};

void channels_add(struct channel_plans *plans, struct channel_plan plan, const void *config, size_t size)
{
    assert(plans->count < CHANNEL_LIMIT && size <= sizeof plan.config);
    if (config)
        memcpy(plan.config, config, size);
    plan.config_size = (uint32_t)size;
    plans->items[plans->count++] = plan;
}

static void plan_ts_track(struct channel_plans *plans)
{
    const struct chip_sources *sources = chip_sources(plans->chip);
    bool times_tasks = settings_log_tasks(plans->settings),
         has_log = plans->chip->dialect != DIALECT_TIMELINE;
    struct ts_track_config config = {
        .period_ms = sources->ts_track_period_ms,
        .timeline = times_tasks && !has_log,
        .keypoints = 1,
        .copies = times_tasks ? TS_TRACK_COPIES : 0,
        .block_counts = 1,
    };
    channels_add(plans,
                 (struct channel_plan){CHANNEL_TS_TRACK, "ts_track.data",
                                       has_log ? TS_TRACK_RECORD_SIZE : RECORDS_UNMARKED, OWNER_SCHEDULER,
                                       config.period_ms, "step marks and task id wraps", .flushes = true},
                 &config, sizeof config);
}

static void plan_task_log(struct channel_plans *plans)
{
    const struct chip_sources *sources = chip_sources(plans->chip);
    uint32_t blocks = plans->settings->values[TASK_BLOCK], size = sources->task_record_size, tag = 0;
    if (chip_has_stars(plans->chip)) {
        struct stars_log_config config = {.tasks = 1,
                                          .contexts = 1,
                                          .blocks = blocks != BLOCKS_OFF,
                                          .shrink_blocks = blocks == BLOCKS_SHRUNK};
        channels_add(plans,
                     (struct channel_plan){CHANNEL_STARS_LOG, "stars_soc.data", size, .gives = "task times",
                                           .flushes = true},
                     &config, sizeof config);
    } else if (plans->chip->dialect == DIALECT_HWTS) {
        channels_add(plans,
                     (struct channel_plan){CHANNEL_HWTS_LOG, "hwts.data", size, .gives = "task times",
                                           .flushes = true},
                     &tag, sizeof tag);
        channels_add(plans,
                     (struct channel_plan){CHANNEL_VECTOR_HWTS_LOG, "hwts.aiv_data", size, .gives = NULL},
                     &tag, sizeof tag);
    }
}

static struct soc_pmu_item count_in(uint16_t unit, const struct event_group *group)
{
    struct soc_pmu_item item = {unit, sizeof item - 2 * sizeof(uint16_t), group->count, {0}};
    memcpy(item.events, group->events, sizeof item.events);
    return item;
}

static void plan_l2(struct channel_plans *plans)
{
    const struct event_group *events = &chip_sources(plans->chip)->l2_events;
    struct channel_plan plan = {CHANNEL_L2_CACHE, "l2_cache.data", RECORDS_UNMARKED,
                                .gives = "L2 cache counts", .flushes = true};
    if (chip_has(plans->chip, HAS_SOC_PMU)) {
        struct soc_pmu_config config = {
            0, sizeof config, {count_in(SOC_PMU_L2, events), count_in(SOC_PMU_SMMU, &smmu_events)}};
        channels_add(
            plans,
            (struct channel_plan){CHANNEL_SOC_PMU, "socpmu.data", RECORDS_UNMARKED, .gives = plan.gives},
            &config, sizeof config);
        plan.yields_to = CHANNEL_SOC_PMU;
    }
    struct l2_cache_config config = {.event_count = events->count};
    for (int i = 0; i < events->count; i++)
        config.events[i] = events->events[i];
    channels_add(plans, plan, &config, (1 + events->count) * sizeof(uint32_t));
}

uint64_t channels_high_switches(const struct settings *settings, const struct chip *chip)
{
    bool is_needed = (chip->aicpu_with_task_time && settings_log_tasks(settings)) ||
                     (chip_has(chip, HAS_AICPU_AT_LEVEL_1) && settings->switches & SWITCH_TASK_L1);
    return is_needed ? SWITCH_HIGH_AICPU_CHANNEL : 0;
}

void channels_plan_tasks(struct channel_plans *plans)
{
    const struct settings *settings = plans->settings;
    plan_ts_track(plans);
    if (settings_log_tasks(settings))
        plan_task_log(plans);
    if (settings->values[L2])
        plan_l2(plans);
    if (settings->values[AICPU] || channels_high_switches(settings, plans->chip))
        for (unsigned id = CHANNEL_AICPU; id <= CHANNEL_CUSTOM_AICPU; id++)
            channels_add(plans,
                         (struct channel_plan){id, "aicpu.data", ADDITIONAL_SIZE, OWNER_PERIPHERAL, 10,
                                               .flushes = true, .appears_late = true},
                         NULL, 0);
    if (chip_has(plans->chip, HAS_CCU) && settings->switches & SWITCH_TASK_L1) {
        channels_add(plans,
                     (struct channel_plan){CHANNEL_CCU0, "ccu0.instr", .record_size = RECORDS_UNMARKED}, NULL,
                     0);
        channels_add(plans,
                     (struct channel_plan){CHANNEL_CCU1, "ccu1.instr", .record_size = RECORDS_UNMARKED}, NULL,
                     0);
    }
}

static struct wide_pmu_core_config count_on(const struct channel_plans *plans, bool cube)
{
    const struct settings *settings = plans->settings;
    struct event_group group = settings_events(settings, plans->chip, cube);
    struct wide_pmu_core_config config = {.event_count = group.count};
    memcpy(config.events, group.events, sizeof config.events);
    if (settings->values[AIC_MODE] == AIC_SAMPLED) {
        uint32_t cores = cube ? plans->cube_cores : plans->vector_cores;
        config.type = PMU_SAMPLED | PMU_BY_CONTEXT;
        config.period_ms = settings_period_ms(settings, AIC_FREQ);
        config.core_mask = cores < 32 ? (UINT32_C(1) << cores) - 1 : UINT32_MAX;
    } else {
        config.type = PMU_BY_TASK | PMU_BY_CONTEXT | (settings->values[TASK_BLOCK] ? PMU_BY_BLOCK : 0);
    }
    return config;
}

static void note_counted(const struct channel_plans *plans, struct channel_plan *plan)
{
    for (int core = 0; core < CORE_KINDS; core++) {
        plan->counted[core] = settings_events(plans->settings, plans->chip, core == CORE_CUBE);
        if (plans->settings->custom.count) /* Its name lies in the settings, which may end first. */
            plan->counted[core].name = "Custom";
    }
}

static void plan_stars_pmu(struct channel_plans *plans)
{
    struct wide_pmu_config wide = {PMU_CUBE | PMU_VECTOR, count_on(plans, true), count_on(plans, false),
                                   .tag = 0};
    bool is_sampled = wide.cube.type & PMU_SAMPLED;
    struct channel_plan plan = {is_sampled ? CHANNEL_SAMPLED_PMU : CHANNEL_TASK_PMU,
                                "ffts_profile.data",
                                is_sampled ? RECORDS_UNMARKED : PMU_RECORD_SIZE,
                                .gives = "AI Core metrics",
                                .flushes = !is_sampled,
                                .samples_system = is_sampled};
    note_counted(plans, &plan);
    if (plans->chip->counters == MAX_COUNTERS) {
        plan.period_ms = wide.cube.period_ms;
        channels_add(plans, plan, &wide, sizeof wide);
        return;
    }
    struct pmu_config config = {.cores = wide.cores};
    memcpy(&config.cube, &wide.cube, sizeof config.cube);
    memcpy(&config.vector, &wide.vector, sizeof config.vector);
    channels_add(plans, plan, &config, sizeof config);
}

static void plan_aicore(struct channel_plans *plans, struct channel_plan plan, bool cube)
{
    struct wide_pmu_core_config wide = count_on(plans, cube);
    bool is_sampled = wide.type & PMU_SAMPLED;
    struct aicore_config config = {is_sampled,       is_sampled ? AICORE_SAMPLE_THRESHOLD : 0,
                                   wide.period_ms,   wide.core_mask,
                                   wide.event_count, .tag = 0};
    for (uint32_t i = 0; i < wide.event_count; i++)
        config.events[i] = wide.events[i];
    plan.record_size =
        is_sampled || plans->chip->dialect == DIALECT_TIMELINE ? RECORDS_UNMARKED : PMU_RECORD_SIZE;
    plan.period_ms = wide.period_ms;
    plan.samples_system = is_sampled;
    note_counted(plans, &plan);
    channels_add(plans, plan, &config, sizeof config);
}

/* A group is a cube core and its two vector cores. Their channels lie in three runs. */
static void plan_group(struct channel_plans *plans, unsigned group, struct instruction_config config,
                       bool traces)
{
    static const char *const cores[] = {"aic", "aiv0", "aiv1"};
    for (config.core = 0; config.core < 3; config.core++) {
        struct channel_plan plan = {CHANNEL_INSTRUCTIONS + 3 * group + config.core, "", RECORDS_UNMARKED,
                                    .gives = "instruction records", .samples_system = true};
        plan.id += plan.id >= CHANNEL_AICORE ? CHANNEL_SAMPLED_PMU - CHANNEL_AICORE + 1 : 0;
        plan.id += plan.id >= CHANNEL_VECTOR_CORE;
        snprintf(plan.stream, sizeof plan.stream, traces ? "instr.biu_perf_group%u_%s" : "instr.group_%u_%s",
                 group, cores[config.core]);
        channels_add(plans, plan, &config,
                     traces ? sizeof config : offsetof(struct instruction_config, core));
    }
}

static void plan_instructions(struct channel_plans *plans)
{
    enum { SAMPLED_GROUPS = 25, CORES_ON_A_DIE = 18, TRACE_CYCLES = 16 };
    if (chip_has(plans->chip, HAS_INSTRUCTION_SAMPLES)) {
        for (unsigned group = 0; group < SAMPLED_GROUPS; group++)
            plan_group(plans, group,
                       (struct instruction_config){.cycles = plans->settings->values[INSTR_FREQ]}, false);
        return;
    }
    /* The first, the middle and the last group of each die are traced. */
    uint32_t all = plans->cube_cores, die = all > CORES_ON_A_DIE ? all / 2 : all;
    const uint32_t traced[] = {0, die / 2, die - 1, die, all - die / 2, all - 1};
    for (unsigned group = 0; group < (die < all ? 6 : 3); group++)
        plan_group(plans, group, (struct instruction_config){.cycles = TRACE_CYCLES, .group = traced[group]},
                   true);
}

bool channels_log_core_clock(const struct settings *settings, const struct chip *chip)
{
    return chip->core_clock_stream && settings->values[AI_CORE] &&
           (settings->values[AIC_MODE] == AIC_BY_TASK || !settings->has_application);
}

static void plan_counters(struct channel_plans *plans)
{
    const struct settings *settings = plans->settings;
    if (settings->values[AI_CORE] && chip_has_stars(plans->chip)) {
        plan_stars_pmu(plans);
    } else if (settings->values[AI_CORE]) {
        plan_aicore(
            plans,
            (struct channel_plan){CHANNEL_AICORE, "aicore.data", .gives = "AI Core metrics", .flushes = true},
            true);
        plan_aicore(plans, (struct channel_plan){CHANNEL_VECTOR_CORE, "aiVectorCore.data", .gives = NULL},
                    false);
    }
}

void channels_plan_cores(struct channel_plans *plans)
{
    const struct settings *settings = plans->settings;
    plan_counters(plans);
    if (channels_log_core_clock(settings, plans->chip)) {
        struct core_clock_config config = {.period = 100, .version = 1};
        struct channel_plan plan = {CHANNEL_CORE_CLOCK,         "",
                                    sizeof(struct lpm_record),  OWNER_PERIPHERAL,
                                    .period_ms = config.period, .samples_system = !settings->has_application};
        snprintf(plan.stream, sizeof plan.stream, "%s.data", plans->chip->core_clock_stream);
        channels_add(plans, plan, &config, sizeof config);
    }
    if (settings->values[INSTR_PROFILING])
        plan_instructions(plans);
}

void channels_plan_reader(struct channel_plans *plans)
{
    plan_ts_track(plans);
    if (settings_log_tasks(plans->settings))
        plan_task_log(plans);
    plan_counters(plans);
}

/* The settings of the task channels are words that each switch something on. */
void channels_share(struct channel_plan *plan, const struct channel_plan *readers)
{
    for (size_t i = 0; !plan->counted->name && i < plan->config_size; i++)
        plan->config[i] = (char)(plan->config[i] | readers->config[i]);
}

bool channels_serves(const struct channel_plan *started, const struct channel_plan *plan)
{
    struct channel_plan both = *plan;
    channels_share(&both, started);
    return memcmp(both.config, started->config, sizeof both.config) == 0;
}
