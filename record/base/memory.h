/* Allocation through a retick_allocator. Everywhere in record/, a null allocator means malloc,
 * and a zeroed struct is an empty one that uses malloc. */
#ifndef RTK_MEMORY_H
#define RTK_MEMORY_H

#include <retick.h>
#include <stdbool.h>

/* Zeroed memory, or null. */
void *rtk_allocate(const retick_allocator *allocator, size_t size);

/* The same, not zeroed. */
void *rtk_allocate_raw(const retick_allocator *allocator, size_t size);

/* Accepts null. */
void rtk_release(const retick_allocator *allocator, void *block);

/* Makes the array whose pointer is at `array` hold at least `count` items. It grows geometrically,
 * keeps its contents and zeroes the rest. On failure the array is unchanged. */
bool rtk_reserve(const retick_allocator *allocator, void *array, size_t *capacity, size_t count,
                 size_t item_size);

/* Many small blocks that are freed together. */
typedef struct rtk_arena {
    const retick_allocator *allocator;
    struct rtk_arena_block *newest;
} rtk_arena;

/* Zeroed memory, or null. */
void *rtk_arena_allocate(rtk_arena *arena, size_t size);

/* A NUL-terminated copy of `size` bytes, or null. */
char *rtk_arena_copy(rtk_arena *arena, const void *bytes, size_t size);

void rtk_arena_free(rtk_arena *arena);

#endif
