#include "base/intern.h"

#ifndef __clang_analyzer__ /* It would spend its time in the library's code. */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static uint32_t *slot_of(const struct intern *table, const void *data, size_t size, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &table->slots[at & table->mask];
        if (!*slot)
            return slot;
        const struct intern_entry *entry = &table->entries.items[*slot - 1];
        if (entry->hash == hash && entry->size == size &&
            (!size || memcmp(table->data.items + entry->offset, data, size) == 0))
            return slot;
    }
}

static void grow(struct intern *table)
{
    table->mask = table->mask * 2 + 1 + (table->slots ? 0 : 62);
    free(table->slots);
    table->slots = zeroed(table->mask + 1, sizeof *table->slots);
    for (uint32_t id = 0; id < intern_count(table); id++) {
        size_t at = table->entries.items[id].hash;
        while (table->slots[at & table->mask])
            at++;
        table->slots[at & table->mask] = id + 1;
    }
}

/* Inlined, the hash of a short key is a few multiplications. */
__attribute__((flatten)) uint32_t intern(struct intern *table, const void *data, size_t size)
{
    if (table->entries.count * 2 >= table->mask)
        grow(table);
    uint32_t hash = (uint32_t)XXH3_64bits(data, size);
    uint32_t *slot = slot_of(table, data, size, hash);
    if (!*slot) {
        vec_push(&table->entries, {table->data.count, (uint32_t)size, hash});
        vec_append(&table->data, data, size);
        vec_append(&table->data, "\0\0\0\0\0\0\0", 8 - size % 8);
        *slot = intern_count(table);
    }
    return *slot - 1;
}

uint32_t intern_find(const struct intern *table, const void *data, size_t size)
{
    return table->slots ? *slot_of(table, data, size, (uint32_t)XXH3_64bits(data, size)) - 1 : NONE;
}

uint32_t intern_format(struct intern *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    uint32_t id = intern_string(table, text);
    free(text);
    return id;
}

void intern_free(struct intern *table)
{
    vec_free(&table->data);
    vec_free(&table->entries);
    free(table->slots);
    *table = (struct intern){0};
}
