/* Open addressing; a slot of an earlier generation is free. */
#include "diff/text/index.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

typedef struct rtk_hash_slot {
    uint64_t hash;
    uint64_t value;
    uint64_t generation; /* the index's, plus one */
} rtk_hash_slot;

static rtk_hash_slot *find_slot(const rtk_hash_index *index, uint64_t hash)
{
    size_t at = (size_t)hash & (index->capacity - 1);
    while (index->slots[at].generation > index->generation && index->slots[at].hash != hash) {
        at = (at + 1) & (index->capacity - 1);
    }
    return &index->slots[at];
}

static bool grow(rtk_hash_index *index)
{
    const rtk_hash_index old = *index;
    index->capacity = old.capacity > 0 ? old.capacity * 2 : FIRST_CAPACITY;
    index->slots = calloc(index->capacity, sizeof *index->slots);
    if (index->slots == NULL) {
        *index = old;
        return false;
    }
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].generation > old.generation) {
            *find_slot(index, old.slots[i].hash) = old.slots[i];
        }
    }
    free(old.slots);
    return true;
}

uint64_t rtk_hash_index_get(const rtk_hash_index *index, uint64_t hash)
{
    const rtk_hash_slot *slot = index->count > 0 ? find_slot(index, hash) : NULL;
    return slot != NULL && slot->generation > index->generation ? slot->value : 0;
}

uint64_t *rtk_hash_index_edit(rtk_hash_index *index, uint64_t hash)
{
    if (index->count * 4 >= index->capacity * 3 && !grow(index)) {
        return NULL;
    }
    rtk_hash_slot *slot = find_slot(index, hash);
    if (slot->generation <= index->generation) {
        *slot = (rtk_hash_slot){hash, 0, index->generation + 1};
        index->count++;
    }
    return &slot->value;
}

void rtk_hash_index_clear(rtk_hash_index *index)
{
    index->generation++;
    index->count = 0;
}

void rtk_hash_index_free(rtk_hash_index *index)
{
    free(index->slots);
    *index = (rtk_hash_index){0};
}
