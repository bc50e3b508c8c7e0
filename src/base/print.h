#pragma once

#include "base/memory.h"

#include <stdio.h>

/* Text from a capture or a log must not drive the terminal. */
void mask_controls(char *line);

/* Adds a newline, and masks control characters. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

/* Flushes stdout, as before a line on stderr, and keeps a failure for end_answer(). */
void flush_answer(void);

/* Ends the program if anything printed to stdout was lost. */
void end_answer(void);
