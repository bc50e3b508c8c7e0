#include "runtime/context.h"

#include "fault/fault.h"
#include "runtime/report.h"
#include "runtime/rt.h"
#include "runtime/visible.h"

#include <sys/param.h>

/* Stream ids have 11 bits in device records that are not expanded. Each context has a default stream. */
enum { STREAM_LIMIT = 2048, CONTEXT_LIMIT = STREAM_LIMIT, CONTROL_STREAM = 0 };

/* Never freed, so that a thread whose current context is gone gets an error. */
struct context {
    struct stream *_Atomic default_stream; /* Null when this slot is free. */
    uint32_t device;
};

static struct device {
    struct stream *streams[STREAM_LIMIT];
    struct context contexts[CONTEXT_LIMIT];
    struct context *primary; /* What rtSetDevice selects. */
    unsigned primary_users, context_count;
} devices[SIM_DEVICE_LIMIT];

/* `opening` is held while the collector is told of a device. It answers with commands, which take `tables`.
 */
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct context *current;

static bool is_live(const struct context *context)
{
    return context && context->default_stream;
}

/* The lowest free id is taken, so ids are used again, as on a card. */
static struct stream *add_stream(uint32_t device, struct context *context)
{
    struct stream **streams = devices[device].streams;
    struct stream *stream = NULL;
    pthread_mutex_lock(&tables);
    uint16_t id = 0;
    while (id < STREAM_LIMIT && streams[id])
        id++;
    if (id < STREAM_LIMIT)
        stream = streams[id] = stream_new(device, id, context);
    pthread_mutex_unlock(&tables);
    return stream;
}

/* Needs `tables`, so that the id is not taken again before its flip. */
static void remove_stream(struct stream *stream)
{
    devices[stream->device].streams[stream->id] = NULL;
    stream_free(stream);
}

static void remove_streams_of(uint32_t device, const struct context *context)
{
    pthread_mutex_lock(&tables);
    for (size_t id = 0; id < STREAM_LIMIT; id++) {
        struct stream *stream = devices[device].streams[id];
        if (stream && stream->context == context)
            remove_stream(stream);
    }
    pthread_mutex_unlock(&tables);
}

void device_control(uint32_t device, enum sim_task_kind kind)
{
    if (device >= cairn_sim_card()->devices)
        return;
    pthread_mutex_lock(&tables);
    struct stream *control = devices[device].streams[CONTROL_STREAM];
    if (control)
        cairn_sim_wait_until(device, stream_submit(control, &(struct sim_task){.work.kind = kind}, NULL));
    pthread_mutex_unlock(&tables);
}

/* A device is open while it has a context. These two need `opening`. */
static struct context *add_context(uint32_t id)
{
    struct device *device = &devices[id];
    if (device->context_count == 0 && !add_stream(id, NULL))
        return NULL;
    struct context *context = device->contexts;
    while (is_live(context))
        context++;
    context->device = id;
    context->default_stream = add_stream(id, context);
    if (!is_live(context)) {
        if (device->context_count == 0)
            remove_streams_of(id, NULL);
        return NULL;
    }
    if (device->context_count++ == 0)
        MsprofNotifySetDevice(0, id, true);
    return context;
}

static void remove_context(struct context *context)
{
    uint32_t id = context->device;
    context->default_stream = NULL;
    remove_streams_of(id, context);
    if (current == context)
        current = NULL;
    if (--devices[id].context_count == 0) {
        remove_streams_of(id, NULL);
        MsprofNotifySetDevice(0, id, false);
    }
}

static int32_t make_current(struct context *context)
{
    if (!context)
        return ACL_ERROR_RT_NO_STREAM_RESOURCE;
    current = context;
    return ACL_SUCCESS;
}

int32_t rtSetDevice(int32_t device_id)
{
    API_SPAN(CALL_SetDevice);
    uint32_t id = 0;
    if (!visible_to_driver(device_id, &id))
        return ACL_ERROR_RT_INVALID_DEVICEID;
    struct device *device = &devices[id];
    pthread_mutex_lock(&opening);
    if (!device->primary)
        device->primary = add_context(id);
    else /* The real runtime repeats the notice, which is all that a forked child gives. */
        MsprofNotifySetDevice(0, id, true);
    if (device->primary)
        device->primary_users++;
    int32_t result = make_current(device->primary);
    pthread_mutex_unlock(&opening);
    return result;
}

int32_t rtDeviceReset(int32_t device_id)
{
    API_SPAN(CALL_DeviceReset);
    uint32_t id = 0;
    if (!visible_to_driver(device_id, &id))
        return ACL_ERROR_RT_INVALID_DEVICEID;
    struct device *device = &devices[id];
    pthread_mutex_lock(&opening);
    if (device->primary && --device->primary_users == 0) {
        remove_context(device->primary);
        device->primary = NULL;
    }
    pthread_mutex_unlock(&opening);
    return ACL_SUCCESS;
}

int32_t cairn_sim_current_device(int32_t *device)
{
    if (!device)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (!is_live(current))
        return ACL_ERROR_RT_CONTEXT_NULL;
    *device = (int32_t)current->device;
    return ACL_SUCCESS;
}

int32_t rtGetDevice(int32_t *device)
{
    int32_t result = cairn_sim_current_device(device);
    if (result == ACL_SUCCESS)
        *device = visible_from_driver((uint32_t)*device);
    return result;
}

int32_t rtGetPriCtxByDeviceId(int32_t device_id, void **context)
{
    uint32_t id = 0;
    if (!context)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (!visible_to_driver(device_id, &id))
        return ACL_ERROR_RT_INVALID_DEVICEID;
    pthread_mutex_lock(&opening);
    *context = devices[id].primary;
    pthread_mutex_unlock(&opening);
    return ACL_SUCCESS;
}

struct context *context_current(void)
{
    return is_live(current) ? current : NULL;
}

int32_t rtDeviceSynchronize(void)
{
    API_SPAN(CALL_DeviceSynchronize);
    if (!is_live(current))
        return ACL_ERROR_RT_CONTEXT_NULL;
    uint64_t idle_at = 0;
    const struct core_status *failure = NULL;
    uint32_t failed = 0;
    pthread_mutex_lock(&tables);
    for (size_t id = 0; id < STREAM_LIMIT; id++) {
        const struct stream *stream = devices[current->device].streams[id];
        if (!stream || stream->context != current)
            continue;
        idle_at = MAX(idle_at, stream->idle_at);
        if (stream->failure) {
            failure = stream->failure;
            failed = stream->id;
        }
    }
    pthread_mutex_unlock(&tables);
    cairn_sim_wait_until(current->device, idle_at);
    return failure ? fault_noticed(failure, failed, "rtDeviceSynchronize") : ACL_SUCCESS;
}

int32_t rtCtxCreateEx(void **context, uint32_t flags, int32_t device)
{
    (void)flags;
    API_SPAN(CALL_ContextCreate);
    if (!context)
        return ACL_ERROR_RT_PARAM_INVALID;
    uint32_t id = 0;
    if (!visible_to_driver(device, &id))
        return ACL_ERROR_RT_INVALID_DEVICEID;
    pthread_mutex_lock(&opening);
    *context = add_context(id);
    pthread_mutex_unlock(&opening);
    return make_current(*context);
}

int32_t rtCtxDestroyEx(void *context_handle)
{
    API_SPAN(CALL_ContextDestroy);
    struct context *context = context_handle;
    int32_t result = ACL_SUCCESS;
    pthread_mutex_lock(&opening);
    if (!is_live(context))
        result = ACL_ERROR_RT_CONTEXT_NULL;
    else if (context == devices[context->device].primary)
        result = ACL_ERROR_RT_PARAM_INVALID;
    else
        remove_context(context);
    pthread_mutex_unlock(&opening);
    return result;
}

int32_t rtCtxSetCurrent(void *context)
{
    API_SPAN(CALL_ContextSetCurrent);
    return is_live(context) ? make_current(context) : ACL_ERROR_RT_CONTEXT_NULL;
}

int32_t rtCtxGetCurrent(void **context)
{
    if (!context)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (!is_live(current))
        return ACL_ERROR_RT_CONTEXT_NULL;
    *context = current;
    return ACL_SUCCESS;
}

int32_t context_stream(void *handle, struct stream **stream)
{
    if (!is_live(current))
        return ACL_ERROR_RT_CONTEXT_NULL;
    *stream = handle ? handle : current->default_stream;
    return (*stream)->context == current ? ACL_SUCCESS : ACL_ERROR_RT_STREAM_CONTEXT;
}

int32_t rtStreamCreate(void **stream, int32_t priority)
{
    (void)priority;
    API_SPAN(CALL_StreamCreate);
    if (!stream)
        return ACL_ERROR_RT_PARAM_INVALID;
    if (!is_live(current))
        return ACL_ERROR_RT_CONTEXT_NULL;
    *stream = add_stream(current->device, current);
    return *stream ? ACL_SUCCESS : ACL_ERROR_RT_NO_STREAM_RESOURCE;
}

int32_t rtStreamDestroy(void *stream_handle)
{
    API_SPAN(CALL_StreamDestroy);
    struct stream *stream = NULL;
    int32_t result = stream_handle ? context_stream(stream_handle, &stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    cairn_sim_wait_until(stream->device, stream->idle_at); /* Before other threads are locked out. */
    pthread_mutex_lock(&tables);
    remove_stream(stream);
    pthread_mutex_unlock(&tables);
    return ACL_SUCCESS;
}

int32_t rtGetStreamId(void *stream_handle, int32_t *id)
{
    struct stream *stream = stream_handle;
    int32_t result = stream ? ACL_SUCCESS : context_stream(NULL, &stream);
    if (result != ACL_SUCCESS)
        return result;
    if (!id)
        return ACL_ERROR_RT_PARAM_INVALID;
    *id = stream->id;
    return ACL_SUCCESS;
}
