/* Most tables need no search: their keys rise, or are those of the last check in the same order.
 * Keys that lie close together are ticked off in a bitmap, and any others go into a hash table. */
#include "record/recorder/keys.h"

#include <stdio.h>

/* The key field, if the key is one number. */
static const rtk_field *number_key(const rtk_table *table)
{
    const rtk_field *field = &table->fields[table->keys[0]];
    return table->key_count == 1 && !rtk_type_is_text(field->type) ? field : NULL;
}

bool rtk_keys_add(rtk_keys *keys, const rtk_rows *rows, uint32_t tile, uint32_t count,
                  rtk_error *error)
{
    if (!rtk_reserve(rows->text.allocator, &keys->keys, &keys->capacity,
                     keys->count + RTK_TILE_ROWS, sizeof *keys->keys)) {
        return RTK_FAIL_MEMORY(error);
    }
    const rtk_field *number = number_key(rows->table);
    uint64_t added[RTK_TILE_ROWS];
    if (number != NULL && !rtk_type_is_wide(number->type)) {
        const uint32_t *restrict column = rtk_rows_column(rows, tile, number->word);
        const uint64_t sign = rtk_type_is_signed(number->type) ? 0x80000000U : 0;
        for (size_t i = 0; i < RTK_TILE_ROWS; i++) {
            added[i] = (column[i] ^ sign) - sign;
        }
    } else {
        for (uint32_t i = 0, row = tile * RTK_TILE_ROWS; i < count; i++, row++) {
            added[i] =
                number != NULL ? rtk_rows_bits(rows, row, number) : rtk_rows_key_hash(rows, row);
        }
    }
    uint64_t *kept = keys->keys + keys->count;
    if (keys->distinct > keys->count && memcmp(kept, added, count * sizeof *kept) != 0) {
        keys->distinct = keys->count;
    }
    if (keys->distinct < keys->count + count) {
        memcpy(kept, added, count * sizeof *kept);
    }
    keys->count += count;
    return true;
}

static bool fail_duplicate(const rtk_table *table, uint64_t key, size_t first, size_t second,
                           rtk_error *error)
{
    const rtk_field *field = number_key(table);
    char value[32] = "";
    if (field != NULL && rtk_type_is_signed(field->type)) {
        snprintf(value, sizeof value, " %lld", (long long)key);
    } else if (field != NULL && !rtk_type_is_float(field->type)) {
        snprintf(value, sizeof value, " %llu", (unsigned long long)key);
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "duplicate key%s in table '%s', in rows %lu and %lu", value, table->name,
                    (unsigned long)first, (unsigned long)second);
}

static bool keys_rise(const rtk_keys *keys)
{
    size_t row = 1;
    while (row < keys->count && keys->keys[row] > keys->keys[row - 1]) {
        row++;
    }
    return row >= keys->count;
}

/* Whether a bitmap of `size` words, a power of two, shows all keys to differ. It holds the keys'
 * low bits, so it can show that only if they lie close together, and it gives up at the first
 * clash. */
static bool low_bits_differ(const rtk_keys *keys, uint32_t *bitmap, size_t size)
{
    memset(bitmap, 0, size * sizeof *bitmap);
    for (size_t row = 0; row < keys->count; row++) {
        const uint64_t key = keys->keys[row];
        uint32_t *word = &bitmap[(size_t)(key / 32) & (size - 1)];
        const uint32_t bit = 1U << key % 32;
        if ((*word & bit) != 0) {
            return false;
        }
        *word |= bit;
    }
    return true;
}

static bool search_keys(const rtk_keys *keys, const rtk_table *table, rtk_key_slots *scratch,
                        const retick_allocator *allocator, rtk_error *error)
{
    uint32_t bits = 1;
    while ((size_t)1 << bits < keys->count * 2) {
        bits++;
    }
    const size_t size = (size_t)1 << bits;
    if (!rtk_reserve(allocator, &scratch->slots, &scratch->capacity, size,
                     sizeof *scratch->slots)) {
        return RTK_FAIL_MEMORY(error);
    }
    if (low_bits_differ(keys, scratch->slots, size / 2)) {
        return true;
    }
    memset(scratch->slots, 0, size * sizeof *scratch->slots);
    for (size_t row = 0; row < keys->count; row++) {
        const uint64_t key = keys->keys[row];
        size_t slot = (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - bits));
        for (; scratch->slots[slot] != 0; slot = (slot + 1) & (size - 1)) {
            if (keys->keys[scratch->slots[slot] - 1] == key) {
                return fail_duplicate(table, key, scratch->slots[slot] - 1, row, error);
            }
        }
        scratch->slots[slot] = (uint32_t)row + 1;
    }
    return true;
}

bool rtk_keys_check(rtk_keys *keys, const rtk_table *table, rtk_key_slots *scratch,
                    const retick_allocator *allocator, rtk_error *error)
{
    if (keys->count <= keys->distinct) {
        return true;
    }
    if (!keys_rise(keys) && !search_keys(keys, table, scratch, allocator, error)) {
        return false;
    }
    keys->distinct = keys->count;
    return true;
}
