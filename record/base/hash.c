#include "record/base/hash.h"

uint64_t rtk_hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(size > 0 ? bytes : "", size);
}

uint64_t rtk_hash_joined(rtk_span first, rtk_span second)
{
    XXH3_state_t state;
    memset(&state, 0, sizeof state);
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, first.data, first.size);
    XXH3_64bits_update(&state, second.data, second.size);
    return XXH3_64bits_digest(&state);
}
