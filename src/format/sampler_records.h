/* What the device's system samplers write. No capture from a card has confirmed these: they follow the
 * readers in Ascend/msprof's msparser/hardware and profiling_bean/stars. Where a layout has a `_v2`,
 * info.json's version chooses it; its times are epoch ns. */
#pragma once

#include "format/device_records.h"

enum direction { READING, WRITING, DIRECTIONS };

enum { HBM_BYTES_PER_COUNT = 32, LLC_LINE_BYTES = 64 };

/* hbm.data and llc.data: how often an event occurred in one unit since the last record. For HBM the event is
 * a direction. */
struct PACKED event_count_record {
    uint64_t us_since_start, count;
    uint32_t event, unit;
};

struct PACKED hbm_record_v2 {
    uint32_t unused[2], event, unit;
    uint64_t count, time;
};

struct PACKED llc_record_v2 {
    uint32_t unused, count, event, unit;
    uint64_t time;
};

/* The cache's events for a direction: two of traffic, four of hits and two of accesses. */
enum { LLC_EVENTS = 8 };
static const uint8_t llc_events[DIRECTIONS][LLC_EVENTS] = {{0x00, 0x01, 0x02, 0x13, 0x22, 0x36, 0x20, 0x34},
                                                           {0x00, 0x01, 0x03, 0x14, 0x23, 0x37, 0x21, 0x35}};

#define ALL_MASTERS UINT32_MAX

/* ddr.data: transfers of the bus's width. */
struct PACKED ddr_record {
    uint32_t us_since_start, count, direction, controller;
    uint32_t master; /* A record for one master repeats a part of that for ALL_MASTERS. */
};

enum pcie_measure {
    PCIE_TX_POSTED,
    PCIE_TX_NONPOSTED,
    PCIE_TX_COMPLETION,
    PCIE_TX_LATENCY, /* In ns. The others are bytes per microsecond. */
    PCIE_RX_POSTED,
    PCIE_RX_NONPOSTED,
    PCIE_RX_COMPLETION,
    PCIE_MEASURES,
};
enum { PCIE_MIN, PCIE_MAX, PCIE_MEAN, PCIE_FIGURES };
enum { PCIE_NO_MIN = 0xFFFFF }; /* What a minimum starts from. */

/* pcie.data. The time is the device's monotonic clock. */
struct PACKED pcie_record {
    uint64_t time;
    uint32_t device, figures[PCIE_MEASURES][PCIE_FIGURES];
};

enum { QOS_FLOWS = 10 };

/* qos.data: MB/s of each flow that sample.json's qosEvents names. Times from here on are counts. */
struct PACKED qos_record {
    uint32_t unused[4];
    uint64_t time;
    uint32_t flows[QOS_FLOWS];
};

enum soc_func { SOC_QOS = 24, SOC_SIO, SOC_ACCELERATOR, SOC_CHIP_LINK, SOC_BANDWIDTH, SOC_POWER };
enum { LINK_PCIE = 34, LINK_PA = 63 }; /* The sqe_type of SOC_CHIP_LINK. */
enum { SIO_CHANNELS = 4 };             /* Request, response, snoop and data. */

/* stars_soc_profile.data. Where a `wide` layout is used, and for QoS, the head's sqe_type is the die. */
struct PACKED soc_record {
    struct stars_head head;
    uint64_t time;
    union {
        struct PACKED {
            uint16_t unused0, unit;
            uint32_t unused1[3];
            union {
                struct PACKED {
                    uint64_t write_bandwidth, read_bandwidth, write_outstanding, read_outstanding;
                } accelerator;
                struct PACKED {
                    /* As the vendor's outputs name them. Its decoder names them the other way round. */
                    uint16_t l2_buffer : 3;
                    uint16_t mata : 8;
                } level;
                uint64_t link[2];               /* PA: received and sent. PCIe: written and read. */
                uint32_t sio[2 * SIO_CHANNELS]; /* Bytes received, then sent. */
            };
        };
        struct PACKED {
            uint32_t unused[3], received[SIO_CHANNELS], gap, sent[SIO_CHANNELS];
        } wide_sio;
        uint64_t wide_link[2]; /* PCIe: written and read. All ones is no value. */
        struct PACKED {
            uint32_t unused[4], flows[QOS_FLOWS - 2];
        } qos;
    };
};

static_assert(sizeof(struct event_count_record) == 24, "hbm.data and llc.data");
static_assert(sizeof(struct hbm_record_v2) == 32, "hbm.data");
static_assert(sizeof(struct llc_record_v2) == 24, "llc.data");
static_assert(sizeof(struct ddr_record) == 20, "ddr.data");
static_assert(sizeof(struct pcie_record) == 96, "pcie.data");
static_assert(sizeof(struct qos_record) == 64, "qos.data");
static_assert(sizeof(struct soc_record) == 64, "stars_soc_profile.data");
