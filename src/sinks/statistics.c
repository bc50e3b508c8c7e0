#include "sinks/statistics.h"

#include "sinks/advice.h"

#include "model/from_csv.h"

#include <math.h>

/* The rows that suit a screen. */
enum { TOP_FINDINGS = 2, TOP_TYPES = 8, TOP_OTHERS = 5 };

static struct sheet_value known_name(const struct profile *profile, name id)
{
    return id == NAME_NA || id == NAME_EMPTY ? sheet_number(NAN) : sheet_text(name_text(profile, id));
}

/* Reports put shapes in quotes. */
static struct sheet_value shapes_of(const struct profile *profile, const struct work *work)
{
    struct sheet_value value = known_name(profile, work->tensors[TENSOR_INPUT].shapes);
    if (value.text.size >= 2 && text_starts(value.text, "\"") && text_ends(value.text, "\""))
        value.text = (struct text){value.text.data + 1, value.text.size - 2};
    return value;
}

static void begin_ranking(const struct statistics_page *page, const char *key, const char *title, size_t rows,
                          size_t count, const struct sheet_column *columns, size_t column_count)
{
    char *full = rows < count
                     ? formatted("%s, top %zu of %s", title, rows, shown(SHOW_COUNT, (double)count).text)
                     : formatted("%s", title);
    sheet_table(page->sheet, key, full, columns, column_count);
    free(full);
}

static void say_empty(const struct statistics_page *page, const char *title, const char *why)
{
    if (!page->is_chosen)
        return;
    sheet_heading(page->sheet, "%s", title);
    sheet_note(page->sheet, "  %s", why);
}

static bool has_any(const struct operator_groups *groups, enum operator_key key)
{
    vec_each (group, &groups->all)
        if (key == BY_SHAPE ? group->work->tensors[TENSOR_INPUT].shapes > NAME_EMPTY
                            : group->work->task_type > NAME_EMPTY)
            return true;
    return false;
}

static void print_operators(const struct statistics_page *page, enum operator_key key)
{
    static const char *const keys[] = {"types", "names", "shapes"};
    static const char *const titles[] = {"Operators by type", "Operators by name", "Operators by shape"};
    const struct profile *profile = page->statistics->profile;
    const struct operator_groups *groups = &page->statistics->operators[key];
    size_t count = key == BY_SHAPE && !has_any(groups, BY_SHAPE) ? 0 : groups->all.count;
    /* Where names are no finer than types, the second table would repeat the first. */
    if (key == BY_NAME && !page->is_chosen && !page->top && !page->sheet->is_json &&
        count == page->statistics->operators[BY_TYPE].all.count)
        return;
    const struct sheet_column columns[] = {
        {"total_us", "Total", SHOW_TIME},
        {"percent", "Share", key == BY_TYPE ? SHOW_BAR : SHOW_SHARE},
        {"count", "Count", SHOW_COUNT},
        SPREAD_COLUMNS,
        {key == BY_NAME ? "name" : NULL, key == BY_NAME ? "Name" : NULL, SHOW_NAME},
        {"type", key == BY_NAME ? NULL : "Type", SHOW_NAME},
        {"core", key == BY_TYPE && has_any(groups, BY_TYPE) ? "Core" : NULL, SHOW_TEXT},
        {key == BY_SHAPE ? "input_shapes" : NULL, key == BY_SHAPE ? "Input shapes" : NULL, SHOW_NAME},
        {key == BY_SHAPE ? "input_data_types" : NULL, key == BY_SHAPE ? "Data types" : NULL, SHOW_NAME},
    };
    size_t rows = rows_shown(page, count, key == BY_TYPE ? TOP_TYPES : TOP_OTHERS);
    begin_ranking(page, keys[key], titles[key], rows, count, columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        const struct operator_group *group = &groups->all.items[i];
        sheet_row(page->sheet, sheet_number(group->spread.total),
                  sheet_share(group->spread.total, groups->total), sheet_number((double)group->spread.count),
                  SPREAD_VALUES(group->spread), sheet_text(group->title),
                  sheet_text(operator_type(profile, group->work)),
                  known_name(profile, group->work->task_type), shapes_of(profile, group->work),
                  known_name(profile, group->work->tensors[TENSOR_INPUT].data_types));
    }
    sheet_end_table(page->sheet);
    if (key == BY_TYPE && count && !has_any(groups, BY_TYPE))
        sheet_note(page->sheet, "  Types are read from the names. --task-time=l1 collects types and shapes.");
    if (!count)
        say_empty(page, titles[key],
                  groups->all.count ? "No shapes: collect with --task-time=l1." : "No operator ran.");
}

static void print_torch_ranking(const struct statistics_page *page, enum torch_key key)
{
    const struct statistics *s = page->statistics;
    const torch_ranking *ranking = &s->torch.by[key];
    bool is_module = key == BY_MODULE;
    const struct sheet_column columns[] = {
        {"self_us", "Self", SHOW_TIME},
        {"percent", "Share", SHOW_SHARE},
        {"total_us", "Total", SHOW_TIME},
        {"backward_us", "Backward", SHOW_TIME},
        {"communication_us", NULL, SHOW_TIME},
        {"kernels", "Kernels", SHOW_COUNT},
        {"name", "Name", SHOW_NAME},
        {is_module ? "inside" : NULL, is_module ? "Inside" : NULL, SHOW_NAME},
    };
    size_t rows = rows_shown(page, ranking->count, TOP_OTHERS);
    begin_ranking(page, is_module ? "modules" : "torch_operators",
                  is_module ? "Device time by module" : "Device time by PyTorch operator", rows,
                  ranking->count, columns, COUNT_OF(columns));
    for (const struct torch_group *group = ranking->items; rows--; group++)
        sheet_row(page->sheet, sheet_number(group->self), sheet_share(group->self, s->torch.total),
                  sheet_number(group->total), sheet_number(group->backward),
                  sheet_number(group->communication), sheet_number((double)group->runs),
                  known_name(s->profile, group->title), known_name(s->profile, group->inside));
    sheet_end_table(page->sheet);
}

static void print_torch(const struct statistics_page *page)
{
    static const struct sheet_column columns[] = {
        {"total_us", "Total", SHOW_TIME}, {"kernels", "Kernels", SHOW_COUNT}, {"reason", "Why", SHOW_TEXT}};
    const struct statistics *s = page->statistics;
    if (!s->profile->torch) {
        say_empty(page, "PyTorch", "No operators: they are in a *_ascend_pt directory's FRAMEWORK.");
        return;
    }
    print_torch_ranking(page, BY_TORCH_OPERATOR);
    print_torch_ranking(page, BY_MODULE);
    if (!s->torch.by[BY_MODULE].count)
        say_empty(page, "Device time by module", "No modules: profile with with_modules=True.");
    sheet_table(page->sheet, "without_operator", "Kernels without a PyTorch operator", columns,
                COUNT_OF(columns));
    for (enum torch_join join = TORCH_JOINED + 1; join < TORCH_JOINS; join++)
        if (s->torch.joins[join].runs)
            sheet_row(page->sheet, sheet_number(s->torch.joins[join].time),
                      sheet_number((double)s->torch.joins[join].runs), sheet_string(torch_join_reason(join)));
}

struct call_table {
    const char *key, *title, *why_empty;
    struct sheet_column title_column, kind_column;
};

static void print_calls(const struct statistics_page *page, const call_groups *groups,
                        const struct call_table *table)
{
    const struct profile *profile = page->statistics->profile;
    const struct sheet_column columns[] = {{"total_us", "Total", SHOW_TIME},
                                           {"count", "Count", SHOW_COUNT},
                                           SPREAD_COLUMNS,
                                           table->title_column,
                                           table->kind_column};
    size_t rows = rows_shown(page, groups->count, TOP_OTHERS);
    begin_ranking(page, table->key, table->title, rows, groups->count, columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        const struct call_group *group = &groups->items[i];
        sheet_row(page->sheet, sheet_number(group->spread.total), sheet_number((double)group->spread.count),
                  SPREAD_VALUES(group->spread), known_name(profile, group->title),
                  known_name(profile, group->kind));
    }
    sheet_end_table(page->sheet);
    if (!rows)
        say_empty(page, table->title,
                  profile->csv && groups == &page->statistics->api ? "A CSV file has none."
                                                                   : table->why_empty);
}

static void print_memory(const struct statistics_page *page)
{
    static const struct sheet_column columns[] = {
        {"device", "Device", SHOW_ID}, {"bytes", "Peak", SHOW_BYTES},         {"at_us", "At", SHOW_TIME},
        {"of", "Of", SHOW_TEXT},       {"operator", "Reached by", SHOW_NAME},
    };
    const struct statistics *s = page->statistics;
    sheet_table(page->sheet, "memory", "Memory peaks", columns, COUNT_OF(columns));
    size_t modules = 0;
    vec_each (peak, &s->memory) {
        modules = peak > s->memory.items && peak->device == peak[-1].device ? modules : 0;
        modules += peak->is_module;
        if (rows_shown(page, modules, 0) < modules)
            continue;
        char *what = formatted("%s%s", peak->is_module ? "component " : "", peak->what);
        sheet_row(page->sheet, sheet_number(peak->device), sheet_number(peak->bytes),
                  sheet_number((double)(peak->time - page->origin)), sheet_string(what),
                  known_name(s->profile, peak->op));
        free(what);
    }
    if (!s->memory.count)
        say_empty(page, "Memory peaks",
                  "No samples: collect with --sys-hardware-mem=on or --task-memory=on.");
}

void print_statistics(const struct statistics_page *page)
{
    static const struct call_table communication = {"communication",
                                                    "Communication",
                                                    "No communication operator ran.",
                                                    {"type", "Type", SHOW_NAME},
                                                    {"group", "Group", SHOW_NAME}};
    static const struct call_table api = {"api",
                                          "API calls on the host",
                                          "No calls: collect with --ascendcl=on.",
                                          {"name", "Name", SHOW_NAME},
                                          {"level", "Level", SHOW_TEXT}};
    const struct statistics *s = page->statistics;
    if (s->wanted[SECTION_TIME])
        print_breakdowns(page);
    if (s->wanted[SECTION_FINDINGS])
        print_advice(page->sheet, s->profile, &s->advice,
                     page->is_chosen ? SIZE_MAX : rows_shown(page, SIZE_MAX, TOP_FINDINGS));
    if (s->wanted[SECTION_STEPS])
        print_steps(page);
    for (enum operator_key key = 0; key < OPERATOR_KEYS; key++)
        if (s->wanted[SECTION_TYPES + key])
            print_operators(page, key);
    if (s->wanted[SECTION_TORCH])
        print_torch(page);
    if (s->wanted[SECTION_COMMUNICATION])
        print_calls(page, &s->communication, &communication);
    if (s->wanted[SECTION_API])
        print_calls(page, &s->api, &api);
    if (s->wanted[SECTION_MEMORY])
        print_memory(page);
}
