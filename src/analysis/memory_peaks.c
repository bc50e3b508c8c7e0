#include "analysis/memory_peaks.h"

#include "base/sort.h"
#include "format/names.h"
#include "model/npu_memory.h"
#include "model/op_memory.h"

DEFINE_SORT(sort_peaks, struct memory_peak, a->bytes > b->bytes)

static void raise_to(struct memory_peak *peak, const struct device *device, double size, int64_t time,
                     name op)
{
    if (size > peak->bytes && in_window(device, time, time)) {
        peak->bytes = size;
        peak->time = time;
        peak->op = op;
    }
}

static void add_peak(memory_peaks *peaks, struct memory_peak peak)
{
    if (peak.bytes > 0)
        vec_push(peaks, peak);
}

static void add_used(memory_peaks *peaks, const struct device *device, enum memory_user user,
                     const char *what)
{
    struct memory_peak peak = {.device = device->id, .what = what};
    series_each (sample, &device->npu_memory->used[user])
        raise_to(&peak, device, sample->values[MEMORY_TOTAL], sample->time, NAME_NA);
    add_peak(peaks, peak);
}

static void add_pools(memory_peaks *peaks, const struct profile *profile, const struct device *device)
{
    struct memory_peak reserved = {.device = device->id, .what = "operators, reserved"};
    struct memory_peak allocated = {.device = device->id, .what = "operators, allocated"};
    vec_each (event, &profile->op_memory->events)
        if (event->device == (uint32_t)device->id) {
            raise_to(&reserved, device, (double)event->reserved, event->time, event->op);
            raise_to(&allocated, device, (double)event->allocated, event->time, event->op);
        }
    add_peak(peaks, reserved);
    add_peak(peaks, allocated);
}

static void add_modules(memory_peaks *peaks, const struct device *device)
{
    const struct series *modules = &device->npu_memory->modules;
    size_t first = peaks->count;
    for (size_t from = 0, to; from < modules->count; from = to) {
        to = series_key_end(modules, from);
        const char *known = name_of(module_names, series_at(modules, from)->key);
        struct memory_peak peak = {
            .device = device->id, .what = known ? known : "Unknown", .is_module = true};
        series_each_of (sample, modules, from, to)
            raise_to(&peak, device, sample->values[0], sample->time, NAME_NA);
        add_peak(peaks, peak);
    }
    if (peaks->count > first)
        sort_peaks(peaks->items + first, peaks->count - first, NULL);
}

memory_peaks find_memory_peaks(const struct profile *profile)
{
    memory_peaks peaks = {0};
    vec_each (device, &profile->devices) {
        if (device->npu_memory) {
            add_used(&peaks, device, USER_DEVICE, "device");
            add_used(&peaks, device, USER_APPLICATION, "application");
        }
        if (profile->op_memory)
            add_pools(&peaks, profile, device);
        if (device->npu_memory)
            add_modules(&peaks, device);
    }
    return peaks;
}
