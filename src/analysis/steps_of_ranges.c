/* Steps from mstx ranges of one name. */
#include "analysis/step_sources.h"
#include "base/sort.h"
#include "format/mark_records.h"
#include "model/marks.h"

#include <ctype.h>

DEFINE_SEARCH(started_by, struct step, int64_t, item->time.start <= key)
DEFINE_SORT(sort_steps, struct step, a->time.start < b->time.start)

/* "step 12" and "ProfilerStep#12" are runs of "step" and "ProfilerStep". */
static struct text stem_of(struct text message)
{
    struct text stem = message;
    while (stem.size && isdigit((unsigned char)stem.data[stem.size - 1]))
        stem.size--;
    if (stem.size == message.size)
        return message;
    while (stem.size && strchr(" #_-:=", stem.data[stem.size - 1]))
        stem.size--;
    return stem.size ? stem : message;
}

static bool is_range(const struct mark *mark)
{
    return mark->kind != MARK_INSTANT && mark->end > mark->start;
}

/* The caller frees it. Null if no name repeats. */
static char *widest_name(const struct profile *profile)
{
    struct use {
        size_t count;
        int64_t total;
    };
    struct intern stems = {0};
    VEC(struct use) uses = {0};
    vec_each (mark, &profile->marks->all) {
        if (!is_range(mark))
            continue;
        struct text stem = stem_of(name_text(profile, mark->message));
        uint32_t at = intern(&stems, stem.data, stem.size);
        if (at >= uses.count)
            vec_push(&uses, {0});
        uses.items[at].count++;
        uses.items[at].total += mark->end - mark->start;
    }
    const struct use *best = NULL;
    vec_each (use, &uses)
        if (use->count > 1 && (!best || use->total > best->total))
            best = use;
    char *title = best ? formatted("%s", (const char *)interned(&stems, best - uses.items)) : NULL;
    intern_free(&stems);
    vec_free(&uses);
    return title;
}

static bool is_named(const struct profile *profile, const struct mark *mark, const char *range)
{
    struct text message = name_text(profile, mark->message);
    return is_range(mark) && (text_is(message, range) || text_is(stem_of(message), range));
}

/* The device runs behind the host: a host's range stands for the tasks that were launched in it. */
static void move_to_device(struct steps *steps, const struct profile *profile, const struct device *device)
{
    struct interval *spans = zeroed(steps->all.count + 1, sizeof *spans);
    bool has_tasks = false;
    vec_each (task, &device->tasks) {
        if (task->launch == NONE)
            continue;
        /* A graph's launches are long past when it is replayed. */
        int64_t time = task_work(profile, device, task)->replayable
                           ? task->start
                           : device->launches.items[task->launch].time;
        size_t after = started_by(steps->all.items, steps->all.count, time);
        if (!after || time > steps->all.items[after - 1].time.end)
            continue;
        struct interval *span = &spans[after - 1];
        *span = (struct interval){span->end ? span->start : task->start, MAX(span->end, task->end)};
        has_tasks = true;
    }
    size_t kept = 0;
    for (size_t i = 0; has_tasks && i < steps->all.count; i++)
        if (spans[i].end)
            steps->all.items[kept++] = (struct step){spans[i], steps->all.items[i].number, NONE};
    steps->all.count = kept;
    sort_steps(steps->all.items, steps->all.count, NULL);
    free(spans);
}

void add_range_steps(struct steps *steps, const struct profile *profile, const struct device *device,
                     const char *range)
{
    char *title = !profile->marks ? NULL : range ? formatted("%s", range) : widest_name(profile);
    if (!title)
        return;
    if (device->marks)
        vec_each (run, &device->marks->all)
            if (run->mark != NONE && run->end > run->start &&
                is_named(profile, &profile->marks->all.items[run->mark], title))
                vec_push(&steps->all, {{run->start, run->end}, steps->all.count + 1, run->model});
    if (!steps->all.count) {
        vec_each (mark, &profile->marks->all)
            if (is_named(profile, mark, title))
                vec_push(&steps->all, {{mark->start, mark->end}, steps->all.count + 1, NONE});
        move_to_device(steps, profile, device);
    }
    if (steps->all.count < (range ? 1 : 2))
        vec_free(&steps->all);
    else
        steps->origin = formatted("the mstx range \"%s\"", title);
    free(title);
}
