#include "model/transit.h"

#include "base/sort.h"

DEFINE_SORT(sort_packets, struct transit, a->medium != b->medium ? a->medium < b->medium : a->key < b->key)
DEFINE_SORT(sort_links, struct transit, a->key < b->key)

const char *medium_name(enum medium medium)
{
    static const char *const names[MEDIUM_UNKNOWN + 1] = {"RDMA", "HCCS", "PCIE",
                                                          "SDMA", "SIO",  [MEDIUM_LOCAL] = "LOCAL"};
    return names[medium];
}

static enum medium link_medium(uint16_t link)
{
    switch (link) {
    case LINK_ON_CHIP:
        return MEDIUM_LOCAL;
    case LINK_HCCS:
    case LINK_HCCS_SWITCH:
        return MEDIUM_HCCS;
    case LINK_PCIE:
        return MEDIUM_PCIE;
    case LINK_SIO:
        return MEDIUM_SIO;
    default:
        return MEDIUM_UNKNOWN;
    }
}

static void merge(transits *list, bool by_medium)
{
    (by_medium ? sort_packets : sort_links)(list->items, list->count, NULL);
    size_t kept = 0;
    vec_each (next, list) {
        struct transit *sum = &list->items[kept - (kept > 0)];
        if (kept && sum->key == next->key && (!by_medium || sum->medium == next->medium))
            *sum = (struct transit){sum->key, next->medium, sum->count + next->count, sum->size + next->size,
                                    sum->duration + next->duration};
        else
            list->items[kept++] = *next;
    }
    list->count = kept;
}

struct analyzing {
    const struct profile *profile;
    const struct device *device;
    name copy, reduce, wait;
    struct op_analysis op; /* Its lists are used again for each. */
};

static void add_transit(struct op_analysis *op, const struct transfer *transfer, enum medium medium,
                        uint64_t size, int64_t duration)
{
    uint32_t remote = transfer->remote_rank == NONE ? transfer->local_rank : transfer->remote_rank;
    if (transfer->local_rank != NONE)
        vec_push(&op->links, {(uint64_t)transfer->local_rank << 32 | remote, medium, 1, size, duration});
    if (medium != MEDIUM_LOCAL)
        vec_push(&op->packets, {size, medium == MEDIUM_UNKNOWN ? MEDIUM_SDMA : medium, 1, size, duration});
}

static struct op_times walk_plane(struct analyzing *a, const struct communication_task *task,
                                  const struct communication_task *end)
{
    const struct task *runs = a->device->tasks.items;
    struct op_times times = {.start = runs[task->task].start};
    for (const struct communication_task *each = task; each < end; each++)
        times.elapsed = MAX(times.elapsed, runs[each->task].end - times.start);
    for (bool has_moved = false; task < end;) {
        const struct transfer *transfer = transfer_of(a->profile, task->transfer);
        int64_t duration = runs[task->task].end - runs[task->task].start;
        struct payload_run run = payload_run(a->profile, a->device, task, end);
        bool copies = transfer->transport == TRANSPORT_SDMA &&
                      (transfer->title == a->copy || transfer->title == a->reduce);
        if (run.tasks)
            add_transit(&a->op, transfer, MEDIUM_RDMA, run.size, run.duration);
        else if (copies)
            add_transit(&a->op, transfer, link_medium(transfer->link), transfer->size, duration);
        if (run.tasks || (copies && transfer->link != LINK_ON_CHIP)) {
            times.transit += run.tasks ? run.duration : duration;
            has_moved = true;
        } else if (transfer->title == a->wait) {
            times.waiting += duration;
            times.synchronizing += has_moved ? 0 : duration;
        }
        task += run.tasks ? run.tasks : MAX(run.payloads, 1);
    }
    return times;
}

/* Its times are those of the plane of its master tasks. */
static void walk_op(struct analyzing *a, const struct communication_op *op)
{
    a->op.packets.count = a->op.links.count = 0;
    a->op.has_times = false;
    const struct communication_task *task = a->device->communication->tasks.items + op->first_task,
                                    *last = task + op->task_count;
    for (const struct communication_task *end = NULL; task < last; task = end) {
        end = plane_end(a->device, task);
        struct op_times times = walk_plane(a, task, end);
        for (; task < end && !a->op.has_times; task++)
            if (task->is_master) {
                a->op.has_times = true;
                a->op.times = times;
                a->op.times.start = has_time(op) ? op->time.start : times.start;
            }
    }
    merge(&a->op.packets, true);
    merge(&a->op.links, false);
}

void op_analysis_add(struct op_analysis *total, const struct op_analysis *op)
{
    vec_append(&total->packets, op->packets.items, op->packets.count);
    vec_append(&total->links, op->links.items, op->links.count);
    total->times.elapsed += op->times.elapsed;
    total->times.transit += op->times.transit;
    total->times.waiting += op->times.waiting;
    total->times.synchronizing += op->times.synchronizing;
}

void op_analysis_merge(struct op_analysis *total)
{
    merge(&total->packets, true);
    merge(&total->links, false);
}

static name known_name(const struct profile *profile, const char *text)
{
    return intern_find(&profile->strings, text, strlen(text));
}

struct analysis analyze_communication(const struct profile *profile, const struct device *only)
{
    struct analysis analysis = {.total.has_times = true};
    struct analyzing a = {profile, .copy = known_name(profile, "Memcpy"),
                          .reduce = known_name(profile, "Reduce_Inline"),
                          .wait = known_name(profile, "Notify_Wait")};
    struct intern keys = {0};
    vec_each (device, &profile->devices) {
        a.device = device;
        vec_each (op, &device->communication->ops) {
            if ((only && device != only) || !op->task_count)
                continue;
            walk_op(&a, op);
            uint64_t key[] = {op->title, op->what.group.key};
            uint32_t at = intern(&keys, key, sizeof key);
            if (at >= analysis.ops.count)
                vec_push(&analysis.ops, {op->title, op->what.group, .has_times = false});
            struct op_analysis *kept = &analysis.ops.items[at];
            vec_append(&kept->links, a.op.links.items, a.op.links.count);
            if (kept->has_times || !a.op.has_times)
                continue;
            kept->has_times = true;
            kept->times = a.op.times;
            vec_append(&kept->packets, a.op.packets.items, a.op.packets.count);
        }
    }
    vec_each (op, &analysis.ops) {
        merge(&op->links, false);
        op_analysis_add(&analysis.total, op);
    }
    op_analysis_merge(&analysis.total);
    intern_free(&keys);
    vec_free(&a.op.packets);
    vec_free(&a.op.links);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    vec_push(&analysis->ops, analysis->total);
    vec_each (op, &analysis->ops) {
        vec_free(&op->packets);
        vec_free(&op->links);
    }
    vec_free(&analysis->ops);
}

struct traffic traffic_on(const struct op_analysis *op, enum medium medium)
{
    const uint64_t large_above = medium == MEDIUM_RDMA ? 500000 : 32000000;
    struct traffic traffic = {0};
    uint64_t packets = 0, large = 0;
    vec_each (packet, &op->packets) {
        if (medium == MEDIUM_SDMA ? packet->medium == MEDIUM_RDMA : packet->medium != medium)
            continue;
        traffic.size += packet->size;
        traffic.duration += packet->duration;
        packets += packet->count;
        large += packet->key > large_above && medium != MEDIUM_SDMA ? packet->count : 0;
    }
    traffic.large_share = quotient((double)large, (double)packets);
    return traffic;
}
