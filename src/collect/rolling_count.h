/* Finds gaps in a channel whose records carry a count of four bits. A gap of 16 records does not show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rolling_count {
    uint32_t record_size; /* 0 if there is nothing to follow. */
    bool is_hwts, is_known;
    uint8_t next;
    size_t to_next_record;
    /* What was found. The caller may clear these. */
    uint64_t skipped;
    bool is_out_of_step;
};

struct rolling_count rolling_count_of(unsigned channel, uint32_t record_size);

/* Takes the channel's next bytes, which may start and end anywhere. */
void rolling_count_follow(struct rolling_count *count, const char *bytes, size_t size);
