#include "driver/core_clock.h"

#include "driver/hardware.h"
#include "format/serial_records.h"

#include <string.h>

static void log_value(struct channel *channel, enum lpm_kind kind, uint64_t time, uint32_t value)
{
    struct lpm_record record = {.count = 1, .kind = kind, .entries = {{.time = time, .value = value}}};
    channel_write(channel, &record, sizeof record);
}

void core_clock_log(struct channel *channel, uint32_t device)
{
    enum { CORE_MV = 850, BUS_MV = 800 };
    uint64_t now = cairn_sim_now(device);
    log_value(channel, LPM_FREQUENCY, now, cairn_sim_card()->core_mhz);
    const char *stream = cairn_sim_chip()->core_clock_stream;
    if (!stream || strcmp(stream, "lpmInfoConv") != 0)
        return;
    /* The voltages were set a second ago, before collection began. */
    uint64_t earlier = now - UINT64_C(1000) * cairn_sim_chip()->counter_khz;
    log_value(channel, LPM_CORE_VOLTAGE, earlier, CORE_MV);
    log_value(channel, LPM_BUS_VOLTAGE, earlier, BUS_MV);
}

void sample_die_clock(const struct sim_sample *sample, uint32_t die)
{
    struct low_power_record record = {
        .head = {.func = SERIAL_LOW_POWER, .sqe_type = die, .magic = STARS_MAGIC},
        .time = sample->ticks,
        .core_mhz = cairn_sim_card()->core_mhz};
    channel_write(sample->channel, &record, sizeof record);
}
