/* The files beside a capture's `data` directories: the machine, the settings and the clocks. */
#pragma once

#include "collect/settings.h"

/* The `host` or one `device_N` directory. */
struct capture_part {
    const char *capture;
    uint32_t device;         /* DEVICE_LIMIT for the host. */
    const struct chip *chip; /* Null on a host without a card. */
    const struct settings *settings;
};

/* Makes the directory with all that is known at the start, and names its `data` directory in `data`.
 * `began_ns` gets start_info's CLOCK_MONOTONIC_RAW. False with errno set. */
bool metadata_begin(const struct capture_part *part, char *data, uint64_t *began_ns);
bool metadata_end(const struct capture_part *part);
/* For a process that ended that long ago. Needs no chip and no settings. */
bool metadata_ended(const struct capture_part *part, uint64_t ago_ns);
