#include "collect/ledger.h"

#include "collect/files.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct line {
    struct line *next;
    uint64_t records;
    char stream[NAME_MAX + 1]; /* Empty in a note. */
    char text[512];
};

struct ledger {
    pthread_mutex_t lock;
    struct line *drops, *notes;
    bool simulated, changed;
    char path[PATH_MAX];
    char name[NAME_MAX + 1]; /* Of the capture, by which its rings are found even if it is renamed. */
};

struct ledger *ledger_new(const char *capture, bool simulated)
{
    struct ledger *ledger = malloc(sizeof *ledger);
    if (!ledger)
        return NULL;
    *ledger = (struct ledger){.lock = PTHREAD_MUTEX_INITIALIZER, .simulated = simulated, .changed = true};
    snprintf(ledger->name, sizeof ledger->name, "%s", basename(capture));
    if (format_path(ledger->path, "%s/" LEDGER_FILE, capture))
        return ledger;
    free(ledger);
    return NULL;
}

static struct ledger spoken = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct ledger *ledger_spoken(void)
{
    return &spoken;
}

static void add(struct ledger *ledger, struct line **list, const struct line *line)
{
    pthread_mutex_lock(&ledger->lock);
    while (*list && (strcmp((*list)->stream, line->stream) != 0 || strcmp((*list)->text, line->text) != 0))
        list = &(*list)->next;
    if (*list) {
        (*list)->records += line->records;
        ledger->changed |= line->records != 0;
    } else if ((*list = malloc(sizeof **list))) {
        **list = *line;
        ledger->changed = true;
        if (ledger == &spoken)
            fprintf(stderr, "mspti: %s%s%s\n", line->stream, *line->stream ? " lost records: " : "",
                    line->text);
    }
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_drop(struct ledger *ledger, const char *stream, const char *cause, uint64_t records)
{
    if (!records)
        return;
    struct line line = {.records = records};
    snprintf(line.stream, sizeof line.stream, "%s", stream);
    snprintf(line.text, sizeof line.text, "%s", cause);
    add(ledger, &ledger->drops, &line);
}

void ledger_note(struct ledger *ledger, const char *format, ...)
{
    struct line line = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    add(ledger, &ledger->notes, &line);
}

void ledger_print(FILE *out, const struct ledger *ledger)
{
    fputs("{\"version\":1,", out);
    print_json_member(out, "name", ledger->name);
    fprintf(out, "\"simulated\":%s,\"dropped\":[", ledger->simulated ? "true" : "false");
    for (const struct line *drop = ledger->drops; drop; drop = drop->next) {
        fputc('{', out);
        print_json_member(out, "stream", drop->stream);
        print_json_member(out, "cause", drop->text);
        fprintf(out, "\"records\":%" PRIu64 "}%s", drop->records, drop->next ? "," : "");
    }
    fputs("],\"notes\":[", out);
    for (const struct line *note = ledger->notes; note; note = note->next) {
        print_json_text(out, note->text);
        fputs(note->next ? "," : "", out);
    }
    fputs("]}\n", out);
}

bool ledger_save(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    struct draft draft;
    if (ledger->changed && draft_open(&draft)) {
        ledger_print(draft.out, ledger);
        ledger->changed = !draft_publish(&draft, ledger->path);
    }
    bool saved = !ledger->changed;
    pthread_mutex_unlock(&ledger->lock);
    return saved;
}

void ledger_copy_if_unsaved(struct ledger *ledger, char *text, size_t room)
{
    pthread_mutex_lock(&ledger->lock);
    text[0] = '\0';
    FILE *out = ledger->changed ? fmemopen(text, room, "w") : NULL;
    if (out) {
        ledger_print(out, ledger);
        fclose(out);
    }
    pthread_mutex_unlock(&ledger->lock);
}

static void free_lines(struct line *line)
{
    for (struct line *next; line; line = next) {
        next = line->next;
        free(line);
    }
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    if (!ledger_save(ledger)) {
        fprintf(stderr, "msprof: cannot write %s, which would say: ", ledger->path);
        ledger_print(stderr, ledger);
    }
    ledger_free(ledger);
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    free_lines(ledger->drops);
    free_lines(ledger->notes);
    free(ledger);
}
