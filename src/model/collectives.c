/* HCCL's records on the host. An operator is a node span that holds communication spans, one for each task.
 */
#include "base/sort.h"
#include "model/communication_loading.h"

static const struct record_kind tasks_kind =
                                    HOST_KIND("additional.hccl_info", struct hccl_task_record,
                                              "these communication tasks lack their sizes, ranks and links"),
                                ops_kind = HOST_KIND(
                                    "compact.hccl_op_info", struct hccl_op_record,
                                    "these communication operators lack their group, count and algorithm"),
                                ranges_kind = HOST_KIND("additional.context_id_info", struct context_record,
                                                        "these communication operators lack their tasks"),
                                streams_kind =
                                    HOST_KIND("additional.mc2_comm_info", struct mc2_streams_record,
                                              "communication that the AI CPU ran is missing");

DEFINE_SORT(sort_plans, struct planned_task, a->call != b->call ? a->call < b->call : a->context < b->context)
DEFINE_SORT(sort_collectives, struct collective, a->call < b->call)
DEFINE_SEARCH(plans_before, struct planned_task, uint32_t, item->call < key)

struct group group_of(struct host_loading *host, uint64_t hash)
{
    struct group group = {hash, hash_name(host, hash), {0}};
    size_t digits = 1 + (hash > 9) + (hash > 99);
    for (; digits; hash /= 10)
        group.tag[--digits] = (char)('0' + hash % 10);
    return group;
}

uint16_t listed_number(const struct named *list, uint32_t number)
{
    return number < HCCL_NOT_RECORDED && name_of(list, number) ? number : HCCL_INVALID;
}

struct collective bare_collective(uint32_t call, name title, name type)
{
    return (struct collective){call,      NONE, title, type, NAME_NA, NO_GROUP, -1, -1, HCCL_NOT_RECORDED,
                               UINT64_MAX};
}

void take_op_info(struct host_loading *host, const struct hccl_op *op, struct collective *collective)
{
    collective->algorithm = hash_name(host, op->algorithm);
    collective->group = group_of(host, op->group);
    collective->relay = (int8_t)op->relay;
    collective->retry = (int8_t)op->retry;
    collective->data_type = listed_number(hccl_data_type_names, op->data_type);
    collective->count = op->count;
}

static uint32_t span_of(struct host_loading *host, const struct info_head *info, enum span_level level)
{
    struct span_list *list = &spans_of(host, info->head.thread)->levels[level];
    uint32_t place = span_at(host, list, epoch_ns(&host->side->clock, info->time));
    return place == NONE ? NONE : list->calls.items[place];
}

static const struct site *site_at(const struct host_loading *host, uint32_t call)
{
    return call_site(host->profile, &host->profile->calls.items[call]);
}

static bool is_master(const struct host_loading *host, uint32_t call)
{
    return site_at(host, call)->type == HCCL_TYPE_MASTER;
}

static void add_bare_transfers(struct communication_of_host *found)
{
    intern_string(&found->transfers, "");
    for (uint16_t master = 0; master < 2; master++) {
        struct transfer bare;
        memset(&bare, 0, sizeof bare);
        bare.notify = bare.size = UINT64_MAX;
        bare.estimate_us = -1;
        bare.plane = bare.local_rank = bare.remote_rank = NONE;
        bare.data_type = bare.link = bare.transport = bare.rdma = HCCL_NOT_RECORDED;
        bare.is_master = master;
        intern(&found->transfers, &bare, sizeof bare);
    }
}

static void find_collectives(struct host_loading *host, struct thread_spans *thread)
{
    struct communication_of_host *found = host->profile->communication;
    struct span_list *nodes = &thread->levels[SPAN_NODE];
    uint32_t *added = zeroed(nodes->calls.count + 1, sizeof *added); /* By node: an index plus one. */
    vec_each (call, &thread->levels[SPAN_COMMUNICATION].calls) {
        uint32_t place = span_at(host, nodes, host->profile->calls.items[*call].end);
        if (place == NONE || added[place])
            continue;
        uint32_t node = nodes->calls.items[place], id = nodes->descriptions.items[place];
        const struct description *description = id == NONE ? NULL : interned(&host->descriptions, id);
        name type = description && description->has_basics ? hash_name(host, description->op_type) : NAME_NA;
        vec_push(&found->collectives, bare_collective(node, site_at(host, node)->item_name, type));
        added[place] = found->collectives.count;
    }
    for (size_t place = 0; place < nodes->calls.count; place++)
        if (nodes->parents.items[place] != NONE && added[nodes->parents.items[place]])
            found->collectives.items[added[nodes->parents.items[place]] - 1].inner_call =
                nodes->calls.items[place];
    free(added);
}

DEFINE_SEARCH(collectives_before, struct collective, uint32_t, item->call < key)

struct collective *find_collective(const struct profile *profile, uint32_t call)
{
    const struct communication_of_host *known = profile->communication;
    size_t at = collectives_before(known->collectives.items, known->collectives.count, call);
    return at < known->collectives.count && known->collectives.items[at].call == call
               ? &known->collectives.items[at]
               : NULL;
}

static void read_op_infos(struct host_loading *host)
{
    uint64_t outside = 0;
    struct reader reader = reader_open(host->side, &ops_kind, host->findings);
    for (const struct hccl_op_record *record; (record = reader_next(&reader));) {
        uint32_t call = span_of(host, &record->info, SPAN_NODE);
        struct collective *collective = find_collective(host->profile, call);
        outside += call == NONE;
        if (collective)
            take_op_info(host, &record->op, collective);
    }
    lose_records(host->side, &ops_kind, host->findings, outside, "has records whose launch call is missing");
}

/* An FFTS+ task's contexts come as the first and the last id. */
static void read_context_ranges(struct host_loading *host)
{
    planned_tasks *plans = &host->profile->communication->plans;
    struct findings reported = {0}; /* The operators' descriptions have been read from the same files. */
    uint64_t malformed = 0;
    struct reader reader = reader_open(host->side, &ranges_kind, &reported);
    for (const struct context_record *record; (record = reader_next(&reader));) {
        if (record->info.head.level != LEVEL_COMMUNICATION)
            continue;
        uint32_t call = span_of(host, &record->info, SPAN_COMMUNICATION);
        if (call == NONE || record->count != 2 || record->ids[1] >= NO_CONTEXT) {
            malformed++;
            continue;
        }
        for (uint32_t context = record->ids[0]; context <= record->ids[1]; context++)
            vec_push(plans, {call, context, BARE_SLAVE + is_master(host, call)});
        vec_push(plans, {call, NONE, 0});
    }
    findings_free(&reported);
    lose_records(host->side, &ranges_kind, host->findings, malformed,
                 "has communication records without a call or a range");
}

static void read_transfers(struct host_loading *host)
{
    struct communication_of_host *found = host->profile->communication;
    uint64_t outside = 0;
    struct reader reader = reader_open(host->side, &tasks_kind, host->findings);
    for (const struct hccl_task_record *record; (record = reader_next(&reader));) {
        uint32_t call = span_of(host, &record->info, SPAN_COMMUNICATION);
        outside += call == NONE;
        if (call == NONE)
            continue;
        struct transfer transfer;
        DESCRIBE_TRANSFER(&transfer, host, record);
        transfer.plane = record->plane;
        transfer.is_master = is_master(host, call);
        vec_push(&found->plans,
                 {call, record->context, intern(&found->transfers, &transfer, sizeof transfer)});
    }
    lose_records(host->side, &tasks_kind, host->findings, outside,
                 "has records whose launch call is missing");
}

/* The last record of a context stands. A task without contexts is whole, whatever its record says. */
static void settle_plans(planned_tasks *plans)
{
    sort_plans(plans->items, plans->count, NULL);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < plans->count; first = end) {
        bool has_contexts = false;
        for (; end < plans->count && plans->items[end].call == plans->items[first].call; end++)
            has_contexts |= !plans->items[end].transfer;
        for (size_t i = first; i < end; i++) {
            struct planned_task plan = plans->items[i];
            if (i + 1 < end && (!has_contexts || plans->items[i + 1].context == plan.context))
                continue;
            plan.context = has_contexts ? plan.context : NONE;
            plan.transfer = has_contexts && plan.context == NONE ? 0 : plan.transfer;
            plans->items[kept++] = plan;
        }
    }
    plans->count = kept;
}

static void read_group_streams(struct host_loading *host)
{
    struct communication_of_host *found = host->profile->communication;
    uint64_t malformed = 0;
    struct reader reader = reader_open(host->side, &streams_kind, host->findings);
    for (const struct mc2_streams_record *record; (record = reader_next(&reader));) {
        struct group group = group_of(host, record->group);
        vec_push(&found->group_streams, {record->kernel_stream, group, true});
        malformed += record->count > MC2_STREAMS_PER_RECORD;
        for (uint32_t i = 0; i < record->count && record->count <= MC2_STREAMS_PER_RECORD; i++)
            vec_push(&found->group_streams, {record->streams[i], group, false});
    }
    lose_records(host->side, &streams_kind, host->findings, malformed,
                 "has records with an impossible count");
}

void read_collectives(struct host_loading *host)
{
    struct communication_of_host *found = arena_zeroed(&host->profile->arena, 1, sizeof *found);
    host->profile->communication = found;
    add_bare_transfers(found);
    vec_each (thread, &host->threads)
        find_collectives(host, thread);
    sort_collectives(found->collectives.items, found->collectives.count, NULL);
    read_op_infos(host);
    if (found->collectives.count)
        read_context_ranges(host);
    read_transfers(host);
    settle_plans(&found->plans);
    read_group_streams(host);
}

size_t planned_in(const struct host_loading *host, uint32_t call, const struct planned_task **first)
{
    static const struct planned_task bare[] = {{0, NONE, BARE_SLAVE}, {0, NONE, BARE_MASTER}};
    const planned_tasks *plans = &host->profile->communication->plans;
    size_t from = plans_before(plans->items, plans->count, call), to = from;
    while (to < plans->count && plans->items[to].call == call)
        to++;
    *first = to > from ? &plans->items[from] : &bare[is_master(host, call)];
    return MAX(to - from, 1);
}

void name_communication_kernel(struct host_loading *host, const struct work_key *key, struct work *work)
{
    struct profile *profile = host->profile;
    if (profile->detailed || key->description == NONE)
        work->op_name = hash_name(host, key->node_item);
    if (!profile->detailed)
        return;
    struct text runtime_type = name_text(profile, work->runtime_type);
    if (text_is(runtime_type, "KERNEL_AICPU"))
        work->task_type = intern_string(&profile->strings, "HCCL_AI_CPU");
    else if (text_is(runtime_type, "KERNEL_AICORE") || work->lacks_details)
        work->task_type = listed_name(profile, node_task_type_names, NODE_COMMUNICATION);
    struct text type = name_text(profile, work->task_type);
    if (text_is(type, "COMMUNICATION") || text_is(type, "HCCL_AI_CPU"))
        work->is_listed =
            text_is(type, "COMMUNICATION") && text_ends(name_text(profile, work->op_name), "AivKernel");
    work->lacks_details = false;
}
