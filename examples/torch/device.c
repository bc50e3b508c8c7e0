#include "device.h"

#include "../example.h"
#include "framework.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_gelu.h>
#include <aclnnop/aclnn_matmul.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_multinomial.h>
#include <aclnnop/aclnn_prompt_flash_attention.h>
#include <aclnnop/aclnn_rms_norm.h>
#include <hccl/hccl.h>
#include <limits.h>
#include <pthread.h>

enum { QUEUE_SIZE = 4096, RANK_LIMIT = 8, WORKSPACE_SIZE = 64 << 20, BUCKET = 1 << 20 };
enum { X, WEIGHT, GAMMA, RSTD, CHANCES, TOKEN, TENSORS };

static const char *const kernel_names[KERNELS] = {
    "aclnnMatmul",      "aclnnRmsNorm",  "aclnnPromptFlashAttention",
    "aclnnGelu",        "aclnnAdd",      "aclnnMul",
    "aclnnMultinomial", "HcclAllreduce", "HcclAllgather",
};

static struct rank {
    pthread_t thread;
    HcclComm comm;
    aclrtStream stream;
    void *bucket;
} ranks[RANK_LIMIT];

static aclTensor *tensors[TENSORS];
static void *memories[TENSORS], *workspace;
static aclScalar *one;
static aclrtStream compute;
static aclrtEvent computed;

/* The other ranks meet the profiled one here before each collective. KERNELS ends them. */
static pthread_barrier_t meeting;
static _Atomic(enum kernel) collective;

static struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum kernel kernels[QUEUE_SIZE];
    uint64_t added, done; /* Correlation ids count from 1. */
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void communicate(const struct rank *rank, enum kernel kernel)
{
    if (kernel == ALL_REDUCE)
        CHECK(HcclAllReduce(rank->bucket, rank->bucket, BUCKET, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM,
                            rank->comm, rank->stream));
    else
        CHECK(HcclAllGather((uint16_t *)rank->bucket + BUCKET, rank->bucket, BUCKET / RANK_LIMIT,
                            HCCL_DATA_TYPE_FP16, rank->comm, rank->stream));
}

static void *follow(void *argument)
{
    const struct rank *rank = argument;
    CHECK(aclrtSetDevice((int32_t)(rank - ranks)));
    for (;;) {
        pthread_barrier_wait(&meeting);
        enum kernel kernel = collective;
        if (kernel == KERNELS)
            break;
        communicate(rank, kernel);
    }
    CHECK(aclrtResetDevice((int32_t)(rank - ranks)));
    return NULL;
}

#define RUN(op, ...) \
    (CHECK(op##GetWorkspaceSize(__VA_ARGS__, &size, &executor)), CHECK(size > WORKSPACE_SIZE), \
     CHECK(op(workspace, size, executor, compute)))

static void run(enum kernel kernel)
{
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *x = tensors[X];
    char layout[] = "BSH";
    if (kernel == MATMUL) {
        RUN(aclnnMatmul, x, tensors[WEIGHT], x, 0);
    } else if (kernel == RMS_NORM) {
        RUN(aclnnRmsNorm, x, tensors[GAMMA], 1e-6, x, tensors[RSTD]);
    } else if (kernel == ATTENTION) {
        struct block scratch = allocate(2 << 20, TORCH_COMPONENT_CACHING);
        RUN(aclnnPromptFlashAttention, x, x, x, NULL, NULL, NULL, 16, 0.125, INT_MAX, 0, layout, 16, x);
        release(scratch);
    } else if (kernel == GELU) {
        RUN(aclnnGelu, x, x);
    } else if (kernel == ADD) {
        RUN(aclnnAdd, x, x, one, x);
    } else if (kernel == MUL) {
        RUN(aclnnMul, x, x, x);
    } else if (kernel == MULTINOMIAL) {
        struct block scratch = allocate(20 << 20, TORCH_COMPONENT_WORKSPACE);
        RUN(aclnnMultinomial, tensors[CHANCES], 1, false, 1, 0, tensors[TOKEN]);
        release(scratch);
    } else {
        CHECK(aclrtRecordEvent(computed, compute));
        CHECK(aclrtStreamWaitEvent(ranks[job.rank].stream, computed));
        collective = kernel;
        pthread_barrier_wait(&meeting);
        communicate(&ranks[job.rank], kernel);
    }
}

static void *drain(void *unused)
{
    (void)unused;
    CHECK(aclrtSetDevice((int32_t)job.rank));
    for (;;) {
        pthread_mutex_lock(&queue.lock);
        while (queue.done == queue.added)
            pthread_cond_wait(&queue.changed, &queue.lock);
        enum kernel kernel = queue.kernels[queue.done % QUEUE_SIZE];
        uint64_t correlation = queue.done + 1;
        pthread_mutex_unlock(&queue.lock);
        if (kernel == KERNELS)
            break;
        record_mark(TORCH_DEQUEUE_BEGIN, correlation, kernel_names[kernel]);
        run(kernel);
        record_mark(TORCH_DEQUEUE_END, correlation, kernel_names[kernel]);
        pthread_mutex_lock(&queue.lock);
        queue.done++;
        pthread_cond_broadcast(&queue.changed);
        pthread_mutex_unlock(&queue.lock);
    }
    CHECK(aclrtResetDevice((int32_t)job.rank));
    return NULL;
}

static void enqueue(enum kernel kernel)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.added - queue.done == QUEUE_SIZE)
        pthread_cond_wait(&queue.changed, &queue.lock);
    queue.kernels[queue.added++ % QUEUE_SIZE] = kernel;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

/* The main and the backward thread take turns, so only one of them is ever here. */
void launch(enum kernel kernel)
{
    struct op op = begin_operator(kernel_names[kernel]);
    if (job.has_queue) {
        uint64_t correlation = queue.added + 1;
        record_mark(TORCH_ENQUEUE_BEGIN, correlation, op.name);
        enqueue(kernel);
        record_mark(TORCH_ENQUEUE_END, correlation, op.name);
    } else {
        run(kernel);
    }
    end_operator(&op);
}

void synchronize(void)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.done < queue.added)
        pthread_cond_wait(&queue.changed, &queue.lock);
    pthread_mutex_unlock(&queue.lock);
    CHECK(aclrtSynchronizeDevice());
}

static void create_tensor(size_t which, aclDataType type, size_t rank, const int64_t *dims)
{
    int64_t strides[3], elements = 1;
    for (size_t i = rank; i-- > 0;) {
        strides[i] = elements;
        elements *= dims[i];
    }
    CHECK(aclrtMalloc(&memories[which], (size_t)elements * aclDataTypeSize(type), ACL_MEM_MALLOC_HUGE_FIRST));
    tensors[which] =
        aclCreateTensor(dims, rank, type, strides, 0, ACL_FORMAT_ND, dims, rank, memories[which]);
}

static void open_ranks(void)
{
    int32_t ids[RANK_LIMIT];
    HcclComm comms[RANK_LIMIT];
    for (int32_t i = 0; i < job.ranks; i++) {
        ids[i] = i;
        CHECK(aclrtSetDevice(i));
        CHECK(aclrtCreateStream(&ranks[i].stream));
        CHECK(aclrtMalloc(&ranks[i].bucket, sizeof(uint16_t) * 2 * BUCKET, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    CHECK(HcclCommInitAll((uint32_t)job.ranks, ids, comms));
    CHECK(pthread_barrier_init(&meeting, NULL, (unsigned)job.ranks));
    for (long i = 0; i < job.ranks; i++) {
        ranks[i].comm = comms[i];
        if (i != job.rank)
            CHECK(pthread_create(&ranks[i].thread, NULL, follow, &ranks[i]));
    }
}

static void close_ranks(void)
{
    collective = KERNELS;
    pthread_barrier_wait(&meeting);
    for (int32_t i = 0; i < job.ranks; i++) {
        if (i != job.rank)
            CHECK(pthread_join(ranks[i].thread, NULL));
        CHECK(aclrtSetDevice(i));
        CHECK(HcclCommDestroy(ranks[i].comm));
        CHECK(aclrtDestroyStream(ranks[i].stream));
        CHECK(aclrtFree(ranks[i].bucket));
        CHECK(aclrtResetDevice(i));
        CHECK(aclrtResetDevice(i)); /* Once for each aclrtSetDevice. */
    }
}

void device_open(void)
{
    if (job.ranks > 1)
        open_ranks();
    CHECK(aclrtSetDevice((int32_t)job.rank));
    CHECK(aclrtCreateStream(&compute));
    CHECK(aclrtCreateEventExWithFlag(&computed, ACL_EVENT_SYNC));
    CHECK(aclrtMalloc(&workspace, WORKSPACE_SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
    create_tensor(X, ACL_FLOAT16, 3, (int64_t[]){1, TOKENS, HIDDEN});
    create_tensor(WEIGHT, ACL_FLOAT16, 2, (int64_t[]){HIDDEN, HIDDEN});
    create_tensor(GAMMA, ACL_FLOAT16, 1, (int64_t[]){HIDDEN});
    create_tensor(RSTD, ACL_FLOAT, 3, (int64_t[]){1, TOKENS, 1});
    create_tensor(CHANCES, ACL_FLOAT, 2, (int64_t[]){1, HIDDEN});
    create_tensor(TOKEN, ACL_INT64, 2, (int64_t[]){1, 1});
    one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    CHECK(pthread_create(&queue.thread, NULL, drain, NULL));
}

void device_close(void)
{
    enqueue(KERNELS);
    CHECK(pthread_join(queue.thread, NULL));
    for (size_t i = 0; i < TENSORS; i++) {
        CHECK(aclDestroyTensor(tensors[i]));
        CHECK(aclrtFree(memories[i]));
    }
    CHECK(aclDestroyScalar(one));
    CHECK(aclrtFree(workspace));
    CHECK(aclrtDestroyEvent(computed));
    CHECK(aclrtDestroyStream(compute));
    CHECK(aclrtResetDevice((int32_t)job.rank));
    if (job.ranks > 1)
        close_ranks();
}
