#pragma once

#include "base/memory.h"

#include <stdio.h>

/* Adds a newline, and masks control characters: text from a capture or a log must not drive the terminal. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
