#include "collect/channels.h"

#include "format/device_records.h"
#include "format/profiler_abi.h"

#include <string.h>

/* Completes a row's plan. False if the switches or the chip do not call for the channel. */
typedef bool planner(struct channel_plan *plan, const struct settings *settings, const struct chip *chip);

static bool plan_ts_track(struct channel_plan *plan, const struct settings *settings, const struct chip *chip)
{
    (void)chip;
    plan->config_size = sizeof plan->config.ts_track;
    plan->config.ts_track = (struct ts_track_config){
        .period_ms = plan->period_ms,
        .keypoints = 1,
        .copies = settings->switches & SWITCH_TASK_TIME ? TS_TRACK_COPIES : 0,
        .block_counts = 1,
    };
    return settings->switches & (SWITCH_STEP_TRACE | SWITCH_TASK_TIME);
}

static bool plan_task_log(struct channel_plan *plan, const struct settings *settings, const struct chip *chip)
{
    plan->id = chip->task_log_channel;
    plan->config_size = sizeof plan->config.stars_log;
    plan->config.stars_log = (struct stars_log_config){.tasks = 1, .contexts = 1};
    return settings->switches & SWITCH_TASK_TIME;
}

static struct pmu_core_config count_by_task(const struct event_group *group)
{
    struct pmu_core_config config = {.type = PMU_BY_TASK | PMU_BY_CONTEXT, .event_count = group->count};
    memcpy(config.events, group->events, sizeof config.events);
    return config;
}

static bool plan_task_pmu(struct channel_plan *plan, const struct settings *settings, const struct chip *chip)
{
    plan->id = chip->task_pmu_channel;
    plan->config_size = sizeof plan->config.pmu;
    plan->config.pmu = (struct pmu_config){
        .cores = PMU_CUBE | PMU_VECTOR,
        .cube = count_by_task(settings_events(chip, true)),
        .vector = count_by_task(settings_events(chip, false)),
    };
    return settings->switches & SWITCH_CUBE_METRICS;
}

static bool plan_core_clock(struct channel_plan *plan, const struct settings *settings,
                            const struct chip *chip)
{
    plan->stream = chip->core_clock_stream;
    plan->config_size = sizeof plan->config.core_clock;
    plan->config.core_clock = (struct core_clock_config){.period = plan->period_ms, .version = 1};
    return plan->stream && settings->switches & SWITCH_CUBE_METRICS;
}

uint64_t channels_high_switches(const struct settings *settings, const struct chip *chip)
{
    return chip->aicpu_with_task_time && settings->switches & SWITCH_TASK_TIME ? SWITCH_HIGH_AICPU_CHANNEL
                                                                               : 0;
}

static bool plan_aicpu(struct channel_plan *plan, const struct settings *settings, const struct chip *chip)
{
    (void)plan;
    return settings->switches & SWITCH_AICPU || channels_high_switches(settings, chip);
}

/* clang-format off */
static const struct {
    planner *complete;
    struct channel_plan plan;
} rows[] = {
    {plan_ts_track, {CHANNEL_TS_TRACK, "ts_track", sizeof(struct ts_record), OWNER_SCHEDULER, 20,
                     .flushes = true, .gives = "step marks and task id wraps"}},
    {plan_task_log, {0, "stars_soc", sizeof(struct stars_log_record), OWNER_SCHEDULER, 0,
                     .flushes = true, .gives = "task times"}},
    {plan_task_pmu, {0, "ffts_profile", sizeof(struct stars_pmu_record), OWNER_SCHEDULER, 0,
                     .flushes = true, .gives = "AI Core metrics"}},
    {plan_core_clock, {CHANNEL_CORE_CLOCK, NULL, sizeof(struct lpm_record), OWNER_PERIPHERAL, .period_ms = 100}},
    {plan_aicpu, {CHANNEL_AICPU, "aicpu", ADDITIONAL_SIZE, OWNER_PERIPHERAL, 10,
                  .flushes = true, .appears_late = true}},
    {plan_aicpu, {CHANNEL_CUSTOM_AICPU, "aicpu", ADDITIONAL_SIZE, OWNER_PERIPHERAL, 10,
                  .flushes = true, .appears_late = true}},
};
/* clang-format on */

static_assert(sizeof rows / sizeof *rows <= PLAN_LIMIT, "every row may be planned");
static_assert(sizeof(union channel_config) <= CHANNEL_CONFIG_LIMIT, "the driver takes no more");

size_t channels_plan(struct channel_plan plans[PLAN_LIMIT], const struct settings *settings,
                     const struct chip *chip)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        plans[count] = rows[i].plan;
        count += rows[i].complete(&plans[count], settings, chip);
    }
    return count;
}
