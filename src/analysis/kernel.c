#include "analysis/kernel.h"

#include "base/sort.h"
#include "model/counters.h"

#include <math.h>

enum match { MATCH_NONE, MATCH_PART, MATCH_WHOLE };

static enum match match_of(const struct profile *profile, const struct work *work, const char *wanted)
{
    const name names[] = {work->op_name, work->op_type, work->kernel};
    enum match best = MATCH_NONE;
    for (size_t i = 0; work->is_listed && i < COUNT_OF(names); i++) {
        const char *title = name_string(profile, names[i]);
        if (names[i] != NAME_NA && strcasestr(title, wanted))
            best = strlen(title) == strlen(wanted) ? MATCH_WHOLE : MAX(best, MATCH_PART);
    }
    return best;
}

/* Names' ids differ from capture to capture, so the key is text. */
static uint32_t variant_of(struct kernel_study *study, const struct profile *profile, const struct work *work)
{
    const struct tensor_names *inputs = &work->tensors[TENSOR_INPUT];
    const char *title = name_string(profile, work->op_name), *shapes = name_string(profile, inputs->shapes),
               *types = name_string(profile, inputs->data_types);
    char *key = formatted("%s\n%s\n%s\n%u", title, shapes, types, work->blocks);
    uint32_t index = intern(&study->keys, key, strlen(key));
    free(key);
    struct arena *arena = &study->arena;
    int quotes = *shapes == '"' && strlen(shapes) > 1;
    if (index == study->variants.count)
        vec_push(&study->variants,
                 {.title = arena_text(arena, "%s", title),
                  .shapes = arena_text(arena, "%.*s", (int)strlen(shapes) - 2 * quotes, shapes + quotes),
                  .data_types = arena_text(arena, "%s", types),
                  .core = arena_text(arena, "%s", name_string(profile, work->task_type)),
                  .blocks = work->blocks});
    return index;
}

/* By work: its variant, or NONE. */
static uint32_t *choose_works(struct kernel_study *study, const struct profile *profile)
{
    enum match best = MATCH_PART;
    vec_each (work, &profile->works)
        if (match_of(profile, work, study->wanted) == MATCH_WHOLE)
            best = MATCH_WHOLE;
    uint32_t *variants = zeroed(profile->works.count, sizeof *variants);
    vec_each (work, &profile->works)
        variants[work - profile->works.items] =
            match_of(profile, work, study->wanted) == best ? variant_of(study, profile, work) : NONE;
    return variants;
}

/* What several groups count, such as the cycles, stands once, under the first. */
static void add_value(struct kernel_study *study, struct kernel_variant *variant, struct kernel_metric like,
                      double value)
{
    vec_each (metric, &variant->metrics)
        if (strcmp(metric->title, like.title) == 0) {
            vec_push(&metric->values, value);
            return;
        }
    like.title = arena_text(&study->arena, "%s", like.title);
    like.group = arena_text(&study->arena, "%s", like.group);
    vec_push(&like.values, value);
    vec_push(&variant->metrics, like);
}

static void add_metrics(struct kernel_study *study, struct kernel_variant *variant,
                        const struct device *device, const struct core_counts counts[CORE_KINDS],
                        const char *group)
{
    for (enum core_kind core = 0; core < CORE_KINDS; core++)
        for (size_t i = 0; !counts[core].is_idle && i < device->metrics[core].count; i++) {
            const struct bound_metric *metric = &device->metrics[core].metrics[i];
            double value = metric->absent ? NAN : metric_value(metric, &counts[core]);
            if (isnan(value))
                continue;
            char title[METRIC_TITLE_SIZE];
            metric_title(title, device->chip, core, metric, false);
            bool is_pipe = metric->formula == FORMULA_RATIO && text_starts(text_of(group), "Pipe");
            add_value(study, variant, (struct kernel_metric){group, title, .is_pipe = is_pipe}, value);
        }
}

static uint64_t take_device(struct kernel_study *study, const struct profile *profile,
                            const struct device *device, const uint32_t *variants, const char *group)
{
    uint64_t *to_drop = zeroed(study->variants.count, sizeof *to_drop), launches = 0;
    vec_each (task, &device->tasks) {
        uint32_t index = variants[task_work(profile, device, task) - profile->works.items];
        if (index != NONE)
            to_drop[index]++;
    }
    for (size_t i = 0; i < study->variants.count; i++) {
        launches += to_drop[i];
        to_drop[i] = study->warmup < 0 ? MIN(to_drop[i] / 2, USUAL_WARMUP) : (uint64_t)study->warmup;
    }
    struct record_cache cache = counter_cache(device);
    vec_each (task, &device->tasks) {
        uint32_t index = variants[task_work(profile, device, task) - profile->works.items];
        if (index == NONE)
            continue;
        struct kernel_variant *variant = &study->variants.items[index];
        if (to_drop[index]) {
            to_drop[index]--;
            variant->dropped++;
            continue;
        }
        vec_push(&variant->durations, task->end - task->start);
        struct core_counts counts[CORE_KINDS];
        if (task_counts(profile, device, task, &cache, counts))
            add_metrics(study, variant, device, counts, group);
    }
    record_cache_close(&cache);
    free(to_drop);
    return launches;
}

uint64_t kernel_take(struct kernel_study *study, const struct profile *profile, const char *group)
{
    uint32_t *variants = choose_works(study, profile);
    uint64_t launches = 0;
    vec_each (device, &profile->devices)
        launches += take_device(study, profile, device, variants, group);
    free(variants);
    return launches;
}

DEFINE_SORT(sort_values, double, *a < *b)
DEFINE_SORT(sort_variants, struct kernel_variant, a->spread.total > b->spread.total)

void kernel_finish(struct kernel_study *study)
{
    vec_each (variant, &study->variants) {
        variant->spread = spread_of(variant->durations.items, variant->durations.count);
        vec_each (metric, &variant->metrics) {
            sort_values(metric->values.items, metric->values.count, NULL);
            if (metric->is_pipe &&
                metric_median(metric) > (variant->limit ? metric_median(variant->limit) : 0))
                variant->limit = metric;
        }
    }
    sort_variants(study->variants.items, study->variants.count, NULL);
}

void kernel_free(struct kernel_study *study)
{
    vec_each (variant, &study->variants) {
        vec_each (metric, &variant->metrics)
            vec_free(&metric->values);
        vec_free(&variant->metrics);
        vec_free(&variant->durations);
    }
    vec_free(&study->variants);
    intern_free(&study->keys);
    arena_free(&study->arena);
}
