/* A stream: tasks in order, with the ids that the real runtime would give them. */
#pragma once

#include "driver/hardware.h"

#include <pthread.h>
#include <stdatomic.h>

enum { QUEUE_DEPTH = 2048 };

struct stream {
    uint32_t device;
    uint16_t id;
    struct context *context; /* Null for a device's control stream. */
    _Atomic uint64_t idle_at;
    struct graph *recording;                   /* Which takes its tasks for now, or null. */
    const struct core_status *_Atomic failure; /* Of its first kernel that failed, or null. */

    pthread_mutex_t lock; /* Over the rest. */
    uint16_t next_task, flips;
    uint64_t submitted;
    uint64_t ends[QUEUE_DEPTH]; /* Of the latest tasks. */
};

struct stream *stream_new(uint32_t device, uint16_t id, struct context *context);

/* Waits for its tasks first. */
void stream_free(struct stream *stream);

/* Gives a task the next id. */
void number_task(struct stream *stream, struct sim_task *task);

/* Queues a task, of which the caller gives `work` and `earliest_end`, and returns when it will end.
 * Blocks while the queue is full. */
uint64_t stream_submit(struct stream *stream, struct sim_task *task, const char *kernel);

/* Runs a graph's task, which has its id, on the graph's own stream. */
void stream_replay(struct stream *stream, struct sim_task task, const char *kernel);
