/* Launching kernels. A "binary" is text with a line for each kernel: NAME cube|vector|mixed|aicpu NS. */
#include "runtime/context.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BLOCK_LIMIT = 65535 };

static const uint64_t LONGEST_KERNEL_NS = UINT64_C(3600) * NS_PER_SECOND;

struct binary {
    char *text; /* Cut into the kernels' names. */
    size_t count;
    struct sim_kernel kernels[];
};

static bool parse_kind(const char *word, enum sim_task_kind *kind)
{
    static const char *const words[] = {
        [TASK_CUBE] = "cube", [TASK_VECTOR] = "vector", [TASK_MIXED] = "mixed", [TASK_AI_CPU] = "aicpu"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(word, words[i]) == 0) {
            *kind = (enum sim_task_kind)i;
            return true;
        }
    }
    return false;
}

/* A blank line adds nothing. */
static bool add_kernel(struct binary *binary, char *line)
{
    const char *blanks = " \t\r";
    const char *name = strtok_r(line, blanks, &line);
    if (!name)
        return true;
    const char *kind = strtok_r(NULL, blanks, &line);
    char *ns = strtok_r(NULL, blanks, &line);
    if (!ns || !isdigit((unsigned char)*ns) || strtok_r(NULL, blanks, &line))
        return false;
    struct sim_kernel *kernel = &binary->kernels[binary->count++];
    *kernel = (struct sim_kernel){.name = name, .work.fixed_ns = strtoull(ns, &ns, 10)};
    return !*ns && kernel->work.fixed_ns > 0 && kernel->work.fixed_ns <= LONGEST_KERNEL_NS &&
           parse_kind(kind, &kernel->work.kind);
}

static bool add_kernels(struct binary *binary)
{
    const char bom[] = "\xEF\xBB\xBF";
    char *rest = binary->text + (strncmp(binary->text, bom, strlen(bom)) == 0 ? strlen(bom) : 0);
    for (size_t number = 1; rest; number++) {
        if (!add_kernel(binary, strsep(&rest, "\n"))) {
            (void)fprintf(
                stderr,
                "cairn simulator: line %zu of a kernel binary is not 'NAME cube|vector|mixed|aicpu NS', "
                "with NS from 1 to an hour. Compiled kernels cannot run here.\n",
                number);
            return false;
        }
    }
    return true;
}

int32_t cairn_sim_binary_load(const void *data, size_t size, void **binary_handle)
{
    if (!data || !size || !binary_handle)
        return ACL_ERROR_RT_PARAM_INVALID;
    size_t lines = 1;
    for (size_t i = 0; i < size; i++)
        lines += ((const char *)data)[i] == '\n';
    struct binary *binary = calloc(1, sizeof *binary + lines * sizeof *binary->kernels);
    if (!binary)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    binary->text = strndup(data, size);
    if (binary->text && add_kernels(binary)) {
        *binary_handle = binary;
        return ACL_SUCCESS;
    }
    int32_t result = binary->text ? ACL_ERROR_RT_PARAM_INVALID : ACL_ERROR_RT_MEMORY_ALLOCATION;
    cairn_sim_binary_unload(binary);
    return result;
}

int32_t cairn_sim_binary_unload(void *binary_handle)
{
    struct binary *binary = binary_handle;
    if (!binary)
        return ACL_ERROR_RT_PARAM_INVALID;
    free(binary->text);
    free(binary);
    return ACL_SUCCESS;
}

int32_t cairn_sim_binary_find(void *binary_handle, const char *name, void **kernel)
{
    struct binary *binary = binary_handle;
    if (!binary || !name || !kernel)
        return ACL_ERROR_RT_PARAM_INVALID;
    for (size_t i = 0; i < binary->count; i++) {
        if (strcmp(binary->kernels[i].name, name) == 0) {
            *kernel = &binary->kernels[i];
            return ACL_SUCCESS;
        }
    }
    return ACL_ERROR_RT_PARAM_INVALID;
}

int32_t cairn_sim_launch(const char *name, const struct sim_work *work, void *stream_handle)
{
    API_SPAN(CALL_LaunchKernel);
    if (work->blocks == 0 || work->blocks > BLOCK_LIMIT)
        return ACL_ERROR_RT_PARAM_INVALID;
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result == ACL_SUCCESS)
        stream_submit(stream, &(struct sim_task){.work = *work}, name);
    return result;
}

int32_t cairn_sim_launch_kernel(void *kernel_handle, uint32_t blocks, void *stream)
{
    const struct sim_kernel *kernel = kernel_handle;
    if (!kernel)
        return ACL_ERROR_RT_PARAM_INVALID;
    struct sim_work work = kernel->work;
    work.blocks = blocks;
    return cairn_sim_launch(kernel->name, &work, stream);
}
