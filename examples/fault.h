/* transformer --fault: one more small operator, which the simulated device is told to fail. Element i of a
 * float input is i / 4, so that a dump can be checked. */
#pragma once

#include "example.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_embedding.h>
#include <aclnnop/aclnn_matmul.h>
#include <aclnnop/aclnn_prompt_flash_attention.h>
#include <cairn_sim_fault.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

enum { FAULT_ROWS = 128, FAULT_CELLS = FAULT_ROWS * FAULT_ROWS, FAULT_OPERANDS = 4 };

struct fault_case {
    aclrtStream stream;
    aclTensor *tensors[FAULT_OPERANDS];
    void *memory[FAULT_OPERANDS];
    size_t count;
    uint64_t workspace_size;
    aclOpExecutor *executor;
};

/* Of shape [128], [128, 128] or [1, 128, 128], and elements of four bytes. Without values it is zeros. */
static aclTensor *fault_operand(struct fault_case *run, aclDataType type, size_t rank, const void *values)
{
    static const int64_t dims[] = {1, FAULT_ROWS, FAULT_ROWS}, strides[] = {FAULT_CELLS, FAULT_ROWS, 1};
    size_t size = (rank == 1 ? FAULT_ROWS : FAULT_CELLS) * aclDataTypeSize(type), skip = 3 - rank;
    void **memory = &run->memory[run->count];
    CHECK(aclrtMalloc(memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(values ? aclrtMemcpy(*memory, size, values, size, ACL_MEMCPY_HOST_TO_DEVICE)
                 : aclrtMemset(*memory, size, 0, size));
    return run->tensors[run->count++] = aclCreateTensor(dims + skip, rank, type, strides + skip, 0,
                                                        ACL_FORMAT_ND, dims + skip, rank, *memory);
}

static aclTensor *fault_ramp(struct fault_case *run, size_t rank, bool is_spoiled)
{
    static float values[FAULT_CELLS];
    for (size_t i = 0; i < FAULT_CELLS; i++)
        values[i] = (float)i / 4;
    if (is_spoiled) {
        values[5] = NAN;
        values[6] = INFINITY;
    }
    return fault_operand(run, ACL_FLOAT, rank, values);
}

#define FAULT_RUN(op, ...) \
    (CHECK(op##GetWorkspaceSize(__VA_ARGS__, &run->workspace_size, &run->executor)), \
     CHECK(op(NULL, run->workspace_size, run->executor, run->stream)))

/* Token 3 is far outside the table. */
static void fault_lookup(struct fault_case *run)
{
    int32_t tokens[FAULT_ROWS];
    for (int32_t i = 0; i < FAULT_ROWS; i++)
        tokens[i] = i == 3 ? 100000000 : i;
    const aclTensor *table = fault_ramp(run, 2, false), *indices = fault_operand(run, ACL_INT32, 1, tokens);
    FAULT_RUN(aclnnEmbedding, table, indices, fault_operand(run, ACL_FLOAT, 2, NULL));
}

static void fault_sum(struct fault_case *run, bool is_spoiled)
{
    const aclTensor *left = fault_ramp(run, 2, is_spoiled), *right = fault_ramp(run, 2, false);
    aclScalar *one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    FAULT_RUN(aclnnAdd, left, right, one, fault_operand(run, ACL_FLOAT, 2, NULL));
    CHECK(aclDestroyScalar(one));
}

static void fault_add(struct fault_case *run)
{
    fault_sum(run, false);
}

static void fault_add_nan(struct fault_case *run)
{
    fault_sum(run, true);
}

static void fault_product(struct fault_case *run)
{
    const aclTensor *left = fault_ramp(run, 2, false), *right = fault_ramp(run, 2, false);
    FAULT_RUN(aclnnMatmul, left, right, fault_operand(run, ACL_FLOAT, 2, NULL), 0);
}

static void fault_attention(struct fault_case *run)
{
    char layout[] = "BSH";
    const aclTensor *query = fault_ramp(run, 3, false), *key = fault_ramp(run, 3, false);
    const aclTensor *value = fault_ramp(run, 3, false);
    FAULT_RUN(aclnnPromptFlashAttention, query, key, value, NULL, NULL, NULL, 1, 0.125, INT_MAX, 0, layout, 1,
              fault_operand(run, ACL_FLOAT, 3, NULL));
}

struct fault {
    const char *cause;
    void (*launch)(struct fault_case *run);
};

static const struct fault *fault_option(const char *text)
{
    static const struct fault faults[] = {
        {"address", fault_lookup},   {"assert", fault_lookup},     {"misaligned", fault_add},
        {"overrun", fault_add},      {"nan", fault_add_nan},       {"ecc", fault_add},
        {"conflict", fault_product}, {"timeout", fault_attention},
    };
    const size_t count = sizeof faults / sizeof *faults;
    if (!cairn_sim_fault_next) {
        (void)fputs("transformer: only the simulated device has --fault\n", stderr);
        exit(EXIT_USAGE);
    }
    for (size_t i = 0; i < count; i++)
        if (!text || strcasecmp(text, faults[i].cause) == 0)
            return &faults[i];
    (void)fprintf(stderr, "transformer: '%s' is no cause. --fault takes", text);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stderr, " %s%s", faults[i].cause, i + 1 < count ? "," : "\n");
    exit(EXIT_USAGE);
}

/* On the current device. Returns the status with which the stream failed. */
static aclError hit_fault(const struct fault *fault)
{
    struct fault_case run = {0};
    CHECK(aclrtCreateStream(&run.stream));
    CHECK(cairn_sim_fault_next(fault->cause));
    fault->launch(&run);
    printf("transformer: injected into %s\n", cairn_sim_last_fault());
    (void)fflush(stdout);
    aclError status = aclrtSynchronizeStream(run.stream);
    if (status != ACL_SUCCESS)
        (void)fprintf(stderr, "aclrtSynchronizeStream failed: %d\n%s", status, aclGetRecentErrMsg());
    for (size_t i = 0; i < run.count; i++) {
        CHECK(aclDestroyTensor(run.tensors[i]));
        CHECK(aclrtFree(run.memory[i]));
    }
    CHECK(aclrtDestroyStream(run.stream));
    return status;
}
