/* The device's end of the profiling channels. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct channel;

/* Locks a channel for writing. Null, and nothing to release, if nobody has started it. */
struct channel *channel_acquire(uint32_t device, uint32_t id);
void channel_release(struct channel *channel);

uint32_t channel_number(const struct channel *channel);

/* The count of the device's clock at its start. */
uint64_t channel_started(const struct channel *channel);

/* The settings that it was started with. */
const void *channel_config(const struct channel *channel);

/* How many records it has been given since its start. */
uint64_t channel_record_count(const struct channel *channel);

/* A sampler has the period that it was started with, unless its on_start finds another in its settings. */
void channel_set_period(struct channel *channel, uint64_t ns);

void channel_write(struct channel *channel, const void *record, size_t size);
