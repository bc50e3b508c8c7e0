#include "driver/link_copies.h"

#include "driver/channel.h"
#include "format/device_records.h"
#include "format/driver_abi.h"
#include "format/memory_records.h"

bool log_link_copy(const struct sim_task *task, uint64_t received, struct sim_span span)
{
    bool is_within_device = task->work.bytes_read && task->work.bytes_written;
    if (task->work.kind != TASK_COPY || is_within_device || cairn_sim_chip()->dialect != DIALECT_HWTS)
        return false;
    struct channel *channel = channel_acquire(task->device, CHANNEL_TS_TRACK);
    if (!channel)
        return true;
    const struct ts_track_config *config = channel_config(channel);
    const uint64_t times[COPY_STATES] = {received, span.start, span.end};
    for (int state = 0; task->logged && config->copies && state < COPY_STATES; state++) {
        struct copy_state_record record = {.mode = 1,
                                           .tag = TS_MEMCPY,
                                           .size = sizeof record,
                                           .time = times[state],
                                           .stream = task->stream,
                                           .task = task->id,
                                           .state = (uint8_t)state};
        channel_write(channel, &record, sizeof record);
    }
    channel_release(channel);
    return true;
}
