/* Fills an empty SQLite table with rows of numbers by writing its pages, in the format of
 * https://sqlite.org/fileformat2.html. Through SQL, such rows took half of an export's time. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

enum value_kind { VALUE_UNSET, VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT };

struct value {
    enum value_kind kind;
    union {
        int64_t integer; /* For text, whatever finds it. */
        double real;
    };
};

/* How a column stores a number. INTEGER and NUMERIC are alike in that. */
enum affinity { AFFINITY_NUMERIC, AFFINITY_REAL, AFFINITY_TEXT, AFFINITY_ROWID };

/* With more, a row's header would take two bytes to measure. */
enum { MAX_PAGED_COLUMNS = 126 };

struct child_page {
    uint32_t number;
    int64_t last_rowid;
};

struct table_pages {
    int fd, error;
    uint32_t page_size, root;
    uint32_t page_count; /* Of the file, with those in `unwritten`. */
    uint32_t change_count;
    size_t width;
    const enum affinity *affinities;

    uint8_t *page; /* The one being filled, from its end. */
    uint32_t cell_count, content_start;
    int64_t rowid;
    VEC(struct child_page) children;
    bytes unwritten;
};

/* No connection may be in a transaction until pages_finish(), and the table must have no index. False if the
 * file is not laid out as this expects, and then there is nothing to finish. */
bool pages_begin(struct table_pages *pages, int fd, uint32_t root, const enum affinity *affinities,
                 size_t width);

/* False for a row that is left to SQLite: one with text, a fraction in a TEXT column, or a key out of order.
 */
bool pages_add(struct table_pages *pages, const struct value *values);

/* Returns 0 or a negative errno. Connections see the change as they would another process's. */
int pages_finish(struct table_pages *pages);
