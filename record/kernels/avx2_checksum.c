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

/* For a value that is used twice. gcc would repeat an ordinary load at each use. */
RTK_AVX2 static inline __m256i load_once(const void *at)
{
    return _mm256_lddqu_si256((const __m256i *)at);
}

/* Each half of words[w] holds word w of that half of four rows. */
typedef struct quartets {
    __m256i words[4];
} quartets;

RTK_AVX2 static inline quartets interleave(__m256i row0, __m256i row1, __m256i row2, __m256i row3)
{
    const __m256i low01 = _mm256_unpacklo_epi32(row0, row1);
    const __m256i high01 = _mm256_unpackhi_epi32(row0, row1);
    const __m256i low23 = _mm256_unpacklo_epi32(row2, row3);
    const __m256i high23 = _mm256_unpackhi_epi32(row2, row3);
    return (quartets){{_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                       _mm256_unpacklo_epi64(high01, high23),
                       _mm256_unpackhi_epi64(high01, high23)}};
}

RTK_AVX2 static inline void store_quartets(__m256i upper, __m256i lower, uint32_t *early,
                                           uint32_t *late)
{
    rtk_store_lanes(early, _mm256_inserti128_si256(upper, _mm256_castsi256_si128(lower), 1));
    rtk_store_lanes(late, _mm256_permute2x128_si256(upper, lower, 0x31));
}

RTK_AVX2 static inline quartets load_four_rows(const uint8_t *rows, size_t stride)
{
    return interleave(load_once(rows), load_once(rows + stride), load_once(rows + 2 * stride),
                      load_once(rows + 3 * stride));
}

RTK_AVX2 void rtk_avx2_transpose(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                                 uint32_t *const columns[RTK_LANES])
{
    uint32_t *to[RTK_LANES];
    memcpy(to, columns, sizeof to);
    size_t row = 0;
    for (; lanes == RTK_LANES && row + RTK_LANES <= count; row += RTK_LANES) {
        const quartets upper = load_four_rows(rows + row * stride, stride);
        const quartets lower = load_four_rows(rows + (row + 4) * stride, stride);
        store_quartets(upper.words[0], lower.words[0], to[0] + row, to[4] + row);
        store_quartets(upper.words[1], lower.words[1], to[1] + row, to[5] + row);
        store_quartets(upper.words[2], lower.words[2], to[2] + row, to[6] + row);
        store_quartets(upper.words[3], lower.words[3], to[3] + row, to[7] + row);
    }
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        const uint8_t *from = rows + row * stride;
        const quartets both = interleave(
            load_halves(from, stride), load_halves(from + stride, stride),
            load_halves(from + 2 * stride, stride), load_halves(from + 3 * stride, stride));
        rtk_store_lanes(to[0] + row, both.words[0]);
        rtk_store_lanes(to[1] + row, both.words[1]);
        rtk_store_lanes(to[2] + row, both.words[2]);
        rtk_store_lanes(to[3] + row, both.words[3]);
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

RTK_AVX2 static inline void hash_half_stripe(hash_half *half, const uint8_t *data, __m256i key)
{
    const __m256i input = load_once(data);
    const __m256i keyed = _mm256_xor_si256(input, key);
    half->products =
        _mm256_add_epi64(half->products, _mm256_mul_epu32(keyed, _mm256_srli_epi64(keyed, 32)));
    half->inputs = _mm256_add_epi64(half->inputs, input);
}

RTK_AVX2 static inline void hash_stripe(hash_half *low, hash_half *high, const uint8_t *data,
                                        const uint8_t *key)
{
    hash_half_stripe(low, data, rtk_load_lanes(key));
    hash_half_stripe(high, data + 32, rtk_load_lanes(key + 32));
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

enum { COLUMNS_AT_ONCE = 3 };

typedef struct three_halves {
    hash_half of[COLUMNS_AT_ONCE];
} three_halves;

RTK_AVX2 static inline void hash_three(three_halves *halves, const uint32_t *const *columns,
                                       size_t at, const uint8_t *key)
{
    const __m256i lanes = rtk_load_lanes(key);
    hash_half_stripe(&halves->of[0], (const uint8_t *)columns[0] + at, lanes);
    hash_half_stripe(&halves->of[1], (const uint8_t *)columns[1] + at, lanes);
    hash_half_stripe(&halves->of[2], (const uint8_t *)columns[2] + at, lanes);
}

/* One half of each stripe, of three whole columns, which share the loads of the keys. It fetches
 * half of what they take, so that the memory is never idle. */
RTK_AVX2 static inline void hash_three_halves(const uint32_t *const *columns, size_t half,
                                              uintptr_t ahead, uint64_t sums[COLUMNS_AT_ONCE][8])
{
    static const uint64_t start[8] = XXH3_INIT_ACC;
    const hash_half first = {rtk_load_lanes(start + 4 * half), _mm256_setzero_si256()};
    three_halves halves = {{first, first, first}};
    const uint8_t *key = XXH3_kSecret + 32 * half;
    size_t at = 32 * half;
    for (size_t pair = 0; pair < RTK_XXH3_STRIPES / 2; pair++) {
        const bool is_last = pair == RTK_XXH3_STRIPES / 2 - 1;
        rtk_prefetch(ahead);
        rtk_prefetch(ahead + RTK_XXH3_STRIPE);
        rtk_prefetch(ahead + 2 * RTK_XXH3_STRIPE);
        hash_three(&halves, columns, at, key);
        hash_three(&halves, columns, at + RTK_XXH3_STRIPE,
                   is_last ? XXH3_kSecret + 32 * half + RTK_XXH3_LAST_KEY
                           : key + RTK_XXH3_KEY_STEP);
        ahead += COLUMNS_AT_ONCE * RTK_XXH3_STRIPE;
        at += 2 * RTK_XXH3_STRIPE;
        key += 2 * RTK_XXH3_KEY_STEP;
    }
    rtk_store_lanes(sums[0] + 4 * half, finish_half(halves.of[0]));
    rtk_store_lanes(sums[1] + 4 * half, finish_half(halves.of[1]));
    rtk_store_lanes(sums[2] + 4 * half, finish_half(halves.of[2]));
}

RTK_AVX2 void rtk_avx2_hash_columns(const uint32_t *const *columns, uint32_t column_count,
                                    uint32_t count, uintptr_t ahead, uint64_t *hashes)
{
    size_t done = 0;
    for (; count == RTK_TILE_ROWS && done + COLUMNS_AT_ONCE <= column_count;
         done += COLUMNS_AT_ONCE) {
        uint64_t sums[COLUMNS_AT_ONCE][8];
        for (size_t half = 0; half < 2; half++) {
            hash_three_halves(columns + done, half, ahead, sums);
            ahead += COLUMNS_AT_ONCE * RTK_COLUMN_BYTES / 2;
        }
        for (size_t i = 0; i < COLUMNS_AT_ONCE; i++) {
            hashes[done + i] = rtk_xxh3_merge(sums[i], RTK_COLUMN_BYTES);
        }
    }
    for (; done < column_count; done++) {
        hashes[done] = rtk_avx2_hash_bytes(columns[done], count * sizeof **columns);
    }
}

/* The weighed values of eight rows, as four even and four odd ones. */
typedef struct eight_rows {
    __m256i even;
    __m256i odd;
} eight_rows;

/* The odd words, each in an even place. This load needs no other instruction to move them. */
RTK_AVX2 static inline __m256i load_odd_words(const uint32_t *words)
{
    return _mm256_castps_si256(_mm256_movehdup_ps(_mm256_castsi256_ps(rtk_load_lanes(words))));
}

RTK_AVX2 static inline void weigh_narrow(eight_rows *rows, const uint32_t *words, __m256i factor)
{
    rows->even = _mm256_add_epi64(rows->even, _mm256_mul_epu32(rtk_load_lanes(words), factor));
    rows->odd = _mm256_add_epi64(rows->odd, _mm256_mul_epu32(load_odd_words(words), factor));
}

RTK_AVX2 static inline void weigh_wide(eight_rows *rows, const rtk_term *term, size_t row,
                                       __m256i factor)
{
    const __m256i high = rtk_load_lanes(term->high + row);
    const __m256i folded = _mm256_xor_si256(rtk_load_lanes(term->low + row), high);
    const __m256i products = _mm256_mullo_epi32(high, factor);
    rows->even = _mm256_add_epi64(rows->even, _mm256_add_epi64(_mm256_mul_epu32(folded, factor),
                                                               _mm256_slli_epi64(products, 32)));
    rows->odd = _mm256_add_epi64(
        rows->odd, _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64(folded, 32), factor),
                                    _mm256_blend_epi32(_mm256_setzero_si256(), products, 0xaa)));
}

/* The narrow terms of 32 rows, whose sums stay in registers. */
RTK_AVX2 static inline void weigh_narrow_terms(const rtk_term *terms, uint32_t term_count,
                                               size_t row, eight_rows values[4])
{
    eight_rows first = {_mm256_setzero_si256(), _mm256_setzero_si256()};
    eight_rows second = first;
    eight_rows third = first;
    eight_rows fourth = first;
    for (const rtk_term *term = terms; term < terms + term_count; term++) {
        if (term->high == NULL) {
            const __m256i factor = _mm256_set1_epi32((int)term->factor);
            weigh_narrow(&first, term->low + row, factor);
            weigh_narrow(&second, term->low + row + 8, factor);
            weigh_narrow(&third, term->low + row + 16, factor);
            weigh_narrow(&fourth, term->low + row + 24, factor);
        }
    }
    values[0] = first;
    values[1] = second;
    values[2] = third;
    values[3] = fourth;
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
    const __m256i odd = _mm256_mul_epu32(rows.odd, load_odd_words(weights));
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
    const size_t whole = count - count % 32;
    eight_rows values[RTK_TILE_ROWS / RTK_LANES];
    for (size_t row = 0; row < whole; row += 32) {
        weigh_narrow_terms(terms, term_count, row, &values[row / RTK_LANES]);
    }
    for (uint32_t i = 0; i < term_count; i++) {
        const rtk_term term = terms[i];
        const __m256i factor = _mm256_set1_epi32((int)term.factor);
        for (size_t row = 0; term.high != NULL && row < whole; row += RTK_LANES) {
            weigh_wide(&values[row / RTK_LANES], &term, row, factor);
        }
    }
    const __m256i zero = _mm256_setzero_si256();
    weighted_sum totals[3] = {{zero, zero}, {zero, zero}, {zero, zero}};
    for (size_t row = 0; row < whole; row += RTK_LANES) {
        add_rows(totals, values[row / RTK_LANES], weights, row);
    }
    sums[0] += total_of(totals[0]);
    sums[1] += total_of(totals[1]);
    sums[2] += total_of(totals[2]);
    for (uint32_t row = (uint32_t)whole; row < count; row++) {
        rtk_sketch_row(terms, term_count, row, weights, sums);
    }
}

#endif
