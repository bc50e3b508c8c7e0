/* Faults and what they mean, for people and for programs. */
#pragma once

#include "fault/fault.h"

#include <stdio.h>

/* The first fault in full, then the others in a line or two each. */
void tell_text(FILE *out, const struct faults *faults);

void tell_json(FILE *out, const struct faults *faults);
