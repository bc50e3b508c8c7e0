/* One device's channels, read into its slices. The poller reads while another thread starts and stops. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

struct device;

/* `directory` is the device's `data` directory. */
struct device *device_new(uint32_t id, const char *directory, const struct settings *settings,
                          const struct chip *chip, struct ledger *ledger);

enum device_change { DEVICE_OPENED, DEVICE_CLOSED, SAMPLING_BEGUN, SAMPLING_ENDED };

/* Starts and stops the channels that this calls for. True if the device was closed and is now open.
 * The poller must be running: the driver hands over a last part while it stops a channel, and waits for a
 * reader. */
bool device_change(struct device *device, enum device_change change);

/* True if a channel has more to give. */
bool device_read(struct device *device);
/* Opens the channels that the driver has listed since the start. */
void device_open_late_channels(struct device *device);

void device_close(struct device *device);
