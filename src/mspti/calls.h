/* What happens around a wrapped call while someone watches: callbacks, its correlation id and its records. */
#pragma once

#include "cairn_mspti_calls.h"
#include "mspti.h"

#define NO_PARAMETER(type, name)
#define EACH_CALL(X) CAIRN_MSPTI_CALLS(X, NO_PARAMETER, NO_PARAMETER)

#define AS_ENUMERATOR(function, domain, id, parameters) CALL_##function,
enum call { EACH_CALL(AS_ENUMERATOR) CALL_COUNT };
#undef AS_ENUMERATOR

/* Where calls begin with the same parameters, one member serves to read those of all. */
union call_params {
#define AS_MEMBER(function, domain, id, parameters) function##_params function;
    EACH_CALL(AS_MEMBER)
#undef AS_MEMBER
};

#define ID_BIT(id) (UINT64_C(1) << (id))

/* The ids that the vendor declares and never sends, by the calls that they may stand for. */
static inline uint64_t call_finer_ids(enum call call)
{
    if (call >= CALL_aclrtLaunchKernel && call <= CALL_aclrtLaunchKernelWithHostArgs)
        return ID_BIT(MSPTI_CBID_RUNTIME_CPU_LAUNCH) | ID_BIT(MSPTI_CBID_RUNTIME_AICPU_LAUNCH) |
               ID_BIT(MSPTI_CBID_RUNTIME_AIV_LAUNCH) | ID_BIT(MSPTI_CBID_RUNTIME_FFTS_LAUNCH);
    switch (call) {
    case CALL_aclrtSetDevice:
        return ID_BIT(MSPTI_CBID_RUNTIME_DEVICE_SET_EX);
    case CALL_aclrtCreateContext:
        return ID_BIT(MSPTI_CBID_RUNTIME_CONTEXT_CREATED_EX);
    case CALL_aclrtMallocCached:
        return ID_BIT(MSPTI_CBID_RUNTIME_MALLOC_CACHED);
    case CALL_aclrtMemcpy:
        return ID_BIT(MSPTI_CBID_RUNTIME_MEMCPY_HOST);
    default:
        return 0;
    }
}

/* All kinds but markers have a use for a call's correlation id. */
#define CORRELATED_KINDS (~(UINT32_C(1) << MSPTI_ACTIVITY_KIND_MARKER))

const char *call_name(enum call call);

typedef int32_t call_invoker(const union call_params *params);

/* Makes the call by `invoke`, and returns its result. For libmspti.so. */
__attribute__((visibility("default"))) int32_t
cairn_mspti_trace(enum call call, const union call_params *params, call_invoker *invoke);
