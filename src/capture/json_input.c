#include "capture/json_input.h"

#include <stdio.h>

/* Jansson takes 230 bytes for the two of an empty object, and up to 160 for a member. */
enum { MOST_CONTAINERS = 200000, MOST_VALUES = 1000000 };

static bool is_too_large(struct text text)
{
    size_t containers = 0, values = 0;
    bool in_string = false;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        at += in_string && c == '\\';
        in_string ^= c == '"';
        containers += !in_string && (c == '{' || c == '[');
        values += !in_string && c == ',';
    }
    return containers > MOST_CONTAINERS || values >= MOST_VALUES;
}

json_t *json_load_bounded(struct text text, size_t flags, json_error_t *syntax)
{
    if (!is_too_large(text))
        return json_loadb(text.data, text.size, flags, syntax);
    if (syntax)
        snprintf(syntax->text, sizeof syntax->text,
                 "it is above the limit of %d values or %d objects and lists", MOST_VALUES, MOST_CONTAINERS);
    return NULL;
}
