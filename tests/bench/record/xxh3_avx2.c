/* The hashing baseline. On x86-64 it is built for AVX2, so that the comparison is fair. */
#include "tests/bench/record/workloads.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define XXH_VECTOR 2
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t baseline_xxh3(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

#if defined(__x86_64__) && defined(__clang__)
#pragma clang attribute pop
#endif
