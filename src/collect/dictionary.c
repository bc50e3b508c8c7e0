#include "collect/dictionary.h"

#include "format/dictionary_key.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024 };

/* Open addressing, at most half full. */
struct table {
    struct table *outgrown; /* Kept, since a reader may still be in it. */
    size_t capacity;
    struct definition *_Atomic slots[];
};

static struct dictionary {
    struct table *_Atomic table;
    struct definition *_Atomic first;
    struct definition *last;
    size_t count;
} dictionaries[DICTIONARY_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void (*dictionary_watcher)(enum dictionary_id id, const struct definition *definition);

void dictionary_lock(void)
{
    pthread_mutex_lock(&lock);
}

void dictionary_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct definition *_Atomic *slot_of(struct table *table, uint64_t key)
{
    for (size_t at = (key * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; at++) {
        struct definition *_Atomic *slot = &table->slots[at & (table->capacity - 1)];
        const struct definition *there = *slot;
        if (!there || there->key == key)
            return slot;
    }
}

const struct definition *dictionary_find(enum dictionary_id id, uint64_t key)
{
    struct table *table = dictionaries[id].table;
    const struct definition *found = table ? *slot_of(table, key) : NULL;
    return found && found->key == key ? found : NULL; /* Another key may have taken the empty slot since. */
}

const struct definition *dictionary_next(enum dictionary_id id, const struct definition *last)
{
    return last ? last->next : dictionaries[id].first;
}

static bool make_room(struct dictionary *dictionary)
{
    struct table *old = dictionary->table;
    if (old && dictionary->count < old->capacity / 2)
        return true;
    size_t capacity = old ? old->capacity * 2 : FIRST_CAPACITY;
    struct table *table = calloc(1, sizeof *table + capacity * sizeof *table->slots);
    if (!table)
        return false;
    table->outgrown = old;
    table->capacity = capacity;
    for (struct definition *definition = dictionary->first; definition; definition = definition->next)
        *slot_of(table, definition->key) = definition;
    dictionary->table = table;
    return true;
}

static bool add(struct dictionary *dictionary, uint64_t key, const char *text, size_t length)
{
    struct definition *definition = make_room(dictionary) ? calloc(1, sizeof *definition + length + 1) : NULL;
    if (!definition)
        return false;
    definition->key = key;
    definition->length = length;
    memcpy(definition->text, text, length);
    if (dictionary_watcher)
        dictionary_watcher((enum dictionary_id)(dictionary - dictionaries), definition);
    /* Listed before it can be found, so whoever reads a record that uses it finds it in the list. */
    *(dictionary->last ? &dictionary->last->next : &dictionary->first) = definition;
    dictionary->last = definition;
    dictionary->count++;
    *slot_of(dictionary->table, key) = definition;
    return true;
}

bool dictionary_restore(enum dictionary_id id, uint64_t key, const char *text, size_t length)
{
    return add(&dictionaries[id], key, text, length);
}

void dictionary_clear(void)
{
    for (int id = 0; id < DICTIONARY_COUNT; id++) {
        for (struct definition *at = dictionaries[id].first, *next; at; at = next) {
            next = at->next;
            free(at);
        }
        for (struct table *at = dictionaries[id].table, *next; at; at = next) {
            next = at->outgrown;
            free(at);
        }
        dictionaries[id] = (struct dictionary){0};
    }
}

static bool says(const struct definition *definition, const char *text, size_t length)
{
    return definition && definition->length == length && memcmp(definition->text, text, length) == 0;
}

bool dictionary_define(enum dictionary_id id, uint64_t key, const char *text)
{
    size_t length = strlen(text);
    dictionary_lock();
    bool defined = says(dictionary_find(id, key), text, length) || add(&dictionaries[id], key, text, length);
    dictionary_unlock();
    return defined;
}

/* Moves `key` on to the text's number, or to the first free one. 0 means "no name" in records. */
static bool find_string(uint64_t *key, const char *text, size_t length)
{
    for (;; ++*key) {
        if (*key == 0 || *key == NO_STRING)
            continue;
        const struct definition *found = dictionary_find(DICTIONARY_STRINGS, *key);
        if (!found || says(found, text, length))
            return found != NULL;
    }
}

uint64_t dictionary_intern(const char *text, size_t length)
{
    if (!text || !length)
        return NO_STRING;
    uint64_t key = dictionary_key(text, length);
    if (find_string(&key, text, length))
        return key;
    dictionary_lock();
    if (!find_string(&key, text, length) && !add(&dictionaries[DICTIONARY_STRINGS], key, text, length))
        key = NO_STRING;
    dictionary_unlock();
    return key;
}
