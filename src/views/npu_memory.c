/* npu_mem and npu_module_mem, the NPU MEM lane, NPU_MEM and NPU_MODULE_MEM. */
#include "model/npu_memory.h"

#include "format/names.h"
#include "views/memory_cells.h"
#include "views/series.h"
#include "views/views.h"

static const struct lane lane = {"NPU MEM", {17, 20}};

#define PER_KB (1.0 / 1024)
#define COUNTER(title, value) \
    { \
        title, \
        { \
            { \
                "KB", value, 6, PER_KB \
            } \
        } \
    }
#define COUNTERS(user) \
    { \
        COUNTER(user "/DDR", MEMORY_DDR), COUNTER(user "/HBM", MEMORY_HBM), \
            COUNTER(user "/Memory", MEMORY_TOTAL) \
    }

static const struct user {
    const char *in_report, *in_database;
    struct counter counters[MEMORY_VALUES + 1];
} users[MEMORY_USERS] = {{"APP", "app", COUNTERS("APP")}, {"Device", "device", COUNTERS("Device")}};

/* The newer style drops the fraction. */
static struct cell kilobytes(const struct range *range, const struct sample *sample, uint8_t value)
{
    return reading_cell(&(struct reading){NULL, value, is_older_style(range->profile) ? 3 : 0, PER_KB},
                        sample);
}

static void use_rows(const struct range *range, struct row *row)
{
    const struct user *user = range->data;
    series_each_of (sample, &range->device->npu_memory->used[user - users], range->from, range->to)
        row_emit(row, cell_integer(range->device->id), cell_text(user->in_report),
                 kilobytes(range, sample, MEMORY_DDR), kilobytes(range, sample, MEMORY_HBM),
                 kilobytes(range, sample, MEMORY_TOTAL), cell_time(sample->time));
}

static void module_rows(const struct range *range, struct row *row)
{
    char room[NPU_LABEL_ROOM];
    struct cell label = npu_label(range->device->id, room), title = cell_none();
    uint32_t module = 0;
    series_each_of (sample, &range->device->npu_memory->modules, range->from, range->to) {
        if (title.kind == CELL_NONE || sample->key != module) {
            const char *known = name_of(module_names, module = sample->key);
            title = cell_text(known ? known : is_older_style(range->profile) ? "other" : "Unknown");
        }
        row_emit(row, cell_integer(range->device->id), title, cell_time(sample->time),
                 kilobytes(range, sample, 0), label);
    }
}

static void add_use(struct catalog *catalog, const struct device *device, struct table *report,
                    struct table *table)
{
    const struct series *used = device->npu_memory->used;
    if (used[USER_APPLICATION].count || used[USER_DEVICE].count)
        add_lane(catalog, &lane, device);
    for (size_t i = 0; i < MEMORY_USERS; i++) {
        const struct column columns[] = {{COLUMN_TEXT, {.key = users[i].in_database}},
                                         {COLUMN_VALUE, {.value = MEMORY_DDR}},
                                         {COLUMN_VALUE, {.value = MEMORY_HBM}},
                                         {.kind = COLUMN_TIME},
                                         {.kind = COLUMN_DEVICE},
                                         {.kind = COLUMN_END}};
        add_rows(report, use_rows, used[i].count, device, &users[i]);
        add_sample_rows(catalog, table, device, &used[i],
                        arena_copy(&catalog->arena, columns, sizeof columns));
        add_counters(catalog, &lane, device, &used[i], users[i].counters);
    }
}

void view_npu_memory(struct catalog *catalog)
{
    static const struct column module_columns[] = {{.kind = COLUMN_KEY},
                                                   {.kind = COLUMN_TIME},
                                                   {.kind = COLUMN_VALUE},
                                                   {.kind = COLUMN_DEVICE},
                                                   {.kind = COLUMN_END}};
    catalog->topic = "npu_mem";
    struct table *use =
        add_report(catalog, "npu_mem", "Device_id,event,ddr(KB),hbm(KB),memory(KB),timestamp(us)");
    struct table *modules =
        add_report(catalog, "npu_module_mem", "Device_id,Component,Timestamp(us),Total Reserved(KB),Device");
    struct table *use_table = add_database_table(
        catalog, "NPU_MEM", "type INTEGER,ddr NUMERIC,hbm NUMERIC,timestampNs INTEGER,deviceId INTEGER");
    struct table *module_table =
        add_database_table(catalog, "NPU_MODULE_MEM",
                           "moduleId INTEGER,timestampNs INTEGER,totalReserved NUMERIC,deviceId INTEGER");
    vec_each (device, &catalog->profile->devices) {
        if (strcmp(meta_text(device->side->sample, "hardware_mem"), "on") == 0)
            use->why_empty =
                "the device took no sample of its memory. Run longer, or raise --sys-hardware-mem-freq";
        add_use(catalog, device, use, use_table);
        add_rows(modules, module_rows, device->npu_memory->modules.count, device, NULL);
        add_sample_rows(catalog, module_table, device, &device->npu_memory->modules, module_columns);
    }
}
