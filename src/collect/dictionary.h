/* The texts that records refer to by number. They last as long as the process, because modules keep the
 * numbers across captures. Looking up takes no lock; any thread may call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum dictionary_id {
    DICTIONARY_STRINGS,
    DICTIONARY_TYPES,
    DICTIONARY_FORMATS,
    DICTIONARY_DOMAINS, /* Of marks, by their address. It is in no capture. */
    DICTIONARY_COUNT
};

struct definition {
    struct definition *_Atomic next; /* In the order of defining. */
    uint64_t key;
    size_t length;
    char text[]; /* Also ends with a zero. */
};

#define NO_STRING UINT64_MAX

/* The key of a text in DICTIONARY_STRINGS: the vendor's hash, or the next free number if that is taken. */
uint64_t dictionary_intern(const char *text, size_t length);

/* The key of a type or its format. */
static inline uint64_t type_key(uint16_t level, uint32_t type)
{
    return (uint64_t)level << 32 | type;
}

/* Gives `key` this text from now on. False without memory. */
bool dictionary_define(enum dictionary_id id, uint64_t key, const char *text);

const struct definition *dictionary_find(enum dictionary_id id, uint64_t key);
/* The definition made after `last`, or with null the first. */
const struct definition *dictionary_next(enum dictionary_id id, const struct definition *last);

/* Told of each new definition before anyone can find it. Set and called under the lock. */
extern void (*dictionary_watcher)(enum dictionary_id id, const struct definition *definition);

/* To take over another process's dictionaries, while no other thread uses ours. */
void dictionary_clear(void);
bool dictionary_restore(enum dictionary_id id, uint64_t key, const char *text, size_t length);

/* Around fork(), so that the child finds no definition half made. */
void dictionary_lock(void);
void dictionary_unlock(void);
