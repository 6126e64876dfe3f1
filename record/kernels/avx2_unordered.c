/* The kernels of unordered tables, for AVX2. Each value is hashed twice with rtk_hash_pair, four
 * rows at a time. AVX2 multiplies only 32 bits by 32, so the wider products are made of parts. */
#include "record/kernels/x86.h"

#if RTK_X86_KERNELS

enum { PAIR_LANES = 4, HIGH_WORDS = 0xaa };

RTK_AVX2 static inline __m256i high_words(__m256i lanes)
{
    return _mm256_srli_epi64(lanes, 32);
}

/* The low 64 bits of each product. */
RTK_AVX2 static inline __m256i multiply_low(__m256i left, __m256i right)
{
    const __m256i cross = _mm256_add_epi64(_mm256_mul_epu32(high_words(left), right),
                                           _mm256_mul_epu32(left, high_words(right)));
    return _mm256_add_epi64(_mm256_mul_epu32(left, right), _mm256_slli_epi64(cross, 32));
}

/* The XOR of the two halves of each 128-bit product. A product of two words has room for two more
 * words, so no sum here carries. */
RTK_AVX2 static inline __m256i multiply_fold(__m256i left, __m256i right, __m256i right_high)
{
    const __m256i left_high = high_words(left);
    const __m256i lowest = _mm256_mul_epu32(left, right);
    const __m256i inner = _mm256_add_epi64(_mm256_mul_epu32(left_high, right), high_words(lowest));
    const __m256i outer =
        _mm256_add_epi64(_mm256_mul_epu32(left, right_high),
                         _mm256_blend_epi32(inner, _mm256_setzero_si256(), HIGH_WORDS));
    const __m256i high = _mm256_add_epi64(
        _mm256_add_epi64(_mm256_mul_epu32(left_high, right_high), high_words(inner)),
        high_words(outer));
    return _mm256_xor_si256(_mm256_blend_epi32(lowest, _mm256_slli_epi64(outer, 32), HIGH_WORDS),
                            high);
}

/* A pair's second half, with what two hashes of it can share. */
typedef struct pair_half {
    __m256i keyed;
    __m256i high;
    __m256i added;
} pair_half;

RTK_AVX2 static inline pair_half prepare_half(__m256i second)
{
    const __m256i keyed =
        _mm256_xor_si256(second, _mm256_set1_epi64x(rtk_pair_key(RTK_PAIR_SECOND_KEY)));
    return (pair_half){keyed, high_words(keyed),
                       _mm256_add_epi64(keyed, _mm256_set1_epi64x(RTK_PAIR_BYTES))};
}

RTK_AVX2 static inline __m256i start_pairs(__m256i first, pair_half second)
{
    const __m256i reversed = _mm256_setr_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f,
                                                0x0001020304050607, 0x08090a0b0c0d0e0f);
    const __m256i keyed =
        _mm256_xor_si256(first, _mm256_set1_epi64x(rtk_pair_key(RTK_PAIR_FIRST_KEY)));
    return _mm256_add_epi64(_mm256_add_epi64(_mm256_shuffle_epi8(keyed, reversed), second.added),
                            multiply_fold(keyed, second.keyed, second.high));
}

RTK_AVX2 static inline __m256i finish_pairs(__m256i started)
{
    const __m256i mixed =
        multiply_low(_mm256_xor_si256(started, _mm256_srli_epi64(started, RTK_PAIR_SHIFT)),
                     _mm256_set1_epi64x(RTK_PAIR_FACTOR));
    return _mm256_xor_si256(mixed, high_words(mixed));
}

RTK_AVX2 static inline __m256i widen_words(const uint32_t *words)
{
    return _mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)words));
}

/* A hash is one long chain of dependent steps. Each is started in one loop and finished in another,
 * so that the processor has several under way at once. */
RTK_AVX2 uint64_t rtk_avx2_mix_field(const rtk_term *term, uint32_t count, rtk_row_hashes *hashes)
{
    const rtk_term local = *term;
    const size_t whole = count - count % PAIR_LANES;
    const __m256i factor = _mm256_set1_epi64x(local.factor);
    __m256i started[RTK_TILE_ROWS / PAIR_LANES];
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        __m256i bits = widen_words(local.low + row);
        __m256i weighed = _mm256_mul_epu32(bits, factor);
        if (local.high != NULL) {
            const __m256i high = widen_words(local.high + row);
            weighed = _mm256_add_epi64(_mm256_mul_epu32(_mm256_xor_si256(bits, high), factor),
                                       _mm256_slli_epi64(_mm256_mul_epu32(high, factor), 32));
            bits = _mm256_or_si256(bits, _mm256_slli_epi64(high, 32));
        }
        const pair_half second = prepare_half(bits);
        rtk_store_lanes(hashes->weighed + row,
                        _mm256_add_epi64(rtk_load_lanes(hashes->weighed + row), weighed));
        rtk_store_lanes(hashes->chains + row,
                        start_pairs(rtk_load_lanes(hashes->chains + row), second));
        started[row / PAIR_LANES] = start_pairs(rtk_load_lanes(hashes->keys + row), second);
    }
    __m256i sums = _mm256_setzero_si256();
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        rtk_store_lanes(hashes->chains + row, finish_pairs(rtk_load_lanes(hashes->chains + row)));
        sums = _mm256_add_epi64(sums, finish_pairs(started[row / PAIR_LANES]));
    }
    uint64_t sum = rtk_sum_lanes(sums);
    for (uint32_t row = (uint32_t)whole; row < count; row++) {
        sum += rtk_mix_row(&local, row, hashes);
    }
    return sum;
}

RTK_AVX2 uint64_t rtk_avx2_weigh_by_keys(uint64_t seed, uint32_t count,
                                         const rtk_row_hashes *hashes)
{
    const size_t whole = count - count % PAIR_LANES;
    __m256i started[RTK_TILE_ROWS / PAIR_LANES];
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        started[row / PAIR_LANES] = start_pairs(_mm256_set1_epi64x((int64_t)seed),
                                                prepare_half(rtk_load_lanes(hashes->keys + row)));
    }
    __m256i sums = _mm256_setzero_si256();
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        const __m256i weights =
            _mm256_or_si256(finish_pairs(started[row / PAIR_LANES]), _mm256_set1_epi64x(1));
        sums = _mm256_add_epi64(sums, multiply_low(weights, rtk_load_lanes(hashes->weighed + row)));
    }
    uint64_t sum = rtk_sum_lanes(sums);
    for (uint32_t row = (uint32_t)whole; row < count; row++) {
        sum += rtk_weigh_row(seed, row, hashes);
    }
    return sum;
}

#endif
