/* The rows of op_summary.csv and kernel_details.csv, of any release. */
#pragma once

#include "base/findings.h"
#include "capture/kernel_csv_text.h"

enum kernel_column {
    /* Text. */
    KERNEL_NAME,
    KERNEL_TYPE,
    KERNEL_STATE,
    KERNEL_TASK_TYPE,
    KERNEL_HF32,
    KERNEL_INPUT_SHAPES,
    KERNEL_INPUT_TYPES,
    KERNEL_INPUT_FORMATS,
    KERNEL_OUTPUT_SHAPES,
    KERNEL_OUTPUT_TYPES,
    KERNEL_OUTPUT_FORMATS,
    KERNEL_MODEL_NAME,
    /* Whole numbers. */
    KERNEL_MODEL,
    KERNEL_BLOCKS,
    KERNEL_MIX_BLOCKS,
    KERNEL_CONTEXT,
    KERNEL_DEVICE,
    KERNEL_TASK,
    KERNEL_STREAM,
    KERNEL_STEP,
    KERNEL_ITERATION,
    /* Times. */
    KERNEL_START,
    KERNEL_DURATION,
    KERNEL_WAIT,
    KERNEL_COLUMNS
};
enum { KERNEL_TEXTS = KERNEL_MODEL, NO_TIME = -1 };

struct kernel_row {
    struct text texts[KERNEL_TEXTS]; /* In the file's encoding. Empty for N/A. */
    uint32_t numbers[KERNEL_START];  /* By column. NONE for N/A. */
    int64_t start, duration, wait;   /* In nanoseconds. The first and the last may be NO_TIME. */
};

struct kernel_csv {
    const char *path;
    char *refusal; /* Why reading has stopped. */
    bytes content;
    struct csv_cursor cursor;
    struct arena arena;
    size_t width;
    uint32_t places[KERNEL_COLUMNS]; /* NONE for a column that the file lacks. */
    int shifts[KERNEL_COLUMNS];      /* The power of ten that turns a time into nanoseconds. */
    char mark;
    struct text duration_title;
    VEC(const char *) metric_titles;
    indices metric_places;
    /* The finest digit of any start and of any duration so far, as a power of ten in nanoseconds. */
    int start_digit, duration_digit;
    uint64_t nameless, timeless, cut, odd_metrics;
};

/* Whether a regular file is meant as such a table, by its name or else its first lines. */
bool is_kernel_csv(const char *path);

/* Both are false after a refusal, and the second also at the end. */
bool kernel_csv_open(struct kernel_csv *csv, const char *path);
bool kernel_csv_next(struct kernel_csv *csv, struct kernel_row *row);

/* Of the last row: one for each title, NaN for N/A. False if all are. */
bool kernel_csv_metrics(struct kernel_csv *csv, double *values);

/* Sets the refusal, and returns false. */
bool kernel_csv_refuse(struct kernel_csv *csv, const char *format, ...) PRINTF_LIKE(2);

/* Reports the rows that were left out. Returns the refusal or null, which the caller frees. */
char *kernel_csv_close(struct kernel_csv *csv, struct findings *findings);
