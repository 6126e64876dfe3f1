/* malloc and its kin. heap.c takes the place of glibc's allocator. Any other, such as jemalloc or a
 * sanitizer's, keeps placing the blocks, and they are only filled. */
#include "replay/inject/conditions/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

typedef enum allocator_kind { NOT_KNOWN, BEING_FOUND, GLIBC, OTHER } allocator_kind;

RTK_THREAD_LOCAL uint32_t rtk_allocating_aside;
static allocator_kind next_kind;

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *);
} next;

/* dlsym may allocate, and is then refused. It also allocates and frees its error messages, so none
 * of these can be looked up later. */
static allocator_kind find_allocator(void)
{
    if (next_kind == NOT_KNOWN) {
        Dl_info files[2] = {{0}, {0}};
        next_kind = BEING_FOUND;
        dladdr(rtk_find_next("malloc"), &files[0]);
        next.malloc = RTK_NEXT(malloc);
        next.calloc = RTK_NEXT(calloc);
        next.realloc = RTK_NEXT(realloc);
        next.memalign = RTK_NEXT(memalign);
        next.free = RTK_NEXT(free);
        next.usable_size = RTK_NEXT(malloc_usable_size);
        dladdr(gnu_get_libc_version(), &files[1]);
        next_kind = files[0].dli_fbase == files[1].dli_fbase ? GLIBC : OTHER;
    }
    return next_kind;
}

bool rtk_has_other_allocator(void)
{
    return find_allocator() == OTHER;
}

static uint8_t heap_fill(void)
{
    return (uint8_t)rtk_setting_or(RTK_VARY_HEAP, 0);
}

static void *allocate_with_next(size_t size, size_t alignment, uint8_t fill)
{
    if (alignment == 0 && fill == 0) {
        return next.calloc(1, size);
    }
    void *block = alignment > 0 ? next.memalign(alignment, size) : next.malloc(size);
    return block != NULL ? memset(block, fill, size) : NULL;
}

static void *allocate(size_t size, size_t alignment, uint8_t fill)
{
    const allocator_kind kind = find_allocator();
    void *block = kind == GLIBC && rtk_allocating_aside == 0
                      ? rtk_heap_allocate(size, alignment, fill)
                      : NULL;
    return block != NULL || kind == BEING_FOUND ? block : allocate_with_next(size, alignment, fill);
}

static void release(void *block)
{
    if (rtk_heap_holds(block)) {
        rtk_heap_free(block);
    } else if (block != NULL && find_allocator() != BEING_FOUND) {
        next.free(block);
    }
}

static size_t size_of(void *block)
{
    return rtk_heap_holds(block) ? rtk_heap_size(block) : next.usable_size(block);
}

static void *resize_with_next(void *block, size_t size)
{
    const size_t old_size = size_of(block);
    uint8_t *resized = next.realloc(block, size);
    if (resized != NULL && size > old_size) {
        memset(resized + old_size, heap_fill(), size - old_size);
    }
    return resized;
}

static void *pinned_malloc(size_t size)
{
    return allocate(size, 0, heap_fill());
}

static void *pinned_calloc(size_t count, size_t size)
{
    size_t total = 0;
    return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 0, 0);
}

static void *pinned_realloc(void *block, size_t size)
{
    if (block == NULL) {
        return pinned_malloc(size);
    }
    if (!rtk_heap_holds(block)) {
        return resize_with_next(block, size);
    }
    if (size > 0 && rtk_heap_resize(block, size, heap_fill())) {
        return block;
    }
    void *moved = size > 0 ? pinned_malloc(size) : NULL;
    if (moved != NULL) {
        memcpy(moved, block, size < size_of(block) ? size : size_of(block));
    }
    if (moved != NULL || size == 0) {
        release(block);
    }
    return moved;
}

static void *pinned_memalign(size_t alignment, size_t size)
{
    const bool is_power = (alignment & (alignment - 1)) == 0;
    return is_power || find_allocator() == BEING_FOUND
               ? allocate(size, alignment, heap_fill())
               : allocate_with_next(size, alignment, heap_fill());
}

static int pinned_posix_memalign(void **block, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) {
        return EINVAL;
    }
    void *aligned = pinned_memalign(alignment, size);
    if (aligned == NULL) {
        return ENOMEM;
    }
    *block = aligned;
    return 0;
}

RTK_REPLACE(malloc, pinned_malloc);
RTK_REPLACE(calloc, pinned_calloc);
RTK_REPLACE(realloc, pinned_realloc);
RTK_REPLACE(memalign, pinned_memalign);
RTK_REPLACE(aligned_alloc, pinned_memalign);
RTK_REPLACE(posix_memalign, pinned_posix_memalign);
RTK_REPLACE(free, release);
RTK_REPLACE(malloc_usable_size, size_of);
