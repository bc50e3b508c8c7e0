/* Kernels that add into their output, which must be cleared first and can overflow. */
#include "fault/report/analysis.h"
#include "fault/report/output.h"

enum { MTE_ADDRESS_BIT = 23 };

/* "parameters" has null for each argument that needs no clearing. A kernel without compile information is
 * static, and the graph's compiler sees to it. */
static bool accumulates(const json_t *json)
{
    const json_t *parameters = json_object_get(json, "parameters");
    if (!json_object_get(json, "compileInfo") && !json_object_get(json, "compile_info"))
        return false;
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        if (json_is_object(parameter) || json_number_value(parameter) != 0)
            return true;
    }
    return false;
}

static bool logs_have(const struct analysis *analysis, const char *text, bool (*accept)(const char *rest))
{
    vec_each (log, &analysis->logs)
        if (file_has(*log, text, accept))
            return true;
    return false;
}

static bool is_set(const char *number)
{
    return strtoull(number, NULL, 16) != 0;
}

/* The graph engine logs the clearing at level INFO, so at another level its absence proves nothing. */
static void check_clearing(struct analysis *analysis)
{
    const struct faulting_kernel *kernel = &analysis->fault->kernel;
    const char *node = kernel->node ? kernel->node : kernel->name;
    if (node &&
        logs_have(analysis, arena_text(&analysis->arena, "AtomicLaunchKernelWithFlag_%s", node), NULL))
        return;
    if (node && logs_have(analysis, "[INFO] GE(", NULL))
        analysis->failed[CHECK_CLEARING] = "The kernel adds into memory that must be cleared first, and the "
                                           "graph engine logged no memset or atomic_clean for it.";
    else
        add_line(analysis, memory,
                 "*[WARNING]The kernel adds into memory that must be cleared first. To see whether a graph "
                 "cleared it, rerun with ASCEND_GLOBAL_LOG_LEVEL=1.");
}

void check_accumulation(struct analysis *analysis)
{
    if (!accumulates(analysis->json))
        return;
    check_clearing(analysis);
    vec_each (cause, &analysis->diagnosis.causes)
        if (cause->bit == MTE_ADDRESS_BIT && logs_have(analysis, "dha status 1 info:", is_set))
            analysis->failed[CHECK_ATOMIC] =
                "An atomic add probably overflowed: the kernel accumulates, and the "
                "memory system reports an error. Check the range of its values.";
}
