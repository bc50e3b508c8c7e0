/* kernel_details: op_summary under other names, with each kernel's step. */
#include "model/torch.h"
#include "views/torch/derived.h"

enum short_form { NEVER, ALWAYS, SINCE_26 };

/* Of op_summary. Those not listed keep their names, and level 0 leaves them out. */
static const struct column {
    const char *source, *title, *title_before_26;
    enum short_form at_level_0;
} columns[] = {
    {"Device_id", .at_level_0 = ALWAYS},
    {"Op Name", "Name", .at_level_0 = ALWAYS},
    {"OP Type", "Type", .at_level_0 = ALWAYS},
    {"Task Type", "Accelerator Core", .at_level_0 = ALWAYS},
    {"Task Start Time(us)", "Start Time(us)", .at_level_0 = ALWAYS},
    {"Task Duration(us)", "Duration(us)", .at_level_0 = ALWAYS},
    {"Task Wait Time(us)", "Wait Time(us)", .at_level_0 = ALWAYS},
    {"Block Num", NULL, "Block Dim", ALWAYS},
    {"Mix Block Num", NULL, "Mix Block Dim", NEVER},
    {"Input Shapes", .at_level_0 = SINCE_26},
    {"Input Data Types", .at_level_0 = SINCE_26},
    {"Input Formats", .at_level_0 = SINCE_26},
    {"Output Shapes", .at_level_0 = SINCE_26},
    {"Output Data Types", .at_level_0 = SINCE_26},
    {"Output Formats", .at_level_0 = SINCE_26},
};

struct layout {
    bool has_steps;
    size_t start, count;
    uint8_t sources[MAX_CELLS];
};

static struct column column_of(struct text source)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (text_is(source, columns[i].source))
            return columns[i];
    return (struct column){0};
}

static const char *plan(struct torch_catalog *torch, struct layout *layout)
{
    const struct torch_directory *directory = torch->catalog.profile->torch->directory;
    bool is_older = torch_predates_26(directory); /* Scripts beside that release expect its columns. */
    struct text rest = text_of(find_table(&torch->catalog.reports, "op_summary")->columns);
    const char *titles = layout->has_steps ? "Step Id" : "";
    for (size_t i = 0; rest.size; i++) {
        struct text title = text_cut(&rest, ',');
        struct column column = column_of(title);
        if (directory->level == TORCH_LEVEL_0 && column.at_level_0 != ALWAYS &&
            (column.at_level_0 == NEVER || is_older))
            continue;
        if (text_is(title, "Task Start Time(us)"))
            layout->start = i;
        const char *renamed = is_older && column.title_before_26 ? column.title_before_26 : column.title;
        title = renamed ? text_of(renamed) : title;
        titles = arena_text(&torch->catalog.arena, "%s%s%.*s", titles, *titles ? "," : "", (int)title.size,
                            title.data);
        layout->sources[layout->count++] = i;
    }
    return titles;
}

static void derive(const struct range *range, const struct cell *source, struct row *row)
{
    const struct layout *layout = range->data;
    struct cell cells[MAX_CELLS + 1];
    if (layout->has_steps) {
        const struct torch_step *step = torch_step_at(range->profile->torch, source[layout->start].integer);
        cells[0] = step ? cell_integer(step->number) : cell_empty();
    }
    for (size_t i = 0; i < layout->count; i++)
        cells[layout->has_steps + i] = source[layout->sources[i]];
    row_emit_wide(row, cells, layout->has_steps + layout->count);
}

void view_torch_kernel_details(struct torch_catalog *torch)
{
    const struct profile *profile = torch->catalog.profile;
    struct layout *layout = arena_zeroed(&torch->catalog.arena, 1, sizeof *layout);
    layout->has_steps = has_launching_steps(profile->torch);
    struct table *table = add_torch_report(torch, "kernel_details", plan(torch, layout));
    if (profile->torch->directory->level == TORCH_LEVEL_NONE) {
        table->why_empty = "Level_none records no kernels. Profile with Level0 or above";
        return;
    }
    table->why_empty = profile->torch->directory->capture
                           ? find_table(&torch->catalog.reports, "op_summary")->why_empty
                           : "there is no PROF_* directory. Profile with ProfilerActivity.NPU";
    add_derived_rows(torch, table, "op_summary", derive, layout->sources[layout->count - 1] + 1, layout);
}
