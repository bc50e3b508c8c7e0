/* What the parts of the bundle share: the list of files to copy, and which time and processes are wanted. */
#pragma once

#include "base/walk.h"
#include "fault/bundle/bundle.h"
#include "fault/bundle/log_clock.h"
#include "fault/inputs/inputs.h"

#include <sys/stat.h>

/* The checklist's rows. */
enum part {
    PART_LOGS,
    PART_TRACES,
    PART_DUMPS,
    PART_KERNELS,
    PART_GRAPHS,
    PART_DEVICE,
    PART_HOST,
    PART_MACHINE,
    PARTS,
};

/* A regular file, or a link that was met in its place. */
struct source {
    const char *path;
    const char *below; /* The end of the path, below the root that was walked. */
    const char *name;
    struct stat status;
};
typedef VEC(struct source) sources;
typedef VEC(const char *) paths;

struct entry {
    struct source source;
    const char *name; /* In the bundle. */
    enum part part;
    const char *failure; /* Why it is missing from the bundle, or cut. */
};

struct tally {
    uint64_t files, bytes;
};

struct process {
    int64_t pid, began;
    bool has_faulted;
};

struct gathering {
    const struct bundle_request *request;
    struct arena arena;
    const char *scratch; /* A directory for the files that are made here. */
    int error;           /* Of writing there, as a negative errno. Then no bundle is made. */
    VEC(struct entry) entries;
    struct intern names;
    struct tally left_out[PARTS];
    const char *absence[PARTS]; /* Why a part is empty, or where it was looked for. */
    struct findings findings;

    struct inputs inputs;
    VEC(const struct fault *) faults; /* Those that the bundle is about, the first first. */
    const char *program;              /* The name of the process that had the first, or null. */
    bool is_around;                   /* The time was chosen here, around a fault or the last line. */
    int64_t from, to;
    VEC(struct process) processes; /* Whose logs are taken, by pid. */
};

/* The variable's value if it names a directory, else null. */
const char *directory_in(const char *variable);

/* ~/name */
const char *at_home(struct gathering *g, const char *name);

/* Ignores null, what is no directory, and a second path to the same one. */
void add_root(paths *roots, const char *path);

/* Appends the files in `root`/`start` whose names fit (all, with null), sorted. The root may be reached
 * through links, as the user names it. Below it none is followed, and earlier bundles are passed over. */
void list_below(struct gathering *g, const char *root, const char *start, int depth,
                bool (*fits)(const char *name, const void *context), const void *context, sources *found);

/* False if there is neither a file nor a link. */
bool source_at(struct gathering *g, const char *path, struct source *source);

/* Puts the file into the bundle under the name `format`, unless that is taken. A link is only reported. */
void take_file(struct gathering *g, enum part part, const struct source *source, const char *format, ...)
    PRINTF_LIKE(4);
void take_text(struct gathering *g, enum part part, const char *name, struct text text);
void leave_out(struct gathering *g, enum part part, const struct source *source);

/* Whether the task of `launch` wrote it into the directory that it was given. */
bool is_tasks(const struct gathering *g, const char *path);

/* Whether the file was written in the chosen time, by the time in its name or else by its own. */
bool is_timely(const struct gathering *g, const struct source *source);

/* In this order. Logs come first, as they decide the time and the processes. */
void gather_logs(struct gathering *g);
void gather_traces(struct gathering *g);
void gather_graphs(struct gathering *g);
void gather_dumps(struct gathering *g);
void gather_operator_settings(struct gathering *g);
void gather_device_logs(struct gathering *g);
void gather_host(struct gathering *g);

/* Puts the kernel's .o and .json into dfx/ops, and into the bundle's directory `beside` unless that is null.
 * `near` is searched first, and may be null. */
void gather_kernel(struct gathering *g, const struct fault *fault, const char *near, const char *beside);

/* Appends the text. */
void write_checklist(struct gathering *g, bytes *text);
