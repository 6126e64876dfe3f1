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
RTK_AVX2 static inline __m256i multiply_low(__m256i left, __m256i left_high, __m256i right)
{
    const __m256i cross = _mm256_add_epi64(_mm256_mul_epu32(left_high, right),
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

RTK_AVX2 static inline __m256i key_first_half(__m256i first)
{
    return _mm256_xor_si256(first, _mm256_set1_epi64x(rtk_pair_key(RTK_PAIR_FIRST_KEY)));
}

RTK_AVX2 static inline __m256i reverse_bytes(__m256i lanes)
{
    return _mm256_shuffle_epi8(lanes, _mm256_setr_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f,
                                                         0x0001020304050607, 0x08090a0b0c0d0e0f));
}

RTK_AVX2 static inline __m256i start_pairs(__m256i first, pair_half second)
{
    const __m256i keyed = key_first_half(first);
    return _mm256_add_epi64(_mm256_add_epi64(reverse_bytes(keyed), second.added),
                            multiply_fold(keyed, second.keyed, second.high));
}

/* The first shift is too long to change the high word. */
RTK_AVX2 static inline __m256i finish_pairs(__m256i started)
{
    const __m256i mixed =
        multiply_low(_mm256_xor_si256(started, _mm256_srli_epi64(started, RTK_PAIR_SHIFT)),
                     high_words(started), _mm256_set1_epi64x(RTK_PAIR_FACTOR));
    return _mm256_xor_si256(mixed, high_words(mixed));
}

RTK_AVX2 static inline __m256i widen_words(const uint32_t *words)
{
    return _mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)words));
}

RTK_AVX2 static inline __m256i load_values(const rtk_term *term, size_t row)
{
    const __m256i low = widen_words(term->low + row);
    return term->high != NULL
               ? _mm256_or_si256(low, _mm256_slli_epi64(widen_words(term->high + row), 32))
               : low;
}

/* A hash is one long chain of dependent steps. Each is started in one loop and finished in another,
 * so that the processor has several under way at once. */
RTK_AVX2 void rtk_avx2_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count, uint64_t *keys)
{
    const rtk_term local = *term;
    const size_t whole = count - count % PAIR_LANES;
    const __m256i signs = _mm256_set1_epi64x((int64_t)sign);
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        const __m256i values =
            _mm256_sub_epi64(_mm256_xor_si256(load_values(&local, row), signs), signs);
        rtk_store_lanes(keys + row, start_pairs(rtk_load_lanes(keys + row), prepare_half(values)));
    }
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        rtk_store_lanes(keys + row, finish_pairs(rtk_load_lanes(keys + row)));
    }
    for (uint32_t row = (uint32_t)whole; row < count; row++) {
        rtk_mix_key(&local, sign, row, keys);
    }
}

/* Every 32-bit value has the same high word once it is keyed. So what that word adds to the hash of
 * a row's key and value is worked out once, for all such fields. */
typedef struct key_part {
    __m256i keyed;
    __m256i high;
    __m256i middle; /* the product with that word: its low word, and the rest */
    __m256i upper;
    __m256i added;
} key_part;

RTK_AVX2 static inline key_part prepare_key(__m256i key)
{
    const pair_half none = prepare_half(_mm256_setzero_si256());
    const __m256i keyed = key_first_half(key);
    const __m256i lowest = _mm256_mul_epu32(keyed, none.high);
    return (key_part){
        keyed, high_words(keyed), _mm256_blend_epi32(lowest, _mm256_setzero_si256(), HIGH_WORDS),
        _mm256_add_epi64(_mm256_mul_epu32(high_words(keyed), none.high), high_words(lowest)),
        reverse_bytes(keyed)};
}

/* start_pairs, for a second half that was a 32-bit value. */
RTK_AVX2 static inline __m256i start_narrow_pairs(const key_part *first, pair_half second)
{
    const __m256i lowest = _mm256_mul_epu32(first->keyed, second.keyed);
    const __m256i inner = _mm256_add_epi64(
        _mm256_add_epi64(_mm256_mul_epu32(first->high, second.keyed), first->middle),
        high_words(lowest));
    const __m256i folded =
        _mm256_xor_si256(_mm256_blend_epi32(lowest, _mm256_slli_epi64(inner, 32), HIGH_WORDS),
                         _mm256_add_epi64(first->upper, high_words(inner)));
    return _mm256_add_epi64(_mm256_add_epi64(first->added, second.added), folded);
}

RTK_AVX2 static inline void start_row(rtk_row_hashes *hashes, size_t row, pair_half second,
                                      __m256i weighed)
{
    rtk_store_lanes(hashes->weighed + row,
                    _mm256_add_epi64(rtk_load_lanes(hashes->weighed + row), weighed));
    rtk_store_lanes(hashes->chains + row,
                    start_pairs(rtk_load_lanes(hashes->chains + row), second));
}

RTK_AVX2 static inline void start_narrow_field(rtk_term term, size_t whole, const key_part *keys,
                                               rtk_row_hashes *hashes, __m256i *started)
{
    const __m256i factor = _mm256_set1_epi64x(term.factor);
    const __m256i high = prepare_half(_mm256_setzero_si256()).high;
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        const __m256i values = widen_words(term.low + row);
        pair_half second = prepare_half(values);
        second.high = high;
        start_row(hashes, row, second, _mm256_mul_epu32(values, factor));
        started[row / PAIR_LANES] = start_narrow_pairs(&keys[row / PAIR_LANES], second);
    }
}

RTK_AVX2 static inline void start_wide_field(rtk_term term, size_t whole, rtk_row_hashes *hashes,
                                             __m256i *started)
{
    const __m256i factor = _mm256_set1_epi64x(term.factor);
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        const __m256i low = widen_words(term.low + row);
        const __m256i high = widen_words(term.high + row);
        const pair_half second = prepare_half(_mm256_or_si256(low, _mm256_slli_epi64(high, 32)));
        start_row(hashes, row, second,
                  _mm256_add_epi64(_mm256_mul_epu32(_mm256_xor_si256(low, high), factor),
                                   _mm256_slli_epi64(_mm256_mul_epu32(high, factor), 32)));
        started[row / PAIR_LANES] = start_pairs(rtk_load_lanes(hashes->keys + row), second);
    }
}

RTK_AVX2 void rtk_avx2_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                  uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums)
{
    const size_t whole = count - count % PAIR_LANES;
    key_part keys[RTK_TILE_ROWS / PAIR_LANES];
    __m256i started[RTK_TILE_ROWS / PAIR_LANES];
    for (size_t row = 0; row < whole; row += PAIR_LANES) {
        keys[row / PAIR_LANES] = prepare_key(rtk_load_lanes(hashes->keys + row));
    }
    for (uint32_t i = 0; i < term_count; i++) {
        const rtk_term term = terms[i];
        if (term.high == NULL) {
            start_narrow_field(term, whole, keys, hashes, started);
        } else {
            start_wide_field(term, whole, hashes, started);
        }
        const size_t step = PAIR_LANES * (term.high == NULL ? sizeof(uint32_t) : sizeof(uint64_t));
        __m256i lanes = _mm256_setzero_si256();
        for (size_t row = 0; row < whole; row += PAIR_LANES, ahead += step) {
            rtk_prefetch(ahead);
            rtk_store_lanes(hashes->chains + row,
                            finish_pairs(rtk_load_lanes(hashes->chains + row)));
            lanes = _mm256_add_epi64(lanes, finish_pairs(started[row / PAIR_LANES]));
        }
        sums[i] = rtk_sum_lanes(lanes);
        for (uint32_t row = (uint32_t)whole; row < count; row++) {
            sums[i] += rtk_mix_row(&term, row, hashes);
        }
    }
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
        sums = _mm256_add_epi64(sums, multiply_low(weights, high_words(weights),
                                                   rtk_load_lanes(hashes->weighed + row)));
    }
    uint64_t sum = rtk_sum_lanes(sums);
    for (uint32_t row = (uint32_t)whole; row < count; row++) {
        sum += rtk_weigh_row(seed, row, hashes);
    }
    return sum;
}

#endif
