#include "record/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A host's allocator is told each block's size back, so the size is kept before the block. A whole
 * cache line keeps columns aligned. */
enum { SIZE_PREFIX = 64, ARENA_BLOCK = 16 * 1024 - 256, ARENA_ALIGN = 16 };

typedef struct rtk_arena_block {
    struct rtk_arena_block *older;
    size_t used;
    size_t size;
} rtk_arena_block;

void *rtk_allocate_raw(const retick_allocator *allocator, size_t size)
{
    if (allocator == NULL) {
        return malloc(size > 0 ? size : 1);
    }
    if (size > SIZE_MAX - SIZE_PREFIX) {
        return NULL;
    }
    const size_t whole = size + SIZE_PREFIX;
    uint8_t *block = allocator->allocate(whole, allocator->user);
    if (block == NULL) {
        return NULL;
    }
    memcpy(block, &whole, sizeof whole);
    return block + SIZE_PREFIX;
}

void *rtk_allocate(const retick_allocator *allocator, size_t size)
{
    if (allocator == NULL) {
        return calloc(size > 0 ? size : 1, 1);
    }
    void *block = rtk_allocate_raw(allocator, size);
    return block != NULL ? memset(block, 0, size) : NULL;
}

void rtk_release(const retick_allocator *allocator, void *block)
{
    if (allocator == NULL) {
        free(block);
    } else if (block != NULL) {
        uint8_t *start = (uint8_t *)block - SIZE_PREFIX;
        size_t whole = 0;
        memcpy(&whole, start, sizeof whole);
        allocator->release(start, whole, allocator->user);
    }
}

bool rtk_reserve(const retick_allocator *allocator, void *array, size_t *capacity, size_t count,
                 size_t item_size)
{
    if (count <= *capacity) {
        return true;
    }
    if (count > SIZE_MAX / 2 / item_size) {
        return false;
    }
    const size_t grown = *capacity + *capacity / 2 + 8;
    const size_t wanted = count > grown ? count : grown;
    void *larger = rtk_allocate(allocator, wanted * item_size);
    if (larger == NULL) {
        return false;
    }
    void *old = NULL;
    memcpy(&old, array, sizeof old);
    if (old != NULL) {
        memcpy(larger, old, *capacity * item_size);
        rtk_release(allocator, old);
    }
    memcpy(array, &larger, sizeof larger);
    *capacity = wanted;
    return true;
}

static size_t align_in_arena(size_t size)
{
    return (size + ARENA_ALIGN - 1) / ARENA_ALIGN * ARENA_ALIGN;
}

void *rtk_arena_allocate(rtk_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2) {
        return NULL;
    }
    const size_t needed = align_in_arena(size);
    rtk_arena_block *block = arena->newest;
    if (block == NULL || block->size - block->used < needed) {
        const size_t start = align_in_arena(sizeof *block);
        const size_t whole = start + (needed > ARENA_BLOCK ? needed : ARENA_BLOCK);
        block = rtk_allocate(arena->allocator, whole);
        if (block == NULL) {
            return NULL;
        }
        *block = (rtk_arena_block){arena->newest, start, whole};
        arena->newest = block;
    }
    block->used += needed;
    return (uint8_t *)block + block->used - needed;
}

char *rtk_arena_copy(rtk_arena *arena, const void *bytes, size_t size)
{
    char *copy = size < SIZE_MAX ? rtk_arena_allocate(arena, size + 1) : NULL;
    if (copy != NULL && size > 0) {
        memcpy(copy, bytes, size);
    }
    return copy;
}

void rtk_arena_free(rtk_arena *arena)
{
    while (arena->newest != NULL) {
        rtk_arena_block *older = arena->newest->older;
        rtk_release(arena->allocator, arena->newest);
        arena->newest = older;
    }
}
