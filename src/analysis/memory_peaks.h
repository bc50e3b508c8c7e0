/* The most memory that was in use, by each measure that a capture has. */
#pragma once

#include "model/profile.h"

struct memory_peak {
    int device;
    const char *what; /* Such as "application". */
    bool is_module;   /* `what` is one of CANN's components. */
    double bytes;
    int64_t time; /* When it was first reached. */
    name op;      /* Whose allocation reached it, or NAME_NA. */
};
typedef VEC(struct memory_peak) memory_peaks;

/* For each device the wholes, then the components that held any, the largest first. */
memory_peaks find_memory_peaks(const struct profile *profile);
