/* Running an application over the collector. Each function says on stderr why it fails. */
#pragma once

#include "collect/settings.h"

#include <limits.h>
#include <signal.h>

struct launcher {
    char output[PATH_MAX]; /* Absolute, as the application may change directory. */
    char run_tag[RUN_TAG_LENGTH + 1];
    uint64_t storage_limit_mb; /* 0 if none was given. */
};

/* Loads the driver and checks for a card, if one is needed. `simulate` is a chip's name, or null for a real
 * card. */
bool launch_find_card(const struct settings *settings, const char *simulate);

/* Whether the machine has all that the settings ask for. This one is silent. */
bool launch_can_collect(const struct settings *settings, struct refusal *refusal);

bool launch_make_output(const char *output, char absolute[PATH_MAX]);

/* Makes the output directory, and sets the environment that an application inherits. */
bool launch_prepare(struct launcher *launch, const char *output, const struct settings *settings);

/* The signals that ask for an end. Returns them, and in `before` the mask as it was. */
sigset_t launch_block_ending_signals(sigset_t *before);

/* Samples without an application, until --sys-period is over or a signal asks for an end. */
bool launch_sample(const struct launcher *launch, const struct settings *settings);

/* Runs the application to its end. `status` is what a shell would give: 128 + n after signal n, and
 * 127 or 126, with false returned, when the program is missing or cannot be run. */
bool launch_run(char *const *application, int *status);

struct launch_way {
    const char *speaker;  /* This program, for messages. */
    bool keeps_end_quiet; /* The caller says how it ended. */
    int out, err;         /* Its stdout and stderr, or 0 for ours. */
    bool has_own_group;   /* Signals then go to all of that process group. */
};
bool launch_run_as(char *const *application, const struct launch_way *way, int *status);

/* Makes it pass each request for an end on as SIGINT. */
void launch_pass_on_as_interrupt(void);
/* The process that it started last. */
pid_t launch_last_child(void);

/* Calls `visit` with each capture of this run, in the order of their names, once what a dead process left is
 * accounted for. Returns how many there are. */
size_t launch_each_capture(const struct launcher *launch, void (*visit)(const char *capture, void *context),
                           void *context);
