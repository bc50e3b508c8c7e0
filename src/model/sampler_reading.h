/* What the readers of the device's samplers share. */
#pragma once

#include "model/loading.h"
#include "model/samplers.h"

#include <math.h>

#define SAMPLES_LOST "its samples are missing from the reports and the timeline"

struct series *samples_of(struct device *device, enum sampled kind);

/* Hands each record of a stream to `keep`, which returns false if its time is impossible. */
void read_samples(struct device *device, const char *stream, uint32_t size,
                  bool (*keep)(struct device *device, const void *record, void *context), void *context);

/* The same for lines, where false means malformed. Headings and comments, which start with no digit, are
 * passed over. */
void read_sample_lines(struct device *device, const char *stream,
                       bool (*keep)(struct device *device, struct text line, void *context), void *context);

/* For a sample that comes in several records: the values of a recent one with this time and key, or of a new
 * one that is filled with `blank`. */
double *gathered_sample(struct series *series, int64_t time, uint32_t key, double blank);

/* Digits with an optional fraction. */
bool parse_decimal(struct text text, double *value);

void note_unknown_samples(struct device *device, const char *stream, uint64_t count, const char *what);

/* Ties go to the even digit. 0 for what is no number. */
static inline double to_thousandths(double thousandths)
{
    return isfinite(thousandths) ? nearbyint(thousandths) / 1000 : 0;
}

void read_memory_traffic(struct device *device);
void read_llc_text(struct device *device);
void read_link_traffic(const struct profile *profile, struct device *device);
void read_media_engines(struct device *device);
void read_soc_samples(struct device *device);
