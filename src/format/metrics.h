/* How a core's counters become the columns of a report. */
#pragma once

#include "format/chip.h"

enum core_kind { CORE_CUBE, CORE_VECTOR, CORE_KINDS };

/* `sum` is the weighted sum of a metric's events. */
enum formula {
    FORMULA_CORE_TIME, /* The cycles, as microseconds on one core. */
    FORMULA_CYCLES,
    FORMULA_RATIO,           /* sum / cycles */
    FORMULA_TIME,            /* That ratio of the core time. */
    FORMULA_BANDWIDTH,       /* sum is in bits. */
    FORMULA_JOINT_BANDWIDTH, /* The same for all cores together: sum over the core time. */
    FORMULA_KILOBYTES,
    FORMULA_QUOTIENT, /* The first event over the second. */
    FORMULA_COUNT,
};

enum { MAX_TERMS = 5, MAX_METRICS = 20 };

struct metric {
    const char *name; /* Without a core's prefix or a unit. */
    enum formula formula;
    uint8_t absent_on; /* Bits by core_kind: split cores that lack the unit. Only the database shows these. */
    struct {
        uint16_t event;
        double weight; /* 0 ends the list. */
    } terms[MAX_TERMS];
};

struct metric_group {
    const char *name;
    const struct metric *metrics; /* Ends with a null name. */
};

/* For the chip table. Each ends with a null name. */
extern const struct metric_group metrics_910b[], metrics_310b[], metrics_310[], metrics_310p[], metrics_910[];
extern const struct metric_group metrics_950[], sampled_metrics[], sampled_metrics_310b[],
    sampled_metrics_950[];

/* The metrics of one kind of core in one capture, tied to the positions of their counters. */
struct metric_set {
    size_t count;
    size_t counters; /* That were in use. */
    struct bound_metric {
        char name[40];
        enum formula formula;
        bool absent;    /* See absent_on. */
        bool uncounted; /* One of its events was not collected. */
        uint8_t terms;
        uint8_t counter[MAX_TERMS];
        double weight[MAX_TERMS];
    } metrics[MAX_METRICS];
};

/* `events` has the group's name and the events that were counted. The set starts with the core time and the
 * cycles. Returns false for a group that the chip's row lacks; that, like Custom, gives the raw counters. */
bool metrics_bind(struct metric_set *set, const struct chip *chip, enum core_kind core,
                  const struct event_group *events);

/* Whether any of the chip's groups has a formula with the event. */
bool is_known_event(const struct chip *chip, uint16_t event);

/* Such as "(us)", or "". */
const char *metric_unit(enum formula formula);

/* The name of its column in op_summary.csv, or in the database. */
enum { METRIC_TITLE_SIZE = 56 };
void metric_title(char title[METRIC_TITLE_SIZE], const struct chip *chip, enum core_kind core,
                  const struct bound_metric *metric, bool for_database);

/* What one task counted on one kind of core. */
struct core_counts {
    uint64_t cycles, counters[MAX_COUNTERS];
    double core_time_us;
    double rated_mhz; /* Bandwidths are at the rated clock, whatever the clock was. */
    bool is_idle;     /* The task did not use this kind of core, so all is 0. */
    uint32_t unsound; /* Bits by counter, and UNSOUND_CYCLES: values that cannot be true. */
};

enum { UNSOUND_CYCLES = 1 << MAX_COUNTERS };

/* Blocks run in waves over the cores. 0 if the number of blocks is not known. */
double core_time_us(uint64_t cycles, double mhz, uint32_t blocks, uint32_t cores);

/* NaN if it derives from an unsound or missing counter. */
double metric_value(const struct bound_metric *metric, const struct core_counts *counts);

/* True if the metric is one counter as it was read, which is then in `value`. */
bool metric_is_raw(const struct bound_metric *metric, const struct core_counts *counts, uint64_t *value);
