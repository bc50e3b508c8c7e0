#include "base/findings.h"

#include <stdarg.h>
#include <stdio.h>

static const char *kept(struct findings *findings, const char *text)
{
    return arena_copy(&findings->arena, text, strlen(text) + 1);
}

void add_loss(struct findings *findings, const char *file, uint64_t records, const char *effect,
              const char *cause, ...)
{
    if (!records)
        return;
    va_list arguments;
    va_start(arguments, cause);
    char *text = formatted_list(cause, arguments);
    va_end(arguments);
    vec_push(&findings->losses,
             {kept(findings, file), kept(findings, text), kept(findings, effect), .records = records});
    free(text);
}

void add_absence(struct findings *findings, const char *report, const char *reason)
{
    vec_push(&findings->absences, {kept(findings, report), kept(findings, reason)});
}

void add_note(struct findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    vec_push(&findings->notes, kept(findings, text));
    free(text);
}

void findings_take(struct findings *findings, struct findings *from)
{
    vec_each (loss, &from->losses) {
        add_loss(findings, loss->file, loss->records, loss->effect, "%s", loss->cause);
        vec_last(&findings->losses)->presumed = loss->presumed;
    }
    vec_each (absence, &from->absences)
        add_absence(findings, absence->report, absence->reason);
    vec_each (note, &from->notes)
        add_note(findings, "%s", *note);
    findings_free(from);
}

void findings_free(struct findings *findings)
{
    vec_free(&findings->losses);
    vec_free(&findings->absences);
    vec_free(&findings->notes);
    arena_free(&findings->arena);
}
