/* libmsprofiler.so: the calls with which a program profiles itself. As in CANN, configs and steps are made
 * here and the rest is the collector's. */
#include "format/control_abi.h"
#include "runtime/rt.h"

#include <acl/acl_prof.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FROM_ACL };

struct aclprofConfig {
    struct control_config config;
};

struct aclprofStepInfo {
    uint64_t index;
    bool is_stamped[ACL_STEP_END + 1];
};

aclError aclprofInit(const char *path, size_t length)
{
    const char *mode = getenv("PROFILING_MODE");
    if (mode && strcmp(mode, "dynamic") == 0)
        return ACL_ERROR_FEATURE_UNSUPPORTED;
    return ProfAclInit(FROM_ACL, path, (uint32_t)length);
}

aclError aclprofFinalize(void)
{
    return ProfAclFinalize(FROM_ACL);
}

aclError aclprofSetConfig(aclprofConfigType type, const char *value, size_t length)
{
    return ProfAclSetConfig(type, value, length);
}

/* Each level of task time brings those below it. */
static uint64_t with_implied(uint64_t types)
{
    if (types & ACL_PROF_API_STATS)
        return ACL_PROF_API_STATS | ACL_PROF_ACL_API;
    types |= types & ACL_PROF_TASK_TIME_L3 ? ACL_PROF_TASK_TIME_L2 : 0;
    types |= types & (ACL_PROF_TASK_TIME_L2 | ACL_PROF_OP_ATTR) ? ACL_PROF_TASK_TIME : 0;
    types |= types & ACL_PROF_TASK_TIME ? ACL_PROF_TASK_TIME_L0 : 0;
    types |= types & ACL_PROF_TASK_TIME_L0 ? ACL_PROF_TRAINING_TRACE : 0;
    return types | SWITCH_AICPU_MODEL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the prototype is CANN's. */
aclprofConfig *aclprofCreateConfig(uint32_t *devices, uint32_t device_count, aclprofAicoreMetrics metrics,
                                   const aclprofAicoreEvents *events, uint64_t data_types)
{
    int32_t present = ProfAclDrvGetDevNum();
    if (events || present < 0 || device_count > (uint32_t)present ||
        (device_count ? !devices : !(data_types & ACL_PROF_MSPROFTX)))
        return NULL;
    struct control_config config = {.metrics = metrics, .switches = with_implied(data_types)};
    uint64_t named = 0;
    for (uint32_t i = 0; i < device_count; i++) {
        int32_t device = 0;
        if (rtGetVisibleDeviceIdByLogicDeviceId((int32_t)devices[i], &device) != ACL_SUCCESS ||
            named >> device & 1)
            return NULL;
        named |= UINT64_C(1) << device;
        config.devices[config.device_count++] = (uint32_t)device;
    }
    config.devices[config.device_count++] = DEVICE_LIMIT;
    aclprofConfig *made = malloc(sizeof *made);
    if (made)
        made->config = config;
    return made;
}

aclError aclprofDestroyConfig(const aclprofConfig *config)
{
    aclError result = config ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
    free((void *)config);
    return result;
}

aclError aclprofWarmup(const aclprofConfig *config)
{
    return ProfAclWarmup(FROM_ACL, config ? &config->config : NULL);
}

aclError aclprofStart(const aclprofConfig *config)
{
    return ProfAclStart(FROM_ACL, config ? &config->config : NULL);
}

aclError aclprofStop(const aclprofConfig *config)
{
    return ProfAclStop(FROM_ACL, config ? &config->config : NULL);
}

aclError aclprofGetSupportedFeatures(size_t *count, void **features)
{
    return features && !*features ? ProfAclGetCompatibleFeatures(count, features) : ACL_ERROR_INVALID_PARAM;
}

aclError aclprofGetSupportedFeaturesV2(size_t *count, void **features)
{
    return features && !*features ? ProfAclGetCompatibleFeaturesV2(count, features) : ACL_ERROR_INVALID_PARAM;
}

aclError aclprofRegisterDeviceCallback(void)
{
    return ProfAclRegisterDeviceCallback();
}

aclprofStepInfo *aclprofCreateStepInfo(void)
{
    static _Atomic uint64_t steps;
    aclprofStepInfo *step = calloc(1, sizeof *step);
    if (step)
        step->index = ++steps;
    return step;
}

void aclprofDestroyStepInfo(aclprofStepInfo *step)
{
    free(step);
}

aclError aclprofGetStepTimestamp(aclprofStepInfo *step, aclprofStepTag tag, aclrtStream stream)
{
    if (!step || tag > ACL_STEP_END || step->is_stamped[tag])
        return ACL_ERROR_INVALID_PARAM;
    step->is_stamped[tag] = true;
    return profSetStepInfo(step->index, (uint16_t)tag, stream) == PROFILER_OK ? ACL_SUCCESS
                                                                              : ACL_ERROR_GE_FAILURE;
}
