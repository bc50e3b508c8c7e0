/* --dynamic and --pid: collecting from running processes on command. */
#pragma once

#include "base/vec.h"
#include "launch/launch.h"

typedef VEC(pid_t) pid_list;

/* Reads --pid. Says on stderr what is wrong, and returns false. */
bool dynamic_read_pids(pid_list *pids, const char *given);

struct dynamic_run {
    const struct launcher *launch;
    const struct settings *settings;
    char *const *application; /* To run, unless there are pids. */
    const pid_list *pids;
    void (*export)(const char *capture, void *context);
    void *context;
    const int *export_status; /* As `export` leaves it. */
};

/* Takes commands to their end and exports each capture. Returns the exit status. */
int dynamic_collect(const struct dynamic_run *run);
