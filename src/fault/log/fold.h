/* From the drafts of all sources to faults: each once, and the first first. */
#pragma once

#include "fault/log/reader.h"

/* Appends to `faults`, and frees `all`. */
void fold_drafts(drafts *all, struct faults *faults);
