/* Launching kernels. A "binary" is text with a line for each kernel: NAME cube|vector|mixed|aicpu NS [FAULT].
 */
#include "fault/cause.h"
#include "fault/fault.h"
#include "runtime/context.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <ctype.h>
#include <elf.h>
#include <inttypes.h>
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

static const char *const words[] = {
    [TASK_CUBE] = "cube", [TASK_VECTOR] = "vector", [TASK_MIXED] = "mixed", [TASK_AI_CPU] = "aicpu"};

const char *kernel_kind_word(enum sim_task_kind kind)
{
    return words[kind];
}

static bool parse_kind(const char *word, enum sim_task_kind *kind)
{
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
    const char *fault = strtok_r(NULL, blanks, &line);
    if (!ns || !isdigit((unsigned char)*ns) || strtok_r(NULL, blanks, &line))
        return false;
    struct sim_kernel *kernel = &binary->kernels[binary->count++];
    *kernel = (struct sim_kernel){
        .name = name, .work.fixed_ns = strtoull(ns, &ns, 10), .fault = cairn_sim_cause(fault)};
    return !*ns && kernel->work.fixed_ns > 0 && kernel->work.fixed_ns <= LONGEST_KERNEL_NS &&
           parse_kind(kind, &kernel->work.kind) &&
           (!fault || (kernel->fault && kernel->work.kind != TASK_AI_CPU));
}

static bool add_kernels(struct binary *binary)
{
    const char bom[] = "\xEF\xBB\xBF";
    char *rest = binary->text + (strncmp(binary->text, bom, strlen(bom)) == 0 ? strlen(bom) : 0);
    for (size_t number = 1; rest; number++) {
        if (!add_kernel(binary, strsep(&rest, "\n"))) {
            (void)fprintf(stderr,
                          "cairn simulator: line %zu of a kernel binary is not 'NAME cube|vector|mixed|aicpu "
                          "NS [FAULT]', "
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
    const char *list = size > SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0
                           ? memmem(data, size, KERNEL_LIST_MARK, strlen(KERNEL_LIST_MARK))
                           : NULL;
    if (list) {
        list += strlen(KERNEL_LIST_MARK);
        size -= (size_t)(list - (const char *)data);
        data = list;
    }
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

/* A mixed kernel is found without the suffix of its cube half. */
static size_t stem_length(const char *name)
{
    const char *suffix = strstr(name, "_mix_aic");
    return suffix && !suffix[strlen("_mix_aic")] ? (size_t)(suffix - name) : strlen(name);
}

int32_t cairn_sim_binary_entry(void *binary_handle, uint64_t tiling_key, void **kernel)
{
    struct binary *binary = binary_handle;
    char end[32];
    size_t length = (size_t)snprintf(end, sizeof end, "_%" PRIu64, tiling_key);
    for (size_t i = 0; binary && kernel && i < binary->count; i++) {
        size_t stem = stem_length(binary->kernels[i].name);
        if (stem >= length && memcmp(binary->kernels[i].name + stem - length, end, length) == 0) {
            *kernel = &binary->kernels[i];
            return ACL_SUCCESS;
        }
    }
    return ACL_ERROR_RT_PARAM_INVALID;
}

int32_t cairn_sim_binary_find(void *binary_handle, const char *name, void **kernel)
{
    struct binary *binary = binary_handle;
    if (!binary || !name || !kernel)
        return ACL_ERROR_RT_PARAM_INVALID;
    for (size_t i = 0; i < binary->count; i++) {
        const char *own = binary->kernels[i].name;
        size_t stem = stem_length(own);
        if (strcmp(own, name) == 0 || (strncmp(own, name, stem) == 0 && !name[stem])) {
            *kernel = &binary->kernels[i];
            return ACL_SUCCESS;
        }
    }
    return ACL_ERROR_RT_PARAM_INVALID;
}

static int32_t launch(const struct sim_kernel *kernel, struct sim_arguments arguments, void *stream_handle)
{
    API_SPAN(CALL_LaunchKernel);
    if (kernel->work.blocks == 0 || kernel->work.blocks > BLOCK_LIMIT)
        return ACL_ERROR_RT_PARAM_INVALID;
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result != ACL_SUCCESS)
        return result;
    struct sim_task task = {.work = kernel->work};
    stream_submit(stream, &task, kernel->name);
    /* On a card, nothing runs on a stream after its first failure. */
    if (kernel->fault && !stream->recording && !stream->failure)
        stream->failure = fault_raise(kernel, &task, arguments);
    return ACL_SUCCESS;
}

int32_t cairn_sim_launch_kernel(void *kernel_handle, uint32_t blocks, struct sim_arguments arguments,
                                void *stream)
{
    if (!kernel_handle)
        return ACL_ERROR_RT_PARAM_INVALID;
    struct sim_kernel kernel = *(const struct sim_kernel *)kernel_handle;
    kernel.work.blocks = blocks;
    return launch(&kernel, arguments, stream);
}
