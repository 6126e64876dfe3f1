#include "support/number_map.h"

#include "record/base/memory.h"

enum { FIRST_CAPACITY = 64 };

typedef struct rtk_number_slot {
    uint64_t key;
    uint32_t value;
    bool is_used;
} number_slot;

static number_slot *find_slot(const rtk_number_map *map, uint64_t key)
{
    size_t index = (size_t)(rtk_mix(key, 0) >> 32) & (map->capacity - 1);
    while (map->slots[index].is_used && map->slots[index].key != key) {
        index = (index + 1) & (map->capacity - 1);
    }
    return &map->slots[index];
}

static bool grow(rtk_number_map *map)
{
    rtk_number_map larger = *map;
    larger.capacity = map->capacity > 0 ? 4 * map->capacity : FIRST_CAPACITY;
    larger.slots = rtk_allocate(NULL, larger.capacity * sizeof *larger.slots);
    if (larger.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].is_used) {
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
        }
    }
    rtk_release(NULL, map->slots);
    *map = larger;
    return true;
}

uint32_t *rtk_number_map_at(rtk_number_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map)) {
        map->failed = true;
        map->spare = 0;
        return &map->spare;
    }
    number_slot *slot = find_slot(map, key);
    map->count += !slot->is_used;
    slot->is_used = true;
    slot->key = key;
    return &slot->value;
}

uint32_t rtk_number_map_get(const rtk_number_map *map, uint64_t key)
{
    return map->capacity > 0 ? find_slot(map, key)->value : 0;
}

bool rtk_number_map_add(rtk_number_map *map, uint64_t key)
{
    uint32_t *value = rtk_number_map_at(map, key);
    const bool is_new = *value == 0 && !map->failed;
    *value = 1;
    return is_new;
}

void rtk_number_map_free(rtk_number_map *map)
{
    rtk_release(NULL, map->slots);
    *map = (rtk_number_map){0};
}
