/* The CANN that an application will run on, and the vendor's own msprof. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* The releases whose profiling ABI is public, and which our collector follows. */
#define CANN_KNOWN_VERSIONS "8.5 to 9.1"

/* In what `msprof --version` prints, and so in the program's file. */
#define OWN_NAME "msprof (Cairn) "

struct cann {
    char home[PATH_MAX]; /* Empty if there is none. */
    char version[64];    /* Empty if it states none. */
};

void cann_find(struct cann *cann);
bool cann_is_known(const struct cann *cann);

/* Never one of Cairn's, whatever its place or name. */
bool cann_find_msprof(const struct cann *cann, char path[PATH_MAX]);
