#include "cli/cairn/doctor_inputs.h"

#include "analysis/doctor/captures.h"
#include "analysis/doctor/machine.h"
#include "analysis/doctor/symptoms.h"
#include "analysis/doctor/torch.h"
#include "base/print.h"
#include "cli/cairn/input_torch.h"
#include "fault/inputs/inputs.h"
#include "fault/machine/cards.h"
#include "launch/cann.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>

void examine_machine(struct diagnoses *all)
{
    struct cann cann;
    cann_find(&cann);
    struct cards *cards = cards_read(ALL_DEVICES);
    struct machine_facts facts = {cann.home, cann.version, cann_is_known(&cann) ? NULL : CANN_KNOWN_VERSIONS,
                                  .driver_trouble = cards->trouble};
    for (const struct card *card = cards->list; card < cards->list + cards->count; card++) {
        int64_t health = card->readings[READ_HEALTH];
        vec_push(&facts.cards,
                 {card->id, card->chip, card->is_finished, health != UNSAID && health != HEALTH_GOOD});
    }
    diagnose_machine(all, &facts);
    vec_free(&facts.cards);
    cards_free(cards);
}

struct logs {
    pthread_mutex_t lock;
    VEC(struct symptoms *) list;
};

static void *begin_log(void *context, const char *path)
{
    struct logs *logs = context;
    struct symptoms *log = zeroed(1, sizeof *log);
    log->name = path;
    pthread_mutex_lock(&logs->lock);
    vec_push(&logs->list, log);
    pthread_mutex_unlock(&logs->lock);
    return log;
}

static void feed_log(void *log, struct text piece)
{
    symptoms_feed(log, piece);
}

static void end_log(void *log)
{
    symptoms_end(log);
}

static int by_name(const void *a, const void *b)
{
    return strverscmp((*(struct symptoms *const *)a)->name, (*(struct symptoms *const *)b)->name);
}

static bool is_plain_file(const struct inputs *inputs, const char *path)
{
    vec_each (file, &inputs->files)
        if (strcmp(file->path, path) == 0)
            return file->kind != INPUT_OTHER || strcmp(path, "-") == 0;
    return false;
}

/* Returns how many there are. */
static size_t examine_captures(struct diagnoses *all, const char *path)
{
    char *around = may_be_archive(path) ? NULL : capture_around(path);
    struct sources sources;
    sources_find(&sources, around ? around : path, NULL, NULL);
    size_t count = sources.search.captures.count;
    vec_each (found, &sources.search.captures) {
        struct source source;
        struct capture capture;
        struct findings findings = {0};
        struct profile profile;
        struct torch_directory torch;
        source_begin(&source, &sources, *found);
        source_open(&source, &capture, &findings);
        profile_load(&profile, &capture, &findings);
        load_torch_around(&profile, *found, &torch, &findings);
        diagnose_capture(all, &profile, &findings, sources.is_archive ? path : source.title);
        profile_free(&profile);
        torch_directory_close(&torch);
        capture_close(&capture);
        findings_free(&findings);
        source_end(&source);
    }
    /* A compressed log is no archive of captures, and that is no fault. */
    sources_close(&sources, sources.is_archive && !sources.unpacked.top);
    free(around);
    return count;
}

/* A schedule that the user gave stands. */
static size_t examine_schedules(struct diagnoses *all, const struct inputs *inputs, struct scheduling *run)
{
    size_t count = 0;
    vec_each (file, &inputs->files) {
        if (fnmatch("profiler_info*.json", file->name, 0) != 0)
            continue;
        diagnose_torch_directory(all, file->path);
        struct scheduling own = {.has_steps = run->has_steps, .steps = run->steps};
        own.is_known = schedule_load(file->path, &own.schedule, &own.is_absent);
        if (own.is_known)
            diagnose_recorded_steps(all, file->path, &own.schedule);
        if (!run->is_known)
            *run = own;
        count++;
    }
    return count;
}

static void tell_of_logs(struct diagnoses *all, const struct inputs *inputs, char *const *words)
{
    if (inputs->faults.list.count) {
        add_diagnosis(all, SEVERITY_PROBLEM, "program-failed", NULL,
                      "The logs report a fault, which may have cut the profile short");
        const char *command = "cairn explain";
        for (char *const *word = words; *word; word++)
            command = arena_text(&all->arena, "%s %s", command, shell_word(all, *word));
        prescribe(all, "%s", command);
    }
    vec_each (loss, &inputs->faults.findings.losses) {
        add_diagnosis(all, SEVERITY_NOTE, "not-read", loss->file, "A file was not read to its end");
        add_evidence(all, "%s", loss->cause);
    }
}

/* Returns whether there are any. */
static bool tell_of_loose_slices(struct diagnoses *all, const struct inputs *inputs)
{
    vec_each (file, &inputs->files)
        if (fnmatch("*.slice_[0-9]*", file->name, 0) == 0) {
            add_diagnosis(all, SEVERITY_PROBLEM, "loose-slices", file->path,
                          "Raw profiling data lies outside a capture");
            add_evidence(all,
                         "Without the metadata in host/ and device_N/, its chip and clocks are unknown.");
            prescribe(all, "Copy the whole PROF_* directory, or make one file of it with cairn pack.");
            return true;
        }
    return false;
}

bool examine_paths(struct diagnoses *all, char *const *words, struct scheduling run)
{
    size_t count = 0, captures = 0;
    while (words[count])
        count++;
    struct logs logs = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct inputs inputs;
    bool is_read = inputs_read_tapped(&inputs, (const char *const *)words, count,
                                      &(struct log_tap){begin_log, feed_log, end_log, &logs});
    if (!is_read)
        print_line(stderr, "%s: %s", program_invocation_short_name, inputs.refusal);
    for (size_t i = 0; is_read && i < count; i++)
        captures += is_plain_file(&inputs, words[i]) ? 0 : examine_captures(all, words[i]);
    size_t schedules = examine_schedules(all, &inputs, &run);
    if (logs.list.count)
        qsort(logs.list.items, logs.list.count, sizeof(void *), by_name);
    diagnose_logs(all, logs.list.items, logs.list.count, &run);
    tell_of_logs(all, &inputs, words);
    if (run.is_known && (run.has_steps || !all->list.count))
        diagnose_schedule(all, &run);
    bool has_slices = is_read && !captures && tell_of_loose_slices(all, &inputs);
    if (is_read && !captures && !has_slices && !schedules && !logs.list.count) {
        add_diagnosis(all, SEVERITY_PROBLEM, "nothing-there", count == 1 ? words[0] : NULL,
                      "There is neither a capture nor a log");
        add_evidence(all, "No capture is made if the program never opens a device, or if PyTorch's loop ends "
                          "before its schedule records.");
        prescribe(all, "Check the output path, and give cairn doctor the console's text and ~/ascend/log.");
    } else if (!all->list.count) {
        add_diagnosis(all, SEVERITY_OK, "logs", NULL, "No known cause of a failed profile is in %zu log%s",
                      logs.list.count, plural(logs.list.count));
        add_evidence(all, "The order of aclInit and aclrtSetDevice is logged only with "
                          "ASCEND_GLOBAL_LOG_LEVEL=1 or 0.");
    }
    vec_each (log, &logs.list) {
        symptoms_free(*log);
        free(*log);
    }
    vec_free(&logs.list);
    inputs_free(&inputs);
    return is_read;
}
