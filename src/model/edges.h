/* Where collection starts or stops amid an application's work, tasks are queued or under way, and the modules
 * and channels are switched one after another. So each stream is ragged at that edge, and nothing was lost.
 */
#pragma once

#include "capture/capture.h"

/* Tells the flawed records that precede or follow all whole ones of their stream from those in between. */
struct edges {
    bool front, back; /* Which edges were cut. */
    bool any_whole;
    struct edge_stream *streams;
    uint64_t ragged;
};

struct edges edges_of(const struct side *side);

/* Call in the stream's order. */
void edges_see(struct edges *edges, uint16_t stream, bool is_whole);

/* Returns how many flawed records lay at a cut edge. */
uint64_t edges_finish(struct edges *edges);
