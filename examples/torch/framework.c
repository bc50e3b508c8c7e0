#include "framework.h"

#include "../example.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { DEPTH_LIMIT = 32, STACK_SIZE = 2048, SPARE_LIMIT = 1024 };

static atomic_long operator_count;

static _Thread_local struct {
    const char *places[DEPTH_LIMIT]; /* Null for a built-in function. */
    size_t depth;
} python;

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool {
    struct block spare[SPARE_LIMIT];
    size_t spare_count;
    int64_t allocated, active, reserved;
} pools[2];

struct op begin_operator(const char *name)
{
    return (struct op){.name = name, .range = {.start = (int64_t)now(), .sequence = -1}};
}

/* Innermost first. */
static const char *join_stack(char stack[STACK_SIZE])
{
    size_t size = 0;
    for (size_t i = python.depth; i-- > 0;)
        if (python.places[i]) {
            size +=
                (size_t)snprintf(stack + size, STACK_SIZE - size, "%s%s", size ? ";" : "", python.places[i]);
            CHECK(size >= STACK_SIZE);
        }
    return size ? stack : NULL;
}

void end_operator(struct op *op)
{
    char stack[STACK_SIZE];
    const char *texts[TORCH_TEXTS] = {
        [TORCH_TEXT_NAME] = op->name,
        [TORCH_TEXT_DTYPES] = job.record_shapes ? op->dtypes : NULL,
        [TORCH_TEXT_SHAPES] = job.record_shapes ? op->shapes : NULL,
        [TORCH_TEXT_STACK] = job.with_stack ? join_stack(stack) : NULL,
        [TORCH_TEXT_EXTRA] = job.with_flops ? op->flops : NULL,
    };
    op->range.start_thread = op->range.end_thread = this_thread();
    op->range.end = (int64_t)now();
    record_range(&op->range, texts);
    operator_count++;
}

long operators_so_far(void)
{
    return operator_count;
}

/* Releases whose ranges have no scope kept Python's calls in other files, which are not written. */
static bool traces_python(void)
{
    return (job.with_stack || job.with_modules) &&
           job.layout->range_size == sizeof(struct torch_range_record);
}

static void call(enum torch_call_tag tag, const char *name, const char *place)
{
    CHECK(python.depth == DEPTH_LIMIT);
    python.places[python.depth++] = place;
    if (traces_python())
        record_call(tag, name);
}

void call_python(const char *place)
{
    call(TORCH_PYTHON_CALL, place, place);
}

void call_builtin(const char *name)
{
    call(TORCH_C_CALL, name, NULL);
}

void call_module(const char *class_name, long identity, const char *forward)
{
    char name[128];
    (void)snprintf(name, sizeof name, "%s" TORCH_MODULE_SEPARATOR "%ld", class_name, identity);
    call(TORCH_PYTHON_CALL, name, "/home/user/venv/torch/nn/modules/module.py(1747): _call_impl");
    call_python(forward);
}

void return_from_call(void)
{
    bool is_builtin = !python.places[--python.depth];
    if (traces_python())
        record_call(is_builtin ? TORCH_C_RETURN : TORCH_PYTHON_RETURN, NULL);
}

void return_from_module(void)
{
    return_from_call();
    return_from_call();
}

static void report(struct block block, enum torch_memory_action action)
{
    const struct pool *pool = &pools[block.component];
    if (job.profile_memory)
        record_memory(&(struct torch_memory_record){
            .pointer = block.pointer,
            .time = (int64_t)now(),
            .size = action == TORCH_ACTION_MALLOC ? block.size : -block.size,
            .allocated = pool->allocated,
            .reserved = pool->reserved,
            .active = pool->active,
            .stream = 0x5581d4c0a000,
            .device_type = TORCH_DEVICE_NPU,
            .device = (int8_t)job.rank,
            .component = (uint8_t)block.component,
            .action = (uint8_t)action,
        });
}

/* Only the books are kept: the kernels all work on the same few tensors. */
struct block allocate(int64_t size, enum torch_component component)
{
    pthread_mutex_lock(&pool_lock);
    struct pool *pool = &pools[component];
    struct block block = {0x12c000000000 + ((int64_t)component << 40) + pool->reserved, size, component};
    size_t i = 0;
    while (i < pool->spare_count && pool->spare[i].size != size)
        i++;
    if (i < pool->spare_count) {
        block = pool->spare[i];
        pool->spare[i] = pool->spare[--pool->spare_count];
    } else {
        pool->reserved += size;
    }
    pool->allocated += size;
    pool->active += size;
    report(block, TORCH_ACTION_MALLOC);
    pthread_mutex_unlock(&pool_lock);
    return block;
}

void release(struct block block)
{
    pthread_mutex_lock(&pool_lock);
    struct pool *pool = &pools[block.component];
    pool->allocated -= block.size;
    report(block, TORCH_ACTION_FREE);
    pool->active -= block.size;
    report(block, TORCH_ACTION_BLOCK_FREE);
    if (pool->spare_count < SPARE_LIMIT)
        pool->spare[pool->spare_count++] = block;
    pthread_mutex_unlock(&pool_lock);
}
