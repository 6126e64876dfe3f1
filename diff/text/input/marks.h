/* Where the bytes that shape a table lie within 64 bytes of it: a bit for each byte. */
#ifndef RTK_TEXT_MARKS_H
#define RTK_TEXT_MARKS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum { RTK_MARKED_BYTES = 64 };

/* Defines the result. */
static inline uint64_t rtk_marks_plain(const uint8_t *bytes, uint8_t wanted)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < RTK_MARKED_BYTES; i++) {
        marks |= (uint64_t)(bytes[i] == wanted) << i;
    }
    return marks;
}

static inline uint64_t rtk_marks(const uint8_t *bytes, uint8_t wanted)
{
#if defined(__SSE2__)
    const __m128i pattern = _mm_set1_epi8((char)wanted);
    const __m128i *parts = (const __m128i *)(const void *)bytes;
    const uint64_t first =
        (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(parts), pattern));
    const uint64_t second =
        (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(parts + 1), pattern));
    const uint64_t third =
        (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(parts + 2), pattern));
    const uint64_t fourth =
        (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(parts + 3), pattern));
    return first | second << 16 | third << 32 | fourth << 48;
#else
    return rtk_marks_plain(bytes, wanted);
#endif
}

static inline uint32_t rtk_marks_count(uint64_t marks)
{
    marks -= marks >> 1 & 0x5555555555555555U;
    marks = (marks & 0x3333333333333333U) + (marks >> 2 & 0x3333333333333333U);
    return (uint32_t)(((marks + (marks >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

/* The place of the first mark, of which there must be one. */
static inline uint32_t rtk_marks_first(uint64_t marks)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(marks);
#else
    return rtk_marks_count(~marks & (marks - 1));
#endif
}

/* Marks each byte from an odd mark up to the next. */
static inline uint64_t rtk_marks_between(uint64_t marks)
{
    for (uint32_t shift = 1; shift < RTK_MARKED_BYTES; shift *= 2) {
        marks ^= marks << shift;
    }
    return marks;
}

#endif
