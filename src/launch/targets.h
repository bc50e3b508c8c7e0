/* The running processes that msprof starts and stops collection in. Each function tells the user what
 * happens. */
#pragma once

#include "base/vec.h"
#include "collect/attach/socket.h"
#include "launch/launch.h"

struct target {
    pid_t pid;
    int fd;                   /* -1 once it is gone, or if it refused. */
    bool is_ours, is_vendors; /* Its collector, once it has answered. */
    bool is_started, has_ended;
};

struct targets {
    VEC(struct target) list;
    struct attach_greeting greeting;
    struct attach_settings settings;
    bool has_failed; /* Something that was asked for did not happen. */
};

/* False if the settings do not fit into a message. */
bool targets_init(struct targets *targets, const struct launcher *launch, const struct settings *settings);
void targets_free(struct targets *targets);

void targets_add(struct targets *targets, pid_t pid);
/* Those below `ancestor` that have begun to listen. */
void targets_add_descendants(struct targets *targets, pid_t ancestor);
size_t targets_alive(const struct targets *targets);

/* Asks those from the place `first` on, and only then waits for their answers, so that all act at once. */
void targets_ask(struct targets *targets, size_t first, enum attach_type request);

/* For a target that spoke unasked, which is how a connection ends. */
void target_lost(struct target *target);
