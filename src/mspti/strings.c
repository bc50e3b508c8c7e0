#include "mspti/strings.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__ /* It would spend its time in the library's code. */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

enum { BLOCK_SIZE = 64 << 10, FIRST_SLOTS = 1024 };

struct string_block {
    struct string_block *before;
    char text[];
};

const char *strings_copy(struct string_store *store, const char *text, size_t size)
{
    if (!store->last || size > store->room - store->used) {
        size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct string_block *block = malloc(sizeof *block + room);
        if (!block)
            return NULL;
        block->before = store->last;
        *store = (struct string_store){block, 0, room};
    }
    char *copy = store->last->text + store->used;
    store->used += size;
    return memcpy(copy, text, size);
}

void strings_free(struct string_store *store)
{
    while (store->last) {
        struct string_block *block = store->last;
        store->last = block->before;
        free(block);
    }
}

/* Open addressing. A byte of each hash spares most looks at other strings, which would miss the cache. */
struct table {
    const char **texts;
    uint8_t *tags; /* 0 for a free slot. */
    size_t slots;
};

static struct table kept;
static size_t kept_count;
static struct string_store forever;

/* The text's slot, or the free one that it would take. */
static size_t find(const struct table *table, const char *text, size_t size, uint8_t *tag)
{
    uint64_t hash = XXH3_64bits(text, size);
    *tag = (uint8_t)(hash >> 56 | 1);
    size_t at = hash & (table->slots - 1);
    while (table->tags[at] && (table->tags[at] != *tag || strcmp(table->texts[at], text) != 0))
        at = (at + 1) & (table->slots - 1);
    return at;
}

static bool grow(void)
{
    struct table larger = {.slots = kept.slots ? 2 * kept.slots : FIRST_SLOTS};
    larger.texts = calloc(larger.slots, sizeof *larger.texts + sizeof *larger.tags);
    if (!larger.texts)
        return false;
    larger.tags = (uint8_t *)(larger.texts + larger.slots);
    for (size_t from = 0; from < kept.slots; from++) {
        const char *text = kept.texts[from];
        __builtin_prefetch(kept.texts[(from + 16) & (kept.slots - 1)]);
        if (text) {
            uint8_t tag;
            size_t at = find(&larger, text, strlen(text) + 1, &tag);
            larger.texts[at] = text;
            larger.tags[at] = tag;
        }
    }
    free(kept.texts);
    kept = larger;
    return true;
}

const char *strings_keep(const char *text, size_t size)
{
    if (kept_count >= kept.slots / 4 * 3 && !grow())
        return NULL;
    uint8_t tag;
    size_t at = find(&kept, text, size, &tag);
    if (!kept.tags[at] && (kept.texts[at] = strings_copy(&forever, text, size))) {
        kept.tags[at] = tag;
        kept_count++;
    }
    return kept.texts[at];
}
