/* Splits a command line into words. */
#pragma once

/* Honours a shell's quotes and backslashes, and expands nothing. (wordexp() expands, and may run a shell.)
 * Returns a null-ended array for one free(), or null with the reason in `fault`. */
char **split_words(const char *line, const char **fault);
