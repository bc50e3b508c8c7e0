#include "runtime/copy.h"

#include "format/memory_records.h"
#include "runtime/report.h"

#include <sys/param.h>

/* The runtime's limits for one task. */
#define LINK_LIMIT (UINT64_C(64) << 20)
#define DEVICE_COPY_LIMIT (UINT64_C(4) << 30)

void queue_copy(struct stream *stream, uint64_t size, bool from_device, bool to_device)
{
    struct copy_record record = {
        .info = {host_head(LEVEL_RUNTIME, RUNTIME_TYPE_COPY),
                 offsetof(struct copy_record, unused) - sizeof record.info},
        .size = size,
        .task_limit = from_device && to_device ? DEVICE_COPY_LIMIT : LINK_LIMIT,
        .direction = (uint16_t)(from_device << 1 | to_device),
    };
    if (size && module_switches(stream->device) & SWITCH_RUNTIME_API) {
        record.info.time = MsprofSysCycleTime();
        MsprofReportCompactInfo(true, &record, sizeof record);
    }
    do {
        uint64_t piece = MIN(size, record.task_limit);
        struct sim_task task = {
            .work = {TASK_COPY, .bytes_read = from_device ? piece : 0,
                     .bytes_written = to_device ? piece : 0},
            .host_time = record.info.time,
        };
        stream_submit(stream, &task, NULL);
        size -= piece;
    } while (size);
}
