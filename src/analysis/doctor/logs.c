/* What the symptoms in logs mean. */
#include "analysis/doctor/space.h"
#include "analysis/doctor/symptoms.h"

#include <inttypes.h>

/* Those whose line says it all. */
static const struct {
    const char *id, *title, *fix;
} plain[SIGNS] = {
    [SIGN_SKIPPED_SAVE] =
        {"schedule-skips-save",
         "A custom schedule function left a cycle without RECORD_AND_SAVE, so "
         "on_trace_ready was not called",
         "Return RECORD_AND_SAVE for a cycle's last step. The raw data is kept: read it with "
         "cairn stats DIR."},
    [SIGN_STEP_AFTER_STOP] = {"step-after-stop", "prof.step() was called after the profiler had stopped",
                              "Move the loop inside the `with` block, or call prof.stop() after it."},
    [SIGN_DISK_FULL] = {"disk-full", "A file system was full",
                        "Free space, or choose another with --output=DIR. --storage-limit bounds a capture."},
    [SIGN_DEVICE_BUSY] = {"device-busy", "The device was being profiled already",
                          "Let the other profiler end first. A device serves one at a time."},
    [SIGN_STARTED_TWICE] = {"started-twice", "Profiling was started in two ways at once",
                            "Keep one of msprof, acl.json, PROFILING_MODE, aclprofInit and the framework's "
                            "profiler."},
    [SIGN_CHANNEL_REFUSED] = {"channel-refused", "The driver refused to start a profiling channel",
                              "End other profilers on the device, check that the driver's release suits "
                              "CANN's, and see asys health."},
};

/* found in ['/tmp', '/var/tmp', '/usr/tmp', '/the/working/directory'] */
static void tell_no_temporary(struct diagnoses *all, const char *where, const char *rest)
{
    enum { MOST = 16 };
    const char *tried[MOST + 1] = {0}, *const usual[] = {"/tmp", "/var/tmp", "/usr/tmp", NULL};
    size_t count = 0;
    const char *list = rest + strspn(rest, " \r\nfoundi");
    if (*list == '[')
        for (const char *at = list + 1;
             count < MOST && *(at += strspn(at, " ,\r\n")) && strchr("'\"", *at);) {
            const char *end = strchr(at + 1, *at);
            if (!end)
                break;
            tried[count++] = arena_text(&all->arena, "%.*s", (int)(end - at - 1), at + 1);
            at = end + 1;
        }
    diagnose_no_temporary(all, where, count ? tried : usual);
}

static uint64_t number_after(const char **text, const char *words)
{
    const char *at = strstr(*text, words);
    return at ? strtoull(at + strlen(words), (char **)text, 10) : 0;
}

/* 1-1 is invalid for model id 1. Please enter a valid iteration within 18-97. */
static void tell_iteration_gone(struct diagnoses *all, const char *where, const char *rest)
{
    uint64_t asked = number_after(&rest, ""), model = number_after(&rest, "model id");
    uint64_t first = number_after(&rest, "within"), last = number_after(&rest, "-");
    if (asked < first)
        add_diagnosis(all, SEVERITY_PROBLEM, "aged", where,
                      "Iteration %" PRIu64
                      " is gone: the storage limit or a full disk aged the first ones away",
                      asked);
    else
        add_diagnosis(all, SEVERITY_PROBLEM, "no-such-iteration", where,
                      "The export asked for iterations that the capture does not have");
    if (!last) {
        prescribe(all, "List them with msprof --query=on --output=CAPTURE");
        return;
    }
    add_evidence(all,
                 "Of model %" PRIu64 ", iterations %" PRIu64 "-%" PRIu64
                 " remain. cairn doctor CAPTURE says which are whole.",
                 model, first, last);
    prescribe(all, "msprof --export=on --output=CAPTURE --model-id=%" PRIu64 " --iteration-id=%" PRIu64,
              model, last);
}

/* The process's aclInit, if it follows `set_device`. */
static const struct symptom *late_init(const struct symptoms *log, const struct symptom *set_device)
{
    vec_each (init, &log->list)
        if (init->sign == SIGN_INIT && init->pid == set_device->pid)
            return init > set_device ? init : NULL;
    return NULL;
}

static void tell(struct diagnoses *all, const struct symptoms *log, const struct symptom *symptom,
                 const struct scheduling *run)
{
    const char *where = arena_text(&all->arena, "%s:%" PRIu64, log->name, symptom->line_number);
    switch (symptom->sign) {
    case SIGN_SET_DEVICE:
        add_diagnosis(all, SEVERITY_PROBLEM, "init-after-set-device", where,
                      "aclInit came after aclrtSetDevice, so CANN's collector gives no AI Core metrics");
        prescribe(all, "Call aclInit before aclrtSetDevice. Cairn's collector takes either order.");
        break;
    case SIGN_NO_TEMPORARY:
        tell_no_temporary(all, where, symptom->rest);
        break;
    case SIGN_ITERATION_GONE:
        tell_iteration_gone(all, where, symptom->rest);
        break;
    case SIGN_STOP_IN_WARMUP:
    case SIGN_STOP_IN_RECORD:
    case SIGN_STOP_IN_RECORD_AND_SAVE:
        diagnose_stop(all, where, STATE_WARMUP + symptom->sign - SIGN_STOP_IN_WARMUP, run);
        break;
    default:
        add_diagnosis(all, SEVERITY_PROBLEM, plain[symptom->sign].id, where, "%s",
                      plain[symptom->sign].title);
        prescribe(all, "%s", plain[symptom->sign].fix);
    }
    add_evidence(all, "> %s", symptom->line);
    if (symptom->sign == SIGN_SET_DEVICE)
        add_evidence(all, "> %s", late_init(log, symptom)->line);
}

void diagnose_logs(struct diagnoses *all, struct symptoms *const *logs, size_t count,
                   const struct scheduling *run)
{
    for (uint32_t sign = SIGN_SET_DEVICE; sign < SIGNS; sign++) {
        size_t seen = 0;
        for (size_t i = 0; i < count; i++)
            vec_each (symptom, &logs[i]->list)
                if (symptom->sign == sign && (sign != SIGN_SET_DEVICE || late_init(logs[i], symptom)) &&
                    !seen++)
                    tell(all, logs[i], symptom, run);
        if (seen > 1)
            add_evidence(all, "In all, %zu logs or processes say so.", seen);
    }
}
