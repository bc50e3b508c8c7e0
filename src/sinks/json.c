/* Reports as arrays of objects, and the timeline in Chrome's trace format. Times are strings, since a
 * reader's doubles would drop their nanoseconds. */
#include "base/number.h"
#include "sinks/text_format.h"

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))

/* Without quotes. */
__attribute__((always_inline)) static inline char *put_bare(char *out, const struct plain_strings *strings,
                                                            const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_NONE:
        return PUT(out, "N/A");
    case CELL_INTEGER:
        return put_signed(out, cell->integer);
    case CELL_UNSIGNED:
        return put_unsigned(out, cell->integer);
    case CELL_REAL:
        return put_rounded(out, cell->real, (int)cell->size);
    case CELL_DURATION:
    case CELL_TIME:
        return put_thousandths(out, cell->integer);
    case CELL_NAME:
        if (strings->flags[cell->integer] & PLAIN_IN_JSON)
            return put_interned(out, cell_string(strings->profile, cell));
        break;
    case CELL_TEXT:
        break;
    }
    return put_json_text(out, cell_string(strings->profile, cell));
}

static inline char *put_value(char *out, const struct plain_strings *strings, const struct cell *cell)
{
    bool quoted = cell->kind == CELL_NONE || cell->kind >= CELL_TIME;
    *out = '"';
    out = put_bare(out + quoted, strings, cell);
    *out = '"';
    return out + quoted;
}

static inline size_t cell_room(const struct plain_strings *strings, const struct cell *cell)
{
    return NUMBER_ROOM + (cell->kind >= CELL_NAME ? text_room(cell_string(strings->profile, cell).size) : 0);
}

static char *put_args(char *out, const struct plain_strings *strings, const struct event *event)
{
    out = PUT(out, ",\"args\":{");
    for (size_t i = 0; i < event->arg_count; i++) {
        *out++ = '"';
        out = mempcpy(out, event->args[i].key.data, event->args[i].key.size);
        out = put_value(PUT(out, "\":"), strings, &event->args[i].value);
        *out++ = ',';
    }
    out -= event->arg_count > 0;
    return PUT(out, "}");
}

static char *put_place(char *out, struct chunk_text *chunk, const struct event *event)
{
    if (!chunk->place.size || chunk->place.pid != event->pid || chunk->place.tid != event->tid) {
        char *end = put_unsigned(PUT(chunk->place.text, "\",\"pid\":"), event->pid);
        chunk->place.size = put_signed(PUT(end, ",\"tid\":"), event->tid) - chunk->place.text;
        chunk->place.pid = event->pid;
        chunk->place.tid = event->tid;
    }
    memcpy(out, chunk->place.text, NUMBER_ROOM);
    return out + chunk->place.size;
}

void emit_json_event(struct event *event)
{
    struct chunk_text *chunk = (struct chunk_text *)event;
    const struct plain_strings *strings = chunk->strings;
    size_t room =
        10 * NUMBER_ROOM + event->prefix.size + 2 * event->category.size + cell_room(strings, &event->name);
    for (size_t i = 0; i < event->arg_count; i++)
        room += event->args[i].key.size + cell_room(strings, &event->args[i].value);
    vec_reserve(&chunk->text, room);

    char *out = PUT(chunk->text.items + chunk->text.count, ",{\"name\":\"");
    if (event->prefix.size)
        out = mempcpy(out, event->prefix.data, event->prefix.size);
    out = put_bare(out, strings, &event->name);
    out = put_place(out, chunk, event);
    if (event->phase != PHASE_METADATA)
        out = PUT(put_time(PUT(out, ",\"ts\":\""), event->start, &chunk->time), "\"");
    if (event->phase == PHASE_SPAN)
        out = put_thousandths(PUT(out, ",\"dur\":"), event->duration);
    out = PUT(out, ",\"ph\":\"?\"");
    out[-2] = (char)event->phase;
    if (event->category.size)
        out = PUT(mempcpy(PUT(out, ",\"cat\":\""), event->category.data, event->category.size), "\"");
    bool is_chain =
        event->phase == PHASE_CHAIN_STEP || (event->phase == PHASE_FLOW_START && event->arg_count);
    if (is_chain) {
        out = mempcpy(PUT(out, ",\"id\":\""), event->category.data, event->category.size);
        out = PUT(put_signed(PUT(put_unsigned(PUT(out, " "), event->pid), "_"), event->tid), "\"");
    }
    if (event->has_numeric_flow)
        out = put_unsigned(PUT(out, ",\"id\":"), event->flow);
    else if (!is_chain && (event->phase == PHASE_FLOW_START || event->phase == PHASE_FLOW_END))
        out = PUT(put_unsigned(PUT(out, ",\"id\":\""), event->flow), "\"");
    else
        out = put_args(out, strings, event);
    if (event->phase == PHASE_FLOW_END || event->has_numeric_flow)
        out = PUT(out, ",\"bp\":\"e\"");
    chunk->text.count = PUT(out, "}") - chunk->text.items;
    vec_push(&chunk->row_ends, chunk->text.count);
}

void emit_json_row(struct row *row)
{
    struct chunk_text *chunk = (struct chunk_text *)row;
    struct text columns = text_of(chunk->columns);
    size_t room = text_room(columns.size);
    for (size_t i = 0; i < row->count; i++)
        room += cell_room(chunk->strings, &row_cells(row)[i]);
    vec_reserve(&chunk->text, room);
    char *out = PUT(chunk->text.items + chunk->text.count, ",{");
    for (size_t i = 0; i < row->count; i++) {
        out = put_json_text(PUT(out, "\""), text_cut(&columns, ','));
        out = PUT(put_value(PUT(out, "\":"), chunk->strings, &row_cells(row)[i]), ",");
    }
    out[-1] = '}';
    chunk->text.count = out - chunk->text.items;
    vec_push(&chunk->row_ends, chunk->text.count);
}
