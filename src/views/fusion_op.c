/* fusion_op: the operators that a graph's compiler made of several. */
#include "model/graphs.h"
#include "views/views.h"

static void rows(const struct range *range, struct row *row)
{
    range_each (fusion, range, &range->profile->graphs->fusions) {
        row_add(row, range->device ? cell_integer(range->device->id) : cell_text("host"));
        row_add(row, cell_name(model_name(range->profile, fusion->model)));
        row_add(row, cell_integer(fusion->model));
        row_add(row, cell_name(fusion->title));
        row_add(row, cell_name(fusion->originals));
        for (size_t i = 0; i < FUSION_SIZES; i++)
            row_add(row, cell_decimals((double)fusion->sizes[i] / 1024, 6));
        row_end(row);
    }
}

void view_fusion_op(struct catalog *catalog)
{
    struct table *table =
        add_report(catalog, "fusion_op",
                   "Device_id,Model Name,Model ID,Fusion Op,Original Ops,Memory Input(KB),"
                   "Memory Output(KB),Memory Weight(KB),Memory Workspace(KB),Memory Total(KB)");
    const struct profile *profile = catalog->profile;
    bool by_device = is_older_style(profile) && profile->devices.count; /* Each then has all the rows. */
    for (size_t i = 0; i < (by_device ? profile->devices.count : 1); i++)
        add_rows(table, rows, profile->graphs->fusions.count, by_device ? &profile->devices.items[i] : NULL,
                 NULL);
}
