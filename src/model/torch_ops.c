/* PyTorch's operators: torch.op_range, their tree, and forward and backward pairs. */
#include "base/sort.h"
#include "model/torch_loading.h"

/* Threads whose operators overlap by turns make a chain without end. No program nests so deep. */
enum { MAX_DEPTH = 4096 };

DEFINE_SORT(sort_ops, struct torch_op, a->start < b->start || (a->start == b->start && a->end > b->end))
DEFINE_SEARCH(ops_until, struct torch_op, int64_t, item->start <= key)

/* What all releases' records start with. */
enum { COMMON_SIZE = offsetof(struct torch_range_record, scope) };

/* No record names its release, but the texts fit only one layout, and the first is the operator's name. */
static bool split_texts(const struct torch_layout *layout, struct text rest, struct text *texts)
{
    size_t flags = layout->range_size - COMMON_SIZE;
    if (rest.size < flags)
        return false;
    rest = (struct text){rest.data + flags, rest.size - flags};
    memset(texts, 0, TORCH_TEXTS * sizeof *texts);
    uint16_t type = 0;
    if (!torch_next_text(&rest, &type, &texts[TORCH_TEXT_NAME]) || type != layout->texts[TORCH_TEXT_NAME])
        return false;
    for (struct text text; torch_next_text(&rest, &type, &text);)
        for (size_t i = TORCH_TEXT_NAME + 1; type && i < TORCH_TEXTS; i++)
            if (layout->texts[i] == type)
                texts[i] = text;
    return !rest.size;
}

static name optional_name(struct torch_loading *loading, struct text text)
{
    return text.data ? loading_name(loading, text) : NAME_NA;
}

static uint32_t find_site(struct torch_loading *loading, struct intern *sites,
                          const struct torch_range_record *record, const struct text *texts)
{
    struct text title = texts[TORCH_TEXT_NAME];
    struct torch_site site = {
        .title = loading_name(loading, title),
        .data_types = optional_name(loading, texts[TORCH_TEXT_DTYPES]),
        .shapes = optional_name(loading, texts[TORCH_TEXT_SHAPES]),
        .stack = loading->choice.without_stacks ? NAME_NA : optional_name(loading, texts[TORCH_TEXT_STACK]),
        .modules = optional_name(loading, texts[TORCH_TEXT_MODULES]),
        .flops = optional_name(loading, texts[TORCH_TEXT_EXTRA]),
        .thread = (uint32_t)record->start_thread,
        .forward_thread = record->forward_thread,
    };
    uint32_t id = intern(sites, &site, sizeof site);
    if (id == loading->torch->sites.count) {
        site.is_step = memmem(title.data, title.size, TORCH_STEP_PREFIX, strlen(TORCH_STEP_PREFIX)) != NULL;
        vec_push(&loading->torch->sites, site);
    }
    return id;
}

/* As torch_npu does, this takes no notice of threads: the backward pass lies within the step that waits for
 * it. */
static void find_parents(struct torch *torch)
{
    struct torch_op *ops = torch->ops.items;
    for (uint32_t i = 0, open = NONE; i < torch->ops.count; open = i++) {
        while (open != NONE && ops[open].end < ops[i].start)
            open = ops[open].parent;
        ops[i].parent = open;
    }
}

#define SEQUENCE(index) (((const struct torch_op *)context)[index].sequence)
DEFINE_SORT(sort_by_sequence, uint32_t, SEQUENCE(*a) < SEQUENCE(*b))

static void find_gradients(struct torch *torch)
{
    const struct torch_op *ops = torch->ops.items;
    indices order = {0};
    for (uint32_t i = 0; i < torch->ops.count; i++)
        if (ops[i].sequence >= 0)
            vec_push(&order, i);
    sort_by_sequence(order.items, order.count, ops);
    for (size_t i = 0; i < order.count;) {
        struct torch_gradient pair = {NONE, NONE};
        int64_t sequence = ops[order.items[i]].sequence;
        for (; i < order.count && ops[order.items[i]].sequence == sequence; i++)
            *(torch_op_site(torch, &ops[order.items[i]])->forward_thread ? &pair.backward : &pair.forward) =
                order.items[i];
        if (pair.forward != NONE && pair.backward != NONE)
            vec_push(&torch->gradients, pair);
    }
    vec_free(&order);
}

void read_torch_ops(struct torch_loading *loading)
{
    struct torch *torch = loading->torch;
    struct torch_reader reader;
    loading_open(loading, &reader, "torch.op_range", "operators are missing, and their kernels have none");
    struct intern sites = {0};
    struct torch_range_record record;
    unsigned layout = 0;
    for (struct text rest, texts[TORCH_TEXTS]; torch_next_record(&reader, &record, COMMON_SIZE, &rest);) {
        unsigned tried = 0;
        for (; tried < TORCH_LAYOUTS && !split_texts(torch_layout(layout), rest, texts); tried++)
            layout = (layout + 1) % TORCH_LAYOUTS;
        reader.malformed += tried == TORCH_LAYOUTS;
        struct interval span;
        if (tried == TORCH_LAYOUTS || !loading_span(loading, &reader, record.start, record.end, &span))
            continue;
        loading->pid = torch->ops.count ? loading->pid : (uint32_t)record.pid;
        vec_push(&torch->ops,
                 {span.start, span.end, record.sequence, find_site(loading, &sites, &record, texts), NONE});
    }
    torch_reader_close(&reader);
    intern_free(&sites);
    sort_ops(torch->ops.items, torch->ops.count, NULL);
    find_parents(torch);
    find_gradients(torch);
}

static uint32_t climb(const struct torch *torch, uint32_t op, int64_t end, uint32_t thread)
{
    for (int depth = 0; op != NONE && depth < MAX_DEPTH; depth++) {
        const struct torch_op *found = &torch->ops.items[op];
        if (found->end >= end && (thread == NONE || torch_op_site(torch, found)->thread == thread))
            return op;
        op = found->parent;
    }
    return NONE;
}

uint32_t torch_op_near(const struct torch *torch, int64_t time, size_t *hint)
{
    enum { NEAR = 16 };
    const struct torch_op *ops = torch->ops.items;
    size_t from = *hint, count = torch->ops.count;
    if (count - from > NEAR && ops[from + NEAR].start > time && (!from || ops[from - 1].start <= time))
        *hint = from + ops_until(ops + from, NEAR, time);
    else
        *hint = ops_until(ops, count, time);
    return climb(torch, (uint32_t)*hint - 1, time, NONE);
}

uint32_t torch_op_at(const struct torch *torch, int64_t time, uint32_t thread)
{
    return climb(torch, (uint32_t)ops_until(torch->ops.items, torch->ops.count, time) - 1, time + 1, thread);
}
