/* MSPTI's side of the one collector: what it asks for, and how it is handed what the poller reads. */
#pragma once

#include "collect/ring.h"
#include "format/device_records.h"

/* Asking. Any thread but the poller may call, holding no lock that a listener takes. */

/* Collects what these kinds need, from now on and in place of what was asked before: the rings for any kind,
 * and the modules' switches and the devices' channels by kind. Each kind has the bit 1 << msptiActivityKind;
 * 0 ends it all. Drain first if a kind goes. False if the poller could not be started. */
bool reader_collect(uint32_t kinds);

/* Returns when the listeners have had all that was reported before the call, and all that the devices have
 * finished. */
void reader_drain(void);

/* From a caller's thread to the poller, in order with the thread's other records and with no lock. */

enum event_type { EVENT_CORRELATION, EVENT_EXTERNAL, EVENT_MEMORY, EVENT_HCCL, EVENT_OTHER };

/* What each entry of the kind RECORD_EVENT starts with. No capture keeps these. */
struct event_head {
    uint32_t type; /* enum event_type */
    uint32_t thread;
};

/* False if it was dropped. */
static inline bool reader_put(const void *event, uint32_t size)
{
    return ring_put(RECORD_EVENT, true, event, size);
}

/* Listening, on the poller alone */

/* A task as the runtime put it on a stream. */
struct track {
    uint64_t time;        /* Of the host clock. */
    uint64_t correlation; /* A kernel's own id; for another task, its thread's latest. */
    uint64_t name;        /* A key of DICTIONARY_STRINGS. */
    uint32_t thread;
    uint16_t stream, type; /* The type is named in DICTIONARY_TYPES, at LEVEL_RUNTIME. */
    uint16_t blocks, mix_ratio;
    bool is_kernel;
    bool is_replayed; /* Of a graph, so it may run any number of times. */
};

/* A task, or one FFTS+ context of it, that the device has finished. It comes after its track's record. */
struct finished_task {
    uint32_t device;
    struct task_ids ids; /* The stream is 0 where ids are serial numbers: the track has the true one. */
    uint64_t start, end; /* Wall clock, in ns. */
    bool is_context;
    struct track track;
};

/* A point that mark_put_point() queued, as the device passed it. */
struct passed_point {
    uint32_t device, stream;
    uint64_t id, model;
    uint16_t tag;
    uint64_t time; /* Wall clock, in ns. It may come before the host's event does. */
};

/* Any member may be null. The table of listeners is in reader.c, and they are called in its order. */
struct listener {
    /* Each entry of the rings: modules' records, marks and events, each thread's in order. */
    void (*on_host)(const struct ring_entry *entry, const void *record);
    void (*on_task)(const struct finished_task *task);
    void (*on_point)(const struct passed_point *point);
    /* About once a millisecond, and before a drain returns. */
    void (*on_turn)(void);
    /* In a forked child. The state may be half changed: let go of it without reading it. */
    void (*on_fork)(void);
};

/* The wall-clock ns of a host_clock_now(). */
uint64_t reader_wall_ns(uint64_t host_count);

/* The ids under which a track's task comes back. */
struct task_ids reader_track_ids(const struct task_track_record *track);
