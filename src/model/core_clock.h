/* What a device's power management logs beside device->clock_changes. */
#pragma once

#include "model/profile.h"
#include "model/series.h"

struct core_clock_of_device {
    struct series voltages[2]; /* In mV, of the cores and of the bus, by time. */
    struct series dies;        /* In MHz and keyed by die, where the clock is sampled and not logged. */
};

/* Made at the first call. */
struct core_clock_of_device *core_clock_of(struct device *device);

/* Takes a low_power_record out of stars_soc_profile. */
void add_die_clock(struct device *device, const void *record);
