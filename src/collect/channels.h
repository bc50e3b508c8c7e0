/* The driver's channels that we can open, as a table: a new source of device data is a new row. */
#pragma once

#include "collect/settings.h"
#include "format/driver_abi.h"

union channel_config {
    struct ts_track_config ts_track;
    struct stars_log_config stars_log;
    struct pmu_config pmu;
    struct core_clock_config core_clock;
};

/* How to open one channel on one chip, and where its bytes go. */
struct channel_plan {
    unsigned id;
    const char *stream;
    uint32_t record_size;
    enum channel_owner owner;
    uint32_t period_ms;
    bool flushes;      /* The device holds data back until it is asked. */
    bool appears_late; /* Listed only once the device has started its AI CPU process. */
    const char *gives; /* What the user lacks without it; null if its absence is normal. */
    uint32_t config_size;
    union channel_config config;
};

enum { PLAN_LIMIT = 8 };

/* Fills `plans` with the channels that the switches call for on this chip, and returns their number. */
size_t channels_plan(struct channel_plan plans[PLAN_LIMIT], const struct settings *settings,
                     const struct chip *chip);

/* The second word of the modules' switches, which tells them what the channels carry. */
uint64_t channels_high_switches(const struct settings *settings, const struct chip *chip);
