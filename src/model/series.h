/* What samplers share: rows of numbers over time, the samplers' clocks, and the words of a text stream. */
#pragma once

#include "capture/capture.h"

struct sample {
    int64_t time;
    uint32_t key;    /* Which of several sources: a core, a port, a stack of memory. */
    double values[]; /* Whole numbers are exact up to 2^53. NAN is no value. */
};

/* Samples with `width` values each. Start one as {.width = N}. */
struct series {
    uint32_t width;
    size_t count, room;
    char *items;
    uint32_t *order; /* Only from grouped_by_key(): the items are another series', in this order. */
};

static inline size_t sample_size(const struct series *series)
{
    return sizeof(struct sample) + series->width * sizeof(double);
}

static inline struct sample *series_at(const struct series *series, size_t index)
{
    return (struct sample *)(series->items +
                             (series->order ? series->order[index] : index) * sample_size(series));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define series_each_of(at, series, from, to) \
    for (struct sample *at = (from) < (to) ? series_at(series, from) : NULL; \
         at && at < series_at(series, to); at = (struct sample *)((char *)at + sample_size(series)))
#define series_each(at, series) series_each_of (at, series, 0, (series)->count)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Appends a sample and returns its values, which are zero and stay in place until the next one is added. */
double *series_add(struct series *series, int64_t time, uint32_t key);

/* Both are stable, so a sort by time and then by key gives each key's samples in order. */
void series_sort_by_time(struct series *series);
void series_sort_by_key(struct series *series);

/* The same samples sorted by key, without a copy. Not for series_each(). Free it with series_free(). */
struct series grouped_by_key(const struct series *series);

/* In a series sorted by key: where the key of sample `from` ends. */
size_t series_key_end(const struct series *series, size_t from);

struct summary {
    size_t count; /* Without values, all else but the sum is NAN. */
    double sum, mean, least, most;
};

/* Of one value in the samples `from` up to `to`. */
struct summary series_summary(const struct series *series, size_t from, size_t to, uint32_t value);

void series_free(struct series *series);

/* Whether info.json's version is 2.0. Binary samplers then stamp their records with epoch ns, and
 * before that with microseconds since the start. */
bool has_sampler_clock(const struct side *side);

/* Each gives epoch ns, or BAD_TIME for a time more than a year from the start. */
int64_t monotonic_time(const struct side *side, uint64_t ns);
int64_t time_since_start(const struct side *side, uint64_t us);

/* Takes the next word, skipping blanks. It is empty at the end. */
struct text next_word(struct text *rest);

/* Reads words as whole numbers into `numbers`, until one is none or `room` are read. Returns how many. */
size_t next_numbers(struct text *rest, uint64_t *numbers, size_t room);
