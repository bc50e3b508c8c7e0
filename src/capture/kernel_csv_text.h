/* The cells of a CSV file, as a program wrote it or a spreadsheet saved it again. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

/* Turns UTF-16 into UTF-8. False if this system cannot. */
bool csv_decode(bytes *content);

/* Appends a cell as UTF-8. A spreadsheet saves in its system's code page: GBK, or else Windows-1252. */
void csv_append_text(bytes *out, struct text cell);

struct csv_cursor {
    char *at, *end;
    char separator;
    uint64_t line, next_line; /* Of the row that was read last and of the next, from 1. */
    bool is_open;             /* The text ended within that row. */
    VEC(struct text) cells;   /* Without quotes, and without blanks around them. */
};

/* False at the end. Quotes are undone in place. */
bool csv_next_row(struct csv_cursor *cursor);

/* Empty where the row has none at that place. */
static inline struct text csv_cell(const struct csv_cursor *cursor, uint32_t place)
{
    return place < cursor->cells.count ? cursor->cells.items[place] : text_of("");
}

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
    bool is_negative, is_scientific;
    char mark; /* The decimal mark, if the text can be read in one way only. Else 0. */
};

/* Takes 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1.2345E+03. `mark` decides what 1.234 and 1,234 are. */
bool csv_number(struct text cell, char mark, struct decimal *number);

double decimal_value(struct decimal number);

/* Times 10^shift, rounded. False if that is negative or too large to add two of. */
bool decimal_scaled(struct decimal number, int shift, int64_t *value);
