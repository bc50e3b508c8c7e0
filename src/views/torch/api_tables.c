/* PYTORCH_API, and the tables that its rows point to: CONNECTION_IDS and PYTORCH_CALLCHAINS. */
#include "base/sort.h"
#include "format/host_records.h"
#include "model/marks.h"
#include "views/torch/tables.h"
#include "views/torch/views.h"

enum { API_OP = 50001, API_QUEUE, API_PYTHON, API_MARK };

/* PyTorch's own connections lie above those of CANN's calls. */
#define FIRST_TORCH_CONNECTION (UINT64_C(5) << 28)

/* From an operator to a launch, a mark or its other half in autograd. */
struct __attribute__((packed, aligned(4))) connection {
    uint64_t to;
    uint32_t op;
};
typedef VEC(struct connection) connections;
DEFINE_SORT(sort_connections, struct connection, a->op < b->op)

struct site_cells {
    struct cell data_types, shapes, chain;
};

/* The ids in CONNECTION_IDS count the dequeues, the enqueues and then the operators. */
struct api {
    const struct connection *connections;
    const bool *is_connected; /* By operator. */
    const struct site_cells *sites;
    const name *chains; /* Each stack once. */
};

static uint64_t first_op_id(const struct torch *torch)
{
    return torch->dequeues.count + torch->enqueues.count;
}

static void begin_call(struct row *row, const struct torch *torch, int64_t start, int64_t end,
                       uint32_t thread)
{
    row_add(row, cell_time(start));
    row_add(row, cell_time(end));
    row_add(row, global_thread(torch, thread));
}

static void end_plain_call(struct row *row, struct cell connection, struct cell title, int type)
{
    row_emit(row, connection, title, cell_none(), cell_none(), cell_none(), cell_none(), cell_none(),
             cell_integer(type));
}

static void frame_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    range_each (frame, range, &torch->frames) {
        begin_call(row, torch, frame->start, frame->end, frame->thread);
        end_plain_call(row, cell_none(), cell_name(frame->title), API_PYTHON);
    }
}

static uint64_t queued_id(const struct torch *torch, const torch_queue *queue,
                          const struct torch_queued *call)
{
    return (queue == &torch->enqueues ? torch->dequeues.count : 0) + (call - queue->items);
}

static void queue_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const torch_queue *queue = range->data;
    bytes title = {0};
    range_each (call, range, queue) {
        struct text launched = name_text(range->profile, call->title);
        title.count = 0;
        vec_append(&title, queue == &torch->enqueues ? "Enqueue@" : "Dequeue@", strlen("Enqueue@"));
        vec_append(&title, launched.data, launched.size);
        if (call->title == NAME_NA)
            title.count = strlen("Enqueue");
        begin_call(row, torch, call->start, call->end, call->thread);
        end_plain_call(row, cell_unsigned(queued_id(torch, queue, call)),
                       (struct cell){CELL_TEXT, title.count, .text = title.items}, API_QUEUE);
    }
    vec_free(&title);
}

static void queue_connection_rows(const struct range *range, struct row *row)
{
    const torch_queue *queue = range->data;
    range_each (call, range, queue)
        row_emit(row, cell_unsigned(queued_id(range->profile->torch, queue, call)),
                 cell_unsigned(FIRST_TORCH_CONNECTION + call->id));
}

static void op_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const struct api *api = range->data;
    range_each (op, range, &torch->ops) {
        const struct torch_site *site = torch_op_site(torch, op);
        const struct site_cells *cells = &api->sites[op->site];
        size_t index = op - torch->ops.items;
        begin_call(row, torch, op->start, op->end, site->thread);
        row_emit(row, api->is_connected[index] ? cell_unsigned(first_op_id(torch) + index) : cell_none(),
                 cell_name(site->title), cell_integer(op->sequence), cell_unsigned(site->forward_thread),
                 cells->data_types, cells->shapes, cells->chain, cell_integer(API_OP));
    }
}

static void op_connection_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const struct connection *all = ((const struct api *)range->data)->connections;
    for (size_t i = range->from; i < range->to; i++)
        row_emit(row, cell_unsigned(first_op_id(torch) + all[i].op), cell_unsigned(all[i].to));
}

static void chain_rows(const struct range *range, struct row *row)
{
    const struct api *api = range->data;
    for (size_t id = range->from; id < range->to; id++) {
        struct text rest = name_text(range->profile, api->chains[id]);
        for (int depth = 0; rest.size; depth++) {
            struct text frame = text_cut(&rest, ';');
            row_emit(row, cell_unsigned(id), (struct cell){CELL_TEXT, frame.size, .text = frame.data},
                     cell_integer(depth));
        }
    }
}

static void type_rows(const struct range *range, struct row *row)
{
    (void)range;
    row_emit(row, cell_integer(API_OP), cell_text("op"));
    row_emit(row, cell_integer(API_QUEUE), cell_text("queue"));
    row_emit(row, cell_integer(API_PYTHON), cell_text("trace"));
    row_emit(row, cell_integer(API_MARK), cell_text("mstx"));
}

/* Of the nested operators with one sequence number, the timeline links the innermost and the database this.
 */
static uint32_t outermost(const struct torch *torch, uint32_t index)
{
    const struct torch_op *ops = torch->ops.items, *op = &ops[index];
    bool is_backward = torch_op_site(torch, op)->forward_thread;
    while (op->parent != NONE && ops[op->parent].sequence == op->sequence &&
           (torch_op_site(torch, &ops[op->parent])->forward_thread != 0) == is_backward)
        op = &ops[op->parent];
    return op - ops;
}

static void connect_gradients(const struct torch *torch, connections *list)
{
    uint64_t next = 0;
    vec_each (enqueue, &torch->enqueues)
        next = MAX(next, enqueue->id + 1);
    vec_each (pair, &torch->gradients) {
        vec_push(list, {FIRST_TORCH_CONNECTION + next, outermost(torch, pair->forward)});
        vec_push(list, {FIRST_TORCH_CONNECTION + next++, outermost(torch, pair->backward)});
    }
}

static void connect_launches(const struct profile *profile, connections *list)
{
    name launch = intern_find(&profile->strings, "launch", strlen("launch"));
    vec_each (call, &profile->calls) {
        const struct site *site = call_site(profile, call);
        if (site->level != LEVEL_NODE || site->title != launch || call->early)
            continue;
        uint32_t index = call - profile->calls.items, op = torch_call_op(profile->torch, index);
        if (op != NONE)
            vec_push(list, {index, op});
    }
}

/* A mark on a stream goes through the queue, on behalf of an operator named mstx_*. */
static void connect_marks(const struct profile *profile, connections *list)
{
    const struct torch *torch = profile->torch;
    vec_each (mark, &profile->marks->all) {
        const struct torch_queued *dequeue = torch_dequeue_at(torch, mark->start);
        if (mark->is_stamp || !dequeue || dequeue->thread != mark->thread || dequeue->op == NONE)
            continue;
        name title = torch_op_site(torch, &torch->ops.items[dequeue->op])->title;
        if (text_starts(name_text(profile, title), "mstx_"))
            vec_push(list, {mark_connection(mark->id), dequeue->op});
    }
}

/* Returns how many connections there are. */
static size_t connect_ops(struct catalog *catalog, struct api *api)
{
    const struct profile *profile = catalog->profile;
    connections list = {0};
    vec_reserve(&list, 1);
    connect_gradients(profile->torch, &list);
    connect_launches(profile, &list);
    connect_marks(profile, &list);
    sort_connections(list.items, list.count, NULL);
    bool *is_connected = arena_zeroed(&catalog->arena, profile->torch->ops.count + 1, sizeof *is_connected);
    vec_each (connection, &list)
        is_connected[connection->op] = true;
    api->is_connected = is_connected;
    api->connections = arena_copy(&catalog->arena, list.items, list.count * sizeof *list.items);
    free(list.items);
    return list.count;
}

static bool is_recorded(name text)
{
    return text != NAME_NA && text != NAME_EMPTY;
}

/* Readers expect a line for each input. */
static struct cell inputs_cell(struct catalog *catalog, name inputs)
{
    if (!is_recorded(inputs))
        return cell_none();
    struct text text = name_text(catalog->profile, inputs);
    size_t breaks = 0;
    for (size_t i = 0; i < text.size; i++)
        breaks += text.data[i] == ';';
    if (!breaks)
        return cell_name(inputs);
    char *lines = arena_zeroed(&catalog->arena, text.size + 2 * breaks + 1, 1), *out = lines;
    for (size_t i = 0; i < text.size; i++) {
        *out++ = text.data[i];
        if (text.data[i] == ';')
            out = stpcpy(out, "\r\n");
    }
    return cell_text(lines);
}

/* Returns how many stacks there are. Operators with the same stack share its rows. */
static size_t describe_sites(struct catalog *catalog, struct api *api)
{
    const struct torch *torch = catalog->profile->torch;
    struct site_cells *cells = arena_zeroed(&catalog->arena, torch->sites.count + 1, sizeof *cells);
    name *chains = arena_zeroed(&catalog->arena, torch->sites.count + 1, sizeof *chains);
    *api = (struct api){.sites = cells, .chains = chains};
    struct intern stacks = {0};
    vec_each (site, &torch->sites) {
        *cells = (struct site_cells){inputs_cell(catalog, site->data_types),
                                     inputs_cell(catalog, site->shapes), cell_none()};
        if (is_recorded(site->stack)) {
            uint32_t id = intern(&stacks, &site->stack, sizeof site->stack);
            chains[id] = site->stack;
            cells->chain = cell_integer(id);
        }
        cells++;
    }
    size_t count = intern_count(&stacks);
    intern_free(&stacks);
    return count;
}

void view_torch_api_tables(struct torch_catalog *all)
{
    struct catalog *catalog = &all->catalog;
    const struct torch *torch = catalog->profile->torch;
    add_rows(find_table(&catalog->database, "ENUM_API_TYPE"), type_rows, 1, NULL, NULL);
    if (!torch)
        return;
    struct api *api = arena_zeroed(&catalog->arena, 1, sizeof *api);
    size_t chain_count = describe_sites(catalog, api), connection_count = connect_ops(catalog, api);

    struct table *calls = add_database_table(
        catalog, "PYTORCH_API",
        "startNs TEXT,endNs TEXT,globalTid INTEGER,connectionId INTEGER,name INTEGER,sequenceNumber INTEGER,"
        "fwdThreadId INTEGER,inputDtypes INTEGER,inputShapes INTEGER,callchainId INTEGER,type INTEGER");
    add_rows(calls, frame_rows, torch->frames.count, NULL, NULL);
    add_rows(calls, queue_rows, torch->enqueues.count, NULL, &torch->enqueues);
    add_rows(calls, queue_rows, torch->dequeues.count, NULL, &torch->dequeues);
    add_rows(calls, op_rows, torch->ops.count, NULL, api);

    struct table *ids = add_database_table(catalog, "CONNECTION_IDS", "id INTEGER,connectionId INTEGER");
    add_rows(ids, queue_connection_rows, torch->dequeues.count, NULL, &torch->dequeues);
    add_rows(ids, queue_connection_rows, torch->enqueues.count, NULL, &torch->enqueues);
    add_rows(ids, op_connection_rows, connection_count, NULL, api);

    add_rows(add_database_table(catalog, "PYTORCH_CALLCHAINS", "id INTEGER,stack INTEGER,stackDepth INTEGER"),
             chain_rows, chain_count, NULL, api);
}
