/* msprof_tx, MSTX_EVENTS, the application's lane, and marks in the Ascend Hardware lane and in TASK. */
#include "model/marks.h"

#include "base/number.h"
#include "format/names.h"
#include "views/timeline.h"
#include "views/views.h"

/* Marks' global task ids lie above those of tasks. */
#define FIRST_GLOBAL_ID (UINT64_C(1) << 40)

static struct cell kind_cell(const struct mark *mark)
{
    return cell_text(name_of(mstx_event_names, mark->kind));
}

static const struct mark *host_mark(const struct range *range, const struct device_mark *run)
{
    return run->mark == NONE ? NULL : &range->profile->marks->all.items[run->mark];
}

static void add_host_cells(struct row *row, const struct mark *mark)
{
    bool is_stamp = mark->is_stamp;
    row_add(row, cell_integer(mark->pid));
    row_add(row, cell_integer(mark->thread));
    row_add(row, is_stamp ? cell_integer(mark->category) : cell_none());
    row_add(row, kind_cell(mark));
    row_add(row, is_stamp ? cell_integer(mark->payload_type) : cell_none());
    row_add(row, is_stamp ? cell_unsigned(mark->payload) : cell_none());
    row_add(row, cell_time(mark->start));
    row_add(row, cell_time(mark->end));
    row_add(row, is_stamp ? cell_integer(mark->message_type) : cell_none());
    row_add(row, cell_name(mark->message));
    row_add(row, is_stamp ? cell_none() : cell_name(mark->domain));
}

static void host_rows(const struct range *range, struct row *row)
{
    range_each (mark, range, &range->profile->marks->all) {
        if (mark->on_device)
            continue;
        row_add(row, cell_text("host"));
        add_host_cells(row, mark);
        row_emit(row, cell_none(), cell_none());
    }
}

static void device_rows(const struct range *range, struct row *row)
{
    range_each (run, range, &range->device->marks->all) {
        if (run->mark == NONE)
            continue;
        row_add(row, cell_integer(range->device->id));
        add_host_cells(row, host_mark(range, run));
        row_emit(row, cell_time(run->start), cell_time(run->end));
    }
}

static void event_rows(const struct range *range, struct row *row)
{
    range_each (mark, range, &range->profile->marks->all) {
        struct cell thread = cell_unsigned((uint64_t)range->profile->pid << 32 | mark->thread);
        row_emit(row, cell_time(mark->start), cell_time(mark->end), cell_integer(mark->kind),
                 cell_integer(NONE), cell_integer(mark->category), cell_name(mark->message), thread, thread,
                 cell_name(mark->domain),
                 cell_unsigned(mark->is_stamp ? STAMP_CONNECTION : mark_connection(mark->id)));
    }
}

static void task_rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    uint64_t first_id = FIRST_GLOBAL_ID + ((uint64_t)(device - range->profile->devices.items) << 32);
    range_each (run, range, &device->marks->all)
        row_emit(row, cell_time(run->start), cell_time(run->end), cell_integer(device->id),
                 cell_unsigned(mark_connection(run->id)),
                 cell_unsigned(first_id + (run - device->marks->all.items)),
                 cell_integer(range->profile->pid), cell_text("MsTx"), cell_integer(NONE),
                 cell_integer(run->stream), cell_integer(run->task), cell_integer(run->model));
}

static void emit_mark_flow(struct event *event, enum phase phase, uint32_t pid, int64_t tid, int64_t time,
                           uint64_t id)
{
    event_begin(event, phase, pid, tid, cell_unsigned(mark_connection(id)));
    event->prefix = text_of("MsTx_");
    event->category = text_of("MsTx");
    event->start = time;
    event->flow = mark_connection(id);
    event_end(event);
}

static void thread_events(const struct range *range, struct event *event)
{
    struct intern threads = {0};
    vec_each (mark, &range->profile->marks->all)
        intern(&threads, &mark->thread, sizeof mark->thread);
    emit_lane(event, range->profile, range->data, NULL);
    emit_numbered_threads(event, lane_pid(range->profile, range->data, NULL), "Thread", &threads);
    intern_free(&threads);
}

static void host_events(const struct range *range, struct event *event)
{
    uint32_t pid = lane_pid(range->profile, range->data, NULL);
    char category[NUMBER_ROOM];
    range_each (mark, range, &range->profile->marks->all) {
        span_begin(event, pid, mark->thread, cell_name(mark->message), mark->start, mark->end);
        if (mark->is_stamp) {
            *put_unsigned(category, mark->category) = '\0';
            event_arg(event, "Category", cell_text(category));
            event_arg(event, "Payload_type", cell_integer(mark->payload_type));
            event_arg(event, "Payload_value", cell_unsigned(mark->payload));
            event_arg(event, "Message_type", cell_integer(mark->message_type));
        }
        event_arg(event, "event_type", kind_cell(mark));
        if (!mark->is_stamp)
            event_arg(event, "domain", cell_name(mark->domain));
        event_end(event);
        if (!mark->is_stamp)
            emit_mark_flow(event, PHASE_FLOW_START, pid, mark->thread, mark->start, mark->id);
    }
}

static void stream_events(const struct range *range, struct event *event)
{
    struct intern streams = {0};
    vec_each (run, &range->device->marks->all)
        intern(&streams, &(uint32_t){run->stream}, sizeof(uint32_t));
    emit_lane(event, range->profile, &task_lane, range->device);
    emit_numbered_threads(event, lane_pid(range->profile, &task_lane, range->device), "Stream", &streams);
    intern_free(&streams);
}

static void device_events(const struct range *range, struct event *event)
{
    uint32_t pid = lane_pid(range->profile, &task_lane, range->device);
    range_each (run, range, &range->device->marks->all) {
        const struct mark *mark = host_mark(range, run);
        span_begin(event, pid, run->stream, cell_name(mark ? mark->message : NAME_NA), run->start, run->end);
        event_arg(event, "Physic Stream Id", cell_integer(run->stream));
        event_arg(event, "Task Id", cell_integer(run->task));
        event_end(event);
        emit_mark_flow(event, PHASE_FLOW_END, pid, run->stream, run->start, run->id);
    }
}

void view_marks(struct catalog *catalog)
{
    const struct side *host = &catalog->profile->capture->host;
    size_t count = catalog->profile->marks->all.count;
    const char *program = meta_text(host->info, "pid_name");
    const struct lane *lane =
        arena_copy(&catalog->arena, &(struct lane){*program ? program : "PID Name", {6, 6}}, sizeof *lane);
    struct table *report = add_report(
        catalog, "msprof_tx",
        "Device_id,pid,tid,category,event_type,payload_type,payload_value,Start_time(us),End_time(us),"
        "message_type,message,domain,Device Start_time(us),Device End_time(us)");
    if (strcmp(meta_text(host->sample, "msproftx"), "on") == 0)
        report->why_empty = "the application made no mark or range in the chosen domains";
    struct table *table = add_database_table(
        catalog, "MSTX_EVENTS",
        "startNs INTEGER,endNs INTEGER,eventType INTEGER,rangeId INTEGER,category INTEGER,message INTEGER,"
        "globalTid INTEGER,endGlobalTid INTEGER,domainId INTEGER,connectionId INTEGER");
    add_rows(report, host_rows, count, NULL, NULL);
    add_rows(table, event_rows, count, NULL, NULL);
    catalog->topic = "msproftx";
    add_events(catalog, thread_events, count > 0, NULL, lane);
    add_events(catalog, host_events, count, NULL, lane);
    catalog->topic = "device_tx";
    vec_each (device, &catalog->profile->devices) {
        size_t runs = device->marks->all.count;
        add_rows(report, device_rows, runs, device, NULL);
        add_rows(find_table(&catalog->database, "TASK"), task_rows, runs, device, NULL);
        add_events(catalog, stream_events, runs > 0, device, NULL);
        add_events(catalog, device_events, runs, device, NULL);
    }
}
