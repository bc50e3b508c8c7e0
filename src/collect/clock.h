/* The host clock that stamps records, and its pairing with the system's and the devices' clocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)

uint64_t clock_ns(clockid_t clock);

static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/* The CPU counter's frequency as the driver gives it. With 0, the host clock is CLOCK_MONOTONIC_RAW.
 * The first call fixes the answer for the process. */
int64_t host_clock_khz(void);
uint64_t host_clock_now(void);

/* One moment on a machine's two clocks. */
struct moment {
    uint64_t monotonic_ns, count;
};

struct moment host_moment(void);

struct clock_pair {
    struct moment host, device;
    uint64_t host_counts_later; /* How long after `host` the device's counter was read. */
};

/* False if the driver does not give the device's counter. */
bool clock_pair_with(uint32_t device, struct clock_pair *pair);
