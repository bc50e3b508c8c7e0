/* The bundle of `asys collect` and `asys launch`: what a fault left on this machine, in the vendor's layout.
 */
#pragma once

#include "fault/bundle/task.h"

#include <stdio.h>

struct bundle_request {
    const char *output;   /* The directory that gets the bundle. */
    const char *task_dir; /* Or null. */
    const char *cann;     /* The install, or "". */
    bool wants_tar, wants_all;
    int64_t since;           /* On the logs' clock, or 0. */
    VEC(int64_t) pids;       /* Empty for any. */
    const struct task *task; /* The one that `launch` ran, or null. */
    char **made;             /* Unless null, gets the path without .tar.gz, which the caller frees. */
};

/* Writes the bundle, and prints its checklist and its name. False after saying on stderr why there is none.
 */
bool bundle_make(const struct bundle_request *request, FILE *report);
