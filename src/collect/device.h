/* One device's channels, read into a capture's slices and for the second reader. A channel that both want is
 * opened once, and stays open while either does. The poller reads while another thread starts and stops.
 * It must be running: the driver hands over a last part while it stops a channel, and waits for a reader. */
#pragma once

#include "collect/ledger.h"
#include "collect/second_reader.h"
#include "collect/settings.h"

struct device;

struct device *device_new(uint32_t id);

/* `directory` is the device's `data` directory. */
bool device_join_capture(struct device *device, const char *directory, const struct settings *settings,
                         const struct chip *chip, struct ledger *ledger);

enum device_change { DEVICE_OPENED, DEVICE_CLOSED, SAMPLING_BEGUN, SAMPLING_ENDED };

/* Starts and stops the capture's channels. True if the device was closed and is now open. */
bool device_change(struct device *device, enum device_change change);

/* Once it is closed and its sampling has ended. */
void device_leave_capture(struct device *device);

/* The reader gets the channels of points, tasks and counters that `settings` call for; with null, none. */
void device_serve_reader(struct device *device, const struct second_reader *reader,
                         const struct settings *settings, const struct chip *chip);
/* Asks the device for what it holds back, and reads it. */
void device_flush_for_reader(struct device *device);

/* True if a channel has more to give. */
bool device_read(struct device *device);
/* Opens the channels that the driver has listed since the start. */
void device_open_late_channels(struct device *device);

void device_close(struct device *device);
