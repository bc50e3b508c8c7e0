/* What a user can ask to have collected, as one table. The command line, the application's environment, the
 * modules' switch mask and sample.json all follow it. */
#pragma once

#include "format/chip_sources.h"

enum switch_id {
    NO_SWITCH,
    /* An application's tasks and calls. */
    ASCENDCL,
    RUNTIME_API,
    GE_API,
    MODEL_EXECUTION,
    HCCL,
    TASK_TIME,
    TASK_MEMORY,
    TASK_BLOCK,
    AICPU,
    L2,
    DELAY,
    DURATION,
    DYNAMIC,
    DOMAINS_INCLUDED,
    DOMAINS_EXCLUDED,
    MSPROFTX,
    /* The AI Cores. */
    AI_CORE,
    AIC_MODE,
    AIC_FREQ,
    AIC_METRICS,
    INSTR_PROFILING,
    INSTR_FREQ,
    /* A device's system data. */
    SYS_DEVICES,
    SYS_PERIOD,
    HARDWARE_MEM,
    HARDWARE_MEM_FREQ,
    LLC_PROFILING,
    SYS_PROFILING,
    SYS_FREQ,
    PID_PROFILING,
    PID_FREQ,
    CPU_PROFILING,
    CPU_FREQ,
    IO_PROFILING,
    IO_FREQ,
    INTERCONNECTION,
    INTERCONNECTION_FREQ,
    DVPP_PROFILING,
    DVPP_FREQ,
    SYS_LP,
    SYS_LP_FREQ,
    /* The host's. */
    HOST_SYS,
    HOST_SYS_PID,
    HOST_USAGE,
    HOST_FREQ,
    STORAGE_LIMIT,
    SWITCH_COUNT
};

/* The values of choices are their places in the row's list; those of a list have a bit for each place. */
enum { TASK_TIME_OFF, TASK_TIME_ON, TASK_TIME_L0, TASK_TIME_L1, TASK_TIME_L2, TASK_TIME_L3 };
enum { BLOCKS_OFF, BLOCKS_SHRUNK, BLOCKS_ALL };
enum { AIC_BY_TASK, AIC_SAMPLED };
enum { LLC_OF_READS, LLC_OF_WRITES };
enum { HOST_CPU = 1, HOST_MEM = 2, HOST_DISK = 4, HOST_NETWORK = 8, HOST_OSRT = 16 };

enum switch_kind { TAKES_CHOICE, TAKES_LIST, TAKES_NUMBER, TAKES_METRICS, TAKES_DEVICES, TAKES_NAMES };
enum { CHOICE_LIMIT = 6 };

struct switch_row {
    const char *name;  /* The flag, without its dashes. */
    const char *value; /* As the help shows it. For a choice or a list, all that is valid, parted by '|'. */
    enum switch_kind kind;
    uint32_t usual, least, most;
    const char *help;
    enum switch_id needs;                /* Must be on for this one to be given. */
    uint32_t chip_needs;                 /* Any one of these enum chip_source. */
    uint32_t choice_needs[CHOICE_LIMIT]; /* The same, for each choice. */
    uint64_t bits[CHOICE_LIMIT];         /* What each choice adds to the switch mask. */
    /* In sample.json, parted by '|'. They say "on" or "off"; for a frequency, its period in ms. */
    const char *keys;
    const char *unit; /* May follow a number. */
};

extern const struct switch_row switch_table[SWITCH_COUNT];
