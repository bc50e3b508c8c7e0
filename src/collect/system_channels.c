/* The channels that sample a device as a whole. */
#include "collect/channels.h"

#include "collect/clock.h"
#include "collect/driver.h"
#include "format/agent_abi.h"

#define MEMORY "memory samples"
#define NETWORK "network samples"
#define LINKS "PCIe or HCCS samples"
#define ENGINES "DVPP samples"

/* Writes a channel's settings and returns their size. */
typedef size_t configure(void *config, const struct settings *settings, const struct channel_plan *plan);

static size_t reads_and_writes(void *config, const struct settings *settings, const struct channel_plan *plan)
{
    (void)settings;
    *(struct bandwidth_config *)config =
        (struct bandwidth_config){plan->period_ms, UINT32_MAX, 2, {BANDWIDTH_READS, BANDWIDTH_WRITES}};
    return sizeof(struct bandwidth_config);
}

static size_t llc_traffic(void *config, const struct settings *settings, const struct channel_plan *plan)
{
    *(struct llc_config *)config = (struct llc_config){
        plan->period_ms, settings->values[LLC_PROFILING] == LLC_OF_WRITES ? LLC_KIND_WRITE : LLC_KIND_READ};
    return sizeof(struct llc_config);
}

static size_t memory_use(void *config, const struct settings *settings, const struct channel_plan *plan)
{
    (void)settings;
    *(struct memory_use_config *)config = (struct memory_use_config){
        .period_ms = plan->period_ms,
        .host_counter = plan->id == CHANNEL_MODULE_MEMORY && host_clock_khz(),
        .whole_device = plan->id == CHANNEL_DEVICE_MEMORY,
    };
    return sizeof(struct memory_use_config);
}

static size_t cpu_events(void *config, const struct settings *settings, const struct channel_plan *plan)
{
    (void)settings;
    *(struct scheduler_cpu_config *)config = (struct scheduler_cpu_config){plan->period_ms, 2, {0x8, 0x11}};
    return sizeof(struct scheduler_cpu_config);
}

/* clang-format off */
#define SAMPLER(id, stream, what, ...) {id, stream, RECORDS_UNMARKED, OWNER_PERIPHERAL, .gives = (what), __VA_ARGS__}
#define LINES(id, stream, what) {id, stream, RECORDS_ARE_LINES, OWNER_PERIPHERAL, .gives = (what)}
#define ENGINE(place, name) {DVPP_PROFILING, HAS_DVPP_ENGINES, SAMPLER(CHANNEL_DVPP_ENGINES + (place), "dvpp." name, ENGINES), NULL}

/* A switch's frequency is the switch after it. */
static const struct {
    enum switch_id asked_by;
    uint32_t chip_needs;
    struct channel_plan plan;
    configure *configure;
} rows[] = {
    {HARDWARE_MEM, HAS_HBM, SAMPLER(CHANNEL_HBM, "hbm.data", MEMORY), reads_and_writes},
    {HARDWARE_MEM, HAS_DDR, SAMPLER(CHANNEL_DDR, "ddr.data", MEMORY), reads_and_writes},
    {HARDWARE_MEM, HAS_LLC, SAMPLER(CHANNEL_LLC, "llc.data", MEMORY), llc_traffic},
    {HARDWARE_MEM, 0, SAMPLER(CHANNEL_APP_MEMORY, "npu_mem.app", MEMORY, .flushes = true), memory_use},
    {HARDWARE_MEM, 0, SAMPLER(CHANNEL_DEVICE_MEMORY, "npu_mem.data", MEMORY, .flushes = true), memory_use},
    {HARDWARE_MEM, 0, SAMPLER(CHANNEL_MODULE_MEMORY, "npu_module_mem.data", MEMORY, .flushes = true), memory_use},
    {CPU_PROFILING, 0, {CHANNEL_SCHEDULER_CPU, "tscpu.data", RECORDS_UNMARKED, .owner = OWNER_SCHEDULER}, cpu_events},
    {IO_PROFILING, HAS_NIC, LINES(CHANNEL_NIC, "nic.data", NETWORK), NULL},
    {IO_PROFILING, HAS_ROCE, LINES(CHANNEL_ROCE, "roce.data", NETWORK), NULL},
    {INTERCONNECTION, HAS_INTERCONNECT, SAMPLER(CHANNEL_PCIE, "pcie.data", LINKS), NULL},
    {INTERCONNECTION, HAS_INTERCONNECT, SAMPLER(CHANNEL_HCCS, "hccs.data", LINKS), NULL},
    {INTERCONNECTION, HAS_UNIFIED_BUS, SAMPLER(CHANNEL_UNIFIED_BUS, "ub.data", LINKS), NULL},
    {IO_PROFILING, HAS_UNIFIED_BUS, SAMPLER(CHANNEL_UNIFIED_BUS, "ub.data", NETWORK), NULL},
    {DVPP_PROFILING, HAS_DVPP, SAMPLER(CHANNEL_DVPP, "dvpp.data", ENGINES), NULL},
    ENGINE(0, "venc"), ENGINE(1, "jpege"), ENGINE(2, "vdec"), ENGINE(3, "jpegd"),
    ENGINE(4, "vpc"), ENGINE(5, "png"), ENGINE(6, "scd"),
};
/* clang-format on */

static void plan_soc_samples(struct channel_plans *plans)
{
    enum { ACCELERATOR_PERIOD_MS = 20 };
    const struct settings *settings = plans->settings;
    const uint32_t *values = settings->values;
    bool is_fast = chip_has(plans->chip, HAS_FAST_SAMPLING);
    uint32_t unit_us = is_fast ? 1 : 1000;
    struct soc_profile_config config = {0};
    if (values[HARDWARE_MEM]) {
        config.accelerators = (struct soc_sampler){1, ACCELERATOR_PERIOD_MS};
        config.on_chip = (struct soc_sampler){1, settings_period_us(settings, HARDWARE_MEM_FREQ) / unit_us};
        config.qos.period = config.on_chip.period;
    }
    if (values[INTERCONNECTION])
        config.between_chips = config.between_dies =
            (struct soc_sampler){1, settings_period_ms(settings, INTERCONNECTION_FREQ) * 1000 / unit_us};
    if (values[SYS_LP])
        config.power = (struct soc_sampler){1, settings_period_us(settings, SYS_LP_FREQ)};
    if (values[HARDWARE_MEM] || values[INTERCONNECTION] || values[SYS_LP])
        channels_add(plans,
                     (struct channel_plan)SAMPLER(CHANNEL_SOC_PROFILE, "stars_soc_profile.data", NULL,
                                                  .samples_system = true),
                     &config, is_fast ? sizeof config : offsetof(struct soc_profile_config, qos));
}

static bool is_planned(const struct channel_plans *plans, unsigned id)
{
    for (size_t i = 0; i < plans->count; i++)
        if (plans->items[i].id == id)
            return true;
    return false;
}

void channels_plan_system(struct channel_plans *plans)
{
    const struct settings *settings = plans->settings;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct channel_plan plan = rows[i].plan;
        if (!settings->values[rows[i].asked_by] || is_planned(plans, plan.id) ||
            (rows[i].chip_needs && !chip_has(plans->chip, rows[i].chip_needs)) ||
            (plan.id == CHANNEL_APP_MEMORY && !settings->has_application))
            continue;
        plan.period_ms = settings_period_ms(settings, rows[i].asked_by + 1);
        plan.samples_system = true;
        size_t size = rows[i].configure ? rows[i].configure(plan.config, settings, &plan) : 0;
        channels_add(plans, plan, NULL, size);
    }
    if (!driver_is_board() && (settings->values[SYS_PROFILING] || settings->values[PID_PROFILING] ||
                               settings->values[CPU_PROFILING]))
        channels_add(plans,
                     (struct channel_plan){CHANNEL_DEVICE_FILES, "adprof.data", sizeof(struct agent_packet),
                                           OWNER_PERIPHERAL, AGENT_PERIOD_MS,
                                           "samples of the device's CPUs and memory", .flushes = true,
                                           .appears_late = true, .samples_system = true},
                     NULL, 0);
    if (chip_has_stars(plans->chip))
        plan_soc_samples(plans);
}
