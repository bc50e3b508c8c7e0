/* Titled tables, printed as aligned text or as one JSON object. Every command that prints tables uses this.
 *
 *     struct sheet sheet = sheet_open(stdout, wants_json);
 *     static const struct sheet_column columns[] = {{"name", "Name", SHOW_NAME}, {"total_us", "Total",
 * SHOW_TIME}}; sheet_table(&sheet, "operators", "Operators", columns, COUNT_OF(columns)); sheet_row(&sheet,
 * sheet_text(title), sheet_number(ns)); sheet_close(&sheet);
 *
 * In JSON a table is a member that holds an array with an object for each row, and a field is a member. */
#pragma once

#include "base/shown.h"
#include "base/text.h"
#include "base/vec.h"

#include <stdio.h>

struct sheet_column {
    const char *key;     /* Null: only in text. */
    const char *heading; /* Null: only in JSON. */
    enum shown_as as;
};

/* Text if it has `text.data`, else a number. NAN is no value: "-" in text, null in JSON. */
struct sheet_value {
    struct text text; /* It is copied, and need not be valid UTF-8. */
    double number;
};

struct sheet {
    FILE *out;
    bool is_json, has_colour;
    size_t width; /* The terminal's, or 0. */
    /* The rest is its own. */
    bool has_printed;
    const struct sheet_column *columns; /* Of the open table, or null. */
    size_t column_count, row_count;
    char *title;
    bytes texts; /* The open table's cells, each followed by a null. */
};

/* Colour only on a terminal, and without NO_COLOR. */
struct sheet sheet_open(FILE *out, bool is_json);

/* Ends the last table. Exits with a message if the output could not be written. */
void sheet_close(struct sheet *sheet);

/* Ends the table before it. `columns` must last until it ends. Without rows it is [] in JSON, and absent from
 * text. With a null key it is only in text, and with a null title only in JSON. */
void sheet_table(struct sheet *sheet, const char *key, const char *title, const struct sheet_column *columns,
                 size_t count);

/* A value for each column. */
void sheet_values(struct sheet *sheet, const struct sheet_value *values);
#define sheet_row(sheet, ...) sheet_values(sheet, (const struct sheet_value[]){__VA_ARGS__})

/* For when `columns` is about to go out of scope. */
void sheet_end_table(struct sheet *sheet);

/* These end the open table. The first three print only in text, and mask control characters. */
void sheet_heading(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
void sheet_line(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
void sheet_note(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2); /* Dim. */
/* These two print only in JSON. After sheet_member(), write one JSON value to sheet->out. */
void sheet_field(struct sheet *sheet, const char *key, enum shown_as as, struct sheet_value value);
void sheet_member(struct sheet *sheet, const char *key);

static inline struct sheet_value sheet_number(double number)
{
    return (struct sheet_value){.number = number};
}

static inline struct sheet_value sheet_text(struct text text)
{
    return (struct sheet_value){.text = {text.data ? text.data : "", text.size}};
}

static inline struct sheet_value sheet_string(const char *string)
{
    return string ? sheet_text(text_of(string)) : sheet_number(__builtin_nan(""));
}
