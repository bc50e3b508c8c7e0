/* The traffic of the unified bus, and the work of the collective communication units. */
#pragma once

#include "format/fabric_records.h"
#include "model/profile.h"
#include "model/series.h"

/* A channel's sample has the nanoseconds that a packet took, and the highest mean so far, in counts. */
enum { CHANNEL_MEAN_NS, CHANNEL_LEAST_NS, CHANNEL_MOST_NS, CHANNEL_WORST_COUNTS, CHANNEL_VALUES };

struct fabric_of_device {
    struct series ports;    /* MB/s received and sent. */
    struct series channels; /* By channel, then by time. */
    VEC(struct ccu_mission_record) missions;
};

struct fabric_of_host {
    VEC(struct ccu_note_record) notes[2]; /* Of loops and of waits, by task and instruction. */
};

/* Null if the host has none. */
const struct ccu_note_record *find_ccu_note(const struct profile *profile,
                                            const struct ccu_mission_record *mission);

/* Of the channels that a wait used, the sample with the worst delay before `time`. Null if none has one. */
const struct sample *slowest_channel(const struct device *device, const struct ccu_note_record *note,
                                     int64_t time);
