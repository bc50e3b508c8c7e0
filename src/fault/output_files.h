/* What the outputs of asys and msaicerr share. */
#pragma once

#include "base/staging.h"

#include <stdint.h>

/* An asys_output_<time> that no directory or archive has, and that no other run takes while the staging is
 * open. The caller frees it. */
char *free_output_name(const struct staging *staging);

/* Returns the error of writing, as a negative errno. `*copied` falls short of `size` if `from` ends early or
 * cannot be read. */
int copy_bytes(int from, int to, uint64_t size, uint64_t *copied);

/* Returns 0 or a negative errno. */
int copy_file(const char *from, const char *to);
