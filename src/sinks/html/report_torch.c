#include "analysis/torch_groups.h"
#include "sinks/html/report_parts.h"

static json_t *ranking_part(const struct profile *profile, const torch_ranking *ranking)
{
    struct page_rows rows = {.room = ROOM_FOR_A_LIST};
    for (size_t i = 0; i < ranking->count && rows.room; i++) {
        const struct torch_group *group = &ranking->items[i];
        page_rows_add(&rows,
                      json_pack("{so so so so so sI}", "title", report_name(profile, group->title), "inside",
                                report_name(profile, group->inside), "self", page_number(group->self),
                                "total", page_number(group->total), "backward", page_number(group->backward),
                                "kernels", (json_int_t)group->runs));
    }
    return page_rows_end(&rows, ranking->count);
}

json_t *report_torch(const struct profile *profile)
{
    if (!profile->torch)
        return json_null();
    struct torch_groups groups = group_by_torch(profile);
    json_t *unjoined = json_array();
    for (enum torch_join join = TORCH_JOINED + 1; join < TORCH_JOINS; join++)
        if (groups.joins[join].runs)
            json_array_append_new(unjoined,
                                  json_pack("{sI ss}", "kernels", (json_int_t)groups.joins[join].runs,
                                            "reason", torch_join_reason(join)));
    json_t *part = json_pack("{so so so so}", "total", page_number(groups.total), "operators",
                             ranking_part(profile, &groups.by[BY_TORCH_OPERATOR]), "modules",
                             ranking_part(profile, &groups.by[BY_MODULE]), "unjoined", unjoined);
    torch_groups_free(&groups);
    return part;
}
