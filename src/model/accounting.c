/* What is left when launches and runs are joined tells of records that are gone, even where no file does. */
#include "format/device_records.h"
#include "model/dialect.h"
#include "model/edges.h"
#include "model/loading.h"

#include <inttypes.h>

static void account_for_runs(const struct profile *profile, struct device *device)
{
    uint64_t nameless = 0, before_collection = 0, doubtful = 0;
    bool knows_first = device->launches.count && !profile->segment_ends.count;
    /* The device logs all tasks or none, so for --hccl without --task-time the others are left out here. */
    bool communication_alone = strcmp(meta_text(device->side->sample, "communicationAlone"), "on") == 0;
    struct edges edges = edges_of(device->side);
    size_t kept = 0;
    vec_each (task, &device->tasks) {
        bool may_be_two =
            task->spans_wrap ||
            (task->spans_gap && (task->launch == NONE || device->launches.items[task->launch].replayed));
        doubtful += may_be_two;
        if (may_be_two || task->end < device->side->begin)
            continue;
        const struct work *work = task_work(profile, device, task);
        if (communication_alone && !work->transfer && (work->is_listed || !work->is_op))
            continue;
        bool is_stray_kernel = !task->is_known && task->context == NO_CONTEXT && task->device_type <= SQE_AIV;
        bool is_early = knows_first && task->start < device->launches.items[0].time;
        before_collection += is_stray_kernel && is_early;
        nameless += is_stray_kernel && !is_early;
        if (task->is_known || (is_stray_kernel && !is_early))
            edges_see(&edges, task->stream, task->is_known);
        device->operators += work->is_listed;
        device->nameless_kernels +=
            !work->is_op && !task->has_contexts && (work->is_kernel || is_stray_kernel);
        device->tasks.items[kept++] = *task;
    }
    device->tasks.count = kept;
    uint64_t at_edges = edges_finish(&edges);
    lose_records(device->side, &dialect_of(device->chip)->log, &device->findings, 2 * doubtful,
                 "has starts and ends that may be those of two tasks, with the records between them gone");
    lose_records(&profile->capture->host, &track_kind, &device->findings, nameless - at_edges,
                 "lacks the launch of these kernels, which the device ran");
    if (before_collection)
        add_note(&device->findings,
                 "%s: kernels launched before collection began have no name (%" PRIu64 " in all).",
                 device->side->name, before_collection);
    if (at_edges)
        add_note(&device->findings,
                 "%s: kernels that ran as collection started or stopped have no name (%" PRIu64 " in all).",
                 device->side->name, at_edges);
}

static void account_for_launches(const struct profile *profile, struct device *device,
                                 const struct join_tally *tally)
{
    uint64_t never_ran = 0, unpaired = device->unpaired;
    struct edges edges = edges_of(device->side);
    vec_each (launch, &device->launches) {
        const struct work *work = &profile->works.items[launch->work];
        /* A graph from before the start is reported whether it runs again or not. */
        bool is_missing = !launch->ran && launch->time > device->side->aged_until && expects_run(work) &&
                          !(edges.front && work->replayable);
        never_ran += is_missing;
        if (launch->ran || is_missing)
            edges_see(&edges, launch->stream, launch->ran);
    }
    uint64_t at_edges = edges_finish(&edges);
    never_ran -= at_edges;
    if (edges.back) {
        unpaired -= device->unfinished;
        at_edges = MAX(at_edges, device->unfinished);
    }
    if (at_edges)
        add_note(&device->findings,
                 "%s: tasks that were queued or under way as collection started or stopped are in no report "
                 "(%" PRIu64 " in all).",
                 device->side->name, at_edges);
    /* If the log has the last launch of all, it is the tasks that did not end, not the log that lost them. */
    if (!edges.back && !device->gaps && device->launches.count && vec_last(&device->launches)->ran) {
        never_ran -= MIN(never_ran, tally->left_queued);
        unpaired -= device->unfinished;
        if (tally->left_queued || device->unfinished)
            add_note(&device->findings,
                     "%s: tasks that had not finished when collection ended are in no report (%" PRIu64
                     " in all). "
                     "A kernel may have hung or faulted: see the program's log.",
                     device->side->name, MAX(tally->left_queued, device->unfinished));
    }
    lose_records(device->side, &dialect_of(device->chip)->log, &device->findings, unpaired,
                 "has only the start or only the end of these tasks");
    lose_records(device->side, &dialect_of(device->chip)->log, &device->findings,
                 never_ran - MIN(never_ran, tally->duplicates),
                 "lacks these kernels, which the host launched");
}

void account_for_join(const struct profile *profile, struct device *device, const struct join_tally *tally)
{
    trim_aged(device);
    account_for_runs(profile, device);
    account_for_launches(profile, device, tally);
    if (records_flips(device) && !device->side->aged_until) {
        const char *effect = "none: the wraps were inferred from the task ids",
                   *cause = "lacks the flip record of a wrap";
        char *file = formatted("%s/data/ts_track.data.%d", device->side->name, device->id);
        add_loss(&device->findings, file, tally->device_flips_lost, effect, "%s", cause);
        add_loss(&device->findings, "host/data/aging.compact.task_track", tally->host_flips_lost, effect,
                 "%s", cause);
        free(file);
    }
    add_loss(&device->findings, "host/data/aging.compact.task_track", tally->duplicates,
             "none: each task is exported once", "has records twice");
}

/* Whether a task lacks something that many captures lack for no fault of theirs. */
static bool has_blanks(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        vec_each (task, &device->tasks) {
            const struct work *work = task_work(profile, device, task);
            bool on_core = work->is_op && task->device_type != SQE_AI_CPU;
            if (task->launch == NONE ? task->is_known
                                     : on_core && device->counter_stream && !task->counters_at)
                return true;
            if (work->state != NAME_NA && work->tensors[TENSOR_INPUT].shapes == NAME_NA &&
                work->tensors[TENSOR_OUTPUT].shapes == NAME_NA)
                return true;
        }
    return false;
}

/* Slices need not be numbered from 0. Where nothing else is missing, none was. */
static void review_presumed(const struct profile *profile, struct findings *findings)
{
    vec_each (loss, &findings->losses)
        if (!loss->presumed)
            return;
    if (!findings->losses.count || has_blanks(profile))
        return;
    add_note(findings,
             "%s and perhaps other first slices are absent. Every task in the capture is whole; "
             "if the storage limit aged older ones away, they are not here.",
             findings->losses.items[0].file);
    findings->losses.count = 0;
}

/* A call that is under way at a cut edge is not reported, so a few launches there have no call. */
static int64_t ragged_edge_ns(const struct side *host)
{
    enum { EDGE_NS = 100 * 1000 * 1000 };
    struct edges edges = edges_of(host);
    return edges.front || edges.back ? EDGE_NS : 0;
}

void account_for_host(const struct profile *profile, bool knows_names, struct findings *findings)
{
    struct interval covered = {INT64_MAX, INT64_MIN};
    int64_t edge = ragged_edge_ns(&profile->capture->host);
    vec_each (call, &profile->calls)
        covered =
            (struct interval){MIN(covered.start, call->start - edge), MAX(covered.end, call->end + edge)};
    uint64_t in_calls = 0, beyond_calls = 0, undescribed = 0;
    vec_each (device, &profile->devices) {
        struct edges edges = edges_of(device->side);
        vec_each (launch, &device->launches) {
            if (launch->time <= device->side->aged_until)
                continue;
            const struct work *work = &profile->works.items[launch->work];
            in_calls += work->is_kernel && launch->call != NONE;
            /* A graph that is older than the collection is reported with the times of its making. */
            beyond_calls += work->is_kernel && launch->time >= profile->capture->host.begin &&
                            (launch->time < covered.start || launch->time > covered.end);
            undescribed += work->lacks_details;
            if (work->lacks_details || work->is_op)
                edges_see(&edges, launch->stream, !work->lacks_details);
        }
        undescribed -= edges_finish(&edges);
    }
    const struct side *host = &profile->capture->host;
    lose_records(host, &api_kind, findings, in_calls ? beyond_calls : 0,
                 "lacks the calls that launched these kernels");
    lose_records(host, &basics_kind, findings, undescribed, "lacks the record of these operators");
    if (knows_names)
        review_presumed(profile, findings);
}
