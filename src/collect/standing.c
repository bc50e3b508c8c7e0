#include "collect/standing.h"

#include "format/host_records.h"

#include <stdlib.h>

enum { ROOM = 32 << 20 }; /* Only what is used of it takes memory. */

static char *kept;
static size_t used;
static bool is_incomplete;

void standing_keep(const struct ring_entry *entry, const void *record)
{
    if (entry->aging || entry->kind > RECORD_VARIABLE ||
        ((const struct host_head *)record)->level != LEVEL_RUNTIME)
        return;
    kept = kept ? kept : malloc(ROOM);
    if (!kept || used + ring_entry_span(entry->size) > ROOM) {
        is_incomplete = true;
        return;
    }
    memcpy(kept + used, entry, sizeof *entry);
    memcpy(kept + used + sizeof *entry, record, entry->size);
    used += ring_entry_span(entry->size);
}

bool standing_visit(ring_visitor *visit, void *context)
{
    for (size_t at = 0; at < used;) {
        const struct ring_entry *entry = (const void *)(kept + at);
        visit(context, entry, entry + 1);
        at += ring_entry_span(entry->size);
    }
    return !is_incomplete;
}

void standing_forget(void)
{
    free(kept);
    kept = NULL;
    used = 0;
    is_incomplete = false;
}
