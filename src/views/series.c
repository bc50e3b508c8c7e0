#include "views/series.h"

#include "base/number.h"

struct drawing {
    const struct lane *lane;
    const struct series *series;
    const struct counter *counters;
};

struct listing {
    const struct series *series;
    const struct column *columns;
};

struct cell reading_cell(const struct reading *reading, const struct sample *sample)
{
    double value = sample->values[reading->value] * (reading->scale != 0 ? reading->scale : 1);
    if (reading->decimals)
        return cell_decimals(value, reading->decimals);
    return fabs(value) < 0x1p63 ? cell_integer((int64_t)value) : cell_none();
}

static void lane_events(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, range->data, range->device);
}

void add_lane(struct catalog *catalog, const struct lane *lane, const struct device *device)
{
    add_events(catalog, lane_events, 1, device, lane);
}

static struct cell keyed_title(const char *title, uint32_t key, char *room)
{
    const char *mark = strchr(title, '#');
    if (!mark)
        return cell_text(title);
    char *end = stpcpy(put_unsigned(mempcpy(room, title, mark - title), key), mark + 1);
    return (struct cell){CELL_TEXT, (uint32_t)(end - room), .text = room};
}

static void counter_events(const struct range *range, struct event *event)
{
    const struct drawing *drawing = range->data;
    uint32_t pid = lane_pid(range->profile, drawing->lane, range->device);
    char title[80 + NUMBER_ROOM];
    series_each_of (sample, drawing->series, range->from, range->to) {
        for (const struct counter *counter = drawing->counters; counter->title; counter++) {
            if (isnan(sample->values[counter->readings[0].value]))
                continue;
            counter_begin(event, pid, keyed_title(counter->title, sample->key, title), sample->time);
            for (size_t i = 0; i < MAX_READINGS && counter->readings[i].key; i++)
                event_arg(event, counter->readings[i].key, reading_cell(&counter->readings[i], sample));
            event_end(event);
        }
    }
}

void add_counters(struct catalog *catalog, const struct lane *lane, const struct device *device,
                  const struct series *series, const struct counter *counters)
{
    struct drawing drawing = {lane, series, counters};
    add_events(catalog, counter_events, series->count, device,
               arena_copy(&catalog->arena, &drawing, sizeof drawing));
}

void add_counter_lane(struct catalog *catalog, const struct lane *lane, const struct device *device,
                      const struct series *series, const struct counter *counters)
{
    if (!series->count)
        return;
    add_lane(catalog, lane, device);
    add_counters(catalog, lane, device, series, counters);
}

static struct cell column_cell(const struct column *column, const struct device *device,
                               const struct sample *sample)
{
    switch (column->kind) {
    case COLUMN_DEVICE:
        return device ? cell_integer(device->id) : cell_text("host");
    case COLUMN_TIME:
        return cell_time(sample->time);
    case COLUMN_KEY:
        return cell_integer(sample->key);
    case COLUMN_TEXT:
        return cell_text(column->reading.key);
    default:
        return reading_cell(&column->reading, sample);
    }
}

static void sample_rows(const struct range *range, struct row *row)
{
    const struct listing *listing = range->data;
    series_each_of (sample, listing->series, range->from, range->to) {
        for (const struct column *column = listing->columns; column->kind != COLUMN_END; column++)
            row_add(row, column_cell(column, range->device, sample));
        row_end(row);
    }
}

void add_sample_rows(struct catalog *catalog, struct table *table, const struct device *device,
                     const struct series *series, const struct column *columns)
{
    struct listing listing = {series, columns};
    add_rows(table, sample_rows, series->count, device,
             arena_copy(&catalog->arena, &listing, sizeof listing));
}
