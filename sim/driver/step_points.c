#include "driver/step_points.h"

#include "driver/channel.h"
#include "format/device_records.h"
#include "format/driver_abi.h"

void log_step_point(const struct sim_task *task, uint64_t time)
{
    struct channel *channel = channel_acquire(task->device, CHANNEL_TS_TRACK);
    if (!channel)
        return;
    struct ts_record record = {
        .mode = 1,
        .tag = TS_STEP,
        .size = sizeof record,
        .time = time,
        .step = {task->step.index, task->step.model, task->stream, task->id, task->step.point},
    };
    if (has_serials(cairn_sim_chip())) {
        record.wide_step.point = task->step.point;
        record.wide_step.stream = task->stream;
        record.wide_step.task = task->id;
    }
    channel_write(channel, &record, sizeof record);
    channel_release(channel);
}
