/* The channels that a simulated device offers, and what fills each. */
#pragma once

#include "driver/channel.h"
#include "driver/sampler.h"
#include "format/driver_abi.h"

struct channel_kind {
    uint32_t id;
    const char *name;
    enum channel_owner owner;
    size_t config_size; /* 0 if it takes any settings, or none. */
    void (*on_start)(struct channel *channel, uint32_t device);
    sampler_fn *on_period;
};

enum { KIND_COUNT = 26 };

extern const struct channel_kind channel_kinds[];
