#pragma once

#include "base/memory.h"

#include <stdio.h>

/* Text from a capture or a log must not drive the terminal. */
void mask_controls(char *line);

/* Adds a newline, and masks control characters. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
