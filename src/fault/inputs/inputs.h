/* From what a user hands in (files, folders in any arrangement, archives, standard input) to one list of
 * faults, the first fault first. */
#pragma once

#include "base/text.h"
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

/* A second reader of each log's text, as UTF-8 in pieces. Several logs are read at once. */
struct log_tap {
    void *(*begin)(void *context, const char *path); /* The path lasts as long as the inputs. */
    void (*feed)(void *log, struct text piece);
    void (*end)(void *log);
    void *context;
};

bool inputs_read_tapped(struct inputs *inputs, const char *const *paths, size_t count,
                        const struct log_tap *tap);

/* Call it either way. */
void inputs_free(struct inputs *inputs);
