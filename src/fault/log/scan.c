#include "fault/log/scan.h"

#include "fault/log/fold.h"
#include "fault/log/messages.h"

/* A piece stays in the core's cache between the read and the search. Longer lines are cut at LONGEST_LINE. */
enum { PIECE_SIZE = 128 * 1024, LONGEST_LINE = 1024 * 1024 };

struct scan {
    struct arena arena;
    struct findings findings;
    drafts drafts;

    /* Of the source that is being read. */
    struct reader reader;
    struct passage passage;
    bytes unfinished; /* Its last line so far. */
};

struct scan *scan_new(void)
{
    return zeroed(1, sizeof(struct scan));
}

void scan_begin(struct scan *scan, const char *name)
{
    reader_begin(&scan->reader, &scan->arena, name);
}

static void add_lines(struct scan *scan, struct text lines)
{
    while (lines.size) {
        passage_add(&scan->passage, &lines);
        if (passage_is_full(&scan->passage))
            read_passage(&scan->reader, &scan->passage, false);
    }
}

static void finish_line(struct scan *scan)
{
    add_lines(scan, (struct text){scan->unfinished.items, scan->unfinished.count});
    scan->unfinished.count = 0;
}

static void feed(struct scan *scan, struct text piece)
{
    const char *last = memrchr(piece.data, '\n', piece.size);
    if (last) {
        struct text lines = {piece.data, last + 1 - piece.data};
        piece = text_from(piece, lines.size);
        if (scan->unfinished.count) {
            struct text end = text_cut(&lines, '\n');
            vec_append(&scan->unfinished, end.data, end.size);
            finish_line(scan);
        }
        add_lines(scan, lines);
    }
    vec_append(&scan->unfinished, piece.data, piece.size);
    if (scan->unfinished.count > LONGEST_LINE) {
        finish_line(scan);
        scan->passage.lines_read--;
    }
}

void scan_feed(struct scan *scan, struct text piece)
{
    while (piece.size) {
        struct text part = {piece.data, MIN(piece.size, PIECE_SIZE)};
        feed(scan, part);
        piece = text_from(piece, part.size);
    }
}

void scan_end(struct scan *scan)
{
    finish_line(scan);
    read_passage(&scan->reader, &scan->passage, true);
    if (scan->reader.left_out)
        add_note(&scan->findings, "%s reports too many errors to list. The later ones are left out.",
                 scan->reader.file);
    reader_end(&scan->reader, &scan->drafts);
    passage_free(&scan->passage);
    vec_free(&scan->unfinished);
}

void scan_join(struct scan *scan, struct scan *from)
{
    vec_append(&scan->drafts, from->drafts.items, from->drafts.count);
    vec_free(&from->drafts);
    findings_take(&scan->findings, &from->findings);
    arena_take(&scan->arena, &from->arena);
    free(from);
}

void scan_finish(struct scan *scan, struct faults *faults)
{
    fold_drafts(&scan->drafts, faults);
    findings_take(&faults->findings, &scan->findings);
    arena_take(&faults->arena, &scan->arena);
    free(scan);
}
