#include "capture/lines.h"

/* The rest of a longer line is dropped. */
enum { LONGEST_LINE = 64 << 10 };

void lines_open(struct lines *lines, const struct side *side, struct stream *stream, const char *effect,
                struct findings *findings)
{
    struct side alone = *side;
    alone.streams.items = stream;
    alone.streams.count = stream != NULL;
    lines_open_kind(lines, &alone, stream ? stream->kind : "", effect, findings);
    lines->longest = LONGEST_LINE;
}

void lines_open_kind(struct lines *lines, const struct side *side, const char *kind, const char *effect,
                     struct findings *findings)
{
    *lines = (struct lines){.side = *side, .kind = {kind, 1, .effect = effect}, .longest = SIZE_MAX};
    lines->reader = reader_open(&lines->side, &lines->kind, findings);
}

/* True if another stream begins, which ends a line as a line break does. */
static bool refill(struct lines *lines)
{
    struct reader *reader = &lines->reader;
    lines->has_ended = !reader_refill(reader);
    if (lines->gaps != reader->gaps) /* The reader has reported it. */
        lines->joined.count = 0;
    lines->gaps = reader->gaps;
    if (lines->has_ended)
        return false;
    lines->rest = (struct text){reader->next, reader->end - reader->next};
    bool begins = reader->stream != lines->stream;
    if (begins)
        lines->rest = text_without_bom(lines->rest);
    lines->stream = reader->stream;
    return begins;
}

bool lines_next(struct lines *lines, struct text *line)
{
    lines->joined.count = 0;
    for (bool is_whole = false; !is_whole && !lines->has_ended;) {
        if (!lines->rest.size) {
            is_whole = refill(lines) && lines->joined.count;
            continue;
        }
        size_t left = lines->rest.size;
        *line = text_cut(&lines->rest, '\n');
        is_whole = line->size < left;
        if (is_whole && !lines->joined.count) {
            line->size -= text_ends(*line, "\r");
            return true;
        }
        vec_append(&lines->joined, line->data, MIN(line->size, lines->longest - lines->joined.count));
    }
    if (lines->joined.count) {
        *line = text_line(&(struct text){lines->joined.items, lines->joined.count});
        return true;
    }
    vec_free(&lines->joined);
    lose_records(&lines->side, &lines->kind, lines->reader.findings, lines->malformed,
                 "has lines that cannot be read");
    return false;
}
