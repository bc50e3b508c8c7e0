/* The steps from paths to faults: list the files, scan each, sort the logs by the place they come from, name
 * each fault's host and rank, and put the faults in order. */
#pragma once

#include "base/intern.h"
#include "fault/inputs/inputs.h"
#include "fault/log/scan.h"

/* What a process logs when it joins an HCCL communicator. */
struct membership {
    int64_t pid, rank, ranks, physical_id;
    int64_t began, joined; /* Microseconds. All ranks have joined at about the same moment. */
    const char *communicator, *server;
};

typedef VEC(struct membership) memberships;

/* One log: a file, a member of an archive, or standard input. */
struct source {
    const char *name;
    struct scan *scan;
    uint64_t size;
    int64_t pid;     /* UNSAID unless it is the log of one process, as plog files are. */
    bool has_errors; /* Near its start. */
    memberships memberships;
    uint32_t place;
};

typedef VEC(struct source) source_list;

/* The logs of one folder, whatever their layout below it. Within a place, a pid is one process. */
struct place {
    const char *path;
    const char *host; /* What the path suggests, or null. */
    bool is_surely_host, has_plog;
    int64_t rank; /* Likewise. */
    struct scan *scan;
    memberships memberships;
    struct faults faults;
};

typedef VEC(struct place) place_list;

/* A fault on its way into the ordered list. */
struct sighting {
    struct fault fault;
    uint32_t place, process, clock;
    int64_t moment; /* On the common clock. Without a time of its own, a neighbour's. */
    unsigned tier;
};

typedef VEC(struct sighting) sightings;

struct clock {
    struct membership start; /* Of the host's latest job. */
    int64_t first_timeout;
    int64_t ahead; /* Microseconds. */
    bool is_aligned;
};

struct clocks {
    struct intern names;
    VEC(struct clock) list;
};

/* files.c: appends the file, or the files of the folder. `seen` keeps one from being listed twice. */
bool list_files(struct inputs *inputs, const char *path, struct intern *seen);
enum input_kind kind_of_file(const char *path);
const char *last_part(const char *path);

/* reading.c: what one file gave. Several can be read at once. */
struct reading {
    struct input_file *file;
    bool is_named; /* By the user, and not found in a folder. */
    struct arena *arena;
    const struct log_tap *tap; /* Or null. */
    source_list sources;
    struct findings findings;
    const char *failure; /* Why none of it could be read. */
};

void read_input(struct reading *reading);

/* ranks.c */
void find_memberships(struct text log, struct arena *arena, memberships *found);

/* Moves the places' faults into `all`, with the host, rank and clock of each. */
void identify_faults(place_list *places, sightings *all, struct clocks *clocks);

/* places.c: moves the sources' scans and memberships into their places. */
void sort_into_places(source_list *sources, struct arena *arena, place_list *places);

/* clocks.c */
uint32_t clock_named(struct clocks *clocks, const char *host, uint32_t place);
void note_start(struct clock *clock, const struct membership *membership);
void align_clocks(struct clocks *clocks, const sightings *all, struct findings *findings);

/* copies.c: folds what several places hold of one fault. */
void drop_copies(sightings *all);

/* order.c: moves `all` into `faults`. */
void order_faults(sightings *all, struct clocks *clocks, struct faults *faults);

static const int64_t SECOND = 1000000;

/* Time zones span 26 hours, and logs name none. */
static const int64_t MOST_SKEW = SECOND * 3600 * 27;

static inline bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool is_timed(const struct fault *fault)
{
    return fault->time && fault->microseconds != UNSAID;
}
