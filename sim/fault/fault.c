/* A kernel's failure, in the order in which the runtime tells of it. */
#include "fault/incident.h"
#include "fault/plog.h"

#include <cairn_sim_fault.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENT_LIMIT = 4096 };

/* By whether it is a vector core's, and whether it is a timeout. */
static const struct core_status statuses[2][2] = {
    {{ACL_ERROR_RT_AICORE_EXCEPTION, 0x26, 0x7150026, "aicore exception"},
     {ACL_ERROR_RT_AICORE_TIMEOUT, 0x25, 0x7150025, "aicore timeout"}},
    {{ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, 0x31, 0x715005E, "vector core exception"},
     {ACL_ERROR_RT_VECTOR_CORE_TIMEOUT, 0x30, 0x715005D, "vector core timeout"}},
};

static _Thread_local char last_fault[512];

const char *cairn_sim_last_fault(void)
{
    return *last_fault ? last_fault : NULL;
}

static void remember(struct incident *incident)
{
    const struct sim_cause *cause = incident->kernel->fault;
    bool has_codes = cairn_sim_card()->error_form == ERRORS_950;
    const char *detail =
        cause->unit == UNIT_NONE
            ? ""
            : arena_text(&incident->arena, " (%s %u) at offset %#x", has_codes ? "code" : "bit",
                         has_codes ? cause->code : cause->bit, FAULT_OFFSET);
    (void)snprintf(last_fault, sizeof last_fault, "kernel %s, cause %s%s", incident->kernel->name,
                   cause->name, detail);
}

const char *argument_chunk(struct incident *incident, size_t first, const char *separator)
{
    const char *text = "";
    for (size_t i = first; i < MIN(first + ARGUMENTS_PER_LINE, incident->argument_count); i++)
        text = arena_text(&incident->arena, "%s%#" PRIx64 "%s", text, incident->arguments[i], separator);
    return text;
}

static void log_arguments(struct incident *incident)
{
    size_t count = incident->argument_count, lines = 0;
    for (size_t first = 0; first < count; first += ARGUMENTS_PER_LINE, lines++)
        plog(LOG_RUNTIME, "GetArgsInfo", "[AIC_INFO] args(%zu to %zu) after execute:%s ", first,
             MIN(first + ARGUMENTS_PER_LINE, count), argument_chunk(incident, first, ", "));
    const struct sim_operator *op = incident->kernel->op;
    plog(LOG_RUNTIME, "GetArgsInfo",
         "tilingKey = %" PRIu64 ", print %zu Times totalLen=(%zu*8), argsSize=%zu, blockDim=%u",
         op ? op->tiling_key : 0, lines, count, count * sizeof(uint64_t), incident->task->work.blocks);
    plog(LOG_REPORTED, "GetError", "[AIC_INFO] after execute:args print end");
}

static void log_failure(struct incident *incident)
{
    const struct sim_task *task = incident->task;
    const struct core_status *status = incident->status;
    if (cairn_sim_card()->error_form == ERRORS_STARS)
        plog(LOG_RUNTIME, "ProcLogicCqReport",
             "Task run failed, device_id=%u, stream_id=%u, task_id=%u, sqe_type=0(ffts), errType=%s, "
             "sqSwStatus=0",
             task->device, task->stream, incident->task_id,
             incident->kernel->fault->is_timeout ? "0x4(task timeout)" : "0x1(task exception)");
    log_core_errors(incident);
    plog(LOG_REPORTED, "PreCheckTaskErr", "Kernel task happen error, retCode=%#x, [%s].", status->ret_code,
         status->text);
    plog(LOG_REPORTED, "GetError", "%s Kernel happen error, retCode=%#x.",
         incident->on_vector_core ? "AIV" : "AICORE", status->ret_code);
    plog(LOG_REPORTED, "PrintErrorInfoForDavinciTask",
         "Aicore kernel execute failed, device_id=%u, stream_id=%u, report_stream_id=%u, task_id=%u, "
         "flip_num=%u, fault kernel_name=%s, fault kernel info ext=none, program id=0, hash=0.",
         task->device, task->stream, task->stream, incident->task_id, task->flip, incident->kernel->name);
    log_arguments(incident);
}

/* A kernel's own output goes to the console as well. */
static void log_assertion(void)
{
    const char *line = "[ASSERT] [CANN_VERSION : simulated][TimeStamp : 0] kernel.h:42: "
                       "Assertion `(0 <= index && index < rows)' An index is out of range!";
    plog(LOG_DUMPER, NULL, "%s", line);
    (void)puts(line);
    (void)fflush(stdout);
}

const struct core_status *fault_raise(const struct sim_kernel *kernel, const struct sim_task *task,
                                      struct sim_arguments arguments)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct incident incident = {
        .kernel = kernel,
        .task = task,
        .on_vector_core = task->work.kind == TASK_VECTOR && cairn_sim_chip()->split_cores,
        .task_id = (uint16_t)task->id,
        .argument_count = arguments.data ? MIN(arguments.size / sizeof(uint64_t), ARGUMENT_LIMIT) : 0,
        .argument_address = (uintptr_t)arguments.data,
        .time = wall_time(),
    };
    incident.status = &statuses[incident.on_vector_core][kernel->fault->is_timeout];
    if (incident.argument_count)
        incident.arguments =
            arena_copy(&incident.arena, arguments.data, incident.argument_count * sizeof(uint64_t));
    remember(&incident);

    pthread_mutex_lock(&lock);
    log_failure(&incident);
    write_exception_dump(&incident);
    if (kernel->fault->is_assertion)
        log_assertion();
    save_trace(task->device,
               arena_text(&incident.arena,
                          "CqReport:devId=%u,stmId=%u,tskId=%u,cqId=%u,errCode=%u,cqType=0,tid=%ld",
                          task->device, task->stream, incident.task_id, task->stream,
                          incident.status->ret_code, syscall(SYS_gettid)));
    pthread_mutex_unlock(&lock);
    arena_free(&incident.arena);
    return incident.status;
}

int32_t fault_noticed(const struct core_status *status, uint32_t stream, const char *call)
{
    plog(LOG_RUNTIME, "GetError", "Stream Synchronize failed, stream_id=%u, retCode=%#x, [%s].", stream,
         status->ret_code, status->text);
    plog(LOG_RUNTIME, call, "ErrCode=%d, desc=[%s], InnerCode=%#x", status->acl, status->text, status->inner);
    plog(LOG_REPORTED, "FuncErrorReason", "%s execute failed, reason=[%s]", call, status->text);
    return status->acl;
}
