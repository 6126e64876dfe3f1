/* The kernels for x86-64 with AVX2. */
#include "record/base/hash.h"
#include "record/kernels/kernels.h"

#if (defined(__x86_64__) && defined(__GNUC__) && !defined(__TINYC__)) || defined(_M_X64)

#include <immintrin.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define AVX2
#else
#define AVX2 __attribute__((target("avx2,popcnt")))
#endif

AVX2 static inline __m256i load_lanes(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

AVX2 static inline void store_lanes(void *at, __m256i lanes)
{
    _mm256_storeu_si256((__m256i *)at, lanes);
}

/* The address may be past the end of the data: a prefetch never faults. */
AVX2 static inline void prefetch(const void *at, size_t ahead)
{
    _mm_prefetch((const char *)((uintptr_t)at + ahead), _MM_HINT_T1);
}

AVX2 static inline __m128i load_half(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

/* Four words of a row, and the same four of the row four below it. */
AVX2 static inline __m256i load_halves(const uint8_t *row, size_t stride)
{
    const __m256i low = _mm256_castsi128_si256(load_half(row));
    return _mm256_inserti128_si256(low, load_half(row + 4 * stride), 1);
}

AVX2 static inline void transpose_half(const uint8_t *rows, size_t stride, uint32_t *const *columns,
                                       uint32_t row)
{
    const __m256i row0 = load_halves(rows, stride);
    const __m256i row1 = load_halves(rows + stride, stride);
    const __m256i row2 = load_halves(rows + 2 * stride, stride);
    const __m256i row3 = load_halves(rows + 3 * stride, stride);
    const __m256i low01 = _mm256_unpacklo_epi32(row0, row1);
    const __m256i high01 = _mm256_unpackhi_epi32(row0, row1);
    const __m256i low23 = _mm256_unpacklo_epi32(row2, row3);
    const __m256i high23 = _mm256_unpackhi_epi32(row2, row3);
    store_lanes(columns[0] + row, _mm256_unpacklo_epi64(low01, low23));
    store_lanes(columns[1] + row, _mm256_unpackhi_epi64(low01, low23));
    store_lanes(columns[2] + row, _mm256_unpacklo_epi64(high01, high23));
    store_lanes(columns[3] + row, _mm256_unpackhi_epi64(high01, high23));
}

AVX2 static void avx2_transpose(const uint8_t *rows, size_t stride, uint32_t count,
                                uint32_t *const columns[RTK_LANES])
{
    uint32_t *local[RTK_LANES];
    memcpy(local, columns, sizeof local);
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        transpose_half(rows + row * stride, stride, local, row);
        transpose_half(rows + row * stride + 16, stride, local + 4, row);
    }
    for (; row < count; row++) {
        for (size_t lane = 0; lane < RTK_LANES; lane++) {
            memcpy(&local[lane][row], rows + row * stride + lane * 4, 4);
        }
    }
}

/* XXH3 adds each product to its own lane and each input to the neighbouring one. The inputs are
 * summed apart, so that they change lanes once and not for each stripe. */
typedef struct hash_half {
    __m256i products;
    __m256i inputs;
} hash_half;

AVX2 static inline void hash_stripe(hash_half *low, hash_half *high, const uint8_t *data,
                                    const uint8_t *key)
{
    const __m256i first = load_lanes(data);
    const __m256i second = load_lanes(data + 32);
    const __m256i first_keyed = _mm256_xor_si256(first, load_lanes(key));
    const __m256i second_keyed = _mm256_xor_si256(second, load_lanes(key + 32));
    low->products = _mm256_add_epi64(
        low->products, _mm256_mul_epu32(first_keyed, _mm256_srli_epi64(first_keyed, 32)));
    high->products = _mm256_add_epi64(
        high->products, _mm256_mul_epu32(second_keyed, _mm256_srli_epi64(second_keyed, 32)));
    low->inputs = _mm256_add_epi64(low->inputs, first);
    high->inputs = _mm256_add_epi64(high->inputs, second);
}

AVX2 static inline __m256i finish_half(hash_half half)
{
    return _mm256_add_epi64(half.products,
                            _mm256_shuffle_epi32(half.inputs, _MM_SHUFFLE(1, 0, 3, 2)));
}

/* XXH3 of exactly 1,024 bytes: fifteen stripes, a last one with its own key, and no scrambling.
 * xxHash picks its own vector width at compile time, which would tie the build to AVX2. */
AVX2 static uint64_t avx2_hash_column(const uint32_t *column, uint32_t count)
{
    enum { STRIPE = 64, STRIPES = 16, KEY_STEP = 8, LAST_KEY = 121, MERGE_KEY = 11 };
    if (count < RTK_TILE_ROWS) {
        return rtk_hash_bytes(column, count * sizeof *column);
    }
    static const uint64_t start[8] = XXH3_INIT_ACC;
    hash_half low = {load_lanes(start), _mm256_setzero_si256()};
    hash_half high = {load_lanes(start + 4), _mm256_setzero_si256()};
    const uint8_t *data = (const uint8_t *)column;
    for (size_t stripe = 0; stripe < STRIPES - 1; stripe += 3) {
        const uint8_t *key = XXH3_kSecret + stripe * KEY_STEP;
        hash_stripe(&low, &high, data + stripe * STRIPE, key);
        hash_stripe(&low, &high, data + (stripe + 1) * STRIPE, key + KEY_STEP);
        hash_stripe(&low, &high, data + (stripe + 2) * STRIPE, key + 2 * KEY_STEP);
    }
    hash_stripe(&low, &high, data + (STRIPES - 1) * STRIPE, XXH3_kSecret + LAST_KEY);
    uint64_t sums[8];
    store_lanes(sums, _mm256_xor_si256(finish_half(low), load_lanes(XXH3_kSecret + MERGE_KEY)));
    store_lanes(sums + 4,
                _mm256_xor_si256(finish_half(high), load_lanes(XXH3_kSecret + MERGE_KEY + 32)));
    return XXH3_avalanche(
        (uint64_t)STRIPE * STRIPES * XXH_PRIME64_1 + XXH3_mul128_fold64(sums[0], sums[1]) +
        XXH3_mul128_fold64(sums[2], sums[3]) + XXH3_mul128_fold64(sums[4], sums[5]) +
        XXH3_mul128_fold64(sums[6], sums[7]));
}

/* The weighed values of eight rows, as four even and four odd ones. */
typedef struct eight_rows {
    __m256i even;
    __m256i odd;
} eight_rows;

AVX2 static inline void weigh_narrow(eight_rows *rows, __m256i words, __m256i factor)
{
    rows->even = _mm256_add_epi64(rows->even, _mm256_mul_epu32(words, factor));
    rows->odd = _mm256_add_epi64(rows->odd, _mm256_mul_epu32(_mm256_srli_epi64(words, 32), factor));
}

AVX2 static inline void weigh_wide(eight_rows *rows, const rtk_term *term, size_t row,
                                   __m256i factor)
{
    const __m256i high = load_lanes(term->high + row);
    const __m256i products = _mm256_mullo_epi32(high, factor);
    weigh_narrow(rows, _mm256_xor_si256(load_lanes(term->low + row), high), factor);
    rows->even = _mm256_add_epi64(rows->even, _mm256_slli_epi64(products, 32));
    rows->odd =
        _mm256_add_epi64(rows->odd, _mm256_blend_epi32(_mm256_setzero_si256(), products, 0xaa));
}

/* A 64-bit value times a 32-bit weight is a full product and the low half of another. */
typedef struct weighted_sum {
    __m256i low;
    __m256i high;
} weighted_sum;

AVX2 static inline void add_weighted(weighted_sum *sum, eight_rows rows, __m256i highs,
                                     const uint32_t *weights)
{
    const __m256i lanes = load_lanes(weights);
    const __m256i even = _mm256_mul_epu32(rows.even, lanes);
    const __m256i odd = _mm256_mul_epu32(rows.odd, _mm256_srli_epi64(lanes, 32));
    sum->low = _mm256_add_epi64(sum->low, _mm256_add_epi64(even, odd));
    sum->high = _mm256_add_epi32(sum->high, _mm256_mullo_epi32(highs, lanes));
}

AVX2 static inline void add_rows(weighted_sum sums[3], eight_rows rows,
                                 const rtk_row_weights *weights, size_t row)
{
    const __m256i highs = _mm256_blend_epi32(_mm256_srli_epi64(rows.even, 32), rows.odd, 0xaa);
    sums[0].low = _mm256_add_epi64(sums[0].low, _mm256_add_epi64(rows.even, rows.odd));
    add_weighted(&sums[1], rows, highs, weights->first + row);
    add_weighted(&sums[2], rows, highs, weights->second + row);
}

AVX2 static inline uint64_t total_of(weighted_sum sum)
{
    uint64_t lanes[4];
    const __m256i highs = _mm256_add_epi32(sum.high, _mm256_srli_epi64(sum.high, 32));
    store_lanes(lanes, _mm256_add_epi64(sum.low, _mm256_slli_epi64(highs, 32)));
    return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

AVX2 static void avx2_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                             const rtk_row_weights *weights, uint64_t sums[3])
{
    const __m256i zero = _mm256_setzero_si256();
    weighted_sum totals[3] = {{zero, zero}, {zero, zero}, {zero, zero}};
    size_t row = 0;
    for (; row + 32 <= count; row += 32) {
        eight_rows first = {zero, zero};
        eight_rows second = first;
        eight_rows third = first;
        eight_rows fourth = first;
        for (const rtk_term *term = terms; term < terms + term_count; term++) {
            const __m256i factor = _mm256_set1_epi32((int)term->factor);
            if (term->high == NULL) {
                weigh_narrow(&first, load_lanes(term->low + row), factor);
                weigh_narrow(&second, load_lanes(term->low + row + 8), factor);
                weigh_narrow(&third, load_lanes(term->low + row + 16), factor);
                weigh_narrow(&fourth, load_lanes(term->low + row + 24), factor);
            } else {
                weigh_wide(&first, term, row, factor);
                weigh_wide(&second, term, row + 8, factor);
                weigh_wide(&third, term, row + 16, factor);
                weigh_wide(&fourth, term, row + 24, factor);
            }
        }
        add_rows(totals, first, weights, row);
        add_rows(totals, second, weights, row + 8);
        add_rows(totals, third, weights, row + 16);
        add_rows(totals, fourth, weights, row + 24);
    }
    sums[0] += total_of(totals[0]);
    sums[1] += total_of(totals[1]);
    sums[2] += total_of(totals[2]);
    for (; row < count; row++) {
        rtk_sketch_row(terms, term_count, (uint32_t)row, weights, sums);
    }
}

AVX2 static uint32_t avx2_mark_wider(const uint32_t *values, uint32_t width,
                                     uint8_t mask[RTK_MASK_BYTES])
{
    const __m256i shift = _mm256_set1_epi32((int)width);
    const __m256i zero = _mm256_setzero_si256();
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    uint32_t count = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += 32) {
        /* Saturating packs keep zero and non-zero apart. */
        const __m256i first =
            _mm256_packs_epi32(_mm256_srlv_epi32(load_lanes(values + row), shift),
                               _mm256_srlv_epi32(load_lanes(values + row + 8), shift));
        const __m256i second =
            _mm256_packs_epi32(_mm256_srlv_epi32(load_lanes(values + row + 16), shift),
                               _mm256_srlv_epi32(load_lanes(values + row + 24), shift));
        const __m256i bytes =
            _mm256_permutevar8x32_epi32(_mm256_packs_epi16(first, second), in_order);
        const uint32_t bits = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, zero));
        memcpy(mask + row / 8, &bits, sizeof bits);
        count += (uint32_t)_mm_popcnt_u32(bits);
    }
    return count;
}

AVX2 static void avx2_mark_changed(const uint32_t *left, const uint32_t *right, uint32_t word_count,
                                   uint8_t mask[RTK_MASK_BYTES])
{
    uint32_t differences[RTK_TILE_ROWS] = {0};
    for (size_t at = 0; at < (size_t)word_count * RTK_TILE_ROWS; at += RTK_TILE_ROWS) {
        for (size_t row = 0; row < RTK_TILE_ROWS; row += RTK_LANES) {
            const __m256i differing =
                _mm256_xor_si256(load_lanes(left + at + row), load_lanes(right + at + row));
            store_lanes(differences + row,
                        _mm256_or_si256(load_lanes(differences + row), differing));
        }
    }
    avx2_mark_wider(differences, 0, mask);
}

/* The low words of the even lanes' and the odd lanes' 64-bit results, back in lane order. */
AVX2 static inline __m256i join_lanes(__m256i even, __m256i odd)
{
    return _mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xaa);
}

AVX2 static inline __m256i predict_scaled(__m256i base, __m256i source, __m256i factor,
                                          __m256i wide_bias)
{
    const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(source, factor), wide_bias);
    const __m256i odd =
        _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(source, 32), factor), wide_bias);
    return _mm256_add_epi32(base,
                            join_lanes(_mm256_srli_epi64(even, 16), _mm256_srli_epi64(odd, 16)));
}

AVX2 static inline __m256i float_exponents(__m256i bits)
{
    return _mm256_srli_epi32(_mm256_slli_epi32(bits, 1), RTK_FLOAT_MANTISSA_BITS + 1);
}

AVX2 static inline __m256i float_mantissas(__m256i bits)
{
    return _mm256_or_si256(_mm256_and_si256(bits, _mm256_set1_epi32(RTK_FLOAT_IMPLICIT_ONE - 1)),
                           _mm256_set1_epi32(RTK_FLOAT_IMPLICIT_ONE));
}

AVX2 static inline __m256i predict_floats(__m256i base, __m256i source, __m256i factor)
{
    const __m256i mantissas = float_mantissas(source);
    const __m256i even = _mm256_mul_epu32(mantissas, float_mantissas(factor));
    const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(mantissas, 32), float_mantissas(factor));
    const __m256i product = join_lanes(_mm256_srli_epi64(even, RTK_FLOAT_PRODUCT_SHIFT),
                                       _mm256_srli_epi64(odd, RTK_FLOAT_PRODUCT_SHIFT));
    const __m256i shift = _mm256_add_epi32(
        _mm256_sub_epi32(_mm256_set1_epi32(RTK_FLOAT_STEP_SHIFT), float_exponents(factor)),
        _mm256_sub_epi32(float_exponents(base), float_exponents(source)));
    const __m256i step = _mm256_srli_epi32(
        _mm256_add_epi32(_mm256_srlv_epi32(product, shift), _mm256_set1_epi32(1)), 1);
    const __m256i negative =
        _mm256_srai_epi32(_mm256_xor_si256(_mm256_xor_si256(base, source), factor), 31);
    return _mm256_add_epi32(base, _mm256_sub_epi32(_mm256_xor_si256(step, negative), negative));
}

AVX2 static uint32_t avx2_residuals(const rtk_predictor *predictor, const uint32_t *column,
                                    const uint32_t *base, const uint32_t *source, uint32_t count,
                                    size_t ahead, uint32_t *residuals)
{
    const rtk_predictor_kind kind = predictor->kind;
    const __m256i factor = _mm256_set1_epi32((int)predictor->factor);
    const __m256i bias = _mm256_set1_epi32((int)predictor->bias);
    const __m256i wide_bias = _mm256_set1_epi64x(predictor->bias);
    __m256i all = _mm256_setzero_si256();
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        prefetch(column + row, ahead * sizeof *column);
        prefetch(base + row, ahead * sizeof *base);
        __m256i guess = load_lanes(base + row);
        if (kind == RTK_PREDICT_AFFINE) {
            guess = _mm256_add_epi32(_mm256_mullo_epi32(guess, factor), bias);
        } else if (kind == RTK_PREDICT_SCALED) {
            guess = predict_scaled(guess, load_lanes(source + row), factor, wide_bias);
        } else if (kind == RTK_PREDICT_FLOAT) {
            guess = predict_floats(guess, load_lanes(source + row), factor);
        }
        const __m256i difference = _mm256_sub_epi32(load_lanes(column + row), guess);
        const __m256i residual = _mm256_xor_si256(_mm256_add_epi32(difference, difference),
                                                  _mm256_srai_epi32(difference, 31));
        store_lanes(residuals + row, residual);
        all = _mm256_or_si256(all, residual);
    }
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
    half = _mm_or_si128(half, _mm_srli_si128(half, 8));
    uint32_t result = (uint32_t)_mm_cvtsi128_si32(_mm_or_si128(half, _mm_srli_si128(half, 4)));
    for (; row < count; row++) {
        residuals[row] = rtk_zigzag(column[row] - rtk_predict(predictor, base[row], source[row]));
        result |= residuals[row];
    }
    return result;
}

AVX2 static void avx2_pack(const uint32_t *values, uint32_t width, uint8_t *out)
{
    const __m256i low_bits = _mm256_set1_epi32((int)(uint32_t)(((uint64_t)1 << width) - 1));
    __m256i pending = _mm256_setzero_si256();
    uint32_t filled = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += RTK_LANES) {
        const __m256i lanes = _mm256_and_si256(load_lanes(values + row), low_bits);
        pending = _mm256_or_si256(pending, _mm256_sll_epi32(lanes, _mm_cvtsi32_si128((int)filled)));
        filled += width;
        if (filled >= 32) {
            store_lanes(out, pending);
            out += sizeof pending;
            filled -= 32;
            pending = _mm256_srl_epi32(lanes, _mm_cvtsi32_si128((int)(width - filled)));
        }
    }
}

static bool processor_has_avx2(void)
{
#if defined(_MSC_VER)
    enum { SAVES_STATE = 1 << 27, HAS_AVX2 = 1 << 5, VECTOR_STATE = 6 };
    int basic[4];
    int extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return (basic[2] & SAVES_STATE) != 0 && (extended[1] & HAS_AVX2) != 0 &&
           (_xgetbv(0) & VECTOR_STATE) == VECTOR_STATE;
#else
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") != 0;
#endif
}

const rtk_kernels *rtk_kernels_avx2(void)
{
    static const rtk_kernels kernels = {avx2_transpose,    avx2_hash_column, avx2_sketch,
                                        avx2_mark_changed, avx2_residuals,   avx2_mark_wider,
                                        avx2_pack};
    return processor_has_avx2() ? &kernels : NULL;
}

#else

const rtk_kernels *rtk_kernels_avx2(void)
{
    return NULL;
}

#endif
