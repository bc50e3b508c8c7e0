/* Two reports that torch_npu lacks: torch_operators and torch_modules, as `cairn stats` ranks them. */
#pragma once

#include "analysis/torch_groups.h"
#include "views/catalog.h"

/* `groups` must outlive the catalog. */
void add_torch_device_time(struct catalog *catalog, const struct torch_groups *groups);
