/* Pairs the items of two sequences in order, as diff does: calls, allocations or source lines. */
#ifndef RTK_SEQUENCES_H
#define RTK_SEQUENCES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rtk_sequences {
    size_t counts[2];
    /* How alike two items are; zero if they cannot be paired. At most 100. */
    uint32_t (*score)(const void *user, size_t left, size_t right);
    uint32_t sure_score; /* from which the next two items are paired without looking further */
    void (*pair)(void *user, size_t left, size_t right);
    void *user;
} rtk_sequences;

/* False without memory. It looks only so far ahead, so its time is linear. */
bool rtk_sequences_align(const rtk_sequences *sequences);

#endif
