/* From a counter's ticks to nanoseconds since 1970, in integers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For a count more than a year from the anchor, which only a damaged record holds. */
#define BAD_TIME INT64_MIN

struct clock {
    uint64_t anchor_count;
    int64_t anchor_ns;
    unsigned __int128 tick; /* In units of 2^-64 ns, rounded up, so that a whole result stays whole. */
    uint64_t reach;         /* A year, in counts. */
};

/* False unless the frequency is between 1 kHz and 100 GHz. */
static inline bool clock_set_rate(struct clock *clock, double mhz)
{
    if (!(mhz >= 1e-3 && mhz <= 1e5))
        return false;
    uint64_t millihertz = (uint64_t)(mhz * 1e9 + 0.5);
    clock->tick = (((unsigned __int128)1000000000000 << 64) + millihertz - 1) / millihertz;
    clock->reach = millihertz / 1000 * 366 * 86400;
    return true;
}

/* How long `counts` ticks take. */
static inline int64_t clock_span(const struct clock *clock, uint64_t counts)
{
    return (int64_t)(counts * clock->tick >> 64);
}

static inline int64_t epoch_ns(const struct clock *clock, uint64_t count)
{
    uint64_t after = count - clock->anchor_count, before = clock->anchor_count - count;
    if (after <= clock->reach)
        return clock->anchor_ns + clock_span(clock, after);
    return before <= clock->reach ? clock->anchor_ns - clock_span(clock, before) : BAD_TIME;
}
