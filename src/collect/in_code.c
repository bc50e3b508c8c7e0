#include "collect/in_code.h"

#include "collect/driver.h"
#include "collect/options.h"

#include <inttypes.h>
#include <string.h>

#define PASSED_ON (SWITCH_OP_ATTRIBUTES | SWITCH_CORE_SHAPES)
#define KNOWN_BITS \
    (SWITCH_ACL_API | SWITCH_TASK_L1 | SWITCH_CUBE_METRICS | SWITCH_AICPU | SWITCH_L2_CACHE | SWITCH_HCCL | \
     SWITCH_STEP_TRACE | SWITCH_MSPROFTX | SWITCH_RUNTIME_API | SWITCH_GE_API_L0 | SWITCH_GE_API_L1 | \
     SWITCH_TASK_TIME | SWITCH_TASK_MEMORY | SWITCH_TASK_L2 | SWITCH_TASK_L3 | SWITCH_AICPU_MODEL | \
     SWITCH_API_STATISTICS | PASSED_ON)

/* By aclprofConfigType. */
static const char *const config_keys[CONFIG_TYPES] = {
    [1] = "storage_limit",
    [3] = "sys_hardware_mem_freq",
    [4] = "llc_profiling",
    [5] = "sys_io_sampling_freq",
    [6] = "sys_interconnection_freq",
    [7] = "dvpp_freq",
    [8] = "host_sys",
    [9] = "host_sys_usage",
    [10] = "host_sys_usage_freq",
    [11] = "sys_lp_freq",
    [12] = "sys_mem_serviceflow",
    [13] = "sys_cpu_freq",
    [14] = "optype",
    [CONFIG_NTS_METRICS] = "nts_metrics",
};

/* By aclprofAicoreMetrics. */
static const char *const groups[] = {
    "ArithmeticUtilization", "PipeUtilization", "Memory",  "MemoryL0",
    "ResourceConflictRatio", "MemoryUB",        "L2Cache", "PipelineExecuteUtilization",
    "MemoryAccess",
};

static bool fits(struct settings settings, struct refusal *refusal)
{
    return settings_fit(&settings, driver_chip(0), refusal);
}

bool in_code_set(struct settings *settings, uint32_t type, const char *value, struct refusal *refusal)
{
    struct settings changed = *settings;
    if (!config_keys[type])
        return settings_refuse(refusal, "%u is no aclprofConfigType", type);
    if (!options_set(&changed, config_keys[type], value, refusal) || !fits(changed, refusal))
        return false;
    /* The lists of several calls add up. */
    changed.values[HOST_SYS] |= settings->values[HOST_SYS];
    changed.values[HOST_USAGE] |= settings->values[HOST_USAGE];
    *settings = changed;
    return true;
}

int32_t in_code_check(const struct control_config *config, struct refusal *refusal)
{
    settings_refuse(refusal, "give a config from aclprofCreateConfig");
    if (!config || !config->switches || config->device_count > DEVICE_LIMIT + 1)
        return CONTROL_BAD_ARGUMENT;
    settings_refuse(refusal, "the bits 0x%" PRIx64 " are no ACL_PROF_ data type",
                    config->switches & ~KNOWN_BITS);
    return config->switches & ~KNOWN_BITS ? CONTROL_UNKNOWN_BITS : 0;
}

/* Each switch takes its highest choice whose bits were all asked for. */
static void choose_by_bits(struct settings *settings, uint64_t asked)
{
    asked |= asked & SWITCH_GE_API_L1 ? SWITCH_GE_API_L0 : 0;
    for (enum switch_id id = ASCENDCL; id <= AI_CORE; id++) {
        const struct switch_row *row = &switch_table[id];
        if (row->kind != TAKES_CHOICE)
            continue;
        settings->values[id] = 0;
        settings->given |= UINT64_C(1) << id;
        for (uint32_t choice = 1; choice < CHOICE_LIMIT; choice++)
            if (row->bits[choice] & KNOWN_BITS && !(row->bits[choice] & KNOWN_BITS & ~asked))
                settings->values[id] = choice;
    }
    settings->further_bits = asked & PASSED_ON;
}

int32_t in_code_apply(struct settings *settings, const struct control_config *config, struct refusal *refusal)
{
    choose_by_bits(settings, config->switches & ~(config->metrics == NO_METRICS ? SWITCH_CUBE_METRICS : 0));
    if (!options_check(settings, refusal) || !fits(*settings, refusal))
        return CONTROL_FAILED;
    if (!settings->values[AI_CORE])
        return 0;
    settings_refuse(refusal, "%u is no aclprofAicoreMetrics", config->metrics);
    return config->metrics < sizeof groups / sizeof *groups &&
                   settings_set(settings, AIC_METRICS, groups[config->metrics], refusal) &&
                   fits(*settings, refusal)
               ? 0
               : CONTROL_BAD_ARGUMENT;
}

uint64_t in_code_devices(const struct control_config *config)
{
    uint64_t devices = 0;
    for (uint32_t i = 0; i < config->device_count; i++)
        devices |= config->devices[i] < DEVICE_LIMIT ? UINT64_C(1) << config->devices[i] : 0;
    return devices;
}

struct control_config in_code_usual(uint64_t devices)
{
    struct control_config config = {.metrics = NO_METRICS,
                                    .switches = SWITCH_ACL_API | SWITCH_TASK_TIME | SWITCH_TASK_L1 |
                                                SWITCH_CUBE_METRICS | SWITCH_AICPU_MODEL};
    const struct chip *chip = driver_chip(0);
    for (uint32_t i = 0; chip && i < sizeof groups / sizeof *groups; i++)
        if (strcmp(groups[i], chip->default_group) == 0)
            config.metrics = i;
    for (; devices; devices &= devices - 1)
        config.devices[config.device_count++] = (uint32_t)__builtin_ctzll(devices);
    return config;
}
