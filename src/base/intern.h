/* Gives each distinct byte string a number, counting from 0. A zeroed table is empty. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

struct intern_entry {
    size_t offset;
    uint32_t size, hash;
};

struct intern {
    bytes data; /* Each string starts on a multiple of 8 and is followed by a null. */
    VEC(struct intern_entry) entries;
    uint32_t *slots; /* An id plus one, and above `mask` the hash's bits. */
    size_t mask;
};

/* `data` must not point into the table, and a struct's padding must be zero. */
uint32_t intern(struct intern *table, const void *data, size_t size);

/* NONE if the table lacks it. */
uint32_t intern_find(const struct intern *table, const void *data, size_t size);

uint32_t intern_format(struct intern *table, const char *format, ...) PRINTF_LIKE(2);
void intern_free(struct intern *table);

static inline uint32_t intern_string(struct intern *table, const char *string)
{
    return intern(table, string, strlen(string));
}

static inline uint32_t intern_count(const struct intern *table)
{
    return (uint32_t)table->entries.count;
}

/* What these return moves when the table grows. */
static inline const void *interned(const struct intern *table, uint32_t id)
{
    return table->data.items + table->entries.items[id].offset;
}

static inline struct text interned_text(const struct intern *table, uint32_t id)
{
    return (struct text){interned(table, id), table->entries.items[id].size};
}
