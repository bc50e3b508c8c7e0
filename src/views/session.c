/* The database's small tables: when and where the capture was made, and what its enumerations mean. */
#include "format/host_records.h"
#include "format/names.h"
#include "views/views.h"

static void time_rows(const struct range *range, struct row *row)
{
    const struct capture *capture = range->profile->capture;
    const struct side *side = &capture->host;
    if (side->fault && range->profile->devices.count)
        side = range->profile->devices.items[0].side;
    /* Readers take half an hour after the start to mean that collection never ended. */
    if (!side->fault)
        row_emit(row, cell_time(side->begin),
                 cell_time(side->end ? side->end : side->begin + 1800 * INT64_C(1000000000)));
}

static void host_rows(const struct range *range, struct row *row)
{
    const json_t *info = range->profile->capture->host.info;
    const char *uid = meta_text(info, "hostUid");
    row_emit(row, cell_text(*uid ? uid : "0"), cell_text(meta_text(info, "hostname")));
}

static void chip_rows(const struct range *range, struct row *row)
{
    vec_each (device, &range->profile->devices)
        row_emit(row, cell_integer(device->id), cell_text(device->chip->product));
    if (!range->profile->devices.count)
        row_emit(row, cell_integer(-1), cell_text("UNKNOWN"));
}

static void rank_rows(const struct range *range, struct row *row)
{
    vec_each (device, &range->profile->devices)
        row_emit(row, cell_integer(-1), cell_integer(device->id));
    if (!range->profile->devices.count)
        row_emit(row, cell_integer(-1), cell_integer(-1));
}

static void schema_rows(const struct range *range, struct row *row)
{
    (void)range;
    row_emit(row, cell_text("SCHEMA_VERSION"), cell_text("1.2.0"));
    row_emit(row, cell_text("SCHEMA_VERSION_MAJOR"), cell_text("1"));
    row_emit(row, cell_text("SCHEMA_VERSION_MINOR"), cell_text("2"));
    row_emit(row, cell_text("SCHEMA_VERSION_MICRO"), cell_text("0"));
}

static void enumeration_rows(const struct range *range, struct row *row)
{
    for (const struct named *entry = range->data; entry->name; entry++)
        row_emit(row, cell_integer(entry->number), cell_text(entry->name));
}

void view_session(struct catalog *catalog)
{
    static const struct named api_levels[] = {
        {LEVEL_RUNTIME, "runtime"}, {LEVEL_COMMUNICATION, "communication"},
        {LEVEL_NODE, "node"},       {LEVEL_MODEL, "model"},
        {LEVEL_ACL, "acl"},         {0}};
    static const struct named overlap_kinds[] = {{OVERLAP_COMPUTING, "COMPUTE"},
                                                 {OVERLAP_COMMUNICATION, "COMMUNICATION"},
                                                 {OVERLAP_EXPOSED, "COMM_NOT_OVERLAP_COMP"},
                                                 {OVERLAP_FREE, "FREE"},
                                                 {UINT16_MAX, "RESERVE"},
                                                 {0}};
    static const char enumeration[] = "id INTEGER PRIMARY KEY,name TEXT";
    static const struct {
        const char *title, *columns;
        rows_fn *rows;
        const void *data;
    } all[] = {
        {"SESSION_TIME_INFO", "startTimeNs INTEGER,endTimeNs INTEGER", time_rows, NULL},
        {"HOST_INFO", "hostUid TEXT,hostName TEXT", host_rows, NULL},
        {"NPU_INFO", "id INTEGER,name TEXT", chip_rows, NULL},
        {"RANK_DEVICE_MAP", "rankId INTEGER,deviceId INTEGER", rank_rows, NULL},
        {"META_DATA", "name TEXT,value TEXT", schema_rows, NULL},
        {"ENUM_API_TYPE", enumeration, enumeration_rows, api_levels},
        {"ENUM_MODULE", enumeration, enumeration_rows, module_names},
        {"ENUM_HCCL_DATA_TYPE", enumeration, enumeration_rows, hccl_data_type_names},
        {"ENUM_HCCL_LINK_TYPE", enumeration, enumeration_rows, hccl_link_names},
        {"ENUM_HCCL_TRANSPORT_TYPE", enumeration, enumeration_rows, hccl_transport_names},
        {"ENUM_HCCL_RDMA_TYPE", enumeration, enumeration_rows, hccl_rdma_names},
        {"ENUM_MSTX_EVENT_TYPE", enumeration, enumeration_rows, mstx_event_names},
        {"ENUM_MEMCPY_OPERATION", enumeration, enumeration_rows, memcpy_operation_names},
        {"ENUM_OVERLAP_ANALYSIS_TYPE", enumeration, enumeration_rows, overlap_kinds},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        add_rows(add_database_table(catalog, all[i].title, all[i].columns), all[i].rows, 1, NULL,
                 all[i].data);
}
