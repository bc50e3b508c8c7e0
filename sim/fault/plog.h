/* The files that CANN's logging libraries write. Nothing is made before the first line. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum log_kind {
    LOG_RUNTIME,  /* An error, in debug/. */
    LOG_REPORTED, /* The same, and kept for aclGetRecentErrMsg. */
    LOG_DUMPER,   /* An error of the dumper, in debug/. */
    LOG_OPERATOR, /* The dumper's description of the operator, in run/. */
};

void plog(enum log_kind kind, const char *function, const char *format, ...) PRINTF_LIKE(3);

/* Saves the runtime's trace of a device, which is here the one event. */
void save_trace(unsigned device, const char *event);

/* Null if it is unset or empty. */
const char *variable(const char *name);

/* The same, and makes the folder that it names. As the dumper does, passes over one that it cannot use. */
const char *folder_variable(const char *name);

struct timespec wall_time(void);

/* The local time as YYYYMMDDhhmmssmmm. */
const char *file_stamp(struct arena *arena, struct timespec time);

/* Makes the directory too. Both say on stderr why they fail. */
FILE *create_file(const char *directory, const char *name);
bool finish_file(FILE *file, const char *name);
