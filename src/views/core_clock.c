/* The AI Core Freq lane and AICORE_FREQ. */
#include "views/timeline.h"
#include "views/views.h"

static const struct lane lane = {"AI Core Freq", {15, 15}};

enum { FILL_NS = 1000000, LONGEST_FILL = 3600 * 1000 };

/* From the start of collection to its end. */
static struct clock_change *clock_points(struct catalog *catalog, const struct device *device, size_t *count)
{
    const struct side *side = device->side;
    struct clock_change *points =
        arena_zeroed(&catalog->arena, 2 * device->clock_changes.count + 2, sizeof *points);
    points[0] = (struct clock_change){side->begin, (uint32_t)device->rated_mhz};
    *count = 1;
    /* Two of the vendor's readers take in this stream, and its points come out twice. */
    size_t copies = !is_older_style(catalog->profile) && side_stream(side, "lpmFreqConv.data") ? 2 : 1;
    vec_each (change, &device->clock_changes) {
        if (change->time < side->begin)
            points[0].mhz = change->mhz;
        for (size_t i = 0; change->time >= side->begin && i < copies; i++)
            points[(*count)++] = *change;
    }
    points[*count] = (struct clock_change){side->end, points[*count - 1].mhz};
    *count += side->end != 0;
    return points;
}

static void rows(const struct range *range, struct row *row)
{
    const struct clock_change *points = range->data;
    for (size_t i = range->from; i < range->to; i++)
        row_emit(row, cell_integer(range->device->id), cell_time(points[i].time), cell_integer(points[i].mhz),
                 cell_integer(-1));
}

static void lane_events(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, &lane, range->device);
}

static void emit_point(const struct range *range, struct event *event, int64_t time, uint32_t mhz)
{
    counter_begin(event, lane_pid(range->profile, &lane, range->device), cell_text(lane.title), time);
    event_arg(event, "MHz", cell_integer(mhz));
    event_end(event);
}

static void point_events(const struct range *range, struct event *event)
{
    const struct clock_change *points = range->data;
    for (size_t i = range->from; i < range->to; i++)
        emit_point(range, event, points[i].time, points[i].mhz);
}

/* The older style repeats a value each millisecond until the next. */
static void filled_events(const struct range *range, struct event *event)
{
    const struct clock_change *point = range->data;
    for (size_t i = range->from; i < range->to; i++)
        emit_point(range, event, point->time + (int64_t)i * FILL_NS, point->mhz);
}

static void add_filled(struct catalog *catalog, const struct device *device)
{
    struct clock_change rated = {device->side->clock.anchor_ns, (uint32_t)device->rated_mhz};
    size_t count = MAX(device->clock_changes.count, 1);
    struct clock_change *points = arena_zeroed(&catalog->arena, count + 1, sizeof *points);
    memcpy(points, device->clock_changes.count ? device->clock_changes.items : &rated,
           count * sizeof *points);
    points[count] = (struct clock_change){
        device->side->end ? device->side->end : points[count - 1].time + 1000, points[count - 1].mhz};
    int64_t budget = LONGEST_FILL;
    for (size_t i = 0; i <= count; i++) {
        int64_t fills =
            i == count ? 0 : MIN(MAX(points[i + 1].time - points[i].time - 1000, 0) / FILL_NS, budget);
        budget -= fills;
        add_events(catalog, filled_events, points[i].time >= device->side->begin ? fills + 1 : 0, device,
                   &points[i]);
    }
}

void view_core_clock(struct catalog *catalog)
{
    catalog->topic = "freq";
    struct table *table = add_database_table(
        catalog, "AICORE_FREQ", "deviceId INTEGER,timestampNs NUMERIC,freq INTEGER,dieId NUMERIC");
    vec_each (device, &catalog->profile->devices) {
        if (!side_bytes(device->side, NULL))
            continue;
        size_t count = 0;
        const struct clock_change *points = clock_points(catalog, device, &count);
        add_rows(table, rows, count, device, points);
        add_events(catalog, lane_events, 1, device, NULL);
        if (is_older_style(catalog->profile)) {
            add_filled(catalog, device);
            continue;
        }
        /* The vendor's timeline has this lane twice. It looks the same, and comparisons count events. */
        add_events(catalog, point_events, count, device, points);
        add_events(catalog, lane_events, 1, device, NULL);
        add_events(catalog, point_events, count, device, points);
    }
}
