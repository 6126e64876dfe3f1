/* Finds two rows of one table with the same key. */
#ifndef RTK_KEYS_H
#define RTK_KEYS_H

#include "record/model/rows.h"

typedef struct rtk_keys {
    uint64_t *keys; /* a number itself, or else a hash */
    size_t count;
    size_t capacity;
    bool unsorted;
} rtk_keys;

typedef struct rtk_key_slots {
    uint32_t *slots;
    size_t capacity;
} rtk_key_slots;

/* Takes the keys of the first `count` rows of a tile. */
bool rtk_keys_add(rtk_keys *keys, const rtk_rows *rows, uint32_t tile, uint32_t count,
                  rtk_error *error);

/* Fails, naming the rows, if two keys are equal. */
bool rtk_keys_check(const rtk_keys *keys, const rtk_table *table, rtk_key_slots *scratch,
                    const retick_allocator *allocator, rtk_error *error);

#endif
