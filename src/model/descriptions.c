/* Gathers the info records of each node span into one description of its operator. */
#include "model/loading.h"

/* All four kinds go on with the operator's name. */
struct PACKED named_record {
    struct info_head info;
    uint64_t name;
};

struct gathering {
    struct host_loading *host;
    bool aging;
    bool continues; /* The record has the name, time and thread of its thread's record before. */
};

static bool take_basics(struct gathering *g, const void *data, struct description *description)
{
    const struct node_basic_record *record = data;
    description->has_basics = true;
    description->is_dynamic = g->aging;
    description->op_type = record->op_type;
    description->task_type = record->task_type;
    description->blocks = record->blocks;
    description->mix_ratio = record->mix_ratio;
    description->hf32 = record->hf32 != 0;
    return true;
}

static bool take_attributes(struct gathering *g, const void *data, struct description *description)
{
    (void)g;
    description->attributes = ((const struct node_attr_record *)data)->attr;
    return true;
}

uint32_t link_tensors(struct host_loading *host, uint32_t previous, const struct tensor *tensors,
                      uint32_t count)
{
    struct tensor_link link = {.previous = previous, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        const struct tensor *tensor = &tensors[i];
        link.tensors[i] = (struct tensor){tensor->direction, tensor->format, tensor->data_type, {0}};
        for (size_t d = 0; d < TENSOR_DIMS && tensor->dims[d]; d++) /* What follows the shape is not set. */
            link.tensors[i].dims[d] = tensor->dims[d];
    }
    return intern(&host->tensor_links, &link, sizeof link);
}

static bool take_tensors(struct gathering *g, const void *data, struct description *description)
{
    const struct tensor_record *record = data;
    if (record->count > TENSORS_PER_RECORD)
        return false;
    description->tensors =
        link_tensors(g->host, g->continues ? description->tensors : NONE, record->tensors, record->count);
    return true;
}

static bool take_contexts(struct gathering *g, const void *data, struct description *description)
{
    const struct context_record *record = data;
    if (record->count > CONTEXTS_PER_RECORD)
        return false;
    struct intern *lists = &g->host->context_lists;
    struct text ids = {(const char *)data + offsetof(struct context_record, ids),
                       record->count * sizeof(uint32_t)};
    bytes joined = {0};
    if (description->contexts != NONE) { /* More than a record holds. */
        struct text earlier = interned_text(lists, description->contexts);
        if (earlier.size > NO_CONTEXT * sizeof(uint32_t))
            return false;
        vec_append(&joined, earlier.data, earlier.size);
        vec_append(&joined, ids.data, ids.size);
        ids = (struct text){joined.items, joined.count};
    }
    description->contexts = intern(lists, ids.data, ids.size);
    vec_free(&joined);
    return true;
}

const struct record_kind basics_kind = HOST_KIND("compact.node_basic_info", struct node_basic_record,
                                                 "these operators lack their type and blocks");
static const struct record_kind attributes_kind =
    HOST_KIND("compact.node_attr_info", struct node_attr_record, "these operators lack their attributes");
static const struct record_kind tensors_kind =
    HOST_KIND("additional.tensor_info", struct tensor_record, "these operators lack their shapes");
static const struct record_kind contexts_kind = HOST_KIND("additional.context_id_info", struct context_record,
                                                          "these operators' contexts lack their names");

typedef bool take_fn(struct gathering *g, const void *record, struct description *description);

/* Without a name, the key of the entry that heads the node's list. */
struct further_key {
    uint64_t call, has_name, name;
};

static uint32_t further_entry(struct host_loading *host, struct further_key key)
{
    uint32_t at = intern(&host->further_keys, &key, sizeof key);
    if (at == host->further_ops.count)
        vec_push(&host->further_ops, {NONE, NONE});
    return at;
}

uint32_t first_further_op(const struct host_loading *host, uint32_t call)
{
    struct further_key key = {.call = call};
    uint32_t head = host->further_ops.count ? intern_find(&host->further_keys, &key, sizeof key) : NONE;
    return head == NONE ? NONE : host->further_ops.items[head].next;
}

/* Where the description is kept that a record adds to. A record under another name than the node's operator
 * is another operator's only if that one has such a record already. */
static uint32_t *description_slot(struct host_loading *host, const struct record_kind *kind,
                                  struct span_list *nodes, uint32_t place, uint64_t op_name)
{
    uint32_t *own = &nodes->descriptions.items[place], call = nodes->calls.items[place];
    const struct description *first = *own == NONE ? NULL : interned(&host->descriptions, *own);
    if (!first || first->op_name == op_name)
        return own;
    bool is_taken = kind == &basics_kind || (kind == &contexts_kind && first->contexts != NONE);
    if (!is_taken && first->task_type != NODE_FFTS_PLUS && first_further_op(host, call) == NONE)
        return own;
    uint32_t head = further_entry(host, (struct further_key){.call = call}), known = host->further_ops.count;
    uint32_t at = further_entry(host, (struct further_key){call, true, op_name});
    struct further_op *ops = host->further_ops.items;
    if (at == known) {
        ops[at].next = ops[head].next;
        ops[head].next = at;
    }
    return &ops[at].description;
}

static void gather(struct host_loading *host, const struct record_kind *kind, take_fn *take)
{
    struct gathering g = {.host = host};
    uint64_t malformed = 0, outside = 0;
    struct reader reader = reader_open(host->side, kind, host->findings);
    for (const struct named_record *record; (record = reader_next(&reader));) {
        if (record->info.head.level == LEVEL_COMMUNICATION)
            continue;
        struct thread_spans *thread = spans_of(host, record->info.head.thread);
        struct span_list *nodes = &thread->levels[SPAN_NODE];
        uint32_t place = span_at(host, nodes, epoch_ns(&host->side->clock, record->info.time));
        if (place == NONE) {
            outside++;
            continue;
        }
        uint32_t *id = description_slot(host, kind, nodes, place, record->name);
        struct description description = {.op_name = record->name, .tensors = NONE, .contexts = NONE};
        if (*id != NONE)
            description = *(const struct description *)interned(&host->descriptions, *id);
        g.aging = reader.stream->aging;
        g.continues = thread->last_info_time == record->info.time && thread->last_info_name == record->name;
        thread->last_info_time = record->info.time;
        thread->last_info_name = record->name;
        if (take(&g, record, &description))
            *id = intern(&host->descriptions, &description, sizeof description);
        else
            malformed++;
    }
    lose_records(host->side, kind, host->findings, malformed, "has records with an impossible count");
    lose_records(host->side, kind, host->findings, outside, "has records whose launch call is missing");
}

void read_descriptions(struct host_loading *host)
{
    gather(host, &basics_kind, take_basics);
    gather(host, &attributes_kind, take_attributes);
    gather(host, &tensors_kind, take_tensors);
    gather(host, &contexts_kind, take_contexts);
}
