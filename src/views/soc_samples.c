/* The lanes and tables of QoS, SIO, Acc PMU, Stars Soc Info and Stars Chip Trans. */
#include "views/samplers.h"

enum { PA_THREAD = 111111, PCIE_THREAD = 100010, DIES = 4 };

/* A lane with a counter for each value, in which each die has an argument. */
struct die_lane {
    const struct lane *lane;
    const struct series *series;
    const char *const *dies; /* DIES names. */
    size_t count;
    const char *titles[QOS_FLOWS];
    uint8_t decimals;
    const char *dieless; /* The argument of a sample that names no die. */
};

static const char *const plain_dies[DIES] = {"die 0", "die 1", "die 2", "die 3"};

static const char *die_name(const struct die_lane *lane, uint32_t die)
{
    return die == NONE ? lane->dieless : die < DIES ? lane->dies[die] : "other die";
}

/* The samples of one time share an event, which the first of them emits. */
static void die_events(const struct range *range, struct event *event)
{
    const struct die_lane *lane = range->data;
    const struct series *series = lane->series;
    uint32_t pid = lane_pid(range->profile, lane->lane, range->device);
    for (size_t first = range->from; first < range->to; first++) {
        int64_t time = series_at(series, first)->time;
        if (first && series_at(series, first - 1)->time == time)
            continue;
        for (size_t value = 0; value < lane->count; value++) {
            counter_begin(event, pid, cell_text(lane->titles[value]), time);
            for (size_t i = first;
                 i < MIN(series->count, first + MAX_ARGS) && series_at(series, i)->time == time; i++)
                event_arg(event, die_name(lane, series_at(series, i)->key),
                          reading_cell(&(struct reading){.value = value, .decimals = lane->decimals},
                                       series_at(series, i)));
            event_end(event);
        }
    }
}

static void add_die_lane(struct catalog *catalog, const struct device *device, struct die_lane lane,
                         struct table *table, rows_fn *rows)
{
    if (!lane.series->count)
        return;
    const struct die_lane *kept = arena_copy(&catalog->arena, &lane, sizeof lane);
    add_lane(catalog, lane.lane, device);
    add_events(catalog, die_events, lane.series->count, device, kept);
    add_rows(table, rows, lane.series->count, device, kept);
}

static void qos_rows(const struct range *range, struct row *row)
{
    const struct die_lane *lane = range->data;
    series_each_of (sample, lane->series, range->from, range->to)
        for (size_t i = 0; i < lane->count; i++)
            row_emit(row, cell_integer(range->device->id), cell_text(lane->titles[i]),
                     reading_cell(&(struct reading){.value = i, .scale = MEGABYTE}, sample),
                     cell_time(sample->time), cell_index(sample->key));
}

static void view_qos(struct catalog *catalog)
{
    static const struct lane lane = {"QoS", {29, COUNTED}};
    catalog->topic = "qos";
    struct table *table = add_database_table(
        catalog, "QOS",
        "deviceId INTEGER,eventName INTEGER,bandwidth NUMERIC,timestampNs NUMERIC,dieId NUMERIC");
    vec_each (device, &catalog->profile->devices) {
        struct die_lane flows = {&lane, shown_series(catalog, device, SAMPLED_QOS), .dies = plain_dies,
                                 .dieless =
                                     has_older_timeline(catalog->profile) ? "bandwidth(MB/s)" : "value"};
        for (struct text rest = text_of(meta_text(device->side->sample, "qosEvents"));
             rest.size && flows.count < QOS_FLOWS;) {
            struct text flow = text_cut(&rest, ',');
            flows.titles[flows.count++] = arena_text(&catalog->arena, "QoS %.*s", (int)flow.size, flow.data);
        }
        add_die_lane(catalog, device, flows, table, qos_rows);
    }
}

static void sio_rows(const struct range *range, struct row *row)
{
    const struct die_lane *lane = range->data;
    series_each_of (sample, lane->series, range->from, range->to) {
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_text(die_name(lane, sample->key)));
        row_add(row, cell_time(sample->time));
        for (size_t i = 0; i < lane->count; i++)
            row_add(row, cell_real(sample->values[i] * MEGABYTE));
        row_end(row);
    }
}

static void view_sio(struct catalog *catalog)
{
    static const struct lane lane = {"SIO", {28, COUNTED}};
    static const char *const wide_dies[DIES] = {"D-DIE0", "die 1", "U-DIE0", "U-DIE1"};
    catalog->topic = "sio";
    struct table *table = add_database_table(
        catalog, "SIO",
        "deviceId NUMERIC,name INTEGER,timestampNs NUMERIC,rxReq NUMERIC,rxRsp NUMERIC,rxSnp NUMERIC,"
        "rxDat NUMERIC,txReq NUMERIC,txRsp NUMERIC,txSnp NUMERIC,txDat NUMERIC");
    vec_each (device, &catalog->profile->devices) {
        const struct series *series = shown_series(catalog, device, SAMPLED_SIO);
        struct die_lane channels = {
            &lane,
            series,
            device->chip->dialect == DIALECT_WIDE_STARS ? wide_dies : plain_dies,
            series->width,
            {"req_rx", "rsp_rx", "snp_rx", "dat_rx", "req_tx", "rsp_tx", "snp_tx", "dat_tx"},
            .decimals = 3};
        add_die_lane(catalog, device, channels, table, sio_rows);
    }
}

static void view_levels(struct catalog *catalog)
{
    static const struct counter busiest[] = {
        {"read_bandwidth", {{"value", .value = 0}}},
        {"write_bandwidth", {{"value", .value = 1}}},
        {"read_ost", {{"value", .value = 2}}},
        {"write_ost", {{"value", .value = 3}}},
        {0},
    };
    static const struct column accelerator_columns[] = {
        {.kind = COLUMN_KEY},           VALUE_COLUMN(0, .decimals = 0),
        VALUE_COLUMN(1, .decimals = 0), VALUE_COLUMN(2, .decimals = 0),
        VALUE_COLUMN(3, .decimals = 0), {.kind = COLUMN_TIME},
        {.kind = COLUMN_DEVICE},        {0},
    };
    static const struct counter levels[] = {
        {"L2 Buffer Bw Level", {{"L2 Buffer Bw Level", .value = 0}}},
        {"Mata Bw Level", {{"Mata Bw Level", .value = 1}}},
        {0},
    };
    static const struct column level_columns[] = {VALUE_COLUMN(0, .decimals = 0),
                                                  VALUE_COLUMN(1, .decimals = 0),
                                                  {.kind = COLUMN_TIME},
                                                  {.kind = COLUMN_DEVICE},
                                                  {0}};
    static const struct sampler_view views[] = {
        {SAMPLED_BUSIEST, "acc_pmu", {"Acc PMU", {19, COUNTED}}, .counters = busiest},
        {SAMPLED_ACCELERATOR, .title = "ACC_PMU", .columns = accelerator_columns,
         .sql_columns = "accId INTEGER,readBwLevel INTEGER,writeBwLevel INTEGER,readOstLevel INTEGER,"
                        "writeOstLevel INTEGER,timestampNs NUMERIC,deviceId INTEGER"},
        {SAMPLED_SOC_LEVELS,
         "stars_soc",
         {"Stars Soc Info", {25, COUNTED}},
         levels,
         "SOC_BANDWIDTH_LEVEL",
         "l2BufferBwLevel INTEGER,mataBwLevel INTEGER,timestampNs NUMERIC,deviceId INTEGER",
         level_columns},
    };
    for (size_t i = 0; i < COUNT_OF(views); i++)
        add_sampler(catalog, &views[i]);
}

static const struct lane link_lane = {"Stars Chip Trans", {26, COUNTED}};

struct link_thread {
    const struct series *series;
    int64_t id;
    const char *title, *id_key, *counters[2];
};

static void link_thread_event(const struct range *range, struct event *event)
{
    const struct link_thread *thread = range->data;
    emit_thread(event, lane_pid(range->profile, &link_lane, range->device), thread->id,
                cell_text(thread->title), -1);
}

static void link_events(const struct range *range, struct event *event)
{
    static const char *const dies[DIES] = {"U-Die0", "U-Die1", "U-Die2", "U-Die3"};
    const struct link_thread *thread = range->data;
    bool by_die = range->device->chip->dialect == DIALECT_WIDE_STARS;
    uint32_t pid = lane_pid(range->profile, &link_lane, range->device);
    series_each_of (sample, thread->series, range->from, range->to) {
        for (size_t i = 0; i < COUNT_OF(thread->counters); i++) {
            counter_begin(event, pid, cell_text(thread->counters[i]), sample->time);
            event->tid = thread->id;
            bool has_die = by_die && sample->key < DIES;
            event_arg(event, has_die ? dies[sample->key] : thread->counters[i],
                      reading_cell(&(struct reading){.value = i}, sample));
            if (!has_die)
                event_arg(event, thread->id_key, cell_integer(sample->key));
            event_end(event);
        }
    }
}

static void view_chip_links(struct catalog *catalog)
{
    catalog->topic = "stars_chip_trans";
    vec_each (device, &catalog->profile->devices) {
        const struct link_thread threads[] = {
            {shown_series(catalog, device, SAMPLED_PA_LINK),
             PA_THREAD,
             "PA Link",
             "PA Link ID",
             {"PA Link Rx", "PA Link Tx"}},
            {shown_series(catalog, device, SAMPLED_PCIE_LINK),
             PCIE_THREAD,
             "PCIE",
             "PCIE ID",
             {"PCIE Write Bandwidth", "PCIE Read Bandwidth"}},
        };
        if (threads[0].series->count || threads[1].series->count)
            add_lane(catalog, &link_lane, device);
        for (size_t i = 0; i < COUNT_OF(threads); i++) {
            const struct link_thread *thread = arena_copy(&catalog->arena, &threads[i], sizeof *thread);
            add_events(catalog, link_thread_event,
                       thread->series->count && has_older_timeline(catalog->profile), device, thread);
            add_events(catalog, link_events, thread->series->count, device, thread);
        }
    }
}

void view_soc_samples(struct catalog *catalog)
{
    view_levels(catalog);
    view_chip_links(catalog);
    view_sio(catalog);
    view_qos(catalog);
}
