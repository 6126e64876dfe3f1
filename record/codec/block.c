/* A block takes one of four forms, which its first byte names: nothing if all residuals are
 * zero, a bitmap and varints if most are, plain varints, or a fixed width in bits. With a width,
 * the few residuals that need more bits have the rest listed after the block. docs/format.md has
 * the layouts. */
#include "record/codec/block.h"

/* A block's first byte. Those from 0 to 32 are a packed width. */
enum { WIDEST = 32, BLOCK_ZERO = 33, BLOCK_BITMAP = 34, BLOCK_VARINTS = 35 };

enum {
    BYTES_PER_WIDTH = RTK_TILE_ROWS / 8,
    MOST_EXCEPTIONS = 64,
    EXCEPTION_BYTES = 3, /* about: a row, and a varint */
    FEW_ROWS = 32        /* below this, a loop beats clearing a whole tile for the kernel */
};

static uint8_t *put_exceptions(const uint32_t *values, uint32_t width,
                               const uint8_t mask[RTK_MASK_BYTES], uint8_t *out)
{
    uint8_t rows[RTK_TILE_ROWS];
    const uint32_t count = rtk_mask_rows(mask, rows);
    *out++ = (uint8_t)count;
    memcpy(out, rows, count);
    out += count;
    for (uint32_t i = 0; i < count; i++) {
        out = rtk_store_varint(out, (uint64_t)values[rows[i]] >> width);
    }
    return out;
}

static uint32_t mark_not_zero(const rtk_kernels *kernels, rtk_coded_block *block,
                              uint8_t mask[RTK_MASK_BYTES])
{
    if (block->count >= FEW_ROWS) {
        memset(block->values + block->count, 0, (RTK_TILE_ROWS - block->count) * sizeof(uint32_t));
        return kernels->mark_wider(block->values, 0, mask);
    }
    uint32_t bits = 0;
    uint32_t count = 0;
    for (uint32_t row = 0; row < block->count; row++) {
        bits |= (uint32_t)(block->values[row] != 0) << row;
        count += block->values[row] != 0;
    }
    memset(mask, 0, RTK_MASK_BYTES);
    rtk_store32(mask, bits);
    return count;
}

uint8_t *rtk_block_put_loose(const rtk_kernels *kernels, rtk_coded_block *block, uint8_t *out)
{
    if (block->all == 0) {
        *out++ = BLOCK_ZERO;
        return out;
    }
    uint8_t mask[RTK_MASK_BYTES];
    const uint32_t not_zero = mark_not_zero(kernels, block, mask);
    const uint32_t mask_bytes = (block->count + 7) / 8;
    if (block->count - not_zero <= mask_bytes) {
        *out++ = BLOCK_VARINTS;
        for (uint32_t row = 0; row < block->count; row++) {
            out = rtk_store_varint(out, block->values[row]);
        }
        return out;
    }
    if (not_zero * 2 < mask_bytes) {
        *out++ = 0;
        return put_exceptions(block->values, 0, mask, out);
    }
    *out++ = BLOCK_BITMAP;
    memcpy(out, mask, mask_bytes);
    out += mask_bytes;
    uint8_t rows[RTK_TILE_ROWS];
    const uint32_t count = rtk_mask_rows(mask, rows);
    for (uint32_t i = 0; i < count; i++) {
        out = rtk_store_varint(out, block->values[rows[i]]);
    }
    return out;
}

/* Walks from the last tile's width to one where a bit more or less would not pay. */
static uint32_t choose_width(const rtk_kernels *kernels, const rtk_coded_block *block,
                             uint32_t width, uint8_t mask[RTK_MASK_BYTES])
{
    const uint32_t needed = rtk_bit_length(block->all);
    const uint32_t worth_a_bit = BYTES_PER_WIDTH / EXCEPTION_BYTES;
    width = width < needed ? width : needed;
    memset(mask, 0, RTK_MASK_BYTES);
    uint32_t exceptions = width < needed ? kernels->mark_wider(block->values, width, mask) : 0;
    uint8_t other_mask[RTK_MASK_BYTES];
    bool widened = false;
    while (exceptions > worth_a_bit) {
        const uint32_t fewer = kernels->mark_wider(block->values, width + 1, other_mask);
        if (exceptions <= MOST_EXCEPTIONS && exceptions - fewer <= worth_a_bit) {
            break;
        }
        width++;
        exceptions = fewer;
        widened = true;
        memcpy(mask, other_mask, RTK_MASK_BYTES);
    }
    while (!widened && width > 0) {
        const uint32_t more = kernels->mark_wider(block->values, width - 1, other_mask);
        if (more > MOST_EXCEPTIONS || more - exceptions > worth_a_bit) {
            break;
        }
        width--;
        exceptions = more;
        memcpy(mask, other_mask, RTK_MASK_BYTES);
    }
    return width;
}

/* The zeros are counted only if a sample has one. */
static bool is_half_zeros(const rtk_kernels *kernels, const rtk_coded_block *block)
{
    enum { SAMPLE_STEP = 17 }; /* odd, so that it meets zeros that come at a regular interval */
    uint32_t zeros = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += SAMPLE_STEP) {
        zeros += block->values[row] == 0;
    }
    uint8_t mask[RTK_MASK_BYTES];
    return zeros != 0 && kernels->mark_wider(block->values, 0, mask) <= RTK_TILE_ROWS / 2;
}

uint8_t *rtk_block_put_packed(const rtk_kernels *kernels, rtk_coded_block *block, uint8_t *width,
                              uint8_t *out)
{
    enum { WIDE = 8 };
    uint8_t mask[RTK_MASK_BYTES];
    if (block->all == 0 || (*width >= WIDE && is_half_zeros(kernels, block))) {
        return rtk_block_put_loose(kernels, block, out);
    }
    *width = (uint8_t)choose_width(kernels, block, *width, mask);
    *out++ = *width;
    kernels->pack(block->values, *width, out);
    return put_exceptions(block->values, *width, mask, out + (size_t)*width * BYTES_PER_WIDTH);
}

static void get_packed(const rtk_kernels *kernels, rtk_cursor *cursor, rtk_coded_block *block,
                       uint32_t width)
{
    const uint8_t *packed = rtk_get_bytes(cursor, (size_t)width * BYTES_PER_WIDTH);
    if (packed != NULL && width > 0) {
        kernels->unpack(packed, width, block->values);
    } else {
        memset(block->values, 0, sizeof block->values);
    }
    const uint32_t count = rtk_get_u8(cursor);
    const uint8_t *rows = rtk_get_bytes(cursor, count);
    for (uint32_t i = 0; rows != NULL && i < count; i++) {
        block->values[rows[i]] |= (uint32_t)(rtk_get_varint(cursor) << width);
    }
}

bool rtk_block_get(const rtk_kernels *kernels, rtk_cursor *cursor, rtk_coded_block *block)
{
    const uint32_t kind = rtk_get_u8(cursor);
    if (kind <= WIDEST) {
        get_packed(kernels, cursor, block, kind);
        return true;
    }
    if (kind == BLOCK_ZERO) {
        return false;
    }
    const uint8_t *mask =
        kind == BLOCK_BITMAP ? rtk_get_bytes(cursor, (block->count + 7) / 8) : NULL;
    if (mask == NULL && kind != BLOCK_VARINTS) {
        rtk_cursor_fail(cursor);
        return false;
    }
    for (uint32_t row = 0; row < block->count; row++) {
        const bool present = mask == NULL || (mask[row / 8] >> row % 8 & 1) != 0;
        block->values[row] = present ? (uint32_t)rtk_get_varint(cursor) : 0;
    }
    return true;
}
