#include "base/number.h"
#include "sinks/perfetto/plan.h"

void append_cell(bytes *out, const struct profile *profile, const struct cell *cell)
{
    if (cell->kind >= CELL_NAME || cell->kind == CELL_NONE) {
        struct text text = cell->kind == CELL_NONE ? text_of("N/A") : cell_string(profile, cell);
        vec_append(out, text.data, text.size);
        return;
    }
    vec_reserve(out, NUMBER_ROOM);
    char *end = out->items + out->count;
    end = cell->kind == CELL_INTEGER    ? put_signed(end, cell->integer)
          : cell->kind == CELL_UNSIGNED ? put_unsigned(end, cell->integer)
          : cell->kind == CELL_REAL     ? put_rounded(end, cell->real, (int)cell->size)
                                        : put_thousandths(end, cell->integer);
    out->count = end - out->items;
}

static double text_number(struct text text)
{
    char digits[NUMBER_ROOM] = "", *end = NULL;
    if (!text.size || text.size >= sizeof digits)
        return NAN;
    memcpy(digits, text.data, text.size);
    double value = strtod(digits, &end);
    return *end || !isfinite(value) ? NAN : value;
}

double cell_number(const struct profile *profile, const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_NONE:
        return NAN;
    case CELL_INTEGER:
        return (double)cell->integer;
    case CELL_UNSIGNED:
        return (double)(uint64_t)cell->integer;
    case CELL_REAL:
        return rounded(cell->real, (int)cell->size);
    case CELL_DURATION:
    case CELL_TIME:
        return (double)cell->integer / 1000;
    default:
        return text_number(cell_string(profile, cell));
    }
}
