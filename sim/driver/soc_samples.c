/* The scheduler's samplers, which share a channel. All that are on write at the shortest of their periods. */
#include "driver/core_clock.h"
#include "driver/hardware.h"
#include "driver/system.h"
#include "format/driver_abi.h"
#include "format/sampler_records.h"

#include <sys/param.h>

enum { ACCELERATORS = 2, DIES = 2 };

static bool is_wide(void)
{
    return cairn_sim_chip()->dialect == DIALECT_WIDE_STARS;
}

void start_soc_samples(struct channel *channel, uint32_t device)
{
    (void)device;
    const struct soc_profile_config *config = channel_config(channel);
    uint64_t on_chip = config->on_chip.period, links = config->between_chips.period;
    uint64_t period = on_chip && links ? MIN(on_chip, links) : MAX(on_chip, links);
    channel_set_period(channel, period * (is_wide() ? 1000 : 1000000));
}

static uint32_t level(const struct sim_sample *sample, uint32_t source, uint32_t highest)
{
    return (uint32_t)(sample_load(sample, source) * highest);
}

static void write_record(const struct sim_sample *sample, struct soc_record *record, enum soc_func func,
                         uint32_t type)
{
    record->head =
        (struct stars_head){func, channel_record_count(sample->channel) % 16, type, .magic = STARS_MAGIC};
    record->time = sample->ticks;
    channel_write(sample->channel, record, sizeof *record);
}

static void write_levels(const struct sim_sample *sample)
{
    for (uint32_t i = 0; i < ACCELERATORS; i++) {
        struct soc_record record = {.unit = i,
                                    .accelerator = {level(sample, i, 7), level(sample, i + 1, 7),
                                                    level(sample, i + 2, 7), level(sample, i + 3, 7)}};
        write_record(sample, &record, SOC_ACCELERATOR, 0);
    }
    write_record(sample, &(struct soc_record){.level = {level(sample, 0, 7), level(sample, 1, 255)}},
                 SOC_BANDWIDTH, 0);
}

static void write_die_links(const struct sim_sample *sample, uint32_t die)
{
    struct soc_record record = {.unit = is_wide() ? 0 : die};
    for (uint32_t i = 0; i < SIO_CHANNELS; i++) {
        uint32_t received = level(sample, die + i, 1 << 16),
                 sent = level(sample, die + i + SIO_CHANNELS, 1 << 16);
        if (is_wide()) {
            record.wide_sio.received[i] = received;
            record.wide_sio.sent[i] = sent;
        } else {
            record.sio[i] = received;
            record.sio[SIO_CHANNELS + i] = sent;
        }
    }
    write_record(sample, &record, SOC_SIO, is_wide() ? 2 + die : 0);
}

static void write_chip_links(const struct sim_sample *sample, uint32_t i)
{
    uint32_t first = level(sample, i, 1000), second = level(sample, i + 2, 1000);
    if (is_wide())
        write_record(sample, &(struct soc_record){.wide_link = {first, second}}, SOC_CHIP_LINK, i);
    else
        write_record(sample, &(struct soc_record){.link = {first, second}}, SOC_CHIP_LINK,
                     i ? LINK_PCIE : LINK_PA);
}

void sample_soc(const struct sim_sample *sample)
{
    const struct soc_profile_config *config = channel_config(sample->channel);
    if (config->on_chip.is_on)
        write_levels(sample);
    for (uint32_t die = 0; die < DIES; die++) {
        if (config->between_dies.is_on)
            write_die_links(sample, die);
        if (config->between_chips.is_on)
            write_chip_links(sample, die);
        if (config->power.is_on && has_serials(cairn_sim_chip()))
            sample_die_clock(sample, die);
    }
}
