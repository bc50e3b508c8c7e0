#include "analysis/doctor/diagnosis.h"

#include "base/utf8.h"

/* Logs and paths may hold any bytes, and JSON may not. */
static const char *kept(struct diagnoses *all, char *text)
{
    bytes valid = {0};
    append_utf8(&valid, text_of(text));
    vec_push(&valid, '\0');
    const char *copy = arena_copy(&all->arena, valid.items, valid.count);
    vec_free(&valid);
    free(text);
    return copy;
}

void add_diagnosis(struct diagnoses *all, enum severity severity, const char *id, const char *where,
                   const char *title, ...)
{
    va_list arguments;
    va_start(arguments, title);
    vec_push(&all->list, {severity, id, where ? kept(all, formatted("%s", where)) : NULL,
                          .title = kept(all, formatted_list(title, arguments))});
    va_end(arguments);
}

void add_evidence(struct diagnoses *all, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&vec_last(&all->list)->evidence, kept(all, formatted_list(format, arguments)));
    va_end(arguments);
}

void prescribe(struct diagnoses *all, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_last(&all->list)->fix = kept(all, formatted_list(format, arguments));
    va_end(arguments);
}

size_t count_diagnoses(const struct diagnoses *all, enum severity severity)
{
    size_t count = 0;
    vec_each (diagnosis, &all->list)
        count += diagnosis->severity == severity;
    return count;
}

const char *shell_word(struct diagnoses *all, const char *word)
{
    if (!word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./")])
        return word;
    bytes quoted = {0};
    for (const char *c = word; *c; c++)
        vec_append(&quoted, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    const char *text = arena_text(&all->arena, "'%.*s'", (int)quoted.count, quoted.items);
    vec_free(&quoted);
    return text;
}

void diagnoses_free(struct diagnoses *all)
{
    vec_each (diagnosis, &all->list)
        vec_free(&diagnosis->evidence);
    vec_free(&all->list);
    arena_free(&all->arena);
}
