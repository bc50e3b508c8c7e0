#include "runtime/context.h"
#include "runtime/rt.h"

int32_t rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t point, void *stream_handle)
{
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result == ACL_SUCCESS)
        stream_submit(stream, &(struct sim_task){.work.kind = TASK_STEP_POINT, .step = {index, model, point}},
                      NULL);
    return result;
}
