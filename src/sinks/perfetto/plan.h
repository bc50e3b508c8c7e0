/* What must be known of a whole timeline before any of it is written: the track of each slice, and the slices
 * that each flow joins. A first walk over the events keeps only their times. A second one encodes them. */
#pragma once

#include "sinks/perfetto.h"

enum place_kind { PLACE_PROCESS, PLACE_THREAD, PLACE_COUNTER, PLACE_FLOWS };

/* A place is known by this, followed by a counter's name or by what its flows have in common. */
struct place_key {
    int64_t tid;
    uint32_t pid;
    uint16_t source, kind;
};

/* A slice, or one value of a counter. */
struct span {
    int64_t start, end;
    uint32_t chunk;
    union { /* In turn. */
        uint32_t place, layer, track;
    };
};

struct place {
    struct place_key key;
    const char *name, *label;
    int64_t order;
    uint32_t process; /* Its place. */
    VEC(struct span *) spans;
    indices outer;          /* For each span, the last earlier one that ends later. Made when asked for. */
    uint32_t track, layers; /* Its tracks' uuids count up from `track`. */
};

struct flow_end {
    uint64_t id;
    uint32_t family; /* A place. Ids are unique only within it. */
    uint32_t chunk, span;
};

/* One that does not directly follow its slice. */
struct loose_end {
    int64_t time;
    uint32_t thread, index;
    bool is_start;
};

struct link {
    uint32_t span, flow;
};

enum naming_kind { NAMING_NAME, NAMING_LABEL, NAMING_ORDER };

struct naming {
    uint32_t place;
    enum naming_kind kind;
    const char *text;
    int64_t order;
};

typedef VEC(struct flow_end) flow_ends;

/* A range of one part. It is surveyed and encoded on any thread. */
struct chunk {
    const struct part *part;
    struct range range;
    uint16_t source;
    struct intern keys;
    uint32_t *places; /* The plan's place for each of `keys`. */
    VEC(struct naming) namings;
    VEC(struct span) spans;
    flow_ends starts, ends;
    VEC(struct loose_end) loose;
    VEC(struct link) links;
    uint64_t samples, mended;
    bytes packed;
};

struct plan {
    struct arena arena;
    const struct perfetto_source *sources;
    VEC(struct chunk) chunks;
    struct intern keys;
    VEC(struct place) places; /* Beside `keys`. */
    struct perfetto_counts counts;
};

static inline struct text key_text(const struct intern *keys, uint32_t place)
{
    struct text all = interned_text(keys, place);
    return (struct text){all.data + sizeof(struct place_key), all.size - sizeof(struct place_key)};
}

/* The steps, in order. */
void survey_chunk(struct plan *plan, struct chunk *chunk);
void gather_places(struct plan *plan);
void layer_spans(struct place *thread);
void number_tracks(struct plan *plan);
void join_flows(struct plan *plan);
void describe_tracks(const struct plan *plan, bytes *out);
void encode_chunk(struct chunk *chunk, bytes *out, bytes *scratch);

/* Appends a cell as the JSON timeline shows it. */
void append_cell(bytes *out, const struct profile *profile, const struct cell *cell);

/* The number that the JSON timeline shows, or NaN. */
double cell_number(const struct profile *profile, const struct cell *cell);
