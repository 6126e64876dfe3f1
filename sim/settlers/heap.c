/* An entry is one integer: the cost above the item. */
#include "sim/settlers/heap.h"

#include <stdlib.h>

void cost_heap_free(cost_heap *heap)
{
    free(heap->entries);
    *heap = (cost_heap){0};
}

void cost_heap_push(cost_heap *heap, uint32_t cost, uint32_t item)
{
    enum { FIRST_CAPACITY = 256 };
    if (heap->count == heap->capacity) {
        const size_t capacity = heap->capacity == 0 ? FIRST_CAPACITY : heap->capacity * 2;
        uint64_t *grown = realloc(heap->entries, capacity * sizeof *grown);
        if (grown == NULL) {
            heap->failed = true;
            return;
        }
        heap->entries = grown;
        heap->capacity = capacity;
    }
    const uint64_t entry = (uint64_t)cost << 32 | item;
    size_t at = heap->count++;
    for (; at > 0 && heap->entries[(at - 1) / 2] > entry; at = (at - 1) / 2) {
        heap->entries[at] = heap->entries[(at - 1) / 2];
    }
    heap->entries[at] = entry;
}

bool cost_heap_pop(cost_heap *heap, uint32_t *cost, uint32_t *item)
{
    if (heap->count == 0) {
        return false;
    }
    uint64_t *entries = heap->entries;
    *cost = (uint32_t)(entries[0] >> 32);
    *item = (uint32_t)entries[0];
    const size_t count = --heap->count;
    const uint64_t last = entries[count];
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += entries[child + 1] < entries[child];
        if (entries[child] >= last) {
            break;
        }
        entries[at] = entries[child];
        at = child;
    }
    entries[at] = last;
    return true;
}

int compare_packed_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}
