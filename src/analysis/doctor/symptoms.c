#include "analysis/doctor/symptoms.h"

#include <ctype.h>

/* A message is read this far to either side of its words. */
enum { REACH = 1024, MOST_SYMPTOMS = 4096 };

/* `anchor` is searched for, and `rest` may be wrapped anywhere. They are the words of hicann/runtime, of
 * Ascend/msprof, of torch_npu and of Python's tempfile. A schedule warning's ending is left out, since
 * releases differ there. */
static const struct phrase {
    enum sign sign;
    const char *anchor, *rest;
} phrases[] = {
    {SIGN_INIT, "execute aclInit", ""},
    {SIGN_INIT, "Init profiling for", "AclJson"},
    {SIGN_SET_DEVICE, "execute aclrtSetDevice", ""},
    {SIGN_SET_DEVICE, "New device success", ""},
    {SIGN_SET_DEVICE, "ProfNotifySetDevice called", ", is open: 1"},
    {SIGN_NO_TEMPORARY, "No usable", "temporary directory"},
    {SIGN_ITERATION_GONE, "The exported", "iteration"},
    {SIGN_STOP_IN_WARMUP, "Stop profiler", "while current state is WARMUP"},
    {SIGN_STOP_IN_RECORD, "Stop profiler", "while current state is RECORD"},
    {SIGN_STOP_IN_RECORD_AND_SAVE, "Stop profiler", "while current state is RECORD_AND_SAVE"},
    {SIGN_SKIPPED_SAVE, "Incorrect schedule", ": WARMUP followed by"},
    {SIGN_SKIPPED_SAVE, "Incorrect schedule", ": RECORD followed by"},
    {SIGN_STEP_AFTER_STOP, "Profiler is stopped", ", step takes no effect"},
    {SIGN_DISK_FULL, "less than 20MB", ". Data will not be collected"},
    {SIGN_DISK_FULL, "No space left", "on device"},
    {SIGN_DISK_FULL, "Insufficient disk space", ""},
    {SIGN_DEVICE_BUSY, "is already", "running profiling"},
    {SIGN_DEVICE_BUSY, "is already", "in profiling"},
    {SIGN_DEVICE_BUSY, "is already", "running on device"},
    {SIGN_STARTED_TWICE, "Acl profiling", "is already inited"},
    {SIGN_STARTED_TWICE, "Profiling already", "inited"},
    {SIGN_CHANNEL_REFUSED, "Failed to start profiling", ""},
};

/* The end of `words` at `at`, or null. */
static const char *after_words(const char *at, const char *end, const char *words)
{
    for (; *words; words++) {
        if (*words == ' ')
            continue;
        while (at < end && isspace((unsigned char)*at))
            at++;
        if (at == end || *at++ != *words)
            return NULL;
    }
    return at < end && (isalpha((unsigned char)*at) || *at == '_') ? NULL : at;
}

static uint64_t count_lines(const char *from, const char *to)
{
    uint64_t count = 0;
    for (; from < to && (from = memchr(from, '\n', to - from)); from++)
        count++;
    return count;
}

/* From plog's MODULE(pid,process), whatever a launcher has put before it. */
static uint64_t pid_in(const char *line, const char *end)
{
    for (const char *at = line; (at = memchr(at, '(', end - at)); at++) {
        char *behind = NULL;
        uint64_t pid = strtoull(at + 1, &behind, 10);
        if (at > line && isupper((unsigned char)at[-1]) && *behind == ',')
            return pid;
    }
    return 0;
}

static bool is_wanted(const struct symptoms *log, enum sign sign, uint64_t pid)
{
    vec_each (symptom, &log->list)
        if (symptom->sign == sign && (symptom->pid == pid || sign > SIGN_SET_DEVICE))
            return false;
    return log->list.count < MOST_SYMPTOMS || sign > SIGN_SET_DEVICE;
}

static void see(struct symptoms *log, const struct phrase *phrase, const char *at, const char *end)
{
    const char *rest = after_words(at + strlen(phrase->anchor), MIN(end, at + REACH), phrase->rest);
    if (!rest)
        return;
    const char *line = at;
    while (line > log->window.items && at - line < REACH && line[-1] != '\n' && line[-1] != '\r' && line[-1])
        line--;
    uint64_t pid = pid_in(line, at), number = log->lines_gone + 1;
    if (!is_wanted(log, phrase->sign, pid))
        return;
    int ahead = (int)MIN(end - rest, REACH), width = (int)(rest - line);
    while (line + width < rest + ahead && !strchr("\r\n", line[width]))
        width++;
    vec_push(&log->list,
             {phrase->sign, pid, number + count_lines(log->window.items, at),
              arena_text(&log->arena, "%.*s", width, line), arena_text(&log->arena, "%.*s", ahead, rest)});
}

/* Sees the phrases that start before `limit`, in the order of the text, and drops what is behind. */
static void search(struct symptoms *log, size_t limit)
{
    vec_reserve(&log->window, 1);
    char *text = log->window.items, *end = text + log->window.count;
    *end = '\0';
    const char *next[COUNT_OF(phrases)];
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        next[i] = i && strcmp(phrases[i].anchor, phrases[i - 1].anchor) == 0
                      ? next[i - 1]
                      : strstr(text + log->searched, phrases[i].anchor);
    for (;;) {
        size_t first = 0;
        for (size_t i = 1; i < COUNT_OF(phrases); i++)
            if (next[i] && (!next[first] || next[i] < next[first]))
                first = i;
        if (!next[first] || next[first] >= text + limit)
            break;
        see(log, &phrases[first], next[first], end);
        next[first] = strstr(next[first] + 1, phrases[first].anchor);
    }
    size_t gone = limit - MIN(limit, REACH);
    log->lines_gone += count_lines(text, text + gone);
    memmove(text, text + gone, log->window.count -= gone);
    log->searched = limit - gone;
}

void symptoms_feed(struct symptoms *log, struct text piece)
{
    size_t start = log->window.count;
    vec_append(&log->window, piece.data, piece.size);
    char *end = log->window.items + log->window.count;
    for (char *at = log->window.items + start; (at = memchr(at, '\0', end - at));)
        *at = ' '; /* A log that was cut while its writer went on has a hole. */
    if (log->window.count > log->searched + (size_t)2 * REACH)
        search(log, log->window.count - (size_t)2 * REACH);
}

void symptoms_end(struct symptoms *log)
{
    search(log, log->window.count);
    vec_free(&log->window);
}

void symptoms_free(struct symptoms *log)
{
    vec_free(&log->list);
    arena_free(&log->arena);
}
