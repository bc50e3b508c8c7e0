#include "format/cache_rates.h"

const struct cache_rates l2_rates_910 = {{1, {0x59}}, {1, {0x5b}}, {1, {0x5c}}};
const struct cache_rates l2_rates_310p = {{2, {0x78, 0x79}}, {1, {0x6a}}, {1, {0x71}}};

/* The vendor publishes no hit rate for these: the L2Cache metric group counts their hits. */
const struct cache_rates l2_rates_910b = {.requests = {2, {0xfb, 0xfc}}, .misses = {1, {0x9c}}};
const struct cache_rates l2_rates_950 = {.requests = {1, {0x00}}, .misses = {2, {0x74, 0x75}}};

const struct cache_rates tlb_rates = {{1, {0x8a}}, {2, {0x8c, 0x8d}}, {1, {0x2}}};
