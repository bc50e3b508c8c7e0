/* Deleting a run's oldest slices, whichever of its processes wrote them. One caller in a run at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False for what later records refer to: dictionaries, and what describes a loaded graph. */
bool ageing_may_take(const char *stream);

struct stock {
    uint64_t captures, bytes;
};

struct stock ageing_take_stock(const char *output, const char *run_tag);

/* Deletes closed slices in the order of their last records, until `wanted` bytes are free, and returns how
 * many are. Every stream is thus whole from one moment on, which host/cairn_aged.json gives. */
uint64_t ageing_delete_oldest(const char *output, const char *run_tag, uint64_t wanted, bool disk_is_full);
