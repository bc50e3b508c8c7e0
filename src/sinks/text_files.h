/* Writes the reports and the timeline. Ranges are formatted on any thread and written in order, so the bytes
 * do not depend on the number of threads. */
#pragma once

#include "base/bulk_file.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "sinks/layout.h"
#include "sinks/text_format.h"

#include <pthread.h>

/* Spreadsheets hold little more. */
enum { ROWS_PER_CSV = 1000000 };

struct text_slice {
    char *path;
    uint64_t rows;
};

struct text_file {
    const struct planned_file *plan;
    VEC(struct text_slice) slices; /* None if there are no rows. */
    struct bulk_file out;          /* The last slice. */
    size_t turn;                   /* Of the chunk that is written next. */
};

struct text_files {
    const struct catalog *catalog;
    struct staging *staging;
    struct plain_strings strings;
    VEC(struct text_file) files;
    VEC(struct chunk) chunks;
    struct chunk_text *buffers[MAX_WORKERS];
    pthread_mutex_t lock;
    pthread_cond_t turned;
    atomic_int error;
};

/* Returns the number of items. */
uint64_t text_files_open(struct text_files *text, const struct catalog *catalog, const planned_files *plan,
                         struct staging *staging);

/* Call it once for each index below text->chunks.count, starting them in order. */
void text_files_write(struct text_files *text, size_t index, unsigned worker);

/* Returns 0 or the first negative errno. */
int text_files_finish(struct text_files *text);
void text_files_free(struct text_files *text);
