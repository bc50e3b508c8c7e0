/* Forward passes of a small language model, in plain AscendCL. One stream runs the layers; a second one
 * uploads the prompts and samples tokens while the first goes on to the next batch. The weights are never
 * filled in: the program is there to be profiled. */
#include "example.h"
#include "fault.h"
#include "transformer_model.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_cast.h>
#include <aclnnop/aclnn_embedding.h>
#include <aclnnop/aclnn_gelu.h>
#include <aclnnop/aclnn_matmul.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_multinomial.h>
#include <aclnnop/aclnn_prompt_flash_attention.h>
#include <aclnnop/aclnn_rms_norm.h>
#include <aclnnop/aclnn_softmax.h>
#include <cairn_sim_model.h>
#include <getopt.h>
#include <hccl/hccl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

enum { DEVICE_LIMIT = 64 };

/* The two calls of an aclnn operator. */
#define RUN(queue, op, ...) \
    (CHECK(op##GetWorkspaceSize(__VA_ARGS__, &plan.workspace_size, &plan.executor)), \
     CHECK(plan.workspace_size > WORKSPACE_SIZE), \
     CHECK(op((queue).workspace, plan.workspace_size, plan.executor, (queue).stream)))

static _Thread_local struct {
    uint64_t workspace_size;
    aclOpExecutor *executor;
} plan;

static void normalize(const struct model *model, struct tensor gamma)
{
    RUN(model->compute, aclnnRmsNorm, model->x.view, gamma.view, 1e-6, model->normed.view, model->rstd.view);
}

static void linear(const struct model *model, struct tensor in, struct tensor weight, struct tensor out)
{
    RUN(model->compute, aclnnMatmul, in.view, weight.view, out.view, 0);
}

static void add_update(const struct model *model)
{
    RUN(model->compute, aclnnAdd, model->x.view, model->update.view, model->one, model->x.view);
}

static void run_layer(const struct model *model, const struct layer *layer)
{
    char layout[] = "BSH";
    normalize(model, layer->attention_norm);
    linear(model, model->normed, layer->query, model->query);
    linear(model, model->normed, layer->key, model->key);
    linear(model, model->normed, layer->value, model->value);
    RUN(model->compute, aclnnPromptFlashAttention, model->query.view, model->key.view, model->value.view,
        NULL, NULL, NULL, HEADS, 0.125, INT_MAX, 0, layout, HEADS, model->attended.view);
    linear(model, model->attended, layer->projection, model->update);
    add_update(model);

    normalize(model, layer->feed_forward_norm);
    linear(model, model->normed, layer->gate, model->gate);
    linear(model, model->normed, layer->up, model->up);
    RUN(model->compute, aclnnGelu, model->gate.view, model->gate.view);
    RUN(model->compute, aclnnMul, model->gate.view, model->up.view, model->up.view);
    linear(model, model->up, layer->down, model->update);
    add_update(model);
}

/* Makes `waiter` wait for all that `leader` has been given. */
static void hand_over(aclrtEvent event, const struct queue *leader, const struct queue *waiter)
{
    CHECK(aclrtRecordEvent(event, leader->stream));
    CHECK(aclrtStreamWaitEvent(waiter->stream, event));
}

static void upload_prompt(const struct model *model)
{
    CHECK(aclrtMemcpyAsync(model->prompt.memory, model->prompt.bytes, model->host_prompt, model->prompt.bytes,
                           ACL_MEMCPY_HOST_TO_DEVICE, model->side.stream));
}

static void step_point(const struct model *model, uint16_t point)
{
    if (model->engine)
        CHECK(cairn_sim_model_point(model->engine, point));
}

/* The step points are those of a training graph: the lookup stands for fetching data, the layers for the
 * forward and backward passes, and the head for the update. */
static void run_layers(const struct model *model)
{
    step_point(model, CAIRN_SIM_GET_NEXT);
    RUN(model->compute, aclnnEmbedding, model->embedding.view, model->prompt.view, model->x.view);
    step_point(model, CAIRN_SIM_GET_NEXT + 1);
    step_point(model, CAIRN_SIM_FORWARD_START);
    for (size_t i = 0; i < LAYERS; i++)
        run_layer(model, &model->layers[i]);
    step_point(model, CAIRN_SIM_BACKWARD_END);
    normalize(model, model->final_norm);
    RUN(model->compute, aclnnMatmul, model->last, model->head.view, model->logits.view, 0);
    if (!model->comm)
        step_point(model, CAIRN_SIM_ITERATION_END);
}

static void all_reduce(const struct model *model, aclrtStream stream)
{
    step_point(model, CAIRN_SIM_ALL_REDUCE);
    CHECK(HcclAllReduce(model->logits32.memory, model->logits32.memory, (uint64_t)BATCH * VOCABULARY,
                        HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, model->comm, stream));
    step_point(model, CAIRN_SIM_ALL_REDUCE + 1);
    step_point(model, CAIRN_SIM_ITERATION_END);
}

static void load_graph(struct model *model)
{
    if (model->mode == CAPTURED) {
        CHECK(aclmdlRICaptureBegin(model->compute.stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
        run_layers(model);
        CHECK(aclmdlRICaptureEnd(model->compute.stream, &model->captured));
    } else if (model->mode != EAGER) {
        CHECK(cairn_sim_model_load("transformer", model->mode == STATIC_MODEL, model->compute.stream,
                                   &model->engine));
        CHECK(cairn_sim_model_fuse(model->engine, "PromptFlashAttention",
                                   (const char *[]){"Scores", "Scale", "Softmax", "Context", NULL},
                                   (uint64_t[]){3 * model->x.bytes, model->x.bytes, 0, 0}));
        CHECK(cairn_sim_model_fuse(model->engine, "RmsNorm",
                                   (const char *[]){"Square", "Mean", "Rsqrt", "Mul", NULL},
                                   (uint64_t[]){model->x.bytes, model->x.bytes, model->final_norm.bytes, 0}));
        if (model->mode == STATIC_MODEL)
            run_layers(model);
        CHECK(cairn_sim_model_loaded(model->engine));
    }
}

static void unload_graph(const struct model *model)
{
    if (model->engine)
        CHECK(cairn_sim_model_unload(model->engine));
    if (model->captured)
        CHECK(aclmdlRIDestroy(model->captured));
}

static enum mode graph_option(const char *text)
{
    if (text && strcmp(text, "acl") == 0)
        return CAPTURED;
    bool is_static = !text || strcmp(text, "static") == 0,
         is_known = is_static || strcmp(text, "dynamic") == 0;
    if (is_known && cairn_sim_model_load)
        return is_static ? STATIC_MODEL : DYNAMIC_MODEL;
    (void)fputs(is_known ? "transformer: only the simulated device builds models; use --graph=acl\n"
                         : "transformer: --graph takes static, dynamic or acl\n",
                stderr);
    exit(EXIT_USAGE);
}

static void run_step(const struct model *model)
{
    if (model->engine)
        CHECK(cairn_sim_model_begin_run(model->engine));
    if (model->captured)
        CHECK(aclmdlRIExecuteAsync(model->captured, model->compute.stream));
    else if (model->mode != STATIC_MODEL)
        run_layers(model);
    if (model->engine && model->comm) /* As in training, it is the last part of a model's iteration. */
        all_reduce(model, model->compute.stream);
    if (model->engine)
        CHECK(cairn_sim_model_end_run(model->engine));
    hand_over(model->scored, &model->compute, &model->side);

    /* Once the logits are copied and the next prompt is up, the layers can go on beside the sampling. */
    RUN(model->side, aclnnCast, model->logits.view, ACL_FLOAT, model->logits32.view);
    upload_prompt(model);
    hand_over(model->uploaded, &model->side, &model->compute);
    if (model->comm && !model->engine)
        all_reduce(model, model->side.stream);
    RUN(model->side, aclnnSoftmax, model->logits32.view, -1, model->probabilities.view);
    RUN(model->side, aclnnMultinomial, model->probabilities.view, 1, true, 0, 0, model->tokens.view);
    CHECK(aclrtMemcpyAsync(model->host_tokens, model->tokens.bytes, model->tokens.memory, model->tokens.bytes,
                           ACL_MEMCPY_DEVICE_TO_HOST, model->side.stream));
    CHECK(aclrtSynchronizeEvent(model->scored));
}

static void *run_model(void *argument)
{
    struct model *model = argument;
    CHECK(aclrtSetDevice(model->device));
    create_model(model);
    load_graph(model);
    upload_prompt(model);
    hand_over(model->uploaded, &model->side, &model->compute);
    for (long step = 0; step < model->steps; step++)
        run_step(model);
    CHECK(aclrtSynchronizeStream(model->compute.stream));
    CHECK(aclrtSynchronizeStream(model->side.stream));
    unload_graph(model);
    if (model->comm)
        CHECK(HcclCommDestroy(model->comm));
    destroy_model(model);
    CHECK(aclrtResetDevice(model->device));
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"steps", required_argument, NULL, 's'},
        {"device", required_argument, NULL, 'd'},
        {"graph", optional_argument, NULL, 'g'},
        {"devices", required_argument, NULL, 'n'},
        {"fault", optional_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    enum mode mode = EAGER;
    const struct fault *fault = NULL;
    long steps = 10;
    int32_t device = 0, devices = 1;
    int option = 0;
    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != '?' && option != 'h') {
        if (option == 's')
            steps = number_option("--steps", optarg, 0, INT_MAX);
        else if (option == 'n')
            devices = (int32_t)number_option("--devices", optarg, 1, DEVICE_LIMIT);
        else if (option == 'g')
            mode = graph_option(optarg);
        else if (option == 'f')
            fault = fault_option(optarg);
        else
            device = (int32_t)number_option("--device", optarg, 0, INT_MAX - DEVICE_LIMIT);
    }
    if (option != -1 || optind < argc) {
        (void)fputs(
            "usage: transformer [--steps N] [--device N] [--devices N] [--graph[=static|dynamic|acl]]\n"
            "                   [--fault[=address|assert|misaligned|overrun|nan|ecc|conflict|timeout]]\n",
            option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }

    CHECK(aclInit(NULL));
    static struct model models[DEVICE_LIMIT];
    pthread_t threads[DEVICE_LIMIT];
    HcclComm comms[DEVICE_LIMIT] = {0};
    int32_t ids[DEVICE_LIMIT];
    for (int32_t i = 0; i < devices; i++) {
        ids[i] = device + i;
        CHECK(aclrtSetDevice(ids[i]));
    }
    if (devices > 1)
        CHECK(HcclCommInitAll((uint32_t)devices, ids, comms));
    for (int32_t i = 0; i < devices; i++) {
        models[i] = (struct model){.steps = steps, .device = ids[i], .comm = comms[i], .mode = mode};
        if (i)
            CHECK(pthread_create(&threads[i], NULL, run_model, &models[i]));
    }
    run_model(&models[0]);
    for (int32_t i = 1; i < devices; i++)
        CHECK(pthread_join(threads[i], NULL));
    printf("transformer: %ld steps of %d tokens on %s\n", steps, BATCH * SEQUENCE, aclrtGetSocName());
    bool failed = fault && hit_fault(fault) != ACL_SUCCESS;
    for (int32_t i = 0; i < devices; i++)
        CHECK(aclrtResetDevice(ids[i]));
    CHECK(aclFinalize());
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
