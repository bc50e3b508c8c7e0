/* The thread that samples the host, and ends all sampling when --sys-period is over. A round over a thousand
 * processes takes too long for the poller. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

struct sampler;

struct sampler_plan {
    const struct settings *settings;
    const char *directory; /* The host's `data`. */
    uint64_t capture_began_ns;
    struct ledger *ledger;
    void (*on_period_end)(void *context);
    void *context;
};

/* Has taken the first samples when it returns. Null if there is nothing to do, or after a note on why not. */
struct sampler *sampler_start(struct sampler_plan plan);
/* Takes null too. */
void sampler_stop(struct sampler *sampler);
