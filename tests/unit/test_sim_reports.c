/* What the simulated runtime, ACL and operators report for the switches that they are given. This program
 * is their collector. */
#include "format/profiler_abi.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_prompt_flash_attention.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { TASK_TRACK = 802, KERNEL_AIVEC = 66, MODULE_LIMIT = 8 };

static module_callback modules[MODULE_LIMIT];
static size_t module_count;
static uint64_t ticks;

static struct {
    size_t acl_calls, runtime_calls, nodes, basics, tensors, contexts, kernels, flips;
    struct api_record node;
    struct task_track_record kernel, flip;
} seen;

int32_t MsprofRegisterCallback(uint32_t module, module_callback callback)
{
    (void)module;
    modules[module_count++] = callback;
    return PROFILER_OK;
}

uint64_t MsprofSysCycleTime(void)
{
    return ++ticks;
}

uint64_t MsprofStr2Id(const char *text, size_t length)
{
    (void)text;
    return length;
}

int32_t MsprofReportApi(uint32_t aging, const struct api_record *record)
{
    (void)aging;
    seen.acl_calls += record->head.level == LEVEL_ACL;
    seen.runtime_calls += record->head.level == LEVEL_RUNTIME;
    if (record->head.level == LEVEL_NODE) {
        seen.nodes++;
        seen.node = *record;
    }
    return PROFILER_OK;
}

int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t size)
{
    (void)aging;
    const struct task_track_record *track = record;
    assert_int_equal(size, COMPACT_SIZE);
    seen.basics += track->info.head.level == LEVEL_NODE;
    if (track->info.head.type == TASK_TRACK && track->kernel) {
        seen.kernels++;
        seen.kernel = *track;
    }
    if (track->info.head.type == TASK_TRACK && track->type == RUNTIME_TASK_FLIP) {
        seen.flips++;
        seen.flip = *track;
    }
    return PROFILER_OK;
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size)
{
    (void)aging;
    const struct tensor_record *tensors = record;
    assert_int_equal(size, ADDITIONAL_SIZE);
    seen.contexts += tensors->info.head.type == NODE_TYPE_CONTEXTS;
    if (tensors->info.head.type == NODE_TYPE_TENSORS)
        seen.tensors += tensors->count;
    return PROFILER_OK;
}

static void command(enum command_type type, uint32_t device, uint64_t switches)
{
    struct profiler_command message = {
        .switches = switches, .device_count = 1, .devices = {device}, .type = type};
    for (size_t i = 0; i < module_count; i++)
        assert_int_equal(modules[i](CALLBACK_COMMAND, &message, sizeof message), PROFILER_OK);
    memset(&seen, 0, sizeof seen);
}

static int open_device(void **state)
{
    (void)state;
    return aclrtSetDevice(0);
}

static int close_device(void **state)
{
    (void)state;
    command(COMMAND_STOP, 0, UINT64_MAX);
    command(COMMAND_STOP, 1, UINT64_MAX);
    return aclrtResetDevice(0);
}

/* With six operands, which take two tensor records. */
static void run_attention(void)
{
    const int64_t dims[] = {1, 16, 64};
    aclTensor *x = aclCreateTensor(dims, 3, ACL_FLOAT16, NULL, 0, ACL_FORMAT_ND, dims, 3, NULL);
    char layout[] = "BSH";
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    assert_int_equal(aclnnPromptFlashAttentionGetWorkspaceSize(x, x, x, x, x, NULL, 4, 1, 0, 0, layout, 4, x,
                                                               &size, &executor),
                     0);
    assert_int_equal(aclnnPromptFlashAttention(NULL, size, executor, NULL), 0);
    aclDestroyTensor(x);
}

static void each_switch_adds_its_own_records(void **state)
{
    (void)state;
    const uint64_t switches[] = {SWITCH_ACL_API, SWITCH_RUNTIME_API, SWITCH_TASK_TRACK, SWITCH_TASK_TIME,
                                 SWITCH_TASK_L1};
    for (unsigned subset = 0; subset < 32; subset++) {
        uint64_t on = 0;
        for (unsigned i = 0; i < 5; i++)
            on |= subset >> i & 1 ? switches[i] : 0;
        command(COMMAND_START, 0, UINT64_MAX);
        command(COMMAND_STOP, 0, ~on);
        run_attention();

        bool detailed = on & SWITCH_TASK_TIME && on & SWITCH_TASK_L1;
        assert_int_equal(seen.acl_calls, on & SWITCH_ACL_API ? 2 : 0);
        assert_int_equal(seen.runtime_calls, on & SWITCH_RUNTIME_API ? 1 : 0);
        assert_int_equal(seen.kernels, on & SWITCH_TASK_TRACK ? 1 : 0);
        assert_int_equal(seen.nodes, on & SWITCH_TASK_TIME ? 1 : 0);
        assert_int_equal(seen.contexts, seen.nodes);
        assert_int_equal(seen.basics, detailed ? 1 : 0);
        assert_int_equal(seen.tensors, detailed ? 6 : 0);
    }
    assert_in_range(seen.kernel.info.time, seen.node.begin + 1, seen.node.end);
}

static void another_devices_switches_do_not_count(void **state)
{
    (void)state;
    command(COMMAND_START, 1, SWITCH_TASK_TRACK | SWITCH_TASK_TIME);
    run_attention();
    assert_int_equal(seen.kernels + seen.nodes, 0);
}

static void task_ids_wrap_with_a_flip_and_end_with_another(void **state)
{
    (void)state;
    const char text[] = "tiny vector 20";
    aclrtBinHandle binary = NULL;
    aclrtFuncHandle kernel = NULL;
    aclrtStream stream = NULL;
    assert_int_equal(aclrtBinaryLoadFromData(text, sizeof text, NULL, &binary), ACL_SUCCESS);
    assert_int_equal(aclrtBinaryGetFunction(binary, "tiny", &kernel), ACL_SUCCESS);
    assert_int_equal(aclrtCreateStream(&stream), ACL_SUCCESS);
    command(COMMAND_START, 0, SWITCH_TASK_TRACK);

    for (unsigned id = 0; id <= 65534; id++) {
        assert_int_equal(seen.flips, 0);
        assert_int_equal(aclrtLaunchKernel(kernel, 1, NULL, 0, stream), ACL_SUCCESS);
        assert_int_equal(seen.kernel.task, id);
    }
    assert_int_equal(seen.flips, 1);
    assert_int_equal(seen.flip.task, 0);
    assert_int_equal(seen.flip.flip, 1);
    assert_int_equal(aclrtLaunchKernel(kernel, 1, NULL, 0, stream), ACL_SUCCESS);
    assert_int_equal(seen.kernel.task, 1);
    assert_int_equal(seen.kernel.type, KERNEL_AIVEC);

    int32_t reused = 0;
    assert_int_equal(aclrtDestroyStream(stream), ACL_SUCCESS);
    assert_int_equal(seen.flip.flip, FLIP_STREAM_DESTROYED);
    assert_int_equal(seen.flip.stream, seen.kernel.stream);
    assert_int_equal(aclrtCreateStream(&stream), ACL_SUCCESS);
    assert_int_equal(aclrtStreamGetId(stream, &reused), ACL_SUCCESS);
    assert_int_equal(reused, seen.kernel.stream);
    assert_int_equal(aclrtBinaryUnLoad(binary), ACL_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_switch_adds_its_own_records, open_device, close_device),
        cmocka_unit_test_setup_teardown(another_devices_switches_do_not_count, open_device, close_device),
        cmocka_unit_test_setup_teardown(task_ids_wrap_with_a_flip_and_end_with_another, open_device,
                                        close_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
