#include "runtime/report.h"

#include "format/memory_records.h"
#include "runtime/context.h"
#include "runtime/graph.h"

enum { TYPE_TASK_TRACK = 802, TYPE_STREAM_SPEC = 804 };

#define TASK_TYPES(X) \
    X(TASK_CUBE, 0, "KERNEL_AICORE") \
    X(TASK_AI_CPU, 1, "KERNEL_AICPU") \
    X(TASK_EVENT_RECORD, 2, "EVENT_RECORD") \
    X(TASK_EVENT_WAIT, 3, "EVENT_WAIT") \
    X(TASK_COPY, 5, "MEMCPY_ASYNC") \
    X(TASK_MODEL_EXECUTE, 13, "MODEL_EXECUTE") \
    X(TASK_STEP_POINT, 26, "PROFILER_TRACE_EX") \
    X(TASK_NOTIFY_WAIT, 14, "NOTIFY_WAIT") \
    X(TASK_NOTIFY_RECORD, 15, "NOTIFY_RECORD") \
    X(TASK_PROFILING_ON, 64, "PROFILING_ENABLE") \
    X(TASK_PROFILING_OFF, 65, "PROFILING_DISABLE") \
    X(TASK_VECTOR, 66, "KERNEL_AIVEC") \
    X(TASK_FLIP, RUNTIME_TASK_FLIP, "FLIP_TASK") \
    X(TASK_MIXED, 108, "KERNEL_MIX_AIC")

#define TYPE_OF_KIND(kind, type, name) [kind] = (type),
static const uint8_t task_types[TASK_KINDS] = {TASK_TYPES(TYPE_OF_KIND)};

#define TASK_NAME(kind, type, name) {(type), (name)},
#define CALL_NAME(name, type) {(type), #name},
/* clang-format off */
static const struct type_name names[] = {
    TASK_TYPES(TASK_NAME)
    RUNTIME_CALLS(CALL_NAME)
    {RUNTIME_TYPE_COPY, "memcpy_info"},
    {TYPE_TASK_TRACK, "task_track"},
    {TYPE_STREAM_SPEC, "expand_stream_spec"},
    {0},
};
/* clang-format on */

static struct info_head info_head(uint32_t type, uint32_t length)
{
    return (struct info_head){host_head(LEVEL_RUNTIME, type), length, MsprofSysCycleTime()};
}

/* Where one core holds both units, there is one type of AI Core kernel. */
static uint8_t task_type(enum sim_task_kind kind)
{
    if ((kind == TASK_VECTOR || kind == TASK_MIXED) && !cairn_sim_chip()->split_cores)
        return task_types[TASK_CUBE];
    return task_types[kind];
}

void report_task(const struct sim_task *task, const char *kernel, bool aging)
{
    const uint32_t length = offsetof(struct task_track_record, detail) - sizeof(struct info_head);
    struct task_track_record record = {
        .info = info_head(TYPE_TASK_TRACK, length),
        .device = (uint16_t)task->device,
        .stream = task->stream,
        .task = task->id,
        .flip = task->flip,
        .type = task_type(task->work.kind),
        .kernel = kernel ? text_id(kernel) : 0,
    };
    if (task->host_time)
        record.info.time = task->host_time;
    MsprofReportCompactInfo(aging, &record, sizeof record);
}

static void on_start(uint32_t device, uint64_t earlier_switches)
{
    if (earlier_switches)
        return;
    if (cairn_sim_card()->expanded_ids) {
        struct stream_spec_record record = {.info = info_head(TYPE_STREAM_SPEC, 4), .expanded = 1};
        MsprofReportCompactInfo(false, &record, sizeof record);
    }
    graphs_on_start(device);
    device_control(device, TASK_PROFILING_ON);
}

static void on_stop(uint32_t device, uint64_t later_switches)
{
    if (later_switches)
        return;
    graphs_on_stop(device);
    device_control(device, TASK_PROFILING_OFF);
}

const struct module this_module = {
    .id = MODULE_RUNTIME,
    .level = LEVEL_RUNTIME,
    .api_switch = SWITCH_RUNTIME_API,
    .names = names,
    .on_start = on_start,
    .on_stop = on_stop,
};
