#include "training.h"

#include "../example.h"
#include "device.h"
#include "framework.h"

#include <acl/acl.h>
#include <pthread.h>
#include <semaphore.h>

#define X "1,512,1024"
#define HALF "c10::Half"

/* A step has LAYERS layers, and passes as many micro-batches through them as the job's size asks for. */
enum { LAYERS = 2, NODES_IN_LAYER = 9, ACTIVATION = TOKENS * HIDDEN * 2, MODULES_IN_LAYER = 16 };

struct function {
    const char *name, *builtin, *shapes, *dtypes, *backward;
    enum kernel kernel, backward_kernel;
};

static const struct function
    linear = {"aten::linear",
              "<built-in function linear>",
              X ";1024,1024;",
              HALF ";" HALF ";",
              "MatmulBackward0",
              MATMUL,
              MATMUL},
    norm = {"npu::npu_rms_norm",
            "<built-in method npu_rms_norm of PyCapsule object at 0xffff8c2a>",
            X ";1024;",
            HALF ";" HALF ";Scalar",
            "NpuRmsNormBackward0",
            RMS_NORM,
            RMS_NORM},
    attention = {"npu::npu_fusion_attention",
                 "<built-in method npu_fusion_attention of PyCapsule object at 0xffff8c2b>",
                 X ";" X ";" X,
                 HALF ";" HALF ";" HALF,
                 "NpuFusionAttentionBackward0",
                 ATTENTION,
                 ATTENTION},
    gelu = {"aten::gelu", "<built-in function gelu>", X ";", HALF ";", "GeluBackward0", GELU, MUL},
    add = {"aten::add",    "<built-in method add of Tensor object at 0xffff7e10>",
           X ";" X ";",    HALF ";" HALF ";Scalar",
           "AddBackward0", ADD,
           KERNELS};

/* What the backward pass needs of each forward operator. */
static struct node {
    const struct function *function;
    int64_t sequence;
    struct block output;
} tape[LAYERS * NODES_IN_LAYER];
static size_t tape_size;
static int64_t next_sequence;

static sem_t backward_asked, backward_done;

static void view(const char *name)
{
    struct op outer = begin_operator(name), inner = begin_operator("aten::as_strided");
    outer.shapes = "1024,1024";
    outer.dtypes = HALF;
    end_operator(&inner);
    end_operator(&outer);
}

static struct block empty_tensor(int64_t size)
{
    struct op op = begin_operator("empty_tensor");
    struct block block = allocate(size, TORCH_COMPONENT_CACHING);
    end_operator(&op);
    return block;
}

static struct block matmul(void)
{
    view("aten::t");
    struct op op = begin_operator("aten::matmul");
    op.shapes = X ";1024,1024";
    op.dtypes = HALF ";" HALF;
    op.flops = "mat1_size:[512, 1024];mat2_size:[1024, 1024]";
    struct block output = empty_tensor(ACTIVATION);
    launch(MATMUL);
    end_operator(&op);
    return output;
}

static struct block compute(enum kernel kernel)
{
    if (kernel == MATMUL)
        return matmul();
    struct block output = empty_tensor(ACTIVATION);
    launch(kernel);
    return output;
}

static void apply(const struct function *function)
{
    call_builtin(function->builtin);
    struct op op = begin_operator(function->name);
    op.shapes = function->shapes;
    op.dtypes = function->dtypes;
    op.range.sequence = next_sequence++;
    tape[tape_size++] = (struct node){function, op.range.sequence, compute(function->kernel)};
    end_operator(&op);
    return_from_call();
}

static void linear_module(long identity)
{
    call_module("Linear", identity, "/home/user/venv/torch/nn/modules/linear.py(125): forward");
    apply(&linear);
    return_from_module();
}

static void run_layer(long identity)
{
    call_module("DecoderLayer", identity, "/home/user/llm/model.py(88): forward");
    call_module("RMSNorm", identity + 1, "/home/user/llm/model.py(21): forward");
    apply(&norm);
    return_from_module();

    call_module("Attention", identity + 2, "/home/user/llm/model.py(47): forward");
    linear_module(identity + 3);
    apply(&attention);
    linear_module(identity + 4);
    return_from_module();
    apply(&add);

    call_module("MLP", identity + 5, "/home/user/llm/model.py(69): forward");
    linear_module(identity + 6);
    apply(&gelu);
    linear_module(identity + 7);
    return_from_module();
    apply(&add);
    return_from_module();
}

static void collective(const char *name, enum kernel kernel)
{
    if (job.ranks == 1)
        return;
    struct op op = begin_operator(name);
    launch(kernel);
    end_operator(&op);
}

static void run_node(const struct node *node)
{
    char name[128];
    (void)snprintf(name, sizeof name, "autograd::engine::evaluate_function: %s", node->function->backward);
    struct op engine = begin_operator(name), op = begin_operator(node->function->backward);
    op.range.sequence = node->sequence;
    op.range.forward_thread = 1;
    op.range.scope = TORCH_SCOPE_BACKWARD;
    if (node->function->backward_kernel != KERNELS)
        release(compute(node->function->backward_kernel));
    end_operator(&op);
    release(node->output);
    if (node->function == &norm)
        collective("c10d::allreduce_", ALL_REDUCE);
    end_operator(&engine);
}

/* The autograd engine's thread. An empty tape ends it. */
static void *run_backward(void *unused)
{
    (void)unused;
    CHECK(aclrtSetDevice((int32_t)job.rank));
    while (sem_wait(&backward_asked) == 0 && tape_size) {
        while (tape_size)
            run_node(&tape[--tape_size]);
        CHECK(sem_post(&backward_done));
    }
    CHECK(aclrtResetDevice((int32_t)job.rank));
    return NULL;
}

static void run_micro_batch(void)
{
    call_module("Transformer", 1, "/home/user/llm/model.py(120): forward");
    for (long layer = 1; layer <= LAYERS; layer++)
        run_layer(layer * MODULES_IN_LAYER);
    return_from_module();

    call_python("/home/user/venv/torch/_tensor.py(581): backward");
    call_builtin("<built-in method run_backward of torch._C._EngineBase object at 0xffff6d30>");
    CHECK(sem_post(&backward_asked));
    CHECK(sem_wait(&backward_done));
    return_from_call();
    return_from_call();
}

static void simple_operator(const char *name, enum kernel kernel)
{
    struct op op = begin_operator(name);
    launch(kernel);
    end_operator(&op);
}

static void finish_step(void)
{
    call_python("/home/user/venv/torch/optim/sgd.py(104): step");
    struct op optimizer = begin_operator("Optimizer.step#SGD.step");
    optimizer.range.scope = TORCH_SCOPE_USER;
    simple_operator("aten::mul_", MUL);
    simple_operator("aten::add_", ADD);
    collective("c10d::_allgather_base_", ALL_GATHER);
    end_operator(&optimizer);
    return_from_call();

    /* Kept, so that the capture has allocations that are never freed. */
    struct op sample = begin_operator("aten::multinomial");
    empty_tensor(512);
    launch(MULTINOMIAL);
    end_operator(&sample);

    uint64_t collection = now();
    struct op item = begin_operator("aten::item");
    if (job.with_gc)
        record_gc(collection);
    synchronize();
    end_operator(&item);
}

void train(void)
{
    pthread_t backward;
    CHECK(sem_init(&backward_asked, 0, 0));
    CHECK(sem_init(&backward_done, 0, 0));
    CHECK(pthread_create(&backward, NULL, run_backward, NULL));
    call_python("/home/user/llm/train.py(212): <module>");
    for (long step = 1; step <= job.steps; step++) {
        char name[48];
        (void)snprintf(name, sizeof name, "ProfilerStep#%ld", step);
        struct op op = begin_operator(name);
        op.range.scope = TORCH_SCOPE_USER;
        call_python("/home/user/llm/train.py(140): train_step");
        do
            run_micro_batch();
        while (operators_so_far() < job.operators * step / job.steps);
        finish_step();
        return_from_call();
        if (job.has_schedule)
            end_operator(&op);
    }
    CHECK(sem_post(&backward_asked));
    CHECK(pthread_join(backward, NULL));
}
