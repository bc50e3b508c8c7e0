/* A program's own profiling calls. Names and values are CANN's. Link with -lmsprofiler. */
#pragma once

#include <acl/acl_base.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACL_PROF_ACL_API 0x1ULL
#define ACL_PROF_TASK_TIME 0x2ULL
#define ACL_PROF_AICORE_METRICS 0x4ULL
#define ACL_PROF_AICPU 0x8ULL
#define ACL_PROF_L2CACHE 0x10ULL
#define ACL_PROF_HCCL_TRACE 0x20ULL
#define ACL_PROF_TRAINING_TRACE 0x40ULL
#define ACL_PROF_MSPROFTX 0x80ULL
#define ACL_PROF_RUNTIME_API 0x100ULL
#define ACL_PROF_GE_API_L0 0x200ULL
#define ACL_PROF_TASK_TIME_L0 0x800ULL
#define ACL_PROF_TASK_MEMORY 0x1000ULL
#define ACL_PROF_TASK_TIME_L2 0x2000ULL
#define ACL_PROF_OP_ATTR 0x4000ULL
#define ACL_PROF_TASK_TIME_L3 0x8000ULL
#define ACL_PROF_GE_API_L1 0x1000000ULL
#define ACL_PROF_API_STATS 0x400000000ULL
#define ACL_PROF_AICORE_SHAPE 0x800000000ULL

typedef enum {
    ACL_AICORE_ARITHMETIC_UTILIZATION,
    ACL_AICORE_PIPE_UTILIZATION,
    ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_L0B_AND_WIDTH,
    ACL_AICORE_RESOURCE_CONFLICT_RATIO,
    ACL_AICORE_MEMORY_UB,
    ACL_AICORE_L2_CACHE,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION,
    ACL_AICORE_MEMORY_ACCESS,
    ACL_AICORE_NONE = 0xFF
} aclprofAicoreMetrics;

typedef enum {
    ACL_PROF_ARGS_MIN,
    ACL_PROF_STORAGE_LIMIT,
    ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3,
    ACL_PROF_LLC_MODE,
    ACL_PROF_SYS_IO_FREQ,
    ACL_PROF_SYS_INTERCONNECTION_FREQ,
    ACL_PROF_DVPP_FREQ,
    ACL_PROF_HOST_SYS,
    ACL_PROF_HOST_SYS_USAGE,
    ACL_PROF_HOST_SYS_USAGE_FREQ,
    ACL_PROF_LOW_POWER_FREQ,
    ACL_PROF_SYS_MEM_SERVICEFLOW,
    ACL_PROF_SYS_CPU_FREQ,
    ACL_PROF_OPTYPE,
    ACL_PROF_NTS_METRICS,
    ACL_PROF_PATH,
    ACL_PROF_ARGS_MAX
} aclprofConfigType;

typedef enum { ACL_STEP_START, ACL_STEP_END } aclprofStepTag;

typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;
typedef struct aclprofStepInfo aclprofStepInfo;

/* Each start and stop between these two gives a capture under `path`. */
ACL_FUNC_VISIBILITY aclError aclprofInit(const char *path, size_t length);
ACL_FUNC_VISIBILITY aclError aclprofFinalize(void);
ACL_FUNC_VISIBILITY aclError aclprofSetConfig(aclprofConfigType type, const char *value, size_t length);

/* `events` must be null. `data_types` are ACL_PROF_ bits; only ACL_PROF_MSPROFTX needs no device. */
ACL_FUNC_VISIBILITY aclprofConfig *aclprofCreateConfig(uint32_t *devices, uint32_t device_count,
                                                       aclprofAicoreMetrics metrics,
                                                       const aclprofAicoreEvents *events,
                                                       uint64_t data_types);
ACL_FUNC_VISIBILITY aclError aclprofDestroyConfig(const aclprofConfig *config);
ACL_FUNC_VISIBILITY aclError aclprofWarmup(const aclprofConfig *config);
/* A null config stands for calls, tasks and the usual metrics on the open devices. */
ACL_FUNC_VISIBILITY aclError aclprofStart(const aclprofConfig *config);
ACL_FUNC_VISIBILITY aclError aclprofStop(const aclprofConfig *config);

/* `*features` must be null on entry. */
ACL_FUNC_VISIBILITY aclError aclprofGetSupportedFeatures(size_t *count, void **features);
ACL_FUNC_VISIBILITY aclError aclprofGetSupportedFeaturesV2(size_t *count, void **features);
ACL_FUNC_VISIBILITY aclError aclprofRegisterDeviceCallback(void);

/* A step takes each tag once. */
ACL_FUNC_VISIBILITY aclprofStepInfo *aclprofCreateStepInfo(void);
ACL_FUNC_VISIBILITY void aclprofDestroyStepInfo(aclprofStepInfo *step);
ACL_FUNC_VISIBILITY aclError aclprofGetStepTimestamp(aclprofStepInfo *step, aclprofStepTag tag,
                                                     aclrtStream stream);

/* Stamps: marks and ranges, for ACL_PROF_MSPROFTX or `msprof --msproftx=on`. */
ACL_FUNC_VISIBILITY void *aclprofCreateStamp(void);
ACL_FUNC_VISIBILITY void aclprofDestroyStamp(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofSetStampTraceMessage(void *stamp, const char *message, uint32_t length);
ACL_FUNC_VISIBILITY aclError aclprofSetStampCategory(void *stamp, uint32_t category);
ACL_FUNC_VISIBILITY aclError aclprofSetStampPayload(void *stamp, int32_t type, void *value);
ACL_FUNC_VISIBILITY aclError aclprofSetCategoryName(uint32_t category, const char *name);

ACL_FUNC_VISIBILITY aclError aclprofMark(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofMarkEx(const char *message, size_t length, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclprofPush(void *stamp);
ACL_FUNC_VISIBILITY aclError aclprofPop(void);
ACL_FUNC_VISIBILITY aclError aclprofRangeStart(void *stamp, uint32_t *range);
ACL_FUNC_VISIBILITY aclError aclprofRangeStop(uint32_t range);

#ifdef __cplusplus
}
#endif
