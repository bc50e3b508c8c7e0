#include "analysis/core_use.h"

#include "base/parallel.h"
#include "model/task_values.h"

#include <math.h>

const char *const pipe_ratios[PIPES] = {"mac_ratio",  "vec_ratio",  "scalar_ratio", "mte1_ratio",
                                        "mte2_ratio", "mte3_ratio", "fixpipe_ratio"};

/* A fixed number, so that the sums do not depend on the number of threads. */
enum { SLICES = 4 };

struct measuring {
    const struct profile *profile;
    const struct operator_groups *groups;
    size_t count;
    struct task_metric pipes[PIPES], operations[2];
    struct core_use *sums[SLICES]; /* By key and group. */
};

static void add_use(struct core_use *to, const struct core_use *from)
{
    to->counted_ns += from->counted_ns;
    to->counted_runs += from->counted_runs;
    to->operations += from->operations;
    for (int pipe = 0; pipe < PIPES; pipe++)
        to->busy_ns[pipe] += from->busy_ns[pipe];
}

static struct core_use use_of_run(const struct measuring *m, const struct task_values *values, double ns)
{
    struct core_use use = {ns, 1, {0}, 0};
    for (int pipe = 0; pipe < PIPES; pipe++) {
        double ratio = task_value(values, m->pipes[pipe]);
        use.busy_ns[pipe] = m->pipes[pipe].found && isnan(ratio) ? 0 : ratio * ns;
    }
    for (size_t unit = 0; unit < COUNT_OF(m->operations); unit++) {
        double operations = task_value(values, m->operations[unit]);
        use.operations += isnan(operations) ? 0 : operations;
    }
    return use;
}

static void measure_slice(void *context, size_t slice, unsigned worker)
{
    (void)worker;
    struct measuring *m = context;
    struct core_use *sums = m->sums[slice] = zeroed(OPERATOR_KEYS * m->count, sizeof *sums);
    vec_each (device, &m->profile->devices) {
        struct task_values values = task_values_open(m->profile, device);
        size_t tasks = device->tasks.count;
        for (size_t i = tasks * slice / SLICES; i < tasks * (slice + 1) / SLICES; i++) {
            const struct task *task = &device->tasks.items[i];
            size_t work = task_work(m->profile, device, task) - m->profile->works.items;
            if (m->groups[BY_TYPE].group_of[work] == NONE || !task_values_read(&values, task))
                continue;
            struct core_use use = use_of_run(m, &values, (double)(task->end - task->start));
            for (size_t key = 0; key < OPERATOR_KEYS; key++)
                if (m->groups[key].group_of[work] < m->count)
                    add_use(&sums[key * m->count + m->groups[key].group_of[work]], &use);
        }
        task_values_close(&values);
    }
}

void measure_core_use(const struct profile *profile, const struct operator_groups groups[OPERATOR_KEYS],
                      size_t count, struct core_use *const use[OPERATOR_KEYS])
{
    struct measuring m = {
        profile, groups, count,
        .operations = {find_task_metric(profile, "cube_fops"), find_task_metric(profile, "vector_fops")}};
    bool has_any = m.operations[0].found || m.operations[1].found;
    for (int pipe = 0; pipe < PIPES; pipe++) {
        m.pipes[pipe] = find_task_metric(profile, pipe_ratios[pipe]);
        has_any |= m.pipes[pipe].found;
    }
    if (!has_any || !count)
        return;
    parallel_for(SLICES, measure_slice, &m);
    for (size_t slice = 0; slice < SLICES; slice++) {
        for (size_t i = 0; i < OPERATOR_KEYS * count; i++)
            add_use(&use[i / count][i % count], &m.sums[slice][i]);
        free(m.sums[slice]);
    }
}
