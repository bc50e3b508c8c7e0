#include "capture/lines.h"

/* A longer line is lost. */
enum { LONGEST_LINE = 1 << 20 };

void lines_open(struct lines *lines, const struct side *side, struct stream *stream, const char *effect,
                struct findings *findings)
{
    struct side alone = *side;
    alone.streams.items = stream;
    alone.streams.count = stream != NULL;
    lines_open_kind(lines, &alone, stream ? stream->kind : "", effect, findings);
}

void lines_open_kind(struct lines *lines, const struct side *side, const char *kind, const char *effect,
                     struct findings *findings)
{
    *lines = (struct lines){.side = *side, .kind = {kind, 1, .effect = effect}};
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

static bool drops_overlong(struct lines *lines)
{
    if (lines->joined.count <= LONGEST_LINE)
        return false;
    lines->joined.count = 0;
    lines->overlong++;
    return true;
}

bool lines_next(struct lines *lines, struct text *line)
{
    lines->joined.count = 0;
    for (bool is_whole = false; !is_whole && !lines->has_ended;) {
        if (!lines->rest.size) {
            is_whole = refill(lines) && lines->joined.count && !drops_overlong(lines);
            continue;
        }
        size_t left = lines->rest.size;
        *line = text_cut(&lines->rest, '\n');
        is_whole = line->size < left;
        if (is_whole && !lines->joined.count) {
            line->size -= text_ends(*line, "\r");
            return true;
        }
        vec_append(&lines->joined, line->data, MIN(line->size, LONGEST_LINE + 1 - lines->joined.count));
        if (is_whole && drops_overlong(lines))
            is_whole = false;
    }
    if (lines->joined.count && !drops_overlong(lines)) {
        *line = text_line(&(struct text){lines->joined.items, lines->joined.count});
        return true;
    }
    vec_free(&lines->joined);
    lose_records(&lines->side, &lines->kind, lines->reader.findings, lines->malformed,
                 "has lines that cannot be read");
    lose_records(&lines->side, &lines->kind, lines->reader.findings, lines->overlong,
                 "has lines above the limit of 1 MiB");
    return false;
}
