/* The 950's links to other chips: its unified bus (UB), and the collective communication unit (CCU) of each
 * die. The layouts follow Ascend/msprof's readers. */
#pragma once

#include "format/host_records.h"

/* ub.data */
struct PACKED ub_record {
    uint16_t unused0[2], port, unused1;
    uint64_t us; /* Since the start. */
    uint64_t received_mb_per_s, sent_mb_per_s;
    uint64_t unused2[12];
};

enum { CCU_RANKS = 16, CCU_DELAY_UNIT = 4 };

/* ccu<die>.instr: a loop that moved data, or a wait for other ranks. Times are counts, and 0 for neither. */
struct PACKED ccu_mission_record {
    uint16_t delays[CCU_RANKS]; /* Until each rank's signal, the last rank first, in CCU_DELAY_UNIT counts. */
    uint64_t wait_start;
    uint16_t wait_instruction;
    uint64_t loop_end, loop_start;
    uint16_t loop_instruction;
    uint32_t task;
};

enum { CCU_CHANNELS = 128, CCU_STATISTICS_SIZE = 2816, CCU_PACKET_BYTES = 4096 };

/* ccu<die>.stat has one of these for each channel: the counts that a packet took. */
struct PACKED ccu_channel_record {
    uint64_t time; /* 0 for a channel that is not in use. */
    uint32_t mean, least, most;
};

/* Twelve channels fill 256 bytes. The last eight come in fours, each 24 bytes into a block of 128. */
static inline uint32_t ccu_channel_offset(uint32_t channel)
{
    const uint32_t size = sizeof(struct ccu_channel_record);
    if (channel < 120)
        return channel / 12 * 256 + channel % 12 * size;
    return 2560 + (channel - 120) / 4 * 128 + 24 + channel % 4 * size;
}

enum { CCU_NO_REDUCTION = 255 };

/* additional.ccu_group_info and additional.ccu_wait_signal_info: what the host knows of an instruction. */
struct PACKED ccu_note_record {
    struct info_head info;
    uint8_t unused0[34];
    uint16_t stream;
    uint32_t task;
    uint8_t die, unused1;
    uint16_t instruction;
    uint8_t mission, reduction, input_type, output_type; /* The last three are of a loop. */
    union {
        uint64_t bytes;
        struct PACKED {
            uint32_t signal, mask;
        };
    };
    uint16_t channels[CCU_RANKS]; /* All ones where there is none, like the ranks. */
    uint32_t ranks[CCU_RANKS];
    uint8_t unused2[80];
};

static_assert(sizeof(struct ub_record) == 128, "ub");
static_assert(sizeof(struct ccu_mission_record) == 64, "ccu.instr");
static_assert(sizeof(struct ccu_note_record) == ADDITIONAL_SIZE, "ccu_group_info");
