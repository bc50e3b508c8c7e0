/* What logs say about faults. Text is in the arena of the list, and null where the logs do not say it. */
#pragma once

#include "base/findings.h"

/* A number that the logs do not give. */
#define UNSAID INT64_MIN

enum fault_class {
    FAULT_AICORE,
    FAULT_AIVEC,
    FAULT_TIMEOUT, /* Of an AI Core or a vector core. */
    FAULT_AICPU,
    FAULT_OOM,
    FAULT_HCCL,
    FAULT_SDMA,
    FAULT_OTHER,
};

/* Which form the core lines have, and so which table decodes them. */
enum core_family { FAMILY_UNSAID, FAMILY_910, FAMILY_STARS, FAMILY_950, FAMILY_9201 };

/* A number after its name in a log line. The name is as printed: "pc start", "mte error info", "blk". */
struct field {
    const char *name;
    uint64_t values[4];
    unsigned count;
};

/* One core's line, with its extend line. */
struct core_error {
    int64_t core, serial;
    bool is_vector, is_ffts;
    const char *code;  /* As printed. */
    bool has_extend;   /* Without it, only the first word of a Stars mask is known. */
    uint64_t words[3]; /* The bit mask of 910, 310P, A2 and A3. */
    indices numbers;   /* The 950's codes. */
    const char *text;  /* The runtime's own errorStr. */
    VEC(struct field) fields;
};

/* An input, output or workspace of the operator, from [AIC_INFO] or the dumper's lines. */
struct logged_tensor {
    const char *role, *shape, *format, *dtype;
    int64_t index;
    uint64_t address, size;
    bool is_unreadable;
    bool is_argument; /* From the dumper's progress: `index` counts the arguments, and there is no shape or
                         type. */
};

typedef VEC(uint64_t) arguments;

struct faulting_kernel {
    const char *name;   /* "fault kernel_name": in a graph, the node. */
    const char *binary; /* What names the .o, where that differs. */
    const char *node, *node_type, *magic;
    int64_t block_dim, args_size;
    const char *tiling_key;
    bytes tiling;
    arguments before, after;
    VEC(struct logged_tensor) tensors;
    const char *dump;        /* Paths on the machine that wrote the log. */
    VEC(const char *) files; /* The .o and .json that the dumper saved. */
};

struct fault {
    enum fault_class class;
    enum core_family family;
    const char *file; /* Where it is first seen, as the user would name it. */
    uint64_t line;
    const char *time;     /* As printed. */
    int64_t microseconds; /* The same since 1970, read as if it were UTC: logs name no zone. */
    const char *host;
    int64_t pid, rank;
    int64_t device, chip, die, stream, task, flip;
    int64_t physical_id;      /* As HCCL logs it. Set by inputs_read(). */
    int64_t ret_code, status; /* Such as 0x26 and 507015. */
    const char *error_code;   /* As printed: the first core's, or the AI CPU's. */
    const char *error_id;     /* Such as "EZ9999". */
    VEC(struct core_error) cores;
    struct faulting_kernel kernel;
    const char *blamed;    /* The call or operator that only noticed it. */
    const char *assertion; /* A failed [ASSERT], from its file name on. */
    const char *hardware;  /* A RAS event's description. */
    const char *message;   /* For what is no AI Core Error, the line that says most. */
    int64_t logged_offset; /* In the kernel, where the runtime has worked it out. */
    int64_t waited_s;      /* How long a collective waited before it timed out. */
    uint64_t repeats;      /* How often it is reported again. */
    bool is_stale;         /* An older error that a later report only carries along. */
    bool is_victim;        /* A timeout that the first fault, elsewhere, explains. */
};

/* A zeroed list is empty. */
struct faults {
    struct arena arena;
    VEC(struct fault) list; /* The first fault first. */
    struct findings findings;
};

static inline bool is_core_fault(const struct fault *fault)
{
    return fault->class <= FAULT_TIMEOUT;
}

const char *class_name(enum fault_class class);

/* Null if the core's lines lack it. */
const struct field *core_field(const struct core_error *core, const char *name);

void fault_free(struct fault *fault);
void faults_free(struct faults *faults);
