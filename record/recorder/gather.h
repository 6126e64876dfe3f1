/* Reads the game's rows into canonical columns. Padding and byte order end here. Each call takes
 * `count` rows of one tile, and the first goes to `row`. */
#ifndef RTK_GATHER_H
#define RTK_GATHER_H

#include "record/recorder/binding.h"

typedef struct rtk_gather {
    const rtk_binding *binding;
    const rtk_kernels *kernels;
    void *user;
    uint64_t given_key;
    rtk_rows *rows;
} rtk_gather;

/* For rows too short to repay a call to memcpy. */
static inline void rtk_copy_short(uint8_t *to, const uint8_t *from, size_t size)
{
    enum { STEP = 16, HALF = 8 };
    if (size >= STEP && size <= 8 * STEP) {
        memcpy(to, from, STEP);
        if (size > 2 * STEP) {
            memcpy(to + STEP, from + STEP, STEP);
            if (size > 4 * STEP) {
                memcpy(to + 2 * STEP, from + 2 * STEP, 2 * STEP);
                memcpy(to + size - 4 * STEP, from + size - 4 * STEP, 2 * STEP);
            }
            memcpy(to + size - 2 * STEP, from + size - 2 * STEP, STEP);
        }
        memcpy(to + size - STEP, from + size - STEP, STEP);
    } else if (size >= HALF && size < STEP) {
        memcpy(to, from, HALF);
        memcpy(to + size - HALF, from + size - HALF, HALF);
    } else {
        memcpy(to, from, size);
    }
}

/* The fields of the span. `from` is the first row's byte at `span_start`. */
bool rtk_gather_span(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                     uint32_t count, rtk_error *error);
/* One number of the span, likewise. */
void rtk_gather_number(const rtk_gather *gather, uint32_t field, const uint8_t *from, size_t stride,
                       uint32_t row, uint32_t count);
/* `from` is the first row. */
bool rtk_gather_others(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                       uint32_t count, rtk_error *error);
/* Starts at element `first` of each array. */
bool rtk_gather_columns(const rtk_gather *gather, const void *const *columns, size_t first,
                        uint32_t row, uint32_t count, rtk_error *error);

/* ---- One row's fields outside the span. Inline, because rows may come one at a time. ---- */

/* For rtk_gather_cell: any field but an integer from a function; and the error for too large a one.
 */
bool rtk_gather_other(const rtk_gather *gather, const rtk_other *other, const uint8_t *at,
                      uint32_t row, rtk_error *error);
bool rtk_gather_refuse(const rtk_binding *binding, const rtk_other *other, int64_t value,
                       rtk_error *error);

/* `at` is the member, or for a read function the struct that holds the field. `words` is where the
 * first word of `row` goes. */
static inline bool rtk_gather_cell(const rtk_gather *gather, const rtk_other *other,
                                   const uint8_t *at, uint32_t *words, uint32_t row,
                                   rtk_error *error)
{
    if (!other->is_integer) {
        return rtk_gather_other(gather, other, at, row, error);
    }
    retick_value value = {0, 0, NULL, 0};
    other->read(at, &value, gather->user);
    words[(size_t)other->word * RTK_TILE_ROWS] = (uint32_t)value.integer;
    return (value.integer >= INT32_MIN && value.integer <= (int64_t)UINT32_MAX) ||
           rtk_gather_refuse(gather->binding, other, value.integer, error);
}

static inline bool rtk_gather_row_others(const rtk_gather *gather, const uint8_t *from,
                                         uint32_t *words, uint32_t row, rtk_error *error)
{
    const rtk_other *other = gather->binding->others;
    for (const rtk_other *end = other + gather->binding->other_count; other < end; other++) {
        if (!rtk_gather_cell(gather, other, from + other->offset, words, row, error)) {
            return false;
        }
    }
    return true;
}

#endif
