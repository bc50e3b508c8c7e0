#include "sinks/advice.h"

#include "base/number.h"
#include "sinks/json_text.h"

enum { NAMED_OPERATORS = 3, LONGEST_NAME = 60 };

static json_t *operators_of(const struct profile *profile, const struct finding *finding)
{
    json_t *names = json_array();
    for (size_t i = 0; i < finding->operator_count; i++)
        json_array_append_new(names, json_string(name_string(profile, finding->operators[i])));
    return names;
}

static json_t *figures_of(const struct finding *finding)
{
    json_t *figures = json_object();
    for (size_t i = 0; i < MAX_FIGURES && finding->figures[i].key; i++)
        json_object_set_new(figures, finding->figures[i].key,
                            json_real(rounded(finding->figures[i].value, 3)));
    return figures;
}

/* The vendor's result has these three keys, so all that we say goes in the suggestion. */
static json_t *result_of(const struct profile *profile, const struct finding *finding)
{
    const struct rule *rule = finding->rule;
    struct arena arena = {0};
    const char *saving = finding->saving_ns > 0 ? arena_text(&arena, " It could save at most %s.",
                                                             time_text(&arena, finding->saving_ns))
                                                : "";
    json_t *result = json_pack(
        "{s:s,s:o,s:o}", "Rule Subtype", rule->subtype ? rule->subtype : "", "Rule Suggestion",
        json_of_text(arena_text(&arena, "%s. %s %s%s", rule->title, finding->evidence, rule->action, saving)),
        "Tuning Data",
        rule->group < GROUP_PARALLELISM ? operators_of(profile, finding) : figures_of(finding));
    arena_free(&arena);
    return result;
}

json_t *prof_rule_of(const struct profile *profile, const struct advice *advice, int device)
{
    static const struct {
        const char *section, *type, *description;
    } groups[RULE_GROUPS] = {
        {"Op Summary", "Computation", "How well kernels use the cube, vector and scalar units."},
        {"Op Summary", "Memory", "Kernels that moving data holds up."},
        {"Op Summary", "Operator Schedule", "Time that passes between operators."},
        {"Op Summary", "Operator Processing",
         "Where operators run, on how many cores, and in which formats."},
        {"Op Summary", "Operator Metrics", "What operators consume."},
        {"Op Parallel", "Operator Parallelism", "Work that runs in turn and could run side by side."},
        {"Model Summary", "Model Bottleneck Analysis", "Which unit the model's time depends on."},
    };
    json_t *data = json_object(), *results[RULE_GROUPS];
    for (size_t i = 0; i < RULE_GROUPS; i++) {
        if (!json_object_get(data, groups[i].section))
            json_object_set_new(data, groups[i].section, json_array());
        results[i] = json_array();
        json_array_append_new(json_object_get(data, groups[i].section),
                              json_pack("{s:s,s:s,s:o}", "Rule Type", groups[i].type, "Rule Description",
                                        groups[i].description, "result", results[i]));
    }
    for (size_t i = 0; i < advice->findings.count + advice->remarks.count; i++) {
        const struct finding *finding = i < advice->findings.count
                                            ? &advice->findings.items[i]
                                            : &advice->remarks.items[i - advice->findings.count];
        if (finding->device != device)
            continue;
        json_array_append_new(results[finding->rule->group], result_of(profile, finding));
    }
    return json_pack("{s:i,s:o}", "status", 0, "data", data);
}

static void print_member(struct sheet *sheet, const char *key, json_t *value)
{
    sheet_member(sheet, key);
    json_dumpf(value, sheet->out, JSON_REAL_PRECISION(15));
    json_decref(value);
}

static json_t *findings_of(const struct profile *profile, const struct finding *findings, size_t count)
{
    json_t *all = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct finding *f = &findings[i];
        json_array_append_new(
            all, json_pack("{s:s,s:s,s:i,s:f,s:o,s:s,s:o,s:o}", "rule", f->rule->id, "title", f->rule->title,
                           "device", f->device, "saving_us", rounded(f->saving_ns / 1000, 3), "evidence",
                           json_of_text(f->evidence), "action", f->rule->action, "operators",
                           operators_of(profile, f), "figures", figures_of(f)));
    }
    return all;
}

static void print_json(struct sheet *sheet, const struct profile *profile, const struct advice *advice)
{
    print_member(sheet, "findings", findings_of(profile, advice->findings.items, advice->findings.count));
    print_member(sheet, "remarks", findings_of(profile, advice->remarks.items, advice->remarks.count));
    json_t *unchecked = json_array();
    vec_each (item, &advice->unchecked)
        json_array_append_new(unchecked, json_pack("{s:s,s:s}", "rule", item->rule->id, "flag", item->flag));
    print_member(sheet, "unchecked", unchecked);
}

static const char *operator_list(struct arena *arena, const struct profile *profile,
                                 const struct finding *finding)
{
    const char *list = "";
    size_t named = MIN(finding->operator_count, NAMED_OPERATORS);
    for (size_t i = 0; i < named; i++) {
        struct text title = name_text(profile, finding->operators[i]),
                    front = utf8_front(title, LONGEST_NAME);
        list = arena_text(arena, "%s%s%.*s%s", list, i ? ", " : "", (int)front.size, front.data,
                          front.size < title.size ? "..." : "");
    }
    return named < finding->operator_count
               ? arena_text(arena, "%s and %zu more", list, finding->operator_count - named)
               : list;
}

/* Ranks of one job mostly share their faults, so a rule is told once, for the device with most to save. Null
 * for a later finding of a rule. */
static const char *devices_of(struct arena *arena, const struct profile *profile,
                              const struct finding *finding, const struct finding *all, size_t count)
{
    const char *others = "";
    for (const struct finding *other = all; other < all + count; other++) {
        if (other->rule != finding->rule || other->device == finding->device)
            continue;
        if (other < finding)
            return NULL;
        others = arena_text(arena, "%s%s %d", others, *others ? "," : "; also on", other->device);
    }
    return profile->devices.count > 1 ? arena_text(arena, " (device %d%s)", finding->device, others) : "";
}

static void print_unchecked(struct sheet *sheet, struct arena *arena, const struct advice *advice)
{
    vec_each (item, &advice->unchecked) {
        const char *rules = "";
        bool is_first = true;
        vec_each (other, &advice->unchecked)
            if (strcmp(other->flag, item->flag) == 0) {
                is_first &= other >= item;
                rules = arena_text(arena, "%s%s%s", rules, *rules ? ", " : "", other->rule->id);
            }
        if (is_first)
            sheet_note(sheet, "Collect with %s to check: %s.", item->flag, rules);
    }
}

static void print_text(struct sheet *sheet, const struct profile *profile, const struct advice *advice,
                       size_t in_full)
{
    struct arena arena = {0};
    VEC(struct finding) told = {0};
    vec_each (finding, &advice->findings)
        if (is_worth_reading(advice, finding))
            vec_push(&told, *finding);
    sheet_heading(sheet, "Findings%s", told.count > 1 ? ", the largest first (their savings overlap)" : "");
    if (!told.count)
        sheet_line(sheet, "%s", advice->has_kernels ? "None." : "Not checked: there is no finished kernel.");
    size_t number = 0;
    vec_each (finding, &told) {
        const char *devices = devices_of(&arena, profile, finding, told.items, told.count);
        if (!devices)
            continue;
        sheet_line(sheet, "%2zu. %s: up to %s to save%s", ++number, finding->rule->title,
                   time_text(&arena, finding->saving_ns), devices);
        if (number > in_full)
            continue;
        sheet_line(sheet, "    %s", finding->evidence);
        if (finding->operator_count)
            sheet_line(sheet, "    Operators: %s", operator_list(&arena, profile, finding));
        sheet_line(sheet, "    Try: %s", finding->rule->action);
    }
    if (number > in_full)
        sheet_note(sheet, "    cairn stats --show=findings explains them all.");
    vec_each (remark, &advice->remarks) {
        const char *devices =
            devices_of(&arena, profile, remark, advice->remarks.items, advice->remarks.count);
        if (devices)
            sheet_line(sheet, "%s%s. %s", remark->rule->title, devices, remark->evidence);
    }
    print_unchecked(sheet, &arena, advice);
    vec_free(&told);
    arena_free(&arena);
}

void print_advice(struct sheet *sheet, const struct profile *profile, const struct advice *advice,
                  size_t in_full)
{
    if (sheet->is_json)
        print_json(sheet, profile, advice);
    else
        print_text(sheet, profile, advice, in_full);
}
