/* The heap of a pinned run. Where a block lies follows from the calls so far and from nothing else,
 * and what it holds is independent of where it lies.
 *
 * New blocks are cut from a large reserve at a fixed address: upwards when pinned, downwards when
 * reversed, and from lanes chosen by a seed otherwise. A freed block keeps its bytes and waits in a
 * queue before it is used again, so a read after free is steady unless freed blocks are filled. */
#include "replay/inject/conditions/library.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    GRAIN = 16,
    SMALL_CLASSES = 8,
    CLASS_COUNT = 104,
    LANES = 8,
    LARGEST_BLOCK = 1 << 30,
    QUEUE_BYTES = 32 << 20,
    LARGE_BLOCK = 256 << 10, /* gives its pages back when it leaves the queue */
    LARGEST_PAGE = 64 << 10
};

static const uint64_t reserve_address = 0x2000ULL << 32;
static const size_t lane_size = (size_t)16 << 30;

typedef enum block_state { LIVE = 0x11fe, FREED = 0xdead, ALIGNED = 0xa119 } block_state;

typedef struct header {
    struct header *link; /* the next in its queue or list; or, if ALIGNED, the block around it */
    uint32_t size;
    uint16_t size_class;
    uint16_t state;
} header;

_Static_assert(sizeof(header) == GRAIN, "a header keeps its block aligned");

static struct {
    atomic_flag lock;
    uint8_t *start;
    bool was_tried;
    size_t taken[LANES];
    uint64_t cuts;
    header *unused[CLASS_COUNT];
    header *oldest;
    header *newest;
    size_t queued_bytes;
} heap = {.lock = ATOMIC_FLAG_INIT};

/* Multiples of 16 up to 128, and then four sizes to each doubling. */
static uint16_t class_of(size_t size)
{
    if (size <= (size_t)GRAIN * SMALL_CLASSES) {
        return (uint16_t)(size > 0 ? (size - 1) / GRAIN : 0);
    }
    const size_t power = 63 - (size_t)__builtin_clzll(size - 1);
    return (uint16_t)(SMALL_CLASSES + (power - 7) * 4 + ((size - 1) >> (power - 2) & 3));
}

static size_t capacity_of(size_t size_class)
{
    if (size_class < SMALL_CLASSES) {
        return (size_class + 1) * GRAIN;
    }
    return (5 + size_class % 4) << (5 + (size_class - SMALL_CLASSES) / 4);
}

static void reserve(void)
{
    uint64_t shift = 0;
    if (rtk_is_varied(RTK_VARY_ADDRESSES)) {
        shift = rtk_mix(getauxval(AT_RANDOM), 0) >> 36 << 12;
    }
    void *start =
        RTK_NEXT(mmap)((void *)(reserve_address + shift), LANES * lane_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    heap.start = start != MAP_FAILED ? start : NULL;
    heap.was_tried = true;
}

bool rtk_heap_works(void)
{
    if (!heap.was_tried) {
        reserve();
    }
    return heap.start != NULL;
}

static header *cut(size_t size)
{
    const uint32_t order = rtk_setting(RTK_VARY_HEAP_ORDER);
    const uint64_t chance = order < RTK_SETTING_WORD ? rtk_mix(order, heap.cuts++) : 0;
    const size_t lane = chance % LANES;
    const size_t offset = heap.taken[lane] + chance / LANES % 4 * GRAIN;
    if (offset + size + LARGEST_PAGE > lane_size) {
        return NULL;
    }
    heap.taken[lane] = offset + size;
    const size_t place =
        order == RTK_ORDER_REVERSED ? lane_size - LARGEST_PAGE - offset - size : offset;
    return (header *)(heap.start + lane * lane_size + place);
}

static header *take(size_t size, uint8_t fill)
{
    const uint16_t size_class = class_of(size);
    const size_t capacity = capacity_of(size_class);
    rtk_spin_lock(&heap.lock);
    header *block = heap.unused[size_class];
    const bool is_zero = block == NULL || capacity >= LARGE_BLOCK;
    if (block != NULL) {
        heap.unused[size_class] = block->link;
    } else {
        block = cut(sizeof(header) + capacity);
    }
    rtk_spin_unlock(&heap.lock);
    if (block != NULL) {
        *block = (header){NULL, (uint32_t)size, size_class, LIVE};
    }
    if (block != NULL && (fill != 0 || !is_zero)) {
        memset(block + 1, fill, size);
    }
    return block;
}

void *rtk_heap_allocate(size_t size, size_t alignment, uint8_t fill)
{
    const size_t slack = alignment > GRAIN ? alignment : 0;
    header *block = size <= LARGEST_BLOCK && slack <= LARGEST_BLOCK - size && rtk_heap_works()
                        ? take(size + slack, fill)
                        : NULL;
    if (block == NULL || slack == 0) {
        return block != NULL ? block + 1 : NULL;
    }
    header *inner = (header *)(((uintptr_t)(block + 1) + slack) / slack * slack) - 1;
    *inner = (header){block, (uint32_t)size, 0, ALIGNED};
    return inner + 1;
}

bool rtk_heap_holds(const void *block)
{
    return heap.start != NULL && (uintptr_t)block - (uintptr_t)heap.start < LANES * lane_size;
}

size_t rtk_heap_size(const void *block)
{
    return ((const header *)block - 1)->size;
}

bool rtk_heap_resize(void *block, size_t size, uint8_t fill)
{
    header *head = (header *)block - 1;
    if (head->state != LIVE || size > capacity_of(head->size_class)) {
        return false;
    }
    if (size > head->size) {
        memset((uint8_t *)block + head->size, fill, size - head->size);
    }
    head->size = (uint32_t)size;
    return true;
}

static void zero_pages(uint8_t *start, size_t size)
{
    const size_t before = -(uintptr_t)start % LARGEST_PAGE;
    const size_t whole = (size - before) / LARGEST_PAGE * LARGEST_PAGE;
    memset(start, 0, before);
    if (madvise(start + before, whole, MADV_DONTNEED) != 0) {
        memset(start + before, 0, whole);
    }
    memset(start + before + whole, 0, size - before - whole);
}

static void release_oldest(void)
{
    header *block = heap.oldest;
    const size_t capacity = capacity_of(block->size_class);
    heap.oldest = block->link;
    heap.queued_bytes -= sizeof(header) + capacity;
    if (capacity >= LARGE_BLOCK) {
        zero_pages((uint8_t *)(block + 1), capacity);
    }
    block->link = heap.unused[block->size_class];
    heap.unused[block->size_class] = block;
}

void rtk_heap_free(void *block)
{
    static const char complaint[] = "free(): a block was freed twice, or was overwritten\n";
    const uint32_t freed = rtk_setting(RTK_VARY_FREED);
    header *head = (header *)block - 1;
    head = head->state == ALIGNED ? head->link : head;
    if (head->state != LIVE || head->size_class >= CLASS_COUNT) {
        (void)!write(STDERR_FILENO, complaint, sizeof complaint - 1);
        abort();
    }
    if (freed <= UINT8_MAX) {
        memset(head + 1, (int)freed, head->size);
    }
    head->state = FREED;
    head->link = NULL;
    rtk_spin_lock(&heap.lock);
    *(heap.oldest != NULL ? &heap.newest->link : &heap.oldest) = head;
    heap.newest = head;
    heap.queued_bytes += sizeof(header) + capacity_of(head->size_class);
    while (heap.queued_bytes > QUEUE_BYTES) {
        release_oldest();
    }
    rtk_spin_unlock(&heap.lock);
}

static void lock_heap(void)
{
    rtk_spin_lock(&heap.lock);
}

static void unlock_heap(void)
{
    rtk_spin_unlock(&heap.lock);
}

void rtk_heap_start(void)
{
    if (!rtk_has_other_allocator()) {
        rtk_heap_works();
    }
    pthread_atfork(lock_heap, unlock_heap, unlock_heap);
}
