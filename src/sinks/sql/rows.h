/* Rows of a catalog's table as SQL values, with only the columns that a query reads. */
#pragma once

#include "views/catalog.h"

#include <sqlite3.h>

struct sql_value {
    int type;      /* SQLITE_NULL, _INTEGER, _FLOAT or _TEXT. */
    uint32_t size; /* Of a text. */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

/* A range of a part: what one thread reads at a time. */
struct sql_piece {
    const struct part *part;
    size_t from, to;
};

struct sql_source {
    const struct catalog *catalog;
    const struct table *table;
    bool is_report; /* Its times are microseconds, and its reals are rounded as in the CSV file. */
    VEC(struct sql_piece) pieces;
};

struct sql_source sql_source_of(const struct catalog *catalog, const struct table *table, bool is_report);

struct sql_block {
    VEC(struct sql_value) values;
    struct intern texts;
};

/* A row is a value for each of the columns that were asked for. Zeroed, it is empty. */
struct sql_rows {
    VEC(const struct sql_value *) all;
    VEC(struct sql_block) blocks; /* One for each piece. */
    size_t first_piece, width;
};

/* Replaces `rows` by those of `count` pieces. `columns` ascend, and there is at least one. */
void sql_rows_read(struct sql_rows *rows, const struct sql_source *source, const indices *columns,
                   size_t first, size_t count);
void sql_rows_free(struct sql_rows *rows);

/* For each column, false if the table's first rows have texts and no number in it. The caller frees them. */
bool *sql_numeric_columns(const struct sql_source *source, size_t width);

/* The same for a row however it was read, and rising in the table's order. */
int64_t sql_row_id(const struct sql_rows *rows, const struct sql_value *row);

/* The rows that share each value of a column. */
struct sql_group {
    struct sql_value value;
    uint32_t first, count, id;
};

struct sql_groups {
    VEC(struct sql_group) all; /* In SQL's order. */
};

/* Sorts the rows by their value at `place`. Those with equal values keep their order. */
struct sql_groups sql_rows_sort(struct sql_rows *rows, size_t place);

/* Null if no row has the value. */
const struct sql_group *sql_group_of(const struct sql_groups *groups, struct sql_value value);

/* Whether any value is a text that starts as a number does. */
bool sql_has_numerals(const struct sql_groups *groups);

/* Adds the distinct texts that the database's file keeps in STRING_IDS, each as its own id. */
void add_string_ids(struct catalog *catalog);
