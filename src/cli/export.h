/* msprof --export=on */
#pragma once

#include <stdbool.h>

struct export_options {
    const char *input; /* A capture, or a directory above captures. */
    const char *dest;  /* Null to write into each capture. */
    bool text, db;
    bool strict; /* Any loss fails the command. */
};

/* Returns the exit status. */
int command_export(const struct export_options *options);
