/* What a device's system samplers measured. Rates are in MB/s, of 2^20 bytes. Their arithmetic keeps the
 * vendor's order and roundings, because the database cuts them to whole bytes, where the last bit shows. */
#pragma once

#include "format/sampler_records.h"
#include "model/profile.h"
#include "model/series.h"

#define MEGABYTE 1048576.0

/* Each is in order of time. After each name: the key, then the values. */
enum sampled {
    SAMPLED_HBM,           /* Stack; a rate for each direction. */
    SAMPLED_DDR,           /* A rate for each direction. */
    SAMPLED_LLC,           /* Slice; enum llc_value. */
    SAMPLED_LLC_LINES,     /* 310: for each direction, enum llc_count. */
    SAMPLED_LLC_BANDWIDTH, /* 310: for each direction, enum llc_rate. */
    SAMPLED_LLC_OWNERS,    /* 310: the lines that each CPU holds. */
    SAMPLED_PCIE,          /* As in the record, and PCIE_RX_LATENCY. */
    SAMPLED_HCCS,          /* Rates sent and received. */
    SAMPLED_NIC,           /* Port; enum port_value. */
    SAMPLED_ROCE,
    SAMPLED_NETDEV,      /* The columns of NETDEV_STATS. */
    SAMPLED_DVPP,        /* Engine; enum dvpp_value. */
    SAMPLED_QOS,         /* Die, or NONE; a rate for each flow. */
    SAMPLED_SIO,         /* Die; rates received, then sent. */
    SAMPLED_ACCELERATOR, /* Accelerator; levels of bandwidth read and written, then of outstanding requests.
                          */
    SAMPLED_BUSIEST,     /* The highest of those at each time. */
    SAMPLED_SOC_LEVELS,  /* Levels of the L2 buffer and of the memory agent. */
    SAMPLED_PA_LINK,     /* Link or die, here and in the next; the record's two values. */
    SAMPLED_PCIE_LINK,
    SAMPLED_KINDS,
};

enum { PCIE_RX_LATENCY = PCIE_MEASURES * PCIE_FIGURES }; /* The timeline has it, and it is always 0. */

enum llc_value { LLC_HIT_RATE, LLC_THROUGHPUT };
enum llc_count { LLC_ALLOCATING, LLC_OTHER, LLC_HITS, LLC_COUNTS };
enum llc_rate { LLC_BANDWIDTH, LLC_HIT_PERCENT, LLC_HIT_BANDWIDTH, LLC_RATES };
enum { LLC_OWNERS = 8 };

/* A port's speed in Mbit/s, then these for receiving and for sending. */
enum port_value {
    PORT_PACKET_RATE,
    PORT_BYTE_RATE,
    PORT_PACKETS, /* This and the next three have counted since the port came up. */
    PORT_BYTES,
    PORT_ERRORS,
    PORT_DROPPED,
    PORT_LOAD, /* From here on they are fractions, and NAN while the port is down. */
    PORT_ERROR_SHARE,
    PORT_DROPPED_SHARE,
    PORT_VALUES,
};
enum { PORT_SPEED, PORT_RX, PORT_TX = PORT_RX + PORT_VALUES, PORT_WIDTH = PORT_TX + PORT_VALUES };

enum { NETDEV_COUNTERS = 15, NETDEV_WIDTH = NETDEV_COUNTERS + 4 };

enum dvpp_value { DVPP_UNIT, DVPP_TYPE, DVPP_ENGINE, DVPP_TIME, DVPP_FRAMES, DVPP_PERCENT, DVPP_WIDTH };

struct samplers_of_device {
    struct series series[SAMPLED_KINDS];
};

/* Empty if the device has none. */
const struct series *sampled(const struct device *device, enum sampled kind);

/* Which the cache counted: "read", "write", or on 310 "bandwidth" or "capacity". */
static inline const char *llc_mode(const struct device *device)
{
    return meta_text(device->side->sample, "llc_profiling");
}

/* Takes a 64-byte record of the scheduler's, and returns false if it is no sample that is known. */
bool keep_soc_sample(struct device *device, const void *raw);
