/* The page of `cairn report`. */
#pragma once

#include "model/profile.h"

#include <stdio.h>

struct report_input {
    const struct profile *profile;
    const struct findings *findings;
    const char *title;
    const char *selected, *step_range; /* Either may be null. */
    bool simulated;
    int64_t origin; /* The page's times count from here. */
};

void write_html_report(FILE *out, const struct report_input *input);
