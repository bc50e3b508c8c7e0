/* A capture on disk: its directories, their metadata and the slices of their streams. */
#pragma once

#include "base/findings.h"
#include "format/chip.h"
#include "format/clock.h"

#include <jansson.h>

struct slice {
    uint64_t number;
    uint64_t size;
    uint64_t declared; /* By its .done file; 0 without one. */
    uint64_t offset;   /* The sizes of the slices before it. */
    bool present;      /* Else only its .done file is. */
    bool closed;       /* It has a .done file. */
    bool unreadable;   /* A reader has found so, and reported it. */
};

/* The files <name>.slice_<k>. */
struct stream {
    const char *name;
    const char *kind; /* The name without "aging." or "unaging." in front and the device behind. */
    bool aging;
    bool read;
    uint64_t size;
    VEC(struct slice) slices;
};

enum { HOST_SIDE = -1 };

/* host/ or device_N/. */
struct side {
    const char *path, *name;
    int device;
    const char *fault; /* Why its records cannot be placed in time, or null. */
    json_t *info, *sample;
    const struct chip *chip; /* Null for one that we do not know. */
    struct clock clock;      /* Of its own records. */
    struct clock host_clock;
    int64_t monotonic_origin;   /* What turns the side's own monotonic clock into epoch time. */
    int64_t epoch_offset;       /* The same for the host's monotonic clock. */
    int64_t begin, end;         /* Of the collection, in epoch ns. `end` is 0 if it never ended. */
    int64_t aged_until;         /* Our collector deleted records up to this epoch time, or 0. */
    VEC(struct stream) streams; /* By kind, and unaging before aging. */
};

struct capture {
    struct arena arena;
    const char *path;
    const char *title; /* What messages call it: the path, unless it came out of an archive. */
    struct side host;
    VEC(struct side) devices; /* By number. */
    bool simulated;
};

typedef VEC(char *) paths;

struct search {
    paths captures; /* In order of name. */
    paths closed;   /* "<path>: <cause>" for each place that cannot be searched. */
    paths too_old;  /* Captures in the format from before 2023. */
};

/* Looks at and below `root`. Returns 0 or a negative errno. */
int find_captures(const char *root, struct search *search);
void search_free(struct search *search);

/* The capture that `path` lies within, to be freed, or null. */
char *capture_around(const char *path);

/* Reads the metadata and lists the slices. What is missing or damaged goes to `findings`. */
void capture_open(struct capture *capture, const char *path, struct findings *findings);
void capture_close(struct capture *capture);

/* Removes what the vendor's parser keeps between its steps, and nothing else. */
void capture_clear(const struct capture *capture);

/* The first stream of a kind, or null. */
struct stream *side_stream(const struct side *side, const char *kind);

/* The bytes in all streams of a kind, or with null in all streams. */
uint64_t side_bytes(const struct side *side, const char *kind);

/* Relative to the capture, for messages. The caller frees these two. */
char *slice_name(const struct side *side, const struct stream *stream, uint64_t number);
char *slice_path(const struct side *side, const struct stream *stream, uint64_t number);

/* A member of a metadata object, where numbers are often written as strings. "" or `otherwise` if absent. */
const char *meta_text(const json_t *object, const char *key);
int64_t meta_integer(const json_t *object, const char *key, int64_t otherwise);
double meta_real(const json_t *object, const char *key, double otherwise);

/* info.json's entry for the side's device. */
const json_t *side_device_info(const struct side *side);

/* Whether it was collected with --task-time=off. */
bool side_lacks_task_times(const struct side *side);
