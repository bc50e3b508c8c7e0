/* What `cairn kernel` prints. */
#pragma once

#include "analysis/kernel.h"
#include "sinks/sheet.h"

/* Text has the metrics of the first `top` variants, and JSON of all. */
void print_kernel(struct sheet *sheet, const struct kernel_study *study, size_t top);
