/* Stands in for the compiler's header, so that the AVX-512 kernels run on a processor with AVX2.
 * SIMDe implements the intrinsics with SSE2 and plain C. */
#ifndef TESTS_PLATFORMS_IMMINTRIN_H
#define TESTS_PLATFORMS_IMMINTRIN_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define target(instructions) unused
#define __builtin_cpu_supports(instructions) __builtin_cpu_supports("avx2")

/* SIMDe 0.7 lacks these. Each is made of its two AVX2 halves, or of other intrinsics. */
#define _MM_PERM_BADC _MM_SHUFFLE(1, 0, 3, 2)
#define JOIN_HALVES(low, high) _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1)
#define _mm512_shuffle_epi32(lanes, order)                                                         \
    JOIN_HALVES(_mm256_shuffle_epi32(_mm512_castsi512_si256(lanes), order),                        \
                _mm256_shuffle_epi32(_mm512_extracti64x4_epi64(lanes, 1), order))
#define _mm512_cvtepu32_epi64(words)                                                               \
    JOIN_HALVES(_mm256_cvtepu32_epi64(_mm256_castsi256_si128(words)),                              \
                _mm256_cvtepu32_epi64(_mm256_extracti128_si256(words, 1)))
#define _mm512_cmpgt_epu32_mask(left, right) ((uint16_t)~_mm512_cmpge_epu32_mask(right, left))
#define _mm_popcnt_u32 __builtin_popcount

#endif
