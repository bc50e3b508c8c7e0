/* What launchers, loggers and terminals put in front of a line. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { HOST_ROOM = 64 };

/* Who printed a line. Free of padding, so that it can be a key. */
struct voice {
    int64_t pid, rank; /* Or UNSAID. */
    char host[HOST_ROOM];
};

/* Drops every prefix. Returns whether they named a process, rank or host. `relay` remembers who passes on the
 * lines of others, as Ray does: its prefix alone names nobody. */
bool take_prefixes(struct text *line, struct voice *voice, struct voice *relay);

/* The size of the colour code that `text` starts with, or 0. Pasting often loses or spells out its ESC. */
size_t colour_size(struct text text);
