/* The kernels of capture and checksums, for AVX2. */
#include "record/kernels/x86.h"

#if RTK_X86_KERNELS

RTK_AVX2 static inline __m128i load_half(const void *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

/* Four words of a row, and the same four of the row four below it. */
RTK_AVX2 static inline __m256i load_halves(const uint8_t *row, size_t stride)
{
    const __m256i low = _mm256_castsi128_si256(load_half(row));
    return _mm256_inserti128_si256(low, load_half(row + 4 * stride), 1);
}

RTK_AVX2 static inline void transpose_half(const uint8_t *rows, size_t stride,
                                           uint32_t *const *columns, uint32_t row)
{
    const __m256i row0 = load_halves(rows, stride);
    const __m256i row1 = load_halves(rows + stride, stride);
    const __m256i row2 = load_halves(rows + 2 * stride, stride);
    const __m256i row3 = load_halves(rows + 3 * stride, stride);
    const __m256i low01 = _mm256_unpacklo_epi32(row0, row1);
    const __m256i high01 = _mm256_unpackhi_epi32(row0, row1);
    const __m256i low23 = _mm256_unpacklo_epi32(row2, row3);
    const __m256i high23 = _mm256_unpackhi_epi32(row2, row3);
    rtk_store_lanes(columns[0] + row, _mm256_unpacklo_epi64(low01, low23));
    rtk_store_lanes(columns[1] + row, _mm256_unpackhi_epi64(low01, low23));
    rtk_store_lanes(columns[2] + row, _mm256_unpacklo_epi64(high01, high23));
    rtk_store_lanes(columns[3] + row, _mm256_unpackhi_epi64(high01, high23));
}

RTK_AVX2 void rtk_avx2_transpose(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                                 uint32_t *const columns[RTK_LANES])
{
    uint32_t *local[RTK_LANES];
    memcpy(local, columns, sizeof local);
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        transpose_half(rows + row * stride, stride, local, row);
        if (lanes == RTK_LANES) {
            transpose_half(rows + row * stride + 16, stride, local + 4, row);
        }
    }
    for (; row < count; row++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            memcpy(&columns[lane][row], rows + row * stride + lane * 4, 4);
        }
    }
}

RTK_AVX2 static inline uint64_t zero_bytes(__m128i bytes)
{
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
}

/* Two loads, which may overlap, cover the array. No branch depends on a length. */
RTK_AVX2 void rtk_avx2_measure_strings(const uint8_t *rows, size_t stride, uint32_t count,
                                       uint32_t size, uint32_t *lengths)
{
    if (size < 8 || size > 32) {
        rtk_kernels_plain()->measure_strings(rows, stride, count, size, lengths);
        return;
    }
    const uint64_t end = (uint64_t)1 << size;
    for (uint32_t row = 0; row < count; row++) {
        const uint8_t *text = rows + row * stride;
        uint64_t zeros = 0;
        if (size >= 16) {
            zeros = zero_bytes(load_half(text)) | zero_bytes(load_half(text + size - 16))
                                                      << (size - 16);
        } else {
            const uint64_t both = zero_bytes(
                _mm_set_epi64x((int64_t)rtk_load64(text + size - 8), (int64_t)rtk_load64(text)));
            zeros = (both & 0xff) | both >> 8 << (size - 8);
        }
        lengths[row] = rtk_lowest_bit(zeros | end);
    }
}

RTK_AVX2 static inline __m256i differing_bits(const uint8_t *left, const uint8_t *right,
                                              const uint8_t *mask, size_t at)
{
    const __m256i bits = _mm256_xor_si256(rtk_load_lanes(left + at), rtk_load_lanes(right + at));
    return mask != NULL ? _mm256_and_si256(bits, rtk_load_lanes(mask + at)) : bits;
}

/* Passes over equal bytes, 128 at a time. */
RTK_AVX2 static inline size_t skip_equal(const uint8_t *left, const uint8_t *right,
                                         const uint8_t *mask, size_t size)
{
    enum { STEP = 4 * sizeof(__m256i) };
    size_t at = 0;
    for (; at + STEP <= size; at += STEP) {
        const __m256i any =
            _mm256_or_si256(_mm256_or_si256(differing_bits(left, right, mask, at),
                                            differing_bits(left, right, mask, at + 32)),
                            _mm256_or_si256(differing_bits(left, right, mask, at + 64),
                                            differing_bits(left, right, mask, at + 96)));
        if (!_mm256_testz_si256(any, any)) {
            break;
        }
    }
    return at;
}

RTK_AVX2 size_t rtk_avx2_find_difference(const uint8_t *left, const uint8_t *right,
                                         const uint8_t *mask, size_t size)
{
    /* Two calls, so that the loop without a mask is compiled apart. */
    const size_t at =
        mask != NULL ? skip_equal(left, right, mask, size) : skip_equal(left, right, NULL, size);
    if (at == size) {
        return size;
    }
    return at + rtk_kernels_plain()->find_difference(left + at, right + at,
                                                     mask != NULL ? mask + at : NULL, size - at);
}

/* XXH3 adds each product to its own lane and each input to the neighbouring one. The inputs are
 * summed apart, so that they change lanes once and not for each stripe. */
typedef struct hash_half {
    __m256i products;
    __m256i inputs;
} hash_half;

RTK_AVX2 static inline void hash_stripe(hash_half *low, hash_half *high, const uint8_t *data,
                                        const uint8_t *key)
{
    const __m256i first = rtk_load_lanes(data);
    const __m256i second = rtk_load_lanes(data + 32);
    const __m256i first_keyed = _mm256_xor_si256(first, rtk_load_lanes(key));
    const __m256i second_keyed = _mm256_xor_si256(second, rtk_load_lanes(key + 32));
    low->products = _mm256_add_epi64(
        low->products, _mm256_mul_epu32(first_keyed, _mm256_srli_epi64(first_keyed, 32)));
    high->products = _mm256_add_epi64(
        high->products, _mm256_mul_epu32(second_keyed, _mm256_srli_epi64(second_keyed, 32)));
    low->inputs = _mm256_add_epi64(low->inputs, first);
    high->inputs = _mm256_add_epi64(high->inputs, second);
}

RTK_AVX2 static inline __m256i finish_half(hash_half half)
{
    return _mm256_add_epi64(half.products,
                            _mm256_shuffle_epi32(half.inputs, _MM_SHUFFLE(1, 0, 3, 2)));
}

RTK_AVX2 static inline hash_half scramble_half(hash_half half, const uint8_t *key)
{
    const __m256i prime = _mm256_set1_epi64x(XXH_PRIME32_1);
    const __m256i sums = finish_half(half);
    const __m256i keyed =
        _mm256_xor_si256(_mm256_xor_si256(sums, _mm256_srli_epi64(sums, 47)), rtk_load_lanes(key));
    const __m256i high = _mm256_mul_epu32(_mm256_srli_epi64(keyed, 32), prime);
    return (hash_half){
        _mm256_add_epi64(_mm256_mul_epu32(keyed, prime), _mm256_slli_epi64(high, 32)),
        _mm256_setzero_si256()};
}

RTK_AVX2 uint64_t rtk_avx2_hash_bytes(const void *bytes, size_t size)
{
    if (size <= RTK_XXH3_LONGEST_SHORT) {
        return rtk_hash_bytes(bytes, size);
    }
    static const uint64_t start[8] = XXH3_INIT_ACC;
    hash_half low = {rtk_load_lanes(start), _mm256_setzero_si256()};
    hash_half high = {rtk_load_lanes(start + 4), _mm256_setzero_si256()};
    const uint8_t *data = bytes;
    for (size_t left = (size - 1) / RTK_XXH3_STRIPE; left > 0;) {
        const size_t stripes = left < RTK_XXH3_STRIPES ? left : RTK_XXH3_STRIPES;
        for (size_t stripe = 0; stripe < stripes; stripe++, data += RTK_XXH3_STRIPE) {
            hash_stripe(&low, &high, data, XXH3_kSecret + stripe * RTK_XXH3_KEY_STEP);
        }
        if (stripes == RTK_XXH3_STRIPES) {
            low = scramble_half(low, XXH3_kSecret + RTK_XXH3_SCRAMBLE_KEY);
            high = scramble_half(high, XXH3_kSecret + RTK_XXH3_SCRAMBLE_KEY + 32);
        }
        left -= stripes;
    }
    hash_stripe(&low, &high, (const uint8_t *)bytes + size - RTK_XXH3_STRIPE,
                XXH3_kSecret + RTK_XXH3_LAST_KEY);
    uint64_t sums[8];
    rtk_store_lanes(sums, finish_half(low));
    rtk_store_lanes(sums + 4, finish_half(high));
    return rtk_xxh3_merge(sums, size);
}

RTK_AVX2 uint64_t rtk_avx2_hash_column(const uint32_t *column, uint32_t count)
{
    if (count < RTK_TILE_ROWS) {
        return rtk_avx2_hash_bytes(column, count * sizeof *column);
    }
    static const uint64_t start[8] = XXH3_INIT_ACC;
    hash_half low = {rtk_load_lanes(start), _mm256_setzero_si256()};
    hash_half high = {rtk_load_lanes(start + 4), _mm256_setzero_si256()};
    const uint8_t *data = (const uint8_t *)column;
    for (size_t stripe = 0; stripe < RTK_XXH3_STRIPES - 1; stripe += 3) {
        const uint8_t *key = XXH3_kSecret + stripe * RTK_XXH3_KEY_STEP;
        hash_stripe(&low, &high, data + stripe * RTK_XXH3_STRIPE, key);
        hash_stripe(&low, &high, data + (stripe + 1) * RTK_XXH3_STRIPE, key + RTK_XXH3_KEY_STEP);
        hash_stripe(&low, &high, data + (stripe + 2) * RTK_XXH3_STRIPE,
                    key + 2 * RTK_XXH3_KEY_STEP);
    }
    hash_stripe(&low, &high, data + (RTK_XXH3_STRIPES - 1) * RTK_XXH3_STRIPE,
                XXH3_kSecret + RTK_XXH3_LAST_KEY);
    uint64_t sums[8];
    rtk_store_lanes(sums, finish_half(low));
    rtk_store_lanes(sums + 4, finish_half(high));
    return rtk_xxh3_merge(sums, RTK_XXH3_BLOCK);
}

/* The weighed values of eight rows, as four even and four odd ones. */
typedef struct eight_rows {
    __m256i even;
    __m256i odd;
} eight_rows;

RTK_AVX2 static inline void weigh_narrow(eight_rows *rows, __m256i words, __m256i factor)
{
    rows->even = _mm256_add_epi64(rows->even, _mm256_mul_epu32(words, factor));
    rows->odd = _mm256_add_epi64(rows->odd, _mm256_mul_epu32(_mm256_srli_epi64(words, 32), factor));
}

RTK_AVX2 static inline void weigh_wide(eight_rows *rows, const rtk_term *term, size_t row,
                                       __m256i factor)
{
    const __m256i high = rtk_load_lanes(term->high + row);
    const __m256i products = _mm256_mullo_epi32(high, factor);
    weigh_narrow(rows, _mm256_xor_si256(rtk_load_lanes(term->low + row), high), factor);
    rows->even = _mm256_add_epi64(rows->even, _mm256_slli_epi64(products, 32));
    rows->odd =
        _mm256_add_epi64(rows->odd, _mm256_blend_epi32(_mm256_setzero_si256(), products, 0xaa));
}

/* A 64-bit value times a 32-bit weight is a full product and the low half of another. */
typedef struct weighted_sum {
    __m256i low;
    __m256i high;
} weighted_sum;

RTK_AVX2 static inline void add_weighted(weighted_sum *sum, eight_rows rows, __m256i highs,
                                         const uint32_t *weights)
{
    const __m256i lanes = rtk_load_lanes(weights);
    const __m256i even = _mm256_mul_epu32(rows.even, lanes);
    const __m256i odd = _mm256_mul_epu32(rows.odd, _mm256_srli_epi64(lanes, 32));
    sum->low = _mm256_add_epi64(sum->low, _mm256_add_epi64(even, odd));
    sum->high = _mm256_add_epi32(sum->high, _mm256_mullo_epi32(highs, lanes));
}

RTK_AVX2 static inline void add_rows(weighted_sum sums[3], eight_rows rows,
                                     const rtk_row_weights *weights, size_t row)
{
    const __m256i highs = _mm256_blend_epi32(_mm256_srli_epi64(rows.even, 32), rows.odd, 0xaa);
    sums[0].low = _mm256_add_epi64(sums[0].low, _mm256_add_epi64(rows.even, rows.odd));
    add_weighted(&sums[1], rows, highs, weights->first + row);
    add_weighted(&sums[2], rows, highs, weights->second + row);
}

RTK_AVX2 static inline uint64_t total_of(weighted_sum sum)
{
    const __m256i highs = _mm256_add_epi32(sum.high, _mm256_srli_epi64(sum.high, 32));
    return rtk_sum_lanes(_mm256_add_epi64(sum.low, _mm256_slli_epi64(highs, 32)));
}

RTK_AVX2 void rtk_avx2_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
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
                weigh_narrow(&first, rtk_load_lanes(term->low + row), factor);
                weigh_narrow(&second, rtk_load_lanes(term->low + row + 8), factor);
                weigh_narrow(&third, rtk_load_lanes(term->low + row + 16), factor);
                weigh_narrow(&fourth, rtk_load_lanes(term->low + row + 24), factor);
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

#endif
