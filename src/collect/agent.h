/* The process on a device that samples its CPUs and memory, and the files that it sends. */
#pragma once

#include "collect/settings.h"
#include "collect/slices.h"

struct agent {
    uint32_t device;
    int32_t pid; /* On the device; 0 when it is not running. */
};

/* Returns why it could not be started, or null. */
const char *agent_start(struct agent *agent, const struct settings *settings);
void agent_stop(struct agent *agent);

/* Adds each whole packet to the file that it names. */
void agent_save(const struct agent *agent, struct slice_set *slices, struct ledger *ledger,
                const char *packets, size_t count);
