#include "tests/faults/heap.h"

#include <errno.h>
#include <stdlib.h>

/* The allocator behind this one: AddressSanitizer's if it is there, so that it still finds leaks.
 */
void *sanitized_malloc(size_t) __asm__("__interceptor_malloc") __attribute__((weak));
void *sanitized_calloc(size_t, size_t) __asm__("__interceptor_calloc") __attribute__((weak));
void *sanitized_realloc(void *, size_t) __asm__("__interceptor_realloc") __attribute__((weak));
void *plain_malloc(size_t) __asm__("__libc_malloc");
void *plain_calloc(size_t, size_t) __asm__("__libc_calloc");
void *plain_realloc(void *, size_t) __asm__("__libc_realloc");

/* The loader allocates before the sanitizers are ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

static _Atomic(int64_t) asked;
static _Atomic(int64_t) first_failure = INT64_MAX;
static _Atomic(int64_t) last_failure;

void heap_fail(int64_t nth, bool lasting)
{
    asked = 0;
    last_failure = lasting ? INT64_MAX : nth;
    first_failure = nth;
}

int64_t heap_recover(void)
{
    first_failure = INT64_MAX;
    return asked;
}

EARLY static bool refuses(void)
{
    const int64_t number = asked++;
    if (number < first_failure || number > last_failure) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
EARLY void *malloc(size_t size)
{
    return refuses() ? NULL : (sanitized_malloc ? sanitized_malloc : plain_malloc)(size);
}

EARLY void *calloc(size_t count, size_t size)
{
    return refuses() ? NULL : (sanitized_calloc ? sanitized_calloc : plain_calloc)(count, size);
}

EARLY void *realloc(void *block, size_t size)
{
    return refuses() ? NULL : (sanitized_realloc ? sanitized_realloc : plain_realloc)(block, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
