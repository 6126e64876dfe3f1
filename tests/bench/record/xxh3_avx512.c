/* The hashing baseline for AVX-512, where the recorder uses that too. */
#include "tests/bench/record/workloads.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define XXH_VECTOR 3
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f"))), apply_to = function)
#else
#pragma GCC target("avx512f")
#endif
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t baseline_xxh3_avx512(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

#if defined(__x86_64__) && defined(__clang__)
#pragma clang attribute pop
#endif
