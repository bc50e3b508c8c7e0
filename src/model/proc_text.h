/* The text of Linux's /proc files and of its tracing tools. */
#pragma once

#include "base/intern.h"

/* Digits with an optional fraction, in units of 10^-places. Further places are dropped. */
bool parse_fixed(struct text text, unsigned places, uint64_t *value);

struct text without_blanks(struct text text);

/* Takes `prefix` off the front, if it is there. */
static inline bool take_prefix(struct text *text, const char *prefix)
{
    if (!text_starts(*text, prefix))
        return false;
    *text = (struct text){text->data + strlen(prefix), text->size - strlen(prefix)};
    return true;
}

/* Takes all up to and including `mark`, if it is there. */
bool take_through(struct text *text, const char *mark);

/* The id of `text` as valid UTF-8. */
uint32_t intern_utf8(struct intern *table, struct text text);

/* A line of /proc/<pid>/stat: see proc(5). Times are clock ticks. */
struct task_stat {
    uint64_t id, own_ticks, children_ticks, cpu;
};

/* The CPU comes far down the line, and is read only if asked for. */
bool parse_task_stat(struct text line, struct task_stat *stat, bool with_cpu);
