#pragma once

#include "analysis/diff.h"
#include "sinks/sheet.h"

/* Where in the PyTorch program the kernels' time changed. Nothing unless both sides have its records. */
void print_torch_changes(struct sheet *sheet, const struct profile *const profiles[DIFF_SIDES],
                         const struct diff *diff, size_t top);
