/* One value of a report or of a timeline event. Each sink decides how it looks. */
#pragma once

#include "format/names.h"
#include "model/profile.h"

#include <math.h>

enum cell_kind {
    CELL_NONE, /* N/A, or NULL in a database. */
    CELL_INTEGER,
    CELL_UNSIGNED,
    CELL_REAL,     /* Text shows `size` decimals at most. */
    CELL_DURATION, /* Nanoseconds. Text shows microseconds. */
    CELL_TIME,     /* The same, since 1970. */
    CELL_NAME,
    CELL_TEXT, /* Valid UTF-8, which need last only until the row or event is emitted. */
};

struct cell {
    enum cell_kind kind;
    uint32_t size;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

static inline struct cell cell_none(void)
{
    return (struct cell){.kind = CELL_NONE};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){CELL_INTEGER, .integer = value};
}

static inline struct cell cell_unsigned(uint64_t value)
{
    return (struct cell){CELL_UNSIGNED, .integer = (int64_t)value};
}

/* An index or id, with -1 for NONE. */
static inline struct cell cell_index(uint32_t index)
{
    return cell_integer(index == NONE ? -1 : (int64_t)index);
}

static inline struct cell cell_decimals(double value, uint32_t decimals)
{
    return (struct cell){isfinite(value) ? CELL_REAL : CELL_NONE, decimals, .real = value};
}

static inline struct cell cell_real(double value)
{
    return cell_decimals(value, 3);
}

static inline struct cell cell_duration(int64_t ns)
{
    return (struct cell){CELL_DURATION, .integer = ns};
}

static inline struct cell cell_time(int64_t ns)
{
    return (struct cell){CELL_TIME, .integer = ns};
}

static inline struct cell cell_name(name id)
{
    return (struct cell){CELL_NAME, .integer = id};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){CELL_TEXT, (uint32_t)strlen(text), .text = text};
}

/* A number's name, or the number if the list has none. */
static inline struct cell cell_listed(const struct named *list, uint32_t number)
{
    const char *known = name_of(list, number);
    return known ? cell_text(known) : cell_integer(number);
}

/* Of a name or a text. */
static inline struct text cell_string(const struct profile *profile, const struct cell *cell)
{
    return cell->kind == CELL_NAME ? name_text(profile, (name)cell->integer)
                                   : (struct text){cell->text, cell->size};
}
