/* What the host says of graphs: models' names, fused operators and logical streams. */
#pragma once

#include "format/graph_records.h"
#include "model/profile.h"

struct fusion {
    uint32_t model;
    name title, originals; /* The latter are joined by semicolons. */
    uint64_t sizes[FUSION_SIZES];
};

struct model_name {
    uint32_t model;
    name title;
};

struct graphs_of_host {
    VEC(struct fusion) fusions;
    VEC(struct model_name) names; /* By model. */
    uint32_t *logical_streams;    /* By stream: its logical one plus one, or 0. Null without any. */
};

/* N/A for a model without one. */
name model_name(const struct profile *profile, uint32_t model);

/* The timeline's thread for a stream: the graph's own stream that it is a part of, or itself. */
static inline uint32_t logical_stream(const struct profile *profile, uint16_t stream)
{
    const uint32_t *known = profile->graphs->logical_streams;
    return known && known[stream] ? known[stream] - 1 : stream;
}
