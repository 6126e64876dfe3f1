/* A cache that is neither saved nor cleared by a load. But it is keyed by all that its value
 * depends on, so a hit and a miss give the same toll. */
#include "corpora/desyncs/harness.h"

typedef struct bridge {
    int32_t traffic;
    int32_t takings;
} bridge;

enum { CACHE_SLOTS = 4 };

static bridge bridges[2];
static struct {
    int32_t traffic;
    int32_t toll;
} cache[CACHE_SLOTS];

static int32_t toll_for(int32_t traffic)
{
    const uint32_t slot = (uint32_t)traffic % CACHE_SLOTS;
    if (cache[slot].traffic != traffic) {
        cache[slot].traffic = traffic;
        cache[slot].toll = traffic * traffic / 3;
    }
    return cache[slot].toll;
}

static void tick(int64_t frame)
{
    bridge *busy = &bridges[frame % 2];
    busy->takings += toll_for(busy->traffic);
    busy->traffic = roll(9);
}

static void save(void)
{
    retick_save_bytes(recorder, bridges, sizeof bridges);
}

static bool load(const void *bytes, size_t size)
{
    if (size != sizeof bridges) {
        return false;
    }
    memcpy(bridges, bytes, size);
    return true;
}

static const retick_field fields[] = {
    RETICK_FIELD(bridge, traffic, RETICK_I32, 0),
    RETICK_FIELD(bridge, takings, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("bridges", fields), GAME_ROWS(bridges), .tick = tick,
                       .save = save, .load = load};
