/* Devices whose tasks have serial numbers: the join, and what only their scheduler records. */
#pragma once

#include "model/dialect.h"
#include "model/loading.h"

enum { UNKNOWN_STREAM = UINT16_MAX };

struct serial {
    uint32_t id, launch;
};

/* A fused task runs on several units. This is its run on one of them. */
struct fused_part {
    int64_t start, end;
    uint32_t id;
    uint16_t accelerator;
    uint8_t units, mission, type;
};
typedef VEC(struct fused_part) fused_parts;

/* The blocks of one run on one kind of core that started first and last. */
struct block_range {
    uint32_t task;
    enum core_kind kind;
    struct timed_block {
        int64_t start, end;
        uint8_t core;
    } earliest, latest;
};

struct serials_of_device {
    VEC(struct serial) launches; /* By id, then by time. */
    fused_parts parts, part_ends;
    VEC(struct block_range) blocks;
    uint32_t (*blocks_of)[CORE_KINDS]; /* For each task, indices plus one. */
};

/* Gives each task its launch and, from that, its stream. */
void join_by_serial(const struct profile *profile, struct device *device, struct join_tally *tally);

/* After the join. */
uint16_t stream_of_serial(const struct device *device, uint32_t id);

void keep_fused_part(struct device *device, const void *data, uint8_t type);
void keep_block(struct device *device, const struct task *task, const struct counter_entry *entry);
