/* The runtime's task tracks, each placed in the calls around it. */
#include "base/sort.h"
#include "format/dpu_records.h"
#include "format/graph_records.h"
#include "model/captured.h"
#include "model/communication_loading.h"

const struct record_kind track_kind = HOST_KIND("compact.task_track", struct task_track_record,
                                                "these tasks lack their names, and their rows in op_summary");

enum { DETAILED_TRACK_LENGTH = 40, MAX_WORKS = (1 << 26) - 1 };

struct context {
    uint32_t id, description;
};

DEFINE_SORT(sort_launches, struct launch, a->time < b->time)
DEFINE_SORT(sort_contexts, struct context, a->id < b->id)

struct launching {
    struct host_loading *host;
    struct intern work_keys, type_keys;
    VEC(struct task_traits) traits;
    struct captured captured;
    VEC(struct context) contexts; /* Of the node at hand. */
    uint64_t impossible, without_device;
};

static const struct task_traits *traits_of(struct launching *l, uint32_t type)
{
    uint32_t at = intern(&l->type_keys, &type, sizeof type);
    if (at == l->traits.count)
        vec_push(&l->traits,
                 task_traits(name_text(l->host->profile, type_name(l->host, LEVEL_RUNTIME, type))));
    return &l->traits.items[at];
}

static void add_launch(struct launching *l, struct device *device, struct launch launch,
                       const struct work_key *key)
{
    struct profile *profile = l->host->profile;
    launch.work = intern(&l->work_keys, key, sizeof *key) + 1;
    if (profile->works.count == MAX_WORKS)
        fatal("%s has more than %d distinct operators", profile->capture->path, MAX_WORKS);
    if (launch.work == profile->works.count)
        vec_push(&profile->works, make_work(l->host, key));
    if (profile->works.items[launch.work].is_copy && launch.call != NONE)
        profile->calls.items[launch.call].copies = true;
    vec_push(&device->launches, launch);
}

/* Step marks and LCCL's collectives are nodes that are no operators. */
static bool is_operator(const struct profile *profile, const struct site *node)
{
    return !text_is(name_text(profile, node->type_name), "step_info") &&
           !text_starts(name_text(profile, node->item_name), "Lccl");
}

/* The node's own entry for a whole FFTS+ subgraph is no operator. */
static const struct description *operator_at(const struct host_loading *host, uint32_t id)
{
    const struct description *description = id == NONE ? NULL : interned(&host->descriptions, id);
    return description && description->has_basics && description->task_type == NODE_FFTS_PLUS ? NULL
                                                                                              : description;
}

/* Returns whether there is a list of them. */
static bool add_contexts(struct launching *l, uint32_t id)
{
    const struct description *description = id == NONE ? NULL : interned(&l->host->descriptions, id);
    if (!description || description->contexts == NONE)
        return false;
    struct text list = interned_text(&l->host->context_lists, description->contexts);
    for (size_t i = 0; operator_at(l->host, id) && i < list.size / sizeof(uint32_t); i++)
        vec_push(&l->contexts, {((const uint32_t *)list.data)[i], id});
    return true;
}

static void add_node_launches(struct launching *l, struct device *device, struct launch launch,
                              struct work_key key, const struct task_traits *traits, uint32_t node)
{
    const struct further_op *further = l->host->further_ops.items;
    l->contexts.count = 0;
    bool has_contexts = add_contexts(l, key.description);
    uint32_t whole = operator_at(l->host, key.description) ? key.description : NONE;
    for (uint32_t at = first_further_op(l->host, node); at != NONE; at = further[at].next) {
        has_contexts |= add_contexts(l, further[at].description);
        whole =
            whole == NONE && operator_at(l->host, further[at].description) ? further[at].description : whole;
    }
    struct work_key shell = key;
    shell.description = NONE;
    key.role = ROLE_NODE_OP;
    if (!has_contexts || !traits->has_contexts || has_serials(device->chip)) {
        key.description = whole;
        add_launch(l, device, launch, &key);
        return;
    }
    sort_contexts(l->contexts.items, l->contexts.count, NULL);
    vec_each (context, &l->contexts) {
        if (context != l->contexts.items && context[-1].id == context->id)
            continue;
        key.context = context->id;
        key.description = context->description;
        add_launch(l, device, launch, &key);
    }
    add_launch(l, device, launch, &shell);
}

static void add_communication_launches(struct launching *l, struct device *device, struct launch launch,
                                       struct work_key key, uint32_t span)
{
    const struct planned_task *plans = NULL;
    for (size_t i = 0, count = planned_in(l->host, span, &plans); i < count; i++) {
        key.context = plans[i].context;
        key.transfer = plans[i].transfer;
        add_launch(l, device, launch, &key);
    }
}

static void add_track(struct launching *l, struct device *device, const struct task_track_record *track,
                      struct launch launch, bool aging)
{
    struct host_loading *host = l->host;
    const struct profile *profile = host->profile;
    struct work_key key = {.runtime_type = track->type,
                           .kernel = track->kernel,
                           .description = NONE,
                           .model = NONE,
                           .context = NONE,
                           .is_aging = aging};
    const struct task_traits *traits = traits_of(l, (uint32_t)track->type);
    if (track->info.length == DETAILED_TRACK_LENGTH && traits->may_compute) {
        key.has_detail = true;
        memcpy(key.detail, track->detail, sizeof track->simt);
    }
    struct thread_spans *thread = spans_of(host, track->info.head.thread);
    uint32_t places[SPAN_LEVELS], calls[SPAN_LEVELS];
    for (size_t level = 0; level < SPAN_LEVELS; level++) {
        places[level] = span_at(host, &thread->levels[level], launch.time);
        calls[level] = places[level] == NONE ? NONE : thread->levels[level].calls.items[places[level]];
        if (calls[level] != NONE && (level != SPAN_COMMUNICATION || calls[SPAN_NODE] == NONE))
            launch.call = calls[level];
    }
    key.model = captured_model(&l->captured, device->id, &launch);
    const struct captured_op *captured =
        traits->is_kernel ? captured_op(&l->captured, device->id, &launch, key.model) : NULL;
    if (calls[SPAN_MODEL] != NONE) {
        const struct site *model = call_site(profile, &profile->calls.items[calls[SPAN_MODEL]]);
        key.model = (uint32_t)model->item;
        key.is_per_run = model->type == MODEL_TYPE_EXECUTE;
    }
    const struct site *node =
        calls[SPAN_NODE] == NONE ? NULL : call_site(profile, &profile->calls.items[calls[SPAN_NODE]]);
    if (node && calls[SPAN_COMMUNICATION] != NONE) {
        if (traits->is_kernel && is_operator(profile, node)) {
            key.role = ROLE_NODE_OP;
            key.node_item = call_site(profile, &profile->calls.items[calls[SPAN_COMMUNICATION]])->item;
            key.description = thread->levels[SPAN_NODE].descriptions.items[places[SPAN_NODE]];
        }
        add_communication_launches(l, device, launch, key, calls[SPAN_COMMUNICATION]);
        return;
    }
    if (node && traits->may_compute && is_operator(profile, node)) {
        key.node_item = node->item;
        key.description = thread->levels[SPAN_NODE].descriptions.items[places[SPAN_NODE]];
        add_node_launches(l, device, launch, key, traits, calls[SPAN_NODE]);
        return;
    }
    key.role = traits->is_kernel && track->kernel ? ROLE_BARE_KERNEL : ROLE_OTHER;
    if (captured) {
        key.role = ROLE_NODE_OP;
        key.description = captured->description;
        key.model = captured->model;
    }
    key.context = traits->is_mixed && !has_serials(device->chip) ? 0 : NONE;
    add_launch(l, device, launch, &key);
}

static struct device *device_of(const struct profile *profile, int id)
{
    vec_each (device, &profile->devices)
        if (device->id == id)
            return device;
    return NULL;
}

/* Threads' records are written in turns, so the latest of a slice may be later than those of the next ones.
 * What is missing starts no later than the records on either side of it. */
static void note_segment(struct profile *profile, uint32_t gaps, int64_t latest)
{
    while (profile->segment_ends.count < gaps)
        vec_push(&profile->segment_ends, latest);
}

void read_launches(struct host_loading *host)
{
    struct profile *profile = host->profile;
    struct launching l = {.host = host};
    read_captured(host, &l.captured);
    int64_t latest = INT64_MIN;
    vec_each (device, &profile->devices)
        vec_reserve(&device->launches, most_records(host->side, &track_kind) / profile->devices.count);
    struct reader reader = reader_open(host->side, &track_kind, host->findings);
    for (const struct task_track_record *track; (track = reader_next(&reader));) {
        int64_t time = epoch_ns(&host->side->clock, track->info.time);
        note_segment(profile, reader.gaps, time == BAD_TIME ? latest : MIN(latest, time));
        struct device *device = device_of(profile, track->device);
        struct launch launch = {.time = time,
                                .wraps = track->flip,
                                .call = NONE,
                                .id = track->task,
                                .stream = track->stream,
                                .segment = reader.gaps};
        if (device && has_serials(device->chip))
            launch.id |= (uint32_t)track->flip << 16;
        latest = time == BAD_TIME ? latest : time;
        if (track->type == RUNTIME_TASK_MAINTENANCE || is_dpu(track->device))
            continue;
        if (launch.time == BAD_TIME)
            l.impossible++;
        else if (!device)
            l.without_device++;
        else if (track->type == RUNTIME_TASK_FLIP)
            vec_push(&device->host_flips, {launch.time, track->stream, track->task, track->flip,
                                           track->flip == FLIP_STREAM_DESTROYED});
        else
            add_track(&l, device, track, launch, reader.stream->aging);
    }
    note_segment(profile, reader.gaps, latest);
    vec_each (device, &profile->devices)
        sort_launches(device->launches.items, device->launches.count, NULL);
    lose_records(host->side, &track_kind, host->findings, l.impossible, "has tasks with impossible times");
    add_loss(host->findings, "host/data/aging.compact.task_track", l.without_device,
             "these tasks have no times, and are in no report",
             "has tasks for a device whose directory is missing or unreadable");
    intern_free(&l.work_keys);
    intern_free(&l.type_keys);
    vec_free(&l.traits);
    vec_free(&l.contexts);
    free_captured(&l.captured);
}
