/* The entry points that take records and texts. These run on the application's threads. */
#include "collect/abi/report.h"

#include "collect/clock.h"
#include "collect/dictionary.h"
#include "collect/ring.h"
#include "collect/settings.h"

#include <stdlib.h>

#define SAME_AS(function) __attribute__((alias(#function)))

static_assert(VARIABLE_SIZE_LIMIT + sizeof(struct ring_entry) <= sizeof((struct ring_block *)0)->data,
              "fits a block");

static int32_t status(bool succeeded)
{
    return succeeded ? PROFILER_OK : PROFILER_FAILED;
}

/* An additional record that came shorter than its stream's fixed size. */
static __attribute__((noinline)) bool put_padded(bool aging, const void *record, uint32_t size)
{
    char padded[ADDITIONAL_SIZE] = {0};
    memcpy(padded, record, size);
    return size >= sizeof(struct host_head) && ring_put(RECORD_ADDITIONAL, aging, padded, ADDITIONAL_SIZE);
}

int32_t MsprofReportApi(uint32_t aging, const struct api_record *record)
{
    return status(record && ring_put(RECORD_API, aging, record, sizeof *record));
}

int32_t MsprofReportEvent(uint32_t aging, const struct api_record *record) SAME_AS(MsprofReportApi);

/* The vendor takes a whole record whatever `size` says, and callers may rely on that. */
int32_t MsprofReportCompactInfo(uint32_t aging, const void *record, uint32_t size)
{
    (void)size;
    return status(record && ring_put(RECORD_COMPACT, aging, record, COMPACT_SIZE));
}

int32_t MsprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size)
{
    if (!record || size > VARIABLE_SIZE_LIMIT)
        return PROFILER_FAILED;
    if (size == ADDITIONAL_SIZE)
        return status(ring_put(RECORD_ADDITIONAL, aging, record, ADDITIONAL_SIZE));
    if (size > ADDITIONAL_SIZE)
        return status(ring_put(RECORD_VARIABLE, aging, record, size));
    return status(put_padded(aging, record, size));
}

int32_t MsprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t size)
{
    if (!records || size % ADDITIONAL_SIZE || size > BATCH_SIZE_LIMIT)
        return PROFILER_FAILED;
    bool all = true;
    for (uint32_t at = 0; at < size; at += ADDITIONAL_SIZE)
        all &= ring_put(RECORD_ADDITIONAL, aging, (const char *)records + at, ADDITIONAL_SIZE);
    return status(all);
}

size_t MsprofGetBatchReportMaxSize(uint32_t type)
{
    return type == 0 ? BATCH_SIZE_LIMIT : 0;
}

/* No reader takes these records any more, but the runtime's reporter does not start unless the call succeeds.
 */
int32_t MsprofReportData(uint32_t module, uint32_t type, void *data, uint32_t size)
{
    (void)module, (void)type, (void)data, (void)size;
    return PROFILER_OK;
}

int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *name)
{
    return status(name && dictionary_define(DICTIONARY_TYPES, type_key(level, type), name));
}

int32_t MsprofRegDataFormat(uint16_t level, uint32_t type, const char *format)
{
    return status(format && dictionary_define(DICTIONARY_FORMATS, type_key(level, type), format));
}

uint64_t MsprofStr2Id(const char *text, size_t length)
{
    return dictionary_intern(text, length);
}

char *MsprofId2Str(uint64_t id)
{
    const struct definition *definition = dictionary_find(DICTIONARY_STRINGS, id);
    return definition ? (char *)definition->text : "";
}

char *MsprofGetPath(void)
{
    char *output = secure_getenv(OUTPUT_VARIABLE);
    return output ? output : "";
}

uint64_t MsprofSysCycleTime(void)
{
    return host_clock_now();
}

bool MsprofHostFreqIsEnable(void)
{
    return host_clock_khz() != 0;
}

uint64_t MsprofGetHashId(const char *text, size_t length) SAME_AS(MsprofStr2Id);
uint64_t ProfStr2Id(const char *text, size_t length) SAME_AS(MsprofStr2Id);
uint64_t AdprofGetHashId(const char *text, size_t length) SAME_AS(MsprofStr2Id);
size_t AdprofGetBatchReportMaxSize(uint32_t type) SAME_AS(MsprofGetBatchReportMaxSize);
int32_t AdprofReportAdditionalInfo(uint32_t aging, const void *record, uint32_t size)
    SAME_AS(MsprofReportAdditionalInfo);
int32_t AdprofReportBatchAdditionalInfo(uint32_t aging, const void *records, uint32_t size)
    SAME_AS(MsprofReportBatchAdditionalInfo);
