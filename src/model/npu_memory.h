/* Samples of the memory in use on a device. */
#pragma once

#include "format/memory_records.h"
#include "model/series.h"

enum { MEMORY_DDR, MEMORY_HBM, MEMORY_TOTAL, MEMORY_VALUES };

/* Values are bytes. */
struct npu_memory_of_device {
    struct series used[MEMORY_USERS];
    struct series modules; /* One value, by module and then by time. NAN where a count has run below 0. */
};
