#include "mspti/queue.h"

#include "collect/marks/pace.h"
#include "mspti/activity.h"
#include "mspti/records.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 64 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue {
    struct chunk *first, *last;
    size_t bytes;
} queues[QUEUE_LIMIT];
static uint32_t open_queues = 1;
static _Atomic size_t limit = CAIRN_MSPTI_DEFAULT_QUEUE_LIMIT;
static _Atomic uint64_t drops;

static void tell_backlog(void)
{
    bool is_behind = false;
    for (uint32_t left = open_queues; left; left &= left - 1) {
        size_t bytes = queues[__builtin_ctz(left)].bytes;
        is_behind |= bytes > marks_backlog_limit || bytes > limit / 4 * 3;
    }
    marks_reader_is_behind = is_behind;
}

/* The place for a record of this size, or null. */
static uint8_t *extend(struct queue *queue, size_t size)
{
    if (!queue->last || size > queue->last->room - queue->last->used) {
        size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        struct chunk *chunk = queue->bytes + room <= limit ? malloc(sizeof *chunk + room) : NULL;
        if (!chunk)
            return NULL;
        *chunk = (struct chunk){.room = room};
        *(queue->last ? &queue->last->next : &queue->first) = chunk;
        queue->last = chunk;
        queue->bytes += room;
        tell_backlog();
    }
    queue->last->records++;
    queue->last->used += size;
    return queue->last->bytes + queue->last->used - size;
}

bool queue_add(const void *record)
{
    msptiActivityKind kind;
    memcpy(&kind, record, sizeof kind);
    struct record_layout layout = record_layout(kind);
    const char *texts[RECORD_STRING_LIMIT];
    size_t sizes[RECORD_STRING_LIMIT];
    size_t size = layout.size;
    for (size_t i = 0; i < layout.strings; i++) {
        memcpy(&texts[i], (const uint8_t *)record + layout.strings_at + i * sizeof *texts, sizeof *texts);
        texts[i] = texts[i] ? texts[i] : "";
        sizes[i] = strlen(texts[i]) + 1;
        size += sizes[i];
    }

    bool was_empty = false;
    bool is_dropped = false;
    pthread_mutex_lock(&lock);
    for (uint32_t left = open_queues; left; left &= left - 1) {
        struct queue *queue = &queues[__builtin_ctz(left)];
        was_empty |= !queue->first;
        uint8_t *copy = extend(queue, size);
        is_dropped |= !copy;
        if (!copy)
            continue;
        /* Unlocking waits for the stores, and the chunk was last in the cache of the thread that read it. */
        __builtin_prefetch(copy + 512, 1);
        __builtin_prefetch(copy + 576, 1);
        uint8_t *end = mempcpy(copy, record, layout.size);
        for (size_t i = 0; i < layout.strings; i++) {
            memcpy(copy + layout.strings_at + i * sizeof *sizes, &sizes[i], sizeof *sizes);
            end = mempcpy(end, texts[i], sizes[i]);
        }
    }
    pthread_mutex_unlock(&lock);
    if (is_dropped)
        activity_drop(1);
    return was_empty;
}

struct chunk *queue_take(int queue)
{
    pthread_mutex_lock(&lock);
    struct chunk *first = queues[queue].first;
    queues[queue].first = queues[queue].last = NULL;
    pthread_mutex_unlock(&lock);
    return first;
}

struct chunk *queue_release(int queue, struct chunk *chunk)
{
    struct chunk *next = chunk->next;
    pthread_mutex_lock(&lock);
    queues[queue].bytes -= chunk->room;
    tell_backlog();
    pthread_mutex_unlock(&lock);
    free(chunk);
    return next;
}

void queue_set_open(int queue, bool is_open)
{
    pthread_mutex_lock(&lock);
    open_queues = is_open ? open_queues | 1U << queue : open_queues & ~(1U << queue);
    pthread_mutex_unlock(&lock);
}

void queue_lock(void)
{
    pthread_mutex_lock(&lock);
}

void queue_unlock(bool in_child)
{
    if (in_child)
        drops = 0;
    pthread_mutex_unlock(&lock);
}

void activity_drop(uint64_t count)
{
    if (count && !atomic_fetch_add(&drops, count))
        fputs(
            "mspti: records are being dropped; cairnMsptiGetDroppedRecords counts them. Provide and complete "
            "buffers sooner, enable fewer kinds, or raise the limit with cairnMsptiSetQueueLimit\n",
            stderr);
}

msptiResult cairnMsptiGetDroppedRecords(uint64_t *dropped)
{
    if (!dropped)
        return MSPTI_ERROR_INVALID_PARAMETER;
    *dropped = drops;
    return MSPTI_SUCCESS;
}

msptiResult cairnMsptiSetQueueLimit(size_t bytes)
{
    if (bytes < CAIRN_MSPTI_LEAST_QUEUE_LIMIT)
        return MSPTI_ERROR_INVALID_PARAMETER;
    limit = bytes;
    return MSPTI_SUCCESS;
}
