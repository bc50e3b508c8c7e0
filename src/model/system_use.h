/* CPU and memory use of a whole system, the host or a device, and of each of its processes. Reports show
 * only means, so samples are summed as they are read. */
#pragma once

#include "model/profile.h"

/* The columns of /proc/stat. */
enum cpu_state {
    CPU_USER,
    CPU_NICE,
    CPU_SYSTEM,
    CPU_IDLE,
    CPU_IO_WAIT,
    CPU_IRQ,
    CPU_SOFT_IRQ,
    CPU_STATES = 10
};

enum cpu_group { CPUS_AI, CPUS_CONTROL, CPUS_HOST, CPU_GROUPS };

/* The kernel counts ticks from boot. */
enum tick_span { SINCE_BOOT, WHILE_COLLECTING, TICK_SPANS };

enum { SYSTEM_MEMORY_FIELDS = 9, PROCESS_MEMORY_FIELDS = 3 };

struct process_use {
    uint64_t pid;
    name title;
    double cpu_percent[TICK_SPANS];        /* Of all CPUs. */
    uint64_t pages[PROCESS_MEMORY_FIELDS]; /* Size, resident and shared. */
};
typedef VEC(struct process_use) process_uses;

struct system_use {
    double ticks[TICK_SPANS][CPU_GROUPS][CPU_STATES];
    uint64_t memory_samples;
    uint64_t memory[SYSTEM_MEMORY_FIELDS]; /* In the order of sys_mem. UINT64_MAX if no sample has it. */
    process_uses by_cpu, by_memory;
};

struct system_use_of_host {
    struct system_use use;
};

struct system_use_of_device {
    struct system_use use;
};

/* The group of a device's CPU, by info.json. CPU_GROUPS if it is in none. */
enum cpu_group device_cpu_group(const struct side *side, uint64_t cpu);
