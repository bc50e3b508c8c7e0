/* Turns the bytes of the devices' channels into finished tasks, passed points and kernel metrics. */
#pragma once

#include "collect/channels.h"
#include "mspti/reader.h"

/* On any thread. The bytes wait until the rings have been read as far as their tracks. */
void device_reading_add(uint32_t device, const struct channel_plan *plan, const char *records, size_t size);

/* On the poller, before it reads the rings. Bytes that come later wait for the next turn, since the host
 * record that says how their ids are encoded may have been missed by this one. */
void device_reading_admit(void);

/* On the poller. With `is_drain`, whatever still lacks a track is looked up once more. */
void device_reading_turn(const struct listener *to, bool is_behind, bool is_drain);

/* While there is no poller. In a forked child, nothing is freed. */
void device_reading_forget(bool in_child);
