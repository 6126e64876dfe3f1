/* A block: the residuals of one word of one tile, as bytes. */
#ifndef RTK_BLOCK_H
#define RTK_BLOCK_H

#include "record/kernels/kernels.h"

/* No block is longer than this. */
enum { RTK_BLOCK_MAX = 2 * RTK_MASK_BYTES + 6 * RTK_TILE_ROWS };

typedef struct rtk_coded_block {
    uint32_t values[RTK_TILE_ROWS];
    uint32_t count;
    uint32_t all; /* the values ORed together */
} rtk_coded_block;

/* Whole bytes, which zstd then shrinks: for few or mostly zero values. Returns the end. */
uint8_t *rtk_block_put_loose(const rtk_kernels *kernels, rtk_coded_block *block, uint8_t *out);

/* Bit-packed with exceptions, for a full tile. `width` carries the best width from one tile to the
 * next. Returns the end. */
uint8_t *rtk_block_put_packed(const rtk_kernels *kernels, rtk_coded_block *block, uint8_t *width,
                              uint8_t *out);

/* Reads `block->count` values. Returns false, and leaves the values alone, if all are zero. */
bool rtk_block_get(const rtk_kernels *kernels, rtk_cursor *cursor, rtk_coded_block *block);

#endif
