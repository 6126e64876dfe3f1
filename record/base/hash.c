#include "record/base/hash.h"

uint64_t rtk_hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(size > 0 ? bytes : "", size);
}
