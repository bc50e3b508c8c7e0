/* Reads a text stream line by line, in bounded memory. */
#pragma once

#include "base/text.h"
#include "capture/reader.h"

struct lines {
    uint64_t malformed; /* The caller counts the lines that it cannot read, and they are reported as lost. */
    uint32_t gaps;      /* How often text has been missing so far. */

    struct side side; /* With the streams to read alone, where a side may have thousands. */
    struct record_kind kind;
    struct reader reader;
    struct text rest;
    bytes joined; /* A line that spans windows. */
    uint64_t overlong;
    const struct stream *stream; /* That `rest` is of. */
    bool has_ended;
};

/* `lines` must stay in place. A null stream has none. */
void lines_open(struct lines *lines, const struct side *side, struct stream *stream, const char *effect,
                struct findings *findings);

/* The same for all the streams of a kind, one after the other. */
void lines_open_kind(struct lines *lines, const struct side *side, const char *kind, const char *effect,
                     struct findings *findings);

/* Gives the next line, without its LF or CRLF and valid until the next call. Read until it is false, which
 * frees `lines`. */
bool lines_next(struct lines *lines, struct text *line);
