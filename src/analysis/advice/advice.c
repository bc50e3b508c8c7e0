#include "analysis/advice/advice.h"

#include "base/parallel.h"
#include "base/shown.h"
#include "base/sort.h"

#define ENTRY(rule) check_##rule,
static void (*const checks[])(struct advising *) = {RULES(ENTRY) NULL};
#undef ENTRY

enum { CHECKS = COUNT_OF(checks) - 1, FEW_TASKS = 20000 };

const char *time_text(struct arena *arena, double ns)
{
    return arena_text(arena, "%s", shown(SHOW_TIME, ns).text);
}

DEFINE_SORT(sort_names, name, ((const double *)context)[*a] > ((const double *)context)[*b])

static void name_operators(struct advising *a, struct finding *finding, const double *by_work)
{
    name last = 0;
    vec_each (work, &a->profile->works)
        last = MAX(last, work->op_name);
    double *by_name = zeroed((size_t)last + 1, sizeof *by_name);
    VEC(name) names = {0};
    for (size_t i = 0; i < a->profile->works.count; i++) {
        name title = a->profile->works.items[i].op_name;
        if (!(by_work[i] > 0))
            continue;
        if (by_name[title] == 0)
            vec_push(&names, title);
        by_name[title] += by_work[i];
    }
    sort_names(names.items, names.count, by_name);
    finding->operator_count = names.count;
    if (names.count)
        finding->operators = arena_copy(&a->advice.arena, names.items, names.count * sizeof(name));
    vec_free(&names);
    free(by_name);
}

struct finding *add_finding(struct advising *a, const struct rule *rule, struct claim claim,
                            const char *evidence, ...)
{
    if (!(claim.saving_ns > 0 && claim.saving_ns >= LEAST_SHARE * claim.whole_ns))
        return NULL;
    va_list arguments;
    va_start(arguments, evidence);
    char *text = formatted_list(evidence, arguments);
    va_end(arguments);
    vec_push(&a->advice.findings, {.rule = rule,
                                   .device = a->device->id,
                                   .saving_ns = claim.saving_ns,
                                   .evidence = arena_text(&a->advice.arena, "%s", text)});
    free(text);
    if (claim.by_work)
        name_operators(a, vec_last(&a->advice.findings), claim.by_work);
    return vec_last(&a->advice.findings);
}

static void keep_unchecked(struct advice *advice, struct unchecked unchecked)
{
    vec_each (known, &advice->unchecked)
        if (known->rule == unchecked.rule)
            return;
    vec_push(&advice->unchecked, unchecked);
}

void add_unchecked(struct advising *a, const struct rule *rule, const char *flag)
{
    keep_unchecked(&a->advice, (struct unchecked){rule, flag});
}

static struct advising survey(const struct profile *profile, const struct device *device,
                              struct work_use *uses)
{
    struct advising a = {profile, device, .uses = uses};
    struct interval span = {INT64_MAX, INT64_MIN};
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        if (!work->is_listed)
            continue;
        struct work_use *use = &uses[work - profile->works.items];
        use->count++;
        use->total_ns += (double)(task->end - task->start);
        a.operators_ns += (double)(task->end - task->start);
        span = (struct interval){MIN(span.start, task->start), MAX(span.end, task->end)};
    }
    a.span_ns = span.end > span.start ? (double)(span.end - span.start) : 0;
    return a;
}

static void run_check(void *context, size_t index, unsigned worker)
{
    (void)worker;
    checks[index]((struct advising *)context + index);
}

static void take(struct advice *advice, struct advice *from)
{
    vec_append(&advice->findings, from->findings.items, from->findings.count);
    vec_append(&advice->remarks, from->remarks.items, from->remarks.count);
    vec_each (unchecked, &from->unchecked)
        keep_unchecked(advice, *unchecked);
    arena_take(&advice->arena, &from->arena);
    advice_free(from);
}

DEFINE_SORT(sort_findings, struct finding, a->saving_ns > b->saving_ns)

struct advice advise(const struct profile *profile)
{
    struct advice advice = {0};
    vec_each (device, &profile->devices) {
        if (!device->tasks.count)
            continue;
        struct work_use *uses = zeroed(profile->works.count, sizeof *uses);
        struct advising each[CHECKS + 1] = {survey(profile, device, uses)};
        advice.has_kernels |= each[0].span_ns > 0;
        for (size_t i = 1; i < COUNT_OF(each); i++)
            each[i] = each[0];
        (device->tasks.count < FEW_TASKS ? serial_for : parallel_for)(CHECKS, run_check, each);
        for (size_t i = 0; i < COUNT_OF(each); i++)
            take(&advice, &each[i].advice);
        free(uses);
    }
    sort_findings(advice.findings.items, advice.findings.count, NULL);
    return advice;
}

void advice_free(struct advice *advice)
{
    vec_free(&advice->findings);
    vec_free(&advice->remarks);
    vec_free(&advice->unchecked);
    arena_free(&advice->arena);
}
