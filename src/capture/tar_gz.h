/* Writes a .tar.gz, compressing on all cores. It is one gzip member, so every reader takes it, and its bytes
 * do not depend on the number of threads. It names no owner. */
#pragma once

#include <stdint.h>

struct tar_gz;

/* Null with errno set. ELIBACC means that libarchive is not installed. */
struct tar_gz *tar_gz_create(const char *path);

/* Adds the first `size` bytes of `fd` as a regular file. What cannot be read becomes zeros, since the size is
 * written first. Returns less than `size` only if reading fell short. tar_gz_close() tells of writing. */
uint64_t tar_gz_add(struct tar_gz *tar, const char *name, int fd, uint64_t size, int64_t modified);

/* Frees it. Returns the first error in writing, as a negative errno, or 0. */
int tar_gz_close(struct tar_gz *tar);
