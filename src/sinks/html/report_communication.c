#include "analysis/collective_groups.h"
#include "sinks/html/report_parts.h"

json_t *report_communication(const struct profile *profile)
{
    collective_groups groups = group_collectives(profile, COLLECTIVES_BY_SIZE);
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    for (size_t i = 0; i < groups.count && rows.room; i++) {
        const struct collective_group *group = &groups.items[i];
        const struct collective *what = &group->op->what;
        json_t *row =
            json_pack("{so so si so sI}", "title", page_text(name_text(profile, what->type)), "group",
                      report_name(profile, group->op->shown_group), "device", group->device, "elements",
                      (int64_t)what->count > 0 ? json_integer((json_int_t)what->count) : json_null(),
                      "exposed", (json_int_t)group->exposed_ns);
        page_rows_add(&rows, with_spread(row, &group->spread));
    }
    json_t *part = page_rows_end(&rows, groups.count);
    vec_free(&groups);
    return part;
}
