/* A hash map from 64-bit numbers to 32-bit ones, whose zero is an empty one. */
#ifndef RTK_NUMBER_MAP_H
#define RTK_NUMBER_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rtk_number_map {
    struct rtk_number_slot *slots;
    size_t count;
    size_t capacity;
    uint32_t spare; /* what rtk_number_map_at gives without memory */
    bool failed;
} rtk_number_map;

/* The value of a key, which is zero for a new one. It moves when another key is added. */
uint32_t *rtk_number_map_at(rtk_number_map *map, uint64_t key);

/* Zero if the key is not there. */
uint32_t rtk_number_map_get(const rtk_number_map *map, uint64_t key);

/* For a map used as a set. True if the key is new. */
bool rtk_number_map_add(rtk_number_map *map, uint64_t key);

void rtk_number_map_free(rtk_number_map *map);

/* One key from two numbers. */
static inline uint64_t rtk_mix(uint64_t first, uint64_t second)
{
    first = (first ^ first >> 31) * 0x9e3779b97f4a7c15U + second;
    return (first ^ first >> 29) * 0xbf58476d1ce4e5b9U;
}

#endif
