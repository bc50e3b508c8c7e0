/* The logs' clock: local time in microseconds since 1970, counted as if it were UTC. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define LOG_SECOND INT64_C(1000000)

int64_t log_clock_of(time_t time);

/* The last time in a name or path: YYYYMMDDhhmmss and more digits, or 16 digits since 1970. Else 0. */
int64_t log_clock_in_name(const char *name);

/* A time as users give it: an age such as 30m, a date with or without a time, or a time of today. */
bool log_clock_parse(const char *text, int64_t *time);

const char *log_clock_text(struct arena *arena, int64_t time);
