/* Logs are read inside archives, but dumps and kernel files are needed on disk. */
#pragma once

#include "fault/inputs/inputs.h"

/* `inputs` were read from `path`. If that is a tar or zip archive, or a folder with those of `asys --tar` and
 * no dump, this unpacks them into `directory` and reads `inputs` anew. */
void unpack_inputs(struct inputs *inputs, const char *path, const char *directory, struct findings *findings);
