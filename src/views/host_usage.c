/* host_{cpu,mem,disk,network}_usage, with their lanes and database tables. */
#include "model/host_usage.h"

#include "base/number.h"
#include "base/sort.h"
#include "views/series.h"
#include "views/views.h"

static const struct lane cpu_lane = {"CPU Usage", {9, 9}}, memory_lane = {"Memory Usage", {10, 10}},
                         network_lane = {"Network Usage", {11, 11}}, disk_lane = {"Disk Usage", {12, 12}};

#define USAGE(decimals) \
    { \
        "Usage(%)", USAGE_PERCENT, decimals, 0 \
    }
#define PERCENT_COLUMN \
    { \
        COLUMN_VALUE, USAGE(6) \
    }
#define BYTES_COLUMN(value) \
    { \
        COLUMN_VALUE, \
        { \
            NULL, value, 8, 1024 \
        } \
    }

DEFINE_SORT(sort_reals, double, *a < *b)

struct need {
    double peak, recommended;
};

/* The vendor recommends room for the 98th percentile of the values above 0, with a fifth to spare. */
static struct need find_need(const struct series *series, uint32_t value)
{
    VEC(double) used = {0};
    series_each (sample, series)
        if (sample->values[value] > 0)
            vec_push(&used, sample->values[value]);
    struct need need = {0};
    if (used.count) {
        sort_reals(used.items, used.count, NULL);
        need =
            (struct need){*vec_last(&used), used.items[(size_t)ceil((double)(used.count - 1) * 0.98)] / 0.8};
    }
    vec_free(&used);
    return need;
}

enum cpu_use { CPU_UNSEEN, CPU_OCCUPIED, CPU_USED };

/* For each CPU up to the highest that a thread was on. */
typedef VEC(enum cpu_use) cpu_uses;

static cpu_uses find_cpu_uses(const struct host_usage_of_host *usage)
{
    cpu_uses uses = {0};
    series_each (sample, &usage->cpus) {
        while (uses.count <= sample->key)
            vec_push(&uses, CPU_UNSEEN);
        if (uses.items[sample->key] != CPU_USED)
            uses.items[sample->key] = sample->values[USAGE_PERCENT] > 0 ? CPU_USED : CPU_OCCUPIED;
    }
    return uses;
}

static void cpu_row(const struct range *range, struct row *row)
{
    const struct host_usage_of_host *usage = range->profile->host_usage;
    cpu_uses uses = find_cpu_uses(usage);
    int64_t occupied = 0, used = 0;
    vec_each (use, &uses) {
        occupied += *use != CPU_UNSEEN;
        used += *use == CPU_USED;
    }
    vec_free(&uses);
    row_emit(row, cell_text("host"), cell_integer(usage->cpu_count), cell_integer(occupied),
             cell_integer(used));
}

static void memory_row(const struct range *range, struct row *row)
{
    const struct host_usage_of_host *usage = range->profile->host_usage;
    struct need need = find_need(&usage->memory, USAGE_PERCENT);
    double total = (double)usage->memory_kib;
    row_emit(row, cell_text("host"), cell_integer(usage->memory_kib), cell_real(need.peak * total / 100),
             cell_real(need.recommended * total / 100));
}

static void disk_row(const struct range *range, struct row *row)
{
    const struct series *disk = &range->profile->host_usage->disk;
    struct need reading = find_need(disk, DISK_READ), writing = find_need(disk, DISK_WRITE);
    row_emit(row, cell_text("host"), cell_real(reading.peak), cell_real(reading.recommended),
             cell_real(writing.peak), cell_real(writing.recommended));
}

static void network_row(const struct range *range, struct row *row)
{
    const struct host_usage_of_host *usage = range->profile->host_usage;
    struct need need = find_need(&usage->network, NETWORK_RATE);
    if (usage->network.count)
        row_emit(row, cell_text("host"), cell_real(usage->network_capacity), cell_real(need.peak),
                 cell_real(need.recommended));
    else
        row_emit(row, cell_text("host"), cell_integer(0), cell_none(), cell_none());
}

/* The older style names a thread for each counter, although the counters are all on thread 0. */
static void cpu_threads(const struct range *range, struct event *event)
{
    const struct host_usage_of_host *usage = range->profile->host_usage;
    uint32_t pid = lane_pid(range->profile, &cpu_lane, NULL);
    emit_thread(event, pid, usage->cpu_0_leads, cell_text("CPU Avg"), usage->cpu_0_leads);
    cpu_uses uses = find_cpu_uses(usage);
    for (uint32_t cpu = 0, before = 0; cpu < uses.count; cpu++) {
        if (uses.items[cpu] == CPU_UNSEEN)
            continue;
        char title[4 + NUMBER_ROOM] = "CPU ";
        *put_unsigned(title + 4, cpu) = '\0';
        uint32_t place = before + (cpu || !usage->cpu_0_leads);
        emit_thread(event, pid, place, cell_text(title), place);
        before++;
    }
    vec_free(&uses);
}

/* The samplers may start before the collection does. Only the summaries count those samples. */
static const struct series *since(struct catalog *catalog, const struct series *series, int64_t begin)
{
    struct series *rest = arena_copy(&catalog->arena, series, sizeof *series);
    for (; rest->count && series_at(rest, 0)->time < begin; rest->count--)
        rest->items += sample_size(rest);
    return rest;
}

struct usage_view {
    const char *report, *headings, *switch_name;
    rows_fn *row;
    const char *table, *table_columns;
    struct column columns[5];
    const char *topic;
    const struct lane *lane;
};

static const struct usage_view views[] = {
    {"host_cpu_usage",
     "Device_id,Total Cpu Numbers,Occupied Cpu Numbers,Recommend Cpu Numbers",
     "host_cpu_profiling",
     cpu_row,
     "CPU_USAGE",
     "timestampNs NUMERIC,cpuId NUMERIC,usage NUMERIC",
     {{.kind = COLUMN_TIME}, {.kind = COLUMN_KEY}, PERCENT_COLUMN},
     "cpu_usage",
     &cpu_lane},
    {"host_mem_usage",
     "Device_id,Total Memory(KB),Peak Used Memory(KB),Recommend Memory(KB)",
     "host_mem_profiling",
     memory_row,
     "HOST_MEM_USAGE",
     "timestampNs NUMERIC,usage NUMERIC",
     {{.kind = COLUMN_TIME}, PERCENT_COLUMN},
     "memory_usage",
     &memory_lane},
    {"host_disk_usage",
     "Device_id,Peak Disk Read(KB/s),Recommend Disk Read(KB/s),Peak Disk Write(KB/s),"
     "Recommend Disk Write(KB/s)",
     "host_disk_profiling",
     disk_row,
     "HOST_DISK_USAGE",
     "timestampNs NUMERIC,readRate NUMERIC,writeRate NUMERIC,usage NUMERIC",
     {{.kind = COLUMN_TIME}, BYTES_COLUMN(DISK_READ), BYTES_COLUMN(DISK_WRITE), PERCENT_COLUMN},
     "disk_usage",
     &disk_lane},
    {"host_network_usage",
     "Device_id,Netcard Speed(KB/s),Peak Used Speed(KB/s),Recommend Speed(KB/s)",
     "host_network_profiling",
     network_row,
     "HOST_NETWORK_USAGE",
     "timestampNs NUMERIC,usage NUMERIC,speed NUMERIC",
     {{.kind = COLUMN_TIME}, PERCENT_COLUMN, BYTES_COLUMN(NETWORK_RATE)},
     "network_usage",
     &network_lane},
};

static void add_usage_counters(struct catalog *catalog, const struct lane *lane, const char *title,
                               const struct series *series)
{
    const struct counter counters[] = {{title, {USAGE(6)}}, {0}};
    add_counters(catalog, lane, NULL, since(catalog, series, host_lanes_begin(catalog->profile)),
                 arena_copy(&catalog->arena, counters, sizeof counters));
}

void view_host_usage(struct catalog *catalog)
{
    const struct profile *profile = catalog->profile;
    const struct host_usage_of_host *usage = profile->host_usage;
    const struct series *const all[] = {&usage->cpu_mean, &usage->memory, &usage->disk, &usage->network};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const struct usage_view *view = &views[i];
        struct table *report = add_report(catalog, view->report, view->headings);
        if (strcmp(meta_text(profile->capture->host.sample, view->switch_name), "on") == 0)
            report->why_empty = "the run was too short for two samples";
        /* Where no network card states its speed, the row says so with a speed of 0 and N/A. */
        bool lacks_cards = all[i] == &usage->network && usage->network_capacity == 0 && report->why_empty;
        add_rows(report, view->row, all[i]->count > 0 || lacks_cards, NULL, NULL);
        if (!all[i]->count)
            continue;
        bool is_cpu = all[i] == &usage->cpu_mean;
        const struct series *series = is_cpu ? &usage->cpus : all[i];
        catalog->topic = view->topic;
        add_lane(catalog, view->lane, NULL);
        if (is_cpu) {
            add_events(catalog, cpu_threads, is_older_style(profile), NULL, NULL);
            add_usage_counters(catalog, view->lane, "CPU Avg", all[i]);
        }
        add_usage_counters(catalog, view->lane, is_cpu ? "CPU #" : view->lane->title, series);
        add_sample_rows(catalog, add_database_table(catalog, view->table, view->table_columns), NULL,
                        since(catalog, series, profile->capture->host.begin), view->columns);
    }
}
