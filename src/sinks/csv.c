#include "base/number.h"
#include "sinks/text_format.h"

/* Makes room for `text` and the `later` cells of its row, and returns where `out` is then. */
static inline char *room_for(struct chunk_text *chunk, const char *out, struct text text, size_t later)
{
    chunk->text.count = out - chunk->text.items;
    vec_reserve(&chunk->text, text_room(text.size) + (later + 1) * (NUMBER_ROOM + 2));
    return chunk->text.items + chunk->text.count;
}

void emit_csv_row(struct row *row)
{
    struct chunk_text *chunk = (struct chunk_text *)row;
    vec_reserve(&chunk->text, row->count * (NUMBER_ROOM + 2));
    char *out = chunk->text.items + chunk->text.count;
    for (const struct cell *cell = row_cells(row), *end = cell + row->count; cell < end; cell++) {
        switch (cell->kind) {
        case CELL_NONE:
            out = mempcpy(out, "N/A", 3);
            break;
        case CELL_INTEGER:
            out = put_signed(out, cell->integer);
            break;
        case CELL_UNSIGNED:
            out = put_unsigned(out, cell->integer);
            break;
        case CELL_REAL:
            out = cell->real == 0 ? mempcpy(out, "0.0", 3) : put_rounded(out, cell->real, (int)cell->size);
            break;
        case CELL_DURATION:
            out = put_thousandths(out, cell->integer);
            break;
        case CELL_TIME: /* The tab keeps a spreadsheet from rounding it to 15 digits. */
            out = put_time(out, cell->integer, &chunk->time);
            *out++ = '\t';
            break;
        case CELL_NAME:
        case CELL_TEXT: {
            struct text text = cell_string(chunk->strings->profile, cell);
            out = room_for(chunk, out, text, end - cell);
            bool is_plain = cell->kind == CELL_NAME && chunk->strings->flags[cell->integer] & PLAIN_IN_CSV;
            out = is_plain ? put_interned(out, text) : put_csv_text(out, text);
            break;
        }
        }
        *out++ = ',';
    }
    out[-1] = '\r';
    out += chunk->has_crlf;
    out[-1] = '\n';
    chunk->text.count = out - chunk->text.items;
    vec_push(&chunk->row_ends, chunk->text.count);
}
