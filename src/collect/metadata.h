/* The files beside a capture's `data` directories: the machine, the settings and the clocks. */
#pragma once

#include "collect/settings.h"

/* The `host` or one `device_N` directory. */
struct capture_part {
    const char *capture;
    uint32_t device; /* DEVICE_LIMIT for the host. */
    const struct chip *chip;
    const struct settings *settings;
};

/* Makes the directory with all that is known at the start, and names its `data` directory in `data`.
 * False with errno set. */
bool metadata_begin(const struct capture_part *part, char *data);
bool metadata_end(const struct capture_part *part);
