#include "cli/cairn/commands.h"
#include "cli/cairn/doctor_inputs.h"
#include "cli/flags.h"
#include "sinks/sheet.h"

#include <jansson.h>
#include <unistd.h>

enum { SCHEDULE, STEPS, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [SCHEDULE] = {"schedule", "SCHEDULE", .is_list = true,
                  .help = "The arguments of torch_npu.profiler.schedule(), as wait=1,warmup=1,active=2."},
    [STEPS] = {"steps", "N", .help = "How often the loop calls prof.step()."},
    [JSON] = {"json", .help = "Print {\"diagnoses\": [...]}, problems first."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn doctor [OPTIONS] [CAPTURE|LOG|DIR|ARCHIVE|-]...\n\n"
    "Says why profiling failed or came out empty, and the fix. With no argument it checks this machine.\n"
    "The exit status is 1 if it finds a problem, and 2 if it cannot read its input.",
    "  cairn doctor\n"
    "  cairn doctor prof/ train.log ~/ascend/log\n"
    "  cairn doctor --schedule skip_first=1,wait=0,warmup=0,active=2 --steps 1",
};

static bool read_scheduling(const char *const *given, bool has_paths, struct scheduling *run)
{
    *run = (struct scheduling){.is_known = given[SCHEDULE] != NULL, .has_steps = given[STEPS] != NULL};
    if (run->has_steps && !run->is_known && !has_paths)
        return refuse("--steps needs --schedule, or a PyTorch capture that has one");
    char *fault = run->is_known ? schedule_parse(given[SCHEDULE], &run->schedule) : NULL;
    bool is_valid = !fault || refuse("--schedule: %s", fault);
    free(fault);
    return is_valid && flag_number(&flags[STEPS], given[STEPS], 0, MOST_STEPS, &run->steps);
}

static json_t *as_json(const struct diagnosis *diagnosis)
{
    static const char *const severities[SEVERITIES] = {"problem", "note", "ok"};
    json_t *evidence = json_array();
    vec_each (line, &diagnosis->evidence)
        json_array_append_new(evidence, json_string(*line));
    return json_pack("{ss ss ss? ss so ss?}", "severity", severities[diagnosis->severity], "id",
                     diagnosis->id, "where", diagnosis->where, "title", diagnosis->title, "evidence",
                     evidence, "fix", diagnosis->fix);
}

static void print_diagnosis(struct sheet *sheet, const struct diagnosis *diagnosis)
{
    static const char *const labels[SEVERITIES] = {"Problem", "Note", "OK"};
    sheet_heading(sheet, "%s: %s.", labels[diagnosis->severity], diagnosis->title);
    if (diagnosis->where)
        sheet_note(sheet, "  In %s", diagnosis->where);
    vec_each (line, &diagnosis->evidence)
        sheet_line(sheet, "  %s", *line);
    if (diagnosis->fix)
        sheet_line(sheet, "  Fix: %s", diagnosis->fix);
}

static void print_diagnoses(const struct diagnoses *all, bool is_json)
{
    struct sheet sheet = sheet_open(stdout, is_json);
    json_t *list = json_array();
    for (enum severity severity = 0; severity < SEVERITIES; severity++)
        vec_each (diagnosis, &all->list)
            if (diagnosis->severity == severity) {
                json_array_append_new(list, as_json(diagnosis));
                print_diagnosis(&sheet, diagnosis);
            }
    if (is_json) {
        sheet_member(&sheet, "diagnoses");
        json_dumpf(list, sheet.out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    }
    json_decref(list);
    sheet_close(&sheet);
}

int command_doctor(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
    struct scheduling run;
    if (!read_scheduling(given, words[0] != NULL, &run))
        return EXIT_USAGE;
    if (flag_is(words[0], "-") && isatty(STDIN_FILENO))
        fputs("Paste the messages, then press Ctrl-D on an empty line.\n", stderr);
    struct diagnoses all = {0};
    bool is_read = true;
    if (words[0])
        is_read = examine_paths(&all, words, run);
    else if (run.is_known)
        diagnose_schedule(&all, &run);
    else
        examine_machine(&all);
    if (is_read)
        print_diagnoses(&all, given[JSON] != NULL);
    int status = is_read ? count_diagnoses(&all, SEVERITY_PROBLEM) > 0 : EXIT_USAGE;
    diagnoses_free(&all);
    return status;
}
