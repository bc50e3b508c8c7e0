/* What the profiled process used of the host (--host-sys=cpu,mem,disk,network). A sample has the time at
 * which its interval began. */
#pragma once

#include "model/series.h"

/* Every series has the percentage first. Rates are KiB/s. */
enum { USAGE_PERCENT, NETWORK_RATE, DISK_READ = 1, DISK_WRITE };

struct host_usage_of_host {
    struct series cpus; /* Keyed by CPU. */
    struct series cpu_mean, memory, disk, network;
    bool cpu_0_leads; /* It was used in the first interval. */
    int64_t cpu_count, memory_kib;
    double network_capacity;
};
