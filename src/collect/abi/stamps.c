/* What aclprofMark, aclprofPush and the other stamp calls come to. They succeed without --msproftx=on too, so
 * that a program which checks them runs either way. */
#include "collect/marks/marks.h"
#include "format/mark_abi.h"
#include "format/profiler_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STAMP_TEXT_LIMIT = 127 };

struct stamp {
    uint32_t category;
    int32_t payload_type;
    size_t length;
    char text[STAMP_TEXT_LIMIT];
};

static __attribute__((tls_model("initial-exec"))) _Thread_local uint32_t pushed;

static int32_t put(struct mark_event *event, const char *text, size_t length, void *stream)
{
    static atomic_bool explained;
    if (marks_wanted())
        return mark_put(event, text, length, stream) ? PROFILER_OK : PROFILER_FAILED;
    if (!explained && !atomic_exchange(&explained, true))
        fputs("msprof: the application's marks are not collected. Add --msproftx=on to get them.\n", stderr);
    return PROFILER_OK;
}

static int32_t put_stamp(const struct stamp *stamp, enum mark_kind kind, enum mark_phase phase, uint64_t id)
{
    struct mark_event event = {.id = id,
                               .category = stamp->category,
                               .payload_type = stamp->payload_type,
                               .kind = kind,
                               .phase = phase};
    return put(&event, stamp->text, stamp->length, NULL);
}

void *ProfAclCreateStamp(void)
{
    return calloc(1, sizeof(struct stamp));
}

void ProfAclDestroyStamp(void *handle)
{
    free(handle);
}

int32_t ProfAclSetStampTraceMessage(void *handle, const char *message, uint32_t length)
{
    struct stamp *stamp = handle;
    if (!stamp || !message || length > STAMP_TEXT_LIMIT)
        return PROFILER_FAILED;
    stamp->length = strnlen(message, length);
    memcpy(stamp->text, message, stamp->length);
    return PROFILER_OK;
}

int32_t ProfAclSetStampCategory(void *handle, uint32_t category)
{
    if (!handle)
        return PROFILER_FAILED;
    ((struct stamp *)handle)->category = category;
    return PROFILER_OK;
}

/* CANN defines no payload types, so the value's size is unknown. The vendor's collector skips it too. */
int32_t ProfAclSetStampPayload(void *handle, int32_t type, void *value)
{
    if (!handle || !value)
        return PROFILER_FAILED;
    ((struct stamp *)handle)->payload_type = type;
    return PROFILER_OK;
}

/* A capture has no place for the name. */
int32_t ProfAclSetCategoryName(uint32_t category, const char *name)
{
    (void)category;
    return name ? PROFILER_OK : PROFILER_FAILED;
}

int32_t ProfAclMark(void *handle)
{
    return handle ? put_stamp(handle, MARK_INSTANT, PHASE_WHOLE, 0) : PROFILER_FAILED;
}

int32_t ProfAclMarkEx(const char *message, size_t length, void *stream)
{
    if (!message || !stream || !length || length >= MARK_TEXT_SIZE || strnlen(message, length + 1) != length)
        return PROFILER_FAILED;
    struct mark_event event = {.id = mark_new_id(), .domain = &default_domain, .kind = MARK_ON_STREAM};
    return put(&event, message, length, stream);
}

/* A thread's events stay in order, so its depth tells which push a pop belongs to. */
static uint64_t pushed_id(uint32_t depth)
{
    return UINT64_C(1) << 63 | (uint64_t)mark_thread() << 32 | depth;
}

int32_t ProfAclPush(void *handle)
{
    return handle ? put_stamp(handle, MARK_PUSHED, PHASE_START, pushed_id(pushed++)) : PROFILER_FAILED;
}

int32_t ProfAclPop(void)
{
    if (!pushed)
        return PROFILER_FAILED;
    return put(&(struct mark_event){.id = pushed_id(--pushed), .kind = MARK_PUSHED, .phase = PHASE_END}, NULL,
               0, NULL);
}

/* These ids have 32 bits and come round again, so they are kept apart from mstx's. */
static uint64_t range_id(uint32_t range)
{
    return UINT64_C(1) << 62 | range;
}

int32_t ProfAclRangeStart(void *handle, uint32_t *range)
{
    if (!handle || !range)
        return PROFILER_FAILED;
    *range = (uint32_t)mark_new_id();
    return put_stamp(handle, MARK_RANGE, PHASE_START, range_id(*range));
}

int32_t ProfAclRangeStop(uint32_t range)
{
    return put(&(struct mark_event){.id = range_id(range), .kind = MARK_RANGE, .phase = PHASE_END}, NULL, 0,
               NULL);
}
