/* info.txt: the conclusion, and the vendor's six sections. */
#include "base/print.h"
#include "fault/report/analysis.h"

#include <inttypes.h>

static const struct {
    enum report_code code;
    const char *next;
} checks[CHECK_COUNT] = {
    [CHECK_CLEARING] = {REPORT_NOT_CLEARED, "Check how the framework built the graph."},
    [CHECK_ATOMIC] = {REPORT_ATOMIC_OVERFLOW, "Another task that ran at the time can cause the same report."},
    [CHECK_INPUTS] = {REPORT_BAD_INPUT, "Input data invalid: look at the operator that produced it."},
    [CHECK_ARGUMENTS] =
        {REPORT_ARGUMENTS_CHANGED,
         "Something overwrote the arguments: look for a write out of bounds with msSanitizer."},
    [CHECK_ADDRESSES] = {REPORT_BAD_ADDRESS, "Check how the framework or application keeps that memory."},
};

enum report_code conclude(struct analysis *analysis, const char **conclusion)
{
    for (size_t i = 0; i < CHECK_COUNT; i++)
        if (analysis->failed[i]) {
            *conclusion = arena_text(&analysis->arena, "%s %s", analysis->failed[i], checks[i].next);
            return checks[i].code;
        }
    enum outcome rerun = analysis->rerun.outcome;
    bool is_broken = analysis->sample.outcome == RUN_FAILED;
    if (rerun > RUN_FAILED)
        *conclusion = arena_text(&analysis->arena, "The kernel was not run again. %s", analysis->rerun.said);
    else if (is_broken)
        *conclusion = "The sample operator fails on this device: check the card, the driver and CANN.";
    else if (analysis->diagnosis.verdict == VERDICT_HARDWARE)
        *conclusion = rerun == RUN_FAILED
                          ? "The kernel fails again when run alone: try it on another card."
                          : "The kernel passes when run alone, as it can after a hardware fault.";
    else if (rerun == RUN_FAILED)
        *conclusion = "The kernel fails again when run alone: the cause is in it, its tiling or its inputs.";
    else
        *conclusion = "The kernel passes when run alone: suspect another kernel's write, or a race.";
    return rerun != RUN_PASSED ? REPORT_CASE_FAILED : is_broken ? REPORT_SAMPLE_FAILED : REPORT_NO_CAUSE;
}

static void put_text(FILE *out, const char *name, const char *text)
{
    print_line(out, "%-18s: %s", name, text ? text : "");
}

static void put_number(FILE *out, const char *name, int64_t number)
{
    char text[24] = "";
    if (number != UNSAID)
        snprintf(text, sizeof text, "%" PRId64, number);
    put_text(out, name, text);
}

static void put_lines(FILE *out, const lines *section)
{
    vec_each (line, section)
        print_line(out, "%s", *line);
}

static void put_basics(FILE *out, const struct analysis *analysis)
{
    const struct fault *fault = analysis->fault;
    fputs("\n***********************1. Basic information********************\n", out);
    put_text(out, "error time", fault->time);
    put_number(out, "device id", fault->device != UNSAID ? fault->device : fault->chip);
    fprintf(out, "%-18s: ", "core id");
    vec_each (core, &fault->cores)
        if (core->core != UNSAID)
            fprintf(out, "%s%" PRId64, core == fault->cores.items ? "" : ", ", core->core);
    fputc('\n', out);
    put_number(out, "task id", fault->task);
    put_number(out, "stream id", fault->stream);
    put_text(out, "node name", fault->kernel.node);
    put_text(out, "kernel name", fault->kernel.name ? fault->kernel.name : fault->kernel.binary);
    put_number(out, "flip num", fault->flip);
    put_text(out, "kernel file", analysis->object_file ? analysis->object_file : analysis->loaded_file);
    put_text(out, "json file", analysis->json_file);
    put_text(out, "cce file", analysis->source_file);
    put_number(out, "rts_block_dim", fault->kernel.block_dim);
    put_text(out, "binary name", fault->kernel.binary);
    put_text(out, "graph file", analysis->graph_file);
    put_number(out, "chip id", fault->chip);
    put_number(out, "die id", fault->die);
    put_text(out, "host", fault->host);
    put_number(out, "rank", fault->rank);
    put_number(out, "pid", fault->pid);
    print_line(out, "%-18s: %s:%" PRIu64, "log", fault->file ? fault->file : "", fault->line);
}

static void put_registers(FILE *out, const struct analysis *analysis)
{
    const struct fault *fault = analysis->fault;
    fputs("\n***********************2. AI Core DFX Register***********************\n", out);
    print_line(out, "AIC_ERROR        : %s", fault->error_code ? fault->error_code : "");
    vec_each (cause, &analysis->diagnosis.causes) {
        if (cause->bit != UNSAID || cause->code != UNSAID)
            fprintf(out, "%s %" PRId64 ": ", cause->bit != UNSAID ? "bit" : "code",
                    cause->bit != UNSAID ? cause->bit : cause->code);
        print_line(out, "%s%s%s", cause->unit ? cause->unit : "", cause->unit ? ": " : "", cause->text);
        if (cause->detail)
            print_line(out, "  %s", cause->detail);
    }
    if (analysis->diagnosis.status)
        put_text(out, "status", analysis->diagnosis.status);
    if (fault->assertion)
        put_text(out, "assertion", fault->assertion);
    if (fault->hardware)
        put_text(out, "hardware event", fault->hardware);
    vec_each (core, &fault->cores) {
        if (core->core != UNSAID)
            print_line(out, "core %" PRId64 ", error code %s", core->core, core->code ? core->code : "");
        vec_each (field, &core->fields)
            for (unsigned i = 0; i < field->count; i++)
                print_line(out, "  %-16s: 0x%" PRIx64, i ? "" : field->name, field->values[i]);
    }
}

static void put_place(FILE *out, const struct analysis *analysis)
{
    static const char *const counters[][2] = {{"start pc", "pc start"}, {"current pc", "current"}};
    const struct fault *fault = analysis->fault;
    fputs("\n***********************3. Operator Error Line Number************************\n", out);
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const struct field *field =
            fault->cores.count ? core_field(fault->cores.items, counters[i][1]) : NULL;
        if (field)
            fprintf(out, "%-18s: 0x%" PRIx64 "\n", counters[i][0], field->values[0]);
        else
            put_text(out, counters[i][0], NULL);
    }
    if (analysis->diagnosis.offset != UNSAID)
        fprintf(out, "%-18s: 0x%" PRIx64 "%s\n", "offset in kernel", analysis->diagnosis.offset,
                analysis->diagnosis.is_offset_exact ? "" : " (where the core stopped, past the fault)");
    put_lines(out, &analysis->place);
}

static void put_arguments(FILE *out, const char *title, const arguments *words)
{
    fprintf(out, "%s: [", title);
    vec_each (word, words)
        fprintf(out, "%s[0x%" PRIx64 "]", word == words->items ? "" : ",", *word);
    fputs("]\n", out);
}

static void put_runs(FILE *out, const struct analysis *analysis)
{
    enum outcome outcome = analysis->rerun.outcome;
    fputs(
        "\n********************6. Execution Result of the Single-Operator Test Case***********************\n",
        out);
    fprintf(out, "Single-operator test case %s.\n",
            outcome == RUN_PASSED   ? "executed successfully"
            : outcome == RUN_FAILED ? "failed to be executed"
                                    : "not executed");
    print_line(out, "%s", analysis->rerun.said);
    if (analysis->case_folder)
        print_line(out, "To build and run it: %s/run.sh [DEVICE]", analysis->case_folder);
    put_lines(out, &analysis->case_notes);
    if (analysis->sample.said)
        print_line(out, "Sample operator: %s", analysis->sample.said);
}

void write_info(FILE *out, const struct analysis *analysis, const char *conclusion)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    print_line(out, "%s: %s", diagnosis->title, diagnosis->summary);
    print_line(out, "%s", conclusion);
    for (size_t i = 0; i < CHECK_COUNT; i++)
        if (analysis->failed[i] && !strstr(conclusion, analysis->failed[i]))
            print_line(out, "Also: %s", analysis->failed[i]);
    print_line(out, "Software or hardware: %s. %s", verdict_name(diagnosis->verdict), diagnosis->reason);
    vec_each (advice, &diagnosis->advice)
        if (!analysis->has_dump || !strstr(*advice, "msaicerr -p")) /* That advice has been taken. */
            print_line(out, "- %s", *advice);
    put_basics(out, analysis);
    put_registers(out, analysis);
    put_place(out, analysis);
    fputs("\n****************4. Operator Input/Output Memory*******************\n", out);
    put_lines(out, &analysis->memory);
    put_arguments(out, "args before execution", &analysis->fault->kernel.before);
    put_arguments(out, "args after  execution", &analysis->fault->kernel.after);
    fputs("\n***********************5. Operator Dump File Parsing*************************\n", out);
    put_lines(out, &analysis->tensors);
    put_runs(out, analysis);
}
