#include "mspti/runs.h"

#include "collect/clock.h"
#include "mspti/activity.h"
#include "mspti/id_map.h"
#include "mspti/metrics.h"
#include "mspti/tracks.h"

#include <math.h>
#include <stdlib.h>

/* What outlasts these was launched before anyone listened, or has lost its other half. */
enum { START_LIMIT = 1 << 17, STRAY_LIMIT = 1 << 16, RETRY_NS = 20 * 1000 * 1000, RETRIES = 50 };
/* How long counters wait for the description that gives their kernel's blocks. */
enum { RETRIES_FOR_BLOCKS = 3 };

struct stray {
    struct stray *next;
    unsigned tries;
    bool is_counters;
    union {
        struct finished_task task;
        struct counted_task counted;
    };
};

static struct {
    struct id_map starts, older_starts; /* Counts of the device clock, by key and context. */
    struct stray *first, *last;
    size_t stray_count;
    uint64_t next_retry_ns;
} runs;

/* Unless a track was forgotten, it was launched before anyone listened, and is no loss. */
static void give_up(struct stray *stray)
{
    if (tracks_have_overflowed())
        activity_drop(1);
    free(stray);
}

static void hold(struct stray *stray)
{
    stray->next = NULL;
    *(runs.first ? &runs.last->next : &runs.first) = stray;
    runs.last = stray;
    if (++runs.stray_count > STRAY_LIMIT) {
        struct stray *oldest = runs.first;
        runs.first = oldest->next;
        runs.stray_count--;
        give_up(oldest);
    }
}

static void hold_copy(struct stray stray)
{
    struct stray *copy = malloc(sizeof *copy);
    if (!copy) {
        activity_drop(1);
        return;
    }
    *copy = stray;
    hold(copy);
}

/* These two are false if there is no track yet. */
static bool finish(const struct listener *to, struct finished_task *task)
{
    struct kept_track *kept = tracks_find(task_key(task->device, task->ids), task->start);
    if (!kept || (kept->has_run && !kept->track.is_replayed && !task->is_context))
        return false;
    task->track = kept->track;
    if (!task->is_context)
        tracks_finish(kept, activity_is_on(CAIRN_MSPTI_KIND_KERNEL_METRIC));
    to->on_task(task);
    return true;
}

static bool count(const struct counted_task *counted, bool is_patient)
{
    uint64_t key = task_key(counted->device, counted->entry.ids);
    struct kept_track *kept =
        counted->start_ns ? tracks_find(key, counted->start_ns) : tracks_find_uncounted(key);
    if (!kept || (is_patient && kept->track.is_kernel && !kept->track.blocks && !counted->blocks))
        return false;
    kept->is_counted = true;
    if (kept->track.is_kernel)
        metrics_emit(counted, &kept->track, key);
    return true;
}

static struct task_ids masked(const struct source *source, struct task_ids ids)
{
    return has_serials(source->chip) ? (struct task_ids){0, ids.task & SERIAL_MASK} : ids;
}

static void note_start(uint64_t key, uint64_t time)
{
    if (runs.starts.count == START_LIMIT) {
        id_map_clear(&runs.older_starts);
        runs.older_starts = runs.starts;
        runs.starts = (struct id_map){0};
    }
    struct id_slot *slot = id_map_add(&runs.starts, key);
    if (slot)
        slot->number = time;
    else
        activity_drop(1);
}

void runs_log(const struct source *source, const struct log_entry *entry)
{
    struct task_ids ids = masked(source, entry->ids);
    uint64_t key = task_key(source->device, ids) | (uint64_t)entry->context << 32;
    if (entry->what == LOG_START)
        note_start(key, entry->time);
    if (entry->what != LOG_END)
        return;
    struct id_map *starts = id_map_find(&runs.starts, key) ? &runs.starts : &runs.older_starts;
    const struct id_slot *slot = id_map_find(starts, key);
    if (!slot)
        return;
    int64_t start = epoch_ns(source->clock, slot->number), end = epoch_ns(source->clock, entry->time);
    id_map_remove(starts, key);
    struct finished_task task = {source->device, ids, (uint64_t)start, (uint64_t)end,
                                 .is_context = entry->context != NO_CONTEXT};
    if (start == BAD_TIME || end < start)
        activity_drop(1);
    else if (!finish(source->to, &task))
        hold_copy((struct stray){.task = task});
}

void runs_count(const struct source *source, const struct counter_entry *entry, uint16_t blocks)
{
    if (entry->what == COUNTED_UNKNOWN || !activity_is_on(CAIRN_MSPTI_KIND_KERNEL_METRIC))
        return;
    struct counted_task counted = {source->device, blocks, .entry = *entry};
    counted.entry.ids = masked(source, entry->ids);
    int64_t start = entry->end ? epoch_ns(source->clock, entry->start) : BAD_TIME;
    int64_t end = entry->end ? epoch_ns(source->clock, entry->end) : BAD_TIME;
    counted.start_ns = start != BAD_TIME ? (uint64_t)start : end != BAD_TIME ? (uint64_t)end : 0;
    counted.span_us = start != BAD_TIME && end >= start ? (double)(end - start) / 1e3 : NAN;
    if (!count(&counted, true))
        hold_copy((struct stray){.is_counters = true, .counted = counted});
}

void runs_retry(const struct listener *to, bool is_drain)
{
    uint64_t now = runs.first ? clock_ns(CLOCK_MONOTONIC) : 0;
    bool is_due = runs.first && now >= runs.next_retry_ns;
    if (!is_due && !is_drain)
        return;
    runs.next_retry_ns = is_due ? now + RETRY_NS : runs.next_retry_ns;
    struct stray *stray = runs.first;
    runs.first = NULL;
    runs.stray_count = 0;
    for (struct stray *next; stray; stray = next) {
        next = stray->next;
        stray->tries += is_due;
        bool is_done = stray->is_counters
                           ? count(&stray->counted, !is_drain && stray->tries < RETRIES_FOR_BLOCKS)
                           : finish(to, &stray->task);
        if (is_done)
            free(stray);
        else
            stray->tries == RETRIES ? give_up(stray) : hold(stray);
    }
}

void runs_forget(bool in_child)
{
    if (!in_child) {
        for (struct stray *next; runs.first; runs.first = next) {
            next = runs.first->next;
            free(runs.first);
        }
        id_map_clear(&runs.starts);
        id_map_clear(&runs.older_starts);
    }
    memset(&runs, 0, sizeof runs);
}
