/* What a bundle says of the machine that it comes from. */
#pragma once

#include "base/findings.h"

#include <stdio.h>

/* Writes software_info.txt, hardware_info.txt, status_info.txt and health_result.txt into `directory`. Where
 * the driver is absent or does not answer in time, the files say so, and `findings` gets an absence.
 * Returns 0 or a negative errno. */
int machine_write(const char *directory, struct findings *findings);

enum { ALL_DEVICES = -1, FIRST_DEVICE = -2, DEVICE_LIMIT = 64 };

enum machine_subject { MACHINE_HARDWARE, MACHINE_SOFTWARE, MACHINE_STATUS, MACHINE_HEALTH };

/* Prints one subject's tables. Status and health are of `device`, FIRST_DEVICE or ALL_DEVICES. What the
 * driver did not tell becomes an absence. */
void machine_print(FILE *out, enum machine_subject subject, int device, struct findings *findings);
