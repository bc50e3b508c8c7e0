/* Homes for the strings that records point to. Unlike those of src/base, they never move a string, and a lack
 * of memory gives null and does not end the application. The caller keeps threads apart. */
#pragma once

#include <stddef.h>

/* A zeroed one is empty. */
struct string_store {
    struct string_block *last;
    size_t used, room; /* Of the last block. */
};

/* `size` counts the final zero. */
const char *strings_copy(struct string_store *store, const char *text, size_t size);
void strings_free(struct string_store *store);

/* The one copy of this text that lasts as long as the process. */
const char *strings_keep(const char *text, size_t size);
