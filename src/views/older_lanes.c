/* The vendor's older exporter has fixed numbers for a few lanes, and counts the others as it comes to them.
 */
#include "model/samplers.h"
#include "views/timeline.h"

static bool has_memory_use(const struct device *device)
{
    return side_bytes(device->side, "npu_mem.data") || side_bytes(device->side, "npu_mem.app");
}

static bool has_core_samples(const struct device *device)
{
    return device->core_samples != NULL;
}

static bool has_chip_links(const struct device *device)
{
    return sampled(device, SAMPLED_PA_LINK)->count || sampled(device, SAMPLED_PCIE_LINK)->count;
}

/* In its order. Any other lane comes after these. */
static const struct counted_lane {
    const char *title;
    enum sampled kind;                             /* It is drawn when these samples exist, */
    bool (*is_drawn)(const struct device *device); /* unless this decides. */
} order[] = {
    {"HBM", .kind = SAMPLED_HBM},
    {"DDR", .kind = SAMPLED_DDR},
    {"PCIe", .kind = SAMPLED_PCIE},
    {"HCCS", .kind = SAMPLED_HCCS},
    {"NIC", .kind = SAMPLED_NIC},
    {"RoCE", .kind = SAMPLED_ROCE},
    {"LLC", .kind = SAMPLED_LLC},
    {"LLC of AI CPU", .kind = SAMPLED_LLC_OWNERS},
    {"LLC of Ctrl CPU", .kind = SAMPLED_LLC_OWNERS},
    {"LLC Bandwidth", .kind = SAMPLED_LLC_BANDWIDTH},
    {"NPU MEM", .is_drawn = has_memory_use},
    {"AI Core Utilization", .is_drawn = has_core_samples},
    {"Stars Soc Info", .kind = SAMPLED_SOC_LEVELS},
    {"Stars Chip Trans", .is_drawn = has_chip_links},
    {"Acc PMU", .kind = SAMPLED_BUSIEST},
    {"SIO", .kind = SAMPLED_SIO},
    {"QoS", .kind = SAMPLED_QOS},
};

uint32_t counted_lanes_before(const struct lane *lane, const struct device *device)
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(order) && strcmp(order[i].title, lane->title) != 0; i++)
        count += order[i].is_drawn ? order[i].is_drawn(device) : sampled(device, order[i].kind)->count > 0;
    return count;
}

uint32_t counted_lanes_of_earlier_devices(const struct profile *profile, const struct device *device)
{
    uint32_t count = 0;
    vec_each (earlier, &profile->devices) {
        if (strcmp(earlier->side->name, device->side->name) <= 0) /* It takes directories from Z to A. */
            continue;
        bool has_overlap =
            earlier->overlap[OVERLAP_COMPUTING].count || earlier->overlap[OVERLAP_COMMUNICATION].count;
        count += counted_lanes_before(&(struct lane){.title = ""}, earlier) + has_overlap;
    }
    return count;
}
