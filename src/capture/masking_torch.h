/* Masks the files of a FRAMEWORK directory. */
#pragma once

#include "capture/masking.h"

enum torch_file { TORCH_FILE_UNKNOWN, TORCH_FILE_NUMBERS, TORCH_FILE_TEXTS };

/* By its name. An unknown file cannot be masked. */
enum torch_file torch_file_kind(const char *file);

/* For a file with texts: learns the users from the paths of Python's files, or masks it in place. */
void masking_learn_torch(struct masking *masking, const char *file, bytes *records);
void mask_torch(struct masking *masking, const char *file, bytes *records);
