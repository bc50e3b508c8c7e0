/* What the simulated runtime and operator libraries ask of the simulated driver. On a card this is the
 * submission queue, whose entries only firmware can read; it is no part of any ABI. */
#pragma once

#include "format/chip.h"

#include <stdbool.h>
#include <stdint.h>

enum { SIM_DEVICE_LIMIT = 8, NS_PER_SECOND = 1000000000 };

struct sim_task;
struct sim_run;

/* How the runtime words a core's error. */
enum sim_error_form { ERRORS_STARS, ERRORS_910, ERRORS_950 };

/* One product. The profiler's view of its chip is the row of format/chip.c with the same platform. */
struct sim_card {
    const char *name; /* The value of CAIRN_SIM_CHIP. */
    const char *soc;
    int platform;
    uint32_t devices;
    uint32_t cube_cores, vector_cores, core_mhz;
    uint32_t ai_cpus, control_cpus, scheduler_cpus;
    uint64_t memory_bytes;
    uint32_t memory_gb_per_s, link_gb_per_s;
    bool expanded_ids;         /* See stars_ids(). */
    bool lacks_stream_capture; /* Its runtime has no ACL graphs. */
    bool two_dies;             /* Each chip is two devices. */
    enum sim_error_form error_form;
    /* Writes a task's records in the chip's dialect. */
    void (*log_task)(const struct sim_task *task, const struct sim_run *run);
};

enum sim_task_kind {
    TASK_CUBE,
    TASK_VECTOR,
    TASK_MIXED, /* Each cube block has MIX_RATIO vector blocks. */
    TASK_AI_CPU,
    TASK_COPY,
    TASK_EVENT_RECORD,
    TASK_EVENT_WAIT,
    TASK_NOTIFY_RECORD,
    TASK_NOTIFY_WAIT,
    TASK_PROFILING_ON,
    TASK_PROFILING_OFF,
    TASK_FLIP,
    TASK_STEP_POINT,
    TASK_MODEL_EXECUTE,
    TASK_KINDS,
};

enum { MIX_RATIO = 2 };

/* What a task has to do, from which its duration and counters follow. */
struct sim_work {
    enum sim_task_kind kind;
    uint32_t blocks;
    uint64_t cube_flops, vector_ops, bytes_read, bytes_written;
    uint64_t fixed_ns; /* If not 0, the duration, whatever the amounts above. */
};

struct sim_task {
    struct sim_work work;
    uint32_t device;
    uint32_t id; /* 16 bits, unless it is a serial number. */
    uint16_t stream, flip;
    bool logged, counted; /* The runtime has switched the task log, or the counters, on. */
    bool traced;          /* The AI CPU has been told to report its runs. */
    bool replayed;        /* It is a graph's, which was reported when the graph was made. */
    uint64_t earliest_start, earliest_end;
    uint64_t host_time; /* For its track, if not 0. */
    struct {
        uint64_t index, model;
        uint16_t point;
    } step; /* Of a TASK_STEP_POINT. */
};

/* The periods at which the device's agent samples, or 0. */
struct sim_agent {
    uint32_t system_ms, process_ms, cpu_ms;
};

/* Times are counts of the device's clock. */
struct sim_span {
    uint64_t start, end;
};

#pragma GCC visibility push(default)

/* A card without devices if CAIRN_SIM_CHIP names none that we have. */
const struct sim_card *cairn_sim_card(void);
/* The profiler's row for that card. */
const struct chip *cairn_sim_chip(void);

uint64_t cairn_sim_now(uint32_t device);
uint64_t cairn_sim_ticks_to_ns(uint64_t ticks);
void cairn_sim_wait_until(uint32_t device, uint64_t time);

void cairn_sim_set_agent(uint32_t device, struct sim_agent agent);

/* Decides when the task runs and writes its records at once; nothing runs in the background. */
struct sim_span cairn_sim_run(const struct sim_task *task);

/* What the memory samplers find from now on. */
void cairn_sim_set_allocated(uint32_t device, uint64_t bytes);

#pragma GCC visibility pop
