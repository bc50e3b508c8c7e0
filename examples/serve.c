/* A worker to attach to. It captures one graph and replays it until its time is over or SIGTERM comes. */
#include "example.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_gelu.h>
#include <aclnnop/aclnn_mul.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { ELEMENTS = 4096, PAUSE_NS = 5 * 1000 * 1000 };

static volatile sig_atomic_t is_over;

static void end(int number)
{
    (void)number;
    is_over = 1;
}

static aclmdlRI capture_graph(aclrtStream stream, aclTensor *tensor)
{
    uint64_t workspace = 0;
    aclOpExecutor *executor = NULL;
    aclmdlRI graph = NULL;
    CHECK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    CHECK(aclnnMulGetWorkspaceSize(tensor, tensor, tensor, &workspace, &executor));
    CHECK(aclnnMul(NULL, workspace, executor, stream));
    CHECK(aclnnGeluGetWorkspaceSize(tensor, tensor, &workspace, &executor));
    CHECK(aclnnGelu(NULL, workspace, executor, stream));
    CHECK(aclmdlRICaptureEnd(stream, &graph));
    return graph;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: serve DEVICE SECONDS\n", stderr);
        return EXIT_USAGE;
    }
    int32_t device = (int32_t)number_option("DEVICE", argv[1], 0, 63);
    unsigned seconds = (unsigned)number_option("SECONDS", argv[2], 1, 86400);
    struct sigaction action = {.sa_handler = end};
    CHECK(sigaction(SIGALRM, &action, NULL));
    CHECK(sigaction(SIGTERM, &action, NULL));

    aclrtStream stream = NULL;
    void *data = NULL;
    const int64_t dims[] = {ELEMENTS};
    CHECK(aclInit(NULL));
    alarm(seconds);
    CHECK(aclrtSetDevice(device));
    CHECK(aclrtCreateStream(&stream));
    CHECK(aclrtMalloc(&data, ELEMENTS * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    aclTensor *tensor = aclCreateTensor(dims, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, dims, 1, data);
    aclmdlRI graph = capture_graph(stream, tensor);
    printf("serving as pid %d\n", getpid());
    CHECK(fflush(stdout));

    while (!is_over) {
        CHECK(aclmdlRIExecuteAsync(graph, stream));
        CHECK(aclrtSynchronizeStream(stream));
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }

    CHECK(aclmdlRIDestroy(graph));
    CHECK(aclDestroyTensor(tensor));
    CHECK(aclrtFree(data));
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(device));
    CHECK(aclFinalize());
    return 0;
}
