/* Packed captures: .tar, .tar.gz, .tar.zst, .zip and whatever else libarchive reads. */
#pragma once

#include "base/staging.h"

struct unpacked {
    struct staging staging; /* Its hidden directory holds the files, and goes away even on Ctrl-C. */
    char *top;              /* The archive's one top directory, or else all of it. */
    bool has_one_top;       /* It is the former. */
    char *fault;            /* Why some or all of it is missing, or null. */
    char *made;             /* The place, if it was made for this. */
};

bool may_be_archive(const char *path);

/* The path without its archive's extensions. The caller frees it. */
char *archive_stem(const char *path);

/* Unpacks the files of captures into a hidden directory in `place`, or with null in the temporary directory.
 * Only regular files are made, and only there. False if there is nothing to read. */
bool archive_unpack(struct unpacked *unpacked, const char *path, const char *place);

/* Call it either way. */
void archive_remove(struct unpacked *unpacked);

/* Unpacks all its regular files into `directory`, to stay. Returns null, or why some or all are missing,
 * which the caller frees. */
char *archive_unpack_whole(const char *path, const char *directory);
