/* The small tables that torch_npu adds to the database: rank, metadata, steps and garbage collections. */
#include "views/torch/tables.h"
#include "views/torch/views.h"

static void rank_rows(const struct range *range, struct row *row)
{
    struct cell rank = cell_integer(range->profile->torch->directory->rank);
    vec_each (device, &range->profile->devices)
        row_emit(row, rank, cell_integer(device->id));
    if (!range->profile->devices.count)
        row_emit(row, rank, cell_integer(-1));
}

/* Each value is JSON. */
static void metadata_rows(const struct range *range, struct row *row)
{
    const char *key;
    json_t *value;
    json_object_foreach (range->profile->torch->directory->metadata, key, value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        row_emit(row, cell_text(key), text ? cell_text(text) : cell_none());
        free(text);
    }
}

static void step_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    range_each (step, range, &torch->steps) {
        const struct torch_op *op = &torch->ops.items[step->op];
        row_emit(row, cell_integer(step->number), cell_time(op->start), cell_time(op->end));
    }
}

static void collection_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    range_each (time, range, &torch->collections)
        row_emit(row, cell_time(time->start), cell_time(time->end), global_thread(torch, torch->pid));
}

void view_torch_session_tables(struct torch_catalog *all)
{
    struct catalog *catalog = &all->catalog;
    const struct torch *torch = catalog->profile->torch;
    if (!torch)
        return;
    struct table *ranks = find_table(&catalog->database, "RANK_DEVICE_MAP");
    ranks->parts.count = 0;
    add_rows(ranks, rank_rows, 1, NULL, NULL);
    add_rows(find_table(&catalog->database, "META_DATA"), metadata_rows, 1, NULL, NULL);
    add_rows(add_database_table(catalog, "STEP_TIME", "id INTEGER,startNs INTEGER,endNs INTEGER"), step_rows,
             torch->steps.count, NULL, NULL);
    add_rows(add_database_table(catalog, "GC_RECORD", "startNs INTEGER,endNs INTEGER,globalTid INTEGER"),
             collection_rows, torch->collections.count, NULL, NULL);
}
