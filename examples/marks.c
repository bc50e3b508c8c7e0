/* Marks its phases with mstx and with aclprof stamps, while it allocates, copies and adds.
 *
 *     msprof --simulate --msproftx=on --task-memory=on --runtime-api=on --sys-hardware-mem=on marks
 */
#include "example.h"

#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <aclnnop/aclnn_add.h>
#include <mstx/ms_tools_ext.h>
#include <string.h>
#include <time.h>

enum { ELEMENTS = 1 << 18, BYTES = ELEMENTS * sizeof(float), PAUSE_NS = 25 * 1000 * 1000 };

static aclTensor *tensor_at(void *data)
{
    static const int64_t shape[] = {ELEMENTS}, strides[] = {1};
    return aclCreateTensor(shape, 1, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 1, data);
}

static void add(void *input, void *output, aclrtStream stream)
{
    aclTensor *x = tensor_at(input), *sum = tensor_at(output);
    aclScalar *one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    aclOpExecutor *executor = NULL;
    uint64_t workspace_size = 0;
    CHECK(aclnnAddGetWorkspaceSize(x, x, one, sum, &workspace_size, &executor));
    CHECK(aclnnAdd(NULL, workspace_size, executor, stream));
    CHECK(aclDestroyScalar(one));
    CHECK(aclDestroyTensor(x));
    CHECK(aclDestroyTensor(sum));
}

static void step(void *host, mstxDomainHandle_t copies, aclrtStream stream)
{
    void *input = NULL, *output = NULL;
    CHECK(aclrtMalloc(&input, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMalloc(&output, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));

    mstxRangeId upload = mstxDomainRangeStartA(copies, "upload", stream);
    CHECK(aclrtMemcpyAsync(input, BYTES, host, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    mstxDomainRangeEnd(copies, upload);

    mstxRangeId compute = mstxRangeStartA("compute", stream);
    add(input, output, stream);
    mstxRangeEnd(compute);

    CHECK(aclrtMemcpyAsync(host, BYTES, output, BYTES / 2, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    mstxDomainMarkA(copies, "downloaded", stream);
    CHECK(aclrtSynchronizeStream(stream));

    /* Long enough for the memory sampler to see the two buffers. */
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    CHECK(aclrtFree(input));
    CHECK(aclrtFree(output));
}

int main(int argc, char **argv)
{
    if (argc != 1 && (argc != 3 || strcmp(argv[1], "--steps") != 0)) {
        (void)fputs("usage: marks [--steps N]\n", stderr);
        return EXIT_USAGE;
    }
    long steps = argc == 3 ? number_option(argv[1], argv[2], 1, 1000000) : 3;
    aclrtStream stream = NULL;
    void *host = NULL;
    CHECK(aclInit(NULL));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtCreateStream(&stream));
    CHECK(aclrtMallocHost(&host, BYTES));
    mstxDomainHandle_t copies = mstxDomainCreateA("copies");

    void *stamp = aclprofCreateStamp();
    uint32_t all_steps = 0;
    CHECK(aclprofSetStampTraceMessage(stamp, "steps", 5));
    CHECK(aclprofRangeStart(stamp, &all_steps));
    void *step_stamp = aclprofCreateStamp();
    CHECK(aclprofSetStampTraceMessage(step_stamp, "step", 4));
    for (long i = 0; i < steps; i++) {
        CHECK(aclprofSetStampCategory(step_stamp, (uint32_t)i));
        CHECK(aclprofPush(step_stamp));
        step(host, copies, stream);
        CHECK(aclprofPop());
    }
    CHECK(aclprofRangeStop(all_steps));
    CHECK(aclprofMark(stamp));
    CHECK(aclprofMarkEx("idle", 4, stream));
    CHECK(aclrtSynchronizeStream(stream));
    mstxMarkA("done", NULL);

    aclprofDestroyStamp(step_stamp);
    aclprofDestroyStamp(stamp);
    mstxDomainDestroy(copies);
    CHECK(aclrtFreeHost(host));
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return 0;
}
