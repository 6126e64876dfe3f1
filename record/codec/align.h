/* Lines the previous dump's rows up with the next one's, and picks out rows, in the same way for
 * the encoder and the decoder. */
#ifndef RTK_ALIGN_H
#define RTK_ALIGN_H

#include "record/model/rows.h"

/* A table's flags in a dump. */
enum { RTK_DUMP_PLAN = 1, RTK_DUMP_MOVES = 2, RTK_DUMP_SPARSE = 4, RTK_DUMP_TEXT = 8 };

/* Cuts `base` to `count` rows, or extends it with rows of zeros. */
bool rtk_align_resize(rtk_rows *base, uint32_t count, rtk_error *error);

/* Gives `spare` room for `count` rows of `table`, with undefined values. */
bool rtk_align_borrow(rtk_rows *spare, const rtk_table *table, uint32_t count, rtk_error *error);

typedef struct rtk_key_map {
    uint32_t *slots; /* a row plus one */
    size_t capacity;
} rtk_key_map;

/* Whether so many keys have changed places that rows are better matched by key. */
bool rtk_align_wanted(const rtk_rows *rows, const rtk_rows *base);

/* Writes where each of `rows` was in `base`, as runs. */
bool rtk_align_put_moves(const rtk_rows *rows, const rtk_rows *base, rtk_key_map *map,
                         rtk_buffer *out);

/* Rearranges `base` into `count` rows as the runs say. A bad run fails the cursor. */
bool rtk_align_apply_moves(rtk_rows *base, uint32_t count, rtk_cursor *moves, rtk_rows *spare,
                           rtk_error *error);

static inline void rtk_align_copy_row(rtk_rows *to, uint32_t to_row, const rtk_rows *from,
                                      uint32_t from_row)
{
    uint32_t *target = rtk_rows_word(to, to_row, 0);
    const uint32_t *origin = rtk_rows_word(from, from_row, 0);
    const size_t end = (size_t)from->table->word_count * RTK_TILE_ROWS;
    for (size_t at = 0; at < end; at += RTK_TILE_ROWS) {
        target[at] = origin[at];
    }
}

#endif
