/* The inner loops of capture, checksums and the codec. plain.c defines each result, and the
 * other files give the same bits. A column is up to 256 words, in storage for 256. */
#ifndef RTK_KERNELS_H
#define RTK_KERNELS_H

#include "record/base/bits.h"
#include "record/base/hash.h"
#include "record/kernels/predictor.h"
#include "record/model/digest.h"

enum { RTK_LANES = 8, RTK_HALF_LANES = 4, RTK_MASK_BYTES = RTK_TILE_ROWS / 8 };
enum { RTK_COLUMN_BYTES = RTK_TILE_ROWS * sizeof(uint32_t) };

/* One field of a tile, as the sketch weighs it. */
typedef struct rtk_term {
    const uint32_t *low;
    const uint32_t *high; /* null for a 32-bit field */
    uint32_t factor;
} rtk_term;

typedef struct rtk_row_weights {
    uint32_t first[RTK_TILE_ROWS];
    uint32_t second[RTK_TILE_ROWS];
} rtk_row_weights;

static inline uint64_t rtk_term_bits(const rtk_term *term, uint32_t row)
{
    return term->low[row] | (term->high != NULL ? (uint64_t)term->high[row] << 32 : 0);
}

static inline void rtk_sketch_row(const rtk_term *terms, uint32_t term_count, uint32_t row,
                                  const rtk_row_weights *weights, uint64_t sums[3])
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < term_count; i++) {
        value += rtk_sketch_fold(rtk_term_bits(&terms[i], row)) * terms[i].factor;
    }
    sums[0] += value;
    sums[1] += value * weights->first[row];
    sums[2] += value * weights->second[row];
}

/* What the rows of an unordered tile have come to, over the fields so far. */
typedef struct rtk_row_hashes {
    uint64_t keys[RTK_TILE_ROWS]; /* the hash of each row's key */
    uint64_t chains[RTK_TILE_ROWS];
    uint64_t weighed[RTK_TILE_ROWS];
} rtk_row_hashes;

/* `sign` is the bit of the value to extend, or zero. */
static inline void rtk_mix_key(const rtk_term *term, uint64_t sign, uint32_t row, uint64_t *keys)
{
    keys[row] = rtk_hash_pair(keys[row], (rtk_term_bits(term, row) ^ sign) - sign);
}

static inline uint64_t rtk_mix_row(const rtk_term *term, uint32_t row, rtk_row_hashes *hashes)
{
    const uint64_t bits = rtk_term_bits(term, row);
    hashes->chains[row] = rtk_hash_pair(hashes->chains[row], bits);
    hashes->weighed[row] += rtk_sketch_fold(bits) * term->factor;
    return rtk_hash_pair(hashes->keys[row], bits);
}

static inline uint64_t rtk_weigh_row(uint64_t seed, uint32_t row, const rtk_row_hashes *hashes)
{
    return hashes->weighed[row] * (rtk_hash_pair(seed, hashes->keys[row]) | 1);
}

typedef struct rtk_kernels {
    /* Copies `lanes` adjacent native words of each row, four or eight, into as many columns. */
    void (*transpose)(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                      uint32_t *const columns[RTK_LANES]);

    /* The length of the string in an array of `size` bytes in each row, which may have no NUL. */
    void (*measure_strings)(const uint8_t *rows, size_t stride, uint32_t count, uint32_t size,
                            uint32_t *lengths);

    /* The offset of the first byte that differs in a bit of `mask`, or else `size`. A null mask is
     * all ones. No branch depends on the other bits, which may be uninitialised. */
    size_t (*find_difference)(const uint8_t *left, const uint8_t *right, const uint8_t *mask,
                              size_t size);

    /* XXH3. */
    uint64_t (*hash_bytes)(const void *bytes, size_t size);

    /* XXH3 of each column's words, in little-endian order. `ahead` is a hint, and need not be
     * readable: the address of what the caller will read next, about as much as these columns. */
    void (*hash_columns)(const uint32_t *const *columns, uint32_t column_count, uint32_t count,
                         uintptr_t ahead, uint64_t *hashes);

    /* rtk_mix_key of each row. */
    void (*mix_keys)(const rtk_term *term, uint64_t sign, uint32_t count, uint64_t *keys);

    /* For each term in turn, the sum of rtk_mix_row over the rows. `ahead` is the same hint. */
    void (*mix_fields)(const rtk_term *terms, uint32_t term_count, uint32_t count, uintptr_t ahead,
                       rtk_row_hashes *hashes, uint64_t *sums);

    /* The sum of rtk_weigh_row over the rows. */
    uint64_t (*weigh_by_keys)(uint64_t seed, uint32_t count, const rtk_row_hashes *hashes);

    /* Adds the rows' weighed values to sums[0], and those times each row's two weights to sums[1]
     * and sums[2], modulo 2^64. */
    void (*sketch)(const rtk_term *terms, uint32_t term_count, uint32_t count,
                   const rtk_row_weights *weights, uint64_t sums[3]);

    /* Sets a bit for each of the 256 rows in which two tiles of `word_count` columns differ. */
    void (*mark_changed)(const uint32_t *left, const uint32_t *right, uint32_t word_count,
                         uint8_t mask[RTK_MASK_BYTES]);

    /* The zigzagged errors of a predictor. Returns them all ORed together. `ahead` is a hint: the
     * number of words from `column` and `base` to those that a later call will read. */
    uint32_t (*residuals)(const rtk_predictor *predictor, const uint32_t *column,
                          const uint32_t *base, const uint32_t *source, uint32_t count,
                          size_t ahead, uint32_t *residuals);

    /* Sets a bit for each of 256 values that needs more than `width` bits; returns how many. */
    uint32_t (*mark_wider)(const uint32_t *values, uint32_t width, uint8_t mask[RTK_MASK_BYTES]);

    /* Writes the low `width` bits of 256 values, in 32 * `width` bytes: value i goes into lane
     * i % 8, and the lanes' 32-bit words are interleaved. */
    void (*pack)(const uint32_t *values, uint32_t width, uint8_t *out);

    /* The inverse of pack, for a width of at least 1. */
    void (*unpack)(const uint8_t *packed, uint32_t width, uint32_t *values);

    /* The inverse of residuals, in place: `column` holds the base. Not for RTK_PREDICT_ABOVE. */
    void (*restore)(const rtk_predictor *predictor, const uint32_t *residuals,
                    const uint32_t *source, uint32_t count, uint32_t *column);
} rtk_kernels;

const rtk_kernels *rtk_kernels_plain(void);

/* Three of those, for a set that has nothing faster. */
void rtk_plain_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count, uint64_t *keys);
void rtk_plain_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                          uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums);
uint64_t rtk_plain_weigh_by_keys(uint64_t seed, uint32_t count, const rtk_row_hashes *hashes);

/* Null unless this build and this processor have them. */
const rtk_kernels *rtk_kernels_avx2(void);
const rtk_kernels *rtk_kernels_avx512(void);
const rtk_kernels *rtk_kernels_neon(void);

/* The fastest that may be used. */
const rtk_kernels *rtk_kernels_choose(bool simd);

/* Lists the set bits of a mask, rising, and returns how many there are. */
static inline uint32_t rtk_mask_rows(const uint8_t mask[RTK_MASK_BYTES],
                                     uint8_t rows[RTK_TILE_ROWS])
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < RTK_TILE_ROWS; first += 64) {
        for (uint64_t bits = rtk_load64(mask + first / 8); bits != 0; bits &= bits - 1) {
            rows[count++] = (uint8_t)(first + rtk_lowest_bit(bits));
        }
    }
    return count;
}

#endif
