/* The kernels for x86-64, and what their files share. kernels.h has their contracts. */
#ifndef RTK_X86_H
#define RTK_X86_H

#include "record/kernels/kernels.h"

#if (defined(__x86_64__) && defined(__GNUC__) && !defined(__TINYC__)) ||                           \
    (defined(_M_X64) && !defined(_M_ARM64EC))
#define RTK_X86_KERNELS 1
#else
#define RTK_X86_KERNELS 0
#endif

#if RTK_X86_KERNELS

#include <immintrin.h>

/* In MSVC mode, older clangs leave out of immintrin.h what the command line does not enable. Each
 * of these needs those before it. */
#if defined(_MSC_VER) && defined(__clang__)
/* clang-format off */
#include <pmmintrin.h>
#include <tmmintrin.h>
#include <smmintrin.h>
#include <popcntintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
/* clang-format on */
#endif

/* gcc for Windows aligns the stack to 16 bytes, but moves wider vectors to it as if they were
 * aligned (its bug 54412). So each aligned move is assembled as the unaligned one. */
#if defined(__MINGW32__) && !defined(__clang__)
__asm__(".ifndef .Lunaligned_moves\n"
        ".set .Lunaligned_moves, 1\n"
        ".macro vmovaps operands:vararg; vmovups \\operands; .endm\n"
        ".macro vmovapd operands:vararg; vmovupd \\operands; .endm\n"
        ".macro vmovdqa operands:vararg; vmovdqu \\operands; .endm\n"
        ".macro vmovdqa32 operands:vararg; vmovdqu32 \\operands; .endm\n"
        ".macro vmovdqa64 operands:vararg; vmovdqu64 \\operands; .endm\n"
        ".endif");
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define RTK_AVX2
#define RTK_AVX512
#else
#define RTK_AVX2 __attribute__((target("avx2,popcnt")))
#define RTK_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,popcnt")))
#endif

RTK_AVX2 void rtk_avx2_transpose(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                                 uint32_t *const columns[RTK_LANES]);
RTK_AVX2 void rtk_avx2_measure_strings(const uint8_t *rows, size_t stride, uint32_t count,
                                       uint32_t size, uint32_t *lengths);
RTK_AVX2 size_t rtk_avx2_find_difference(const uint8_t *left, const uint8_t *right,
                                         const uint8_t *mask, size_t size);
RTK_AVX2 uint64_t rtk_avx2_hash_bytes(const void *bytes, size_t size);
RTK_AVX2 void rtk_avx2_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count,
                                uint64_t *keys);
RTK_AVX2 void rtk_avx2_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                  uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums);
RTK_AVX2 uint64_t rtk_avx2_weigh_by_keys(uint64_t seed, uint32_t count,
                                         const rtk_row_hashes *hashes);
RTK_AVX2 void rtk_avx2_hash_columns(const uint32_t *const *columns, uint32_t column_count,
                                    uint32_t count, uintptr_t ahead, uint64_t *hashes);
RTK_AVX2 void rtk_avx2_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                              const rtk_row_weights *weights, uint64_t sums[3]);
RTK_AVX2 void rtk_avx2_mark_changed(const uint32_t *left, const uint32_t *right,
                                    uint32_t word_count, uint8_t mask[RTK_MASK_BYTES]);
RTK_AVX2 uint32_t rtk_avx2_residuals(const rtk_predictor *predictor, const uint32_t *column,
                                     const uint32_t *base, const uint32_t *source, uint32_t count,
                                     size_t ahead, uint32_t *residuals);
RTK_AVX2 uint32_t rtk_avx2_mark_wider(const uint32_t *values, uint32_t width,
                                      uint8_t mask[RTK_MASK_BYTES]);
RTK_AVX2 void rtk_avx2_pack(const uint32_t *values, uint32_t width, uint8_t *out);
RTK_AVX2 void rtk_avx2_unpack(const uint8_t *packed, uint32_t width, uint32_t *values);
RTK_AVX2 void rtk_avx2_restore(const rtk_predictor *predictor, const uint32_t *residuals,
                               const uint32_t *source, uint32_t count, uint32_t *column);

RTK_AVX512 void rtk_avx512_transpose(const uint8_t *rows, size_t stride, uint32_t count,
                                     uint32_t lanes, uint32_t *const columns[RTK_LANES]);
RTK_AVX512 void rtk_avx512_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count,
                                    uint64_t *keys);
RTK_AVX512 void rtk_avx512_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                      uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums);
RTK_AVX512 uint64_t rtk_avx512_weigh_by_keys(uint64_t seed, uint32_t count,
                                             const rtk_row_hashes *hashes);
RTK_AVX512 void rtk_avx512_hash_columns(const uint32_t *const *columns, uint32_t column_count,
                                        uint32_t count, uintptr_t ahead, uint64_t *hashes);
RTK_AVX512 void rtk_avx512_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                                  const rtk_row_weights *weights, uint64_t sums[3]);
RTK_AVX512 uint32_t rtk_avx512_mark_wider(const uint32_t *values, uint32_t width,
                                          uint8_t mask[RTK_MASK_BYTES]);

RTK_AVX2 static inline __m256i rtk_load_lanes(const void *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

RTK_AVX2 static inline void rtk_store_lanes(void *at, __m256i lanes)
{
    _mm256_storeu_si256((__m256i *)at, lanes);
}

/* Any address will do: a prefetch never faults. */
RTK_AVX2 static inline void rtk_prefetch(uintptr_t address)
{
    _mm_prefetch((const char *)address, _MM_HINT_T1);
}

RTK_AVX2 static inline uint64_t rtk_sum_lanes(__m256i lanes)
{
    uint64_t each[4];
    rtk_store_lanes(each, lanes);
    return each[0] + each[1] + each[2] + each[3];
}

/* XXH3 is spelled out here because xxHash picks its vector width at compile time. Long input is
 * blocks of sixteen stripes, scrambled after each, and a last stripe with its own key. So a whole
 * column, 1,024 bytes, is fifteen stripes and the last, with no scrambling. */
enum {
    RTK_XXH3_LONGEST_SHORT = 240,
    RTK_XXH3_STRIPE = 64,
    RTK_XXH3_STRIPES = 16,
    RTK_XXH3_KEY_STEP = 8,
    RTK_XXH3_LAST_KEY = 121,
    RTK_XXH3_SCRAMBLE_KEY = 128,
    RTK_XXH3_MERGE_KEY = 11
};

static inline uint64_t rtk_xxh3_merge(const uint64_t sums[8], size_t size)
{
    uint64_t keys[8];
    memcpy(keys, XXH3_kSecret + RTK_XXH3_MERGE_KEY, sizeof keys);
    return XXH3_avalanche((uint64_t)size * XXH_PRIME64_1 +
                          XXH3_mul128_fold64(sums[0] ^ keys[0], sums[1] ^ keys[1]) +
                          XXH3_mul128_fold64(sums[2] ^ keys[2], sums[3] ^ keys[3]) +
                          XXH3_mul128_fold64(sums[4] ^ keys[4], sums[5] ^ keys[5]) +
                          XXH3_mul128_fold64(sums[6] ^ keys[6], sums[7] ^ keys[7]));
}

/* XXH3 of sixteen bytes, rtk_hash_pair, XORs a key into each half. It adds the length, the first
 * half with its bytes reversed, the second half, and the XOR of the two halves of their product.
 * Then it shifts, multiplies and shifts. */
enum {
    RTK_PAIR_BYTES = 16,
    RTK_PAIR_FIRST_KEY = 24,
    RTK_PAIR_SECOND_KEY = 40,
    RTK_PAIR_SHIFT = 37
};
#define RTK_PAIR_FACTOR INT64_C(0x165667919e3779f9)

static inline int64_t rtk_pair_key(size_t offset)
{
    int64_t halves[2];
    memcpy(halves, XXH3_kSecret + offset, sizeof halves);
    return halves[0] ^ halves[1];
}

#endif
#endif
