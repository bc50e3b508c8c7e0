/* A new file that is written from front to back, at about half the kernel's cost for a large one: space is
 * reserved in steps instead of block by block, and writes end on boundaries that let it use large pages. */
#pragma once

#include "base/vec.h"

struct bulk_file {
    int fd;
    int error; /* The first, as a negative errno. Later writes do nothing. */
    uint64_t written, reserved;
    bytes tail; /* What lies behind the last boundary. */
};

struct bulk_file bulk_create(const char *path);
void bulk_write(struct bulk_file *file, const char *data, size_t size);

/* Returns the error. */
int bulk_close(struct bulk_file *file);
