/* The "Notation" section of docs/format.md: a bounds-checked cursor, and the two hash functions. */
#ifndef SECOND_BYTES_H
#define SECOND_BYTES_H

#include <stddef.h>
#include <stdint.h>

typedef struct cursor {
    const uint8_t *at;
    size_t left;
} cursor;

/* Prints "VERDICT: reason" on standard output and exits with 2. */
_Noreturn void refuse(const char *verdict, const char *reason);

/* Refuses the log as damaged unless `condition` holds. */
static inline void require(int condition, const char *reason)
{
    if (!condition) {
        refuse("damaged", reason);
    }
}

/* Zeroed memory for `count` items. */
void *allocate(uint64_t count, size_t size);

cursor take(cursor *from, uint64_t size);
uint64_t take_fixed(cursor *from, size_t size); /* u8 to u64 */
uint64_t take_varint(cursor *from);
int64_t take_signed(cursor *from);
cursor take_span(cursor *from);
const char *take_text(cursor *from);

uint64_t hash_bytes(const void *bytes, size_t size); /* H */
uint64_t hash_text(const char *text);
uint64_t hash_pair(uint64_t a, uint64_t b); /* P */

#endif
