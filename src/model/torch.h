/* PyTorch's side of a profile: profile->torch. It is null unless the profile came from a *_ascend_pt
 * directory, and its lists are empty if that has no FRAMEWORK. Times are nanoseconds since 1970, and names
 * are in the profile's strings. */
#pragma once

#include "capture/torch.h"
#include "model/profile.h"

/* What the calls of one operator with the same inputs, from the same place, share. */
struct torch_site {
    name title;
    /* As recorded, with ';' between items. NAME_NA if the record has none. */
    name data_types, shapes, stack, modules, flops;
    uint32_t thread;
    uint32_t is_step;        /* ProfilerStep#N. */
    uint64_t forward_thread; /* Not 0 in the backward pass. */
};

struct torch_op {
    int64_t start, end;
    int64_t sequence; /* Autograd's number, or -1. */
    uint32_t site;
    uint32_t parent; /* An earlier operator, on any thread, or NONE. */
};

/* The time that a launch took to enter torch_npu's task queue, or to be carried out by the queue's thread. */
struct __attribute__((packed, aligned(4))) torch_queued {
    int64_t start, end;
    uint64_t id; /* The correlation id, which both halves share. */
    name title;  /* Without "Enqueue@" or "Dequeue@". An enqueue has its dequeue's, or else NAME_NA. */
    uint32_t thread;
    uint32_t op; /* The operator that enqueued it, or NONE. */
};
typedef VEC(struct torch_queued) torch_queue;

/* A forward operator and the backward one with its sequence number: the last of each to start. */
struct torch_gradient {
    uint32_t forward, backward;
};

/* A call of a Python or C function, or of a module. */
struct torch_frame {
    int64_t start, end;
    name title; /* For a module, "nn.Module: <class>_<number>". */
    uint32_t thread;
    uint32_t id;     /* Counts within its thread. */
    uint32_t parent; /* An earlier frame, or NONE. */
    uint32_t module; /* Its number among the modules of its class, or NONE for a function. */
    uint32_t inside; /* The nearest of its callers that is a module, or NONE. */
};

enum torch_memory_event { TORCH_MALLOC, TORCH_FREE, TORCH_BLOCK_FREE };

/* Fields that the release does not record are 0, but `event` then follows the sign of `size`. */
struct torch_memory {
    int64_t time;
    int64_t pointer, size; /* Bytes, negative when freed. */
    int64_t allocated, reserved, active, stream;
    uint32_t thread;
    int8_t device;
    uint8_t event; /* enum torch_memory_event */
    bool on_npu : 1, on_cpu : 1;
    bool is_workspace : 1; /* Else it is the caching allocator's. */
    bool is_inner : 1;     /* Of torch_npu's own allocator. */
};

struct torch_step {
    int64_t number;
    uint32_t op; /* ProfilerStep#<number>, which gives its time on the host. */
    /* From its first kernel to its last one or its end on the host. */
    struct interval span;
    bool launches; /* Else nothing was launched in it, and torch_npu's text reports leave it out. */
    int64_t reach; /* The latest end of a span so far, for torch_step_at(). */
};

/* Whether a task has an operator, or why not. */
enum torch_join {
    TORCH_JOINED,
    TORCH_NO_OPERATORS, /* None was recorded. */
    TORCH_NO_LAUNCH,    /* The host has no record of a call that launched it. */
    TORCH_NOT_QUEUED,   /* Its launch lies in no dequeue. */
    TORCH_NO_ENQUEUE,   /* Its dequeue has no enqueue. */
    TORCH_OUTSIDE,      /* It was launched outside every operator. */
    TORCH_OTHER_THREAD, /* The innermost operator at the time was another thread's. */
    TORCH_JOINS
};

struct torch_launched {
    bool task : 1;       /* One of its tasks has `leads_call`. */
    bool collective : 1; /* It is a communication operator. */
};

struct torch {
    const struct torch_directory *directory;
    uint32_t pid;
    bool has_queue;      /* There are queue marks. Without them, launches go to operators by time. */
    bool has_active;     /* Memory records have `active` and `stream`. */
    bool without_stacks; /* They were dropped on request. */

    VEC(struct torch_site) sites;
    VEC(struct torch_op) ops;             /* By start, so a parent comes before its children. */
    torch_queue enqueues, dequeues;       /* By end. */
    VEC(struct torch_gradient) gradients; /* By sequence number. */
    VEC(struct torch_frame) frames;       /* By thread, then by start. */
    VEC(struct torch_memory) memory;      /* By time. */
    intervals collections;                /* Of Python's garbage. */
    VEC(struct torch_step) steps;         /* By start. */

    uint32_t *owners;                /* For each of the profile's calls: see torch_call_op(). */
    struct torch_launched *launched; /* For each call. */
    uint64_t joins[TORCH_JOINS];     /* The rows of op_summary, by what became of them. */
};

struct torch_choice {
    bool without_stacks; /* No frames, and no site has a stack. */
    bool without_memory; /* For a reader that has no use for `memory`. */
};

/* Sets profile->torch in a loaded profile, before any narrowing. `directory` must outlive it. profile_free()
 * frees it. */
void torch_load(struct profile *profile, const struct torch_directory *directory, struct torch_choice choice,
                struct findings *findings);
void torch_free(struct torch *torch);

/* A whole directory. Without a PROF_*, its capture has no records. It must not move once loaded. */
struct torch_profile {
    struct torch_directory directory;
    struct capture capture;
    struct profile profile;
};

void torch_profile_load(struct torch_profile *whole, const char *path, struct torch_choice choice,
                        struct findings *findings);
void torch_profile_free(struct torch_profile *whole);

static inline const struct torch_site *torch_op_site(const struct torch *torch, const struct torch_op *op)
{
    return &torch->sites.items[op->site];
}

static inline bool has_torch_records(const struct torch *torch)
{
    return torch && (torch->ops.count || torch->frames.count || torch->memory.count);
}

/* Else torch_npu's reports take the whole capture as one step without a number. */
static inline bool has_launching_steps(const struct torch *torch)
{
    vec_each (step, &torch->steps)
        if (step->launches)
            return true;
    return false;
}

/* An owner is an operator, or this plus the reason why there is none. */
#define TORCH_UNOWNED (NONE - TORCH_JOINS)

static inline enum torch_join torch_call_join(const struct torch *torch, uint32_t call)
{
    if (!torch->ops.count)
        return TORCH_NO_OPERATORS;
    if (call == NONE)
        return TORCH_NO_LAUNCH;
    return torch->owners[call] < TORCH_UNOWNED ? TORCH_JOINED : torch->owners[call] - TORCH_UNOWNED;
}

/* The operator for which a call was made, or NONE. For a task, give task_call(). */
static inline uint32_t torch_call_op(const struct torch *torch, uint32_t call)
{
    return torch_call_join(torch, call) == TORCH_JOINED ? torch->owners[call] : NONE;
}

/* Why kernels have no operator, and what to do about it. */
const char *torch_join_reason(enum torch_join join);

/* The innermost operator that covers a time, or NONE. With a thread other than NONE, only that thread's. */
uint32_t torch_op_at(const struct torch *torch, int64_t time, uint32_t thread);

/* The dequeue that covers a time, or null. */
const struct torch_queued *torch_dequeue_at(const struct torch *torch, int64_t time);

/* The first step whose span holds a time, or null. Steps without launches hold none. */
const struct torch_step *torch_step_at(const struct torch *torch, int64_t time);

/* The innermost module around an operator, or NAME_NA: by the Python tracer, else by the operator's record.
 * In the backward pass it is the forward operator's.
 */
name torch_op_module(const struct profile *profile, uint32_t op);

/* Nanoseconds. Device time is that of the kernels, copies and communication operators that it launched. */
struct torch_cost {
    int64_t host_self;
    int64_t device_self, device_total;
    int64_t core_self, core_total; /* Of the tasks of type AI_CORE alone. */
};

/* One for each operator, in `arena`. As in torch_npu, only the first task of each launch counts. */
struct torch_cost *torch_npu_costs(const struct profile *profile, struct arena *arena);
