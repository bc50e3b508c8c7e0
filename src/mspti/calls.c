#include "mspti/calls.h"

#include "mspti/activity.h"
#include "mspti/correlation.h"
#include "mspti/hccl.h"
#include "mspti/libraries.h"
#include "mspti/memory.h"
#include "mspti/subscribers.h"

enum { KERNEL_NAME_LIMIT = 2048 };

static const struct call_facts {
    const char *name;
    msptiCallbackDomain domain;
    msptiCallbackId id;
} calls[] = {
#define AS_ROW(function, domain, id, parameters) \
    {#function, MSPTI_CB_DOMAIN_##domain, MSPTI_CBID_##domain##_##id},
    EACH_CALL(AS_ROW)
#undef AS_ROW
};

/* A callback's own calls are not called back, or one that synchronises a stream would never end. */
static __attribute__((tls_model("initial-exec"))) _Thread_local bool in_callback;

const char *call_name(enum call call)
{
    return calls[call].name;
}

static bool is_launch(enum call call)
{
    return calls[call].domain == MSPTI_CB_DOMAIN_RUNTIME && calls[call].id == MSPTI_CBID_RUNTIME_LAUNCH;
}

static const char *kernel_name(void *kernel, char name[KERNEL_NAME_LIMIT])
{
    static void *_Atomic kept;
    int32_t (*get)(void *, uint32_t, char *) =
        library_function(&kept, MSPTI_CB_DOMAIN_RUNTIME, "aclrtGetFunctionName");
    return kernel && get && get(kernel, KERNEL_NAME_LIMIT, name) == 0 ? name : "";
}

static uint64_t launch_ids(void *kernel)
{
    enum { ATTRIBUTE_KERNEL_TYPE = 1, TYPE_VECTOR = 2, TYPE_MIX = 3, TYPE_AICPU = 100 };
    static void *_Atomic kept;
    int32_t (*get)(void *, int32_t, int64_t *) =
        library_function(&kept, MSPTI_CB_DOMAIN_RUNTIME, "aclrtGetFunctionAttribute");
    int64_t type = 0;
    if (!kernel || !get || get(kernel, ATTRIBUTE_KERNEL_TYPE, &type) != 0)
        return 0;
    return type == TYPE_VECTOR ? ID_BIT(MSPTI_CBID_RUNTIME_AIV_LAUNCH)
           : type == TYPE_MIX  ? ID_BIT(MSPTI_CBID_RUNTIME_FFTS_LAUNCH)
           : type == TYPE_AICPU
               ? ID_BIT(MSPTI_CBID_RUNTIME_CPU_LAUNCH) | ID_BIT(MSPTI_CBID_RUNTIME_AICPU_LAUNCH)
               : 0;
}

/* The ids that fit these arguments, of those that someone wants. */
static uint64_t wanted_ids(enum call call, const union call_params *params)
{
    uint64_t wanted = atomic_load_explicit(&cairn_mspti_callbacks[calls[call].domain], memory_order_relaxed);
    uint64_t finer = wanted & call_finer_ids(call);
    if (finer && is_launch(call))
        finer &= launch_ids(params->aclrtLaunchKernel.funcHandle);
    if (call == CALL_aclrtMemcpy && memcpy_kind(params->aclrtMemcpy.kind) != MSPTI_ACTIVITY_MEMCPY_KIND_HTOH)
        finer = 0;
    return (wanted & ID_BIT(calls[call].id)) | finer;
}

static int32_t record(enum call call, const union call_params *params, call_invoker *invoke, uint64_t id)
{
    if (!(activity_kinds() & CORRELATED_KINDS))
        return invoke(params);
    bool is_hccl = calls[call].domain == MSPTI_CB_DOMAIN_HCCL, launches = is_hccl || is_launch(call);
    correlation_enter(id, launches);
    int32_t result = is_hccl ? hccl_record(call, params, invoke) : memory_record(call, params, invoke, id);
    if (launches)
        correlation_leave();
    return result;
}

int32_t cairn_mspti_trace(enum call call, const union call_params *params, call_invoker *invoke)
{
    const struct call_facts *facts = &calls[call];
    uint64_t id = correlation_take_id(), ids = in_callback ? 0 : wanted_ids(call, params);
    if (!ids)
        return record(call, params, invoke, id);

    char name[KERNEL_NAME_LIMIT];
    struct subscriber_visits visits;
    msptiCallbackData data = {
        .functionName = facts->name,
        .functionParams = params,
        .symbolName = is_launch(call) ? kernel_name(params->aclrtLaunchKernel.funcHandle, name) : NULL,
        .correlationId = id,
    };
    in_callback = true;
    subscribers_enter(&visits, facts->domain, facts->id, ids, &data);
    in_callback = false;
    /* After the entry, so that an external id which a callback pushes holds for this call. */
    int32_t result = record(call, params, invoke, id);
    data.functionReturnValue = &result;
    in_callback = true;
    subscribers_exit(&visits, facts->domain, &data);
    in_callback = false;
    return result;
}
