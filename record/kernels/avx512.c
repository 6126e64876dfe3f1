/* The kernels that gain from AVX-512. The others wait for memory, and stay with AVX2. */
#include "record/kernels/x86.h"

#if RTK_X86_KERNELS

enum { WIDE_LANES = 16, ODD_LANES = 0xaaaa };

/* Eight words of a row, and the same of the row eight below it. */
RTK_AVX512 static inline __m512i load_row_pair(const uint8_t *row, size_t stride)
{
    const __m512i low = _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)row));
    return _mm512_inserti64x4(low, _mm256_loadu_si256((const __m256i *)(row + 8 * stride)), 1);
}

/* Each quarter of words[w] holds four rows of word w or w + 4. */
typedef struct row_quartets {
    __m512i words[4];
} row_quartets;

RTK_AVX512 static inline row_quartets load_quartets(const uint8_t *rows, size_t stride)
{
    const __m512i row0 = load_row_pair(rows, stride);
    const __m512i row1 = load_row_pair(rows + stride, stride);
    const __m512i row2 = load_row_pair(rows + 2 * stride, stride);
    const __m512i row3 = load_row_pair(rows + 3 * stride, stride);
    const __m512i low01 = _mm512_unpacklo_epi32(row0, row1);
    const __m512i high01 = _mm512_unpackhi_epi32(row0, row1);
    const __m512i low23 = _mm512_unpacklo_epi32(row2, row3);
    const __m512i high23 = _mm512_unpackhi_epi32(row2, row3);
    return (row_quartets){{_mm512_unpacklo_epi64(low01, low23), _mm512_unpackhi_epi64(low01, low23),
                           _mm512_unpacklo_epi64(high01, high23),
                           _mm512_unpackhi_epi64(high01, high23)}};
}

RTK_AVX512 static inline void store_word_pair(__m512i upper, __m512i lower, uint32_t *early,
                                              uint32_t *late)
{
    const __m512i even_quarters = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
    const __m512i odd_quarters = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
    _mm512_storeu_si512(early, _mm512_permutex2var_epi64(upper, even_quarters, lower));
    _mm512_storeu_si512(late, _mm512_permutex2var_epi64(upper, odd_quarters, lower));
}

RTK_AVX512 void rtk_avx512_transpose(const uint8_t *rows, size_t stride, uint32_t count,
                                     uint32_t lanes, uint32_t *const columns[RTK_LANES])
{
    uint32_t *to[RTK_LANES];
    memcpy(to, columns, sizeof to);
    uint32_t row = 0;
    for (; lanes == RTK_LANES && row + WIDE_LANES <= count; row += WIDE_LANES) {
        const row_quartets upper = load_quartets(rows + row * stride, stride);
        const row_quartets lower = load_quartets(rows + (row + 4) * stride, stride);
        store_word_pair(upper.words[0], lower.words[0], to[0] + row, to[4] + row);
        store_word_pair(upper.words[1], lower.words[1], to[1] + row, to[5] + row);
        store_word_pair(upper.words[2], lower.words[2], to[2] + row, to[6] + row);
        store_word_pair(upper.words[3], lower.words[3], to[3] + row, to[7] + row);
    }
    if (row < count) {
        uint32_t *rest[RTK_LANES] = {NULL};
        for (size_t lane = 0; lane < lanes; lane++) {
            rest[lane] = columns[lane] + row;
        }
        rtk_avx2_transpose(rows + row * stride, stride, count - row, lanes, rest);
    }
}

typedef struct hash_lanes {
    __m512i products;
    __m512i inputs;
} hash_lanes;

RTK_AVX512 static inline void hash_wide_stripe(hash_lanes *lanes, const uint8_t *data,
                                               const uint8_t *key)
{
    const __m512i input = _mm512_loadu_si512(data);
    const __m512i keyed = _mm512_xor_si512(input, _mm512_loadu_si512(key));
    lanes->products =
        _mm512_add_epi64(lanes->products, _mm512_mul_epu32(keyed, _mm512_srli_epi64(keyed, 32)));
    lanes->inputs = _mm512_add_epi64(lanes->inputs, input);
}

RTK_AVX512 static inline uint64_t hash_whole_column(const uint32_t *column, uintptr_t ahead)
{
    static const uint64_t start[8] = XXH3_INIT_ACC;
    hash_lanes lanes = {_mm512_loadu_si512(start), _mm512_setzero_si512()};
    const uint8_t *data = (const uint8_t *)column;
    for (size_t stripe = 0; stripe < RTK_XXH3_STRIPES - 1; stripe++) {
        rtk_prefetch(ahead + stripe * RTK_XXH3_STRIPE);
        hash_wide_stripe(&lanes, data + stripe * RTK_XXH3_STRIPE,
                         XXH3_kSecret + stripe * RTK_XXH3_KEY_STEP);
    }
    rtk_prefetch(ahead + RTK_COLUMN_BYTES - RTK_XXH3_STRIPE);
    hash_wide_stripe(&lanes, data + RTK_COLUMN_BYTES - RTK_XXH3_STRIPE,
                     XXH3_kSecret + RTK_XXH3_LAST_KEY);
    uint64_t sums[8];
    _mm512_storeu_si512(
        sums, _mm512_add_epi64(lanes.products, _mm512_shuffle_epi32(lanes.inputs, _MM_PERM_BADC)));
    return rtk_xxh3_merge(sums, RTK_COLUMN_BYTES);
}

RTK_AVX512 void rtk_avx512_hash_columns(const uint32_t *const *columns, uint32_t column_count,
                                        uint32_t count, uintptr_t ahead, uint64_t *hashes)
{
    for (size_t i = 0; i < column_count; i++) {
        hashes[i] = count == RTK_TILE_ROWS
                        ? hash_whole_column(columns[i], ahead + i * RTK_COLUMN_BYTES)
                        : rtk_avx2_hash_bytes(columns[i], count * sizeof **columns);
    }
}

/* The weighed values of sixteen rows, as eight even and eight odd ones. */
typedef struct sixteen_rows {
    __m512i even;
    __m512i odd;
} sixteen_rows;

RTK_AVX512 static inline void weigh_words(sixteen_rows *rows, __m512i words, __m512i factor)
{
    rows->even = _mm512_add_epi64(rows->even, _mm512_mul_epu32(words, factor));
    rows->odd = _mm512_add_epi64(rows->odd, _mm512_mul_epu32(_mm512_srli_epi64(words, 32), factor));
}

RTK_AVX512 static inline void weigh_word_pairs(sixteen_rows *rows, const rtk_term *term, size_t row,
                                               __m512i factor)
{
    const __m512i high = _mm512_loadu_si512(term->high + row);
    const __m512i products = _mm512_mullo_epi32(high, factor);
    weigh_words(rows, _mm512_xor_si512(_mm512_loadu_si512(term->low + row), high), factor);
    rows->even = _mm512_add_epi64(rows->even, _mm512_slli_epi64(products, 32));
    rows->odd = _mm512_mask_add_epi32(rows->odd, ODD_LANES, rows->odd, products);
}

/* A 64-bit value times a 32-bit weight is a full product and the low half of another. */
typedef struct wide_sum {
    __m512i low;
    __m512i high;
} wide_sum;

RTK_AVX512 static inline void add_to_wide_sum(wide_sum *sum, sixteen_rows rows, __m512i highs,
                                              const uint32_t *weights)
{
    const __m512i lanes = _mm512_loadu_si512(weights);
    const __m512i even = _mm512_mul_epu32(rows.even, lanes);
    const __m512i odd = _mm512_mul_epu32(rows.odd, _mm512_srli_epi64(lanes, 32));
    sum->low = _mm512_add_epi64(sum->low, _mm512_add_epi64(even, odd));
    sum->high = _mm512_add_epi32(sum->high, _mm512_mullo_epi32(highs, lanes));
}

RTK_AVX512 static inline void add_sixteen(wide_sum sums[3], sixteen_rows rows,
                                          const rtk_row_weights *weights, size_t row)
{
    const __m512i highs =
        _mm512_mask_blend_epi32(ODD_LANES, _mm512_srli_epi64(rows.even, 32), rows.odd);
    sums[0].low = _mm512_add_epi64(sums[0].low, _mm512_add_epi64(rows.even, rows.odd));
    add_to_wide_sum(&sums[1], rows, highs, weights->first + row);
    add_to_wide_sum(&sums[2], rows, highs, weights->second + row);
}

/* Not _mm512_reduce_add_epi64, which some compilers sum in signed numbers. */
RTK_AVX512 static inline uint64_t sum_wide_lanes(__m512i lanes)
{
    return rtk_sum_lanes(
        _mm256_add_epi64(_mm512_castsi512_si256(lanes), _mm512_extracti64x4_epi64(lanes, 1)));
}

RTK_AVX512 static inline uint64_t wide_total(wide_sum sum)
{
    const __m512i highs = _mm512_add_epi32(sum.high, _mm512_srli_epi64(sum.high, 32));
    return sum_wide_lanes(_mm512_add_epi64(sum.low, _mm512_slli_epi64(highs, 32)));
}

RTK_AVX512 void rtk_avx512_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                  const rtk_row_weights *weights, uint64_t sums[3])
{
    if (count % (4 * WIDE_LANES) != 0) {
        rtk_avx2_sketch(terms, term_count, count, weights, sums);
        return;
    }
    const __m512i zero = _mm512_setzero_si512();
    wide_sum totals[3] = {{zero, zero}, {zero, zero}, {zero, zero}};
    for (size_t row = 0; row < count; row += 4 * WIDE_LANES) {
        sixteen_rows first = {zero, zero};
        sixteen_rows second = first;
        sixteen_rows third = first;
        sixteen_rows fourth = first;
        for (const rtk_term *term = terms; term < terms + term_count; term++) {
            const __m512i factor = _mm512_set1_epi32((int)term->factor);
            if (term->high == NULL) {
                weigh_words(&first, _mm512_loadu_si512(term->low + row), factor);
                weigh_words(&second, _mm512_loadu_si512(term->low + row + 16), factor);
                weigh_words(&third, _mm512_loadu_si512(term->low + row + 32), factor);
                weigh_words(&fourth, _mm512_loadu_si512(term->low + row + 48), factor);
            } else {
                weigh_word_pairs(&first, term, row, factor);
                weigh_word_pairs(&second, term, row + 16, factor);
                weigh_word_pairs(&third, term, row + 32, factor);
                weigh_word_pairs(&fourth, term, row + 48, factor);
            }
        }
        add_sixteen(totals, first, weights, row);
        add_sixteen(totals, second, weights, row + 16);
        add_sixteen(totals, third, weights, row + 32);
        add_sixteen(totals, fourth, weights, row + 48);
    }
    sums[0] += wide_total(totals[0]);
    sums[1] += wide_total(totals[1]);
    sums[2] += wide_total(totals[2]);
}

/* Eight of rtk_hash_pair. avx2_unordered.c explains the product. */
RTK_AVX512 static inline __m512i hash_eight_pairs(__m512i first, __m512i second)
{
    const __m512i reversed =
        _mm512_broadcast_i32x4(_mm_set_epi64x(0x08090a0b0c0d0e0f, 0x0001020304050607));
    const __m512i left =
        _mm512_xor_si512(first, _mm512_set1_epi64(rtk_pair_key(RTK_PAIR_FIRST_KEY)));
    const __m512i right =
        _mm512_xor_si512(second, _mm512_set1_epi64(rtk_pair_key(RTK_PAIR_SECOND_KEY)));
    const __m512i left_high = _mm512_srli_epi64(left, 32);
    const __m512i right_high = _mm512_srli_epi64(right, 32);
    const __m512i lowest = _mm512_mul_epu32(left, right);
    const __m512i inner =
        _mm512_add_epi64(_mm512_mul_epu32(left_high, right), _mm512_srli_epi64(lowest, 32));
    const __m512i outer = _mm512_add_epi64(_mm512_mul_epu32(left, right_high),
                                           _mm512_and_si512(inner, _mm512_set1_epi64(UINT32_MAX)));
    const __m512i high = _mm512_add_epi64(
        _mm512_add_epi64(_mm512_mul_epu32(left_high, right_high), _mm512_srli_epi64(inner, 32)),
        _mm512_srli_epi64(outer, 32));
    const __m512i low = _mm512_mask_blend_epi32(ODD_LANES, lowest, _mm512_slli_epi64(outer, 32));
    const __m512i added =
        _mm512_add_epi64(_mm512_shuffle_epi8(left, reversed),
                         _mm512_add_epi64(right, _mm512_set1_epi64(RTK_PAIR_BYTES)));
    const __m512i sum = _mm512_add_epi64(added, _mm512_xor_si512(low, high));
    const __m512i mixed =
        _mm512_mullo_epi64(_mm512_xor_si512(sum, _mm512_srli_epi64(sum, RTK_PAIR_SHIFT)),
                           _mm512_set1_epi64(RTK_PAIR_FACTOR));
    return _mm512_xor_si512(mixed, _mm512_srli_epi64(mixed, 32));
}

RTK_AVX512 void rtk_avx512_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count,
                                    uint64_t *keys)
{
    const rtk_term local = *term;
    const __m512i signs = _mm512_set1_epi64((int64_t)sign);
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        __m512i bits = _mm512_cvtepu32_epi64(rtk_load_lanes(local.low + row));
        if (local.high != NULL) {
            const __m512i high = _mm512_cvtepu32_epi64(rtk_load_lanes(local.high + row));
            bits = _mm512_or_si512(bits, _mm512_slli_epi64(high, 32));
        }
        bits = _mm512_sub_epi64(_mm512_xor_si512(bits, signs), signs);
        _mm512_storeu_si512(keys + row, hash_eight_pairs(_mm512_loadu_si512(keys + row), bits));
    }
    for (; row < count; row++) {
        rtk_mix_key(&local, sign, row, keys);
    }
}

RTK_AVX512 static inline uint64_t mix_wide_lanes(rtk_term local, uint32_t count, uintptr_t ahead,
                                                 size_t size, rtk_row_hashes *hashes)
{
    const __m512i factor = _mm512_set1_epi64(local.factor);
    __m512i sums = _mm512_setzero_si512();
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        __m512i bits = _mm512_cvtepu32_epi64(rtk_load_lanes(local.low + row));
        __m512i weighed = _mm512_mul_epu32(bits, factor);
        rtk_prefetch(ahead + row * size);
        if (local.high != NULL) {
            const __m512i high = _mm512_cvtepu32_epi64(rtk_load_lanes(local.high + row));
            bits = _mm512_or_si512(bits, _mm512_slli_epi64(high, 32));
            weighed = _mm512_mullo_epi64(_mm512_xor_si512(bits, high), factor);
        }
        _mm512_storeu_si512(hashes->weighed + row,
                            _mm512_add_epi64(_mm512_loadu_si512(hashes->weighed + row), weighed));
        _mm512_storeu_si512(hashes->chains + row,
                            hash_eight_pairs(_mm512_loadu_si512(hashes->chains + row), bits));
        sums =
            _mm512_add_epi64(sums, hash_eight_pairs(_mm512_loadu_si512(hashes->keys + row), bits));
    }
    uint64_t sum = sum_wide_lanes(sums);
    for (; row < count; row++) {
        sum += rtk_mix_row(&local, row, hashes);
    }
    return sum;
}

RTK_AVX512 void rtk_avx512_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                      uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums)
{
    for (uint32_t i = 0; i < term_count; i++) {
        const size_t size = terms[i].high == NULL ? sizeof(uint32_t) : sizeof(uint64_t);
        sums[i] = mix_wide_lanes(terms[i], count, ahead, size, hashes);
        ahead += count * size;
    }
}

RTK_AVX512 uint64_t rtk_avx512_weigh_by_keys(uint64_t seed, uint32_t count,
                                             const rtk_row_hashes *hashes)
{
    __m512i sums = _mm512_setzero_si512();
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        const __m512i hash = hash_eight_pairs(_mm512_set1_epi64((int64_t)seed),
                                              _mm512_loadu_si512(hashes->keys + row));
        sums =
            _mm512_add_epi64(sums, _mm512_mullo_epi64(_mm512_or_si512(hash, _mm512_set1_epi64(1)),
                                                      _mm512_loadu_si512(hashes->weighed + row)));
    }
    uint64_t sum = sum_wide_lanes(sums);
    for (; row < count; row++) {
        sum += rtk_weigh_row(seed, row, hashes);
    }
    return sum;
}

RTK_AVX512 uint32_t rtk_avx512_mark_wider(const uint32_t *values, uint32_t width,
                                          uint8_t mask[RTK_MASK_BYTES])
{
    const __m512i largest = _mm512_set1_epi32((int)(uint32_t)(((uint64_t)1 << width) - 1));
    uint32_t count = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += 2 * WIDE_LANES) {
        const uint32_t low = _mm512_cmpgt_epu32_mask(_mm512_loadu_si512(values + row), largest);
        const uint32_t high =
            _mm512_cmpgt_epu32_mask(_mm512_loadu_si512(values + row + WIDE_LANES), largest);
        const uint32_t bits = low | high << WIDE_LANES;
        memcpy(mask + row / 8, &bits, sizeof bits);
        count += (uint32_t)_mm_popcnt_u32(bits);
    }
    return count;
}

#endif
