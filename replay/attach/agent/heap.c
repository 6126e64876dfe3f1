/* What is known of the game's memory: where each heap block starts and ends, and what can be read.
 *
 * malloc and its kin leave the work to the allocator that the game would have used, and keep one
 * byte of shadow for each 16 bytes of heap. No two blocks share such a granule, so there is no
 * lock.
 */
#include "replay/attach/agent/agent.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    GRANULE = 16,
    REGION_BITS = 32,
    REGION_GRANULES = 1 << (REGION_BITS - 4),
    REGIONS = 1 << (47 - REGION_BITS),
    FIRST = 0x80, /* in a block's first byte, plus the unused bytes of its last granule */
    MAPPED_BLOCK =
        128 << 10, /* goes back to the system, which may then use its place for anything */
    MAX_FILL = 64 << 20,
    CACHED_PAGES = 4096
};

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
} next;

static uint8_t *_Atomic regions[REGIONS];
static bool fills;
static uint8_t fill;
static atomic_bool is_held;
static RTK_AGENT_LOCAL bool holds;
static uint64_t epoch;
static struct {
    uintptr_t page;
    uint64_t epoch;
} readable_pages[CACHED_PAGES];

/* Null where no block has been. */
static uint8_t *shadow_of(uintptr_t address)
{
    uint8_t *region =
        address >> REGION_BITS < REGIONS
            ? atomic_load_explicit(&regions[address >> REGION_BITS], memory_order_acquire)
            : NULL;
    return region != NULL ? region + (uint32_t)address / GRANULE : NULL;
}

static void mark(uintptr_t address, size_t size, rtk_heap_state state)
{
    while (size > 0 && address >> REGION_BITS < REGIONS) {
        const size_t room = ((size_t)1 << REGION_BITS) - (uint32_t)address;
        const size_t part = size < room ? size : room;
        uint8_t *none = NULL;
        if (shadow_of(address) == NULL) {
            atomic_compare_exchange_strong(&regions[address >> REGION_BITS], &none,
                                           rtk_agent_map(REGION_GRANULES + sizeof(uint64_t)));
        }
        memset(shadow_of(address), (int)state, (part + GRANULE - 1) / GRANULE);
        address += part;
        size -= part;
    }
}

rtk_heap_state rtk_heap_at(uintptr_t address)
{
    const uint8_t *shadow = shadow_of(address);
    if (shadow == NULL) {
        return RTK_HEAP_UNKNOWN;
    }
    if (*shadow >= FIRST) {
        return address % GRANULE == 0 ? RTK_HEAP_START : RTK_HEAP_INSIDE;
    }
    return (rtk_heap_state)*shadow;
}

size_t rtk_heap_block_size(uintptr_t start)
{
    static const char inside[] = {RTK_HEAP_INSIDE, 0};
    size_t size = GRANULE;
    for (const uint8_t *shadow = NULL;
         (shadow = shadow_of(start + size)) != NULL && *shadow == RTK_HEAP_INSIDE;) {
        size += GRANULE * (shadow[1] == RTK_HEAP_INSIDE ? strspn((const char *)shadow, inside) : 1);
    }
    return size - (size_t)(*shadow_of(start) - FIRST);
}

/* The kernel reads the set before it finds the request invalid. No signal mask changes. */
static bool is_page_readable(uintptr_t page)
{
    const size_t slot = page / RTK_PAGE % CACHED_PAGES;
    if (readable_pages[slot].page == page && readable_pages[slot].epoch == epoch) {
        return page != 0;
    }
    if (page == 0 ||
        (syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) != 0 && errno != EINVAL)) {
        return false;
    }
    readable_pages[slot].page = page;
    readable_pages[slot].epoch = epoch;
    return true;
}

bool rtk_readable(uintptr_t address, size_t size)
{
    if (address + size < address) {
        return false;
    }
    for (uintptr_t at = address; at < address + size; at = (at | (RTK_PAGE - 1)) + 1) {
        if (rtk_heap_at(at) < RTK_HEAP_INSIDE &&
            !is_page_readable(at & ~(uintptr_t)(RTK_PAGE - 1))) {
            return false;
        }
    }
    return true;
}

size_t rtk_readable_text(uintptr_t address, size_t limit)
{
    size_t size = 0;
    while (size < limit && rtk_readable(address + size, 1)) {
        const size_t in_page = RTK_PAGE - (address + size) % RTK_PAGE;
        const size_t room = in_page < limit - size ? in_page : limit - size;
        const size_t found = strnlen((const char *)address + size, room);
        size += found;
        if (found < room) {
            break;
        }
    }
    return size;
}

void rtk_heap_hold(void)
{
    epoch++;
    holds = true;
    is_held = true;
}

void rtk_heap_release(void)
{
    atomic_store_explicit(&is_held, false, memory_order_release);
    holds = false;
}

static void await_capture(void)
{
    while (is_held && !holds) {
        sched_yield();
    }
}

void rtk_heap_zero_new_blocks(void)
{
    fills = true;
}

static void look_up(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

/* The first call comes before any constructor. False while dlsym itself allocates. */
static bool has_allocator(void)
{
    static bool searching;
    if (next.malloc == NULL && !searching) {
        const char *pattern = getenv(RTK_VARIABLE_FILL);
        searching = true;
        fills = pattern != NULL;
        fill = fills && *pattern == *RTK_FILL_PATTERN ? (uint8_t)RTK_UNSET : 0;
        look_up((void *)&next.calloc, "calloc");
        look_up((void *)&next.realloc, "realloc");
        look_up((void *)&next.memalign, "memalign");
        look_up((void *)&next.posix_memalign, "posix_memalign");
        look_up((void *)&next.free, "free");
        look_up((void *)&next.malloc, "malloc");
    }
    return next.malloc != NULL;
}

/* Its first `kept` bytes have their values. */
static void *note_block(void *block, size_t size, size_t kept)
{
    const uintptr_t start = (uintptr_t)block;
    if (block != NULL && start % GRANULE == 0 && start >> REGION_BITS < REGIONS) {
        mark(start, size + (size == 0), RTK_HEAP_INSIDE);
        *shadow_of(start) = (uint8_t)(FIRST + (size == 0 ? GRANULE : -size % GRANULE));
    }
    if (block != NULL && fills && kept < size && size <= MAX_FILL) {
        memset((char *)block + kept, fill, size - kept);
    }
    return block;
}

/* Returns its size, or SIZE_MAX if that is not known. */
static size_t forget_block(void *block)
{
    const uintptr_t start = (uintptr_t)block;
    if (rtk_heap_at(start) != RTK_HEAP_START) {
        return block != NULL ? SIZE_MAX : 0;
    }
    await_capture();
    const size_t size = rtk_heap_block_size(start);
    mark(start, size + (size == 0), size < MAPPED_BLOCK ? RTK_HEAP_FREED : RTK_HEAP_UNKNOWN);
    return size;
}

static void *shadowed_malloc(size_t size)
{
    return has_allocator() ? note_block(next.malloc(size), size, 0) : NULL;
}

static void *shadowed_calloc(size_t count, size_t size)
{
    return has_allocator() ? note_block(next.calloc(count, size), count * size, SIZE_MAX) : NULL;
}

static void *shadowed_realloc(void *block, size_t size)
{
    const size_t old_size = forget_block(block);
    void *moved = has_allocator() ? next.realloc(block, size) : NULL;
    if (moved == NULL && size > 0 && old_size != SIZE_MAX) {
        note_block(block, old_size, SIZE_MAX);
    }
    return note_block(moved, size, old_size);
}

static void *shadowed_memalign(size_t alignment, size_t size)
{
    return has_allocator() ? note_block(next.memalign(alignment, size), size, 0) : NULL;
}

static int shadowed_posix_memalign(void **block, size_t alignment, size_t size)
{
    const int result = has_allocator() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    note_block(result == 0 ? *block : NULL, size, 0);
    return result;
}

static void shadowed_free(void *block)
{
    forget_block(block);
    if (has_allocator()) {
        next.free(block);
    }
}

/* A guard page may lie within a block. */
static int shadowed_mprotect(void *start, size_t size, int protection)
{
    if ((protection & PROT_READ) == 0 && rtk_heap_at((uintptr_t)start) >= RTK_HEAP_INSIDE) {
        await_capture();
        mark((uintptr_t)start, (size + RTK_PAGE - 1) & ~(size_t)(RTK_PAGE - 1), RTK_HEAP_UNKNOWN);
    }
    return (int)syscall(SYS_mprotect, start, size, protection);
}

/* The linker's names for the start and the end of our own code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden"))); /* NOLINT */
extern const char __etext[] __attribute__((visibility("hidden")));      /* NOLINT */

/* The recorder's own threads never wait, since a capture that fails waits for them. */
static int shadowed_munmap(void *start, size_t size)
{
    const uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    if (caller < (uintptr_t)__ehdr_start || caller >= (uintptr_t)__etext) {
        await_capture();
    }
    return (int)syscall(SYS_munmap, start, size);
}

RTK_AGENT_REPLACE(malloc, shadowed_malloc);
RTK_AGENT_REPLACE(calloc, shadowed_calloc);
RTK_AGENT_REPLACE(realloc, shadowed_realloc);
RTK_AGENT_REPLACE(memalign, shadowed_memalign);
RTK_AGENT_REPLACE(aligned_alloc, shadowed_memalign);
RTK_AGENT_REPLACE(posix_memalign, shadowed_posix_memalign);
RTK_AGENT_REPLACE(free, shadowed_free);
RTK_AGENT_REPLACE(mprotect, shadowed_mprotect);
RTK_AGENT_REPLACE(munmap, shadowed_munmap);
