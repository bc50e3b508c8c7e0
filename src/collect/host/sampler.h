/* The thread that samples the host, and ends all sampling when --sys-period is over. A round over a thousand
 * processes takes too long for the poller. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

struct sampler;

/* Which samples of a machine's use to take, as HOST_CPU and HOST_MEM, and the names of their files. */
struct usage_files {
    uint32_t whole, processes;
    const char *cpu, *memory; /* Of the whole machine, before ".data". */
    char suffix[16];          /* After it. */
};

struct sampler_plan {
    const struct settings *settings;
    const char *directory; /* The host's `data`. */
    uint64_t capture_began_ns;
    struct ledger *ledger;
    void (*on_period_end)(void *context);
    void *context;
    const struct usage_files *board; /* If set, these alone are sampled, for a device that is this machine. */
    uint32_t board_hz;
};

/* Has taken the first samples when it returns. Null if there is nothing to do, or after a note on why not. */
struct sampler *sampler_start(struct sampler_plan plan);
/* Takes null too. */
void sampler_stop(struct sampler *sampler);
