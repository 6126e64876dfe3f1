/* A growing array of any type, whose zero is an empty one. Free its items with rtk_release. */
#ifndef RTK_LIST_H
#define RTK_LIST_H

#include "record/base/memory.h"

#include <string.h>

#define RTK_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for one more item. False without memory. */
#define RTK_LIST_GROW(list)                                                                        \
    (((list)->items != NULL && (list)->count < (list)->capacity) ||                                \
     rtk_reserve(NULL, &(list)->items, &(list)->capacity, (list)->count + 1,                       \
                 sizeof *(list)->items))

/* Appends an item. False without memory. */
#define RTK_LIST_ADD(list, ...)                                                                    \
    (RTK_LIST_GROW(list) && ((list)->items[(list)->count++] = __VA_ARGS__, true))

/* Of a list that is sorted by an unsigned member of 32 or 64 bits, how many items have at most
 * `limit` there. */
#define RTK_COUNT_UP_TO(list, member, limit)                                                       \
    ((list)->count == 0 ? 0                                                                        \
                        : rtk_count_up_to(&(list)->items->member, sizeof(list)->items->member,     \
                                          sizeof *(list)->items, (list)->count, limit))

static inline size_t rtk_count_up_to(const void *first_key, size_t key_size, size_t stride,
                                     size_t count, uint64_t limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        const void *key = (const char *)first_key + middle * stride;
        if ((key_size == sizeof(uint32_t) ? *(const uint32_t *)key : *(const uint64_t *)key) <=
            limit) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

#endif
