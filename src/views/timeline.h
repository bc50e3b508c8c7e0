/* What views build timeline events with. */
#pragma once

#include "views/catalog.h"

/* In the older style, a lane with this number counts on from it: see older_lanes.c. */
enum { COUNTED = 20 };

/* A process of the timeline. Its number orders it, and is part of its pid. */
struct lane {
    const char *title;
    uint8_t number[2]; /* By enum report_style. */
};

uint32_t counted_lanes_before(const struct lane *lane, const struct device *device);
uint32_t counted_lanes_of_earlier_devices(const struct profile *profile, const struct device *device);

/* `device` is null for the host. */
uint32_t lane_pid(const struct profile *profile, const struct lane *lane, const struct device *device);

/* The metadata events that name a lane, and one of its threads. A negative `order` gives no sort index. */
void emit_lane(struct event *event, const struct profile *profile, const struct lane *lane,
               const struct device *device);
void emit_thread(struct event *event, uint32_t pid, int64_t tid, struct cell title, int64_t order);

/* For a lane of something other than the host or an NPU. */
uint32_t numbered_pid(const struct profile *profile, uint32_t lane, uint32_t id);
void emit_process(struct event *event, uint32_t pid, const char *title, const char *label, uint32_t order);

/* Threads named "<word> <id>" and sorted by id, one for each id in `ids`, which holds uint32_t. */
void emit_numbered_threads(struct event *event, uint32_t pid, const char *word, const struct intern *ids);

static inline void event_begin(struct event *event, enum phase phase, uint32_t pid, int64_t tid,
                               struct cell title)
{
    event->phase = phase;
    event->pid = pid;
    event->tid = tid;
    event->prefix = event->category = text_of("");
    event->name = title;
    event->arg_count = 0;
    event->has_numeric_flow = false;
}

static inline void span_begin(struct event *event, uint32_t pid, int64_t tid, struct cell title,
                              int64_t start, int64_t end)
{
    event_begin(event, PHASE_SPAN, pid, tid, title);
    event->start = start;
    event->duration = end - start;
}

static inline void counter_begin(struct event *event, uint32_t pid, struct cell title, int64_t time)
{
    event_begin(event, PHASE_COUNTER, pid, 0, title);
    event->start = time;
}

static inline void event_arg(struct event *event, const char *key, struct cell value)
{
    event->args[event->arg_count].key = text_of(key);
    event->args[event->arg_count++].value = value;
}

static inline void event_end(struct event *event)
{
    event->emit(event);
}

/* Emits an event that was built in another place. */
static inline void pass_event(const struct event *event, struct event *next)
{
    void (*emit)(struct event *) = next->emit;
    memcpy(next, event, offsetof(struct event, args) + event->arg_count * sizeof *event->args);
    next->emit = emit;
    emit(next);
}

/* One end of an arrow from the host to a device. */
static inline void emit_flow(struct event *event, enum phase phase, uint32_t pid, int64_t tid, int64_t time,
                             uint64_t flow)
{
    event_begin(event, phase, pid, tid, cell_unsigned(flow));
    event->prefix = event->category = text_of("HostToDevice");
    event->start = time;
    event->flow = flow;
    event_end(event);
}

/* The arrows that start at an API call. */
static inline uint64_t call_flow(uint32_t call)
{
    return (uint64_t)call << 32;
}

static inline uint32_t flow_call(uint64_t flow)
{
    return flow >> 32;
}

extern const struct lane api_lane, task_lane;
