/* One line on a terminal's stderr that shows how far long work has come. Short work shows nothing. */
#pragma once

#include <stdint.h>

/* `activity` must outlive the work. */
void progress_begin(const char *activity, uint64_t total);

/* From any thread. */
void progress_add(uint64_t done);

void progress_end(void);
