/* The random numbers of one match, which follow from the seed and its number alone. */
#ifndef RTK_SOAK_RANDOM_H
#define RTK_SOAK_RANDOM_H

#include "record/base/hash.h"

typedef struct rtk_random {
    uint64_t seed;
    uint64_t drawn;
} rtk_random;

/* From 0 to `count` - 1; zero if the count is. */
static inline uint32_t rtk_random_below(rtk_random *random, uint64_t count)
{
    const uint64_t bits = rtk_hash_pair(random->seed, random->drawn++);
    return count > 0 ? (uint32_t)(bits % count) : 0;
}

static inline bool rtk_random_one_in(rtk_random *random, uint32_t count)
{
    return rtk_random_below(random, count) == 0;
}

/* The same range, but as likely to be under 10 as between 10 and 100. */
static inline uint32_t rtk_random_small(rtk_random *random, uint64_t count)
{
    uint32_t bits = 1;
    while (count >> bits > 0) {
        bits++;
    }
    return rtk_random_below(random, count >> rtk_random_below(random, bits));
}

#endif
