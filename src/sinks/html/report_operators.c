#include "analysis/core_use.h"
#include "analysis/roofline.h"
#include "sinks/html/report_parts.h"

enum { MOST_ROWS = 3000 };

static void add_shapes(json_t *row, const struct profile *profile, const struct work *work,
                       const struct core_use *use)
{
    json_object_set_new(row, "shapes", report_name(profile, work->tensors[TENSOR_INPUT].shapes));
    json_object_set_new(row, "dataTypes", report_name(profile, work->tensors[TENSOR_INPUT].data_types));
    double operations =
        use->operations ? use->operations / use->counted_runs : product_operations(profile, work);
    double moved = tensor_traffic(profile, work);
    if (operations > 0 && moved > 0) {
        json_object_set_new(row, "operations", page_number(operations));
        json_object_set_new(row, "bytes", page_number(moved));
        json_object_set_new(row, "counted", json_boolean(use->operations));
    }
}

static json_t *group_row(const struct profile *profile, enum operator_key key,
                         const struct operator_group *group, const struct core_use *use)
{
    json_t *row = json_pack("{so so}", "title", page_text(group->title), "core",
                            report_name(profile, group->work->task_type));
    if (key == BY_NAME)
        json_object_set_new(row, "type", page_text(operator_type(profile, group->work)));
    if (key == BY_SHAPE)
        add_shapes(row, profile, group->work, use);
    if (use->counted_ns > 0) {
        json_t *pipes = json_array();
        for (int pipe = 0; pipe < PIPES; pipe++)
            json_array_append_new(pipes, page_number(use->busy_ns[pipe] / use->counted_ns));
        json_object_set_new(row, "pipes", pipes);
    }
    return with_spread(row, &group->spread);
}

json_t *report_operators(const struct profile *profile)
{
    static const char *const keys[OPERATOR_KEYS] = {
        [BY_TYPE] = "type", [BY_NAME] = "name", [BY_SHAPE] = "shape"};
    struct operator_groups groups[OPERATOR_KEYS];
    struct core_use *use[OPERATOR_KEYS];
    size_t most = 0;
    for (enum operator_key key = 0; key < OPERATOR_KEYS; key++) {
        groups[key] = group_operators(profile, NULL, key);
        use[key] = zeroed(MOST_ROWS, sizeof(struct core_use));
        most = MAX(most, groups[key].all.count);
    }
    measure_core_use(profile, groups, MIN(most, (size_t)MOST_ROWS), use);

    json_t *pipes = json_array();
    for (int pipe = 0; pipe < PIPES; pipe++)
        json_array_append_new(pipes, json_string(pipe_ratios[pipe]));
    json_t *part = json_pack("{so sI so so}", "total", page_number(groups[BY_TYPE].total), "runs",
                             (json_int_t)count_operators(profile), "pipes", pipes, "cubePeak",
                             page_number(cube_peak(profile)));
    for (enum operator_key key = 0; key < OPERATOR_KEYS; key++) {
        struct page_rows rows = {.room = ROOM_FOR_OPERATORS};
        for (size_t i = 0; i < MIN(groups[key].all.count, (size_t)MOST_ROWS) && rows.room; i++)
            page_rows_add(&rows, group_row(profile, key, &groups[key].all.items[i], &use[key][i]));
        json_object_set_new(part, keys[key], page_rows_end(&rows, groups[key].all.count));
        operator_groups_free(&groups[key]);
        free(use[key]);
    }
    return part;
}
