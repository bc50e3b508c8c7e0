/* From what a user names (a capture, a folder above captures, or an archive) to open captures. */
#pragma once

#include "capture/archive.h"
#include "capture/capture.h"
#include "launch/remains.h"

struct sources {
    const char *shown; /* What the user calls the place. */
    const char *top;   /* Where its files are. */
    struct search search;
    bool is_whole; /* No capture there is left out. */
    bool is_archive;
    struct unpacked unpacked;
};

/* Says on stderr what cannot be read, or that there is nothing. An archive is unpacked in `place`, or with
 * null in the temporary directory. `flag` is what goes before a path on the command line. With a null
 * one, finding nothing is not said. */
void sources_find(struct sources *sources, const char *path, const char *place, const char *flag);

/* The first half of that, for another kind of search. False if an archive cannot be unpacked. */
bool sources_open(struct sources *sources, const char *path, const char *place);

void say_none_found(const struct sources *sources, const char *flag);

/* A loss, if the archive was unpacked only in part. */
void add_archive_fault(const struct sources *sources, struct findings *findings);

/* If the command has failed, it names the archive's fault. */
void sources_close(struct sources *sources, bool failed);

/* Where one of the captures would be if `top` were the place. The caller frees it. */
char *source_below(const struct sources *sources, const char *top, const char *path);

/* One of the captures found, complete even if its process died. */
struct source {
    const struct sources *sources;
    const char *path;
    char *title;
    struct likeness likeness;
};

void source_begin(struct source *source, const struct sources *sources, const char *path);
void source_open(const struct source *source, struct capture *capture, struct findings *findings);
void source_end(struct source *source);
