/* A map from 64-bit hashes to small numbers, which empties in one step. */
#ifndef RTK_TEXT_INDEX_H
#define RTK_TEXT_INDEX_H

#include "record/base/bytes.h"

typedef struct rtk_hash_index {
    struct rtk_hash_slot *slots;
    size_t capacity;
    size_t count;
    uint64_t generation;
} rtk_hash_index;

/* The number kept for a hash, or zero. */
uint64_t rtk_hash_index_get(const rtk_hash_index *index, uint64_t hash);

/* Where that number is kept, until the next call; null if memory ran out. */
uint64_t *rtk_hash_index_edit(rtk_hash_index *index, uint64_t hash);

void rtk_hash_index_clear(rtk_hash_index *index);
void rtk_hash_index_free(rtk_hash_index *index);

#endif
