/* How an application's own profiling calls reach a collector: libprofapi.so's functions behind aclprof* and
 * aclgrphProf* (prof_acl_inner_api.cpp and prof_acl_api.h of hicann/runtime). */
#pragma once

#include "format/profiler_abi.h"

/* The aclError values that they return. */
enum control_result {
    CONTROL_BAD_ARGUMENT = 100000,
    CONTROL_REPEATED_INIT = 100002,
    CONTROL_BAD_PATH = 100003,
    CONTROL_BAD_CONFIG = 100010,
    CONTROL_ALREADY_RUNS = 100042,
    CONTROL_NOT_INITIALIZED = 100043,
    CONTROL_CONFLICT = 148047,
    CONTROL_UNSUPPORTED = 200006,
    CONTROL_UNKNOWN_BITS = 200007,
    CONTROL_FAILED = 500005,
};

/* Bits that only a config has. */
#define SWITCH_OP_ATTRIBUTES UINT64_C(0x4000)
#define SWITCH_API_STATISTICS UINT64_C(0x400000000)
#define SWITCH_CORE_SHAPES UINT64_C(0x800000000)

enum { NO_METRICS = 0xFF };

struct control_config {
    uint32_t device_count, devices[DEVICE_LIMIT + 1]; /* The host is among them. */
    uint32_t metrics;                                 /* aclprofAicoreMetrics */
    uint64_t switches;
};

/* A C++ object in the vendor's library, which callers index and read but never call. */
struct control_feature {
    void *table;
    char name[64];
    void *inner_table;
    char compatibility[16], version[16], component[16], component_version[16];
    char message[128];
};

static_assert(sizeof(struct control_config) == 280 && sizeof(struct control_feature) == 272, "as CANN's");

/* MsprofInit's data with INIT_GE_OPTIONS, and its answer to bad settings. */
struct graph_engine_options {
    char job[2048], options[2048];
};
enum { PROFILER_BAD_SETTINGS = 3 };

#pragma GCC visibility push(default)

/* `caller` is 0 for aclprof* and 1 for aclgrphProf*. A config may be null in a start or a stop. */
int32_t ProfAclInit(uint32_t caller, const char *path, uint32_t length);
int32_t ProfAclSetConfig(uint32_t type, const char *value, size_t length);
int32_t ProfAclWarmup(uint32_t caller, const struct control_config *config);
int32_t ProfAclStart(uint32_t caller, const struct control_config *config);
int32_t ProfAclStop(uint32_t caller, const struct control_config *config);
int32_t ProfAclFinalize(uint32_t caller);
int32_t ProfAclRegisterDeviceCallback(void);

int32_t ProfAclDrvGetDevNum(void);
int32_t ProfAclGetCompatibleFeatures(size_t *count, void **list);
int32_t ProfAclGetCompatibleFeaturesV2(size_t *count, void **list);
int32_t profSetStepInfo(uint64_t step, uint16_t point, void *stream);

#pragma GCC visibility pop
