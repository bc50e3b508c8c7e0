#include "driver/core_clock.h"

#include "driver/hardware.h"
#include "format/device_records.h"

void core_clock_log(struct channel *channel, uint32_t device)
{
    struct lpm_record record = {
        .count = 1,
        .kind = LPM_FREQUENCY,
        .entries = {{.time = cairn_sim_now(device), .value = cairn_sim_card()->core_mhz}},
    };
    channel_write(channel, &record, sizeof record);
}
