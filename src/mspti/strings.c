#include "mspti/strings.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

/* A kept text's place is its block's number and its offset there, which is half the size of a pointer. */
enum { BLOCK_LIMIT = 1 << 16 };
static const char *blocks[BLOCK_LIMIT];
static uint32_t block_count;
static struct string_store forever;

static const char *text_at(uint32_t place)
{
    return blocks[place / BLOCK_SIZE] + place % BLOCK_SIZE;
}

/* Open addressing. A byte of each hash spares most looks at other strings, which would miss the cache. */
static struct table {
    struct __attribute__((packed)) slot {
        uint32_t place;
        uint8_t tag; /* 0 for a free slot. */
    } * slots;
    size_t room, count;
} kept;

/* The text's slot, or the free one that it would take. */
static struct slot *find(const struct table *table, const char *text, size_t size, uint8_t *tag)
{
    uint64_t hash = XXH3_64bits(text, size);
    *tag = (uint8_t)(hash >> 56 | 1);
    for (size_t at = hash;; at++) {
        struct slot *slot = &table->slots[at & (table->room - 1)];
        if (!slot->tag || (slot->tag == *tag && strcmp(text_at(slot->place), text) == 0))
            return slot;
    }
}

/* Mapped, since malloc() would hold on to the tables that were outgrown. */
static bool grow(void)
{
    struct table larger = {.room = kept.room ? 2 * kept.room : FIRST_SLOTS, .count = kept.count};
    larger.slots = mmap(NULL, larger.room * sizeof(struct slot), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger.slots == MAP_FAILED)
        return false;
    for (size_t from = 0; from < kept.room; from++) {
        __builtin_prefetch(text_at(kept.slots[(from + 16) & (kept.room - 1)].place));
        if (kept.slots[from].tag) {
            uint8_t tag;
            const char *text = text_at(kept.slots[from].place);
            *find(&larger, text, strlen(text) + 1, &tag) = kept.slots[from];
        }
    }
    if (kept.slots)
        munmap(kept.slots, kept.room * sizeof(struct slot));
    kept = larger;
    return true;
}

const char *strings_keep(const char *text, size_t size)
{
    if (kept.count >= kept.room / 4 * 3 && !grow())
        return NULL;
    uint8_t tag;
    struct slot *slot = find(&kept, text, size, &tag);
    if (slot->tag)
        return text_at(slot->place);
    const char *copy = strings_copy(&forever, text, size);
    /* Past 4 GiB of text, new ones are kept without being remembered. */
    if (!copy || block_count == BLOCK_LIMIT)
        return copy;
    if (copy == forever.last->text)
        blocks[block_count++] = copy;
    *slot = (struct slot){(block_count - 1) * BLOCK_SIZE + (uint32_t)(copy - forever.last->text), tag};
    kept.count++;
    return copy;
}
