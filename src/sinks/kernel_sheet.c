#include "sinks/kernel_sheet.h"

#include <math.h>

static const char *pipe_meaning(const char *title)
{
    static const char *const pipes[][2] = {{"mac_", "the cube's matrix products"},
                                           {"vec_", "vector instructions"},
                                           {"scalar_", "scalar code"},
                                           {"mte1_", "moving from L1 to L0"},
                                           {"mte2_", "loading from global memory"},
                                           {"mte3_", "storing to global memory"},
                                           {"fixpipe_", "moving the cube's results out"}};
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        if (strstr(title, pipes[i][0]))
            return pipes[i][1];
    return title;
}

static void print_variants(struct sheet *sheet, const struct kernel_study *study)
{
    static const struct sheet_column columns[] = {
        {"variant", "#", SHOW_ID},
        {"name", "Name", SHOW_NAME},
        {"shapes", "Input shapes", SHOW_NAME},
        {"data_types", NULL, SHOW_TEXT},
        {"core", NULL, SHOW_TEXT},
        {"blocks", "Blocks", SHOW_ID},
        {"launches", "Launches", SHOW_COUNT},
        {"dropped", "Warm-up", SHOW_COUNT},
        {"median_us", "Median", SHOW_TIME},
        {"min_us", "Min", SHOW_TIME},
        {"p90_us", "p90", SHOW_TIME},
        {"max_us", "Max", SHOW_TIME},
        {"deviation_us", "Deviation", SHOW_TIME},
        {"limiting_pipe", NULL, SHOW_TEXT},
    };
    sheet_table(sheet, "variants", "Durations", columns, COUNT_OF(columns));
    vec_each (v, &study->variants) {
        const struct spread *s = &v->spread;
        double known = s->count ? 1 : NAN;
        if (s->count || v->dropped)
            sheet_row(sheet, sheet_number((double)(v - study->variants.items + 1)), sheet_string(v->title),
                      sheet_string(v->shapes), sheet_string(v->data_types), sheet_string(v->core),
                      sheet_number(v->blocks), sheet_number((double)s->count),
                      sheet_number((double)v->dropped), sheet_number(known * (double)s->p50),
                      sheet_number(known * (double)s->least), sheet_number(known * (double)s->p90),
                      sheet_number(known * (double)s->most), sheet_number(known * s->deviation),
                      sheet_string(v->limit ? v->limit->title : NULL));
    }
}

static const struct sheet_column metric_columns[] = {
    {"variant", NULL, SHOW_ID},      {"group", "Group", SHOW_TEXT}, {"metric", "Metric", SHOW_TEXT},
    {"median", "Median", SHOW_REAL}, {"min", "Min", SHOW_REAL},     {"max", "Max", SHOW_REAL},
    {"launches", NULL, SHOW_COUNT},
};

static void print_metrics(struct sheet *sheet, const struct kernel_variant *variant, size_t number)
{
    const char *group = "";
    vec_each (metric, &variant->metrics) {
        bool names_group = sheet->is_json || strcmp(group, metric->group) != 0;
        group = metric->group;
        sheet_row(sheet, sheet_number((double)number), sheet_string(names_group ? group : ""),
                  sheet_string(metric->title), sheet_number(metric_median(metric)),
                  sheet_number(metric->values.items[0]), sheet_number(*vec_last(&metric->values)),
                  sheet_number((double)metric->values.count));
    }
}

static void print_verdict(struct sheet *sheet, const struct kernel_variant *variant, size_t number)
{
    if (variant->limit)
        sheet_line(
            sheet, "#%zu: the limiting pipe is %s, for %s. It is busy in %.0f%% of the cycles%s.", number,
            variant->limit->title, pipe_meaning(variant->limit->title), 100 * metric_median(variant->limit),
            metric_median(variant->limit) < 0.5 ? " only, so start-up or waits between pipes may matter more"
                                                : "");
    else if (variant->spread.count && !variant->metrics.count)
        sheet_line(sheet,
                   "#%zu has no AI Core metrics. It runs on another unit, or the program calls "
                   "aclrtSetDevice before aclInit.",
                   number);
    if (variant->spread.count && !variant->dropped)
        sheet_note(sheet, "#%zu: no warm-up launch was dropped, so the first launch is in its figures.",
                   number);
}

void print_kernel(struct sheet *sheet, const struct kernel_study *study, size_t top)
{
    size_t count = sheet->is_json ? study->variants.count : MIN(study->variants.count, top);
    print_variants(sheet, study);
    for (size_t i = 0; i < count; i++)
        print_verdict(sheet, &study->variants.items[i], i + 1);
    for (size_t i = 0; i < count; i++) {
        const struct kernel_variant *variant = &study->variants.items[i];
        char *title = formatted("Metrics of #%zu", i + 1);
        if (!sheet->is_json || i == 0)
            sheet_table(sheet, "metrics", title, metric_columns, COUNT_OF(metric_columns));
        print_metrics(sheet, variant, i + 1);
        free(title);
    }
    if (count < study->variants.count)
        sheet_note(sheet, "--top=%zu shows the metrics of all variants.", study->variants.count);
}
