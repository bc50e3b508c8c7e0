/* A capture, read and joined. Times are nanoseconds since 1970. A `name` is an id in the profile's strings,
 * which are valid UTF-8. Once loaded, a profile does not change, and any thread may read it. */
#pragma once

#include "base/intern.h"
#include "capture/capture.h"
#include "format/metrics.h"
#include "format/task_entries.h"
#include "model/selection.h"
#include "model/subjects.h"

typedef uint32_t name;
enum { NAME_NA, NAME_EMPTY }; /* "N/A" and "". */

struct interval {
    int64_t start, end;
};
typedef VEC(struct interval) intervals;

/* What the calls of one API on one thread share. */
struct site {
    uint32_t level, type, thread, request;
    uint64_t item;
    name title; /* What reports call it. */
    name type_name, item_name, level_name;
    name family;         /* Such as ACL_RTS. Below the acl level, the type's name. */
    bool reaches_device; /* Its calls launch the tasks that a timeline draws arrows to. */
    uint64_t calls;
    double excess_ns; /* What their durations lost together when their times became whole nanoseconds. */
};

/* An API call on the host. Its index is its connection id. */
struct __attribute__((packed, aligned(4))) call {
    int64_t start, end;
    uint32_t site : 30;
    uint32_t early : 1;  /* Reports leave it out: it ended before collection began, or was not asked for. */
    uint32_t copies : 1; /* It launched a copy. */
};

struct tensor_names {
    name shapes, data_types, formats;
};

/* What launches of the same thing share. */
struct work {
    name runtime_type; /* Such as KERNEL_AIVEC. */
    name kernel;
    uint32_t model;    /* NONE outside a graph. */
    uint32_t context;  /* NONE for a whole task. */
    uint32_t transfer; /* What it does for a communication operator, or 0. */
    bool is_kernel;
    bool is_copy;
    bool is_generic;    /* The runtime's type says nothing, so the device's stands for it. */
    bool replayable;    /* It is part of a graph, so one launch stands for many runs. */
    bool is_op;         /* Else the rest is N/A. */
    bool lacks_details; /* At level 1, its node has no basic info. */
    bool is_listed;     /* An operator that computes, and has a row in op_summary. */
    name op_name, op_type, task_type, state, hf32, attributes, grid_dims, block_dims;
    uint32_t blocks, mix_blocks;    /* 0 if not known. */
    struct tensor_names tensors[2]; /* By TENSOR_INPUT and TENSOR_OUTPUT. */
};

/* The host has put a task, or one context of it, on a stream. */
struct launch {
    int64_t time;
    uint32_t work : 26;
    uint32_t wraps : 6; /* Of its stream so far, as the runtime counted them. */
    uint32_t call;      /* Or NONE. */
    uint32_t id;
    uint16_t stream;
    uint16_t segment : 14; /* The gaps in the host's records before it. */
    uint16_t ran : 1;
    uint16_t replayed : 1;
};

/* One run of a task, or of one of its contexts, on a device. */
struct task {
    int64_t start, end;
    uint64_t counters_at : 56; /* The offset of its counter record plus one, or 0. */
    uint64_t device_type : 8;  /* An SQE type, or for a context a subtype. */
    uint32_t launch;           /* Or NONE. */
    uint32_t id;
    uint16_t stream, context;
    uint16_t batch; /* How often the stream's ids have started again. Before the join, the gaps before it. */
    bool is_known : 1; /* The host launched it, or the task that it is a context of. */
    bool has_contexts : 1;
    bool has_siblings : 1; /* A context that is not its task's only one. */
    bool spans_wrap : 1;   /* Its end is that of a later task with its id. */
    bool spans_gap : 1;    /* Records are missing between its start and its end. */
    bool leads_call : 1;   /* With PyTorch's records: the one task of its call that torch_npu sees. */
};

/* A stream's ids start again, because they ran out or because the stream was destroyed. */
struct flip {
    int64_t time;
    uint16_t stream, id;
    uint16_t number; /* The stream's wraps so far. */
    bool destroys;
};
typedef VEC(struct flip) flips;

struct clock_change {
    int64_t time;
    uint32_t mhz;
};

/* What the blocks of a mixed task counted on its second kind of core. */
struct block_sum {
    uint32_t blocks;
    double time_us; /* Where the dialect times its cores. */
    uint64_t cycles, counters[MAX_COUNTERS];
};

/* Counters that come without a time. A task's counters_at is an index into these, plus one. */
struct untimed_record {
    uint64_t cycles, counters[8];
    uint32_t gaps; /* In its file, before it. */
    uint16_t stream, id;
    uint16_t blocks; /* 0 where only the host gives them. */
    uint8_t core;    /* enum core_kind */
    bool overflow;
};

struct untimed {
    VEC(struct untimed_record) records;
    const struct stream *stream;
    uint32_t gaps[CORE_KINDS];
};

enum overlap_kind { OVERLAP_COMPUTING, OVERLAP_COMMUNICATION, OVERLAP_EXPOSED, OVERLAP_FREE, OVERLAP_KINDS };

struct device {
    const struct side *side;
    const struct chip *chip;
    int id;
    bool expanded_ids;
    uint64_t first_global_id;

    VEC(struct launch) launches; /* By time. Those of one task are in order of context. */
    VEC(struct task) tasks;      /* By start. */
    flips host_flips, device_flips;
    bool has_all_flips;     /* The device records them, and none is known to be lost. */
    uint32_t gaps;          /* In the task log. */
    VEC(int64_t) gap_times; /* The last time before each. */
    uint64_t unpaired,
        unfinished; /* Lone starts and ends, and the starts among them that end their stream. */
    uint64_t operators, nameless_kernels; /* Runs that op_summary lists, and kernels that it cannot. */

    double rated_mhz;
    VEC(struct clock_change) clock_changes; /* By time. */

    uint32_t cores[CORE_KINDS];
    const struct stream *counter_stream;   /* Null if no task has counters. */
    struct metric_set metrics[CORE_KINDS]; /* Where cores are not split, the vector set is empty. */
    bool rounds_core_time;                 /* To 10 ns, where the vendor's older exporter does. */
    struct untimed untimed;
    VEC(struct block_sum) block_sums;
    uint32_t *block_sum_of; /* For each task an index plus one, or null. */

    intervals overlap[OVERLAP_KINDS];
    struct interval window;         /* Of the iterations that were asked for. Else all time. */
    int64_t shown_from;             /* The timeline starts here, with the first of them. */
    const struct steps *kept_steps; /* See keep_steps(). */
    SUBJECTS(DEVICE_SUBJECT_MEMBER)
    struct arena arena;
    struct findings findings; /* Its own, while devices load side by side. */
};

struct profile {
    struct arena arena;
    const struct capture *capture;
    struct csv_source *csv;  /* Null unless it was read from a CSV file: see from_csv.h. */
    struct torch *torch;     /* Null unless it came from a *_ascend_pt directory: see torch.h. */
    const struct chip *chip; /* Null if none is known. */
    uint32_t pid;
    bool detailed; /* Collected at level 1 or above, with types and shapes. */
    struct selection selection;
    struct intern strings;
    name sqe_names[64], subtype_names[256];

    VEC(struct site) sites;
    VEC(struct call) calls; /* By start, and the higher level first. */
    VEC(struct work) works;
    VEC(int64_t) segment_ends;  /* The last launch before each gap in the host's records. */
    VEC(struct device) devices; /* Those that can be read. */
    SUBJECTS(HOST_SUBJECT_MEMBER)
};

void profile_load(struct profile *profile, const struct capture *capture, struct findings *findings);
void profile_free(struct profile *profile);

/* Whether there is anything to report. */
bool has_records(const struct profile *profile);

/* The rows of op_summary. */
uint64_t count_operators(const struct profile *profile);

/* Whether something that a device did belongs to the iterations that were asked for. */
static inline bool in_window(const struct device *device, int64_t start, int64_t end)
{
    return start <= device->window.end && end >= device->window.start;
}

static inline bool starts_in_window(const struct device *device, int64_t start)
{
    return start >= device->window.start && start < device->window.end;
}

static inline struct text name_text(const struct profile *profile, name id)
{
    return interned_text(&profile->strings, id);
}

static inline const char *name_string(const struct profile *profile, name id)
{
    return interned(&profile->strings, id);
}

static inline const struct site *call_site(const struct profile *profile, const struct call *call)
{
    return &profile->sites.items[call->site];
}

/* For a task whose launch is not known, this has no model and is no operator. */
static inline const struct work *task_work(const struct profile *profile, const struct device *device,
                                           const struct task *task)
{
    return &profile->works.items[task->launch == NONE ? 0 : device->launches.items[task->launch].work];
}

static inline uint32_t task_call(const struct device *device, const struct task *task)
{
    return task->launch == NONE ? NONE : device->launches.items[task->launch].call;
}

static inline uint32_t task_context(const struct task *task)
{
    return task->context == NO_CONTEXT ? NONE : task->context;
}

static inline name task_device_type(const struct profile *profile, const struct task *task)
{
    return task->context == NO_CONTEXT ? profile->sqe_names[task->device_type]
                                       : profile->subtype_names[task->device_type];
}

/* Unique in the profile, except that replays of one launch share it. */
static inline uint64_t task_global_id(const struct device *device, const struct task *task)
{
    uint64_t own = device->launches.count + (task - device->tasks.items);
    return device->first_global_id + (task->launch == NONE ? own : task->launch);
}
