/* The cores compute below their rated clock. An idle device slows down by design, which costs nothing. */
#include "analysis/advice/advice.h"
#include "analysis/breakdown.h"
#include "model/core_clock.h"

static const struct rule falling_frequency = {
    "falling-frequency", "The AI Core's frequency fell", GROUP_COMPUTATION,
    .action = "The chip lowers its clock when it is too hot or draws too much power. Watch both with npu-smi "
              "info during a run, and check the cooling and the power supply."};

#define LEAST_FALL 0.05

/* One clock: the device's, or a die's. */
struct slowing {
    int64_t since;
    double mhz; /* 0 until it is known. */
    double slow_ns, lost_ns, lowest_mhz;
};

static void change_clock(const struct device *device, struct slowing *clock, int64_t time, double mhz)
{
    if (clock->mhz > 0 && clock->mhz <= device->rated_mhz * (1 - LEAST_FALL)) {
        struct interval held = {MAX(clock->since, device->window.start), MIN(time, device->window.end)};
        double computing = (double)breakdown_within(device, held).ns[OVERLAP_COMPUTING];
        if (computing > 0 && (clock->slow_ns == 0 || clock->mhz < clock->lowest_mhz))
            clock->lowest_mhz = clock->mhz;
        clock->slow_ns += computing;
        clock->lost_ns += computing * (1 - clock->mhz / device->rated_mhz);
    }
    clock->since = time;
    clock->mhz = mhz;
}

void check_falling_frequency(struct advising *a)
{
    enum { DIES = 64, LOGGED = DIES };
    const struct device *device = a->device;
    const intervals *computing = &device->overlap[OVERLAP_COMPUTING];
    const struct series *samples = device->core_clock ? &device->core_clock->dies : &(struct series){0};
    if (!computing->count)
        return;
    if (!device->clock_changes.count && !samples->count) {
        if (device->chip && device->chip->core_clock_stream && !device->counter_stream)
            add_unchecked(a, &falling_frequency, "--ai-core=on");
        return;
    }
    struct slowing clocks[DIES + 1] = {0}, *worst = clocks;
    vec_each (change, &device->clock_changes)
        change_clock(device, &clocks[LOGGED], change->time, change->mhz);
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = series_at(samples, i);
        change_clock(device, &clocks[sample->key % DIES], sample->time, sample->values[0]);
    }
    for (struct slowing *clock = clocks; clock <= clocks + LOGGED; clock++) {
        change_clock(device, clock, vec_last(computing)->end, 0);
        worst = clock->lost_ns > worst->lost_ns ? clock : worst;
    }
    add_finding(a, &falling_frequency, (struct claim){.saving_ns = worst->lost_ns, .whole_ns = a->span_ns},
                "The cores computed for %s below their rated %.0f MHz, at %.0f MHz at the lowest.",
                time_text(&a->advice.arena, worst->slow_ns), device->rated_mhz, worst->lowest_mhz);
}
