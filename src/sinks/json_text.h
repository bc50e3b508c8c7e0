#pragma once

#include "base/utf8.h"

#include <jansson.h>

/* Paths and file names may hold any bytes. */
static inline json_t *json_of_text(const char *text)
{
    bytes valid = {0};
    vec_reserve(&valid, 0);
    append_utf8(&valid, text_of(text));
    json_t *string = json_stringn(valid.items, valid.count);
    vec_free(&valid);
    return string;
}
