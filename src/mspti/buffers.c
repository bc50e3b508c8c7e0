#include "mspti/buffers.h"

#include "collect/marks/pace.h"
#include "mspti/activity.h"
#include "mspti/queue.h"
#include "mspti/records.h"
#include "mspti/strings.h"
#include "mspti/subscribers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

struct buffer {
    uint8_t *bytes;
    size_t size, used, records, record_limit;
    msptiBuffersCallbackCompleteFunc complete; /* That of the tool that gave it. */
    bool owns_strings;
    struct string_store strings;
};

/* One who has registered callbacks. Its index is its queue's. */
static struct tool {
    msptiBuffersCallbackRequestFunc request;
    msptiBuffersCallbackCompleteFunc complete;
    const void *library; /* Where the callbacks' code is. */
    const void *subscriber;
    bool has_left; /* Its subscriber has. */
    cairnMsptiStringLifetime lifetime;
    struct chunk *taken;
    size_t read; /* Bytes of the first chunk. */
    struct buffer buffer;
} tools[QUEUE_LIMIT];
static struct tool *newest = tools;

static const void *subscribers[SUBSCRIBER_LIMIT]; /* Oldest first. */
static int subscriber_count;

/* Guards all of this file, and is let go around each callback. One thread at a time has the turn to deliver.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_is_free = PTHREAD_COND_INITIALIZER;
static bool turn_is_taken, background_has_stopped;
static int waiting_flushes;
static _Thread_local bool has_turn, was_asked_to_flush;
static _Thread_local bool is_background;

static int queue_of(const struct tool *tool)
{
    return (int)(tool - tools);
}

static bool may_call(void)
{
    return !is_background || !background_has_stopped;
}

static void complete_buffer(struct tool *tool)
{
    struct buffer buffer = tool->buffer;
    tool->buffer = (struct buffer){0};
    records_renew(buffer.bytes);
    pthread_mutex_unlock(&lock);
    buffer.complete(buffer.bytes, buffer.size, buffer.used);
    strings_free(&buffer.strings);
    pthread_mutex_lock(&lock);
}

static bool request_buffer(struct tool *tool)
{
    struct buffer buffer = {.complete = tool->complete,
                            .owns_strings = tool->lifetime == CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED};
    msptiBuffersCallbackRequestFunc request = tool->request;
    pthread_mutex_unlock(&lock);
    request(&buffer.bytes, &buffer.size, &buffer.record_limit);
    pthread_mutex_lock(&lock);
    tool->buffer = buffer;
    return buffer.bytes;
}

/* Moves the oldest record to the buffer. False if it has no room. */
static bool move_record(struct tool *tool)
{
    struct buffer *buffer = &tool->buffer;
    const uint8_t *record = tool->taken->bytes + tool->read;
    msptiActivityKind kind;
    memcpy(&kind, record, sizeof kind);
    struct record_layout layout = record_layout(kind);
    if (layout.size > buffer->size - buffer->used)
        return false;

    uint8_t *copy = memcpy(buffer->bytes + buffer->used, record, layout.size);
    bool is_whole = true;
    tool->read += layout.size;
    for (size_t i = 0; i < layout.strings; i++) {
        size_t size;
        memcpy(&size, record + layout.strings_at + i * sizeof size, sizeof size);
        const char *text = (const char *)tool->taken->bytes + tool->read;
        text = buffer->owns_strings ? strings_copy(&buffer->strings, text, size) : strings_keep(text, size);
        memcpy(copy + layout.strings_at + i * sizeof text, &text, sizeof text);
        is_whole &= text != NULL;
        tool->read += size;
    }
    buffer->used += is_whole ? layout.size : 0;
    buffer->records += is_whole;
    if (!is_whole)
        activity_drop(1);
    if (!--tool->taken->records) {
        tool->taken = queue_release(queue_of(tool), tool->taken);
        tool->read = 0;
    }
    return true;
}

/* False if the tool declined. A callback may change anything, so each step looks again. */
static bool move_taken(struct tool *tool)
{
    while (tool->taken && may_call()) {
        struct buffer *buffer = &tool->buffer;
        if (!buffer->bytes) {
            if (!request_buffer(tool))
                return false;
        } else if (buffer->complete != tool->complete || !move_record(tool)) {
            bool is_too_small = !buffer->used && buffer->complete == tool->complete;
            complete_buffer(tool);
            if (is_too_small)
                return false;
        } else if (buffer->record_limit && buffer->records == buffer->record_limit) {
            complete_buffer(tool);
        }
    }
    return true;
}

/* Takes from the queue once, so that a flush ends even if callbacks or other threads keep adding. */
static bool serve(struct tool *tool, bool flush)
{
    bool has_accepted = move_taken(tool);
    if (has_accepted && tool->request && !tool->taken) {
        tool->taken = queue_take(queue_of(tool));
        has_accepted = move_taken(tool);
    }
    if (flush && tool->buffer.bytes && may_call())
        complete_buffer(tool);
    return has_accepted;
}

static uint64_t discard_waiting(struct tool *tool)
{
    uint64_t count = 0;
    tool->read = 0;
    while (tool->taken || (tool->taken = queue_take(queue_of(tool)))) {
        count += tool->taken->records;
        tool->taken = queue_release(queue_of(tool), tool->taken);
    }
    return count;
}

/* Null for the last tool. Its callbacks outlast its subscriber, as in CANN's library, since it may subscribe
 * again without registering. */
static struct tool *another_than(const struct tool *tool)
{
    for (struct tool *other = tools; other < tools + QUEUE_LIMIT; other++)
        if (other != tool && other->request)
            return other;
    return NULL;
}

/* Hands a tool that has left its last records, and forgets it. */
static void retire(struct tool *tool)
{
    queue_set_open(queue_of(tool), false);
    serve(tool, true);
    if (!tool->has_left || !another_than(tool)) { /* A callback has registered again. */
        queue_set_open(queue_of(tool), true);
        return;
    }
    activity_drop(discard_waiting(tool));
    newest = newest == tool ? another_than(tool) : newest;
    *tool = (struct tool){.buffer = tool->buffer};
}

static bool serve_all(bool flush)
{
    bool have_accepted = true;
    for (struct tool *tool = tools; tool < tools + QUEUE_LIMIT; tool++) {
        if (tool->has_left && another_than(tool))
            retire(tool);
        else
            have_accepted &= serve(tool, flush);
    }
    return have_accepted;
}

bool buffers_deliver(bool flush, bool in_background)
{
    if (has_turn) {
        was_asked_to_flush = true;
        return true;
    }
    is_background = in_background;
    pthread_mutex_lock(&lock);
    /* A busy background would else take the turn again before a flush has woken. */
    waiting_flushes += !in_background;
    while (turn_is_taken || (in_background && waiting_flushes))
        pthread_cond_wait(&turn_is_free, &lock);
    waiting_flushes -= !in_background;
    turn_is_taken = has_turn = true;
    was_asked_to_flush = false;
    bool have_accepted = serve_all(flush);
    if (was_asked_to_flush)
        have_accepted = serve_all(true);
    turn_is_taken = has_turn = false;
    pthread_cond_broadcast(&turn_is_free);
    pthread_mutex_unlock(&lock);
    return have_accepted;
}

void buffers_stop_background(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&lock);
    background_has_stopped = true;
    while (turn_is_taken && !has_turn && pthread_cond_timedwait(&turn_is_free, &lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&lock);
}

uint64_t buffers_discard(void)
{
    uint64_t count = 0;
    pthread_mutex_lock(&lock);
    for (struct tool *tool = tools; tool < tools + QUEUE_LIMIT; tool++) {
        count += discard_waiting(tool) + tool->buffer.records;
        tool->buffer.used = tool->buffer.records = 0;
    }
    pthread_mutex_unlock(&lock);
    return count;
}

/* Who owns the callbacks */

static struct tool *tool_of(const void *subscriber)
{
    for (struct tool *tool = tools; tool < tools + QUEUE_LIMIT; tool++)
        if (tool->request && tool->subscriber == subscriber)
            return tool;
    return NULL;
}

static const void *subscriber_without_buffers(void)
{
    for (int i = subscriber_count; i--;)
        if (!tool_of(subscribers[i]))
            return subscribers[i];
    return NULL;
}

/* The call names no subscriber. Callbacks take the place of the same ones; else of those whose subscriber has
 * left; else, unless a subscriber still lacks some, of the last from the same library. Others get their own.
 */
static struct tool *place_for(const struct tool *wanted)
{
    struct tool *left = NULL;
    struct tool *unused = NULL;
    struct tool *kin = NULL;
    for (struct tool *tool = tools + QUEUE_LIMIT; tool-- > tools;) {
        if (tool->request == wanted->request && tool->complete == wanted->complete)
            return tool;
        if (!tool->request)
            unused = tool;
        else if (tool->has_left)
            left = tool;
        else if (tool->library == wanted->library && !wanted->subscriber && (!kin || tool == newest))
            kin = tool;
    }
    return left ? left : kin ? kin : unused;
}

msptiResult buffers_register(msptiBuffersCallbackRequestFunc request,
                             msptiBuffersCallbackCompleteFunc complete)
{
    Dl_info code;
    struct tool wanted = {.request = request,
                          .complete = complete,
                          .library = dladdr((void *)complete, &code) ? code.dli_fbase : NULL};
    pthread_mutex_lock(&lock);
    wanted.subscriber = subscriber_without_buffers();
    struct tool *tool = place_for(&wanted);
    if (tool) {
        if (tool->request && tool->complete != complete)
            tool->lifetime = CAIRN_MSPTI_STRINGS_FOREVER;
        if (!tool->subscriber)
            tool->subscriber = wanted.subscriber;
        tool->request = request;
        tool->complete = complete;
        tool->library = wanted.library;
        tool->has_left = false;
        queue_set_open(queue_of(tool), true);
        newest = tool;
    }
    pthread_mutex_unlock(&lock);
    return tool ? MSPTI_SUCCESS : MSPTI_ERROR_MAX_LIMIT_REACHED;
}

void buffers_add_subscriber(const void *subscriber)
{
    pthread_mutex_lock(&lock);
    subscribers[subscriber_count++] = subscriber;
    /* Some tools register first and subscribe then. */
    if (newest->request && !newest->subscriber && !newest->has_left)
        newest->subscriber = subscriber;
    pthread_mutex_unlock(&lock);
}

void buffers_remove_subscriber(const void *subscriber)
{
    pthread_mutex_lock(&lock);
    int remaining = 0;
    for (int i = 0; i < subscriber_count; i++)
        if (subscribers[i] != subscriber)
            subscribers[remaining++] = subscribers[i];
    subscriber_count = remaining;

    struct tool *tool = tool_of(subscriber);
    if (tool) {
        tool->subscriber = NULL;
        tool->has_left = true;
    }
    pthread_mutex_unlock(&lock);
}

msptiResult cairnMsptiSetStringLifetime(cairnMsptiStringLifetime lifetime)
{
    if (lifetime != CAIRN_MSPTI_STRINGS_FOREVER && lifetime != CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    newest->lifetime = lifetime;
    marks_backlog_limit =
        lifetime == CAIRN_MSPTI_STRINGS_FOREVER ? BACKLOG_FOR_BURSTS : BACKLOG_FOR_FLAT_MEMORY;
    pthread_mutex_unlock(&lock);
    return MSPTI_SUCCESS;
}

void buffers_lock(void)
{
    pthread_mutex_lock(&lock);
    queue_lock();
}

void buffers_unlock(bool in_child)
{
    queue_unlock(in_child);
    pthread_mutex_unlock(&lock);
    if (in_child) {
        turn_is_free = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        turn_is_taken = has_turn;
        waiting_flushes = 0;
        buffers_discard();
    }
}
