/* What to collect and where to put it, and how that travels from msprof to the application's process. */
#pragma once

#include "format/chip.h"

#include <stdio.h>

/* The directory that captures are made in. The collector is idle without it. */
#define OUTPUT_VARIABLE "CAIRN_OUTPUT"
/* The letters that end the name of every capture of one run of msprof, which finds them by it. */
#define RUN_VARIABLE "CAIRN_RUN"
enum { RUN_TAG_LENGTH = 8 };

struct settings {
    char *output;
    char run_tag[RUN_TAG_LENGTH + 1];
    uint64_t switches; /* SWITCH_ bits: the one mask that modules, channels and sample.json all follow. */
};

/* False when this process is not being profiled. Free `output` afterwards. */
bool settings_from_environment(struct settings *settings);

void settings_new_run_tag(char tag[RUN_TAG_LENGTH + 1]);

/* The events that the cube or the vector cores count. */
const struct event_group *settings_events(const struct chip *chip, bool cube);

/* Writes the vendor's settings object, as in sample.json. `device` is DEVICE_LIMIT for the host. */
void settings_print(FILE *out, const struct settings *settings, const struct chip *chip, uint32_t device);
