/* Shared by the files of this folder. */
#pragma once

#include "capture/capture.h"

/* HOST_SIDE, a device's number, or less than HOST_SIDE if the name is not a side's. */
int side_number(const char *name);

bool any_entry(const char *path, bool (*test)(const char *path, const char *name));

/* As find_captures(), for any kind of directory. */
int find_directories(const char *root, bool (*is_wanted)(const char *path), struct search *search);

void list_streams(struct capture *capture, struct side *side, struct findings *findings);
void read_metadata(struct capture *capture, struct findings *findings);

/* The size that the .done file `name` gives, or 0. */
uint64_t declared_size(const char *directory, const char *name);
