/* The hash functions that docs/format.md names, with xxHash inlined. */
#ifndef RTK_HASH_H
#define RTK_HASH_H

#include "record/base/bytes.h"

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

/* XXH3, 64 bits, no seed. */
uint64_t rtk_hash_bytes(const void *bytes, size_t size);

/* The same, of two runs of bytes as one. It needs no memory but the stack. */
uint64_t rtk_hash_joined(rtk_span first, rtk_span second);

/* XXH3 of two little-endian numbers. */
static inline uint64_t rtk_hash_pair(uint64_t first, uint64_t second)
{
    uint8_t bytes[16];
    if (rtk_little_endian()) {
        memcpy(bytes, &first, 8);
        memcpy(bytes + 8, &second, 8);
    } else {
        rtk_store64(bytes, first);
        rtk_store64(bytes + 8, second);
    }
    return XXH3_64bits(bytes, sizeof bytes);
}

/* The inverse of an odd number, modulo 2^64, by Newton's iteration. */
static inline uint64_t rtk_inverse(uint64_t odd)
{
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

#endif
