#include "runtime/stream.h"

#include "format/serial_records.h"
#include "runtime/graph.h"
#include "runtime/ledger.h"
#include "runtime/report.h"

#include <stdlib.h>

enum { NO_TASK = 65535, TICKS_BETWEEN_TASKS = 2 };

struct stream *stream_new(uint32_t device, uint16_t id, struct context *context)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->device = device;
    stream->id = id;
    stream->context = context;
    pthread_mutex_init(&stream->lock, NULL);
    return stream;
}

static struct sim_span run(struct stream *stream, struct sim_task *task, const char *kernel)
{
    uint64_t switches = module_switches(stream->device);
    task->device = stream->device;
    task->stream = stream->id;
    task->earliest_start = stream->idle_at + TICKS_BETWEEN_TASKS;
    task->traced = switches & SWITCH_AICPU;
    task->logged = switches & SWITCH_TASK_TIME;
    task->counted = switches & (SWITCH_CUBE_METRICS | SWITCH_VECTOR_METRICS);
    if (switches & SWITCH_TASK_TRACK && !task->replayed)
        report_task(task, kernel, true);
    struct sim_span span = cairn_sim_run(task);
    atomic_store_explicit(&stream->idle_at, span.end, memory_order_release);
    return span;
}

/* A flip tells the profiler, on both sides, that the ids which follow have been used before. */
static bool flip(struct stream *stream, uint16_t id, uint16_t number)
{
    if (!(module_switches(stream->device) & SWITCH_TASK_TRACK) || has_serials(cairn_sim_chip()))
        return false;
    run(stream, &(struct sim_task){.work.kind = TASK_FLIP, .id = id, .flip = number}, NULL);
    return true;
}

void stream_free(struct stream *stream)
{
    flip(stream, NO_TASK, FLIP_STREAM_DESTROYED);
    cairn_sim_wait_until(stream->device, stream->idle_at);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}

/* Once in half a queue, wait for the half before the last: few sleeps, and the device never runs dry. */
static void wait_for_room(const struct stream *stream)
{
    const uint64_t half = QUEUE_DEPTH / 2;
    if (stream->submitted % half == 0)
        cairn_sim_wait_until(stream->device, stream->ends[(stream->submitted + half - 1) % QUEUE_DEPTH]);
}

/* Serial numbers run on across streams and devices, and a track has their upper half in place of the flips.
 */
void number_task(struct stream *stream, struct sim_task *task)
{
    static atomic_uint next_serial;
    if (has_serials(cairn_sim_chip())) {
        task->id = next_serial++ & SERIAL_MASK;
        task->flip = task->id >> 16;
    } else {
        task->id = stream->next_task++;
        task->flip = stream->flips;
    }
}

uint64_t stream_submit(struct stream *stream, struct sim_task *task, const char *kernel)
{
    if (stream->recording) {
        graph_add(stream->recording, task, kernel);
        return 0;
    }
    pthread_mutex_lock(&stream->lock);
    wait_for_room(stream);
    number_task(stream, task);
    struct sim_span span = run(stream, task, kernel);
    stream->ends[stream->submitted++ % QUEUE_DEPTH] = span.end;
    if (kernel)
        ledger_add(task, kernel, span);
    if (stream->next_task == NO_TASK) {
        stream->flips = (stream->flips + 1) % FLIP_STREAM_DESTROYED;
        stream->next_task = flip(stream, 0, stream->flips) ? 1 : 0;
    }
    pthread_mutex_unlock(&stream->lock);
    return span.end;
}

void stream_replay(struct stream *stream, struct sim_task task, const char *kernel)
{
    task.replayed = true;
    struct sim_span span = run(stream, &task, kernel);
    if (kernel)
        ledger_add(&task, kernel, span);
}
