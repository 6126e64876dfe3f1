/* Finds two rows of one table with the same key. */
#ifndef RTK_KEYS_H
#define RTK_KEYS_H

#include "record/model/rows.h"

typedef struct rtk_keys {
    uint64_t *keys; /* a number itself, or else a hash; past `count`, those of the last check */
    size_t count;
    size_t capacity;
    size_t distinct; /* so many of the first keys are known to differ from each other */
} rtk_keys;

typedef struct rtk_key_slots {
    uint32_t *slots;
    size_t capacity;
} rtk_key_slots;

static inline void rtk_keys_begin(rtk_keys *keys)
{
    keys->count = 0;
}

/* Takes the keys of the first `count` rows of a tile. */
bool rtk_keys_add(rtk_keys *keys, const rtk_rows *rows, uint32_t tile, uint32_t count,
                  rtk_error *error);

/* Fails, naming the rows, if two keys are equal. */
bool rtk_keys_check(rtk_keys *keys, const rtk_table *table, rtk_key_slots *scratch,
                    const retick_allocator *allocator, rtk_error *error);

#endif
