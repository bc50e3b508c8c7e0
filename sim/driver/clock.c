/* The devices' clocks. They derive from the host counter at the frequency that the driver reports for it,
 * so that an error in that frequency cannot make a task drift away from its launch. */
#include "driver/clock.h"

#include "driver/card.h"

#include <pthread.h>
#include <time.h>
#if defined(__x86_64__)
#include <cpuid.h>
#include <x86intrin.h>
#endif

enum { NS_PER_MS = 1000000 };

static uint64_t raw_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void sleep_ns(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)}, NULL);
}

#if defined(__x86_64__)

static uint64_t read_counter(void)
{
    return __rdtsc();
}

struct reading {
    uint64_t count, ns;
};

/* The tightest of several tries, since any one may be preempted. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < 16; i++) {
        uint64_t before = read_counter();
        uint64_t ns = raw_ns();
        uint64_t width = read_counter() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

static uint64_t find_counter_khz(void)
{
    const unsigned power_leaf = 0x80000007;
    const unsigned invariant_tsc = 1U << 8;
    unsigned registers[4] = {0};
    if (!__get_cpuid(power_leaf, &registers[0], &registers[1], &registers[2], &registers[3]) ||
        !(registers[3] & invariant_tsc))
        return 0;
    struct reading first = read_both();
    sleep_ns(UINT64_C(2) * NS_PER_MS);
    struct reading last = read_both();
    return (uint64_t)((double)(last.count - first.count) * NS_PER_MS / (double)(last.ns - first.ns));
}

#elif defined(__aarch64__)

static uint64_t read_counter(void)
{
    uint64_t count = 0;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

static uint64_t find_counter_khz(void)
{
    uint64_t hz = 0;
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(hz));
    return hz / 1000;
}

#else
#error "Cairn runs on x86-64 and aarch64"
#endif

static pthread_once_t measured = PTHREAD_ONCE_INIT;
static uint64_t counter_khz, counter_origin;

static void measure(void)
{
    counter_khz = find_counter_khz();
    /* A counter need not start at boot: qemu's starts in 1970, and no device has been up since then. Whole
     * years are left out, so that processes agree. */
    uint64_t year = counter_khz * 1000 * 365 * 86400;
    counter_origin = year ? read_counter() / year * year : 0;
}

uint64_t host_counter_khz(void)
{
    pthread_once(&measured, measure);
    return counter_khz;
}

/* value * to / from, without overflowing in between. */
static uint64_t rescale(uint64_t value, uint64_t from, uint64_t to)
{
    return value / from * to + value % from * to / from;
}

/* Devices boot at different times, so a reader that mixes up their clocks is hours out. */
static uint64_t boot_offset(uint32_t device)
{
    return UINT64_C(500000000000) * (device + 1);
}

uint64_t host_count_at(uint32_t device, uint64_t ticks)
{
    uint64_t khz = host_counter_khz();
    return counter_origin +
           rescale(ticks - boot_offset(device), cairn_sim_chip()->counter_khz, khz ? khz : NS_PER_MS);
}

uint64_t cairn_sim_now(uint32_t device)
{
    uint64_t khz = host_counter_khz();
    return boot_offset(device) + rescale(khz ? read_counter() - counter_origin : raw_ns(),
                                         khz ? khz : NS_PER_MS, cairn_sim_chip()->counter_khz);
}

uint64_t cairn_sim_ticks_to_ns(uint64_t ticks)
{
    return rescale(ticks, cairn_sim_chip()->counter_khz, NS_PER_MS);
}

uint64_t ns_to_ticks(uint64_t ns)
{
    return (ns * cairn_sim_chip()->counter_khz + NS_PER_MS - 1) / NS_PER_MS;
}

void cairn_sim_wait_until(uint32_t device, uint64_t time)
{
    /* A sleep overshoots by the kernel's timer slack, so the last stretch is spun. */
    const uint64_t slack_ns = 60000;
    for (uint64_t now = cairn_sim_now(device); now < time; now = cairn_sim_now(device)) {
        uint64_t left = cairn_sim_ticks_to_ns(time - now);
        if (left > slack_ns)
            sleep_ns(left - slack_ns);
    }
}
