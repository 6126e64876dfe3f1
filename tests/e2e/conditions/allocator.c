/* An allocator that is linked into the game, as jemalloc or mimalloc may be. It never frees. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER = 16, POOL_BYTES = 64 << 20 };

static _Alignas(HEADER) char pool[POOL_BYTES];
static atomic_size_t used;

void *malloc(size_t size)
{
    char *block = pool + atomic_fetch_add(&used, HEADER + (size + HEADER - 1) / HEADER * HEADER);
    memcpy(block, &size, sizeof size);
    return block + HEADER;
}

void free(void *block)
{
    (void)block;
}

void *calloc(size_t count, size_t size)
{
    return realloc(NULL, count * size);
}

void *realloc(void *block, size_t size)
{
    size_t old_size = 0;
    void *larger = malloc(size);
    if (block != NULL) {
        memcpy(&old_size, (char *)block - HEADER, sizeof old_size);
        memcpy(larger, block, old_size < size ? old_size : size);
    }
    return larger;
}
