/* Everything that differs between chips, as data. Code elsewhere asks a row, never a chip's number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_COUNTERS = 10 };

/* The hardware events that one --aic-metrics name stands for, in counter order. */
struct event_group {
    const char *name;
    uint8_t count;
    uint16_t events[MAX_COUNTERS];
};

/* The vendor has two exporters, whose reports differ in small ways. A chip's users know one of them. */
enum report_style { STYLE_NEWER, STYLE_OLDER };

/* How the scheduler writes down tasks and their counters. */
enum task_dialect {
    DIALECT_STARS,      /* stars_soc and ffts_profile. */
    DIALECT_WIDE_STARS, /* The same files, with 32-bit task ids and ten counters. */
    DIALECT_HWTS,       /* hwts and aicore. */
    DIALECT_TIMELINE,   /* Both are records of ts_track. */
};

struct cache_rates;
struct metric_group;

struct chip {
    int platform;         /* info.json's platform_version, and the driver's chip id. */
    const char *product;  /* As in the database's NPU_INFO. */
    uint32_t counter_khz; /* Of the device clock, where the driver gives none. */
    enum task_dialect dialect;
    /* With DIALECT_HWTS, the tasks whose times are in ts_track. */
    enum { FIRMWARE_LOGS_NONE, FIRMWARE_LOGS_AI_CPU, FIRMWARE_LOGS_SCHEDULING } firmware_logs;
    bool untyped_tasks; /* Its task log has type 0 for all. */
    bool lacks_flips;   /* No driver marks the wraps of its task ids. */
    uint8_t counters;
    bool split_cores; /* Cube and vector cores count apart, giving aic_ and aiv_ columns. */

    const struct event_group *groups; /* Ends with a null name. */
    const char *default_group;
    const struct metric_group *metrics; /* The groups' formulas. */
    const char *const *blank_metrics;   /* Those that it cannot count. Ends with a null, or is null. */
    enum report_style style;

    const struct metric_group *sampled_metrics; /* The groups whose formulas differ in sample-based mode. */
    uint8_t last_cube_core;                     /* Samples with a higher core id are of vector cores. */
    const struct cache_rates *l2_rates;         /* Null if it does not count its L2 cache. */

    /* Samplers. */
    uint8_t llc_slices;    /* 0 where llc.data is text. */
    bool wide_ddr;         /* Its bus has 256 bits, not 128. */
    bool pcie_accumulates; /* A PCIe sample covers all the time before it. */

    /* Collection: the driver's channels. */
    uint8_t task_log_channel, task_pmu_channel;
    const char *core_clock_stream; /* The file that channel 132 goes to. */
    bool aicpu_with_task_time;     /* Communication runs on the AI CPU, so task time needs its channels. */
};

/* Its task ids are serial numbers: see serial_records.h. */
static inline bool has_serials(const struct chip *chip)
{
    return chip && chip->dialect == DIALECT_WIDE_STARS;
}

/* Null for a chip that we do not know. */
const struct chip *chip_find(int platform);

/* The group of that name, or null if the chip lacks it. */
const struct event_group *chip_group(const struct chip *chip, const char *name);

/* What the cube cores count when the user asks for `group`. The vector cores count `group` itself. */
const struct event_group *chip_cube_group(const struct chip *chip, const struct event_group *group);
