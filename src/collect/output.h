/* The directory that captures are made in. */
#pragma once

#include "collect/settings.h"

#include <limits.h>

/* Refuses, by name, the characters that the vendor's tools do. */
bool output_check(const char *path, struct refusal *refusal);

/* Makes the directory and those above it, and gives its absolute path. */
bool output_make(const char *path, char made[PATH_MAX], struct refusal *refusal);

/* Captures do not go beside a program that only runs another. `name` has no directory. */
bool output_is_interpreter(const char *name);
