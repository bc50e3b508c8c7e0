#include "analysis/cluster/summary.h"

#include "analysis/breakdown.h"
#include "analysis/cluster/layout.h"
#include "base/sort.h"
#include "model/torch.h"

#include <ctype.h>
#include <math.h>

DEFINE_SEARCH(steps_ended_by, struct rank_step, int64_t, item->time.end <= key)

struct summarizing {
    const struct profile *profile;
    const struct device *device;
    struct rank_summary summary;
    struct intern group_keys, link_keys, op_keys;
    indices op_of_key;
};

static name own_name(struct summarizing *s, name id)
{
    return intern_string(&s->summary.strings, name_string(s->profile, id));
}

static uint32_t step_at(const struct rank_summary *summary, int64_t time)
{
    size_t at = steps_ended_by(summary->steps.items, summary->steps.count, time);
    return at < summary->steps.count && summary->steps.items[at].time.start <= time ? at : NONE;
}

static void add_step(struct summarizing *s, struct interval time, uint32_t number)
{
    if (s->summary.steps.count)
        time.start = vec_last(&s->summary.steps)->time.end;
    if (time.start >= time.end)
        return;
    struct rank_step step = {.time = time, .number = number};
    memcpy(step.ns, breakdown_within(s->device, time).ns, sizeof step.ns);
    vec_push(&s->summary.steps, step);
}

static void find_steps(struct summarizing *s, const char *range)
{
    if (s->profile->torch && !range)
        vec_each (step, &s->profile->torch->steps)
            if (step->launches)
                add_step(s, step->span, (uint32_t)step->number);
    s->summary.is.step_source = STEPS_MARKED;
    if (s->summary.steps.count)
        return;
    struct steps steps = steps_of(s->profile, s->device, range);
    struct interval all = breakdown_of_operators(s->device).span;
    /* What repeats in a small part of the capture is a layer, not a step. */
    bool is_partial = steps.source == STEPS_SEQUENCE &&
                      vec_last(&steps.all)->time.end - steps.all.items->time.start < length_of(all) / 2;
    s->summary.is.step_source = is_partial ? STEPS_NONE : steps.source;
    for (size_t i = 0; i < steps.all.count && !is_partial; i++)
        add_step(s, steps.all.items[i].time, steps.all.items[i].number);
    if (!s->summary.steps.count)
        add_step(s, all, 1);
    steps_free(&steps);
}

static void find_pauses(struct summarizing *s)
{
    vec_each (pause, &s->device->overlap[OVERLAP_FREE])
        for (size_t i = steps_ended_by(s->summary.steps.items, s->summary.steps.count, pause->start);
             i < s->summary.steps.count && s->summary.steps.items[i].time.start < pause->end; i++) {
            struct rank_step *step = &s->summary.steps.items[i];
            int64_t within = MIN(pause->end, step->time.end) - MAX(pause->start, step->time.start);
            step->longest_pause = MAX(step->longest_pause, within);
        }
}

/* Shapes are as in "2,3;4". */
static double elements_in(const char *shapes)
{
    double sum = 0, product = 0;
    for (char *end = NULL; *shapes; shapes = end) {
        end = (char *)shapes + 1;
        if (isdigit((unsigned char)*shapes)) {
            product = (product > 0 ? product : 1) * (double)strtoull(shapes, &end, 10);
        } else if (*shapes == ';') {
            sum += product;
            product = 0;
        }
    }
    return sum + product;
}

static void sum_kernels(struct summarizing *s)
{
    struct {
        uint32_t kind; /* Plus one. */
        double elements;
    } *known = zeroed(s->profile->works.count + 1, sizeof *known);
    struct intern kinds = {0};
    vec_each (task, &s->device->tasks) {
        const struct work *work = task_work(s->profile, s->device, task);
        size_t id = work - s->profile->works.items;
        if (!work->is_listed || text_ends(name_text(s->profile, work->op_name), "AivKernel"))
            continue;
        if (!known[id].kind) {
            name title = work->op_type > NAME_EMPTY ? work->op_type : work->op_name;
            known[id].kind = intern(&kinds, &title, sizeof title) + 1;
            known[id].elements = elements_in(name_string(s->profile, work->tensors[TENSOR_INPUT].shapes));
            if (known[id].kind > s->summary.kernels.count)
                vec_push(&s->summary.kernels, {.title = own_name(s, title)});
        }
        s->summary.kernels.items[known[id].kind - 1].count++;
        s->summary.kernels.items[known[id].kind - 1].duration += task->end - task->start;
        uint32_t step = step_at(&s->summary, task->start);
        if (step != NONE) {
            s->summary.steps.items[step].kernels++;
            s->summary.steps.items[step].kernel_time += task->end - task->start;
            s->summary.steps.items[step].elements += known[id].elements;
        }
    }
    intern_free(&kinds);
    free(known);
}

static void time_launches(struct summarizing *s)
{
    const struct device *device = s->device;
    const struct task *task = device->tasks.items, *end = task + device->tasks.count;
    VEC(int64_t) gaps = {0};
    vec_each (step, &s->summary.steps) {
        for (gaps.count = 0; task < end && task->start < step->time.end; task++) {
            if (task->start < step->time.start || task->launch == NONE || !task->launch ||
                !task_work(s->profile, device, task)->is_listed)
                continue;
            const struct launch *launch = &device->launches.items[task->launch];
            if (!launch->replayed && launch->time > launch[-1].time)
                vec_push(&gaps, launch->time - launch[-1].time);
        }
        step->launch_gap = gaps.count ? value_of_rank(gaps.items, gaps.count, gaps.count / 2) : 0;
    }
    vec_free(&gaps);
}

static enum op_pattern pattern_of(const char *type)
{
    return strcasestr(type, "batchsendrecv")                         ? PATTERN_BATCH
           : strcasestr(type, "send")                                ? PATTERN_SEND
           : strcasestr(type, "receive") || strcasestr(type, "recv") ? PATTERN_RECEIVE
           : strcasestr(type, "alltoall")                            ? PATTERN_ALL_TO_ALL
                                                                     : PATTERN_COLLECTIVE;
}

static uint32_t group_index(struct summarizing *s, const struct group *group)
{
    if (!group->key)
        return NONE;
    uint32_t at = intern(&s->group_keys, &group->key, sizeof group->key);
    if (at == s->summary.groups.count)
        vec_push(&s->summary.groups, {group->key, own_name(s, group->title), NONE, 0});
    return at;
}

static void read_places(struct summarizing *s, const struct communication_op *op, struct rank_op *kept)
{
    struct rank_group *group = &s->summary.groups.items[kept->group];
    const struct communication_task *tasks = s->device->communication->tasks.items + op->first_task;
    for (uint32_t i = 0; i < op->task_count; i++) {
        const struct transfer *transfer = transfer_of(s->profile, tasks[i].transfer);
        if (!transfer->is_described || transfer->local_rank == NONE)
            continue;
        group->position = transfer->local_rank;
        group->size = transfer->rank_size == NONE ? 0 : transfer->rank_size;
        if (kept->pattern < PATTERN_SEND)
            return;
        if (transfer->remote_rank != NONE && transfer->remote_rank != group->position &&
            transfer->remote_rank != kept->partners[0])
            kept->partners[kept->partners[0] != NONE] = transfer->remote_rank;
    }
}

static void list_ops(struct summarizing *s)
{
    vec_each (op, &s->device->communication->ops) {
        if (!has_time(op))
            continue;
        struct rank_op kept = {.time = op->time,
                               .exposed = breakdown_within(s->device, op->time).ns[OVERLAP_EXPOSED],
                               .type = own_name(s, op->what.title),
                               .group = group_index(s, &op->what.group),
                               .step = step_at(&s->summary, op->time.start),
                               .pattern = pattern_of(name_string(s->profile, op->what.title)),
                               .partners = {NONE, NONE}};
        if (kept.group != NONE)
            read_places(s, op, &kept);
        if (kept.pattern == PATTERN_RECEIVE && kept.step != NONE)
            s->summary.steps.items[kept.step].receiving += length_of(op->time);
        uint64_t key[] = {op->title, op->what.group.key};
        if (intern(&s->op_keys, key, sizeof key) == s->op_of_key.count)
            vec_push(&s->op_of_key, s->summary.ops.count);
        vec_push(&s->summary.ops, kept);
    }
}

static void add_link(struct summarizing *s, const struct rank_op *op, const struct transit *transit)
{
    uint32_t source = transit->key >> 32, destination = (uint32_t)transit->key;
    if (op->group == NONE || source == destination || !transit->size || transit->duration <= 0)
        return;
    /* Bandwidth grows with the size of a transfer, so a class is a quarter of an octave. */
    uint32_t size_class = (uint32_t)(4 * log2(1 + (double)transit->size / (double)transit->count));
    uint32_t key[] = {op->group, source, destination, transit->medium, op->type, size_class};
    uint32_t at = intern(&s->link_keys, key, sizeof key);
    if (at == s->summary.links.count)
        vec_push(&s->summary.links,
                 {op->group, source, destination, transit->medium, op->type, size_class, 0, 0, 0});
    struct rank_link *link = &s->summary.links.items[at];
    link->count += transit->count;
    link->size += transit->size;
    link->duration += transit->duration;
}

static void sum_transits(struct summarizing *s, bool wants_details)
{
    struct rank_summary *summary = &s->summary;
    struct analysis analysis = analyze_communication(s->profile, s->device);
    vec_each (op, &analysis.ops) {
        uint64_t key[] = {op->title, op->group.key};
        uint32_t at = intern_find(&s->op_keys, key, sizeof key);
        if (at >= s->op_of_key.count)
            continue;
        vec_each (transit, &op->links)
            add_link(s, &summary->ops.items[s->op_of_key.items[at]], transit);
        if (!wants_details)
            continue;
        vec_push(&summary->details, {op->times, own_name(s, op->title), s->op_of_key.items[at], op->has_times,
                                     summary->transits.count, op->packets.count, op->links.count});
        vec_append(&summary->transits, op->packets.items, op->packets.count);
        vec_append(&summary->transits, op->links.items, op->links.count);
    }
    analysis_free(&analysis);
}

static struct rank_summary identify(const struct capture *capture, const struct side *side,
                                    const struct findings *findings, const struct summary_request *request)
{
    struct rank_summary summary = {0};
    struct intern *strings = &summary.strings;
    intern_string(strings, "N/A");
    intern_string(strings, "");
    const json_t *info = side->info ? side->info : capture->host.info;
    int64_t recorded = meta_integer(info, "rank_id", -1);
    summary.is = (struct rank_identity){.rank = recorded >= 0 && recorded < NONE ? recorded : NONE,
                                        .device = side == &capture->host ? NONE : (uint32_t)side->device,
                                        .fault = NAME_EMPTY,
                                        .loss = NAME_EMPTY,
                                        .is_simulated = capture->simulated};
    if (request->rank != NONE)
        summary.is.rank = request->rank;
    summary.is.path = intern_string(strings, request->path);
    summary.is.host = intern_string(strings, meta_text(info, "hostname"));
    summary.is.host_uid = intern_string(strings, meta_text(info, "hostUid"));
    vec_each (loss, &findings->losses) {
        /* Without FRAMEWORK, steps are found in the device's records. */
        if (loss->presumed || strcmp(loss->file, "FRAMEWORK") == 0)
            continue;
        if (!summary.is.losses++)
            summary.is.loss = intern_format(strings, "%s %s", loss->file, loss->cause);
        summary.is.may_lack_tasks |=
            !text_starts(text_of(loss->file), "FRAMEWORK") && !text_starts(text_of(loss->file), "profiler_");
    }
    return summary;
}

static bool has_operators(const struct device *device)
{
    return device->overlap[OVERLAP_COMPUTING].count || device->overlap[OVERLAP_COMMUNICATION].count;
}

static void summarize_side(const struct profile *profile, const struct side *side,
                           const struct findings *findings, const struct summary_request *request,
                           bytes *packed)
{
    struct summarizing s = {profile, .summary = identify(profile->capture, side, findings, request)};
    vec_each (device, &profile->devices)
        if (device->side == side && has_operators(device))
            s.device = device;
    if (s.device)
        find_steps(&s, request->step_range);
    if (s.device && s.summary.steps.count) {
        find_pauses(&s);
        sum_kernels(&s);
        time_launches(&s);
        list_ops(&s);
        sum_transits(&s, request->wants_details);
        if (request->wants_details)
            summarize_layout(&s.summary, profile, s.device);
    } else if (s.summary.is.losses) {
        s.summary.is.fault = s.summary.is.loss;
    } else {
        s.summary.is.fault = intern_string(
            &s.summary.strings, side->fault ? side->fault : "it holds no kernel and no communication");
    }
    summary_pack(&s.summary, packed);
    summary_free(&s.summary);
    intern_free(&s.group_keys);
    intern_free(&s.link_keys);
    intern_free(&s.op_keys);
    vec_free(&s.op_of_key);
}

void summarize_ranks(const struct profile *profile, const struct findings *findings,
                     const struct summary_request *request, bytes *packed)
{
    /* A process often opens a second card, such as card 0, and runs nothing there. That is no rank. */
    const struct capture *capture = profile->capture;
    size_t working = 0;
    vec_each (device, &profile->devices)
        working += has_operators(device);
    struct summary_request own = *request;
    own.rank = working > 1 ? NONE : request->rank;
    vec_each (device, &profile->devices)
        if (has_operators(device))
            summarize_side(profile, device->side, findings, &own, packed);
    vec_each (side, &capture->devices)
        if (working && side->fault && request->rank == NONE)
            summarize_side(profile, side, findings, &own, packed);
    if (!working)
        summarize_side(profile, capture->devices.count ? capture->devices.items : &capture->host, findings,
                       &own, packed);
}
