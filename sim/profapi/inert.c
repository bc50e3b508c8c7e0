/* The libprofapi.so of a run that nobody profiles. msprof preloads the collector under the same name. */
#include "format/profiler_abi.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int32_t MsprofInit(uint32_t source, void *data, uint32_t size)
{
    return PROFILER_OK;
}

int32_t MsprofFinalize(void)
{
    return PROFILER_OK;
}

int32_t MsprofRegisterCallback(uint32_t module, module_callback callback)
{
    return PROFILER_OK;
}

int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool is_open)
{
    return PROFILER_OK;
}

int32_t MsprofReportApi(uint32_t aging, const struct api_record *record)
{
    return PROFILER_OK;
}

int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t size)
{
    return PROFILER_OK;
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size)
{
    return PROFILER_OK;
}

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name)
{
    return PROFILER_OK;
}

uint64_t MsprofStr2Id(const char *text, size_t length)
{
    return 0;
}

uint64_t MsprofSysCycleTime(void)
{
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */
