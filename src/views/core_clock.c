/* The AI Core Freq and Voltage Info lanes, and AICORE_FREQ. */
#include "model/core_clock.h"

#include "views/series.h"
#include "views/views.h"

static const struct lane clock_lane = {"AI Core Freq", {15, 15}}, voltage_lane = {"Voltage Info", {36, 16}};

struct gauge {
    const struct lane *lane;
    const char *title, *unit;
};

static const struct gauge clock_gauge = {&clock_lane, "AI Core Freq", "MHz"};
static const struct gauge voltage_gauges[] = {{&voltage_lane, "Aicore Voltage", "mV"},
                                              {&voltage_lane, "Bus Voltage", "mV"}};

/* A value that holds until the next. */
struct level {
    int64_t time;
    uint32_t value;
    const struct gauge *gauge;
};

enum { FILL_NS = 1000000, LONGEST_FILL = 3600 * 1000 };

/* From the start of collection to its end. */
static struct level *clock_points(struct catalog *catalog, const struct device *device, size_t *count)
{
    const struct side *side = device->side;
    struct level *points = arena_zeroed(&catalog->arena, 2 * device->clock_changes.count + 2, sizeof *points);
    points[0] = (struct level){side->begin, (uint32_t)device->rated_mhz, &clock_gauge};
    *count = 1;
    /* Two of the vendor's readers take in this stream, and its points come out twice. */
    size_t copies = !has_older_timeline(catalog->profile) && side_stream(side, "lpmFreqConv.data") ? 2 : 1;
    vec_each (change, &device->clock_changes) {
        if (change->time < side->begin)
            points[0].value = change->mhz;
        for (size_t i = 0; change->time >= side->begin && i < copies; i++)
            points[(*count)++] = (struct level){change->time, change->mhz, &clock_gauge};
    }
    points[*count] = (struct level){side->end, points[*count - 1].value, &clock_gauge};
    *count += side->end != 0;
    return points;
}

static void rows(const struct range *range, struct row *row)
{
    const struct level *points = range->data;
    for (size_t i = range->from; i < range->to; i++)
        row_emit(row, cell_integer(range->device->id), cell_time(points[i].time),
                 cell_integer(points[i].value), cell_integer(-1));
}

static void emit_point(const struct range *range, struct event *event, const struct level *point,
                       int64_t time)
{
    const struct gauge *gauge = point->gauge;
    counter_begin(event, lane_pid(range->profile, gauge->lane, range->device), cell_text(gauge->title), time);
    event_arg(event, gauge->unit, cell_integer(point->value));
    event_end(event);
}

static void point_events(const struct range *range, struct event *event)
{
    const struct level *points = range->data;
    for (size_t i = range->from; i < range->to; i++)
        emit_point(range, event, &points[i], points[i].time);
}

static void filled_events(const struct range *range, struct event *event)
{
    const struct level *point = range->data;
    for (size_t i = range->from; i < range->to; i++)
        if (point->time + (int64_t)i * FILL_NS >= range->device->side->begin)
            emit_point(range, event, point, point->time + (int64_t)i * FILL_NS);
}

/* Ends with the end of collection, for which `points` has room. The older style repeats a value each
 * millisecond until the next. */
static void add_levels(struct catalog *catalog, const struct device *device, struct level *points,
                       size_t count)
{
    points[count] = points[count - 1];
    points[count].time = device->side->end ? device->side->end : points[count - 1].time + 1000;
    int64_t budget = has_older_timeline(catalog->profile) ? LONGEST_FILL : 0;
    for (size_t i = 0; i <= count; i++) {
        int64_t fills =
            i == count ? 0 : MIN(MAX(points[i + 1].time - points[i].time - 1000, 0) / FILL_NS, budget);
        budget -= fills;
        add_events(catalog, filled_events, fills + 1, device, &points[i]);
    }
}

static void add_older_clock(struct catalog *catalog, const struct device *device)
{
    size_t count = MAX(device->clock_changes.count, 1);
    struct level *points = arena_zeroed(&catalog->arena, count + 1, sizeof *points), *point = points;
    *point = (struct level){device->side->clock.anchor_ns, (uint32_t)device->rated_mhz, &clock_gauge};
    vec_each (change, &device->clock_changes)
        *point++ = (struct level){change->time, change->mhz, &clock_gauge};
    add_levels(catalog, device, points, count);
}

static void add_logged_clock(struct catalog *catalog, const struct device *device, struct table *table)
{
    size_t count = 0;
    const struct level *points = clock_points(catalog, device, &count);
    add_rows(table, rows, count, device, points);
    add_lane(catalog, &clock_lane, device);
    if (has_older_timeline(catalog->profile)) {
        add_older_clock(catalog, device);
        return;
    }
    /* The vendor's timeline has this lane twice. It looks the same, and comparisons count events. */
    add_events(catalog, point_events, count, device, points);
    add_lane(catalog, &clock_lane, device);
    add_events(catalog, point_events, count, device, points);
}

enum { COMPUTING_DIES = 2 };

/* The older style gives each die a thread. */
static void die_events(const struct range *range, struct event *event)
{
    bool is_older = has_older_timeline(range->profile);
    uint32_t pid = lane_pid(range->profile, &clock_lane, range->device);
    if (is_older && !range->from) {
        event_begin(event, PHASE_METADATA, pid, 1, cell_text("process_name"));
        event_arg(event, "name", cell_text(clock_lane.title));
        event_end(event);
    }
    series_each_of (sample, &range->device->core_clock->dies, range->from, range->to) {
        if (sample->key >= COMPUTING_DIES)
            continue;
        counter_begin(event, pid, cell_integer(sample->key), sample->time);
        event->prefix = text_of("AI Core Freq Die ");
        event->tid = is_older ? sample->key : 0;
        event_arg(event, is_older ? "value" : "MHz", cell_integer((int64_t)sample->values[0]));
        event_end(event);
    }
}

static void add_die_clocks(struct catalog *catalog, const struct device *device, struct table *table)
{
    static const struct column columns[] = {
        {.kind = COLUMN_DEVICE}, {.kind = COLUMN_TIME}, {.kind = COLUMN_VALUE}, {.kind = COLUMN_KEY}, {0}};
    const struct series *dies = &device->core_clock->dies;
    add_sample_rows(catalog, table, device, dies, columns);
    for (int copies = has_older_timeline(catalog->profile) ? 1 : 2;
         dies->count && copies--;) { /* As above. */
        add_lane(catalog, &clock_lane, device);
        add_events(catalog, die_events, dies->count, device, NULL);
    }
}

static void add_voltages(struct catalog *catalog, const struct device *device)
{
    const struct series *voltages = device->core_clock->voltages;
    if (voltages[0].count || voltages[1].count)
        add_lane(catalog, &voltage_lane, device);
    for (size_t i = 0; i < COUNT_OF(voltage_gauges); i++) {
        if (!voltages[i].count)
            continue;
        struct level *points = arena_zeroed(&catalog->arena, voltages[i].count + 1, sizeof *points),
                     *point = points;
        series_each (sample, &voltages[i])
            *point++ = (struct level){sample->time, (uint32_t)sample->values[0], &voltage_gauges[i]};
        add_levels(catalog, device, points, voltages[i].count);
    }
}

void view_core_clock(struct catalog *catalog)
{
    catalog->topic = "freq";
    struct table *table = add_database_table(
        catalog, "AICORE_FREQ", "deviceId INTEGER,timestampNs NUMERIC,freq INTEGER,dieId NUMERIC");
    vec_each (device, &catalog->profile->devices) {
        if (device->chip->core_clock_stream && !has_serials(device->chip) && side_bytes(device->side, NULL))
            add_logged_clock(catalog, device, table);
        if (!device->core_clock)
            continue;
        add_die_clocks(catalog, device, table);
        add_voltages(catalog, device);
    }
}
