#include "bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LARGEST_ALLOCATION = 1 << 30 };

void refuse(const char *verdict, const char *reason)
{
    printf("%s: %s\n", verdict, reason);
    exit(2);
}

void *allocate(uint64_t count, size_t size)
{
    require(count <= LARGEST_ALLOCATION / size, "a count is too large");
    void *block = calloc((size_t)count + 1, size);
    if (!block) {
        refuse("trouble", "out of memory");
    }
    return block;
}

cursor take(cursor *from, uint64_t size)
{
    require(size <= from->left, "a record runs past its end");
    const cursor taken = {from->at, (size_t)size};
    from->at += size;
    from->left -= (size_t)size;
    return taken;
}

uint64_t take_fixed(cursor *from, size_t size)
{
    const cursor bytes = take(from, size);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint64_t)bytes.at[i] << (8 * i);
    }
    return value;
}

uint64_t take_varint(cursor *from)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = take_fixed(from, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    refuse("damaged", "a varint is too long");
}

int64_t take_signed(cursor *from)
{
    const uint64_t zigzag = take_varint(from);
    return (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

cursor take_span(cursor *from)
{
    return take(from, take_varint(from));
}

const char *take_text(cursor *from)
{
    const uint8_t *end = from->left ? memchr(from->at, 0, from->left) : NULL;
    require(end != NULL, "a text has no end");
    return (const char *)take(from, (uint64_t)(end - from->at) + 1).at;
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

uint64_t hash_pair(uint64_t a, uint64_t b)
{
    uint8_t bytes[16];
    for (size_t i = 0; i < 8; i++) {
        bytes[i] = (uint8_t)(a >> (8 * i));
        bytes[8 + i] = (uint8_t)(b >> (8 * i));
    }
    return hash_bytes(bytes, sizeof bytes);
}
