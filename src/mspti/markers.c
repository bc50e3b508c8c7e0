#include "mspti/markers.h"

#include "collect/marks/hidden.h"
#include "mspti/activity.h"
#include "mspti/id_map.h"

#include <stdlib.h>
#include <unistd.h>

enum { EARLY_ENDS = 1 << 18, WITH_DEVICE_SHIFT = 3 };

static struct {
    struct id_map open, open_on_device;
    /* An end is read before its start if another thread's ring has that. A handle that was ended twice has no
     * start to come, so the older of these two generations is let go when the newer is full. */
    struct id_map early_ends[2];
    uint32_t pid;
} ranges;

static void emit(const struct mark_event *event, const char *text, size_t length)
{
    static char name[MARK_TEXT_LIMIT + 1];
    static const msptiActivityFlag flags[] = {[PHASE_WHOLE] = MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS,
                                              [PHASE_START] = MSPTI_ACTIVITY_FLAG_MARKER_START,
                                              [PHASE_END] = MSPTI_ACTIVITY_FLAG_MARKER_END};
    while (event->is_cut && length && (text[--length] & 0xC0) == 0x80)
        continue; /* The last character may be half there. */
    *(char *)mempcpy(name, text, length) = 0;
    if (!ranges.pid)
        ranges.pid = (uint32_t)getpid();
    activity_emit(&(msptiActivityMarker){
        .kind = MSPTI_ACTIVITY_KIND_MARKER,
        .flag = flags[event->phase] << (event->on_stream ? WITH_DEVICE_SHIFT : 0),
        .sourceKind = MSPTI_ACTIVITY_SOURCE_KIND_HOST,
        .timestamp = reader_wall_ns(event->time),
        .id = event->id,
        .objectId.pt = {ranges.pid, event->thread},
        .name = name,
        .domain = event->phase == PHASE_END ? "" : event->domain->name,
    });
}

static void forget_ends(struct id_map *ends)
{
    for (size_t i = 0; i < ends->room; i++)
        free(ends->slots[i].pointer);
    id_map_clear(ends);
}

static void keep_end(const struct mark_event *event)
{
    if (ranges.early_ends[0].count >= EARLY_ENDS) {
        forget_ends(&ranges.early_ends[1]);
        ranges.early_ends[1] = ranges.early_ends[0];
        ranges.early_ends[0] = (struct id_map){0};
    }
    struct id_slot *slot = id_map_add(&ranges.early_ends[0], event->id);
    if (slot && !slot->pointer && (slot->pointer = malloc(sizeof *event)))
        memcpy(slot->pointer, event, sizeof *event);
    if (!slot || !slot->pointer)
        activity_drop(1);
}

static void start_range(uint64_t id)
{
    for (struct id_map *ends = ranges.early_ends; ends < ranges.early_ends + 2; ends++) {
        struct id_slot *slot = id_map_find(ends, id);
        if (slot && slot->pointer) {
            emit(slot->pointer, "", 0);
            free(slot->pointer);
            id_map_remove(ends, id);
            return;
        }
    }
    if (!id_map_add(&ranges.open, id))
        activity_drop(1);
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct mark_event *event = record;
    if (entry->kind != RECORD_MARK || !event->for_mspti)
        return;
    if (event->phase == PHASE_END && !id_map_remove(&ranges.open, event->id)) {
        keep_end(event);
        return;
    }
    emit(event, (const char *)(event + 1), entry->size - sizeof *event);
    if (event->phase == PHASE_START)
        start_range(event->id);
}

/* Both ends of a range are the same point, which is msprof's form. They alternate, in a graph's replays too.
 */
static void on_point(const struct passed_point *point)
{
    if ((point->tag != POINT_MARK && point->tag != POINT_RANGE) || !(point->id & MARK_ID_MSPTI) ||
        (point->id & MARK_ID_HIDDEN) == MARK_ID_HIDDEN)
        return;
    msptiActivityFlag flag = point->tag == POINT_MARK ? MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS_WITH_DEVICE
                             : id_map_remove(&ranges.open_on_device, point->id)
                                 ? MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE
                                 : MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE;
    if (flag == MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE)
        id_map_add(&ranges.open_on_device, point->id);
    activity_emit(&(msptiActivityMarker){.kind = MSPTI_ACTIVITY_KIND_MARKER,
                                         .flag = flag,
                                         .sourceKind = MSPTI_ACTIVITY_SOURCE_KIND_DEVICE,
                                         .timestamp = point->time,
                                         .id = point->id,
                                         .objectId.ds = {point->device, point->stream}});
}

static void on_fork(void)
{
    memset(&ranges, 0, sizeof ranges);
}

const struct listener markers_listener = {.on_host = on_host, .on_point = on_point, .on_fork = on_fork};

static msptiResult disable_domain(const char *name, bool is_disabled)
{
    if (!name)
        return MSPTI_ERROR_INVALID_PARAMETER;
    struct mark_domain *domain = mark_domain_named(name);
    if (!domain)
        return MSPTI_ERROR_INNER;
    domain->is_disabled = is_disabled;
    return MSPTI_SUCCESS;
}

msptiResult msptiActivityEnableMarkerDomain(const char *name)
{
    return disable_domain(name, false);
}

msptiResult msptiActivityDisableMarkerDomain(const char *name)
{
    return disable_domain(name, true);
}
