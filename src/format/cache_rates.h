/* How the events of the L2 cache and of the TLB become rates. */
#pragma once

#include <stdint.h>

/* The sum of these events. None means that the chip cannot tell. */
struct event_sum {
    uint8_t count;
    uint16_t events[2];
};

/* Both rates are over the requests. */
struct cache_rates {
    struct event_sum requests, hits, misses;
};

extern const struct cache_rates l2_rates_910, l2_rates_310p, l2_rates_910b, l2_rates_950, tlb_rates;
