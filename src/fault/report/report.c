#include "fault/report/report.h"

#include "base/file.h"
#include "base/print.h"
#include "base/text.h"
#include "fault/report/case.h"
#include "fault/report/output.h"
#include "fault/report/unpacking.h"
#include "fault/telling.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

/* Each takes a dump's conversion and a run on the device, and the ranks of a job tend to fault alike. */
enum { MOST_ANALYSED = 8 };

struct report {
    struct arena arena;
    struct inputs inputs;
    struct findings findings;
    const char *root;
    uint32_t device;
    lines summaries;
    struct run sample; /* Once it has said something, it has been tried. */
};

static const char *stamp_of(struct arena *arena, const struct tm *time)
{
    char text[32];
    strftime(text, sizeof text, "%Y%m%d%H%M%S", time);
    return arena_text(arena, "%s", text);
}

/* Whether `path`, which need not exist yet, is `folder` or lies in it. */
static bool is_inside(const char *path, const char *folder)
{
    char *outer = realpath(folder, NULL), *rest = formatted("%s%s", *path == '/' ? "/" : "./", path),
         *inner = NULL;
    while (!(inner = realpath(rest, NULL)) && strrchr(rest, '/'))
        *strrchr(rest, '/') = '\0';
    size_t size = outer ? strlen(outer) : 0;
    bool inside = outer && inner && strncmp(inner, outer, size) == 0 && (!inner[size] || inner[size] == '/');
    free(outer);
    free(inner);
    free(rest);
    return inside;
}

/* Takes the first second from now that no other report has. Returns 0 or a negative errno. */
static int make_root(struct report *report, const char *output)
{
    int error = make_directories(output, 0777);
    if (error)
        return error;
    char *parent = realpath(output, NULL);
    if (!parent)
        return -errno;
    error = -EEXIST;
    for (time_t second = time(NULL); error == -EEXIST; second++) {
        struct tm local;
        report->root = arena_text(&report->arena, "%s/info_%s", parent,
                                  stamp_of(&report->arena, localtime_r(&second, &local)));
        error = mkdir(report->root, FOLDER_MODE) == 0 ? 0 : -errno;
    }
    free(parent);
    return error;
}

static void rerun(struct report *report, struct analysis *analysis)
{
    write_case(analysis);
    if (!analysis->case_folder)
        return;
    analysis->rerun = run_case(&analysis->arena, analysis->case_folder, report->device);
    if (analysis->rerun.outcome > RUN_FAILED)
        return;
    if (!report->sample.said) {
        const char *folder = arena_text(&report->arena, "%s/sample_op", report->root);
        write_sample(&report->findings, &report->arena, folder);
        report->sample = run_case(&report->arena, folder, report->device);
    }
    analysis->sample = report->sample;
}

static void analysis_free(struct analysis *analysis)
{
    if (analysis->dump_file)
        dump_close(&analysis->dump);
    json_decref(analysis->json);
    diagnosis_free(&analysis->diagnosis);
    vec_free(&analysis->logs);
    vec_free(&analysis->place);
    vec_free(&analysis->memory);
    vec_free(&analysis->tensors);
    vec_free(&analysis->case_notes);
    arena_free(&analysis->arena);
}

static enum report_code analyse(struct report *report, const struct fault *fault,
                                const struct input_file *dump)
{
    struct analysis analysis = {.inputs = &report->inputs,
                                .fault = fault,
                                .root = report->root,
                                .findings = &report->findings,
                                .dump_file = dump,
                                .rerun.outcome = RUN_IMPOSSIBLE,
                                .sample.outcome = RUN_IMPOSSIBLE};
    struct tm time;
    time_t second = fault->microseconds / 1000000;
    bool has_time = fault->microseconds != UNSAID && gmtime_r(&second, &time);
    analysis.folder = arena_text(&analysis.arena, "%s/aicerror_%zu_%s", report->root, report->summaries.count,
                                 has_time ? stamp_of(&analysis.arena, &time) : "unknown");
    const char *path = arena_text(&analysis.arena, "%s/info.txt", analysis.folder), *conclusion = NULL;
    FILE *out = create_text(&report->findings, path);

    diagnose(fault, &analysis.diagnosis);
    gather_evidence(&analysis);
    locate_instruction(&analysis);
    check_tensors(&analysis);
    check_memory(&analysis);
    check_accumulation(&analysis);
    rerun(report, &analysis);
    enum report_code code = conclude(&analysis, &conclusion);
    if (out) {
        write_info(out, &analysis, conclusion);
        close_text(&report->findings, out, path);
    }

    const char *kernel = fault->kernel.name ? fault->kernel.name : "not named";
    add_line(report, summaries, "%s   kernel=%s   %s", basename(analysis.folder), kernel, conclusion);
    print_line(stdout, "%s: %s", analysis.diagnosis.title, analysis.diagnosis.summary);
    print_line(stdout, "  Kernel: %s", kernel);
    print_line(stdout, "  %s", conclusion);
    print_line(stdout, "  %s", path);
    analysis_free(&analysis);
    return code;
}

/* The first AI Core Error, and each later one that has a dump of its own. The first gives the code. */
static enum report_code analyse_all(struct report *report)
{
    enum report_code code = REPORT_NO_ERROR;
    const struct input_file *dumps[MOST_ANALYSED] = {0};
    vec_each (fault, &report->inputs.faults.list) {
        size_t count = report->summaries.count;
        if (!is_core_fault(fault) || (count && fault->is_stale))
            continue;
        const struct input_file *dump = find_dump(&report->inputs, fault);
        for (size_t i = 0; i < count; i++)
            dump = dump == dumps[i] ? NULL : dump;
        if (count && !dump)
            continue;
        if (count == MOST_ANALYSED) {
            add_note(&report->findings, "only the first %d faults were analysed; README.txt lists the rest",
                     MOST_ANALYSED);
            break;
        }
        dumps[count] = dump;
        enum report_code own = analyse(report, fault, dump);
        code = count ? code : own;
    }
    return code;
}

static void put_summary(FILE *out, const struct report *report)
{
    vec_each (summary, &report->summaries)
        print_line(out, "%s", *summary);
    fputs(report->summaries.count ? "\n" : "The logs hold no AI Core Error.\n\n", out);
    tell_text(out, &report->inputs.faults);
}

static void put_findings(FILE *out, const struct findings *findings)
{
    vec_each (loss, &findings->losses)
        print_line(out, "msaicerr: %s: %s; %s", loss->file, loss->cause, loss->effect);
    vec_each (note, &findings->notes)
        print_line(out, "msaicerr: %s", *note);
}

static void put_details(FILE *out, const struct report *report)
{
    fprintf(out, "Read %" PRIu64 " bytes in %" PRIu64 " log%s.\n", report->inputs.log_bytes,
            report->inputs.logs, plural(report->inputs.logs));
    put_findings(out, &report->inputs.faults.findings);
    put_findings(out, &report->findings);
}

static void write_text(struct report *report, const char *name, void (*put)(FILE *, const struct report *))
{
    const char *path = arena_text(&report->arena, "%s/%s", report->root, name);
    FILE *out = create_text(&report->findings, path);
    if (!out)
        return;
    put(out, report);
    close_text(&report->findings, out, path);
}

static enum report_code write_all(struct report *report, const char *path, const char *output)
{
    if (is_inside(output, path)) {
        print_line(stderr,
                   "msaicerr: the report would be written into %s; name a folder outside it with -out", path);
        return REPORT_BAD_PATH;
    }
    if (!inputs_read(&report->inputs, &path, 1)) {
        print_line(stderr, "msaicerr: %s", report->inputs.refusal);
        return REPORT_BAD_PATH;
    }
    int error = make_root(report, output);
    if (error) {
        print_line(stderr, "msaicerr: cannot write to %s: %s", output, strerror(-error));
        return REPORT_BAD_PATH;
    }
    unpack_inputs(&report->inputs, path, arena_text(&report->arena, "%s/unpacked", report->root),
                  &report->findings);
    enum report_code code = analyse_all(report);
    if (code == REPORT_NO_ERROR) {
        write_text(report, "aicerror/info.txt", put_summary);
        put_summary(stdout, report);
    } else {
        put_findings(stderr, &report->inputs.faults.findings);
    }
    write_text(report, "README.txt", put_summary);
    write_text(report, "debug_info.txt", put_details);
    put_findings(stderr, &report->findings);
    print_line(stdout, "The report is in %s", report->root);
    /* Success must not hide a file that is missing from the report. */
    return report->findings.losses.count && code == REPORT_NO_CAUSE ? REPORT_BAD_PATH : code;
}

enum report_code report_write(const char *path, const char *output, uint32_t device)
{
    struct report report = {.device = device};
    enum report_code code = write_all(&report, path, output);
    inputs_free(&report.inputs);
    findings_free(&report.findings);
    vec_free(&report.summaries);
    arena_free(&report.arena);
    return code;
}

enum report_code report_check_device(uint32_t device)
{
    static const enum report_code codes[] = {[RUN_PASSED] = REPORT_NO_CAUSE,
                                             [RUN_FAILED] = REPORT_SAMPLE_FAILED,
                                             [RUN_IMPOSSIBLE] = REPORT_BAD_PATH,
                                             [RUN_NO_DEVICE] = REPORT_BAD_DEVICE};
    struct arena arena = {0};
    struct findings findings = {0};
    const char *temporary = getenv("TMPDIR");
    char *folder =
        arena_text(&arena, "%s/msaicerr-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    struct run run = {RUN_IMPOSSIBLE, NULL};
    if (mkdtemp(folder)) {
        write_sample(&findings, &arena, folder);
        put_findings(stderr, &findings);
        run = run_case(&arena, folder, device);
        if (run.outcome == RUN_PASSED)
            print_line(stdout, "The sample operator runs on device %" PRIu32 ". %s", device, run.said);
        else
            print_line(stderr, "msaicerr: the sample operator %s. %s See %s/run.log",
                       run.outcome == RUN_FAILED ? "failed" : "was not run", run.said, folder);
        if (run.outcome == RUN_PASSED)
            remove_tree(folder);
    } else {
        print_line(stderr, "msaicerr: cannot make %s: %s", folder, strerror(errno));
    }
    findings_free(&findings);
    arena_free(&arena);
    return codes[run.outcome];
}
