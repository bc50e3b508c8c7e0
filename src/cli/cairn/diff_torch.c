#include "cli/cairn/diff_torch.h"

#include "analysis/torch_groups.h"
#include "base/sort.h"

#include <math.h>

struct moved {
    struct text title;
    double times[DIFF_SIDES]; /* For the length of the first. */
};

static double added(const struct moved *moved)
{
    return moved->times[AFTER] - moved->times[BEFORE];
}

DEFINE_SORT(sort_moved, struct moved, fabs(added(a)) > fabs(added(b)))

static void print_moved(struct sheet *sheet, enum torch_key key, const struct moved *all, size_t count,
                        size_t top)
{
    static const struct sheet_column columns[] = {
        {"name", "Name", SHOW_NAME},      {"before_us", "Before", SHOW_TIME},
        {"after_us", "After", SHOW_TIME}, {"change_percent", "Change", SHOW_CHANGE},
        {"added_us", "Added", SHOW_TIME},
    };
    sheet_table(sheet, key == BY_MODULE ? "modules" : "torch_operators",
                key == BY_MODULE ? "Kernel time by module, not tested for noise"
                                 : "Kernel time by PyTorch operator, not tested for noise",
                columns, COUNT_OF(columns));
    for (size_t i = 0; i < count && top; i++) {
        double before = all[i].times[BEFORE];
        if (!sheet->is_json && fabs(added(&all[i])) < before / 100)
            continue;
        sheet_row(sheet, sheet_text(all[i].title), sheet_number(before), sheet_number(all[i].times[AFTER]),
                  sheet_number(before > 0 ? 100 * added(&all[i]) / before : NAN),
                  sheet_number(added(&all[i])));
        top--;
    }
}

void print_torch_changes(struct sheet *sheet, const struct profile *const profiles[DIFF_SIDES],
                         const struct diff *diff, size_t top)
{
    struct torch_groups groups[] = {group_by_torch(profiles[BEFORE]), group_by_torch(profiles[AFTER])};
    for (enum torch_key key = 0; key < TORCH_KEYS; key++) {
        if (!groups[BEFORE].by[key].count || !groups[AFTER].by[key].count)
            continue;
        struct intern titles = {0};
        VEC(struct moved) all = {0};
        for (size_t side = 0; side < DIFF_SIDES; side++)
            vec_each (group, &groups[side].by[key]) {
                if (group->self == group->communication)
                    continue;
                struct text title = name_text(profiles[side], group->title);
                uint32_t id = intern(&titles, title.data, title.size);
                if (id >= all.count)
                    vec_push(&all, {.title = title});
                all.items[id].times[side] =
                    (group->self - group->communication) / (side == AFTER ? diff->length : 1);
            }
        sort_moved(all.items, all.count, NULL);
        print_moved(sheet, key, all.items, all.count, top);
        vec_free(&all);
        intern_free(&titles);
    }
    torch_groups_free(&groups[BEFORE]);
    torch_groups_free(&groups[AFTER]);
}
