/* What CANN's modules (runtime, ACL, GE, HCCL, operator libraries) call in libprofapi.so, and the commands
 * that they get back. Defined by pkg_inc/profiling/{aprof_pub,prof_api}.h of hicann/runtime. */
#pragma once

#include "format/host_records.h"

#include <stdbool.h>
#include <stddef.h>

/* Bits of profiler_command.switches. */
#define SWITCH_ACL_API UINT64_C(0x1)
#define SWITCH_TASK_L1 UINT64_C(0x2) /* Operator types and shapes. */
#define SWITCH_CUBE_METRICS UINT64_C(0x4)
#define SWITCH_AICPU UINT64_C(0x8)
#define SWITCH_L2_CACHE UINT64_C(0x10)
#define SWITCH_HCCL UINT64_C(0x20)
#define SWITCH_STEP_TRACE UINT64_C(0x40)
#define SWITCH_MSPROFTX UINT64_C(0x80)
#define SWITCH_RUNTIME_API UINT64_C(0x100)
#define SWITCH_TASK_TIME UINT64_C(0x800)
#define SWITCH_GE_API_L0 UINT64_C(0x200)
#define SWITCH_TASK_MEMORY UINT64_C(0x1000)
#define SWITCH_TASK_L2 UINT64_C(0x2000)
#define SWITCH_TASK_L3 UINT64_C(0x8000)
#define SWITCH_INSTRUCTIONS UINT64_C(0x800000)
#define SWITCH_GE_API_L1 UINT64_C(0x1000000)
#define SWITCH_MODEL_EXECUTION SWITCH_GE_API_L1
#define SWITCH_TASK_TRACK UINT64_C(0x4000000)
#define SWITCH_VECTOR_METRICS UINT64_C(0x20000000)
#define SWITCH_OP_DETAIL UINT64_C(0x80000000)
#define SWITCH_AICPU_MODEL (UINT64_C(1) << 62)
#define SWITCH_MODEL_LOAD (UINT64_C(1) << 63)

/* In switches_high: AI CPU records travel through their own channel. */
#define SWITCH_HIGH_AICPU_CHANNEL (UINT64_C(1) << 48)

enum module_id { MODULE_HCCL = 3, MODULE_RUNTIME = 7, MODULE_APP = 33, MODULE_GE = 45, MODULE_ACL = 48 };

enum command_type { COMMAND_INIT, COMMAND_START, COMMAND_STOP, COMMAND_FINALIZE };

/* Device ids are below this; the number itself stands for the host. */
enum { DEVICE_LIMIT = 64 };

struct profiler_command {
    uint64_t switches, switches_high;
    uint32_t device_count, devices[DEVICE_LIMIT];
    uint32_t model;
    uint32_t type; /* enum command_type */
    uint32_t cache_flag;
    uint32_t path_length, storage_limit_mb, settings_length;
    char path[1024];
    char settings[4096]; /* JSON */
};

static_assert(sizeof(struct profiler_command) == 5424, "the runtime refuses any other size");

/* A module's callback gets CALLBACK_COMMAND, a struct profiler_command and its size. */
enum { CALLBACK_COMMAND = 1 };
typedef int32_t (*module_callback)(uint32_t what, void *data, uint32_t size);

/* MsprofInit's first argument: where the caller found settings. */
enum init_source { INIT_ENVIRONMENT = 0, INIT_ACL_JSON = 1, INIT_GE_OPTIONS = 2, INIT_NOTHING = 0xFF };

enum { PROFILER_OK = 0, PROFILER_FAILED = -1 };

/* Record types that the collector names itself. The modules name the rest with MsprofRegTypeInfo. */
enum node_record_type {
    NODE_TYPE_BASIC = 0,
    NODE_TYPE_TENSORS = 1,
    NODE_TYPE_FUSION = 2,
    NODE_TYPE_CONTEXTS = 4,
    NODE_TYPE_LAUNCH = 5,
    NODE_TYPE_TASK_MEMORY = 6,
    NODE_TYPE_ATTRIBUTES = 9,
    NODE_TYPE_STATIC_MEMORY = 11,
};

enum { VARIABLE_SIZE_LIMIT = 65536, BATCH_SIZE_LIMIT = 131072 };

#pragma GCC visibility push(default)

int32_t MsprofInit(uint32_t source, void *data, uint32_t size);
int32_t MsprofFinalize(void);
int32_t MsprofRegisterCallback(uint32_t module, module_callback callback);
int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool is_open);

/* A record with `aging` set may be deleted to stay within the storage limit. */
int32_t MsprofReportApi(uint32_t aging, const struct api_record *record);
int32_t MsprofReportEvent(uint32_t aging, const struct api_record *record);
int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t size);
int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size);
int32_t MsprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t size);
size_t MsprofGetBatchReportMaxSize(uint32_t type);
/* The reporting call of before 2023. The runtime still opens and closes its reporter through it. */
int32_t MsprofReportData(uint32_t module, uint32_t type, void *data, uint32_t size);

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name);
uint64_t MsprofStr2Id(const char *text, size_t length);
uint64_t MsprofGetHashId(const char *text, size_t length);
char *MsprofId2Str(uint64_t id);

/* The host clock of all records. */
uint64_t MsprofSysCycleTime(void);

#pragma GCC visibility pop
