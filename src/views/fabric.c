/* ub, ccu_mission and ccu_channel, the Ub and CCU lanes, and UB. */
#include "model/fabric.h"

#include "model/serials.h"
#include "views/series.h"
#include "views/views.h"

static const struct lane ub_lane = {"Ub", {33, 33}}, ccu_lane = {"CCU", {30, 30}};

static void port_events(const struct range *range, struct event *event)
{
    uint32_t pid = lane_pid(range->profile, &ub_lane, range->device);
    series_each_of (sample, &range->device->fabric->ports, range->from, range->to) {
        counter_begin(event, pid, cell_integer(sample->key), sample->time);
        event->prefix = text_of(sample->key < 10 ? "UB Port00" : sample->key < 100 ? "UB Port0" : "UB Port");
        event_arg(event, "bandwidth_rx(MB/s)", cell_real(sample->values[0]));
        event_arg(event, "bandwidth_tx(MB/s)", cell_real(sample->values[1]));
        event_end(event);
    }
}

static struct cell mb_per_s(double size, double ns)
{
    return cell_real(ns > 0 ? size / ns * 1e9 / 0x1p20 : 0);
}

static void channel_rows(const struct range *range, struct row *row)
{
    series_each_of (sample, &range->device->fabric->channels, range->from, range->to)
        row_emit(row, cell_integer(range->device->id), cell_integer(sample->key), cell_time(sample->time),
                 mb_per_s(CCU_PACKET_BYTES, sample->values[CHANNEL_LEAST_NS]),
                 mb_per_s(CCU_PACKET_BYTES, sample->values[CHANNEL_MOST_NS]),
                 mb_per_s(CCU_PACKET_BYTES, sample->values[CHANNEL_MEAN_NS]));
}

static int64_t loop_ns(const struct clock *clock, const struct ccu_mission_record *mission)
{
    uint64_t counts = mission->loop_end - mission->loop_start;
    return counts <= clock->reach ? clock_span(clock, counts) : 0;
}

static int64_t wait_ns(const struct clock *clock, const struct ccu_mission_record *mission, uint32_t rank)
{
    uint64_t delay = mission->wait_start ? mission->delays[CCU_RANKS - 1 - rank] : 0;
    return clock_span(clock, delay * CCU_DELAY_UNIT);
}

/* A wait has a row for each rank. */
static void mission_rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    const struct clock *clock = &device->side->clock;
    range_each (mission, range, &device->fabric->missions) {
        int64_t start = epoch_ns(clock, mission->loop_start);
        for (uint32_t rank = mission->wait_start ? CCU_RANKS : 1; rank--;)
            row_emit(row, cell_integer(device->id), cell_integer(stream_of_serial(device, mission->task)),
                     cell_integer(mission->task), cell_integer(mission->loop_instruction),
                     start == BAD_TIME ? cell_none() : cell_time(start),
                     cell_duration(loop_ns(clock, mission)), cell_integer(mission->wait_instruction),
                     cell_integer(rank), cell_duration(wait_ns(clock, mission, rank)));
    }
}

static void describe_loop(const struct ccu_note_record *note, struct event *event)
{
    static const struct named reductions[] = {{0, "SUM"}, {1, "PROD"}, {2, "MAX"}, {3, "MIN"}, {0}};
    event_arg(event, "Data Size", cell_unsigned(note->bytes));
    if (event->duration)
        event_arg(event, "Bandwidth (MB/s)", mb_per_s((double)note->bytes, (double)event->duration));
    if (note->reduction == CCU_NO_REDUCTION)
        return;
    event_arg(event, "Reduce Op Type", cell_listed(reductions, note->reduction));
    event_arg(event, "Input Data Type", cell_listed(hccl_data_type_names, note->input_type));
    event_arg(event, "Output Data Type", cell_listed(hccl_data_type_names, note->output_type));
}

static void describe_wait(const struct device *device, const struct ccu_note_record *note,
                          struct event *event)
{
    event_arg(event, "Mask", cell_integer(note->mask));
    const struct sample *slowest = slowest_channel(device, note, event->start + event->duration);
    if (!slowest)
        return;
    event_arg(event, "Maximum Delay Channel", cell_integer(slowest->key));
    event_arg(event, "Maximum Channel Delay", cell_integer((int64_t)slowest->values[CHANNEL_WORST_COUNTS]));
}

/* A wait lasts until its last rank's signal. */
static void emit_mission(const struct range *range, const struct ccu_mission_record *mission,
                         struct event *event)
{
    const struct device *device = range->device;
    const struct clock *clock = &device->side->clock;
    bool waits = mission->wait_start;
    uint32_t last = CCU_RANKS - 1;
    for (uint32_t rank = last; rank--;)
        last = wait_ns(clock, mission, rank) > wait_ns(clock, mission, last) ? rank : last;
    int64_t start = epoch_ns(clock, waits ? mission->wait_start : mission->loop_start);
    if (start < device->side->begin)
        return;
    span_begin(event, lane_pid(range->profile, &ccu_lane, device), 0, cell_text(waits ? "Wait" : "LoopGroup"),
               start, start + (waits ? wait_ns(clock, mission, last) : loop_ns(clock, mission)));
    event_arg(event, "Physic Stream Id", cell_integer(stream_of_serial(device, mission->task)));
    event_arg(event, "Task Id", cell_integer(mission->task));
    event_arg(event, waits ? "Notify Instruction ID" : "Instruction ID",
              cell_integer(waits ? mission->wait_instruction : mission->loop_instruction));
    if (waits)
        event_arg(event, "Notify Rank ID", cell_integer(last));
    const struct ccu_note_record *note = find_ccu_note(range->profile, mission);
    if (note) {
        event_arg(event, "Die Id", cell_integer(note->die));
        if (waits)
            describe_wait(device, note, event);
        else
            describe_loop(note, event);
    }
    event_end(event);
}

static void mission_events(const struct range *range, struct event *event)
{
    if (!range->from) {
        emit_lane(event, range->profile, &ccu_lane, range->device);
        emit_thread(event, lane_pid(range->profile, &ccu_lane, range->device), 0, cell_text("Communication"),
                    0);
    }
    range_each (mission, range, &range->device->fabric->missions)
        if (mission->wait_start || mission->loop_start)
            emit_mission(range, mission, event);
}

void view_fabric(struct catalog *catalog)
{
    static const struct column port_columns[] = {{.kind = COLUMN_DEVICE},      {.kind = COLUMN_KEY},
                                                 {.kind = COLUMN_TIME},        {COLUMN_VALUE, {.value = 0}},
                                                 {COLUMN_VALUE, {.value = 1}}, {0}};
    struct table *ports = add_report(
        catalog, "ub", "Device_id,PortId,TimeStamp,UBRxPortBandWidth(MB/s),UBTxPortBandWidth(MB/s)");
    struct table *stored = add_database_table(
        catalog, "UB",
        "deviceId NUMERIC,portId NUMERIC,timestampNs NUMERIC,rxUdmaBind NUMERIC,txUdmaBind NUMERIC");
    struct table *missions = add_report(
        catalog, "ccu_mission",
        "Device_id,Stream ID,Task Id,Instruction ID,Instruction Start Time(us),Instruction Duration(us),"
        "Notify Instruction ID,Notify Rank ID,Notify Duration(us)");
    struct table *channels = add_report(
        catalog, "ccu_channel",
        "Device_id,Channel Id,Timestamp(us),Max Bandwidth(MB/s),Min Bandwidth(MB/s),Avg Bandwidth(MB/s)");
    vec_each (device, &catalog->profile->devices) {
        const struct fabric_of_device *fabric = device->fabric;
        if (!fabric)
            continue;
        add_sample_rows(catalog, ports, device, &fabric->ports, port_columns);
        add_sample_rows(catalog, stored, device, &fabric->ports, port_columns);
        add_rows(missions, mission_rows, fabric->missions.count, device, NULL);
        add_rows(channels, channel_rows, fabric->channels.count, device, NULL);
        catalog->topic = "ub";
        if (fabric->ports.count)
            add_lane(catalog, &ub_lane, device);
        add_events(catalog, port_events, fabric->ports.count, device, NULL);
        catalog->topic = "ccu";
        add_events(catalog, mission_events, fabric->missions.count, device, NULL);
    }
}
