/* The files of --analyze. */
#pragma once

#include "model/transit.h"

struct analysis_choice {
    bool times, matrix; /* The rules. */
    bool json;          /* Beside the database. */
};

typedef VEC(char *) file_names;

/* Writes below `root`, and adds the names to `written`. Returns null, or why it failed. The caller frees
 * both. */
char *write_analysis(const struct profile *profile, const struct analysis *analysis,
                     struct analysis_choice choice, const char *root, file_names *written);
