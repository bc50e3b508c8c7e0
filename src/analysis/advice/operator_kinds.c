/* The vendor's rules on what an operator is: TransData, AI CPU operators, and users of a workspace. */
#include "analysis/advice/advice.h"
#include "analysis/advice/ai_cpu.h"
#include "model/graphs.h"

#include <inttypes.h>

static const struct rule trans_data = {
    "transdata", "TransData runs repeatedly", GROUP_PROCESSING, NULL,
    "Keep tensors in one format from operator to operator, and convert weights once, before the run."};
static const struct rule ai_cpu = {"ai-cpu-operators", "Operators run on the AI CPU", GROUP_PROCESSING, NULL,
                                   "Replace them with operators, or data types, that the AI Core supports."};
static const struct rule int64_inputs = {
    "ai-cpu-int64", "Slow AI CPU operators have INT64 inputs", GROUP_PROCESSING, NULL,
    "Use INT32 where the values fit: many operators have an AI Core kernel only for that."};
static const struct rule slice_gradient = {"ai-cpu-strided-slice-grad", "StridedSliceGrad runs on the AI CPU",
                                           GROUP_PROCESSING, NULL,
                                           "Write the forward slice with a stride of 1, or as Slice or "
                                           "Split, so that its gradient can run on the AI Core."};
static const struct rule serial_ai_cpu = {
    "ai-cpu-serial", "AI Cores stand still while the AI CPU works", GROUP_PARALLELISM, NULL,
    "Move these operators to the AI Core, or to a stream of their own beside other work."};
static const struct rule workspace = {
    "workspace", "Operators need a workspace in device memory", GROUP_METRICS, "Memory",
    "Choose shapes or a tiling whose intermediate results stay on the core."};

static bool is_trans_data(const struct profile *profile, const struct work *work)
{
    return work->op_type == NAME_NA ? strstr(name_string(profile, work->op_name), "TransData") != NULL
                                    : text_is(name_text(profile, work->op_type), "TransData");
}

static bool has_int64(const struct profile *profile, const struct work *work)
{
    return strstr(name_string(profile, work->tensors[TENSOR_INPUT].data_types), "INT64");
}

static bool is_slice_gradient(const struct profile *profile, const struct work *work)
{
    return strstr(name_string(profile, work->op_name), "StridedSliceGrad") ||
           strstr(name_string(profile, work->op_type), "StridedSliceGrad");
}

typedef bool work_test(const struct profile *profile, const struct work *work);

/* Claims all the time of the runs that pass, if they are at least `fewest`. */
static void claim_runs(struct advising *a, const struct rule *rule, const struct work_use *uses,
                       work_test *test, uint64_t fewest, const char *what)
{
    double *by_work = zeroed(a->profile->works.count, sizeof *by_work);
    struct work_use all = {0};
    for (size_t i = 0; i < a->profile->works.count; i++)
        if (uses[i].count && test(a->profile, &a->profile->works.items[i])) {
            by_work[i] = uses[i].total_ns;
            all.count += uses[i].count;
            all.total_ns += uses[i].total_ns;
        }
    if (all.count >= fewest)
        add_finding(a, rule, (struct claim){all.total_ns, a->operators_ns, by_work},
                    "%s: %s in %" PRIu64 " run%s, %.0f%% of all operator time.", what,
                    time_text(&a->advice.arena, all.total_ns), all.count, plural(all.count),
                    100 * all.total_ns / a->operators_ns);
    free(by_work);
}

static void check_serial(struct advising *a, const double *on_cpu, double cpu_ns, double core_ns,
                         double either_ns)
{
    double alone = either_ns - core_ns;
    struct finding *finding =
        core_ns > 0 && alone > 0.05 * either_ns
            ? add_finding(a, &serial_ai_cpu, (struct claim){alone, either_ns, on_cpu},
                          "Only the AI CPU works for %s, %.0f%% of the time in which anything computes.",
                          time_text(&a->advice.arena, alone), 100 * alone / either_ns)
            : NULL;
    if (!finding)
        return;
    finding->figures[0] = (struct figure){"AI Core Execution Time(us)", (either_ns - cpu_ns) / 1000};
    finding->figures[1] = (struct figure){"AI CPU Execution Time(us)", alone / 1000};
    finding->figures[2] =
        (struct figure){"Concurrent AI Core and AI CPU Execution Time(us)", (cpu_ns - alone) / 1000};
}

static void check_ai_cpu_runs(struct advising *a, const double *on_cpu)
{
    enum { SLOW_NS = 20000 };
    const struct profile *profile = a->profile;
    struct work_use *slow = zeroed(profile->works.count, sizeof *slow);
    struct cover cpu = NOTHING_COVERED, core = cpu, either = cpu;
    vec_each (task, &a->device->tasks) {
        size_t work = task_work(profile, a->device, task) - profile->works.items;
        if (!a->uses[work].count)
            continue;
        cover(on_cpu[work] > 0 ? &cpu : &core, task);
        cover(&either, task);
        if (on_cpu[work] > 0 && task->end - task->start > SLOW_NS) {
            slow[work].count++;
            slow[work].total_ns += (double)(task->end - task->start);
        }
    }
    claim_runs(a, &ai_cpu, a->uses, is_on_ai_cpu, 1, "On the AI CPU");
    claim_runs(a, &int64_inputs, slow, has_int64, 1, "Over 20 us each, with an INT64 input");
    claim_runs(a, &slice_gradient, slow, is_slice_gradient, 1, "Over 20 us each");
    if (!profile->detailed)
        add_unchecked(a, &int64_inputs, "--task-time=l1");
    check_serial(a, on_cpu, (double)cpu.ns, (double)core.ns, (double)either.ns);
    free(slow);
}

static void check_ai_cpu(struct advising *a)
{
    double *on_cpu = zeroed(a->profile->works.count, sizeof *on_cpu);
    bool has_any = false;
    for (size_t i = 0; i < a->profile->works.count; i++)
        if (a->uses[i].count && is_on_ai_cpu(a->profile, &a->profile->works.items[i])) {
            on_cpu[i] = a->uses[i].total_ns;
            has_any = true;
        }
    size_t first = a->advice.findings.count;
    if (has_any)
        check_ai_cpu_runs(a, on_cpu);
    if (has_any && !has_fallbacks(a))
        for (size_t i = first; i < a->advice.findings.count; i++)
            a->advice.findings.items[i].is_by_design = true;
    free(on_cpu);
}

/* Only a graph's loading records give workspaces. An operator could save their share of its memory. */
static void check_workspace(struct advising *a)
{
    enum { WORKSPACE = 3 };
    const struct profile *profile = a->profile;
    name last = 0;
    vec_each (fusion, &profile->graphs->fusions)
        last = MAX(last, fusion->title);
    const struct fusion **by_name = zeroed((size_t)last + 1, sizeof(const struct fusion *));
    vec_each (fusion, &profile->graphs->fusions)
        if (fusion->sizes[WORKSPACE])
            by_name[fusion->title] = fusion;
    double *by_work = zeroed(profile->works.count, sizeof *by_work), saving = 0, largest = 0, ns = 0;
    for (size_t i = 0; i < profile->works.count; i++) {
        name title = profile->works.items[i].op_name;
        const struct fusion *fusion = a->uses[i].count && title <= last ? by_name[title] : NULL;
        if (!fusion)
            continue;
        double memory = 0, own = (double)fusion->sizes[WORKSPACE];
        for (size_t kind = 0; kind <= WORKSPACE; kind++)
            memory += (double)fusion->sizes[kind];
        by_work[i] = a->uses[i].total_ns * own / memory;
        saving += by_work[i];
        ns += a->uses[i].total_ns;
        largest = MAX(largest, own);
    }
    add_finding(a, &workspace, (struct claim){saving, a->operators_ns, by_work},
                "Operators with a workspace take %s. The largest workspace is %.1f KiB.",
                time_text(&a->advice.arena, ns), largest / 1024);
    free(by_work);
    free(by_name);
}

void check_operator_kinds(struct advising *a)
{
    if (a->operators_ns <= 0)
        return;
    claim_runs(a, &trans_data, a->uses, is_trans_data, 3, "TransData");
    check_ai_cpu(a);
    if (a->profile->graphs && a->profile->graphs->fusions.count)
        check_workspace(a);
}
