/* A table of names and values, framed as the vendor's asys frames it. A zeroed one is empty. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdio.h>

struct sheet_row {
    const char *section, *name, *value;
};

struct sheet {
    struct arena arena;
    VEC(struct sheet_row) rows;
    size_t head_rows;
    const char *section; /* Of the rows added from now on. One without rows is not shown. */
    bool is_ruled;       /* A line under each row. */
};

/* A long value goes on in the rows below. */
void sheet_add(struct sheet *sheet, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* Makes the rows so far the head. */
void sheet_end_head(struct sheet *sheet);

/* Also empties it. */
void sheet_print(struct sheet *sheet, FILE *out);
