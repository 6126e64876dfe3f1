/* A binary heap of items by cost, for shortest paths. Ties go to the lower item. */
#ifndef SIM_SETTLERS_HEAP_H
#define SIM_SETTLERS_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct cost_heap {
    uint64_t *entries;
    size_t count;
    size_t capacity;
    bool failed; /* a push found no memory, and was dropped */
} cost_heap;

void cost_heap_free(cost_heap *heap);
void cost_heap_push(cost_heap *heap, uint32_t cost, uint32_t item);

/* Returns false if the heap is empty. */
bool cost_heap_pop(cost_heap *heap, uint32_t *cost, uint32_t *item);

/* For qsort, over keys packed as the heap packs them: the major key in the upper half. */
int compare_packed_keys(const void *left, const void *right);

#endif
