#include "cli/msprof/reading.h"

#include <assert.h>

enum {
    PARSE,
    EXPORT,
    ANALYZE,
    QUERY,
    TYPE,
    DEST,
    NO_DB,
    STRICT,
    MODEL,
    ITERATION,
    COUNT,
    FORMAT,
    REPORTS,
    ONLY,
    LAYOUT,
    RULE,
    CLEAR
};

#define ALL_RULES "communication,communication_matrix"

/* torch_npu searches the help for "--type" and for the words in brackets after "text". */
static const struct flag flags[] = {
    [PARSE] = {"parse", "on|off", true, .help = "Check the captures under --output, and write nothing"},
    [EXPORT] = {"export", "on|off", true, .help = "Export the captures under --output"},
    [ANALYZE] = {"analyze", "on|off", true, .help = "Analyse their communication, into analyze/"},
    [QUERY] = {"query", "on|off", true, .help = "List their devices, models and iterations"},
    [TYPE] = {"type", "text|db", true,
              .help = "text(which will also export the database): CSV reports and the timeline.\n"
                      "db: the database alone. The default is text"},
    [DEST] = {"dest", "DIR", .help = "Write here, and leave the capture untouched"},
    [NO_DB] = {"no-db", .help = "Leave the database out of a text export"},
    [STRICT] = {"strict", .help = "Exit with 1 if any record was lost"},
    [MODEL] = {"model-id", "ID", .help = "Export only this model"},
    [ITERATION] = {"iteration-id", "N", .help = "Export only this iteration, counting from 1"},
    [COUNT] = {"iteration-count", "N",
               .help = "Export this many iterations from --iteration-id on (default: 1)"},
    [FORMAT] = {"summary-format", "csv|json", true, .help = "The format of the reports (default: csv)"},
    [REPORTS] = {"reports", "FILE",
                 .help = "Choose the timeline's lanes: {\"json_process\": {\"ascend\": true, ...}}"},
    [ONLY] = {"only", "timeline|summary", true,
              .help = "Of the text, write only the timeline or the reports"},
    [LAYOUT] = {"layout", "merged|split", true,
                .help = "split: device_N/summary and device_N/timeline, as in CANN 7"},
    [RULE] = {"rule", ALL_RULES, .help = "What --analyze works out (default: both)"},
    [CLEAR] = {"clear", "on|off", true,
               .help = "Remove the sqlite/ that the vendor's parser left. Raw data stays"},
};

static_assert(COUNT_OF(flags) == READING_FLAGS, "callers hold what was given");

struct flag_group reading_flags(const char *given[READING_FLAGS])
{
    return (struct flag_group){"Reading captures", flags, COUNT_OF(flags), given};
}

const char *action_flag(unsigned actions)
{
    return flags[PARSE + __builtin_ctz(actions)].name;
}

static bool parse_rules(const char *given, unsigned *rules)
{
    for (struct text rest = text_of(given ? given : ALL_RULES); rest.size;) {
        struct text rule = text_cut(&rest, ',');
        if (!text_is(rule, "communication") && !text_is(rule, "communication_matrix"))
            return refuse("--rule=%s is not valid; give one or both of %s", given, ALL_RULES);
        *rules |= text_ends(rule, "matrix") ? RULE_MATRIX : RULE_COMMUNICATION;
    }
    return true;
}

static bool parse_selection(const char *const *given, struct selection *selection)
{
    *selection = (struct selection){.has_model = given[MODEL] != NULL, .count = 1};
    if (given[COUNT] && !given[ITERATION])
        return refuse("--iteration-count needs --iteration-id, the first to export");
    return flag_number(&flags[MODEL], given[MODEL], 0, UINT32_MAX, &selection->model) &&
           flag_number(&flags[ITERATION], given[ITERATION], 1, UINT32_MAX, &selection->iteration) &&
           flag_number(&flags[COUNT], given[COUNT], 1, UINT32_MAX, &selection->count);
}

static bool parse_lanes(const char *given, struct output_choice *outputs)
{
    if (!given)
        return true;
    char *path = flag_path(given), *fault = choose_lanes(outputs, path);
    bool is_read = !fault || refuse("--reports=%s %s", given, fault);
    free(fault);
    free(path);
    return is_read;
}

bool reading_options_parse(struct reading_options *options, const char *const *given)
{
    bool db_alone = flag_is(given[TYPE], "db");
    *options = (struct reading_options){
        .dest = given[DEST] ? flag_path(given[DEST]) : NULL,
        .outputs = {.text = !db_alone,
                    .db = !given[NO_DB],
                    .no_timeline = flag_is(given[ONLY], "summary"),
                    .no_reports = flag_is(given[ONLY], "timeline"),
                    .json = flag_is(given[FORMAT], "json"),
                    .split = flag_is(given[LAYOUT], "split")},
        .clear = flag_is(given[CLEAR], "on"),
        .strict = given[STRICT] != NULL,
    };
    for (unsigned id = PARSE; id <= QUERY; id++)
        options->actions |= flag_is(given[id], "on") << (id - PARSE);
    if (db_alone && given[NO_DB])
        return refuse("--type=db with --no-db leaves nothing to export");
    if (given[RULE] && !(options->actions & ACTION_ANALYZE))
        return refuse("--rule needs --analyze=on");
    for (unsigned id = MODEL; id <= LAYOUT; id++) {
        if (given[id] && options->actions && !(options->actions & ACTION_EXPORT))
            return refuse("--%s needs --export=on", flags[id].name);
        if (given[id] && db_alone && id >= REPORTS)
            return refuse("--%s is for text, so it does not go with --type=db", flags[id].name);
    }
    return parse_rules(given[RULE], &options->rules) && parse_selection(given, &options->selection) &&
           parse_lanes(given[REPORTS], &options->outputs);
}

void reading_options_free(struct reading_options *options)
{
    free(options->dest);
}
