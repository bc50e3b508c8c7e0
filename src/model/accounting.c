/* What is left when launches and runs are joined tells of records that are gone, even where no file does. */
#include "format/device_records.h"
#include "model/loading.h"

#include <inttypes.h>

enum { FIRST_DRIVER_WITH_FLIPS = 0x072211 };

static void account_for_runs(const struct profile *profile, struct device *device)
{
    uint64_t nameless = 0, before_collection = 0, doubtful = 0;
    bool knows_first = device->launches.count && !profile->segment_ends.count;
    size_t kept = 0;
    vec_each (task, &device->tasks) {
        bool may_be_two =
            task->spans_gap && (task->launch == NONE || device->launches.items[task->launch].replayed);
        doubtful += may_be_two;
        if (may_be_two || task->end < device->side->begin)
            continue;
        const struct work *work = task_work(profile, device, task);
        bool is_stray_kernel = !task->is_known && task->context == NO_CONTEXT && task->device_type <= SQE_AIV;
        bool is_early = knows_first && task->start < device->launches.items[0].time;
        before_collection += is_stray_kernel && is_early;
        nameless += is_stray_kernel && !is_early;
        device->operators += work->is_listed;
        device->nameless_kernels +=
            !work->is_op && !task->has_contexts && (work->is_kernel || is_stray_kernel);
        device->tasks.items[kept++] = *task;
    }
    device->tasks.count = kept;
    lose_records(device->side, &task_log_kind, &device->findings, 2 * doubtful,
                 "has starts and ends on the two sides of a gap, which may not belong together");
    lose_records(&profile->capture->host, &track_kind, &device->findings, nameless,
                 "lacks the launch of these kernels, which the device ran");
    if (before_collection)
        add_note(&device->findings,
                 "%s: %" PRIu64 " kernels have no name, because they were launched before collection began.",
                 device->side->name, before_collection);
}

static void account_for_launches(const struct profile *profile, struct device *device,
                                 const struct join_tally *tally)
{
    uint64_t never_ran = 0, unpaired = device->unpaired;
    vec_each (launch, &device->launches)
        never_ran += !launch->ran && expects_run(&profile->works.items[launch->work]);
    /* If the log has the last launch of all, it is the tasks that did not end, not the log that lost them. */
    if (!device->gaps && device->launches.count && vec_last(&device->launches)->ran) {
        never_ran -= tally->left_queued;
        unpaired -= device->unfinished;
        if (tally->left_queued || device->unfinished)
            add_note(&device->findings,
                     "%s: %" PRIu64 " tasks had not finished when collection ended, and are in no report. "
                     "A kernel may have hung or faulted: see the program's log.",
                     device->side->name, MAX(tally->left_queued, device->unfinished));
    }
    lose_records(device->side, &task_log_kind, &device->findings, unpaired,
                 "has only the start or only the end of these tasks");
    lose_records(device->side, &task_log_kind, &device->findings,
                 never_ran - MIN(never_ran, tally->duplicates),
                 "lacks these kernels, which the host launched");
}

void account_for_join(const struct profile *profile, struct device *device, const struct join_tally *tally)
{
    account_for_runs(profile, device);
    account_for_launches(profile, device, tally);
    char *file = formatted("%s/data/ts_track.data.%d", device->side->name, device->id);
    if (meta_integer(device->side->info, "drvVersion", 0) >= FIRST_DRIVER_WITH_FLIPS)
        add_loss(&device->findings, file, tally->inferred_wraps,
                 "none: the wraps were inferred from the task ids",
                 "or the host's task_track lacks the flip record of a wrap");
    free(file);
    add_loss(&device->findings, "host/data/aging.compact.task_track", tally->duplicates,
             "none: each task is exported once", "has records twice");
}
