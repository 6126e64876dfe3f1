/* The inner loops of capture, checksums and the codec. plain.c defines each result; avx2.c gives
 * the same bits. A column is up to 256 words, in storage for 256. */
#ifndef RTK_KERNELS_H
#define RTK_KERNELS_H

#include "record/kernels/predictor.h"
#include "record/model/rows.h"

enum { RTK_LANES = 8, RTK_MASK_BYTES = RTK_TILE_ROWS / 8 };

typedef struct rtk_kernels {
    /* Copies eight adjacent native words of each row into eight columns. */
    void (*transpose)(const uint8_t *rows, size_t stride, uint32_t count,
                      uint32_t *const columns[RTK_LANES]);

    /* XXH3 of the words in little-endian order. */
    uint64_t (*hash_column)(const uint32_t *column, uint32_t count);

    /* sums[i] += column[i] * factor. It may also change sums past `count`. */
    void (*weigh)(uint64_t *sums, const uint32_t *column, uint32_t count, uint32_t factor);

    /* Sets a bit for each of the 256 rows in which two tiles of `word_count` columns differ. */
    void (*mark_changed)(const uint32_t *left, const uint32_t *right, uint32_t word_count,
                         uint8_t mask[RTK_MASK_BYTES]);

    /* The zigzagged errors of a predictor. Returns them all ORed together. */
    uint32_t (*residuals)(const rtk_predictor *predictor, const uint32_t *column,
                          const uint32_t *base, const uint32_t *source, uint32_t count,
                          uint32_t *residuals);

    /* Sets a bit for each of 256 values that needs more than `width` bits; returns how many. */
    uint32_t (*mark_wider)(const uint32_t *values, uint32_t width, uint8_t mask[RTK_MASK_BYTES]);

    /* Writes the low `width` bits of 256 values, in 32 * `width` bytes: value i goes into lane
     * i % 8, and the lanes' 32-bit words are interleaved. */
    void (*pack)(const uint32_t *values, uint32_t width, uint8_t *out);
} rtk_kernels;

const rtk_kernels *rtk_kernels_plain(void);

/* Null unless this build and this processor have them. */
const rtk_kernels *rtk_kernels_avx2(void);

/* The fastest that may be used. */
const rtk_kernels *rtk_kernels_choose(bool simd);

static inline uint32_t rtk_bit_length(uint32_t value)
{
#if defined(__GNUC__) && !defined(__TINYC__)
    return value != 0 ? 32 - (uint32_t)__builtin_clz(value) : 0;
#else
    uint32_t length = 0;
    for (; value != 0; value >>= 1) {
        length++;
    }
    return length;
#endif
}

/* Lists the set bits of a mask, rising, and returns how many there are. */
static inline uint32_t rtk_mask_rows(const uint8_t mask[RTK_MASK_BYTES],
                                     uint8_t rows[RTK_TILE_ROWS])
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < RTK_TILE_ROWS; first += 32) {
        for (uint32_t bits = rtk_load32(mask + first / 8); bits != 0; bits &= bits - 1) {
            rows[count++] = (uint8_t)(first + rtk_bit_length(bits & (0 - bits)) - 1);
        }
    }
    return count;
}

#endif
