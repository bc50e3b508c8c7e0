#include "fault/machine/host.h"

#include "base/text.h"

#include <unistd.h>

/* Whole names, not prefixes: ASCEND_API_KEY is somebody's secret. Addresses of hosts stay out too. */
static const char allowed[] =
    "PATH LD_LIBRARY_PATH LD_PRELOAD PYTHONPATH LANG LC_ALL TZ OMP_NUM_THREADS "
    "ASCEND_HOME_PATH ASCEND_TOOLKIT_HOME TOOLCHAIN_HOME ASCEND_OPP_PATH ASCEND_CUSTOM_OPP_PATH "
    "ASCEND_AICPU_PATH ATB_HOME_PATH ASCEND_CACHE_PATH ASCEND_WORK_PATH "
    "ASCEND_PROCESS_LOG_PATH ASCEND_GLOBAL_LOG_LEVEL ASCEND_MODULE_LOG_LEVEL ASCEND_GLOBAL_EVENT_ENABLE "
    "ASCEND_SLOG_PRINT_TO_STDOUT ASCEND_HOST_LOG_FILE_NUM ASCEND_LOG_DEVICE_FLUSH_TIMEOUT "
    "ASCEND_LOG_SYNC_SAVE ASCEND_COREDUMP_SIGNAL ASCEND_DUMP_PATH ASCEND_DUMP_SCENE NPU_COLLECT_PATH "
    "DUMP_GE_GRAPH DUMP_GRAPH_LEVEL DUMP_GRAPH_PATH DUMP_GRAPH_FORMAT PROFILING_MODE "
    "ASCEND_DEVICE_ID ASCEND_VISIBLE_DEVICES ASCEND_RT_VISIBLE_DEVICES DEVICE_ID SOC_VERSION "
    "RANK RANK_ID RANK_SIZE LOCAL_RANK WORLD_SIZE LOCAL_WORLD_SIZE RANK_TABLE_FILE "
    "ASCEND_LAUNCH_BLOCKING TASK_QUEUE_ENABLE COMBINED_ENABLE CPU_AFFINITY_CONF PYTORCH_NPU_ALLOC_CONF "
    "PYTORCH_NO_NPU_MEMORY_CACHING MULTI_STREAM_MEMORY_REUSE INF_NAN_MODE_ENABLE NPU_ASD_ENABLE "
    "ACL_OP_COMPILER_CACHE_MODE ACL_OP_COMPILER_CACHE_DIR ACLNN_CACHE_LIMIT TE_PARALLEL_COMPILER "
    "GE_USE_STATIC_MEMORY ENABLE_DYNAMIC_SHAPE_MULTI_STREAM MS_ALLOC_CONF GLOG_v "
    "HCCL_CONNECT_TIMEOUT HCCL_EXEC_TIMEOUT HCCL_BUFFSIZE HCCL_ALGO HCCL_DETERMINISTIC "
    "HCCL_OP_EXPANSION_MODE HCCL_INTRA_PCIE_ENABLE HCCL_INTRA_ROCE_ENABLE HCCL_RDMA_TIMEOUT "
    "HCCL_RDMA_RETRY_CNT HCCL_OP_RETRY_ENABLE HCCL_ASYNC_ERROR_HANDLING HCCL_WHITELIST_DISABLE";

void add_environment(struct sheet *sheet)
{
    sheet->section = "Env Information";
    size_t left_out = 0;
    for (char **variable = environ; *variable; variable++)
        left_out++;
    for (struct text rest = text_of(allowed); rest.size;) {
        struct text word = text_cut(&rest, ' ');
        const char *name = arena_text(&sheet->arena, "%.*s", (int)word.size, word.data);
        const char *value = getenv(name);
        if (value) {
            sheet_add(sheet, name, "%s", value);
            left_out--;
        }
    }
    sheet_add(sheet, "(left out)", "%zu not on the allow-list", left_out);
}
