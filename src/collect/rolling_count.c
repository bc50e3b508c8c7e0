#include "collect/rolling_count.h"

#include "format/device_records.h"
#include "format/driver_abi.h"
#include "format/hwts_records.h"

#include <string.h>

enum { COUNT_MASK = 0xF };

struct rolling_count rolling_count_of(unsigned channel, uint32_t record_size)
{
    bool counts = channel == CHANNEL_STARS_LOG || channel == CHANNEL_TASK_PMU || channel == CHANNEL_HWTS_LOG;
    return (struct rolling_count){.record_size = counts ? record_size : 0,
                                  .is_hwts = channel == CHANNEL_HWTS_LOG};
}

void rolling_count_follow(struct rolling_count *count, const char *bytes, size_t size)
{
    size_t at = count->to_next_record;
    for (; count->record_size && at < size; at += count->record_size, count->next++) {
        union {
            struct stars_head stars; /* The 950's head starts the same. */
            struct hwts_head hwts;
        } head;
        if (size - at < sizeof head) /* The next record shows the same gap. */
            continue;
        memcpy(&head, bytes + at, sizeof head);
        if (head.stars.magic != STARS_MAGIC) {
            count->is_out_of_step |= count->is_known;
            count->is_known = false;
            continue;
        }
        uint8_t found = count->is_hwts ? head.hwts.rolling_count : head.stars.rolling_count;
        if (count->is_known)
            count->skipped += (unsigned)(found - count->next) & COUNT_MASK;
        count->next = found;
        count->is_known = true;
    }
    count->to_next_record = at - size;
}
