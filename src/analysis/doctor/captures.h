#pragma once

#include "analysis/doctor/diagnosis.h"
#include "model/profile.h"

/* `findings` are those of opening and loading it. `input` is what a command must be given to read it. */
void diagnose_capture(struct diagnoses *all, const struct profile *profile, const struct findings *findings,
                      const char *input);
