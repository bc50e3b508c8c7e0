#include "model/npu_memory.h"

#include "model/loading.h"

#include <math.h>

static void read_use(struct device *device, const char *stream)
{
    const struct record_kind kind = {stream, sizeof(struct npu_memory_record),
                                     .effect = "these samples are missing from npu_mem"};
    bool is_long = has_sampler_clock(device->side);
    uint64_t impossible = 0, unknown = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct npu_memory_record *record; (record = reader_next(&reader));) {
        int64_t time = time_since_start(device->side, is_long ? record->time : record->short_time);
        impossible += time == BAD_TIME;
        unknown += time != BAD_TIME && record->user >= MEMORY_USERS;
        if (time == BAD_TIME || record->user >= MEMORY_USERS)
            continue;
        double *values = series_add(&device->npu_memory->used[record->user], time, 0);
        values[MEMORY_DDR] = (double)record->ddr;
        values[MEMORY_HBM] = (double)record->hbm;
        values[MEMORY_TOTAL] = values[MEMORY_DDR] + values[MEMORY_HBM];
    }
    lose_records(device->side, &kind, &device->findings, impossible, "has samples with impossible times");
    lose_records(device->side, &kind, &device->findings, unknown, "has samples of an unknown type");
}

static void read_modules(struct device *device, struct series *modules)
{
    static const struct record_kind kind = {"npu_module_mem.data", sizeof(struct module_memory_record),
                                            .effect = "these samples are missing from npu_module_mem"};
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct module_memory_record *record; (record = reader_next(&reader));) {
        int64_t time = epoch_ns(&device->side->host_clock, record->time);
        if (time == BAD_TIME)
            impossible++;
        else
            *series_add(modules, time, record->module) =
                record->size > INT64_MAX ? NAN : (double)record->size;
    }
    lose_records(device->side, &kind, &device->findings, impossible, "has samples with impossible times");
    series_sort_by_time(modules);
    series_sort_by_key(modules);
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    struct npu_memory_of_device *memory = device->npu_memory =
        arena_zeroed(&device->arena, 1, sizeof *memory);
    memory->used[USER_APPLICATION].width = memory->used[USER_DEVICE].width = MEMORY_VALUES;
    memory->modules.width = 1;
    read_use(device, "npu_mem.app");
    read_use(device, "npu_mem.data");
    read_modules(device, &memory->modules);
}

static bool has_samples(const struct profile *profile)
{
    bool found = false;
    vec_each (device, &profile->devices) {
        const struct npu_memory_of_device *memory = device->npu_memory;
        found |=
            memory->used[USER_APPLICATION].count || memory->used[USER_DEVICE].count || memory->modules.count;
    }
    return found;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        for (size_t user = 0; user < MEMORY_USERS; user++)
            series_free(&device->npu_memory->used[user]);
        series_free(&device->npu_memory->modules);
    }
}

const struct subject npu_memory_subject = {
    .read_device = read_device, .has_records = has_samples, .release = release};
