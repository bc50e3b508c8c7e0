#include "format/metrics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Some collectors count the 950's main memory by the first of these events, and the formulas name the second.
 */
static bool stands_for(uint16_t event, uint16_t wanted)
{
    return event == wanted || (event == 0x400 && wanted == 0x422) || (event == 0x401 && wanted == 0x423);
}

static void bind_metric(struct bound_metric *bound, const struct metric *metric,
                        const struct event_group *events)
{
    snprintf(bound->name, sizeof bound->name, "%s", metric->name);
    bound->formula = metric->formula;
    for (; bound->terms < MAX_TERMS && metric->terms[bound->terms].weight != 0; bound->terms++) {
        uint8_t at = 0;
        while (at < events->count && !stands_for(events->events[at], metric->terms[bound->terms].event))
            at++;
        bound->uncounted |= at == events->count;
        bound->counter[bound->terms] = at == events->count ? 0 : at;
        bound->weight[bound->terms] = metric->terms[bound->terms].weight;
    }
}

bool metrics_bind(struct metric_set *set, const struct chip *chip, enum core_kind core,
                  const struct event_group *events)
{
    static const struct metric totals[] = {{.name = "total_time", .formula = FORMULA_CORE_TIME},
                                           {.name = "total_cycles", .formula = FORMULA_CYCLES}};
    memset(set, 0, sizeof *set);
    set->counters = events->count;
    for (; set->count < 2; set->count++)
        bind_metric(&set->metrics[set->count], &totals[set->count], events);
    const struct metric_group *group = chip->metrics;
    while (group->name && strcmp(group->name, events->name) != 0)
        group++;
    for (const struct metric *metric = group->metrics; metric && metric->name; metric++) {
        struct bound_metric *bound = &set->metrics[set->count++];
        bind_metric(bound, metric, events);
        bound->absent = chip->split_cores && metric->absent_on & 1 << core;
        for (const char *const *blank = chip->blank_metrics; blank && *blank; blank++)
            bound->uncounted |= strcmp(*blank, metric->name) == 0;
    }
    for (uint8_t at = 0; !group->name && at < events->count; at++) {
        struct bound_metric *bound = &set->metrics[set->count++];
        bind_metric(bound, &(struct metric){"", FORMULA_COUNT, .terms = {{events->events[at], 1}}}, events);
        snprintf(bound->name, sizeof bound->name, "r%x", events->events[at]);
    }
    return group->name || strncmp(events->name, "Custom", strlen("Custom")) == 0;
}

bool is_known_event(const struct chip *chip, uint16_t event)
{
    for (const struct metric_group *group = chip->metrics; group->name; group++)
        for (const struct metric *metric = group->metrics; metric->name; metric++)
            for (size_t i = 0; i < MAX_TERMS && metric->terms[i].weight != 0; i++)
                if (stands_for(event, metric->terms[i].event))
                    return true;
    return false;
}

const char *metric_unit(enum formula formula)
{
    switch (formula) {
    case FORMULA_CORE_TIME:
    case FORMULA_TIME:
        return "(us)";
    case FORMULA_BANDWIDTH:
    case FORMULA_JOINT_BANDWIDTH:
        return "(GB/s)";
    case FORMULA_KILOBYTES:
        return "(KB)";
    default:
        return "";
    }
}

void metric_title(char title[METRIC_TITLE_SIZE], const struct chip *chip, enum core_kind core,
                  const struct bound_metric *metric, bool for_database)
{
    const char *prefix = !chip->split_cores ? "" : core == CORE_CUBE ? "aic_" : "aiv_";
    if (metric->formula == FORMULA_CORE_TIME && !for_database)
        snprintf(title, METRIC_TITLE_SIZE, "%s", core == CORE_CUBE ? "aicore_time(us)" : "aiv_time(us)");
    else
        snprintf(title, METRIC_TITLE_SIZE, "%s%s%s", prefix, metric->name,
                 for_database ? "" : metric_unit(metric->formula));
}

double core_time_us(uint64_t cycles, double mhz, uint32_t blocks, uint32_t cores)
{
    if (!blocks || !cores || mhz <= 0)
        return 0;
    uint64_t waves = ((uint64_t)blocks + cores - 1) / cores;
    return (double)cycles / mhz / blocks * (double)waves;
}

double metric_value(const struct bound_metric *metric, const struct core_counts *counts)
{
    double sum = 0, cycles = counts->unsound & UNSOUND_CYCLES ? NAN : (double)counts->cycles;
    for (unsigned i = 0; i < metric->terms; i++) {
        if (metric->uncounted || counts->unsound >> metric->counter[i] & 1)
            return NAN;
        sum += metric->weight[i] * (double)counts->counters[metric->counter[i]];
    }
    switch (metric->formula) {
    case FORMULA_CORE_TIME:
        return isnan(cycles) ? NAN : counts->core_time_us;
    case FORMULA_CYCLES:
        return cycles;
    case FORMULA_RATIO:
        return cycles == 0 ? 0 : sum / cycles;
    case FORMULA_TIME:
        return cycles == 0 ? 0 : sum / cycles * counts->core_time_us;
    case FORMULA_BANDWIDTH:
        return cycles == 0 ? 0 : sum / cycles * counts->rated_mhz * 1e6 / 0x1p33;
    case FORMULA_JOINT_BANDWIDTH:
        return isnan(cycles)               ? NAN
               : counts->core_time_us == 0 ? 0
                                           : sum / counts->core_time_us * 1e6 / 0x1p33;
    case FORMULA_QUOTIENT: {
        uint64_t over = counts->counters[metric->counter[1]];
        return over ? (double)counts->counters[metric->counter[0]] / (double)over : 0;
    }
    default:
        return sum;
    }
}

bool metric_is_raw(const struct bound_metric *metric, const struct core_counts *counts, uint64_t *value)
{
    *value = metric->formula == FORMULA_CYCLES ? counts->cycles : counts->counters[metric->counter[0]];
    return metric->formula == FORMULA_CYCLES || (metric->formula == FORMULA_COUNT && metric->terms == 1 &&
                                                 metric->weight[0] == 1 && !metric->uncounted);
}
