/* cpu_usage, process_cpu_usage, sys_mem and process_mem. The vendor's two CPU reports cover the time since
 * boot, so each has a twin that covers the collection. */
#include "model/system_use.h"

#include "base/sort.h"
#include "views/views.h"

struct cpu_listing {
    const struct system_use *use;
    enum tick_span span;
    struct process_use *processes; /* In the report's order. */
};

static uint64_t all_pages(const struct process_use *process)
{
    return process->pages[0] + process->pages[1] + process->pages[2];
}

static double busy(const struct process_use *process, const void *span)
{
    return fmax(process->cpu_percent[*(const enum tick_span *)span], -1);
}

DEFINE_SORT(sort_by_cpu, struct process_use, busy(a, context) > busy(b, context))
DEFINE_SORT(sort_by_memory, struct process_use, all_pages(a) > all_pages(b))

static struct cell side_cell(const struct range *range)
{
    return range->device ? cell_integer(range->device->id) : cell_text("host");
}

static double all_ticks(const double *ticks)
{
    double total = 0;
    for (size_t state = 0; state < CPU_STATES; state++)
        total += ticks[state];
    return total;
}

static void cpu_row(const struct range *range, struct row *row)
{
    static const char *const groups[CPU_GROUPS] = {"aicpu", "ctrlcpu", "host"};
    static const enum cpu_state shown[] = {CPU_USER, CPU_SYSTEM,   CPU_IO_WAIT,
                                           CPU_IRQ,  CPU_SOFT_IRQ, CPU_IDLE};
    const struct cpu_listing *of = range->data;
    for (size_t group = 0; group < CPU_GROUPS; group++) {
        const double *ticks = of->use->ticks[of->span][group];
        if (all_ticks(ticks) <= 0)
            continue;
        row_add(row, side_cell(range));
        row_add(row, cell_text(groups[group]));
        for (size_t i = 0; i < COUNT_OF(shown); i++)
            row_add(row, cell_real(ticks[shown[i]] / all_ticks(ticks) * 100));
        row_end(row);
    }
}

static void process_cpu_rows(const struct range *range, struct row *row)
{
    const struct cpu_listing *of = range->data;
    for (const struct process_use *p = of->processes + range->from; p < of->processes + range->to; p++)
        row_emit(row, side_cell(range), cell_unsigned(p->pid), cell_name(p->title),
                 cell_real(p->cpu_percent[of->span]));
}

static void memory_row(const struct range *range, struct row *row)
{
    const struct system_use *use = range->data;
    row_add(row, side_cell(range));
    for (size_t i = 0; i < SYSTEM_MEMORY_FIELDS; i++)
        row_add(row, use->memory[i] == UINT64_MAX ? cell_none() : cell_unsigned(use->memory[i]));
    row_end(row);
}

static void process_memory_rows(const struct range *range, struct row *row)
{
    const struct process_use *processes = range->data;
    for (const struct process_use *p = processes + range->from; p < processes + range->to; p++)
        row_emit(row, side_cell(range), cell_unsigned(p->pid), cell_name(p->title),
                 cell_unsigned(p->pages[0]), cell_unsigned(p->pages[1]), cell_unsigned(p->pages[2]));
}

struct reports {
    struct table *cpu[TICK_SPANS], *process_cpu[TICK_SPANS], *memory, *process_memory;
};

static struct process_use *copy_of(struct catalog *catalog, const process_uses *processes)
{
    return processes->count
               ? arena_copy(&catalog->arena, processes->items, processes->count * sizeof *processes->items)
               : NULL;
}

static void add_side(struct catalog *catalog, const struct reports *reports, const struct device *device,
                     const struct system_use *use)
{
    for (enum tick_span span = 0; span < TICK_SPANS; span++) {
        struct cpu_listing *of = arena_zeroed(&catalog->arena, 1, sizeof *of);
        *of = (struct cpu_listing){use, span, copy_of(catalog, &use->by_cpu)};
        sort_by_cpu(of->processes, use->by_cpu.count, &span);
        bool has_ticks = false;
        for (size_t group = 0; group < CPU_GROUPS; group++)
            has_ticks |= all_ticks(use->ticks[span][group]) > 0;
        add_rows(reports->cpu[span], cpu_row, has_ticks, device, of);
        add_rows(reports->process_cpu[span], process_cpu_rows, use->by_cpu.count, device, of);
    }
    add_rows(reports->memory, memory_row, use->memory_samples > 0, device, use);
    struct process_use *processes = copy_of(catalog, &use->by_memory);
    sort_by_memory(processes, use->by_memory.count, NULL);
    add_rows(reports->process_memory, process_memory_rows, use->by_memory.count, device, processes);

    if (device && strcmp(meta_text(device->side->sample, "sys_profiling"), "on") == 0)
        reports->cpu[SINCE_BOOT]->why_empty = reports->memory->why_empty = "the device sent no samples";
    if (device && strcmp(meta_text(device->side->sample, "pid_profiling"), "on") == 0)
        reports->process_cpu[SINCE_BOOT]->why_empty = reports->process_memory->why_empty =
            "the device sent no samples";
}

void view_system_use(struct catalog *catalog)
{
    const char *cpu_columns = "Device_id,Cpu Type,User(%),Sys(%),IoWait(%),Irq(%),Soft(%),Idle(%)";
    const char *process_columns = "Device_id,PID,Name,CPU(%)";
    struct reports reports;
    reports.cpu[SINCE_BOOT] = add_report(catalog, "cpu_usage", cpu_columns);
    reports.cpu[WHILE_COLLECTING] = add_report(catalog, "cpu_load", cpu_columns);
    reports.process_cpu[SINCE_BOOT] = add_report(catalog, "process_cpu_usage", process_columns);
    reports.process_cpu[WHILE_COLLECTING] = add_report(catalog, "process_cpu_load", process_columns);
    reports.memory = add_report(catalog, "sys_mem",
                                "Device_id,Memory Total(kB),Memory Free(kB),Buffers(kB),Cached(kB),"
                                "Share Memory(kB),Commit Limit(kB),Committed AS(kB),Huge Pages Total(pages),"
                                "Huge Pages Free(pages)");
    reports.process_memory =
        add_report(catalog, "process_mem", "Device_id,PID,Name,Size(pages),Resident(pages),Shared(pages)");
    add_side(catalog, &reports, NULL, &catalog->profile->system_use->use);
    vec_each (device, &catalog->profile->devices)
        add_side(catalog, &reports, device, &device->system_use->use);
}
