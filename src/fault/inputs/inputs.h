/* From what a user hands in (files, folders in any arrangement, archives, standard input) to one list of
 * faults, the first fault first. */
#pragma once

#include "fault/fault.h"

enum input_kind {
    INPUT_LOG,
    INPUT_DUMP,   /* An exception dump. */
    INPUT_OBJECT, /* A kernel's .o. */
    INPUT_JSON,   /* Any .json, a kernel's among them. */
    INPUT_GRAPH,
    INPUT_OTHER,
};

/* A file on disk. The members of archives are not listed. */
struct input_file {
    enum input_kind kind;
    const char *path;
    const char *name; /* The path's last part. For a dump that mapping.csv renames, the original name. */
    uint64_t size;
};

struct inputs {
    struct faults faults; /* Its findings name what could not be read, and say how the order was decided. */
    VEC(struct input_file) files; /* Sorted by path within each folder. Text is in the faults' arena. */
    uint64_t logs, log_bytes;     /* What was scanned, in archives too. */
    const char *refusal;          /* A sentence that names the path and the cause. */
};

/* A path of "-" is standard input. False, with a refusal, if one of the paths cannot be read at all. */
bool inputs_read(struct inputs *inputs, const char *const *paths, size_t count);

/* Call it either way. */
void inputs_free(struct inputs *inputs);
