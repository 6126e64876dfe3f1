/* The kernels for little-endian ARM64, where every processor has NEON. Hashing is left to the plain
 * versions: xxHash uses NEON by itself, and a pair hashes faster in the 64-bit multiplier. */
#include "record/kernels/kernels.h"

#if (defined(__aarch64__) && defined(__ARM_NEON) && !defined(__AARCH64EB__)) || defined(_M_ARM64)

#include <arm_neon.h>

enum { NEON_LANES = 4, NEON_BYTES = 16 };

static inline uint32x4_t load_words(const uint8_t *at)
{
    return vreinterpretq_u32_u8(vld1q_u8(at));
}

static inline void transpose_four(const uint8_t *rows, size_t stride, uint32_t *const *columns,
                                  uint32_t row)
{
    const uint32x4_t row0 = load_words(rows);
    const uint32x4_t row1 = load_words(rows + stride);
    const uint32x4_t row2 = load_words(rows + 2 * stride);
    const uint32x4_t row3 = load_words(rows + 3 * stride);
    const uint32x4_t low02 = vzip1q_u32(row0, row2);
    const uint32x4_t high02 = vzip2q_u32(row0, row2);
    const uint32x4_t low13 = vzip1q_u32(row1, row3);
    const uint32x4_t high13 = vzip2q_u32(row1, row3);
    vst1q_u32(columns[0] + row, vzip1q_u32(low02, low13));
    vst1q_u32(columns[1] + row, vzip2q_u32(low02, low13));
    vst1q_u32(columns[2] + row, vzip1q_u32(high02, high13));
    vst1q_u32(columns[3] + row, vzip2q_u32(high02, high13));
}

static void neon_transpose(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                           uint32_t *const columns[RTK_LANES])
{
    uint32_t *local[RTK_LANES];
    memcpy(local, columns, sizeof local);
    uint32_t row = 0;
    for (; row + NEON_LANES <= count; row += NEON_LANES) {
        transpose_four(rows + row * stride, stride, local, row);
        if (lanes == RTK_LANES) {
            transpose_four(rows + row * stride + NEON_BYTES, stride, local + NEON_LANES, row);
        }
    }
    for (; row < count; row++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            memcpy(&columns[lane][row], rows + row * stride + lane * 4, 4);
        }
    }
}

/* Each zero byte's own offset, and all ones for any other byte. */
static inline uint8x16_t offsets_of_zeros(const uint8_t *text, uint32_t first)
{
    static const uint8_t offsets[NEON_BYTES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 14, 15};
    const uint8x16_t bytes = vld1q_u8(text + first);
    return vorrq_u8(vaddq_u8(vld1q_u8(offsets), vdupq_n_u8((uint8_t)first)),
                    vtstq_u8(bytes, bytes));
}

static void neon_measure_strings(const uint8_t *rows, size_t stride, uint32_t count, uint32_t size,
                                 uint32_t *lengths)
{
    if (size < NEON_BYTES || size > 2 * NEON_BYTES) {
        rtk_kernels_plain()->measure_strings(rows, stride, count, size, lengths);
        return;
    }
    for (uint32_t row = 0; row < count; row++) {
        const uint8_t *text = rows + row * stride;
        const uint32_t first = vminvq_u8(
            vminq_u8(offsets_of_zeros(text, 0), offsets_of_zeros(text, size - NEON_BYTES)));
        lengths[row] = first < size ? first : size;
    }
}

static inline uint8x16_t differing_bytes(const uint8_t *left, const uint8_t *right,
                                         const uint8_t *mask, size_t at)
{
    const uint8x16_t bits = veorq_u8(vld1q_u8(left + at), vld1q_u8(right + at));
    return mask != NULL ? vandq_u8(bits, vld1q_u8(mask + at)) : bits;
}

static size_t neon_find_difference(const uint8_t *left, const uint8_t *right, const uint8_t *mask,
                                   size_t size)
{
    enum { STEP = 4 * NEON_BYTES };
    size_t at = 0;
    for (; at + STEP <= size; at += STEP) {
        const uint8x16_t any = vorrq_u8(vorrq_u8(differing_bytes(left, right, mask, at),
                                                 differing_bytes(left, right, mask, at + 16)),
                                        vorrq_u8(differing_bytes(left, right, mask, at + 32),
                                                 differing_bytes(left, right, mask, at + 48)));
        if (vmaxvq_u32(vreinterpretq_u32_u8(any)) != 0) {
            break;
        }
    }
    if (at == size) {
        return size;
    }
    return at + rtk_kernels_plain()->find_difference(left + at, right + at,
                                                     mask != NULL ? mask + at : NULL, size - at);
}

/* The weighed values of four rows. The products of high words count 2^32 times. */
typedef struct four_rows {
    uint64x2_t early;
    uint64x2_t late;
    uint32x4_t high;
} four_rows;

static inline void add_products(four_rows *sum, uint32x4_t words, uint32x4_t factors)
{
    sum->early = vmlal_u32(sum->early, vget_low_u32(words), vget_low_u32(factors));
    sum->late = vmlal_high_u32(sum->late, words, factors);
}

static inline void weigh_four(four_rows *rows, const rtk_term *term, size_t row)
{
    const uint32x4_t factor = vdupq_n_u32(term->factor);
    uint32x4_t low = vld1q_u32(term->low + row);
    if (term->high != NULL) {
        const uint32x4_t high = vld1q_u32(term->high + row);
        rows->high = vmlaq_u32(rows->high, high, factor);
        low = veorq_u32(low, high);
    }
    add_products(rows, low, factor);
}

static inline void add_four(four_rows *sum, four_rows rows, uint32x4_t weights)
{
    const uint32x4_t early = vreinterpretq_u32_u64(rows.early);
    const uint32x4_t late = vreinterpretq_u32_u64(rows.late);
    add_products(sum, vuzp1q_u32(early, late), weights);
    sum->high = vmlaq_u32(sum->high, vaddq_u32(vuzp2q_u32(early, late), rows.high), weights);
}

static inline void add_to_sums(four_rows sums[3], four_rows rows, const rtk_row_weights *weights,
                               size_t row)
{
    add_four(&sums[0], rows, vdupq_n_u32(1));
    add_four(&sums[1], rows, vld1q_u32(weights->first + row));
    add_four(&sums[2], rows, vld1q_u32(weights->second + row));
}

static void neon_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                        const rtk_row_weights *weights, uint64_t sums[3])
{
    const four_rows zero = {vdupq_n_u64(0), vdupq_n_u64(0), vdupq_n_u32(0)};
    four_rows totals[3] = {zero, zero, zero};
    size_t row = 0;
    for (; row + 4 * NEON_LANES <= count; row += 4 * NEON_LANES) {
        four_rows rows[4] = {zero, zero, zero, zero};
        for (const rtk_term *term = terms; term < terms + term_count; term++) {
            weigh_four(&rows[0], term, row);
            weigh_four(&rows[1], term, row + 4);
            weigh_four(&rows[2], term, row + 8);
            weigh_four(&rows[3], term, row + 12);
        }
        add_to_sums(totals, rows[0], weights, row);
        add_to_sums(totals, rows[1], weights, row + 4);
        add_to_sums(totals, rows[2], weights, row + 8);
        add_to_sums(totals, rows[3], weights, row + 12);
    }
    for (size_t i = 0; i < 3; i++) {
        sums[i] += vaddvq_u64(vaddq_u64(totals[i].early, totals[i].late)) +
                   ((uint64_t)vaddvq_u32(totals[i].high) << 32);
    }
    for (; row < count; row++) {
        rtk_sketch_row(terms, term_count, (uint32_t)row, weights, sums);
    }
}

static inline uint16x8_t eight_wider(const uint32_t *values, uint32x4_t largest)
{
    return vuzp1q_u16(vreinterpretq_u16_u32(vcgtq_u32(vld1q_u32(values), largest)),
                      vreinterpretq_u16_u32(vcgtq_u32(vld1q_u32(values + NEON_LANES), largest)));
}

/* For sixteen values, each wider one's bit within its byte of the mask. */
static inline uint8x16_t sixteen_wider(const uint32_t *values, uint32x4_t largest)
{
    const uint8x16_t wider = vuzp1q_u8(vreinterpretq_u8_u16(eight_wider(values, largest)),
                                       vreinterpretq_u8_u16(eight_wider(values + 8, largest)));
    return vandq_u8(wider, vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201))));
}

static uint32_t neon_mark_wider(const uint32_t *values, uint32_t width,
                                uint8_t mask[RTK_MASK_BYTES])
{
    const uint32x4_t largest = vdupq_n_u32((uint32_t)(((uint64_t)1 << width) - 1));
    uint32_t count = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += 64) {
        const uint8x16_t early = vpaddq_u8(sixteen_wider(values + row, largest),
                                           sixteen_wider(values + row + 16, largest));
        const uint8x16_t late = vpaddq_u8(sixteen_wider(values + row + 32, largest),
                                          sixteen_wider(values + row + 48, largest));
        const uint8x16_t halves = vpaddq_u8(early, late);
        const uint8x8_t bits = vget_low_u8(vpaddq_u8(halves, halves));
        vst1_u8(mask + row / 8, bits);
        count += vaddv_u8(vcnt_u8(bits));
    }
    return count;
}

static void neon_mark_changed(const uint32_t *left, const uint32_t *right, uint32_t word_count,
                              uint8_t mask[RTK_MASK_BYTES])
{
    uint32_t differences[RTK_TILE_ROWS] = {0};
    for (size_t at = 0; at < (size_t)word_count * RTK_TILE_ROWS; at += RTK_TILE_ROWS) {
        for (size_t row = 0; row < RTK_TILE_ROWS; row += NEON_LANES) {
            const uint32x4_t bits =
                veorq_u32(vld1q_u32(left + at + row), vld1q_u32(right + at + row));
            vst1q_u32(differences + row, vorrq_u32(vld1q_u32(differences + row), bits));
        }
    }
    neon_mark_wider(differences, 0, mask);
}

/* NEON shifts right by a negative count, and gives zero from a count of 32. */
static inline uint32x4_t shift_words(uint32x4_t words, int32_t left_by)
{
    return vshlq_u32(words, vdupq_n_s32(left_by));
}

static inline uint32x4_t four_exponents(uint32x4_t bits)
{
    return vshrq_n_u32(vshlq_n_u32(bits, 1), RTK_FLOAT_MANTISSA_BITS + 1);
}

static inline uint32x4_t predict_four_floats(uint32x4_t base, uint32x4_t source, uint32_t factor)
{
    const uint32x4_t mantissas =
        vorrq_u32(vandq_u32(source, vdupq_n_u32(RTK_FLOAT_IMPLICIT_ONE - 1)),
                  vdupq_n_u32(RTK_FLOAT_IMPLICIT_ONE));
    const uint32_t mantissa = rtk_float_mantissa(factor);
    const uint32x4_t product = vcombine_u32(
        vshrn_n_u64(vmull_n_u32(vget_low_u32(mantissas), mantissa), RTK_FLOAT_PRODUCT_SHIFT),
        vshrn_n_u64(vmull_high_n_u32(mantissas, mantissa), RTK_FLOAT_PRODUCT_SHIFT));
    const uint32x4_t shift =
        vaddq_u32(vdupq_n_u32(RTK_FLOAT_STEP_SHIFT - rtk_float_exponent(factor)),
                  vsubq_u32(four_exponents(base), four_exponents(source)));
    const uint32x4_t halves =
        vshlq_u32(product, vnegq_s32(vreinterpretq_s32_u32(vminq_u32(shift, vdupq_n_u32(32)))));
    const uint32x4_t step = vrshrq_n_u32(halves, 1);
    const uint32x4_t negative = vtstq_u32(veorq_u32(veorq_u32(base, source), vdupq_n_u32(factor)),
                                          vdupq_n_u32(0x80000000U));
    return vbslq_u32(negative, vsubq_u32(base, step), vaddq_u32(base, step));
}

static inline uint32x4_t predict_four(const rtk_predictor *predictor, uint32x4_t base,
                                      const uint32_t *source)
{
    switch (predictor->kind) {
    case RTK_PREDICT_AFFINE:
        return vmlaq_n_u32(vdupq_n_u32(predictor->bias), base, predictor->factor);
    case RTK_PREDICT_SCALED: {
        const int32x4_t words = vreinterpretq_s32_u32(vld1q_u32(source));
        const int64x2_t bias = vdupq_n_s64(predictor->bias);
        const int32_t factor = (int32_t)predictor->factor;
        const int32x4_t steps =
            vcombine_s32(vshrn_n_s64(vmlal_n_s32(bias, vget_low_s32(words), factor), 16),
                         vshrn_n_s64(vmlal_high_n_s32(bias, words, factor), 16));
        return vaddq_u32(base, vreinterpretq_u32_s32(steps));
    }
    case RTK_PREDICT_FLOAT:
        return predict_four_floats(base, vld1q_u32(source), predictor->factor);
    default:
        return base;
    }
}

static uint32_t neon_residuals(const rtk_predictor *predictor, const uint32_t *column,
                               const uint32_t *base, const uint32_t *source, uint32_t count,
                               size_t ahead, uint32_t *residuals)
{
    const rtk_predictor local = *predictor;
    const uint32_t whole = count - count % NEON_LANES;
    uint32x4_t all = vdupq_n_u32(0);
    for (size_t row = 0; row < whole; row += NEON_LANES) {
        const uint32x4_t difference = vsubq_u32(
            vld1q_u32(column + row), predict_four(&local, vld1q_u32(base + row), source + row));
        const uint32x4_t residual =
            veorq_u32(vshlq_n_u32(difference, 1), vtstq_u32(difference, vdupq_n_u32(0x80000000U)));
        vst1q_u32(residuals + row, residual);
        all = vorrq_u32(all, residual);
    }
    const uint32x2_t half = vorr_u32(vget_low_u32(all), vget_high_u32(all));
    return vget_lane_u32(half, 0) | vget_lane_u32(half, 1) |
           rtk_kernels_plain()->residuals(predictor, column + whole, base + whole, source + whole,
                                          count - whole, ahead, residuals + whole);
}

static void neon_restore(const rtk_predictor *predictor, const uint32_t *residuals,
                         const uint32_t *source, uint32_t count, uint32_t *column)
{
    const rtk_predictor local = *predictor;
    const uint32_t whole = count - count % NEON_LANES;
    for (size_t row = 0; row < whole; row += NEON_LANES) {
        const uint32x4_t residual = vld1q_u32(residuals + row);
        const uint32x4_t difference =
            veorq_u32(vshrq_n_u32(residual, 1), vtstq_u32(residual, vdupq_n_u32(1)));
        vst1q_u32(
            column + row,
            vaddq_u32(predict_four(&local, vld1q_u32(column + row), source + row), difference));
    }
    rtk_kernels_plain()->restore(predictor, residuals + whole, source + whole, count - whole,
                                 column + whole);
}

/* The eight lanes of the packed form are two halves that never mix. */
static void neon_pack(const uint32_t *values, uint32_t width, uint8_t *out)
{
    const uint32x4_t low_bits = vdupq_n_u32((uint32_t)(((uint64_t)1 << width) - 1));
    for (size_t half = 0; half < 2; half++) {
        size_t at = half * NEON_BYTES;
        uint32x4_t pending = vdupq_n_u32(0);
        int32_t filled = 0;
        for (size_t row = half * NEON_LANES; row < RTK_TILE_ROWS; row += RTK_LANES) {
            const uint32x4_t words = vandq_u32(vld1q_u32(values + row), low_bits);
            pending = vorrq_u32(pending, shift_words(words, filled));
            filled += (int32_t)width;
            if (filled >= 32) {
                vst1q_u8(out + at, vreinterpretq_u8_u32(pending));
                at += 2 * NEON_BYTES;
                filled -= 32;
                pending = shift_words(words, filled - (int32_t)width);
            }
        }
    }
}

static void neon_unpack(const uint8_t *packed, uint32_t width, uint32_t *values)
{
    const uint32x4_t low_bits = vdupq_n_u32((uint32_t)(((uint64_t)1 << width) - 1));
    for (uint32_t row = 0; row < RTK_TILE_ROWS; row += NEON_LANES) {
        const uint32_t bit = row / RTK_LANES * width;
        const int32_t shift = (int32_t)(bit % 32);
        const uint8_t *first = packed + (bit / 32 * RTK_LANES + row % RTK_LANES) * sizeof(uint32_t);
        const uint8_t *second = bit % 32 + width > 32 ? first + 2 * NEON_BYTES : first;
        const uint32x4_t both = vorrq_u32(shift_words(load_words(first), -shift),
                                          shift_words(load_words(second), 32 - shift));
        vst1q_u32(values + row, vandq_u32(both, low_bits));
    }
}

static void neon_hash_columns(const uint32_t *const *columns, uint32_t column_count, uint32_t count,
                              uintptr_t ahead, uint64_t *hashes)
{
    (void)ahead;
    for (uint32_t i = 0; i < column_count; i++) {
        hashes[i] = count == RTK_TILE_ROWS ? XXH3_64bits(columns[i], RTK_COLUMN_BYTES)
                                           : rtk_hash_bytes(columns[i], count * sizeof **columns);
    }
}

const rtk_kernels *rtk_kernels_neon(void)
{
    static const rtk_kernels kernels = {
        .transpose = neon_transpose,
        .measure_strings = neon_measure_strings,
        .find_difference = neon_find_difference,
        .hash_bytes = rtk_hash_bytes,
        .hash_columns = neon_hash_columns,
        .mix_keys = rtk_plain_mix_keys,
        .mix_fields = rtk_plain_mix_fields,
        .weigh_by_keys = rtk_plain_weigh_by_keys,
        .sketch = neon_sketch,
        .mark_changed = neon_mark_changed,
        .residuals = neon_residuals,
        .mark_wider = neon_mark_wider,
        .pack = neon_pack,
        .unpack = neon_unpack,
        .restore = neon_restore,
    };
    return &kernels;
}

#else

const rtk_kernels *rtk_kernels_neon(void)
{
    return NULL;
}

#endif
