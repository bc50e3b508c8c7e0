/* Writes captures' raw files, masked, into one .tar.gz. */
#pragma once

#include "capture/capture.h"
#include "capture/masking.h"
#include "capture/tar_gz.h"

struct pack {
    struct tar_gz *tar;
    struct masking masking;
    struct intern names;             /* Of the captures so far. */
    struct intern torch_directories; /* Their paths. */
    uint64_t files, size;
    char *fault; /* The first file that could not be read, and why. The caller frees it. */
};

/* Call it for all captures before the first is added, since one may name another's host. */
void pack_learn(struct pack *pack, const struct capture *capture, const char *path);

/* The directories above `path` are left out, since they name hosts and users. A *_ascend_pt stays under
 * another name, with PyTorch's records and metadata. */
void pack_add(struct pack *pack, const struct capture *capture, const char *path);

/* Returns the first error in writing, as a negative errno, or 0. */
int pack_close(struct pack *pack);
