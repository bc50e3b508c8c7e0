#include "driver/channel_kinds.h"

#include "driver/card.h"
#include "driver/core_clock.h"
#include "driver/core_samples.h"
#include "driver/cpus.h"
#include "driver/memory_use.h"
#include "driver/sampler.h"
#include "driver/system.h"
#include "driver/unified_bus.h"
#include "format/driver_abi.h"

#include <assert.h>

const struct channel_kind channel_kinds[] = {
    {CHANNEL_TS_TRACK, "ts_track", OWNER_SCHEDULER, sizeof(struct ts_track_config), .on_start = NULL},
    {CHANNEL_AICORE, "ai_core", OWNER_SCHEDULER, sizeof(struct aicore_config), start_core_samples,
     sample_cores},
    {CHANNEL_VECTOR_CORE, "ai_vector_core", OWNER_SCHEDULER, sizeof(struct aicore_config), start_core_samples,
     sample_cores},
    {CHANNEL_HWTS_LOG, "hwts_log", OWNER_SCHEDULER, sizeof(uint32_t), .on_start = NULL},
    {CHANNEL_STARS_LOG, "stars_soc_log", OWNER_SCHEDULER, sizeof(struct stars_log_config), .on_start = NULL},
    {CHANNEL_TASK_PMU, "ffts_profile_task", OWNER_SCHEDULER, 0, .on_start = NULL},
    {CHANNEL_SAMPLED_PMU, "ffts_profile_sample", OWNER_SCHEDULER, 0, start_core_samples, sample_cores},
    {CHANNEL_UNIFIED_BUS, "ub", OWNER_PERIPHERAL, .on_period = sample_unified_bus},
    {CHANNEL_L2_CACHE, "l2_cache", OWNER_SCHEDULER, 0, .on_start = NULL},
    {CHANNEL_SOC_PMU, "soc_pmu", OWNER_SCHEDULER, sizeof(struct soc_pmu_config), .on_start = NULL},
    {CHANNEL_CORE_CLOCK, "lp", OWNER_PERIPHERAL, sizeof(struct core_clock_config),
     .on_start = core_clock_log},
    {CHANNEL_APP_MEMORY, "npu_app_mem", OWNER_PERIPHERAL, sizeof(struct memory_use_config),
     start_memory_sampler, sample_application_memory},
    {CHANNEL_DEVICE_MEMORY, "npu_mem", OWNER_PERIPHERAL, sizeof(struct memory_use_config),
     start_memory_sampler, sample_device_memory},
    {CHANNEL_MODULE_MEMORY, "npu_module_mem", OWNER_PERIPHERAL, sizeof(struct memory_use_config),
     start_memory_sampler, sample_module_memory},
    {CHANNEL_AICPU, "aicpu", OWNER_PERIPHERAL, .on_start = NULL},
    {CHANNEL_DEVICE_FILES, "adprof", OWNER_PERIPHERAL, 0, start_agent_files, sample_agent_files},
    {CHANNEL_SCHEDULER_CPU, "ts_cpu", OWNER_SCHEDULER, sizeof(struct scheduler_cpu_config),
     start_scheduler_cpu, sample_scheduler_cpu},
    {CHANNEL_HBM, "hbm", OWNER_PERIPHERAL, sizeof(struct bandwidth_config), .on_period = sample_hbm},
    {CHANNEL_DDR, "ddr", OWNER_PERIPHERAL, sizeof(struct bandwidth_config), .on_period = sample_ddr},
    {CHANNEL_LLC, "llc", OWNER_PERIPHERAL, sizeof(struct llc_config), .on_period = sample_llc},
    {CHANNEL_PCIE, "pcie", OWNER_PERIPHERAL, .on_period = sample_pcie},
    {CHANNEL_HCCS, "hccs", OWNER_PERIPHERAL, .on_period = sample_hccs},
    {CHANNEL_NIC, "nic", OWNER_PERIPHERAL, .on_period = sample_port},
    {CHANNEL_ROCE, "roce", OWNER_PERIPHERAL, .on_period = sample_port},
    {CHANNEL_DVPP, "dvpp", OWNER_PERIPHERAL, .on_period = sample_dvpp},
    {CHANNEL_SOC_PROFILE, "stars_soc_profile", OWNER_PERIPHERAL, .on_start = start_soc_samples,
     .on_period = sample_soc},
};

static_assert(sizeof channel_kinds / sizeof *channel_kinds == KIND_COUNT, "KIND_COUNT");
