#include "model/dpu.h"

#include "base/sort.h"
#include "model/loading.h"

#include <inttypes.h>

#define EFFECT "these tasks are missing from the DPU lane"
static const struct record_kind kernel_kind = HOST_KIND("compact.dpu_track", struct dpu_track_record, EFFECT);
static const struct record_kind transfer_kind =
    HOST_KIND("additional.dpu_hccl_info", struct dpu_transfer_record, EFFECT);

DEFINE_SORT(sort_tasks, struct dpu_task, a->dpu != b->dpu ? a->dpu < b->dpu : a->stream < b->stream)

static uint64_t task_key(uint16_t device, uint32_t id)
{
    return (uint64_t)dpu_number(device) << 32 | id;
}

/* The tracks' damage is reported with the launches. */
static void read_kernel_names(struct host_loading *host, struct dictionary *names)
{
    struct findings ignored = {0};
    struct reader reader = reader_open(host->side, &track_kind, &ignored);
    for (const struct task_track_record *track; (track = reader_next(&reader));) {
        uint64_t key = task_key(track->device, track->task | (uint32_t)track->flip << 16);
        if (is_dpu(track->device) && intern(&names->keys, &key, sizeof key) == names->values.count)
            vec_push(&names->values, track->kernel ? hash_name(host, track->kernel) : NAME_NA);
    }
    findings_free(&ignored);
}

static bool add_task(struct host_loading *host, struct dpu_task task, const struct info_head *info,
                     uint64_t start)
{
    task.start = epoch_ns(&host->side->clock, start);
    task.end = epoch_ns(&host->side->clock, info->time);
    task.thread = info->head.thread;
    if (task.start == BAD_TIME || task.end < task.start)
        return false;
    vec_push(&host->profile->dpu->tasks, task);
    return true;
}

static void read_kernels(struct host_loading *host)
{
    struct dictionary names = {0};
    read_kernel_names(host, &names);
    uint64_t impossible = 0;
    struct reader reader = reader_open(host->side, &kernel_kind, host->findings);
    for (const struct dpu_track_record *record; (record = reader_next(&reader));) {
        uint64_t key = task_key(record->device, record->task);
        uint32_t at = intern(&names.keys, &key, sizeof key);
        struct text type = name_text(host->profile, type_name(host, record->info.head.level, record->type));
        struct dpu_task task = {
            .id = record->task,
            .dpu = dpu_number(record->device),
            .stream = record->stream,
            .title = at < names.values.count ? names.values.items[at] : NAME_NA,
            .detail =
                intern_string(&host->profile->strings, text_is(type, "KERNEL_AICPU") ? "AI_CPU" : "UNKNOWN"),
        };
        impossible += !add_task(host, task, &record->info, record->start);
    }
    lose_records(host->side, &kernel_kind, host->findings, impossible, "has tasks with impossible times");
    intern_free(&names.keys);
    vec_free(&names.values);
}

static void read_transfers(struct host_loading *host)
{
    struct profile *profile = host->profile;
    uint64_t impossible = 0;
    struct reader reader = reader_open(host->side, &transfer_kind, host->findings);
    for (const struct dpu_transfer_record *record; (record = reader_next(&reader));) {
        name group = hash_name(host, record->group);
        struct dpu_task task = {
            .id = record->task,
            .dpu = dpu_number(record->device),
            .stream = record->stream,
            .title = hash_name(host, record->name),
            .detail = intern_format(&profile->strings, "%s(%" PRIu64 ")", name_string(profile, group),
                                    record->group),
            .transfer = memcpy(arena_zeroed(&profile->arena, 1, sizeof *record), record, sizeof *record),
        };
        impossible += !add_task(host, task, &record->info, record->start);
    }
    lose_records(host->side, &transfer_kind, host->findings, impossible, "has tasks with impossible times");
}

static void read_host(struct host_loading *host)
{
    if (!side_bytes(host->side, kernel_kind.name) && !side_bytes(host->side, transfer_kind.name))
        return;
    struct dpu_of_host *dpu = host->profile->dpu = arena_zeroed(&host->profile->arena, 1, sizeof *dpu);
    read_kernels(host);
    read_transfers(host);
    sort_tasks(dpu->tasks.items, dpu->tasks.count, NULL);
}

static bool has_tasks(const struct profile *profile)
{
    return profile->dpu && profile->dpu->tasks.count;
}

static void release(struct profile *profile)
{
    if (profile->dpu)
        vec_free(&profile->dpu->tasks);
}

const struct subject dpu_subject = {.read_host = read_host, .has_records = has_tasks, .release = release};
