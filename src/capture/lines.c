#include "capture/lines.h"

/* The rest of a longer line is dropped. */
enum { LONGEST_LINE = 64 << 10 };

void lines_open(struct lines *lines, const struct side *side, struct stream *stream, const char *effect,
                struct findings *findings)
{
    *lines = (struct lines){.side = *side, .kind = {stream ? stream->kind : "", 1, .effect = effect}};
    lines->side.streams.items = stream;
    lines->side.streams.count = stream != NULL;
    lines->reader = reader_open(&lines->side, &lines->kind, findings);
}

static void refill(struct lines *lines)
{
    struct reader *reader = &lines->reader;
    lines->has_ended = !reader_refill(reader);
    if (lines->gaps != reader->gaps) /* The reader has reported it. */
        lines->joined.count = 0;
    lines->gaps = reader->gaps;
    if (lines->has_ended)
        return;
    lines->rest = (struct text){reader->next, reader->end - reader->next};
    if (!lines->has_begun)
        lines->rest = text_without_bom(lines->rest);
    lines->has_begun = true;
}

bool lines_next(struct lines *lines, struct text *line)
{
    lines->joined.count = 0;
    for (bool is_whole = false; !is_whole && !lines->has_ended;) {
        if (!lines->rest.size) {
            refill(lines);
            continue;
        }
        size_t left = lines->rest.size;
        *line = text_cut(&lines->rest, '\n');
        is_whole = line->size < left;
        if (is_whole && !lines->joined.count) {
            line->size -= text_ends(*line, "\r");
            return true;
        }
        vec_append(&lines->joined, line->data, MIN(line->size, LONGEST_LINE - lines->joined.count));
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
