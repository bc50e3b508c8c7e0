#include "mspti/wall_clock.h"

#include "collect/clock.h"
#include "collect/driver.h"
#include "format/profiler_abi.h"
#include "mspti/reader.h"

#include <stdlib.h>

enum { LARGEST_DRIFT_NS = 10 * 1000 * 1000, TRIES = 5 };

struct steered_clock {
    struct clock clock;
    uint64_t count; /* At the last comparison, which was at `ns`. */
    int64_t ns;
    uint64_t due_ns; /* The next, by the monotonic clock. */
};

static struct steered_clock host, devices[DEVICE_LIMIT];

/* Drift is made up for by the rate, so that times do not step. They do when the wall clock is set. */
static void steer(struct steered_clock *steered, uint64_t count, int64_t ns, int64_t khz)
{
    struct clock *clock = &steered->clock;
    int64_t told = steered->ns ? epoch_ns(clock, count) : BAD_TIME, passed = ns - steered->ns;
    int64_t lag = told == BAD_TIME ? INT64_MAX : ns - told;
    bool glides =
        llabs(lag) < LARGEST_DRIFT_NS && passed > LARGEST_DRIFT_NS &&
        clock_set_rate(clock, (double)(count - steered->count) * 1e3 / ((double)passed + (double)lag / 2));
    if (!glides)
        clock_set_rate(clock, (double)khz / 1e3);
    clock->anchor_count = steered->count = count;
    clock->anchor_ns = glides ? told : ns;
    steered->ns = ns;
}

static bool is_due(struct steered_clock *steered)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now < steered->due_ns)
        return false;
    steered->due_ns = now + NS_PER_SECOND;
    return true;
}

void wall_clock_renew(void)
{
    if (!is_due(&host))
        return;
    int64_t khz = host_clock_khz() ? host_clock_khz() : 1000 * 1000;
    uint64_t tightest = UINT64_MAX, count = 0, ns = 0;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = host_clock_now(), wall = clock_ns(CLOCK_REALTIME), span = host_clock_now() - before;
        if (span < tightest) {
            tightest = span;
            count = before + span / 2;
            ns = wall;
        }
    }
    steer(&host, count, (int64_t)ns, khz);
}

uint64_t reader_wall_ns(uint64_t host_count)
{
    if (!host.ns)
        wall_clock_renew();
    int64_t ns = epoch_ns(&host.clock, host_count);
    return ns == BAD_TIME ? 0 : (uint64_t)ns;
}

const struct clock *wall_clock_of(uint32_t device, const struct chip *chip)
{
    struct steered_clock *steered = &devices[device];
    struct clock_pair pair;
    if (is_due(steered) && clock_pair_with(device, &pair)) {
        int64_t khz = driver_counter_khz(device, INFO_DEVICE_COUNTER_KHZ);
        steer(steered, pair.device.count, (int64_t)reader_wall_ns(pair.host.count + pair.host_counts_later),
              khz ? khz : chip->counter_khz);
    }
    return steered->ns ? &steered->clock : NULL;
}
