/* What was found, what is missing or left out, and whether the task must run again. */
#include "fault/bundle/gathering.h"

#include <inttypes.h>

enum { MOST_LISTED = 20 };

static const char *const titles[PARTS] = {
    [PART_LOGS] = "CANN logs",        [PART_TRACES] = "Traces",
    [PART_DUMPS] = "Exception dumps", [PART_KERNELS] = "Kernel files",
    [PART_GRAPHS] = "Graphs",         [PART_DEVICE] = "Device logs",
    [PART_HOST] = "Host files",       [PART_MACHINE] = "Versions, health",
};

PRINTF_LIKE(2) static void say(bytes *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *words = formatted_list(format, values);
    va_end(values);
    vec_append(text, words, strlen(words));
    free(words);
}

static void say_tally(bytes *text, struct tally tally)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)tally.bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1000;
    say(text, "%" PRIu64 " file%s, %.3g %s", tally.files, plural(tally.files), size, units[unit]);
}

static void say_choice(struct gathering *g, bytes *text)
{
    if (g->faults.count) {
        const struct fault *first = g->faults.items[0];
        say(text, "Fault: %s", class_name(first->class));
        if (first->kernel.name)
            say(text, " in %s", first->kernel.name);
        if (first->pid != UNSAID)
            say(text, ", process %" PRId64, first->pid);
        if (first->microseconds > 0)
            say(text, ", at %s", log_clock_text(&g->arena, first->microseconds));
        if (g->faults.count > 1)
            say(text, ", and %zu later", g->faults.count - 1);
        say(text, "\n");
    } else {
        say(text, "No fault was found in the logs.\n");
    }
    if (g->is_around)
        say(text, "Taken: %zu process%s, from %s to %s, around the latest %s\n", g->processes.count,
            g->processes.count == 1 ? "" : "es", log_clock_text(&g->arena, g->from),
            log_clock_text(&g->arena, g->to), g->faults.count ? "fault" : "line");
}

static void say_parts(const struct gathering *g, const struct tally found[PARTS], bytes *text)
{
    bool has_left_out = false;
    say(text, "\n");
    for (size_t part = 0; part < PARTS; part++) {
        say(text, "  %-9s%-18s", found[part].files ? "found" : "missing", titles[part]);
        if (found[part].files)
            say_tally(text, found[part]);
        else
            say(text, "%s",
                g->left_out[part].files ? "none of the chosen time and processes" : g->absence[part]);
        if (g->left_out[part].files) {
            say(text, "; left out: ");
            say_tally(text, g->left_out[part]);
            has_left_out = true;
        }
        say(text, "\n");
    }
    say(text, "\n");
    if (has_left_out)
        say(text,
            "What is left out is of other times or processes. `asys collect --all` takes everything, and "
            "--since and --pid choose.\n");
}

static void say_findings(const struct gathering *g, bytes *text)
{
    size_t count = 0;
    vec_each (entry, &g->entries)
        if (entry->failure && count++ < MOST_LISTED)
            say(text, "Not copied whole: %s: %s.\n", entry->source.path, entry->failure);
    vec_each (note, &g->findings.notes)
        if (count++ < MOST_LISTED)
            say(text, "%s\n", *note);
    vec_each (absence, &g->findings.absences)
        if (count++ < MOST_LISTED)
            say(text, "%s: %s\n", absence->report, absence->reason);
    vec_each (loss, &g->findings.losses)
        if (count++ < MOST_LISTED)
            say(text, "%s: %s\n", loss->file, loss->cause);
    if (count > MOST_LISTED)
        say(text, "And %zu more such remarks.\n", count - MOST_LISTED);
}

/* PyTorch, MindSpore and TensorFlow run under these names, which the kernel cuts at 15 bytes. */
static bool is_framework(const char *program)
{
    static const char *const names[] = {"python", "pt_",  "torchrun", "msrun",
                                        "ray",    "vllm", "sglang",   "deepspeed"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncasecmp(program, names[i], strlen(names[i])) == 0)
            return true;
    return text_ends(text_of(program), ".py");
}

/* Null if none is needed. */
static const char *reason_to_rerun(const struct gathering *g, const struct tally found[PARTS])
{
    const struct fault *first = g->faults.count ? g->faults.items[0] : NULL;
    if (!found[PART_LOGS].files)
        return "there are no logs. If they are elsewhere, set ASCEND_PROCESS_LOG_PATH and collect again";
    if (!first || !is_core_fault(first))
        return NULL;
    if (!first->cores.count && !first->kernel.name)
        return "only the fault's status is left, so its first lines have rotated away";
    if (found[PART_DUMPS].files || (g->program && is_framework(g->program)))
        return NULL;
    if (first->kernel.dump)
        return "the dump that the log names is gone, unless --task_dir finds it";
    return g->program ? "there is no dump, and offline inference, single operators and graph building write "
                        "none unless asked"
                      : "there is no dump. (For a PyTorch, MindSpore or TensorFlow job these logs will do)";
}

static void say_launch(const struct gathering *g, bytes *text)
{
    say(text, "  asys launch --task='");
    for (const char *at = g->request->task ? g->request->task->command : "YOUR COMMAND"; *at; at++)
        say(text, "%.*s", *at == '\'' ? 4 : 1, *at == '\'' ? "'\\''" : at);
    say(text, "'\n");
}

static void say_rerun(const struct gathering *g, const struct tally found[PARTS], bytes *text)
{
    const char *reason = reason_to_rerun(g, found);
    bool lacks_dump = g->faults.count && is_core_fault(g->faults.items[0]) && !found[PART_DUMPS].files;
    if (!g->request->task && !found[PART_LOGS].files && g->left_out[PART_LOGS].files) {
        say(text, "No rerun is needed yet: there are logs, but --since or --pid chose none. Collect again "
                  "without them.\n");
        return;
    }
    if (g->request->task && (reason || lacks_dump)) {
        say(text,
            "A rerun is needed only if the task sets CANN's log or dump variables itself: take those out, "
            "and run\n");
        say_launch(g, text);
    } else if (reason) {
        say(text, "A rerun is needed: %s. Run\n", reason);
        say_launch(g, text);
    } else if (!g->faults.count && !g->request->task) {
        say(text, "No rerun is needed, unless the task did fail and its logs have rotated away. Then run\n");
        say_launch(g, text);
    } else {
        say(text, "No rerun is needed.\n");
    }
    if (!g->request->task && (reason || lacks_dump))
        say(text,
            "`launch` sets NPU_COLLECT_PATH, which slows a job. To get the next fault's tensors without it, "
            "set\nASCEND_DUMP_SCENE=aic_err_brief_dump (dump_scene in acl.json), which costs about 1%% and "
            "can stay on.\n");
}

void write_checklist(struct gathering *g, bytes *text)
{
    struct tally found[PARTS] = {0};
    vec_each (entry, &g->entries) {
        found[entry->part].files += !entry->failure;
        found[entry->part].bytes += entry->failure ? 0 : entry->source.status.st_size;
    }
    say_choice(g, text);
    say_parts(g, found, text);
    say_findings(g, text);
    say_rerun(g, found, text);
}
