/* Launches tiny kernels as fast as it can, from a stream for each thread. Needs the simulator, whose kernels
 * are described in text. */
#include "example.h"

#include <acl/acl.h>
#include <getopt.h>
#include <hccl/hccl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

enum { THREAD_LIMIT = 1000 };

static const char binary_text[] = "tiny vector 200\n";

static long tasks = 1000000;
static long threads = 1;
static long devices = 1;
static long all_reduces;
static long rate; /* Tasks a second; 0 for no limit. */
static aclrtFuncHandle kernel;
static HcclRootInfo root;

struct worker {
    pthread_t thread;
    int32_t device;
    long tasks;
    bool is_first; /* Of its device. */
};

static void communicate(int32_t device, aclrtStream stream)
{
    enum { ELEMENTS = 16 << 20 }; /* About 3 ms each on eight devices. */
    HcclComm comm = NULL;
    void *values = NULL;
    CHECK(HcclCommInitRootInfo((uint32_t)devices, &root, (uint32_t)device, &comm));
    CHECK(aclrtMalloc(&values, ELEMENTS * sizeof(uint16_t), ACL_MEM_MALLOC_HUGE_FIRST));
    for (long i = 0; i < all_reduces; i++)
        CHECK(HcclAllReduce(values, values, ELEMENTS, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, comm, stream));
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtFree(values));
    CHECK(HcclCommDestroy(comm));
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void keep_pace(double begin, long launched)
{
    enum { TASKS_AT_ONCE = 1000 };
    if (rate && launched % TASKS_AT_ONCE == 0)
        while ((seconds() - begin) * (double)rate < (double)(launched * threads))
            nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    aclrtStream stream = NULL;
    CHECK(aclrtSetDevice(worker->device));
    CHECK(aclrtCreateStream(&stream));
    double begin = seconds();
    for (long i = 0; i < worker->tasks; i++) {
        keep_pace(begin, i);
        CHECK(aclrtLaunchKernel(kernel, 1, NULL, 0, stream));
    }
    if (all_reduces && worker->is_first)
        communicate(worker->device, stream);
    CHECK(aclrtSynchronizeStream(stream));
    CHECK(aclrtDestroyStream(stream));
    CHECK(aclrtResetDevice(worker->device));
    return NULL;
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"tasks", required_argument, NULL, 'n'},
        {"threads", required_argument, NULL, 't'},
        {"devices", required_argument, NULL, 'd'},
        {"all-reduces", required_argument, NULL, 'a'},
        {"rate", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    int option = 0;
    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != '?' && option != 'h') {
        if (option == 'n')
            tasks = number_option("--tasks", optarg, 0, INT_MAX);
        else if (option == 'r')
            rate = number_option("--rate", optarg, 1, INT_MAX);
        else if (option == 'a')
            all_reduces = number_option("--all-reduces", optarg, 0, INT_MAX);
        else if (option == 't')
            threads = number_option("--threads", optarg, 1, THREAD_LIMIT);
        else
            devices = number_option("--devices", optarg, 1, THREAD_LIMIT);
    }
    if (option != -1 || optind < argc) {
        (void)fputs("usage: burst [--tasks N] [--rate N] [--threads N] [--devices N] [--all-reduces N]\n",
                    option == 'h' ? stdout : stderr);
        exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    if (threads < devices)
        threads = devices;
}

int main(int argc, char **argv)
{
    static struct worker workers[THREAD_LIMIT];
    aclrtBinHandle binary = NULL;
    read_options(argc, argv);
    CHECK(aclInit(NULL));
    for (int32_t device = 0; device < devices; device++)
        CHECK(aclrtSetDevice(device));
    CHECK(aclrtBinaryLoadFromData(binary_text, sizeof binary_text, NULL, &binary));
    CHECK(aclrtBinaryGetFunction(binary, "tiny", &kernel));

    CHECK(HcclGetRootInfo(&root));

    double begin = seconds();
    for (long i = 0; i < threads; i++) {
        workers[i].device = (int32_t)(i % devices);
        workers[i].is_first = i < devices;
        workers[i].tasks = tasks / threads + (i < tasks % threads);
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (long i = 0; i < threads; i++)
        CHECK(pthread_join(workers[i].thread, NULL));
    printf("burst: %ld tasks, %.0f a second\n", tasks, (double)tasks / (seconds() - begin));

    CHECK(aclrtBinaryUnLoad(binary));
    for (int32_t device = 0; device < devices; device++)
        CHECK(aclrtResetDevice(device));
    CHECK(aclFinalize());
    return EXIT_SUCCESS;
}
