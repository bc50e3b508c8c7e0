/* The transformer's tensors, streams and events. A header, so that the program compiles as one file. */
#pragma once

#include "example.h"

#include <acl/acl.h>
#include <aclnn/acl_meta.h>
#include <cairn_sim_model.h>
#include <hccl/hccl.h>

enum {
    LAYERS = 4,
    BATCH = 4,
    SEQUENCE = 512,
    HIDDEN = 1024,
    HEADS = 16,
    FEED_FORWARD = 4096,
    VOCABULARY = 32000
};
enum { TENSOR_LIMIT = 64, WORKSPACE_SIZE = 256 << 20 };

struct tensor {
    aclTensor *view;
    void *memory;
    size_t bytes;
};

struct layer {
    struct tensor attention_norm, query, key, value, projection;
    struct tensor feed_forward_norm, gate, up, down;
};

struct queue {
    aclrtStream stream;
    void *workspace;
};

/* How the layers are launched: one by one, as a model of the graph engine, or as a captured ACL graph. */
enum mode { EAGER, STATIC_MODEL, DYNAMIC_MODEL, CAPTURED };

struct model {
    long steps;
    int32_t device;
    HcclComm comm; /* Null on one device. */
    enum mode mode;
    cairn_sim_model *engine;
    aclmdlRI captured;
    struct tensor embedding, final_norm, head;
    struct layer layers[LAYERS];
    struct tensor prompt, x, normed, rstd, query, key, value, attended, update, gate, up;
    struct tensor logits, logits32, probabilities, tokens;
    aclTensor *last;
    aclScalar *one;
    void *host_prompt, *host_tokens;
    struct queue compute, side;
    aclrtEvent uploaded, scored;
    struct tensor owned[TENSOR_LIMIT];
    size_t owned_count;
};

static inline struct tensor new_tensor(struct model *model, aclDataType type, const int64_t *dims,
                                       size_t rank)
{
    struct tensor tensor = {0};
    int64_t strides[3];
    int64_t elements = 1;
    for (size_t i = rank; i-- > 0;) {
        strides[i] = elements;
        elements *= dims[i];
    }
    tensor.bytes = (size_t)elements * aclDataTypeSize(type);
    CHECK(aclrtMalloc(&tensor.memory, tensor.bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    tensor.view = aclCreateTensor(dims, rank, type, strides, 0, ACL_FORMAT_ND, dims, rank, tensor.memory);
    CHECK(!tensor.view || model->owned_count == TENSOR_LIMIT);
    model->owned[model->owned_count++] = tensor;
    return tensor;
}

#define TENSOR(type, ...) \
    new_tensor(model, (type), (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static inline void create_weights(struct model *model)
{
    model->embedding = TENSOR(ACL_FLOAT16, VOCABULARY, HIDDEN);
    model->final_norm = TENSOR(ACL_FLOAT16, HIDDEN);
    model->head = TENSOR(ACL_FLOAT16, HIDDEN, VOCABULARY);
    for (struct layer *layer = model->layers; layer < model->layers + LAYERS; layer++) {
        layer->attention_norm = TENSOR(ACL_FLOAT16, HIDDEN);
        layer->query = TENSOR(ACL_FLOAT16, HIDDEN, HIDDEN);
        layer->key = TENSOR(ACL_FLOAT16, HIDDEN, HIDDEN);
        layer->value = TENSOR(ACL_FLOAT16, HIDDEN, HIDDEN);
        layer->projection = TENSOR(ACL_FLOAT16, HIDDEN, HIDDEN);
        layer->feed_forward_norm = TENSOR(ACL_FLOAT16, HIDDEN);
        layer->gate = TENSOR(ACL_FLOAT16, HIDDEN, FEED_FORWARD);
        layer->up = TENSOR(ACL_FLOAT16, HIDDEN, FEED_FORWARD);
        layer->down = TENSOR(ACL_FLOAT16, FEED_FORWARD, HIDDEN);
    }
}

static inline void create_activations(struct model *model)
{
    struct tensor *hidden[] = {&model->x,     &model->normed,   &model->query, &model->key,
                               &model->value, &model->attended, &model->update};
    for (size_t i = 0; i < sizeof hidden / sizeof(struct tensor *); i++)
        *hidden[i] = TENSOR(ACL_FLOAT16, BATCH, SEQUENCE, HIDDEN);
    model->prompt = TENSOR(ACL_INT32, BATCH, SEQUENCE);
    model->rstd = TENSOR(ACL_FLOAT, BATCH, SEQUENCE, 1);
    model->gate = TENSOR(ACL_FLOAT16, BATCH, SEQUENCE, FEED_FORWARD);
    model->up = TENSOR(ACL_FLOAT16, BATCH, SEQUENCE, FEED_FORWARD);
    model->logits = TENSOR(ACL_FLOAT16, BATCH, VOCABULARY);
    model->logits32 = TENSOR(ACL_FLOAT, BATCH, VOCABULARY);
    model->probabilities = TENSOR(ACL_FLOAT, BATCH, VOCABULARY);
    model->tokens = TENSOR(ACL_INT64, BATCH, 1);

    /* The last position of each sequence, as a view into `normed`. */
    const int64_t dims[] = {BATCH, HIDDEN};
    const int64_t strides[] = {(int64_t)SEQUENCE * HIDDEN, 1};
    const int64_t storage[] = {BATCH, SEQUENCE, HIDDEN};
    model->last = aclCreateTensor(dims, 2, ACL_FLOAT16, strides, strides[0] - HIDDEN, ACL_FORMAT_ND, storage,
                                  3, model->normed.memory);
}

static inline void create_queue(struct queue *queue)
{
    CHECK(aclrtCreateStream(&queue->stream));
    CHECK(aclrtMalloc(&queue->workspace, WORKSPACE_SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
}

static inline void destroy_queue(const struct queue *queue)
{
    CHECK(aclrtDestroyStream(queue->stream));
    CHECK(aclrtFree(queue->workspace));
}

static inline void create_model(struct model *model)
{
    create_queue(&model->compute);
    create_queue(&model->side);
    CHECK(aclrtCreateEventExWithFlag(&model->uploaded, ACL_EVENT_SYNC));
    CHECK(aclrtCreateEventExWithFlag(&model->scored, ACL_EVENT_SYNC));
    create_weights(model);
    create_activations(model);
    model->one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    CHECK(aclrtMallocHost(&model->host_prompt, model->prompt.bytes));
    CHECK(aclrtMallocHost(&model->host_tokens, model->tokens.bytes));
    CHECK(aclrtMemset(model->host_prompt, model->prompt.bytes, 0, model->prompt.bytes));
}

static inline void destroy_model(const struct model *model)
{
    for (size_t i = 0; i < model->owned_count; i++) {
        CHECK(aclDestroyTensor(model->owned[i].view));
        CHECK(aclrtFree(model->owned[i].memory));
    }
    CHECK(aclDestroyTensor(model->last));
    CHECK(aclDestroyScalar(model->one));
    CHECK(aclrtFreeHost(model->host_prompt));
    CHECK(aclrtFreeHost(model->host_tokens));
    CHECK(aclrtDestroyEvent(model->uploaded));
    CHECK(aclrtDestroyEvent(model->scored));
    destroy_queue(&model->compute);
    destroy_queue(&model->side);
}
