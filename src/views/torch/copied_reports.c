/* The reports of msprof's that torch_npu passes on, by the level and the switches of the run. */
#include "model/torch.h"
#include "views/torch/derived.h"

static const struct copy {
    const char *source;
    enum torch_level least;
    const char *option, *title;
} copies[] = {
    {"task_time", .least = TORCH_LEVEL_0},
    {"op_statistic", .least = TORCH_LEVEL_1},
    {"api_statistic", .least = TORCH_LEVEL_1},
    {"aicpu", TORCH_LEVEL_2, .title = "data_preprocess"},
    {"l2_cache", TORCH_LEVEL_NONE, .option = "_l2_cache"},
    {"soc_pmu", TORCH_LEVEL_NONE, .option = "_l2_cache"},
    {"nic", TORCH_LEVEL_NONE, .option = "_sys_io"},
    {"roce", TORCH_LEVEL_NONE, .option = "_sys_io"},
    {"pcie", TORCH_LEVEL_NONE, .option = "_sys_interconnection"},
    {"hccs", TORCH_LEVEL_NONE, .option = "_sys_interconnection"},
};

/* Without profiler_info nothing says what was asked for, so all that was recorded is passed on. */
static bool is_asked(const struct torch_directory *directory, const struct copy *copy)
{
    return !directory->info ||
           (directory->level >= copy->least && (!copy->option || torch_switch(directory, copy->option)));
}

static void derive_module_memory(const struct range *range, const struct cell *source, struct row *row)
{
    (void)range;
    row_emit(row, source[0], source[1], source[2], as_megabytes(source[3]), source[4]);
}

void view_torch_copied_reports(struct torch_catalog *torch)
{
    const struct torch_directory *directory = torch->catalog.profile->torch->directory;
    for (const struct copy *copy = copies; copy < copies + COUNT_OF(copies); copy++) {
        const struct table *source = find_table(&torch->catalog.reports, copy->source);
        struct table *table =
            add_torch_report(torch, copy->title ? copy->title : copy->source, source->columns);
        if (!is_asked(directory, copy))
            continue;
        vec_append(&table->parts, source->parts.items, source->parts.count);
        table->why_empty = copy->option ? source->why_empty : NULL;
    }
    struct table *modules = add_torch_report(torch, "npu_module_mem",
                                             "Device_id,Component,Timestamp(us),Total Reserved(MB),Device");
    if (directory->level != TORCH_LEVEL_NONE)
        add_derived_rows(torch, modules, "npu_module_mem", derive_module_memory, 0, NULL);
}
