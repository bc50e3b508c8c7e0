/* The functions of ACL and HCCL that libmspti.so defines. Unwatched, each is a few loads and a jump. */
#include "mspti/activity.h"
#include "mspti/calls.h"
#include "mspti/libraries.h"
#include "mspti/subscribers.h"

#include <dlfcn.h>
#include <stdio.h>

/* ACL_ERROR_API_NOT_SUPPORT and HCCL_E_NOT_SUPPORT */
static const int32_t missing_results[] = {[MSPTI_CB_DOMAIN_RUNTIME] = 200001, [MSPTI_CB_DOMAIN_HCCL] = 5};

static void *_Atomic real_functions[CALL_COUNT];

static bool find_real(enum call call, msptiCallbackDomain domain, const char *name)
{
    static atomic_bool has_told[CALL_COUNT];
    if (real_functions[call])
        return true;
    /* The next definition may be another tool's wrapper. There is none if the library is RTLD_LOCAL. */
    void *next = dlsym(RTLD_NEXT, name);
    void *loaded = cairn_mspti_find(domain, name, false);
    void *function = next ? next : loaded ? loaded : cairn_mspti_find(domain, name, true);
    if (function)
        real_functions[call] = function;
    else if (!atomic_exchange(&has_told[call], true))
        fprintf(stderr, "libmspti: %s fails, as no library of CANN's has it. Check LD_LIBRARY_PATH.\n", name);
    return function;
}

static inline bool is_watched(enum call call, msptiCallbackDomain domain, msptiCallbackId id)
{
    uint64_t wanted = atomic_load_explicit(&cairn_mspti_callbacks[domain], memory_order_relaxed);
    return (wanted & (ID_BIT(id) | call_finer_ids(call))) | (activity_kinds() & CORRELATED_KINDS);
}

/* Each pass over the table sees the parameters in another form. The commas make them variadic. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARED(type, name) type name
#define NEXT_DECLARED(type, name) , type name
#define MEMBER(type, name) params->name
#define NEXT_MEMBER(type, name) , params->name
/* NOLINTEND(bugprone-macro-parentheses) */

#define DECLARE(function, domain, id, ...) \
    __attribute__((visibility("default"))) int32_t function(__VA_ARGS__);
CAIRN_MSPTI_CALLS(DECLARE, DECLARED, NEXT_DECLARED)

#define REAL(function) \
    ((__typeof__(function) *)atomic_load_explicit(&real_functions[CALL_##function], memory_order_acquire))

#define INVOKER(function, domain, id, ...) \
    static int32_t invoke_##function(const union call_params *all) \
    { \
        const function##_params *params = &all->function; \
        return REAL(function)(__VA_ARGS__); \
    }
CAIRN_MSPTI_CALLS(INVOKER, MEMBER, NEXT_MEMBER)

/* A wrapper needs two forms at once, so it gets the sequence (type, name)(type, name)... and walks it twice.
 * A walk alternates between two macros, since none may expand itself, and ends by pasting _END to the last.
 */
#define PAIR(type, name) (type, name)
#define END(...) END_(__VA_ARGS__)
#define END_(...) __VA_ARGS__##_END
#define PARAMETERS(type, name) DECLARED(type, name) PARAMETERS_A
#define PARAMETERS_A(type, name) NEXT_DECLARED(type, name) PARAMETERS_B
#define PARAMETERS_B(type, name) NEXT_DECLARED(type, name) PARAMETERS_A
#define PARAMETERS_A_END
#define PARAMETERS_B_END
#define ARGUMENTS(type, name) name ARGUMENTS_A
#define ARGUMENTS_A(type, name) , name ARGUMENTS_B
#define ARGUMENTS_B(type, name) , name ARGUMENTS_A
#define ARGUMENTS_A_END
#define ARGUMENTS_B_END

#define WRAPPER(function, domain, id, pairs) \
    static __attribute__((noinline)) int32_t trace_##function(END(PARAMETERS pairs)) \
    { \
        if (!find_real(CALL_##function, MSPTI_CB_DOMAIN_##domain, #function)) \
            return missing_results[MSPTI_CB_DOMAIN_##domain]; \
        union call_params params; \
        params.function = (function##_params){END(ARGUMENTS pairs)}; \
        return cairn_mspti_trace(CALL_##function, &params, invoke_##function); \
    } \
    int32_t function(END(PARAMETERS pairs)) \
    { \
        __typeof__(function) *real = REAL(function); \
        if (real && !is_watched(CALL_##function, MSPTI_CB_DOMAIN_##domain, MSPTI_CBID_##domain##_##id)) \
            return real(END(ARGUMENTS pairs)); \
        return trace_##function(END(ARGUMENTS pairs)); \
    }
CAIRN_MSPTI_CALLS(WRAPPER, PAIR, PAIR)
