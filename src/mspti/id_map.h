/* A hash table from numbers to numbers or pointers, for one thread. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_slot {
    uint64_t id; /* Never 0. */
    union {
        uint64_t number;
        void *pointer;
    };
};

struct id_map {
    struct id_slot *slots;
    size_t room, count;
};

/* A slot is valid until the map changes. */
struct id_slot *id_map_find(const struct id_map *map, uint64_t id);
/* The id's slot, with a value of 0 if it is new. Null without memory. */
struct id_slot *id_map_add(struct id_map *map, uint64_t id);
/* False if it was not there. */
bool id_map_remove(struct id_map *map, uint64_t id);
void id_map_clear(struct id_map *map);
