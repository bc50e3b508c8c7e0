/* Takes the steps that $STEPS names, and prints the activity records that it gets. */
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <aclnnop/aclnn_add.h>
#include <cairn_mspti.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static aclrtStream stream;
static aclrtBinHandle binary;
static aclmdlRI graph;
static aclprofConfig *config;
static _Atomic int is_quiet;
static _Atomic uint64_t kernel_count, misnamed;

#define OK(call) check((call) == 0, #call)

static void check(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        _exit(1);
    }
}

static void request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = 1 << 20;
    *buffer = malloc(*size);
    *most_records = 0;
}

static void show(const msptiActivity *record)
{
    const msptiActivityKernel *kernel = (const void *)record;
    const msptiActivityApi *call = (const void *)record;
    const cairnMsptiKernelMetric *metric = (const void *)record;
    if (record->kind == MSPTI_ACTIVITY_KIND_KERNEL && is_quiet) {
        kernel_count++;
        misnamed += strcmp(kernel->name, "tiny") != 0;
    } else if (record->kind == MSPTI_ACTIVITY_KIND_KERNEL) {
        printf("kernel %s %s %u %u %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", kernel->name, kernel->type,
               kernel->ds.deviceId, kernel->ds.streamId, kernel->start, kernel->end, kernel->correlationId);
    } else if (record->kind == CAIRN_MSPTI_KIND_KERNEL_METRIC) {
        printf("metric %s %" PRIu64 " %s %f\n", metric->kernelName, metric->correlationId, metric->name,
               metric->value);
    } else {
        printf("%s %s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
               record->kind == MSPTI_ACTIVITY_KIND_ACL_API       ? "acl"
               : record->kind == MSPTI_ACTIVITY_KIND_RUNTIME_API ? "runtime"
               : record->kind == MSPTI_ACTIVITY_KIND_NODE_API    ? "node"
                                                                 : "api",
               call->name, call->start, call->end, call->correlationId);
    }
}

static void complete(uint8_t *buffer, size_t size, size_t valid)
{
    (void)size;
    for (msptiActivity *record = NULL; msptiActivityGetNextRecord(buffer, valid, &record) == MSPTI_SUCCESS;)
        show(record);
    fflush(stdout);
    free(buffer);
}

static void launch(const char *name, long times)
{
    aclrtFuncHandle kernel = NULL;
    OK(aclrtBinaryGetFunction(binary, name, &kernel));
    for (long i = 0; i < times; i++)
        OK(aclrtLaunchKernel(kernel, 1, NULL, 0, stream));
}

static void open_device(void)
{
    static const char kernels[] =
        "cube cube 3000\nvector vector 2500\nmixed mixed 4000\naicpu aicpu 9000\ntiny vector 100\n";
    OK(aclrtSetDevice(0));
    OK(aclrtCreateStream(&stream));
    OK(aclrtBinaryLoadFromData(kernels, strlen(kernels), NULL, &binary));
}

static void add_tensors(int64_t length)
{
    void *memory = NULL;
    float one = 1;
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    OK(aclrtMalloc(&memory, (size_t)length * sizeof one, ACL_MEM_MALLOC_HUGE_FIRST));
    aclTensor *tensor =
        aclCreateTensor(&length, 1, ACL_FLOAT, &(int64_t){1}, 0, ACL_FORMAT_ND, &length, 1, memory);
    aclScalar *scalar = aclCreateScalar(&one, ACL_FLOAT);
    OK(aclnnAddGetWorkspaceSize(tensor, tensor, scalar, tensor, &size, &executor));
    OK(aclnnAdd(NULL, 0, executor, stream));
    OK(aclrtSynchronizeStream(stream));
    aclDestroyTensor(tensor);
    aclDestroyScalar(scalar);
    OK(aclrtFree(memory));
}

/* Tracks of kernels that never run, under every id of the stream. */
static void report_ghosts(void)
{
    int32_t (*report)(uint32_t, const void *, uint32_t) = NULL;
    uint64_t (*now)(void) = NULL;
    *(void **)&report = dlsym(NULL, "MsprofReportCompactInfo");
    *(void **)&now = dlsym(NULL, "MsprofSysCycleTime");
    int32_t id = 0;
    OK(aclrtStreamGetId(stream, &id));
    struct {
        uint16_t magic, level;
        uint32_t type, thread, length;
        uint64_t time;
        uint16_t device, stream;
        uint32_t task;
        uint64_t task_type, name, detail[2];
    } track = {0x5A5A, 5000, 802, 1, 24, now(), .stream = (uint16_t)id};
    for (; track.task <= UINT16_MAX; track.task++)
        OK(report(1, &track, sizeof track));
}

static void check_no_ring_file(void)
{
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && fgets(line, sizeof line, maps))
        check(!strstr(line, ".rings"), line);
    OK(!maps || fclose(maps));
}

static void fork_child(void)
{
    int status = 0;
    if (fork() == 0)
        exit(msptiActivityFlushAll(1) || msptiActivityEnable(MSPTI_ACTIVITY_KIND_ACL_API) ||
             msptiActivityFlushAll(1));
    wait(&status);
    OK(status);
}

static void switch_kind(const char *step)
{
    static const char *const kinds[] = {[MSPTI_ACTIVITY_KIND_KERNEL] = "kernel",
                                        [MSPTI_ACTIVITY_KIND_API] = "api",
                                        [MSPTI_ACTIVITY_KIND_ACL_API] = "acl",
                                        [MSPTI_ACTIVITY_KIND_NODE_API] = "node",
                                        [MSPTI_ACTIVITY_KIND_RUNTIME_API] = "runtime"};
    for (unsigned kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        if (kinds[kind] && strcmp(kinds[kind], step + 1) == 0)
            OK(*step == '+' ? msptiActivityEnable(kind) : msptiActivityDisable(kind));
    if (strcmp(step, "+metrics") == 0)
        OK(cairnMsptiEnableKernelMetrics("memory"));
    if (strcmp(step, "+nonsense") == 0)
        check(cairnMsptiEnableKernelMetrics("nonsense") == MSPTI_ERROR_INVALID_PARAMETER, step);
}

#define STEP(name) (strcmp(step, name) == 0)

static void work(const char *step)
{
    if (STEP("graph")) {
        OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
        launch("cube", 1);
        launch("vector", 1);
        OK(aclmdlRICaptureEnd(stream, &graph));
    } else if (STEP("replay")) {
        OK(aclmdlRIExecuteAsync(graph, stream));
    } else if (STEP("operators")) {
        add_tensors(64);
        add_tensors(1 << 18);
    } else if (STEP("many")) {
        launch("tiny", 70000);
    } else {
        launch(step, 1);
    }
    OK(aclrtSynchronizeStream(stream));
}

static void take(const char *step)
{
    if (*step == '+' || *step == '-') {
        switch_kind(step);
    } else if (STEP("open")) {
        open_device();
    } else if (STEP("close")) {
        OK(aclrtBinaryUnLoad(binary) || aclrtDestroyStream(stream) || aclrtResetDevice(0));
    } else if (STEP("flush")) {
        OK(msptiActivityFlushAll(1));
    } else if (STEP("finalize")) {
        OK(aclFinalize());
    } else if (STEP("start")) {
        config = aclprofCreateConfig(&(uint32_t){0}, 1, ACL_AICORE_PIPE_UTILIZATION, NULL,
                                     ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS);
        OK(aclprofInit("prof", strlen("prof")) || aclprofStart(config));
    } else if (STEP("stop")) {
        OK(aclprofStop(config) || aclprofDestroyConfig(config) || aclprofFinalize());
    } else if (STEP("ghosts")) {
        report_ghosts();
    } else if (STEP("alone")) {
        check_no_ring_file();
    } else if (STEP("fork")) {
        fork_child();
    } else if (STEP("quiet")) {
        is_quiet = 1;
    } else if (STEP("count")) {
        printf("count %" PRIu64 " %" PRIu64 "\n", kernel_count, misnamed);
    } else {
        work(step);
    }
}

int main(void)
{
    char steps[4096], *rest = NULL;
    msptiSubscriberHandle subscriber = NULL;
    snprintf(steps, sizeof steps, "%s", getenv("STEPS"));
    OK(msptiSubscribe(&subscriber, NULL, NULL) || msptiActivityRegisterCallbacks(request, complete));
    OK(aclInit(NULL));
    for (char *step = strtok_r(steps, " ", &rest); step; step = strtok_r(NULL, " ", &rest))
        take(step);
    return 0;
}
