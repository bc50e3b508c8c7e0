/* The vendor's rules on AI Core metrics, with its thresholds. One pass over the counters serves them all. */
#include "analysis/advice/advice.h"
#include "model/task_values.h"

#include <inttypes.h>
#include <math.h>

enum ratio { MAC, VEC, SCALAR, MTE1, MTE2, MTE3, BANK_GROUP, BANK, RATIOS };

static const char *const columns[RATIOS] = {"aic_mac_ratio",
                                            "aiv_vec_ratio",
                                            "scalar_ratio",
                                            "mte1_ratio",
                                            "mte2_ratio",
                                            "mte3_ratio",
                                            "aiv_vec_bankgroup_cflt_ratio",
                                            "aiv_vec_bank_cflt_ratio"};

enum test {
    CUBE_WAITS,
    LOW_CUBE,
    LOW_VECTOR,
    GROUP_CONFLICT,
    BANK_CONFLICT,
    HIGH_SCALAR,
    LOADING,
    VECTOR_BOUND,
    FEW_BLOCKS,
    TESTS
};

static const struct pipe_rule {
    struct rule rule;
    enum ratio needs;
    const char *seen;    /* What its runs have in common. */
    const char *measure; /* The ratio that the evidence gives. */
    double least_share;  /* Of all operators' time, that its runs must exceed. */
} rules[TESTS] = {
    [CUBE_WAITS] = {{"cube-waits-for-vector", "Cube operators are held up by their vector work",
                     GROUP_COMPUTATION, "Cube",
                     "Move casts, transposes and activations out of these kernels, or overlap them with the "
                     "cube's work."},
                    VEC,
                    "use the cube but keep the vector unit over 80% busy",
                    "vec_ratio"},
    [LOW_CUBE] = {{"low-cube-use", "The cube unit is underused", GROUP_COMPUTATION, "Cube",
                   "Give each call more work with a larger batch or merged matrices, and use FP16 or BF16. "
                   "In your own kernel, use larger tiles and double buffering."},
                  MAC,
                  "keep the cube under 80% busy",
                  "mac_ratio"},
    [LOW_VECTOR] = {{"low-vector-use", "The vector unit is underused", GROUP_COMPUTATION, "Vector",
                     "Fuse neighbouring element-wise operators. In your own kernel, use larger tiles and "
                     "double buffering."},
                    VEC,
                    "keep the vector unit under 80% busy",
                    "vec_ratio"},
    [GROUP_CONFLICT] = {{"bank-group-conflicts", "Vector operands collide in a bank group", GROUP_COMPUTATION,
                         "Vector",
                         "Change the block stride, or pad the buffers, so that one instruction's reads fall "
                         "in different bank groups of the Unified Buffer."},
                        BANK_GROUP,
                        "lose over 4% of their cycles to it",
                        "vec_bankgroup_cflt_ratio"},
    [BANK_CONFLICT] = {{"bank-conflicts", "Vector operands collide in a bank", GROUP_COMPUTATION, "Vector",
                        "Pad or move the buffers so that an instruction's source and destination lie in "
                        "different banks of the Unified Buffer."},
                       BANK,
                       "lose over 4% of their cycles to it",
                       "vec_bank_cflt_ratio"},
    [HIGH_SCALAR] = {{"scalar-bound", "Scalar code limits kernels", GROUP_COMPUTATION, "Scalar",
                      "Replace loops over elements with vector instructions, and work out offsets in the "
                      "tiling function on the host."},
                     SCALAR,
                     "keep the scalar unit over 80% busy",
                     "scalar_ratio"},
    [LOADING] = {{"memory-bound", "Loading data limits kernels", GROUP_MEMORY, NULL,
                  "Read less: fuse operators, use a narrower data type, or reuse weights over a larger "
                  "batch. In your own kernel, copy long contiguous pieces."},
                 MTE2,
                 "spend longer loading than computing",
                 "mte2_ratio",
                 0.5},
    [VECTOR_BOUND] = {{"vector-bound", "Vector instructions limit kernels", GROUP_MEMORY, NULL,
                       "Let each instruction do more, with full masks and more repeats, or compute in FP16."},
                      VEC,
                      "spend longer in the vector unit than loading or in the cube",
                      "vec_ratio"},
    [FEW_BLOCKS] =
        {{"few-blocks", "Cube operators have fewer blocks than there are cores", GROUP_PROCESSING, NULL,
          "Split the work into at least one block for each core, or give the operator a larger shape."},
         MAC,
         "leave cube cores without a block",
         "share of cores in use"},
};

static const struct rule cube_model = {"cube-bound-model", "The cube does most of the work", GROUP_BOTTLENECK,
                                       NULL, "That suits the chip."};
static const struct rule other_model = {"not-cube-bound-model", "The cube does less than half of the work",
                                        GROUP_BOTTLENECK, NULL,
                                        "Faster matrix products alone will gain little."};

enum unit { CUBE, VECTOR, SCALAR_UNIT, TRANSFER, UNITS };

struct tally {
    uint64_t runs;
    double ns, saving_ns;
    double weighted; /* The measure, times each run's duration. */
    double *by_work;
};

struct pass {
    struct advising *a;
    struct tally tallies[TESTS];
    double bound_ns[UNITS];
    bool has[RATIOS];
    /* The run in hand. */
    size_t work;
    double ns;
};

/* `share` of the run could go. */
static void tally(struct pass *p, enum test test, double measure, double share)
{
    struct tally *t = &p->tallies[test];
    if (!t->by_work)
        t->by_work = zeroed(p->a->profile->works.count, sizeof *t->by_work);
    double saving = p->ns * MAX(share, 0);
    t->runs++;
    t->ns += p->ns;
    t->weighted += p->ns * measure;
    t->saving_ns += saving;
    t->by_work[p->work] += saving;
}

/* Pipes work side by side. So relieving one saves no more than its own time, nor takes a run below the rest.
 */
static double relief(double pipe, double rest)
{
    return MIN(pipe, 1 - rest);
}

static void judge(struct pass *p, const double r[RATIOS], uint32_t blocks)
{
    const double high = 0.8, conflicts = 0.04, long_ns = 20000;
    bool uses_cube = r[MAC] >= 0.0005; /* Above 0 as op_summary prints it. */
    double computing = MAX(r[MAC], r[VEC]), beside_vector = MAX(r[MAC], r[MTE2]);
    if (uses_cube && r[VEC] > high && p->ns > long_ns)
        tally(p, CUBE_WAITS, r[VEC], relief(r[VEC], beside_vector));
    if (uses_cube && r[MAC] < high)
        tally(p, LOW_CUBE, r[MAC], 1 - r[MAC]);
    if (!uses_cube && r[VEC] > 0 && r[VEC] < high)
        tally(p, LOW_VECTOR, r[VEC], 1 - r[VEC]);
    if (r[BANK_GROUP] > conflicts)
        tally(p, GROUP_CONFLICT, r[BANK_GROUP], r[BANK_GROUP]);
    if (r[BANK] > conflicts)
        tally(p, BANK_CONFLICT, r[BANK], r[BANK]);
    if (r[SCALAR] > high)
        tally(p, HIGH_SCALAR, r[SCALAR], relief(r[SCALAR], MAX(computing, r[MTE2])));
    if (computing > 0 && r[MTE2] > computing)
        tally(p, LOADING, r[MTE2], relief(r[MTE2], computing));
    if (beside_vector > 0 && r[VEC] > beside_vector)
        tally(p, VECTOR_BOUND, r[VEC], relief(r[VEC], beside_vector));
    double cores = p->a->device->cores[CORE_CUBE];
    if (uses_cube && blocks && blocks < cores)
        tally(p, FEW_BLOCKS, blocks / cores, 1 - blocks / cores);

    const double units[UNITS] = {r[MAC], r[VEC], r[SCALAR], MAX(MAX(r[MTE1], r[MTE2]), r[MTE3])};
    size_t busiest = 0;
    for (size_t unit = 1; unit < UNITS; unit++)
        busiest = units[unit] > units[busiest] ? unit : busiest;
    p->bound_ns[busiest] += units[busiest] > 0 ? p->ns : 0;
}

static void read_runs(struct pass *p)
{
    const struct profile *profile = p->a->profile;
    struct task_metric metrics[RATIOS];
    bool has_any = false;
    for (size_t i = 0; i < RATIOS; i++) {
        metrics[i] = find_task_metric(profile, columns[i]);
        has_any |= metrics[i].found;
    }
    if (!has_any)
        return;
    struct task_values values = task_values_open(profile, p->a->device);
    vec_each (task, &p->a->device->tasks) {
        const struct work *work = task_work(profile, p->a->device, task);
        if (!work->is_listed || !task_values_read(&values, task))
            continue;
        double ratios[RATIOS];
        for (size_t i = 0; i < RATIOS; i++) {
            double value = metrics[i].found ? task_value(&values, metrics[i]) : NAN;
            p->has[i] |= !isnan(value);
            ratios[i] = value > 0 ? MIN(value, 1) : 0;
        }
        p->work = work - profile->works.items;
        p->ns = (double)(task->end - task->start);
        judge(p, ratios, work->blocks);
    }
    task_values_close(&values);
}

/* Null where the chip cannot count it. */
static const char *flag_for(struct advising *a, enum ratio ratio)
{
    const struct chip *chip = a->device->chip;
    if (ratio != BANK && ratio != BANK_GROUP)
        return arena_text(&a->advice.arena, "--aic-metrics=%s",
                          chip ? chip->default_group : "PipeUtilization");
    for (const char *const *blank = chip ? chip->blank_metrics : NULL; blank && *blank; blank++)
        if (text_ends(text_of(columns[ratio]), *blank))
            return NULL;
    return "--aic-metrics=ResourceConflictRatio";
}

static void report(struct pass *p, enum test test)
{
    struct advising *a = p->a;
    const struct pipe_rule *rule = &rules[test];
    const struct tally *t = &p->tallies[test];
    const char *flag = p->has[rule->needs] ? NULL : flag_for(a, rule->needs);
    if (flag)
        add_unchecked(a, &rule->rule, flag);
    else if (test == FEW_BLOCKS && !a->profile->detailed)
        add_unchecked(a, &rule->rule, "--task-time=l1");
    if (t->ns > rule->least_share * a->operators_ns)
        add_finding(a, &rule->rule, (struct claim){t->saving_ns, a->operators_ns, t->by_work},
                    "Kernels that %s take %s in %" PRIu64
                    " run%s, %.0f%% of all operator time. Their mean %s is %.2f.",
                    rule->seen, time_text(&a->advice.arena, t->ns), t->runs, plural(t->runs),
                    100 * t->ns / a->operators_ns, rule->measure, t->weighted / t->ns);
    free(t->by_work);
}

static void report_bottleneck(const struct pass *p)
{
    struct advising *a = p->a;
    const double *ns = p->bound_ns;
    double all = ns[CUBE] + ns[VECTOR] + ns[SCALAR_UNIT] + ns[TRANSFER];
    if (!p->has[SCALAR])
        add_unchecked(a, &other_model, flag_for(a, SCALAR));
    if (all <= 0)
        return;
    vec_push(&a->advice.remarks,
             {.rule = ns[CUBE] >= all / 2 ? &cube_model : &other_model,
              .device = a->device->id,
              .evidence = arena_text(
                  &a->advice.arena,
                  "Kernel time by busiest unit: cube %.0f%%, vector %.0f%%, scalar %.0f%%, transfers %.0f%%.",
                  100 * ns[CUBE] / all, 100 * ns[VECTOR] / all, 100 * ns[SCALAR_UNIT] / all,
                  100 * ns[TRANSFER] / all),
              .figures = {{"Cube Utilization", ns[CUBE] / 1000},
                          {"Vector Utilization", ns[VECTOR] / 1000},
                          {"Scalar Utilization", ns[SCALAR_UNIT] / 1000},
                          {"MTE Utilization", ns[TRANSFER] / 1000}}});
}

void check_pipes(struct advising *a)
{
    if (a->operators_ns <= 0)
        return;
    struct pass p = {.a = a};
    read_runs(&p);
    for (enum test test = 0; test < TESTS; test++)
        report(&p, test);
    report_bottleneck(&p);
}
