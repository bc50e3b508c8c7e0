/* operator_details: a row for each call of a PyTorch operator, with its time on the host and the device. */
#include "model/torch.h"
#include "views/torch/derived.h"

struct listing {
    const struct torch_cost *costs;
    bool without_stacks;
};

/* Each item gets a line. The cell lasts until `room` is used again. */
static struct cell in_lines(const struct profile *profile, name items, bytes *room)
{
    struct text rest = name_text(profile, items);
    if (items == NAME_NA || !memchr(rest.data, ';', rest.size))
        return items == NAME_NA ? cell_empty() : cell_name(items);
    room->count = 0;
    for (const char *end; (end = memchr(rest.data, ';', rest.size));) {
        size_t size = end + 1 - rest.data;
        vec_append(room, rest.data, size);
        vec_append(room, "\r\n", 2);
        rest = (struct text){end + 1, rest.size - size};
    }
    vec_append(room, rest.data, rest.size);
    return (struct cell){CELL_TEXT, (uint32_t)room->count, .text = room->items};
}

static void rows(const struct range *range, struct row *row)
{
    const struct profile *profile = range->profile;
    const struct listing *listing = range->data;
    bytes shapes = {0}, stack = {0};
    range_each (op, range, &profile->torch->ops) {
        const struct torch_site *site = torch_op_site(profile->torch, op);
        const struct torch_cost *cost = &listing->costs[op - profile->torch->ops.items];
        if (!site->is_step)
            row_emit(row, cell_name(site->title), in_lines(profile, site->shapes, &shapes),
                     in_lines(profile, listing->without_stacks ? NAME_NA : site->stack, &stack),
                     cell_duration(cost->host_self), cell_duration(op->end - op->start),
                     cell_duration(cost->device_self), cell_duration(cost->device_total),
                     cell_duration(cost->core_self), cell_duration(cost->core_total));
    }
    vec_free(&shapes);
    vec_free(&stack);
}

void view_torch_operator_details(struct torch_catalog *torch)
{
    const struct profile *profile = torch->catalog.profile;
    struct table *table = add_torch_report(torch, "operator_details",
                                           "Name,Input Shapes,Call Stack,Host Self Duration(us),Host Total "
                                           "Duration(us),Device Self Duration(us),"
                                           "Device Total Duration(us),Device Self Duration With "
                                           "AICore(us),Device Total Duration With AICore(us)");
    table->why_empty = profile->torch->directory->framework
                           ? "FRAMEWORK holds no operator. Profile with ProfilerActivity.CPU"
                           : "there is no FRAMEWORK directory. Profile with ProfilerActivity.CPU";
    if (!profile->torch->ops.count)
        return;
    struct listing listing = {torch_npu_costs(profile, &torch->catalog.arena), torch->without_stacks};
    add_rows(table, rows, profile->torch->ops.count, NULL,
             arena_copy(&torch->catalog.arena, &listing, sizeof listing));
}
