/* Reads the flat JSON objects in which CANN hands over settings. A JSON library would be loaded into every
 * profiled process, where the names of Jansson and json-c clash. */
#pragma once

#include "collect/settings.h"

#include <limits.h>

struct json_member {
    char key[64];
    char value[PATH_MAX]; /* A string without its escapes, or a number, true or false as written. */
};

typedef bool member_visitor(const struct json_member *member, void *context, struct refusal *refusal);

/* Stops at the first fault, or when `visit` refuses. */
bool json_each_member(const char *text, size_t size, member_visitor *visit, void *context,
                      struct refusal *refusal);
