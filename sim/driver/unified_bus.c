#include "driver/unified_bus.h"

#include "driver/hardware.h"
#include "format/fabric_records.h"

void sample_unified_bus(const struct sim_sample *sample)
{
    enum { PORTS = 2 };
    double most = 1000.0 * cairn_sim_card()->link_gb_per_s;
    for (uint32_t port = 0; port < PORTS; port++) {
        struct ub_record record = {
            .port = port,
            .us = sample->since_start_ns / 1000,
            .received_mb_per_s = (uint64_t)(most * sample_load(sample, 2 * port)),
            .sent_mb_per_s = (uint64_t)(most * sample_load(sample, 2 * port + 1)),
        };
        channel_write(sample->channel, &record, sizeof record);
    }
}
