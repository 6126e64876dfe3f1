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
    uint64_t *added = keys->keys + keys->count;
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
    bool rising = !keys->unsorted;
    for (size_t i = keys->count > 0 ? keys->count : 1; i < keys->count + count && rising; i++) {
        rising = keys->keys[i] > keys->keys[i - 1];
    }
    keys->unsorted = !rising;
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

bool rtk_keys_check(const rtk_keys *keys, const rtk_table *table, rtk_key_slots *scratch,
                    const retick_allocator *allocator, rtk_error *error)
{
    if (!keys->unsorted) {
        return true;
    }
    uint32_t bits = 1;
    while ((size_t)1 << bits < keys->count * 2) {
        bits++;
    }
    const size_t size = (size_t)1 << bits;
    if (!rtk_reserve(allocator, &scratch->slots, &scratch->capacity, size,
                     sizeof *scratch->slots)) {
        return RTK_FAIL_MEMORY(error);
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
