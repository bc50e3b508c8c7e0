/* The cards that can be simulated, and what the driver tells of them. */
#include "driver/card.h"

#include "driver/clock.h"
#include "driver/hwts.h"
#include "driver/stars.h"
#include "driver/wide_stars.h"
#include "format/driver_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { API_VERSION = 0x072418, ENVIRONMENT_ASIC = 3, CORTEX_A55 = 0x41D05 };

static const struct sim_card cards[] = {
    {
        .name = "a2",
        .soc = "Ascend910B3",
        .platform = 5,
        .devices = 8,
        .cube_cores = 20,
        .vector_cores = 40,
        .core_mhz = 1650,
        .ai_cpus = 6,
        .control_cpus = 1,
        .memory_bytes = UINT64_C(64) << 30,
        .memory_gb_per_s = 1600,
        .link_gb_per_s = 25,
        .expanded_ids = true,
        .log_task = stars_log_task,
    },
    {
        .name = "a3",
        .two_dies = true,
        .soc = "Ascend910_9382",
        .platform = 5,
        .devices = 8,
        .cube_cores = 24,
        .vector_cores = 48,
        .core_mhz = 1800,
        .ai_cpus = 6,
        .control_cpus = 1,
        .memory_bytes = UINT64_C(64) << 30,
        .memory_gb_per_s = 1600,
        .link_gb_per_s = 25,
        .expanded_ids = true,
        .log_task = stars_log_task,
    },
    {
        .name = "950",
        .error_form = ERRORS_950,
        .soc = "Ascend950PR_9579",
        .platform = 15,
        .devices = 8,
        .cube_cores = 28,
        .vector_cores = 56,
        .core_mhz = 1650,
        .ai_cpus = 6,
        .control_cpus = 1,
        .memory_bytes = UINT64_C(128) << 30,
        .memory_gb_per_s = 1600,
        .link_gb_per_s = 25,
        .log_task = wide_stars_log_task,
    },
    {
        .name = "310b",
        .lacks_stream_capture = true,
        .soc = "Ascend310B1",
        .platform = 7,
        .devices = 1,
        .cube_cores = 1,
        .vector_cores = 1,
        .core_mhz = 1250,
        .ai_cpus = 1,
        .control_cpus = 3,
        .scheduler_cpus = 1,
        .memory_bytes = UINT64_C(12) << 30,
        .memory_gb_per_s = 50,
        .link_gb_per_s = 12,
        .log_task = stars_log_task,
    },
    {
        .name = "310",
        .error_form = ERRORS_910,
        .lacks_stream_capture = true,
        .soc = "Ascend310",
        .platform = 0,
        .devices = 4,
        .cube_cores = 2,
        .vector_cores = 0,
        .core_mhz = 680,
        .ai_cpus = 4,
        .control_cpus = 4,
        .scheduler_cpus = 1,
        .memory_bytes = UINT64_C(8) << 30,
        .memory_gb_per_s = 50,
        .link_gb_per_s = 3,
        .log_task = timeline_log_task,
    },
    {
        .name = "310p",
        .error_form = ERRORS_910,
        .soc = "Ascend310P3",
        .platform = 4,
        .devices = 2,
        .cube_cores = 8,
        .vector_cores = 7,
        .core_mhz = 1080,
        .ai_cpus = 7,
        .control_cpus = 1,
        .scheduler_cpus = 1,
        .memory_bytes = UINT64_C(24) << 30,
        .memory_gb_per_s = 200,
        .link_gb_per_s = 25,
        .log_task = hwts_log_task,
    },
    {
        .name = "910",
        .error_form = ERRORS_910,
        .lacks_stream_capture = true,
        .soc = "Ascend910A",
        .platform = 1,
        .devices = 8,
        .cube_cores = 32,
        .vector_cores = 0,
        .core_mhz = 1000,
        .ai_cpus = 14,
        .control_cpus = 2,
        .scheduler_cpus = 1,
        .memory_bytes = UINT64_C(32) << 30,
        .memory_gb_per_s = 1200,
        .link_gb_per_s = 25,
        .log_task = hwts_log_task,
    },
};

enum { CARD_COUNT = sizeof cards / sizeof *cards };

static const struct sim_card no_card = {.name = "none", .soc = ""};
static const struct sim_card *card = &no_card;
static const struct chip *chip;

__attribute__((constructor)) static void choose_card(void)
{
    const char *name = getenv("CAIRN_SIM_CHIP");
    if (!name || !*name)
        name = cards[0].name;
    for (size_t i = 0; i < CARD_COUNT; i++) {
        if (strcasecmp(name, cards[i].name) == 0) {
            card = &cards[i];
            chip = chip_find(card->platform);
            return;
        }
    }
    (void)fprintf(stderr, "cairn simulator: no devices, since CAIRN_SIM_CHIP=%s is not one of:", name);
    for (size_t i = 0; i < CARD_COUNT; i++)
        (void)fprintf(stderr, " %s", cards[i].name);
    (void)fputc('\n', stderr);
}

const struct sim_card *cairn_sim_card(void)
{
    return card;
}

const struct chip *cairn_sim_chip(void)
{
    return chip;
}

bool card_has_device(uint32_t device)
{
    return device < card->devices;
}

const char *cairn_simulated_chip(void)
{
    return card->name;
}

int drvGetPlatformInfo(uint32_t *side)
{
    if (!side)
        return DRIVER_BAD_VALUE;
    *side = getenv("CAIRN_SIM_BOARD") ? SIDE_DEVICE : SIDE_HOST;
    return DRIVER_OK;
}

int drvGetDevNum(uint32_t *count)
{
    if (!count)
        return DRIVER_BAD_VALUE;
    *count = card->devices;
    return DRIVER_OK;
}

int drvGetDevIDs(uint32_t *devices, uint32_t capacity)
{
    if (!devices || capacity < card->devices)
        return DRIVER_BAD_VALUE;
    for (uint32_t i = 0; i < card->devices; i++)
        devices[i] = i;
    return DRIVER_OK;
}

int halGetAPIVersion(int *version)
{
    if (!version)
        return DRIVER_BAD_VALUE;
    *version = API_VERSION;
    return DRIVER_OK;
}

enum { UNKNOWN = -1 };

static int64_t system_info(uint32_t device, int32_t info)
{
    switch (info) {
    case INFO_ENVIRONMENT:
        return ENVIRONMENT_ASIC;
    case INFO_VERSION:
        return card->platform << 8;
    case INFO_COUNTER:
        return (int64_t)cairn_sim_now(device);
    case INFO_MONOTONIC_NS:
        return (int64_t)cairn_sim_ticks_to_ns(cairn_sim_now(device));
    case INFO_HOST_COUNTER_KHZ:
        return host_counter_khz() ? (int64_t)host_counter_khz() : UNKNOWN;
    case INFO_DEVICE_COUNTER_KHZ:
        return chip->counter_khz;
    default:
        return UNKNOWN;
    }
}

/* A kind of core: `count` of them, numbered from `first`. */
struct cores {
    uint32_t count, first, id;
};

static int64_t core_info(struct cores cores, int32_t info)
{
    switch (info) {
    case INFO_CORE_COUNT:
        return cores.count;
    case INFO_CORE_MHZ:
        return card->core_mhz;
    case INFO_OCCUPIED_CORES:
        return ((INT64_C(1) << cores.count) - 1) << cores.first;
    case INFO_ID:
        return cores.id;
    case INFO_LITTLE_ENDIAN:
        return 1;
    default:
        return UNKNOWN;
    }
}

static int64_t device_info(uint32_t device, int32_t module, int32_t info)
{
    switch (module) {
    case DRIVER_SYSTEM:
        return system_info(device, info);
    case DRIVER_CUBE:
        return core_info((struct cores){.count = card->cube_cores}, info);
    case DRIVER_VECTOR:
        return core_info((struct cores){.count = card->vector_cores}, info);
    case DRIVER_AI_CPU:
        return core_info((struct cores){card->ai_cpus, card->control_cpus, card->control_cpus}, info);
    case DRIVER_CONTROL_CPU:
        return core_info((struct cores){.count = card->control_cpus, .id = CORTEX_A55}, info);
    case DRIVER_SCHEDULER_CPU:
        return core_info((struct cores){.count = card->scheduler_cpus}, info);
    default:
        return UNKNOWN;
    }
}

int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value)
{
    if (!card_has_device(device))
        return DRIVER_BAD_DEVICE;
    if (!value)
        return DRIVER_BAD_VALUE;
    int64_t answer = device_info(device, module, info);
    if (answer == UNKNOWN)
        return DRIVER_UNSUPPORTED;
    *value = answer;
    return DRIVER_OK;
}
