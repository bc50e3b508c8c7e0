#include "driver/system.h"

#include "driver/hardware.h"
#include "format/driver_abi.h"
#include "format/sampler_records.h"

#include <inttypes.h>

enum { HBM_STACKS = 4, DDR_CONTROLLERS = 2, PORT_MBIT = 200000, PACKET_BYTES = 4000, DVPP_TYPES = 5 };

/* What a source moves in one period, if it can move `gb_per_s`. */
static uint64_t bytes_moved(const struct sim_sample *sample, uint32_t source, double gb_per_s)
{
    return (uint64_t)(sample_load(sample, source) * gb_per_s * (double)sample->period_ns);
}

static void write_count(const struct sim_sample *sample, uint64_t count, uint32_t event, uint32_t unit)
{
    struct event_count_record record = {sample->since_start_ns / 1000, count, event, unit};
    channel_write(sample->channel, &record, sizeof record);
}

void sample_hbm(const struct sim_sample *sample)
{
    double share = cairn_sim_card()->memory_gb_per_s / (double)(HBM_STACKS * DIRECTIONS);
    for (uint32_t stack = 0; stack < HBM_STACKS; stack++)
        for (uint32_t way = 0; way < DIRECTIONS; way++)
            write_count(sample, bytes_moved(sample, stack * DIRECTIONS + way, share) / HBM_BYTES_PER_COUNT,
                        way, stack);
}

void sample_ddr(const struct sim_sample *sample)
{
    double share = cairn_sim_card()->memory_gb_per_s / (double)(DDR_CONTROLLERS * DIRECTIONS);
    uint32_t width = cairn_sim_chip()->wide_ddr ? 32 : 16;
    for (uint32_t i = 0; i < DDR_CONTROLLERS * DIRECTIONS; i++) {
        struct ddr_record record = {sample->since_start_ns / 1000, bytes_moved(sample, i, share) / width,
                                    i % DIRECTIONS, i / DIRECTIONS, ALL_MASTERS};
        channel_write(sample->channel, &record, sizeof record);
    }
}

void sample_llc(const struct sim_sample *sample)
{
    const struct llc_config *config = channel_config(sample->channel);
    const uint8_t *events = llc_events[config->kind == LLC_KIND_WRITE];
    for (uint32_t slice = 0; slice < cairn_sim_chip()->llc_slices; slice++) {
        uint64_t accesses = bytes_moved(sample, slice, 0.01) / LLC_LINE_BYTES + 1;
        uint64_t hits = (uint64_t)((double)accesses * sample_load(sample, slice + 3)) / 2;
        const uint64_t counts[LLC_EVENTS] = {accesses, accesses, hits, hits, hits, hits, accesses, accesses};
        for (size_t i = 0; i < LLC_EVENTS; i++)
            write_count(sample, counts[i], events[i], slice);
    }
}

void sample_pcie(const struct sim_sample *sample)
{
    struct pcie_record record = {.time = sample->monotonic_ns, .device = sample->device};
    for (uint32_t i = 0; i < PCIE_MEASURES; i++) {
        uint32_t mean = (uint32_t)(sample_load(sample, i) * cairn_sim_card()->link_gb_per_s * 40);
        record.figures[i][PCIE_MIN] = mean / 2;
        record.figures[i][PCIE_MAX] = mean * 3 / 2;
        record.figures[i][PCIE_MEAN] = mean;
    }
    channel_write(sample->channel, &record, sizeof record);
}

/* A total that grows at a steady rate, give or take part of one period's worth. */
static uint64_t total(const struct sim_sample *sample, uint32_t source, double per_ns)
{
    return (uint64_t)(per_ns * (double)sample->since_start_ns) + bytes_moved(sample, source, per_ns);
}

static void print_time(const struct sim_sample *sample)
{
    sample_print(sample, "%" PRIu64 ":%09" PRIu64, sample->monotonic_ns / NS_PER_SECOND,
                 sample->monotonic_ns % NS_PER_SECOND);
}

void sample_hccs(const struct sim_sample *sample)
{
    if (cairn_sim_chip()->dialect == DIALECT_WIDE_STARS) /* The unified bus has taken its place. */
        return;
    if (sample->index == 0)
        sample_print(sample, "timestamp tx_amount rx_amount\n");
    print_time(sample);
    sample_print(sample, " %" PRIu64 " %" PRIu64 "\n", total(sample, 0, 12), total(sample, 1, 10));
}

void sample_port(const struct sim_sample *sample)
{
    if (sample->index == 0)
        sample_print(sample, "timestamp bandwidth rxPacket/s rxByte/s rxPackets rxBytes rxErrors rxDropped "
                             "txPacket/s txByte/s txPackets txBytes txErrors txDropped funcId\n");
    print_time(sample);
    sample_print(sample, " %d", PORT_MBIT);
    for (uint64_t packets_per_s = 20000; packets_per_s <= 30000; packets_per_s += 10000) {
        uint64_t packets = sample->since_start_ns * packets_per_s / NS_PER_SECOND;
        sample_print(sample, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 0", packets_per_s,
                     packets_per_s * PACKET_BYTES, packets, packets * PACKET_BYTES);
    }
    sample_print(sample, " 0\n");
}

void sample_dvpp(const struct sim_sample *sample)
{
    const struct chip *chip = cairn_sim_chip();
    const char *unit = chip->dialect == DIALECT_TIMELINE ? "" : " 0"; /* A 310 has only one. */
    if (sample->index == 0)
        sample_print(sample,
                     "timestamp%s engine_type engine_id all_time all_frame all_utilization proc_time "
                     "proc_frame proc_utilization last_time last_frame\n",
                     *unit ? " dvpp_id" : "");
    for (uint64_t type = 0; type < DVPP_TYPES; type++) {
        uint64_t percent = 10 * (type + 1), busy_us = sample->since_start_ns / 1000 * percent / 100;
        print_time(sample);
        sample_print(sample, "%s %" PRIu64 " 0", unit, type);
        for (int part = 0; part < 2; part++) /* The engine's figures, then the process's. */
            sample_print(sample, " %" PRIu64 " %" PRIu64 " %" PRIu64 "%%", busy_us, sample->index + 1,
                         percent);
        sample_print(sample, " %" PRIu64 " 1\n", busy_us / (sample->index + 1));
    }
}
