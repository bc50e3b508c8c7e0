/* A run as lanes of spans that do not overlap, for a timeline that must fit in a given size. */
#pragma once

#include "model/profile.h"

struct span_label {
    struct text title, kind, shapes; /* The last two may be empty. */
    double total_ns;
};

struct __attribute__((packed, aligned(4))) lane_span {
    int64_t start, end;
    uint32_t label;
};

/* Spans that overlap go to further rows. Only in the last of these may they still overlap. */
enum { LANE_ROWS = 4 };

enum lane_kind { LANE_COMMUNICATION, LANE_STREAM, LANE_MARKS, LANE_THREAD };

struct span_lane {
    enum lane_kind kind;
    int device;      /* -1 for the host. */
    uint32_t number; /* Of the stream or thread. NONE for those beyond the most lanes, which share one. */
    VEC(struct lane_span) rows[LANE_ROWS]; /* By start. */
};

struct span_lanes {
    VEC(struct span_lane) all; /* By device with the host last, then by kind and number. */
    VEC(struct span_label) labels;
    struct interval time; /* Of all spans. */
};

struct span_lanes span_lanes_of(const struct profile *profile);
void span_lanes_free(struct span_lanes *lanes);

/* Neighbouring spans as one. */
struct span_block {
    struct interval time;
    int64_t busy_ns;
    size_t count;
    uint32_t label; /* Of the longest. */
};

/* The spans from `first` on that end within `reach` ns of its start, or overlap them. At least one. */
struct span_block span_block_at(const struct lane_span *first, const struct lane_span *end, int64_t reach);
