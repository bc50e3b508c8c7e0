/* The dictionaries' copy beside the rings. A text is in it before its key is given out, so the records that a
 * killed process leaves can be named. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* Writes all definitions to `fd`, and then each new one. After a failure it sets `*broken` and writes no
 * more. */
void names_file_start(int fd, atomic_bool *broken);
/* Closes the file. */
void names_file_stop(bool in_child);

/* Replaces this process's dictionaries with a dead one's. False if some could not be read. */
bool names_file_load(const char *path);
