#include "collect/clock.h"

#include "collect/driver.h"

#include <stdatomic.h>

enum { WARM_UP_READS = 5, TRIES = 5 };

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t cpu_counter(void)
{
#if defined(__aarch64__)
    uint64_t count;
    /* Without the barrier the core may read the counter early, even ahead of an earlier read. */
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return __builtin_ia32_rdtsc();
#endif
}

int64_t host_clock_khz(void)
{
    static _Atomic int64_t chosen = -1;
    int64_t khz = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (khz < 0) {
        atomic_compare_exchange_strong(&chosen, &khz, driver_counter_khz(0, INFO_HOST_COUNTER_KHZ));
        khz = chosen;
    }
    return khz;
}

uint64_t host_clock_now(void)
{
    return host_clock_khz() ? cpu_counter() : clock_ns(CLOCK_MONOTONIC_RAW);
}

struct moment host_moment(void)
{
    struct moment best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = clock_ns(CLOCK_MONOTONIC_RAW);
        uint64_t count = host_clock_now();
        uint64_t span = clock_ns(CLOCK_MONOTONIC_RAW) - before;
        if (span < tightest) {
            tightest = span;
            best = (struct moment){host_clock_khz() ? before + span / 2 : count, count};
        }
    }
    return best;
}

/* The device's counter is read between two reads of the host clock. The tightest bracket wins, and the read
 * is taken to lie in its middle. */
bool clock_pair_with(uint32_t device, struct clock_pair *pair)
{
    uint64_t tightest = UINT64_MAX;
    for (int i = -WARM_UP_READS; i < TRIES; i++) {
        struct moment host = host_moment();
        uint64_t before = host_clock_now();
        int64_t count = driver_info(device, DRIVER_SYSTEM, INFO_COUNTER, -1);
        uint64_t span = host_clock_now() - before;
        int64_t monotonic = driver_info(device, DRIVER_SYSTEM, INFO_MONOTONIC_NS, 0);
        if (i < 0 || count < 0 || span >= tightest)
            continue;
        tightest = span;
        uint64_t later = before + span / 2 - host.count;
        *pair = (struct clock_pair){host, {(uint64_t)monotonic, (uint64_t)count}, later};
        if (!host_clock_khz()) { /* Counts are nanoseconds, and readers then ignore the difference. */
            pair->host = (struct moment){host.count + later, host.count + later};
            pair->host_counts_later = 0;
        }
    }
    return tightest != UINT64_MAX;
}
