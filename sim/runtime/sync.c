/* Events, and waiting for them and for streams. */
#include "fault/fault.h"
#include "runtime/context.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <stdlib.h>

struct event {
    uint32_t device;
    _Atomic uint64_t time; /* When its latest record completes; 0 if there has been none. */
    const struct core_status *_Atomic failure; /* Of a kernel before that record. */
    _Atomic uint32_t stream;
};

int32_t rtStreamSynchronizeWithTimeout(void *stream_handle, int32_t timeout_ms)
{
    API_SPAN(CALL_StreamSynchronize);
    struct stream *stream = NULL;
    int32_t result = timeout_ms < -1 ? ACL_ERROR_RT_PARAM_INVALID : context_stream(stream_handle, &stream);
    if (result != ACL_SUCCESS)
        return result;
    uint64_t until = stream->idle_at;
    if (timeout_ms > 0) {
        uint64_t deadline =
            cairn_sim_now(stream->device) + (uint64_t)timeout_ms * cairn_sim_chip()->counter_khz;
        if (deadline < until) {
            until = deadline;
            result = ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
        }
    }
    cairn_sim_wait_until(stream->device, until);
    return stream->failure ? fault_noticed(stream->failure, stream->id, "rtStreamSynchronize") : result;
}

int32_t rtStreamSynchronize(void *stream)
{
    return rtStreamSynchronizeWithTimeout(stream, -1);
}

int32_t rtEventCreate(void **event_handle)
{
    API_SPAN(CALL_EventCreate);
    int32_t device = 0;
    int32_t result = event_handle ? cairn_sim_current_device(&device) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    struct event *event = calloc(1, sizeof *event);
    if (!event)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    event->device = (uint32_t)device;
    *event_handle = event;
    return ACL_SUCCESS;
}

int32_t rtEventDestroy(void *event)
{
    API_SPAN(CALL_EventDestroy);
    if (!event)
        return ACL_ERROR_RT_PARAM_INVALID;
    free(event);
    return ACL_SUCCESS;
}

/* An event's time means something only on its own device's clock. */
static int32_t stream_for_event(void *handle, const struct event *event, struct stream **stream)
{
    int32_t result = event ? context_stream(handle, stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (result == ACL_SUCCESS && (*stream)->device != event->device)
        return ACL_ERROR_RT_PARAM_INVALID;
    return result;
}

int32_t rtEventRecord(void *event_handle, void *stream_handle)
{
    API_SPAN(CALL_EventRecord);
    struct event *event = event_handle;
    struct stream *stream = NULL;
    int32_t result = stream_for_event(stream_handle, event, &stream);
    if (result != ACL_SUCCESS)
        return result;
    event->time = stream_submit(stream, &(struct sim_task){.work.kind = TASK_EVENT_RECORD}, NULL);
    event->stream = stream->id;
    event->failure = stream->failure;
    return ACL_SUCCESS;
}

int32_t rtStreamWaitEvent(void *stream_handle, void *event_handle)
{
    API_SPAN(CALL_StreamWaitEvent);
    const struct event *event = event_handle;
    struct stream *stream = NULL;
    int32_t result = stream_for_event(stream_handle, event, &stream);
    if (result == ACL_SUCCESS)
        stream_submit(stream, &(struct sim_task){.work.kind = TASK_EVENT_WAIT, .earliest_end = event->time},
                      NULL);
    return result;
}

int32_t rtEventSynchronize(void *event_handle)
{
    API_SPAN(CALL_EventSynchronize);
    const struct event *event = event_handle;
    if (!event)
        return ACL_ERROR_RT_PARAM_INVALID;
    cairn_sim_wait_until(event->device, event->time);
    return event->failure ? fault_noticed(event->failure, event->stream, "rtEventSynchronize") : ACL_SUCCESS;
}

int32_t rtEventQuery(void *event_handle)
{
    const struct event *event = event_handle;
    if (!event)
        return ACL_ERROR_RT_PARAM_INVALID;
    return event->time <= cairn_sim_now(event->device) ? ACL_SUCCESS : ACL_ERROR_RT_EVENT_NOT_COMPLETE;
}

int32_t rtEventElapsedTime(float *ms, void *start, void *end)
{
    const struct event *first = start;
    const struct event *last = end;
    if (!ms || !first || !last || first->device != last->device)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (!first->time || !last->time || rtEventQuery(start) || rtEventQuery(end))
        return ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID;
    *ms = (float)((double)(int64_t)(last->time - first->time) / cairn_sim_chip()->counter_khz);
    return ACL_SUCCESS;
}
