#include "mspti/id_map.h"

#include <stdlib.h>

static size_t home(const struct id_map *map, uint64_t id)
{
    return id * UINT64_C(0x9E3779B97F4A7C15) >> (__builtin_clzll(map->room) + 1);
}

static struct id_slot *place(const struct id_map *map, uint64_t id)
{
    size_t at = home(map, id);
    while (map->slots[at].id && map->slots[at].id != id)
        at = (at + 1) & (map->room - 1);
    return &map->slots[at];
}

struct id_slot *id_map_find(const struct id_map *map, uint64_t id)
{
    struct id_slot *slot = map->count ? place(map, id) : NULL;
    return slot && slot->id ? slot : NULL;
}

struct id_slot *id_map_add(struct id_map *map, uint64_t id)
{
    if (map->count >= map->room / 2) {
        size_t room = map->room ? 2 * map->room : 64;
        struct id_map larger = {calloc(room, sizeof *map->slots), room, map->count};
        if (!larger.slots)
            return NULL;
        for (size_t i = 0; i < map->room; i++)
            if (map->slots[i].id)
                *place(&larger, map->slots[i].id) = map->slots[i];
        free(map->slots);
        *map = larger;
    }
    struct id_slot *slot = place(map, id);
    map->count += !slot->id;
    slot->id = id;
    return slot;
}

bool id_map_remove(struct id_map *map, uint64_t id)
{
    struct id_slot *slot = id_map_find(map, id);
    if (!slot)
        return false;
    size_t mask = map->room - 1, gap = (size_t)(slot - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].id; at = (at + 1) & mask)
        if (((at - home(map, map->slots[at].id)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    map->slots[gap] = (struct id_slot){0};
    map->count--;
    return true;
}

void id_map_clear(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){0};
}
