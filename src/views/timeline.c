#include "views/timeline.h"

#include "views/views.h"

#include <stdio.h>

enum { HOST_PLACE = 31 };

const struct lane api_lane = {"CANN", {7, 7}}, task_lane = {"Ascend Hardware", {14, 14}};

static uint32_t lane_number(const struct profile *profile, const struct lane *lane,
                            const struct device *device)
{
    bool is_older = has_older_timeline(profile);
    uint32_t number = lane->number[is_older];
    return is_older && device && number == COUNTED ? number + counted_lanes_before(lane, device) : number;
}

uint32_t numbered_pid(const struct profile *profile, uint32_t lane, uint32_t id)
{
    /* Five bits hold the device. One that they cannot hold takes a pid of its own. */
    return (profile->pid + id / HOST_PLACE) << 10 | lane << 5 | id % HOST_PLACE;
}

uint32_t lane_pid(const struct profile *profile, const struct lane *lane, const struct device *device)
{
    uint32_t number = lane_number(profile, lane, device);
    return device ? numbered_pid(profile, number, device->id) : numbered_pid(profile, number, 0) | HOST_PLACE;
}

static void emit_metadata(struct event *event, uint32_t pid, int64_t tid, const char *what, const char *key,
                          struct cell value)
{
    event_begin(event, PHASE_METADATA, pid, tid, cell_text(what));
    event_arg(event, key, value);
    event_end(event);
}

void emit_process(struct event *event, uint32_t pid, const char *title, const char *label, uint32_t order)
{
    emit_metadata(event, pid, 0, "process_name", "name", cell_text(title));
    emit_metadata(event, pid, 0, "process_labels", "labels", cell_text(label));
    emit_metadata(event, pid, 0, "process_sort_index", "sort_index", cell_integer(order));
}

void emit_lane(struct event *event, const struct profile *profile, const struct lane *lane,
               const struct device *device)
{
    char label[32] = "CPU";
    if (device)
        snprintf(label, sizeof label, "NPU %d", device->id);
    uint32_t pid = lane_pid(profile, lane, device);
    uint32_t order = lane_number(profile, lane, device);
    if (has_older_timeline(profile) && device && lane->number[STYLE_OLDER] == COUNTED)
        order += counted_lanes_of_earlier_devices(profile, device);
    emit_process(event, pid, lane->title, label, order);
}

void emit_thread(struct event *event, uint32_t pid, int64_t tid, struct cell title, int64_t order)
{
    emit_metadata(event, pid, tid, "thread_name", "name", title);
    if (order >= 0)
        emit_metadata(event, pid, tid, "thread_sort_index", "sort_index", cell_integer(order));
}

void emit_numbered_threads(struct event *event, uint32_t pid, const char *word, const struct intern *ids)
{
    for (uint32_t i = 0; i < intern_count(ids); i++) {
        uint32_t id = *(const uint32_t *)interned(ids, i);
        char title[48];
        snprintf(title, sizeof title, "%s %u", word, id);
        emit_thread(event, pid, id, cell_text(title), id);
    }
}
