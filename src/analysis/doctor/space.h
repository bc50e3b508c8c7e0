/* Whether files can be made in a directory of this machine, and which file system is to blame if not. */
#pragma once

#include "analysis/doctor/diagnosis.h"

enum room { ROOM_ENOUGH, ROOM_FULL, ROOM_CLOSED, ROOM_ABSENT };

struct space {
    enum room room;
    const char *mount; /* Null if absent. */
    const char *text;  /* A sentence that names the directory. */
};

/* Writes nothing. The text lives as long as `all`. */
struct space space_of(struct diagnoses *all, const char *directory);

/* Python's tempfile has tried each of `directories`, which end in a null. */
void diagnose_no_temporary(struct diagnoses *all, const char *where, const char *const *directories);

/* The temporary directory, the working directory and the place of the collector's rings. */
void diagnose_directories(struct diagnoses *all);
