/* pcie, hccs, nic, roce and dvpp, with their lanes and tables, and NETDEV_STATS. */
#include "views/samplers.h"

#define PCIE_TO_MEGABYTES (1e6 / MEGABYTE)
#define PCIE_VALUE(measure, figure) ((measure)*PCIE_FIGURES + (figure))

/* The device, the time, and `count` values as whole numbers, which the caller may change. */
static struct column *plain_columns(struct catalog *catalog, size_t count)
{
    struct column *columns = arena_zeroed(&catalog->arena, count + 3, sizeof *columns);
    columns[0].kind = COLUMN_DEVICE;
    columns[1].kind = COLUMN_TIME;
    for (size_t i = 0; i < count; i++)
        columns[2 + i] = (struct column){COLUMN_VALUE, {.value = i}};
    return columns;
}

static void pcie_report(const struct range *range, struct row *row)
{
    static const char *const modes[PCIE_MEASURES] = {
        "Tx_p_avg(MB/s)", "Tx_np_avg(MB/s)", "Tx_cpl_avg(MB/s)", "Tx_latency_avg(us)",
        "Rx_p_avg(MB/s)", "Rx_np_avg(MB/s)", "Rx_cpl_avg(MB/s)"};
    const struct series *pcie = range->data;
    size_t from = range->device->chip->pcie_accumulates ? pcie->count - 1 : 0;
    for (size_t measure = 0; measure < PCIE_MEASURES; measure++) {
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_text(modes[measure]));
        for (size_t figure = 0; figure < PCIE_FIGURES; figure++) {
            double sum = 0, count = 0;
            series_each_of (sample, pcie, from, pcie->count) {
                double value = sample->values[PCIE_VALUE(measure, figure)];
                bool is_measured = figure != PCIE_MIN || value != PCIE_NO_MIN;
                sum += is_measured ? value : 0;
                count += is_measured;
            }
            row_add(row,
                    cell_real(sum / MAX(count, 1) * (measure == PCIE_TX_LATENCY ? 1e-3 : PCIE_TO_MEGABYTES)));
        }
        row_end(row);
    }
}

static void view_pcie(struct catalog *catalog)
{
    /* clang-format off */
#define BOTH_WAYS(kind) {{"Tx", PCIE_VALUE(PCIE_TX_##kind, PCIE_MEAN), 3, PCIE_TO_MEGABYTES}, \
                         {"Rx", PCIE_VALUE(PCIE_RX_##kind, PCIE_MEAN), 3, PCIE_TO_MEGABYTES}}
    /* clang-format on */
    static const struct counter counters[] = {
        {"PCIe_post", BOTH_WAYS(POSTED)},
        {"PCIe_nonpost", BOTH_WAYS(NONPOSTED)},
        {"PCIe_cpl", BOTH_WAYS(COMPLETION)},
        {"PCIe_nonpost_latency",
         {{"Tx", PCIE_VALUE(PCIE_TX_LATENCY, PCIE_MEAN), 3, 1e-3}, {"Rx", .value = PCIE_RX_LATENCY}}},
        {0},
    };
    struct column *columns = plain_columns(catalog, PCIE_RX_LATENCY);
    for (size_t i = 0; i < PCIE_RX_LATENCY; i++)
        columns[2 + i].reading.scale = i / PCIE_FIGURES == PCIE_TX_LATENCY ? 1 : 1e6;
#define FIGURES(name) "," name "Min NUMERIC," name "Max NUMERIC," name "Avg NUMERIC"
    static const char sql_columns[] =
        "deviceId INTEGER,timestampNs INTEGER" FIGURES("txPost") FIGURES("txNonpost") FIGURES("txCpl")
            FIGURES("txNonpostLatency") FIGURES("rxPost") FIGURES("rxNonpost") FIGURES("rxCpl");
    add_sampler(catalog,
                &(struct sampler_view){
                    SAMPLED_PCIE, "pcie", {"PCIe", {23, COUNTED}}, counters, "PCIE", sql_columns, columns});
    add_sampler_report(catalog, SAMPLED_PCIE, "pcie.data", "pcie", "Device_id,Mode,Min,Max,Avg", pcie_report);
}

static void hccs_report(const struct range *range, struct row *row)
{
    const struct series *hccs = range->data;
    for (size_t i = 0; i < hccs->width; i++) {
        struct summary summary = series_summary(hccs, 0, hccs->count, i);
        row_emit(row, cell_integer(range->device->id), cell_text(i ? "Rx (MB/s)" : "Tx (MB/s)"),
                 cell_real(summary.most), cell_real(summary.least), cell_real(summary.mean));
    }
}

static void view_hccs(struct catalog *catalog)
{
    static const struct counter counters[] = {
        {"Tx", {{"Tx(MB/s)", 0, .decimals = 3}}}, {"Rx", {{"Rx(MB/s)", 1, .decimals = 3}}}, {0}};
    struct column *columns = plain_columns(catalog, 2);
    columns[2].reading.scale = columns[3].reading.scale = MEGABYTE;
    add_sampler(catalog, &(struct sampler_view){
                             SAMPLED_HCCS,
                             "hccs",
                             {"HCCS", {20, COUNTED}},
                             counters,
                             "HCCS",
                             "deviceId INTEGER,timestampNs INTEGER,txThroughput NUMERIC,rxThroughput NUMERIC",
                             columns});
    add_sampler_report(catalog, SAMPLED_HCCS, "hccs.data", "hccs", "Device_id,Mode,Max,Min,Average",
                       hccs_report);
}

/* How far a counter has come, through any restarts. */
static double growth(const struct series *port, size_t from, size_t to, size_t value)
{
    double sum = 0;
    for (size_t i = from + 1; i < to; i++)
        sum += MAX(series_at(port, i)->values[value] - series_at(port, i - 1)->values[value], 0);
    return sum;
}

static void port_report(const struct range *range, struct row *row)
{
    struct series ports = grouped_by_key(range->data);
    for (size_t from = 0, to = 0; from < ports.count; from = to) {
        to = series_key_end(&ports, from);
        const struct sample *first = series_at(&ports, from);
        double speed = first->values[PORT_SPEED];
        row_add(row, cell_integer(range->device->id));
        row_add(row, cell_time(first->time));
        row_add(row, cell_real(speed));
        for (size_t way = PORT_RX; way < PORT_WIDTH; way += PORT_VALUES) {
            double bits = series_summary(&ports, from, to, way + PORT_BYTE_RATE).mean * 8;
            double packets = MAX(growth(&ports, from, to, way + PORT_PACKETS), 1);
            row_add(row, cell_real(speed > 0 ? 100 * bits / (speed * MEGABYTE) : 0));
            row_add(row, cell_real(series_summary(&ports, from, to, way + PORT_PACKET_RATE).mean));
            row_add(row, cell_real(100 * growth(&ports, from, to, way + PORT_ERRORS) / packets));
            row_add(row, cell_real(100 * growth(&ports, from, to, way + PORT_DROPPED) / packets));
        }
        row_emit(row, cell_integer(first->key));
    }
    series_free(&ports);
}

static void view_ports(struct catalog *catalog, struct sampler_view view, const char *stream)
{
    /* clang-format off */
#define PORT_COUNTER(way, at) \
    {"Port #/" way, {{way " Bandwidth Efficiency", (at) + PORT_LOAD, .decimals = 3}, \
                     {way " Packets", (at) + PORT_PACKET_RATE, .decimals = 3}, \
                     {way " Error Rate", (at) + PORT_ERROR_SHARE, .decimals = 8}, \
                     {way " Dropped Rate", (at) + PORT_DROPPED_SHARE, .decimals = 8}}}
#define PORT_COLUMNS(at) \
    VALUE_COLUMN((at) + PORT_PACKET_RATE, .decimals = 3), VALUE_COLUMN((at) + PORT_BYTE_RATE, .decimals = 3), \
    VALUE_COLUMN((at) + PORT_PACKETS, .decimals = 0), VALUE_COLUMN((at) + PORT_BYTES, .decimals = 0), \
    VALUE_COLUMN((at) + PORT_ERRORS, .decimals = 0), VALUE_COLUMN((at) + PORT_DROPPED, .decimals = 0)
    /* clang-format on */
    static const struct counter counters[] = {PORT_COUNTER("Rx", PORT_RX), PORT_COUNTER("Tx", PORT_TX), {0}};
    static const struct column columns[] = {
        {.kind = COLUMN_DEVICE},
        {.kind = COLUMN_TIME},
        VALUE_COLUMN(PORT_SPEED, .scale = MEGABYTE),
        PORT_COLUMNS(PORT_RX),
        PORT_COLUMNS(PORT_TX),
        {.kind = COLUMN_KEY},
        {0},
    };
    view.counters = counters;
    view.columns = columns;
    view.sql_columns =
        "deviceId INTEGER,timestampNs INTEGER,bandwidth INTEGER,rxPacketRate NUMERIC,"
        "rxByteRate NUMERIC,rxPackets INTEGER,rxBytes INTEGER,rxErrors INTEGER,rxDropped INTEGER,"
        "txPacketRate NUMERIC,txByteRate NUMERIC,txPackets INTEGER,txBytes INTEGER,"
        "txErrors INTEGER,txDropped INTEGER,funcId INTEGER";
    add_sampler(catalog, &view);
    add_sampler_report(
        catalog, view.kind, stream, view.topic,
        "Device_id,Timestamp(us),Bandwidth(MB/s),Rx Bandwidth efficiency(%),rxPacket/s,"
        "rxError rate(%),rxDropped rate(%),Tx Bandwidth efficiency(%),txPacket/s,txError rate(%),"
        "txDropped rate(%),funcId",
        port_report);
}

static void view_netdev(struct catalog *catalog)
{
    struct column *columns = plain_columns(catalog, NETDEV_WIDTH);
    for (size_t i = 0; i < NETDEV_WIDTH; i++)
        columns[2 + i].reading.decimals = 3;
    add_sampler(catalog,
                &(struct sampler_view){
                    SAMPLED_NETDEV, .title = "NETDEV_STATS", .columns = columns,
                    .sql_columns =
                        "deviceId INTEGER,timestampNs INTEGER,macTxPfcPkt INTEGER,macRxPfcPkt INTEGER,"
                        "macTxByte INTEGER,macTxBandwidth NUMERIC,macRxByte INTEGER,macRxBandwidth NUMERIC,"
                        "macTxBadByte INTEGER,macRxBadByte INTEGER,roceTxPkt INTEGER,roceRxPkt INTEGER,"
                        "roceTxErrPkt INTEGER,roceRxErrPkt INTEGER,roceTxCnpPkt INTEGER,roceRxCnpPkt INTEGER,"
                        "roceNewPktRty INTEGER,nicTxByte INTEGER,nicTxBandwidth NUMERIC,nicRxByte INTEGER,"
                        "nicRxBandwidth NUMERIC"});
}

static void dvpp_report(const struct range *range, struct row *row)
{
    static const char *const types[] = {"VDEC", "JPEGD", "PNGD", "JPEGE", "VPC", "VENC", "SCD"};
    struct series engines = grouped_by_key(range->data);
    for (size_t from = 0, to = 0; from < engines.count; from = to) {
        to = series_key_end(&engines, from);
        const double *last = series_at(&engines, to - 1)->values;
        size_t type = (size_t)last[DVPP_TYPE];
        row_emit(row, cell_integer(range->device->id), cell_integer((int64_t)last[DVPP_UNIT]),
                 type < COUNT_OF(types) ? cell_text(types[type]) : cell_unsigned(type),
                 cell_integer((int64_t)last[DVPP_ENGINE]), cell_real(growth(&engines, from, to, DVPP_TIME)),
                 cell_real(growth(&engines, from, to, DVPP_FRAMES)), cell_real(last[DVPP_PERCENT]));
    }
    series_free(&engines);
}

void view_link_traffic(struct catalog *catalog)
{
    view_pcie(catalog);
    view_hccs(catalog);
    view_ports(catalog, (struct sampler_view){SAMPLED_NIC, "nic", {"NIC", {21, COUNTED}}, .title = "NIC"},
               "nic.data");
    view_ports(catalog, (struct sampler_view){SAMPLED_ROCE, "roce", {"RoCE", {22, COUNTED}}, .title = "ROCE"},
               "roce.data");
    view_netdev(catalog);
    add_sampler_report(catalog, SAMPLED_DVPP, "dvpp.data", "dvpp",
                       "Device_id,Dvpp Id,Engine Type,Engine ID,All Time(us),All Frame,All Utilization(%)",
                       dvpp_report);
}
