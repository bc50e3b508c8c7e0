/* What the host tells of itself. Each adds sections to a sheet. */
#pragma once

#include "fault/machine/sheet.h"

void add_host_hardware(struct sheet *sheet);
void add_pcie_devices(struct sheet *sheet);

/* Of the system, the driver and CANN. */
void add_versions(struct sheet *sheet);

/* The tools and libraries that CANN builds operators with. */
void add_dependencies(struct sheet *sheet);

/* Only variables known to hold no secret. */
void add_environment(struct sheet *sheet);
