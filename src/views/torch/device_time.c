#include "views/torch/device_time.h"

static void group_rows(const struct range *range, struct row *row)
{
    const struct torch_group *groups = range->data;
    for (const struct torch_group *group = groups + range->from; group < groups + range->to; group++)
        row_emit(row, cell_name(group->title), cell_real(group->self / 1000), cell_real(group->total / 1000),
                 cell_real(group->backward / 1000), cell_real(group->communication / 1000),
                 cell_unsigned(group->runs), cell_name(group->inside));
}

void add_torch_device_time(struct catalog *catalog, const struct torch_groups *groups)
{
    static const char *const titles[TORCH_KEYS] = {"torch_operators", "torch_modules"};
    for (size_t key = 0; key < TORCH_KEYS; key++) {
        const torch_ranking *ranking = &groups->by[key];
        struct table *table = add_report(
            catalog, titles[key], "Name,Self(us),Total(us),Backward(us),Communication(us),Kernels,Inside");
        if (ranking->count)
            add_rows(table, group_rows, ranking->count, NULL, ranking->items);
    }
}
