#include "analysis/diff.h"

#include "analysis/breakdown.h"
#include "base/print.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/diff_torch.h"
#include "cli/cairn/input.h"
#include "model/from_csv.h"
#include "sinks/sheet.h"

#include <errno.h>
#include <math.h>

enum { FAIL_ABOVE, MIN_SHARE, TOP, ALL, JSON, HELP, FLAG_COUNT };
enum { EXIT_GATE = 1, DEFAULT_TOP = 20 };

static const struct flag flags[FLAG_COUNT] = {
    [FAIL_ABOVE] = {"fail-above", "PERCENT",
                    .help = "Exit with 1 if an operator, or all kernels together, became slower by more\n"
                            "than this, and noise does not explain it."},
    [MIN_SHARE] = {"min-share", "PERCENT",
                   .help = "An operator with less of the kernels' time fails the gate only through the\n"
                           "total. Default: 0."},
    [TOP] = {"top", "N", .help = "Print so many changes. Default: 20, and all with --json."},
    [ALL] = {"all", .help = "List every operator, changed or not."},
    [JSON] = {"json", .help = "Print one JSON object."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn diff [OPTIONS] BEFORE AFTER\n\n"
    "Says which operators and shapes became slower or faster, and tells a shift from noise. Each side "
    "is\n"
    "a capture, an archive, an op_summary.csv or a kernel_details.csv. They may differ in length.\n"
    "The exit status is 1 if the gate fails, and 2 if the two cannot be compared.",
    "  cairn diff before/ after/\n"
    "  cairn diff main.csv branch/ --fail-above=5%\n"
    "  cairn diff before/ after/ --step=3-10      leave the warm-up out of both",
};

struct request {
    struct gate gate; /* Its percent is NaN if there is none. */
    uint64_t top;
    bool lists_all, is_json;
};

static bool read_percent(size_t flag, const char *given, double *percent)
{
    if (!given)
        return true;
    char *end;
    *percent = strtod(given, &end);
    bool has_sign = end != given && !strcmp(end, "%");
    if (end == given || (*end && !has_sign) || !isfinite(*percent) || *percent < 0)
        return refuse("--%s takes a percentage such as 5%%, not \"%s\"", flags[flag].name, given);
    if (!has_sign && *percent > 0 && *percent < 1)
        return refuse("--%s=%s could be %g%% or %g%%: write the one you mean", flags[flag].name, given,
                      *percent, 100 * *percent);
    return true;
}

static const char *const verdicts[] = {
    [VERDICT_SAME] = "same",
    [VERDICT_UNJUDGED] = "too few runs",
    [VERDICT_SLOWER] = "slower",
    [VERDICT_FASTER] = "faster",
    [VERDICT_MORE_RUNS] = "more runs",
    [VERDICT_FEWER_RUNS] = "fewer runs",
    [VERDICT_NEW] = "new",
    [VERDICT_GONE] = "gone",
};

static double noise_percent(const struct change *change)
{
    return change->judged.freedom >= 1 ? 100 * change->judged.error : NAN;
}

static void print_inputs(struct sheet *sheet, const struct command_input *inputs, const struct diff *diff)
{
    static const struct sheet_column columns[] = {
        {"side", "", SHOW_TEXT},
        {"path", "Input", SHOW_NAME},
        {"source", "Source", SHOW_TEXT},
        {"kernels", "Kernels", SHOW_COUNT},
        {"kernel_time_us", "Kernel time", SHOW_TIME},
        {"exposed_communication_us", "Exposed comm.", SHOW_TIME},
        {"idle_us", "Idle", SHOW_TIME},
        {"steps", NULL, SHOW_COUNT},
    };
    sheet_table(sheet, "inputs", "Compared", columns, COUNT_OF(columns));
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        const struct profile *profile = &inputs[side].profile;
        double exposed = 0, idle = 0;
        vec_each (device, &profile->devices) {
            struct breakdown breakdown = breakdown_of(device);
            exposed += (double)breakdown.ns[OVERLAP_EXPOSED];
            idle += (double)breakdown.ns[OVERLAP_FREE];
        }
        const struct csv_source *csv = profile->csv;
        sheet_row(sheet, sheet_string(side == BEFORE ? "before" : "after"), sheet_string(inputs[side].path),
                  sheet_string(csv                           ? "CSV"
                               : profile->capture->simulated ? "simulated"
                                                             : "capture"),
                  sheet_number((double)diff->total.runs[side].count), sheet_number(diff->total.totals[side]),
                  sheet_number(csv && !csv->has_starts ? NAN : exposed),
                  sheet_number(csv && !csv->has_gaps ? NAN : idle),
                  sheet_number(diff->steps[side] ? (double)diff->steps[side] : NAN));
    }
    sheet_field(sheet, "length_ratio", SHOW_REAL, sheet_number(diff->length));
    if (inputs->selected)
        sheet_note(sheet, "Both are narrowed to %s.", inputs->selected);
    if (diff->length != 1)
        sheet_note(sheet,
                   "By its %s, the second is %.3g times as long. Added time is for the length of the first.",
                   diff->steps[BEFORE] ? "steps" : "operators' runs", diff->length);
    if (diff->drops_shapes)
        sheet_note(sheet, "Only one has shapes, so operators are matched by name alone.");
}

static double run_time(const struct change *change, size_t side)
{
    if (has_both(change))
        return side == BEFORE ? change->judged.before : change->judged.after;
    return change->runs[side].count ? change->totals[side] / (double)change->runs[side].count : NAN;
}

static void print_changes(struct sheet *sheet, const struct diff *diff, const struct request *request)
{
    size_t listed = request->lists_all ? diff->changes.count : diff->changed,
           count = MIN(listed, request->top);
    bool has_shapes = false;
    for (size_t i = 0; i < count; i++)
        has_shapes |= diff->changes.items[i].shapes.size || diff->changes.items[i].shape_count > 1;
    const struct sheet_column columns[] = {
        {"name", "Operator", SHOW_NAME},        {"shapes", has_shapes ? "Input shapes" : NULL, SHOW_NAME},
        {"data_types", NULL, SHOW_TEXT},        {"kind", NULL, SHOW_TEXT},
        {"verdict", "Verdict", SHOW_TEXT},      {"runs_before", "Runs", SHOW_COUNT},
        {"runs_after", "then", SHOW_COUNT},     {"before_us", "Before", SHOW_TIME},
        {"after_us", "After", SHOW_TIME},       {"change_percent", "Change", SHOW_CHANGE},
        {"noise_percent", "Noise", SHOW_SHARE}, {"added_us", "Added", SHOW_TIME},
        {"measure", NULL, SHOW_TEXT},           {"gate", NULL, SHOW_TEXT},
    };
    sheet_table(sheet, "changes", "Changes", columns, COUNT_OF(columns));
    for (const struct change *change = diff->changes.items; change < diff->changes.items + count; change++) {
        char all[32];
        snprintf(all, sizeof all, "all %u", change->shape_count);
        sheet_row(sheet, sheet_text(change->name),
                  change->shape_count > 1 ? sheet_string(all) : sheet_text(change->shapes),
                  sheet_text(change->data_types),
                  sheet_string(change->communicates      ? "communication"
                               : change->shape_count > 1 ? "operator"
                                                         : "shape"),
                  sheet_string(verdicts[change->verdict]), sheet_number((double)change->runs[BEFORE].count),
                  sheet_number((double)change->runs[AFTER].count), sheet_number(run_time(change, BEFORE)),
                  sheet_number(run_time(change, AFTER)), sheet_number(change_percent(change)),
                  sheet_number(noise_percent(change)), sheet_number(change->added),
                  sheet_string(change->measure == MEASURE_MEAN ? "mean" : "typical"),
                  sheet_string(fails_gate(diff, change, request->gate) ? "failed" : NULL));
    }
    if (count < listed)
        sheet_note(sheet, "%zu more: see --top or --all.", listed - count);
    /* `columns` ends here. */
    sheet_field(sheet, "compared", SHOW_COUNT, sheet_number((double)diff->compared));
}

static void print_total(struct sheet *sheet, const struct diff *diff)
{
    const struct change *total = &diff->total;
    sheet_field(sheet, "verdict", SHOW_TEXT, sheet_string(verdicts[total->verdict]));
    sheet_field(sheet, "change_percent", SHOW_CHANGE, sheet_number(change_percent(total)));
    sheet_field(sheet, "noise_percent", SHOW_SHARE, sheet_number(noise_percent(total)));
    sheet_field(sheet, "added_us", SHOW_TIME, sheet_number(total->added));
    sheet_heading(sheet, "Result");
    const char *meaning = total->verdict == VERDICT_UNJUDGED
                              ? "but there are too few runs to tell that from noise"
                          : has_changed(total) ? "which noise does not explain"
                                               : "which is no clear change";
    sheet_line(sheet, "All kernels: %s (%s), %s.", shown(SHOW_CHANGE, change_percent(total)).text,
               shown(SHOW_TIME, total->added).text, meaning);
    if (!diff->compared)
        sheet_line(sheet, "The two have no operator and shape in common.");
    else if (!diff->changed && total->verdict != VERDICT_UNJUDGED)
        sheet_line(sheet, "No operator changed beyond the noise (%zu compared).", diff->compared);
    double rare = 0;
    vec_each (change, &diff->changes)
        if (has_both(change) && has_few_runs(change) && !change->communicates && change->shape_count == 1)
            rare += 100 * change->totals[BEFORE] / fmax(total->totals[BEFORE], 1);
    if (rare > 25)
        sheet_note(sheet,
                   "%.0f%% of the time is in operators with fewer than %d runs. Capture more steps to see "
                   "smaller shifts.",
                   rare, FEW_RUNS);
}

/* Says why on stderr too, where a CI log shows it beside JSON. */
static bool passes_gate(struct sheet *sheet, const struct diff *diff, struct gate gate)
{
    const struct change *first = NULL;
    size_t count = 0;
    vec_each (change, &diff->changes)
        if (fails_gate(diff, change, gate) && !count++)
            first = change;
    bool passes = !first && !fails_gate(diff, &diff->total, gate);
    sheet_field(sheet, "gate", SHOW_TEXT,
                sheet_string(isnan(gate.percent) ? NULL
                             : passes            ? "passed"
                                                 : "failed"));
    if (passes && !isnan(gate.percent))
        sheet_line(sheet, "The %g%% gate passed.", gate.percent);
    sheet_close(sheet);
    if (passes)
        return true;
    struct text what = first ? first->name : text_of("the time of all kernels");
    print_line(stderr, "%s: the %g%% gate failed: %.*s is up by %.1f%%%s", program_invocation_short_name,
               gate.percent, (int)what.size, what.data, change_percent(first ? first : &diff->total),
               count > 1 ? ", among others" : "");
    return false;
}

static int compare(const struct command_input *inputs, const struct request *request)
{
    const struct profile *profiles[] = {&inputs[BEFORE].profile, &inputs[AFTER].profile};
    struct diff diff = diff_profiles(profiles, inputs->step_range);
    int status = EXIT_USAGE;
    if (has_both(&diff.total)) {
        struct sheet sheet = sheet_open(stdout, request->is_json);
        print_inputs(&sheet, inputs, &diff);
        print_changes(&sheet, &diff, request);
        print_torch_changes(&sheet, profiles, &diff, request->top);
        print_total(&sheet, &diff);
        status = passes_gate(&sheet, &diff, request->gate) ? 0 : EXIT_GATE;
    } else {
        print_line(stderr, "%s: %s has no kernels to compare. cairn doctor says why a capture is empty.",
                   program_invocation_short_name,
                   inputs[diff.total.runs[BEFORE].count ? AFTER : BEFORE].path);
    }
    diff_free(&diff);
    return status;
}

int command_diff(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    struct request request = {
        {NAN, 0}, given[ALL] || given[JSON] ? UINT64_MAX : DEFAULT_TOP, given[ALL], given[JSON]};
    if (!read_percent(FAIL_ABOVE, given[FAIL_ABOVE], &request.gate.percent) ||
        !read_percent(MIN_SHARE, given[MIN_SHARE], &request.gate.least_share) ||
        !flag_number(&flags[TOP], given[TOP], 1, UINT32_MAX, &request.top))
        return EXIT_USAGE;
    if (!words[0] || !words[1] || words[2]) {
        refuse("name two captures or CSV files: the one before the change, then the one after");
        return EXIT_USAGE;
    }
    struct command_input inputs[DIFF_SIDES];
    int status = EXIT_USAGE;
    if (input_open(&inputs[BEFORE], words[BEFORE], selecting) == 0) {
        if (input_open(&inputs[AFTER], words[AFTER], selecting) == 0)
            status = compare(inputs, &request);
        input_close(&inputs[AFTER]);
    }
    input_close(&inputs[BEFORE]);
    return status;
}
