/* One simulated AI Core Error, and the writers of what the runtime leaves of it. */
#pragma once

#include "base/memory.h"
#include "fault/cause.h"
#include "fault/fault.h"

#include <time.h>

/* A core stops some instructions after the one that failed. */
enum { KERNEL_SIZE = 0x400, FAULT_OFFSET = 0x1A4, STOP_OFFSET = 0x1F0 };

struct incident {
    struct arena arena; /* For any text. */
    const struct sim_kernel *kernel;
    const struct sim_task *task;
    const struct core_status *status;
    bool on_vector_core;
    uint16_t task_id;
    const uint64_t *arguments;
    size_t argument_count;
    uint64_t argument_address;
    struct timespec time;
};

/* How the runtime and ACL name a task's end. */
struct core_status {
    int32_t acl;
    unsigned ret_code, inner;
    const char *text;
};

void log_core_errors(struct incident *incident);

/* The lists of arguments are in chunks, and differ in punctuation between the runtime and the dumper. */
enum { ARGUMENTS_PER_LINE = 20 };
const char *argument_chunk(struct incident *incident, size_t first, const char *separator);

/* Does nothing unless the environment or acl.json asks for a dump. */
void write_exception_dump(struct incident *incident);

/* Saves the kernel's .o and .json in `directory`. */
void write_kernel_files(struct incident *incident, const char *directory);
const char *kernel_magic(const struct incident *incident);

/* An element type as the dump numbers it, the log names it, and a kernel's .json names it. */
struct operand_type {
    uint32_t number;
    const char *logged, *name;
};
struct operand_type operand_type(const struct sim_operand *operand);

struct operand_format {
    uint32_t number;
    const char *name;
};
struct operand_format operand_format(const struct sim_operand *operand);
