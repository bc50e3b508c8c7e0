/* Whole reads and writes. Each returns 0 or a negative errno. */
#pragma once

#include "base/plain.h"
#include "base/vec.h"

#include <sys/types.h>

/* Opens a regular file, and never waits as opening a FIFO would. Returns the descriptor. */
int open_regular(const char *path);

/* Returns the bytes read, which are fewer only at the end of the file. */
ssize_t read_at(int fd, void *data, size_t size, uint64_t offset);

/* Appends the file to `content`, with a null behind it. -EFBIG above `limit` bytes. */
int read_file(const char *path, size_t limit, bytes *content);

/* Like rm -r. Follows no link, and a signal handler may call it, unlike nftw. */
int remove_tree(const char *path);
