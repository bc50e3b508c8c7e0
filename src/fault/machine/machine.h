/* What a bundle says of the machine that it comes from. */
#pragma once

#include "base/findings.h"

/* Writes software_info.txt, hardware_info.txt, status_info.txt and health_result.txt into `directory`. Where
 * the driver is absent or does not answer in time, the files say so, and `findings` gets an absence.
 * Returns 0 or a negative errno. */
int machine_write(const char *directory, struct findings *findings);
