/* An allocator that is linked into the game, as jemalloc or mimalloc may be. It never frees. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER = 16, POOL_BYTES = 64 << 20 };

static _Alignas(HEADER) char pool[POOL_BYTES];
static atomic_size_t used;

void *malloc(size_t size)
{
    char *ptr = pool + atomic_fetch_add(&used, HEADER + (size + HEADER - 1) / HEADER * HEADER);
    memcpy(ptr, &size, sizeof size);
    return ptr + HEADER;
}

void free(void *ptr)
{
    (void)ptr;
}

void *calloc(size_t nmemb, size_t size)
{
    return realloc(NULL, nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    size_t old_size = 0;
    void *larger = malloc(size);
    if (ptr != NULL) {
        memcpy(&old_size, (char *)ptr - HEADER, sizeof old_size);
        memcpy(larger, ptr, old_size < size ? old_size : size);
    }
    return larger;
}
