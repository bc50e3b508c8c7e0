#include "mspti/reader.h"

#include "collect/collection.h"
#include "collect/reading.h"
#include "format/profiler_abi.h"
#include "mspti/activity.h"
#include "mspti/communication.h"
#include "mspti/device_reading.h"
#include "mspti/markers.h"
#include "mspti/metrics.h"
#include "mspti/tracks.h"
#include "mspti/wall_clock.h"

extern const struct listener correlation_listener, hccl_listener, memory_listener, kernels_listener,
    apis_listener;

static const struct listener *const listeners[] = {
    &correlation_listener,   &hccl_listener,    &memory_listener, &markers_listener,
    &communication_listener, &kernels_listener, &apis_listener,   NULL};

#define TELL(event, ...) \
    for (size_t i = 0; listeners[i]; i++) \
        if (listeners[i]->event) \
    listeners[i]->event(__VA_ARGS__)

static void on_host(void *context, const struct ring_entry *entry, const void *record)
{
    (void)context;
    tracks_see(entry, record);
    TELL(on_host, entry, record);
}

/* Calls that ended before MSPTI began are not its to report. */
static void on_standing(void *context, const struct ring_entry *entry, const void *record)
{
    if (entry->kind != RECORD_API)
        on_host(context, entry, record);
}

static void on_task(const struct finished_task *task)
{
    TELL(on_task, task);
}

static void on_point(const struct passed_point *point)
{
    TELL(on_point, point);
}

static void on_turn(bool is_behind, bool is_drain)
{
    static const struct listener all = {.on_task = on_task, .on_point = on_point};
    wall_clock_renew();
    device_reading_turn(&all, is_behind, is_drain);
    TELL(on_turn, );
}

static void on_finalize(void)
{
    msptiActivityFlushAll(0);
}

static void on_fork(void)
{
    device_reading_forget(true);
    tracks_forget(true);
    TELL(on_fork, );
}

static const struct second_reader reader = {
    on_host,     on_standing, device_reading_admit, on_turn, device_reading_add, activity_drop,
    on_finalize, on_fork};

#define TRACKED (SWITCH_TASK_TIME | SWITCH_TASK_TRACK)

/* The vendor's switches for each kind. Metrics need the blocks that level 1 reports. */
static const struct {
    msptiActivityKind kind;
    bool has_points;
    uint64_t switches;
} needs[] = {
    {MSPTI_ACTIVITY_KIND_MARKER, true, 0},
    {MSPTI_ACTIVITY_KIND_HCCL, true, 0},
    {MSPTI_ACTIVITY_KIND_KERNEL, false, TRACKED},
    {MSPTI_ACTIVITY_KIND_COMMUNICATION, true, TRACKED | SWITCH_ACL_API | SWITCH_HCCL},
    {MSPTI_ACTIVITY_KIND_API, false, SWITCH_TASK_TIME | SWITCH_ACL_API},
    {MSPTI_ACTIVITY_KIND_ACL_API, false, SWITCH_TASK_TIME | SWITCH_ACL_API},
    {MSPTI_ACTIVITY_KIND_NODE_API, false, SWITCH_TASK_TIME | SWITCH_ACL_API},
    {MSPTI_ACTIVITY_KIND_RUNTIME_API, false, SWITCH_RUNTIME_API},
    {CAIRN_MSPTI_KIND_KERNEL_METRIC, false,
     TRACKED | SWITCH_TASK_L1 | SWITCH_CUBE_METRICS | SWITCH_VECTOR_METRICS},
};

bool reader_collect(uint32_t kinds)
{
    struct reader_wants wants = {.tasks = kinds & KINDS_OF_TASKS};
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        if (kinds & activity_bit(needs[i].kind)) {
            wants.switches |= needs[i].switches;
            wants.points |= needs[i].has_points;
        }
    collection_lock();
    if (kinds & activity_bit(CAIRN_MSPTI_KIND_KERNEL_METRIC))
        memcpy(wants.metrics, metrics_group(), sizeof wants.metrics);
    bool is_done = reading_want(kinds ? &reader : NULL, &wants);
    if (!kinds) {
        device_reading_forget(false);
        tracks_forget(false);
    }
    collection_unlock();
    return is_done;
}

void reader_drain(void)
{
    collection_lock();
    reading_drain();
    collection_unlock();
}
