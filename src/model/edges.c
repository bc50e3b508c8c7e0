#include "model/edges.h"

#include <stdlib.h>
#include <string.h>

enum { STREAMS = UINT16_MAX + 1 };

struct edge_stream {
    uint32_t flawed; /* Since the last whole record. */
    bool has_whole;
};

struct edges edges_of(const struct side *side)
{
    bool is_dynamic = strcmp(meta_text(side->sample, "dynamic"), "on") == 0;
    return (struct edges){.front = is_dynamic || *meta_text(side->sample, "delayTime"),
                          .back = is_dynamic || *meta_text(side->sample, "durationTime")};
}

void edges_see(struct edges *edges, uint16_t stream, bool is_whole)
{
    if (!edges->front && !edges->back)
        return;
    if (!edges->streams)
        edges->streams = zeroed(STREAMS, sizeof *edges->streams);
    struct edge_stream *seen = &edges->streams[stream];
    if (!is_whole) {
        seen->flawed++;
        return;
    }
    if (edges->front && !seen->has_whole)
        edges->ragged += seen->flawed;
    *seen = (struct edge_stream){.has_whole = true};
    edges->any_whole = true;
}

uint64_t edges_finish(struct edges *edges)
{
    for (size_t stream = 0; edges->streams && stream < STREAMS; stream++) {
        const struct edge_stream *seen = &edges->streams[stream];
        /* With nothing whole on the device, a file may be gone: only the task in flight is accounted for. */
        if (edges->back || !seen->has_whole)
            edges->ragged += edges->any_whole ? seen->flawed : seen->flawed == 1;
    }
    free(edges->streams);
    edges->streams = NULL;
    return edges->ragged;
}
