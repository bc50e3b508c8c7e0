/* Letting the vendor's msprof collect. Each function says on stderr why it fails. */
#pragma once

#include "base/vec.h"
#include "collect/settings.h"

#include <limits.h>

struct vendor_run {
    char program[PATH_MAX]; /* Empty when our collector is to be used. */
    const char *output;
    const struct settings *settings;
    char *const *application;     /* Program and arguments, ending with null. */
    const char *application_line; /* --application as it was typed, or null. */
    char *const *own_flags;       /* Those that our collector lacks, ending with null. */
};

/* Sets `program`, and says so if it is the vendor's. `collector` is the value of --collector, or null. */
bool vendor_choose(struct vendor_run *run, const char *collector);

/* Runs it to its end, and calls `visit` with each capture that it made. Returns its exit status. */
int vendor_collect(const struct vendor_run *run, void (*visit)(const char *capture, void *context),
                   void *context);

typedef VEC(char *) capture_list;

capture_list vendor_list_captures(const char *output);
void vendor_free_list(capture_list *list);
/* Visits the captures that are not among the `old`, and were made for the msprof `child`. Returns their
 * number. */
size_t vendor_visit_new(const char *output, const capture_list *old, pid_t child,
                        void (*visit)(const char *capture, void *context), void *context);
