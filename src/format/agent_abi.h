/* The agent, "adprof": a process on the device that samples its CPUs and memory and sends whole files down
 * channel 145. It is started through libtsdclient.so. Defined by tsd_client.h and, for the packets, by the
 * collector's common/config/config.h in hicann/runtime. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#define AGENT_LIBRARY "libtsdclient.so"

enum { AGENT_PACKET_MAGIC = 0x5A5A5A5A, AGENT_PERIOD_MS = 40 };

struct agent_packet {
    uint32_t magic, version, type, size;
    bool is_last;
    int32_t module;
    uint64_t data_size;
    int64_t offset;
    char data[1032];
    char file[64]; /* As "data/Memory.data.<tag>", where the tag may be empty or "null". */
    char job[64], id[16];
};

static_assert(sizeof(struct agent_packet) == 1216, "ProfTlv");

enum { TSD_CAPABILITY_AGENT = 5, TSD_PROCESS_AGENT = 8 };

struct tsd_argument {
    const char *text; /* "key:value" */
    uint64_t length;
};

struct tsd_launch {
    uint32_t kind;
    const void *variables;
    uint64_t variable_count;
    const char *path;
    uint64_t path_length;
    const struct tsd_argument *arguments;
    uint64_t argument_count;
    int32_t *pid;
};

struct tsd_process {
    int32_t pid;
    uint32_t kind, status;
};

#pragma GCC visibility push(default)

/* Each returns 0 for success. `answer` is the address of a bool. */
uint32_t TsdCapabilityGet(uint32_t device, int32_t capability, uint64_t answer);
uint32_t TsdProcessOpen(uint32_t device, struct tsd_launch *launch);
uint32_t ProcessCloseSubProcList(uint32_t device, const struct tsd_process *processes, uint32_t count);

#pragma GCC visibility pop
