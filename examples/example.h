/* What the examples share: giving up on an error, and reading options. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static inline void check(int status, const char *call)
{
    if (status != 0) {
        (void)fprintf(stderr, "%s failed with %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) check((call), #call)

static inline long number_option(const char *option, const char *text, long least, long most)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most) {
        (void)fprintf(stderr, "%s takes a whole number from %ld to %ld, not '%s'\n", option, least, most,
                      text);
        exit(EXIT_USAGE);
    }
    return number;
}
