#include "driver/memory_use.h"

#include "driver/clock.h"
#include "driver/hardware.h"
#include "format/chip_sources.h"
#include "format/driver_abi.h"
#include "format/memory_records.h"
#include "format/profiler_abi.h"

#include <stdatomic.h>

/* What the runtime holds for its queues, and what the device's own system takes. */
enum { RUNTIME_BYTES = 32 << 20, SYSTEM_BYTES = 256 << 20 };

static _Atomic uint64_t allocated[SIM_DEVICE_LIMIT];

void cairn_sim_set_allocated(uint32_t device, uint64_t bytes)
{
    allocated[device] = bytes;
}

void start_memory_sampler(struct channel *channel, uint32_t device)
{
    (void)device;
    const struct memory_use_config *config = channel_config(channel);
    channel_set_period(channel, config->period_ms * UINT64_C(1000000));
}

static void write_use(const struct sim_sample *sample, enum memory_user user, uint64_t others)
{
    uint64_t us = sample->since_start_ns / 1000, bytes = allocated[sample->device] + RUNTIME_BYTES + others;
    bool has_hbm = chip_has(cairn_sim_chip(), HAS_HBM);
    struct npu_memory_record record = {(uint32_t)us, user, us, has_hbm ? 0 : bytes, has_hbm ? bytes : 0};
    channel_write(sample->channel, &record, sizeof record);
}

void sample_application_memory(const struct sim_sample *sample)
{
    write_use(sample, USER_APPLICATION, 0);
}

void sample_device_memory(const struct sim_sample *sample)
{
    write_use(sample, USER_DEVICE, SYSTEM_BYTES);
}

void sample_module_memory(const struct sim_sample *sample)
{
    uint64_t time = host_count_at(sample->device, sample->ticks);
    struct module_memory_record records[] = {
        {.module = MODULE_RUNTIME, .time = time, .size = RUNTIME_BYTES},
        {.module = MODULE_APP, .time = time, .size = allocated[sample->device]},
    };
    channel_write(sample->channel, records, sizeof records);
}
