/* The notes of a device's scheduler, read once for every subject, before any other of the device's data. */
#pragma once

#include "format/device_records.h"
#include "model/loading.h"

/* A point that a graph, or a mark, puts on a stream. */
struct step_point {
    int64_t time;
    uint64_t index, model;
    uint32_t task;
    uint16_t stream;
    uint16_t point; /* enum step_tag */
    uint32_t gaps;  /* How often records are missing before it. */
};
typedef VEC(struct step_point) step_points;
typedef VEC(struct ts_record) ts_records;

struct ts_track_of_device {
    step_points points;     /* By time. */
    VEC(int64_t) gap_times; /* The last time before each gap. */
    ts_records by_tag[UINT8_MAX + 1];
    bool is_taken[UINT8_MAX + 1];
};

/* Fills device->ts_track and the device's flips. */
void read_ts_track(struct device *device);
void free_ts_track(struct device *device);

/* For the 310's dialect, which reads ts_track itself. False for a record with an impossible time. */
bool add_ts_record(struct device *device, const struct ts_record *record);
void sort_step_points(struct device *device);

/* The records with a tag other than TS_STEP and TS_FLIP, as they were written. They last while the profile
 * loads. Those that nobody takes are noted as not exported. */
const ts_records *take_ts_records(struct device *device, uint8_t tag);
