#include "analysis/operators.h"
#include "base/print.h"
#include "base/staging.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/input.h"
#include "collect/storage.h"
#include "launch/launch.h"
#include "launch/vendor.h"
#include "sinks/kernel_sheet.h"
#include "sinks/receipt.h"

#include <fcntl.h>
#include <inttypes.h>

enum { WARMUP, GROUPS, TOP, OUTPUT, SIMULATE, COLLECTOR, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [WARMUP] = {"warmup", "N",
                .help = "Drop the first N launches of each shape (default: 5, or half if that is fewer)."},
    [GROUPS] = {"groups", "GROUP,...",
                .help = "Only these of msprof's --aic-metrics (default: all of the chip).", .is_list = true},
    [TOP] = {"top", "N", .help = "Show the metrics of the N shapes with most time (default: 3)."},
    [OUTPUT] = {"output", "DIR", .help = "Keep the captures here."},
    [SIMULATE] = {"simulate", "310|310p|910|310b|a2|a3|950", true, "a2",
                  "Run on a simulated device (default: a2)."},
    [COLLECTOR] = {"collector", "cairn|vendor", true, .help = "Who collects, as for msprof."},
    [JSON] = {"json", .help = "Print one JSON object."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn kernel [OPTION...] NAME -- PROGRAM [ARGUMENT...]\n\n"
    "Runs the program once for each group of AI Core metrics, and prints one sheet for a kernel: median\n"
    "and spread, the limiting pipe, bandwidths and conflicts. NAME is an operator's name or type, a\n"
    "kernel's name, or a part of one. The program's own output goes to stderr.",
    "  cairn kernel add_custom -- ./add_test\n"
    "  cairn kernel MatMul --warmup=20 --groups=PipeUtilization,Memory -- python3 bench.py",
};

struct reruns {
    struct kernel_study study;
    struct vendor_run vendor;
    VEC(const char *) groups; /* A null first one stands for the chip's usual group, and all others follow. */
    const struct chip *chip;
    bool is_simulated;
    /* Of the run in hand. */
    size_t at, captures;
    uint64_t launches;
    const char *seen; /* Operators that did run. */
};

static void note_operators(struct reruns *r, const struct profile *profile)
{
    enum { MOST = 10 };
    struct operator_groups groups = group_operators(profile, NULL, BY_TYPE);
    for (size_t i = 0; i < MIN(groups.all.count, MOST); i++)
        r->seen = arena_text(&r->study.arena, "%s%s%.*s", i ? r->seen : "", i ? ", " : "",
                             (int)groups.all.items[i].title.size, groups.all.items[i].title.data);
    operator_groups_free(&groups);
}

static void take_capture(const char *path, void *context)
{
    struct reruns *r = context;
    struct command_input input;
    if (input_open(&input, path, NULL) == 0 && input.profile.chip) {
        r->chip = input.profile.chip;
        r->is_simulated |= input.capture.simulated;
        r->captures++;
        const char *group = r->groups.items[r->at];
        r->launches += kernel_take(&r->study, &input.profile, group ? group : r->chip->default_group);
        if (!r->launches)
            note_operators(r, &input.profile);
    }
    input_close(&input);
}

static bool choose_settings(struct settings *settings, const char *group)
{
    struct refusal refusal;
    settings_init(settings, true);
    return ((!group || settings_set(settings, AIC_METRICS, group, &refusal)) &&
            settings_check(settings, &refusal)) ||
           refuse("%s", refusal.text);
}

static int collect(struct reruns *r, const struct settings *settings)
{
    struct vendor_run vendor = r->vendor;
    vendor.settings = settings;
    if (*vendor.program)
        return vendor_collect(&vendor, take_capture, r);
    struct launcher launch;
    int status = 1;
    if (launch_prepare(&launch, r->vendor.output, settings) &&
        launch_run_as(r->vendor.application, &(struct launch_way){.speaker = "cairn"}, &status)) {
        launch_each_capture(&launch, take_capture, r);
        storage_tidy(launch.output, launch.run_tag);
    }
    return status;
}

/* Figures from a run that failed or lacks the kernel could not be set beside the others, so those end it. */
static int run_once(struct reruns *r)
{
    const char *group = r->groups.items[r->at];
    struct settings settings;
    if (!choose_settings(&settings, group))
        return EXIT_USAGE;
    if (group)
        print_line(stderr, "cairn: run %zu of %zu, for %s", r->at + 1, r->groups.count, group);
    else
        print_line(stderr, "cairn: run 1, for the pipes");
    r->captures = r->launches = 0;
    int status = collect(r, &settings);
    if (status)
        print_line(stderr, "cairn: %s ended with status %d, so there is no sheet.", r->vendor.application[0],
                   status);
    else if (!r->captures)
        print_line(stderr, "cairn: nothing was captured. Collection starts when %s opens a device.",
                   r->vendor.application[0]);
    else if (!r->launches)
        print_line(stderr, "cairn: no kernel of this run matches \"%s\". %s%s.", r->study.wanted,
                   r->seen ? "Those with most time are " : "It ran none", r->seen ? r->seen : "");
    return status ? status : !r->launches;
}

/* A chip's other groups of pipes repeat its usual one. */
static void plan_other_groups(struct reruns *r)
{
    r->groups.items[0] = r->chip->default_group;
    for (const struct event_group *group = r->chip->groups; group->name; group++)
        if (!text_starts(text_of(group->name), "Pipe"))
            vec_push(&r->groups, group->name);
}

static int run_all(struct reruns *r)
{
    flush_answer();
    int own_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), status = 0;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (r->at = 0; !status && r->at < r->groups.count; r->at++) {
        status = run_once(r);
        if (!status && !r->groups.items[0])
            plan_other_groups(r);
    }
    dup2(own_output, STDOUT_FILENO);
    close(own_output);
    return status;
}

/* Refuses a wrong group before the first run. */
static int prepare(struct reruns *r, const char *const *given)
{
    struct settings settings;
    struct refusal refusal;
    if (!choose_settings(&settings, NULL))
        return EXIT_USAGE;
    r->vendor.settings = &settings;
    bool is_chosen = given[SIMULATE] || vendor_choose(&r->vendor, given[COLLECTOR]);
    r->vendor.settings = NULL;
    if (!is_chosen || (!*r->vendor.program && !launch_find_card(&settings, given[SIMULATE])))
        return 1;
    for (struct text rest = text_of(given[GROUPS] ? given[GROUPS] : ""); rest.size;) {
        struct text group = text_cut(&rest, ',');
        if (!choose_settings(&settings, arena_text(&r->study.arena, "%.*s", (int)group.size, group.data)))
            return EXIT_USAGE;
        if (!*r->vendor.program && !launch_can_collect(&settings, &refusal)) {
            refuse("%s", refusal.text);
            return EXIT_USAGE;
        }
        vec_push(&r->groups, arena_text(&r->study.arena, "%s", settings.metrics));
    }
    if (!r->groups.count)
        vec_push(&r->groups, NULL);
    return 0;
}

static int answer(struct reruns *r, bool as_json, size_t top)
{
    kernel_finish(&r->study);
    if (!r->study.variants.items[0].spread.count) {
        print_line(stderr,
                   "cairn: --warmup=%" PRId64
                   " drops every launch. Lower it, or launch the kernel more often.",
                   r->study.warmup);
        return 1;
    }
    struct sheet sheet = sheet_open(stdout, as_json);
    sheet_heading(&sheet, "%s on %s, from %zu run%s%s", r->study.wanted, r->chip->product, r->groups.count,
                  plural(r->groups.count),
                  r->is_simulated ? " (simulated device: the times are modelled, not measured)" : "");
    sheet_field(&sheet, "chip", SHOW_TEXT, sheet_string(r->chip->product));
    sheet_field(&sheet, "runs", SHOW_COUNT, sheet_number((double)r->groups.count));
    if (as_json) {
        sheet_member(&sheet, "simulated");
        fputs(r->is_simulated ? "true" : "false", stdout);
    }
    print_kernel(&sheet, &r->study, top);
    sheet_close(&sheet);
    return 0;
}

/* Without --output, the captures go to a directory that is removed however we end. */
static int run_in_place(struct reruns *r, const char *output)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    struct staging staging;
    int error = output ? 0 : staging_open(&staging, temporary, ".");
    char *place = output ? flag_path(output) : error ? NULL : staging_scratch(&staging);
    if (error)
        print_line(stderr, "cairn: cannot write to %s: %s. Choose another place with --output=DIR.",
                   temporary, strerror(-error));
    r->vendor.output = place;
    int status = error ? 1 : run_all(r);
    if (!output)
        staging_close(&staging);
    free(place);
    return status;
}

int command_kernel(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    /* Were NAME left out, the program would be taken for it and its first argument would be run. */
    int dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    const char *program = dashes < argc ? argv[dashes + 1] : NULL;
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
    uint64_t warmup = 0, top = 3;
    bool is_valid = flag_number(&flags[WARMUP], given[WARMUP], 0, UINT32_MAX, &warmup) &&
                    flag_number(&flags[TOP], given[TOP], 1, UINT32_MAX, &top);
    if (is_valid && (!words[0] || !*words[0] || !program || words[1] != program))
        is_valid = refuse("name a kernel and a program: cairn kernel NAME -- ./app");
    if (is_valid && given[SIMULATE] && flag_is(given[COLLECTOR], "vendor"))
        is_valid =
            refuse("the vendor's msprof needs a card, so --simulate does not go with --collector=vendor");
    if (!is_valid)
        return EXIT_USAGE;
    struct reruns r = {.study = {words[0], .warmup = given[WARMUP] ? (int64_t)warmup : -1},
                       .vendor = {.application = words + 1, .own_flags = (char *const[]){NULL}}};
    int status = prepare(&r, given);
    status = status ? status : run_in_place(&r, given[OUTPUT]);
    status = status ? status : answer(&r, given[JSON], top);
    vec_free(&r.groups);
    kernel_free(&r.study);
    return status;
}
