/* Counting bits, with any compiler. */
#ifndef RTK_BITS_H
#define RTK_BITS_H

#include <stdint.h>

static inline uint32_t rtk_bit_length(uint32_t value)
{
#if defined(__GNUC__) && !defined(__TINYC__)
    return value != 0 ? 32 - (uint32_t)__builtin_clz(value) : 0;
#else
    uint32_t length = 0;
    for (; value != 0; value >>= 1) {
        length++;
    }
    return length;
#endif
}

/* The index of the lowest set bit, of which there must be one. */
static inline uint32_t rtk_lowest_bit(uint64_t bits)
{
#if defined(__GNUC__) && !defined(__TINYC__)
    return (uint32_t)__builtin_ctzll(bits);
#else
    /* Multiplying by a de Bruijn sequence leaves a different top six bits for each power of 2. */
    static const uint8_t index_of[64] = {
        0,  1,  2,  7,  3,  13, 8,  19, 4,  25, 14, 28, 9,  34, 20, 40, 5,  17, 26, 38, 15, 46,
        29, 48, 10, 31, 35, 54, 21, 50, 41, 57, 63, 6,  12, 18, 24, 27, 33, 39, 16, 37, 45, 47,
        30, 53, 49, 56, 62, 11, 23, 32, 36, 44, 52, 55, 61, 22, 43, 51, 60, 42, 59, 58};
    return index_of[(bits & (0 - bits)) * UINT64_C(0x0218a392cd3d5dbf) >> 58];
#endif
}

static inline uint32_t rtk_count_bits(uint64_t bits)
{
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1) {
        count++;
    }
    return count;
}

#endif
