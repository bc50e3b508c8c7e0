/* A piece of text that need not end in a null. */
#pragma once

#include <stdbool.h>
#include <string.h>

struct text {
    const char *data;
    size_t size;
};

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

static inline bool text_starts(struct text text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends(struct text text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0;
}

static inline bool text_is(struct text text, const char *string)
{
    return text.size == strlen(string) && text_starts(text, string);
}

/* Takes the front of `rest` up to `separator`, or all of it. The separator is dropped. */
static inline struct text text_cut(struct text *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct text front = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    size_t taken = front.size + (found != NULL);
    *rest = (struct text){taken ? rest->data + taken : rest->data, rest->size - taken};
    return front;
}

/* Takes a line, without its LF or CRLF. */
static inline struct text text_line(struct text *rest)
{
    struct text line = text_cut(rest, '\n');
    line.size -= text_ends(line, "\r");
    return line;
}

/* Drops the byte order mark that an editor may have put in front. */
static inline struct text text_without_bom(struct text text)
{
    return text_starts(text, "\xEF\xBB\xBF") ? (struct text){text.data + 3, text.size - 3} : text;
}

static inline struct text text_from(struct text text, size_t at)
{
    return (struct text){text.data + at, text.size - at};
}
