/* Rows as CSV and events as JSON, appended to a buffer. Written by hand: these two loops are most of an
 * export's time, and a JSON library's objects cost fifty times as much. */
#pragma once

#include "base/number.h"
#include "views/catalog.h"

/* Which of a profile's strings can be copied as they are, so that each is scanned once. */
struct plain_strings {
    const struct profile *profile;
    uint8_t *flags;
};

struct plain_strings find_plain_strings(const struct profile *profile);

enum { PLAIN_IN_CSV = 1, PLAIN_IN_JSON = 2 };

/* `out` has room for text_room() bytes. */
char *put_csv_text(char *out, struct text text);
char *put_json_text(char *out, struct text text); /* Without the quotes. */

static inline size_t text_room(size_t size)
{
    return 6 * size + 4;
}

/* What a range of one file turned into. */
struct chunk_text {
    union { /* First, so that the emit functions find the rest. */
        struct row row;
        struct event event;
    };
    const struct plain_strings *strings;
    const char *columns;
    bool has_crlf;
    bytes text;
    VEC(size_t) row_ends;
    struct time_memo time;
    struct { /* Neighbouring events mostly share these two, and so their text. */
        uint32_t pid, size;
        int64_t tid;
        char text[96];
    } place;
};

/* For struct row's and struct event's emit. Each JSON object starts with a comma. */
void emit_csv_row(struct row *row);
void emit_json_row(struct row *row);
void emit_json_event(struct event *event);

/* Copies a string of the profile's, which may be read in words past its end. `out` has 8 bytes to spare. */
static inline char *put_interned(char *out, struct text text)
{
    if (text.size > 32)
        return mempcpy(out, text.data, text.size);
    for (size_t at = 0; at < text.size; at += 8)
        memcpy(out + at, text.data + at, 8);
    return out + text.size;
}
