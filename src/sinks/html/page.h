/* One HTML file that opens offline: the style and scripts that every kind of page shares, a page's own
 * scripts, and its data as JSON. Users' text reaches a page only in the data, which scripts show as text. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

/* `scripts` ends in a null. They run after assets/{shell,table,chart}.js, and find the data in `data`. */
void page_write(FILE *out, const char *const *scripts, const json_t *data);

/* Writes a file through `fill`, whole or not at all. Returns 0 or a negative errno. */
int page_save(const char *path, void (*fill)(FILE *out, const void *context), const void *context,
              long *size);

/* A string of valid UTF-8. Of a very long one the two ends are kept, since names differ at either. */
json_t *page_text(struct text text);

/* With six digits, or null if it is not finite. */
json_t *page_number(double value);

/* Rows that take at most `room` bytes of the page, whatever they hold. Start one as {.room = N}. */
struct page_rows {
    size_t room;
    json_t *rows;
};

/* Takes the reference. False if the row did not fit, and then no later one does. */
bool page_rows_add(struct page_rows *rows, json_t *row);

/* {"rows": [...], "total": N}, where `total` also counts those left out. */
json_t *page_rows_end(struct page_rows *rows, size_t total);

/* Whether a page may take this name: nothing has it, or an empty file, or an earlier page. */
bool page_may_replace(const char *path);
