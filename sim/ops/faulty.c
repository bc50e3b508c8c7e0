#include "ops/faulty.h"

#include "fault/cause.h"
#include "runtime/rt.h"

#include <cairn_sim_fault.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum { TILING_KEY = 100, TILING_WORDS = 4, NAME_SIZE = 128 };

static _Thread_local const struct sim_cause *next_cause;

aclError cairn_sim_fault_next(const char *cause)
{
    next_cause = cairn_sim_cause(cause);
    return next_cause ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

bool is_to_fail(const aclOpExecutor *executor, aclrtStream stream)
{
    return next_cause && executor->work.kind != TASK_AI_CPU &&
           cairn_sim_last_place(stream).kind == PLACE_STREAM;
}

static struct sim_operand describe(const aclTensor *tensor)
{
    const char *data = tensor->data;
    return (struct sim_operand){
        .data = data ? data + tensor->offset * (int64_t)aclDataTypeSize(tensor->type) : NULL,
        .size = tensor->bytes,
        .type = tensor->type,
        .format = tensor->format,
        .dims = tensor->dims,
        .rank = tensor->rank,
    };
}

/* CANN builds a binary for each set of types, and names it by a hash. */
static void name_binary(const aclOpExecutor *executor, char name[NAME_SIZE])
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t hash = odd + executor->id;
    for (size_t i = 0; i < executor->operand_count; i++)
        hash = (hash + (uint64_t)executor->operands[i].type) * odd;
    (void)snprintf(name, NAME_SIZE, "%s_%016" PRIx64 "%016" PRIx64 "_high_performance", executor->op->type,
                   hash, hash * odd);
}

int32_t launch_failing(const aclOpExecutor *executor, aclrtStream stream)
{
    /* As in CANN: a pointer to each operand, one to the tiling data, and that data. */
    uint64_t arguments[OPERAND_LIMIT + 1 + TILING_WORDS];
    struct sim_operand operands[OPERAND_LIMIT];
    size_t count = executor->operand_count;
    for (size_t i = 0; i < count; i++) {
        operands[i] = describe(&executor->operands[i]);
        arguments[i] = (uintptr_t)operands[i].data;
    }
    uint64_t *tiling = &arguments[count + 1];
    arguments[count] = (uintptr_t)tiling;
    tiling[0] = TILING_KEY;
    tiling[1] = executor->work.blocks;
    tiling[2] = executor->operands[executor->input_count].elements;
    tiling[3] = howmany(tiling[2], tiling[1]);

    char binary[NAME_SIZE], name[2 * NAME_SIZE];
    name_binary(executor, binary);
    bool is_mixed = executor->work.kind == TASK_MIXED && cairn_sim_chip()->split_cores;
    (void)snprintf(name, sizeof name, "%s_%d%s", binary, TILING_KEY, is_mixed ? "_mix_aic" : "");
    const struct sim_operator op = {
        .name = executor->op->name,
        .type = executor->op->type,
        .binary = binary,
        .operands = operands,
        .input_count = executor->input_count,
        .operand_count = count,
        .tiling_key = TILING_KEY,
        .tiling = tiling,
        .tiling_size = TILING_WORDS * sizeof *tiling,
    };
    struct sim_kernel kernel = {name, executor->work, next_cause, &op};
    next_cause = NULL;
    return aclrtLaunchKernelWithHostArgs(&kernel, kernel.work.blocks, stream, NULL, arguments,
                                         (count + 1 + TILING_WORDS) * sizeof *arguments, NULL, 0);
}
