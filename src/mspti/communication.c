#include "mspti/communication.h"

#include "collect/dictionary.h"
#include "format/communication_records.h"
#include "format/profiler_abi.h"
#include "mspti/activity.h"
#include "mspti/correlation.h"
#include "mspti/id_map.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

/* Past these, the oldest operator that still waits for its tracks or its device is counted as dropped. */
enum { WAITING_LIMIT = 1 << 16, TASK_LIMIT = 1 << 18 };
enum { TYPE_TASK_TRACK = 802 };

struct task {
    uint64_t from, to; /* HCCL's span, on the host clock. */
    uint64_t key;      /* 0 until its track has come. */
    uint64_t start, end;
    uint16_t device, stream;
    bool has_contexts, is_done, is_replayed;
};

struct operation {
    TAILQ_ENTRY(operation)
    link; /* In its thread's `waiting`, from its launch until it is done or in a graph. */
    struct thread *thread;
    struct api_record launch;
    struct hccl_op details;
    uint64_t details_time, correlation;
    bool is_launched, is_whole, is_waiting;
    uint32_t count, room;
    struct task *tasks;
};

struct thread {
    struct task latest; /* Its `from` is the time of its track. */
    struct operation *building;
    TAILQ_HEAD(operation_list, operation) waiting;
    struct operation *tracked; /* The one that took the last late track. */
    uint32_t waiting_count;
};

/* `tasks` leads from a task's key to its operator. */
static struct id_map threads, tasks;

/* Ids come round again, so the time of the track is part of it. */
static uint64_t key_of(uint32_t device, struct task_ids ids, uint64_t time)
{
    uint64_t key =
        ((uint64_t)device << 48 | (uint64_t)ids.stream << 32 | ids.task) * UINT64_C(0xD6E8FEB86659FD93);
    return (key ^ time) | UINT64_C(1) << 63;
}

static const char *text_of(uint64_t key)
{
    const struct definition *found = dictionary_find(DICTIONARY_STRINGS, key);
    return found ? found->text : "";
}

static void stop_waiting(struct operation *op)
{
    if (!op->is_waiting)
        return;
    TAILQ_REMOVE(&op->thread->waiting, op, link);
    op->thread->waiting_count--;
    op->is_waiting = false;
    if (op->thread->tracked == op)
        op->thread->tracked = NULL;
}

static void discard(struct operation *op)
{
    stop_waiting(op);
    if (op->thread->building == op)
        op->thread->building = NULL;
    for (uint32_t i = 0; i < op->count; i++)
        id_map_remove(&tasks, op->tasks[i].key);
    free(op->tasks);
    free(op);
}

/* The last task is on the operator's own stream, and waits for those on the others. */
static void emit_if_done(struct operation *op)
{
    struct task last = op->tasks[op->count - 1];
    if (!op->is_whole || !last.is_done)
        return;
    msptiActivityCommunication record = {
        .kind = MSPTI_ACTIVITY_KIND_COMMUNICATION,
        .dataType = op->details_time ? op->details.data_type : MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE,
        .count = op->details.count,
        .ds = {last.device, last.stream},
        .start = last.start,
        .algType = text_of(op->details.algorithm),
        .name = text_of(op->launch.item),
        .commName = text_of(op->details.group),
        .correlationId = op->correlation};
    for (struct task *task = op->tasks; task < op->tasks + op->count; task++) {
        if (task->is_done && task->from >= op->launch.begin) {
            record.start = MIN(record.start, task->start);
            record.end = MAX(record.end, task->end);
        }
        task->is_done = task->has_contexts = false;
    }
    activity_emit(&record);
    last.is_replayed ? stop_waiting(op) : discard(op);
}

static void complete(struct operation *op)
{
    op->is_whole = true;
    op->thread->building = NULL;
    emit_if_done(op);
}

static struct thread *thread_of(uint32_t id)
{
    struct id_slot *slot = id_map_add(&threads, id + UINT64_C(1));
    if (slot && !slot->pointer && (slot->pointer = calloc(1, sizeof(struct thread))))
        TAILQ_INIT(&((struct thread *)slot->pointer)->waiting);
    return slot ? slot->pointer : NULL;
}

static struct operation *building(struct thread *thread)
{
    if (!thread->building && (thread->building = calloc(1, sizeof *thread->building)))
        thread->building->thread = thread;
    return thread->building;
}

/* The span that holds a moment, if any. A thread's spans follow each other. */
static struct task *task_at(const struct operation *op, uint64_t time)
{
    uint32_t low = 0;
    for (uint32_t high = op->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (op->tasks[middle].from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time <= op->tasks[low - 1].to ? &op->tasks[low - 1] : NULL;
}

static void give_track(struct operation *op, struct task *task, struct task tracked)
{
    id_map_remove(&tasks, task->key);
    tracked.from = task->from;
    tracked.to = task->to;
    *task = tracked;
    struct id_slot *slot = id_map_add(&tasks, task->key);
    if (slot)
        slot->pointer = op;
}

static void see_track(struct thread *thread, const struct task_track_record *track, bool is_replayed)
{
    uint64_t time = track->info.time;
    if (track->type == RUNTIME_TASK_FLIP || track->type == RUNTIME_TASK_MAINTENANCE)
        return;
    struct task_ids ids = reader_track_ids(track);
    thread->latest = (struct task){.from = time,
                                   .key = key_of(track->device, ids, time),
                                   .device = track->device,
                                   .is_replayed = is_replayed};
    if (!is_replayed)
        return;
    /* A graph's tracks come in order, so the search goes on from the last. */
    struct operation *op = thread->tracked && thread->tracked->launch.begin <= time
                               ? thread->tracked
                               : TAILQ_FIRST(&thread->waiting);
    for (; op && op->launch.begin <= time; op = TAILQ_NEXT(op, link)) {
        struct task *task = task_at(op, time);
        thread->tracked = op;
        if (task)
            give_track(op, task, thread->latest);
    }
}

static void see_span(struct thread *thread, const struct api_record *span)
{
    if (thread->building && thread->building->is_launched)
        complete(thread->building);
    else if (thread->building && thread->building->count == TASK_LIMIT)
        discard(thread->building);
    struct operation *op = building(thread);
    if (op && op->count == op->room) {
        struct task *more = reallocarray(op->tasks, 2 * op->room + 16, sizeof *more);
        op->tasks = more ? more : op->tasks;
        op->room += more ? op->room + 16 : 0;
    }
    if (!op || op->count == op->room) {
        activity_drop(1);
        return;
    }
    struct task *task = &op->tasks[op->count++];
    *task = (struct task){.from = span->begin, .to = span->end};
    if (span->begin <= thread->latest.from && thread->latest.from <= span->end) {
        give_track(op, task, thread->latest);
        thread->latest = (struct task){0};
    }
}

static bool has_details(const struct operation *op)
{
    return op->launch.begin <= op->details_time && op->details_time <= op->launch.end;
}

static void see_launch(struct thread *thread, const struct api_record *launch)
{
    struct operation *op = thread->building;
    if (op && op->is_launched)
        complete(op);
    else if (op && op->count && launch->begin <= op->tasks[op->count - 1].from &&
             op->tasks[op->count - 1].to <= launch->end) {
        op->launch = *launch;
        op->correlation = correlation_new(launch->head.thread);
        op->is_launched = op->is_waiting = true;
        TAILQ_INSERT_TAIL(&thread->waiting, op, link);
        if (++thread->waiting_count > WAITING_LIMIT) {
            discard(TAILQ_FIRST(&thread->waiting));
            activity_drop(1);
        }
        if (has_details(op))
            complete(op);
        else
            op->details = (struct hccl_op){0}, op->details_time = 0;
    }
}

static void see_details(struct thread *thread, const struct hccl_op_record *record)
{
    struct operation *op = building(thread);
    if (op && op->is_launched && record->info.time > op->launch.end) {
        complete(op);
        op = building(thread);
    }
    if (!op)
        return;
    op->details = record->op;
    op->details_time = record->info.time;
    if (op->is_launched)
        complete(op);
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct host_head *head = record;
    bool is_api = entry->kind == RECORD_API && entry->size >= sizeof(struct api_record);
    bool is_compact = entry->kind == RECORD_COMPACT && entry->size >= COMPACT_SIZE;
    if (!activity_is_on(MSPTI_ACTIVITY_KIND_COMMUNICATION) || !(is_api || is_compact))
        return;
    struct thread *thread = thread_of(head->thread);
    if (!thread)
        return;
    if (is_compact && head->level == LEVEL_RUNTIME && head->type == TYPE_TASK_TRACK)
        see_track(thread, record, !entry->aging);
    else if (is_compact && head->level == LEVEL_NODE && head->type == NODE_TYPE_HCCL_OP)
        see_details(thread, record);
    else if (is_api && head->level == LEVEL_COMMUNICATION)
        see_span(thread, record);
    else if (is_api && head->level == LEVEL_NODE && head->type == NODE_TYPE_LAUNCH)
        see_launch(thread, record);
}

/* An FFTS+ task holds its queue for longer than it works, so its contexts' times replace its own. */
static void add_times(struct task *task, const struct finished_task *finished)
{
    if (!task->has_contexts) {
        task->start = finished->start;
        task->end = finished->end;
    } else if (finished->is_context) {
        task->start = MIN(task->start, finished->start);
        task->end = MAX(task->end, finished->end);
    }
    task->stream = finished->track.stream;
    task->has_contexts |= finished->is_context;
    task->is_done = !finished->is_context;
}

static void on_task(const struct finished_task *finished)
{
    if (!activity_is_on(MSPTI_ACTIVITY_KIND_COMMUNICATION))
        return;
    uint64_t key = key_of(finished->device, finished->ids, finished->track.time);
    struct id_slot *slot = id_map_find(&tasks, key);
    struct operation *op = slot ? slot->pointer : NULL;
    struct task *task = op ? task_at(op, finished->track.time) : NULL;
    struct thread *thread = op ? NULL : thread_of(finished->track.thread);
    if (task) {
        add_times(task, finished);
        emit_if_done(op);
    } else if (thread && thread->latest.key == key) {
        add_times(&thread->latest, finished);
    }
}

static void on_fork(void)
{
    threads = tasks = (struct id_map){0};
}

const struct listener communication_listener = {.on_host = on_host, .on_task = on_task, .on_fork = on_fork};
