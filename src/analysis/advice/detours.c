/* Operators that a model could do without: conversions, and those that fell back to the AI CPU. */
#include "analysis/advice/advice.h"
#include "analysis/advice/ai_cpu.h"
#include "analysis/advice/tally.h"
#include "format/host_records.h"
#include "model/communication.h"

static const struct rule conversions = {
    "conversions", "Layout and type conversions", GROUP_PROCESSING,
    .action = "Keep tensors in one data type and layout from operator to operator, and convert weights once, "
              "at load. Under PyTorch, look for .to() and .float() in the loop and for transposed or sliced "
              "views, which are copied before use."};
static const struct rule ai_cpu_fallback = {
    "ai-cpu-fallback", "Operators fell back to the AI CPU", GROUP_PROCESSING,
    .action =
        "Give them a data type that the AI Core supports, such as INT32 for INT64 and FLOAT for DOUBLE, "
        "or replace them: an assignment through a mask can often be a where() or a multiplication."};

static const char *const converters[] = {"Cast",      "TransData",  "TransDataRNN",       "AsStrided",
                                         "Transpose", "TransposeD", "ConfusionTransposeD"};

/* The type, or null. Without one, a name such as aclnnCat_TransposeAiCore_Transpose, trans_Cast_7 or
 * net/Cast-op12 has it as a word. */
static const char *converter_of(const struct profile *profile, const struct work *work)
{
    const char *title = tally_title(profile, work), *last_scope = strrchr(title, '/');
    for (const char *word = last_scope ? last_scope + 1 : title; *word; word += *word != 0) {
        struct text text = {word, strcspn(word, "_-")};
        for (size_t i = 0; i < COUNT_OF(converters); i++)
            if (text_is(text, converters[i]))
                return converters[i];
        word += text.size;
    }
    return NULL;
}

static bool fell_back(const struct profile *profile, const struct work *work)
{
    /* Fetching input and launching communication are the AI CPU's own jobs. */
    return is_on_ai_cpu(profile, work) && !strstr(tally_title(profile, work), "GetNext") &&
           !schedules_communication(profile, work, NONE);
}

/* The time in which no other operator runs beside those with a value in `by_work`. */
static double time_alone(const struct advising *a, const double *by_work)
{
    struct cover any = NOTHING_COVERED, others = any;
    vec_each (task, &a->device->tasks) {
        const struct work *work = task_work(a->profile, a->device, task);
        if (!work->is_listed)
            continue;
        cover(&any, task);
        if (!(by_work[work - a->profile->works.items] > 0))
            cover(&others, task);
    }
    return (double)(any.ns - others.ns);
}

static void report_conversions(struct advising *a, double *by_work)
{
    struct tally types = {0};
    for (size_t i = 0; i < a->profile->works.count; i++) {
        const char *type = a->uses[i].count ? converter_of(a->profile, &a->profile->works.items[i]) : NULL;
        by_work[i] = type ? a->uses[i].total_ns : 0;
        if (type)
            tally_add(&types, type, a->uses[i].count, by_work[i]);
    }
    if (types.ns > 0)
        add_finding(a, &conversions, (struct claim){MIN(types.ns, a->span_ns), a->operators_ns, by_work},
                    "Conversions take %.0f%% of the operators' time: %s.", 100 * types.ns / a->operators_ns,
                    tally_text(&types, &a->advice.arena));
    tally_free(&types);
}

/* By name, whether it is a kernel of the AI Core's. An AI CPU kernel of that name only schedules it, as with
 * PyPTO. */
static bool *find_core_kernels(const struct advising *a)
{
    bool *on_core = zeroed(intern_count(&a->profile->strings), sizeof *on_core);
    for (size_t i = 0; i < a->profile->works.count; i++) {
        const struct work *work = &a->profile->works.items[i];
        bool is_described = work->tensors[TENSOR_INPUT].shapes > NAME_EMPTY;
        on_core[work->op_name] |= a->uses[i].count && !is_described && !fell_back(a->profile, work);
    }
    return on_core;
}

bool has_fallbacks(const struct advising *a)
{
    bool *on_core = find_core_kernels(a), has_any = false;
    vec_each (work, &a->profile->works)
        has_any |= a->uses[work - a->profile->works.items].count && !on_core[work->op_name] &&
                   fell_back(a->profile, work);
    free(on_core);
    return has_any;
}

static void report_fallbacks(struct advising *a, double *by_work)
{
    struct arena *arena = &a->advice.arena;
    struct tally types = {0};
    bool *on_core = find_core_kernels(a);
    for (size_t i = 0; i < a->profile->works.count; i++) {
        const struct work *work = &a->profile->works.items[i];
        by_work[i] = a->uses[i].count && !on_core[work->op_name] && fell_back(a->profile, work)
                         ? a->uses[i].total_ns
                         : 0;
        if (!(by_work[i] > 0))
            continue;
        const char *title = tally_title(a->profile, work);
        name inputs = work->tensors[TENSOR_INPUT].data_types;
        if (inputs > NAME_EMPTY)
            title = arena_text(arena, "%s of %s", title, name_string(a->profile, inputs));
        tally_add(&types, title, a->uses[i].count, by_work[i]);
    }
    free(on_core);
    if (types.ns >= LEAST_SHARE * a->span_ns && types.count) {
        double alone = time_alone(a, by_work);
        add_finding(a, &ai_cpu_fallback, (struct claim){alone, a->span_ns, by_work},
                    "For %s, nothing runs but operators on the AI CPU: %s.", time_text(arena, alone),
                    tally_text(&types, arena));
    }
    tally_free(&types);
}

void check_detours(struct advising *a)
{
    double *by_work = zeroed(a->profile->works.count, sizeof *by_work);
    report_conversions(a, by_work);
    report_fallbacks(a, by_work);
    free(by_work);
}
