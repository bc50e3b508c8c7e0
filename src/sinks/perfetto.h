/* Timelines in Perfetto's protobuf format. The packets do not depend on the number of threads. ISA-L may
 * compress the same packets differently from run to run. */
#pragma once

#include "base/bulk_file.h"
#include "views/catalog.h"

struct perfetto_counts {
    uint64_t slices, flows, samples, tracks, bytes;
    uint64_t backward; /* Flows that end before they start, which Perfetto turns round. */
    uint64_t mended;   /* Events before 1970, moved there, and slices that end before they start, cut to 0. */
};

/* Each catalog has processes and flows of its own, even where its numbers equal another's. */
struct perfetto_source {
    const struct catalog *catalog;
    const char *label; /* Added to the names of its processes. May be null. */
};

struct perfetto_counts perfetto_write(struct bulk_file *out, const struct perfetto_source *sources,
                                      size_t count);

/* Whether nothing is there, or an empty file or a trace: a slip in the name must not cost a capture. */
bool perfetto_may_replace(const char *path);
