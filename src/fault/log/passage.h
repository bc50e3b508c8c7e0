/* The lines of a source that may speak of a fault, without colour and prefixes, as one text. */
#pragma once

#include "base/vec.h"
#include "fault/log/prefix.h"

/* No message is longer: the runtime's buffer has 1024 bytes, and wrapping adds to them. */
enum { LONGEST_MESSAGE = 4096 };

struct passage_line {
    size_t start, width; /* The width is as it was on the screen. */
    uint64_t number;
    bool has_voice, follows_gap;
    struct voice voice;
};

struct passage {
    bytes text;
    VEC(struct passage_line) lines;
    uint64_t lines_read, dropped; /* `dropped` is how many bytes came before `text`. */
    bool is_in_gap;
    struct voice relay;
};

static inline bool passage_is_full(const struct passage *passage)
{
    return passage->text.count >= 32 * LONGEST_MESSAGE;
}

/* Takes lines from `rest` until it is empty or the passage is long enough to be read. */
void passage_add(struct passage *passage, struct text *rest);

/* Marks the line breaks that wrapping made. */
void passage_find_wraps(struct passage *passage);

/* Forgets the first `count` lines. */
void passage_drop(struct passage *passage, size_t count);
void passage_free(struct passage *passage);
