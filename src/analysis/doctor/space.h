/* Whether files can be made in a directory of this machine, and which file system is to blame if not. */
#pragma once

#include "analysis/doctor/diagnosis.h"

/* Python's tempfile has tried each of `directories`, which end in a null. */
void diagnose_no_temporary(struct diagnoses *all, const char *where, const char *const *directories);

/* The temporary directory, the working directory and the place of the collector's rings. */
void diagnose_directories(struct diagnoses *all);
