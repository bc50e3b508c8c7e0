/* API, ACL_API, NODE_API and RUNTIME_API records. */
#include "collect/dictionary.h"
#include "mspti/activity.h"
#include "mspti/correlation.h"
#include "mspti/reader.h"

#include <unistd.h>

static uint32_t process;

static void emit(msptiActivityKind kind, const struct api_record *call, enum dictionary_id names,
                 uint64_t key)
{
    const struct definition *name = activity_is_on(kind) ? dictionary_find(names, key) : NULL;
    if (!name)
        return;
    process = process ? process : (uint32_t)getpid();
    activity_emit(&(msptiActivityApi){
        .kind = kind,
        .start = reader_wall_ns(call->begin),
        .end = reader_wall_ns(call->end),
        .pt = {process, call->head.thread},
        .correlationId = correlation_latest(call->head.thread),
        .name = name->text,
    });
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct api_record *call = record;
    if (entry->kind != RECORD_API || call->end == API_EVENT_HALF)
        return;
    uint64_t type = type_key(call->head.level, call->head.type);
    if (call->head.level == LEVEL_ACL) {
        emit(MSPTI_ACTIVITY_KIND_ACL_API, call, DICTIONARY_TYPES, type);
    } else if (call->head.level == LEVEL_RUNTIME) {
        emit(MSPTI_ACTIVITY_KIND_RUNTIME_API, call, DICTIONARY_TYPES, type);
    } else if (call->head.level == LEVEL_NODE) { /* API is the older name for the same calls. */
        emit(MSPTI_ACTIVITY_KIND_NODE_API, call, DICTIONARY_STRINGS, call->item);
        emit(MSPTI_ACTIVITY_KIND_API, call, DICTIONARY_STRINGS, call->item);
    }
}

static void on_fork(void)
{
    process = 0;
}

const struct listener apis_listener = {.on_host = on_host, .on_fork = on_fork};
