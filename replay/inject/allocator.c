/* Logs each allocation and free from the program's start, and leaves the work to the allocator that
 * the game would have used, so its blocks lie where they would have lain. */
#include "replay/inject/tracer.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    void *(*mmap)(void *, size_t, int, int, int, int64_t);
} next;

static void look_up(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

/* The first call comes before any constructor. False while dlsym itself allocates. */
static bool find_allocator(void)
{
    static bool searching;
    if (next.malloc == NULL && !searching) {
        searching = true;
        look_up(&next.calloc, "calloc");
        look_up(&next.realloc, "realloc");
        look_up(&next.memalign, "memalign");
        look_up(&next.posix_memalign, "posix_memalign");
        look_up(&next.free, "free");
        look_up(&next.mmap, "mmap");
        look_up(&next.malloc, "malloc");
    }
    return next.malloc != NULL;
}

static void *logged(void *block, rtk_allocation_kind kind, size_t size)
{
    if (block != NULL && block != MAP_FAILED && rtk_tracer_is_active()) {
        rtk_log_allocation(kind, (uintptr_t)block, size);
    }
    return block;
}

void *rtk_traced_malloc(size_t size)
{
    return find_allocator() ? logged(next.malloc(size), RTK_ALLOCATED, size) : NULL;
}

void *rtk_traced_calloc(size_t count, size_t size)
{
    return find_allocator() ? logged(next.calloc(count, size), RTK_ALLOCATED_ZEROED, count * size)
                            : NULL;
}

/* A free is logged first, before another thread can be given the block. */
void *rtk_traced_realloc(void *block, size_t size)
{
    if (!find_allocator()) {
        return NULL;
    }
    return logged(next.realloc(logged(block, RTK_FREED, 0), size), RTK_ALLOCATED, size);
}

void *rtk_traced_memalign(size_t alignment, size_t size)
{
    return find_allocator() ? logged(next.memalign(alignment, size), RTK_ALLOCATED, size) : NULL;
}

int rtk_traced_posix_memalign(void **block, size_t alignment, size_t size)
{
    const int result = find_allocator() ? next.posix_memalign(block, alignment, size) : -1;
    logged(result == 0 ? *block : NULL, RTK_ALLOCATED, size);
    return result;
}

void rtk_traced_free(void *block)
{
    if (find_allocator()) {
        next.free(logged(block, RTK_FREED, 0));
    }
}

void *rtk_traced_mmap(void *address, size_t size, int protection, int flags, int file,
                      int64_t offset)
{
    const rtk_allocation_kind kind =
        (flags & MAP_ANONYMOUS) != 0 ? RTK_ALLOCATED_ZEROED : RTK_MAPPED_FILE;
    return find_allocator()
               ? logged(next.mmap(address, size, protection, flags, file, offset), kind, size)
               : MAP_FAILED;
}

#define REPLACE(name, ours)                                                                        \
    RTK_EXPORTED __typeof__(ours) replace_##name __asm__(#name) __attribute__((alias(#ours)))

REPLACE(malloc, rtk_traced_malloc);
REPLACE(calloc, rtk_traced_calloc);
REPLACE(realloc, rtk_traced_realloc);
REPLACE(memalign, rtk_traced_memalign);
REPLACE(aligned_alloc, rtk_traced_memalign);
REPLACE(posix_memalign, rtk_traced_posix_memalign);
REPLACE(free, rtk_traced_free);
REPLACE(mmap, rtk_traced_mmap);
REPLACE(mmap64, rtk_traced_mmap);
