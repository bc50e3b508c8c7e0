/* hbm, ddr and llc_read_write, with their lanes and tables. */
#include "views/samplers.h"

static const char *const direction_names[DIRECTIONS] = {"read", "write"};

/* The means of two values for each unit, below a row that averages those means. */
static void emit_unit_means(const struct range *range, struct row *row, const char *mode, double first_scale)
{
    struct series grouped = grouped_by_key(range->data), means = {.width = 2};
    for (size_t from = 0, to = 0; from < grouped.count; from = to) {
        to = series_key_end(&grouped, from);
        double *values = series_add(&means, 0, series_at(&grouped, from)->key);
        values[0] = series_summary(&grouped, from, to, 0).mean * first_scale;
        values[1] = series_summary(&grouped, from, to, 1).mean;
    }
    for (size_t i = 0; i <= means.count; i++) {
        size_t from = i ? i - 1 : 0, to = i ? i : means.count;
        row_add(row, cell_integer(range->device->id));
        if (mode)
            row_add(row, cell_text(mode));
        row_emit(row, i ? cell_integer(series_at(&means, from)->key) : cell_text("Average"),
                 cell_real(series_summary(&means, from, to, 0).mean),
                 cell_real(series_summary(&means, from, to, 1).mean));
    }
    series_free(&grouped);
    series_free(&means);
}

static void hbm_report(const struct range *range, struct row *row)
{
    emit_unit_means(range, row, NULL, 1);
}

static void hbm_rows(const struct range *range, struct row *row)
{
    series_each_of (sample, range->data, range->from, range->to)
        for (size_t way = 0; way < DIRECTIONS; way++)
            if (!isnan(sample->values[way]))
                row_emit(row, cell_integer(range->device->id), cell_time(sample->time),
                         reading_cell(&(struct reading){.value = way, .scale = MEGABYTE}, sample),
                         cell_integer(sample->key), cell_text(direction_names[way]));
}

static void view_hbm(struct catalog *catalog)
{
    static const struct counter counters[] = {
        {"HBM #/Read", {{"Read(MB/s)", READING, .decimals = 3}}},
        {"HBM #/Write", {{"Write(MB/s)", WRITING, .decimals = 3}}},
        {0},
    };
    static const struct sampler_view view = {
        SAMPLED_HBM, "hbm", {"HBM", {24, COUNTED}}, .counters = counters};
    add_sampler(catalog, &view);
    add_sampler_report(catalog, SAMPLED_HBM, "hbm.data", "hbm", "Device_id,Metric,Read(MB/s),Write(MB/s)",
                       hbm_report);
    struct table *table = add_database_table(
        catalog, "HBM", "deviceId INTEGER,timestampNs INTEGER,bandwidth NUMERIC,hbmId INTEGER,type INTEGER");
    vec_each (device, &catalog->profile->devices) {
        const struct series *series = shown_series(catalog, device, SAMPLED_HBM);
        add_rows(table, hbm_rows, series->count, device, series);
    }
}

static void ddr_report(const struct range *range, struct row *row)
{
    const struct series *ddr = range->data;
    row_emit(row, cell_integer(range->device->id), cell_text("Average"),
             cell_real(series_summary(ddr, 0, ddr->count, READING).mean),
             cell_real(series_summary(ddr, 0, ddr->count, WRITING).mean));
}

static void view_ddr(struct catalog *catalog)
{
    static const struct counter counters[] = {
        {"DDR/Read", {{"Read(MB/s)", READING, .decimals = 3}}},
        {"DDR/Read", {{"Read(MB/s)", READING, .decimals = 3}}}, /* Twice, as in the vendor's timeline. */
        {"DDR/Write", {{"Write(MB/s)", WRITING, .decimals = 3}}},
        {0},
    };
    static const struct column columns[] = {
        {.kind = COLUMN_DEVICE},
        {.kind = COLUMN_TIME},
        VALUE_COLUMN(READING, .scale = MEGABYTE),
        VALUE_COLUMN(WRITING, .scale = MEGABYTE),
        {0},
    };
    static const struct sampler_view view = {
        SAMPLED_DDR, "ddr", {"DDR", {18, COUNTED}},
        counters,    "DDR", "deviceId INTEGER,timestampNs INTEGER,read NUMERIC,write NUMERIC",
        columns};
    add_sampler(catalog, &view);
    add_sampler_report(catalog, SAMPLED_DDR, "ddr.data", "ddr", "Device_id,Metric,Read(MB/s),Write(MB/s)",
                       ddr_report);
}

static void llc_report(const struct range *range, struct row *row)
{
    emit_unit_means(range, row, llc_mode(range->device), 100);
}

static void view_llc(struct catalog *catalog)
{
    static const struct lane lane = {"LLC", {27, COUNTED}};
    /* The lane's hit rate is a fraction, whatever its name says. */
    static const struct counter counters[DIRECTIONS][3] = {
        {{"LLC # Read/Hit Rate", {{"Hit Rate(%)", LLC_HIT_RATE, .decimals = 3}}},
         {"LLC # Read/Throughput", {{"Throughput(MB/s)", LLC_THROUGHPUT, .decimals = 3}}}},
        {{"LLC # Write/Hit Rate", {{"Hit Rate(%)", LLC_HIT_RATE, .decimals = 3}}},
         {"LLC # Write/Throughput", {{"Throughput(MB/s)", LLC_THROUGHPUT, .decimals = 3}}}},
    };
    catalog->topic = "llc";
    add_sampler_report(catalog, SAMPLED_LLC, NULL, "llc_read_write",
                       "Device_id,Mode,Task,Hit Rate(%),Throughput(MB/s)", llc_report);
    struct table *table = add_database_table(
        catalog, "LLC",
        "deviceId INTEGER,llcId INTEGER,timestampNs INTEGER,hitRate REAL,throughput INTEGER,mode INTEGER");
    vec_each (device, &catalog->profile->devices) {
        const struct series *series = shown_series(catalog, device, SAMPLED_LLC);
        enum direction way = strcmp(llc_mode(device), direction_names[WRITING]) == 0;
        const struct column columns[] = {
            {.kind = COLUMN_DEVICE},
            {.kind = COLUMN_KEY},
            {.kind = COLUMN_TIME},
            VALUE_COLUMN(LLC_HIT_RATE, 3, 100),
            VALUE_COLUMN(LLC_THROUGHPUT, .scale = MEGABYTE),
            {COLUMN_TEXT, {.key = direction_names[way]}},
            {0},
        };
        add_counter_lane(catalog, &lane, device, series, counters[way]);
        add_sample_rows(catalog, table, device, series, arena_copy(&catalog->arena, columns, sizeof columns));
    }
}

void view_memory_traffic(struct catalog *catalog)
{
    view_hbm(catalog);
    view_ddr(catalog);
    view_llc(catalog);
}
