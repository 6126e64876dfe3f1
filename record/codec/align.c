/* When rows are added, removed or reordered, a row's old values are no longer at its index. The
 * encoder finds each new row among the old ones by its key, and writes the result as runs of old
 * rows and runs of new ones. Both sides then rebuild the old table from those runs, so they
 * predict from the same rows. */
#include "record/codec/align.h"

enum { FEWEST_ROWS_TO_MATCH = 16, MOVED_SHARE = 8, LONGEST_PROBE = 32 };

#define NEW_ROW UINT32_MAX

static uint32_t rows_to_tile_end(uint32_t row, uint32_t count)
{
    const uint32_t room = RTK_TILE_ROWS - row % RTK_TILE_ROWS;
    return count < room ? count : room;
}

/* `from` is null for rows of zeros. */
static void copy_run(rtk_rows *to, uint32_t to_row, const rtk_rows *from, uint32_t from_row,
                     uint32_t count)
{
    if (count == 1 && from != NULL) {
        rtk_align_copy_row(to, to_row, from, from_row);
        return;
    }
    while (count > 0) {
        const uint32_t part = rows_to_tile_end(to_row, rows_to_tile_end(from_row, count));
        for (uint32_t word = 0; word < to->table->word_count; word++) {
            uint32_t *target = rtk_rows_word(to, to_row, word);
            if (from != NULL) {
                memcpy(target, rtk_rows_word(from, from_row, word), part * sizeof *target);
            } else {
                memset(target, 0, part * sizeof *target);
            }
        }
        to_row += part;
        from_row += part;
        count -= part;
    }
}

bool rtk_align_resize(rtk_rows *base, uint32_t count, rtk_error *error)
{
    if (count > base->count) {
        if (!rtk_rows_reserve(base, count, error)) {
            return false;
        }
        copy_run(base, base->count, NULL, base->count, count - base->count);
    }
    base->count = count;
    return true;
}

bool rtk_align_borrow(rtk_rows *spare, const rtk_table *table, uint32_t count, rtk_error *error)
{
    spare->table = table;
    spare->count = count;
    return rtk_rows_reserve(spare, count, error);
}

/* Stands for a row's key. Two keys may share one: a wrong match only costs bytes. */
static uint32_t key_word(const rtk_rows *rows, uint32_t row)
{
    const rtk_table *table = rows->table;
    const rtk_field *first = &table->fields[table->keys[0]];
    return table->key_count == 1 && !rtk_type_is_text(first->type)
               ? *rtk_rows_word(rows, row, first->word)
               : (uint32_t)rtk_rows_key_hash(rows, row);
}

bool rtk_align_wanted(const rtk_rows *rows, const rtk_rows *base)
{
    enum { LOOKS = 64 };
    const uint32_t common = rows->count < base->count ? rows->count : base->count;
    if (rows->table->key_count == 0 || common < FEWEST_ROWS_TO_MATCH) {
        return false;
    }
    uint32_t moved = 0;
    for (uint32_t look = 0; look < LOOKS; look++) {
        const uint32_t row = (uint32_t)((uint64_t)common * look / LOOKS);
        moved += key_word(rows, row) != key_word(base, row);
    }
    return moved > LOOKS / MOVED_SHARE;
}

/* The slot that holds a key, or the empty one where it would go; null in a crowded stretch. */
static uint32_t *find_slot(const rtk_key_map *map, uint32_t bits, const rtk_rows *base,
                           uint32_t key)
{
    const uint32_t start = key * 0x9e3779b1U >> (32 - bits);
    for (uint32_t probe = 0; probe < LONGEST_PROBE; probe++) {
        uint32_t *slot = &map->slots[(start + probe) & ((1U << bits) - 1)];
        if (*slot == 0 || key_word(base, *slot - 1) == key) {
            return slot;
        }
    }
    return NULL;
}

static void put_run(rtk_buffer *out, uint32_t length, uint32_t start, uint32_t *expected)
{
    rtk_put_varint(out, (uint64_t)length << 1 | (start == NEW_ROW));
    if (start != NEW_ROW) {
        rtk_put_signed(out, (int64_t)start - *expected);
        *expected = start + length;
    }
}

bool rtk_align_put_moves(const rtk_rows *rows, const rtk_rows *base, rtk_key_map *map,
                         rtk_buffer *out)
{
    uint32_t bits = 1;
    while (1U << bits < base->count * 2) {
        bits++;
    }
    if (!rtk_reserve(out->allocator, &map->slots, &map->capacity, 1U << bits, sizeof *map->slots)) {
        return false;
    }
    memset(map->slots, 0, sizeof *map->slots << bits);
    for (uint32_t row = 0; row < base->count; row++) {
        uint32_t *slot = find_slot(map, bits, base, key_word(base, row));
        if (slot != NULL) {
            *slot = row + 1;
        }
    }
    uint32_t expected = 0;
    uint32_t start = NEW_ROW;
    uint32_t length = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        const uint32_t key = key_word(rows, row);
        const uint32_t next = start == NEW_ROW ? NEW_ROW : start + length;
        uint32_t from = next;
        if (next >= base->count || key_word(base, next) != key) {
            const uint32_t *slot = find_slot(map, bits, base, key);
            from = slot != NULL && *slot != 0 ? *slot - 1 : NEW_ROW;
        }
        if (from != next && length > 0) {
            put_run(out, length, start, &expected);
            length = 0;
        }
        start = length++ == 0 ? from : start;
    }
    put_run(out, length, start, &expected);
    return !out->failed;
}

bool rtk_align_apply_moves(rtk_rows *base, uint32_t count, rtk_cursor *moves, rtk_rows *spare,
                           rtk_error *error)
{
    if (!rtk_align_borrow(spare, base->table, count, error)) {
        return false;
    }
    int64_t expected = 0;
    for (uint32_t row = 0; row < count;) {
        const uint32_t run = rtk_get_count(moves, (uint64_t)(count - row) << 1 | 1);
        const uint32_t length = run >> 1;
        const int64_t step = run % 2 == 0 ? rtk_get_signed(moves) : 0;
        if (length == 0 || (run % 2 == 0 && (step < -expected ||
                                             step > (int64_t)base->count - length - expected))) {
            rtk_cursor_fail(moves);
            return rtk_align_resize(base, count, error);
        }
        copy_run(spare, row, run % 2 == 0 ? base : NULL, (uint32_t)(expected + step), length);
        expected += run % 2 == 0 ? step + length : 0;
        row += length;
    }
    /* Copied back, not swapped: `spare` serves every table, and would spread its size to all. */
    if (!rtk_rows_reserve(base, count, error)) {
        return false;
    }
    if (count > 0) {
        memcpy(base->words, spare->words, (size_t)rtk_rows_bytes(base->table, count));
    }
    base->count = count;
    return true;
}
