/* Completes the capture of a process that died, from the rings that it left. */
#pragma once

#include "base/staging.h"
#include "collect/ring_file.h"

/* Cuts the host's streams back to the rings' checkpoint, writes all that came after it, closes the slices and
 * brings the ledger up to date. If it is interrupted, it can be done again. A symbolic link in the capture is
 * replaced, never written through. False with errno set. */
bool remains_finish(const struct ring_remains *remains, const char *capture);

/* If the capture's process has died, finishes the capture and removes its rings. */
enum ring_owner remains_reap(const char *capture);

/* Finishes or removes what this user's processes left long ago. */
void remains_sweep(void);

/* A finished likeness of a capture that must not change, made of links to its files. */
struct likeness {
    struct staging staging;
    char *path; /* Null if the capture is to be read as it is. */
};

/* Says on stderr why, if there are rings and they cannot be used. */
void likeness_make(struct likeness *likeness, const char *capture);
void likeness_remove(struct likeness *likeness);
