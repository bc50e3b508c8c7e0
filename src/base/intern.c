#include "base/intern.h"

#ifndef __clang_analyzer__ /* It would spend its time in the library's code. */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static uint32_t slot_for(const struct intern *table, uint32_t id, uint32_t hash)
{
    return (hash & ~(uint32_t)table->mask) | (id + 1);
}

/* NONE for an empty slot. */
static uint32_t id_in(const struct intern *table, uint32_t slot)
{
    return (slot & (uint32_t)table->mask) - 1;
}

static uint32_t *slot_of(const struct intern *table, const void *data, size_t size, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &table->slots[at & table->mask];
        if (!*slot)
            return slot;
        if ((*slot ^ hash) > table->mask) /* Another's, known without the cache miss of its entry. */
            continue;
        const struct intern_entry *entry = &table->entries.items[id_in(table, *slot)];
        if (entry->hash == hash && entry->size == size &&
            (!size || memcmp(table->data.items + entry->offset, data, size) == 0))
            return slot;
    }
}

static void grow(struct intern *table)
{
    enum { AHEAD = 16 };
    table->mask = table->mask * 2 + 1 + (table->slots ? 0 : 62);
    free(table->slots);
    table->slots = zeroed(table->mask + 1, sizeof *table->slots);
    const struct intern_entry *entries = table->entries.items;
    for (uint32_t id = 0, count = intern_count(table); id < count; id++) {
        if (count - id > AHEAD)
            __builtin_prefetch(&table->slots[entries[id + AHEAD].hash & table->mask], 1);
        size_t at = entries[id].hash;
        while (table->slots[at & table->mask])
            at++;
        table->slots[at & table->mask] = slot_for(table, id, entries[id].hash);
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
        *slot = slot_for(table, intern_count(table) - 1, hash);
    }
    return id_in(table, *slot);
}

uint32_t intern_find(const struct intern *table, const void *data, size_t size)
{
    return table->slots ? id_in(table, *slot_of(table, data, size, (uint32_t)XXH3_64bits(data, size))) : NONE;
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
