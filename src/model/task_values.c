#include "model/task_values.h"

#include "model/counters.h"
#include "model/from_csv.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

/* A title without what releases and chips spell differently. */
struct plain_title {
    char word[METRIC_TITLE_SIZE];
    enum core_kind core; /* CORE_KINDS if it names none. */
};

static struct plain_title plain(const char *title)
{
    char lower[METRIC_TITLE_SIZE] = "";
    for (size_t i = 0; title[i] && title[i] != '(' && title[i] != ' ' && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)title[i]);
    char *exe = strstr(lower, "_exe_");
    if (exe)
        memmove(exe, exe + strlen("_exe"), strlen(exe + strlen("_exe")) + 1);
    if (!strcmp(lower, "aicore_time") || !strcmp(lower, "aiv_time"))
        return (struct plain_title){"core_time", lower[2] == 'v' ? CORE_VECTOR : CORE_CUBE};
    struct text text = text_of(lower);
    struct plain_title result = {.core = text_starts(text, "aic_")   ? CORE_CUBE
                                         : text_starts(text, "aiv_") ? CORE_VECTOR
                                                                     : CORE_KINDS};
    snprintf(result.word, sizeof result.word, "%s", lower + (result.core == CORE_KINDS ? 0 : strlen("aic_")));
    return result;
}

static void offer(struct task_metric *metric, const struct plain_title *wanted, const char *title,
                  uint32_t column)
{
    struct plain_title has = plain(title);
    bool is_of_other_core = has.core != CORE_KINDS && wanted->core != CORE_KINDS && has.core != wanted->core;
    if (strcmp(has.word, wanted->word) != 0 || is_of_other_core)
        return;
    metric->found = true;
    metric->column[has.core == CORE_VECTOR] = column;
}

static struct task_metric find_counted(const struct profile *profile, const char *title)
{
    struct task_metric metric = {.column = {NONE, NONE}};
    struct plain_title wanted = plain(title);
    for (uint32_t i = 0; profile->csv && i < profile->csv->metric_titles.count; i++)
        offer(&metric, &wanted, profile->csv->metric_titles.items[i], i);
    const struct device *device = metrics_device(profile);
    for (enum core_kind core = 0; device && core < CORE_KINDS; core++)
        for (uint32_t i = 0; i < device->metrics[core].count; i++) {
            char own[METRIC_TITLE_SIZE];
            metric_title(own, device->chip, core, &device->metrics[core].metrics[i], false);
            if (!device->metrics[core].metrics[i].absent)
                offer(&metric, &wanted, own, i);
        }
    return metric;
}

struct task_metric find_task_metric(const struct profile *profile, const char *title)
{
    struct task_metric metric = find_counted(profile, title);
    if (metric.found || profile->csv)
        return metric;
    struct plain_title wanted = plain(title);
    struct task_metric mac = find_counted(profile, "mac_ratio");
    if (!strcmp(wanted.word, "cube_utilization")) {
        metric = mac;
        metric.kind = METRIC_CUBE_UTILIZATION;
    } else if (!strcmp(wanted.word, "memory_bound") && mac.found) {
        metric = mac;
        metric.kind = METRIC_MEMORY_BOUND;
        metric.vec_column = find_counted(profile, "vec_ratio").column[CORE_CUBE];
        metric.mte2_column = find_counted(profile, "mte2_ratio").column[CORE_CUBE];
        metric.found = metric.vec_column != NONE && metric.mte2_column != NONE;
    }
    return metric;
}

struct task_values task_values_open(const struct profile *profile, const struct device *device)
{
    return (struct task_values){profile, device, .cache = counter_cache(device)};
}

void task_values_close(struct task_values *values)
{
    record_cache_close(&values->cache);
}

bool task_values_read(struct task_values *values, const struct task *task)
{
    const struct csv_source *csv = values->profile->csv;
    values->task = NULL;
    double cycles[CORE_KINDS];
    if (csv && task->counters_at)
        values->listed = csv->metrics.items + (task->counters_at - 1) * csv->metric_titles.count;
    else if (!task_counts(values->profile, values->device, task, &values->cache, values->counts))
        return false;
    for (size_t core = 0; core < CORE_KINDS; core++)
        if (csv)
            cycles[core] = csv->cycles_column[core] == NONE ? 0 : values->listed[csv->cycles_column[core]];
        else
            cycles[core] = (double)values->counts[core].cycles;
    values->busier = cycles[CORE_VECTOR] > cycles[CORE_CUBE] ? CORE_VECTOR : CORE_CUBE;
    values->task = task;
    return true;
}

static double counted(const struct task_values *values, enum core_kind core, uint32_t column)
{
    if (values->profile->csv)
        return values->listed[column];
    const struct core_counts *counts = &values->counts[core];
    return counts->is_idle ? 0 : metric_value(&values->device->metrics[core].metrics[column], counts);
}

double task_value(const struct task_values *values, struct task_metric metric)
{
    if (!metric.found || !values->task)
        return NAN;
    enum core_kind core = metric.column[values->busier] == NONE ? !values->busier : values->busier;
    double value = counted(values, core, metric.column[core]);
    if (metric.kind == METRIC_MEMORY_BOUND)
        return memory_bound_of(counted(values, core, metric.mte2_column), value,
                               counted(values, core, metric.vec_column));
    if (metric.kind == METRIC_COUNTED)
        return value;
    bool skips_cube = !values->device->chip->split_cores && value < 0.0005;
    return skips_cube ? 0 : cube_utilization_of(values->device, values->task, &values->counts[CORE_CUBE]);
}
