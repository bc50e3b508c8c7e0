/* Entry points for reporting that only CANN's own modules use, beside those of format/profiler_abi.h. */
#pragma once

#include "format/profiler_abi.h"

#pragma GCC visibility push(default)

bool MsprofHostFreqIsEnable(void);
int32_t MsprofRegDataFormat(uint16_t level, uint32_t type, const char *format);
char *MsprofGetPath(void);
uint64_t ProfStr2Id(const char *text, size_t length);

/* For AI CPU code that runs on the host. */
int32_t AdprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size);
int32_t AdprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t size);
size_t AdprofGetBatchReportMaxSize(uint32_t type);
uint64_t AdprofGetHashId(const char *text, size_t length);

#pragma GCC visibility pop
