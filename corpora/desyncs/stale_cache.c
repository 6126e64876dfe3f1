/* A train's speed is cached, and coupling a wagon forgets to clear the cache. Loading does clear
 * it, so a peer that joins later runs the train slower than those who were there. */
#include "corpora/desyncs/harness.h"

typedef struct train {
    int32_t wagons;
    int32_t position;
} train;

enum { POWER = 600, COUPLING_FRAME = 19 };

static train trains[] = {{.wagons = 2}};
static int32_t cached_speed;

static int32_t speed_of(const train *which)
{
    if (cached_speed == 0) { /* ORIGIN */
        cached_speed = POWER / which->wagons;
    }
    return cached_speed;
}

static void tick(int64_t frame)
{
    trains[0].position += speed_of(&trains[0]); /* BUG */
    if (frame == COUPLING_FRAME) {
        trains[0].wagons++; /* ORIGIN */
    }
}

static void save(void)
{
    retick_save_bytes(recorder, trains, sizeof trains);
}

static bool load(const void *bytes, size_t size)
{
    if (size != sizeof trains) {
        return false;
    }
    memcpy(trains, bytes, size);
    cached_speed = 0;
    return trains[0].wagons > 0;
}

static const retick_field fields[] = {
    RETICK_FIELD(train, wagons, RETICK_I32, 0),
    RETICK_FIELD(train, position, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("trains", fields), GAME_ROWS(trains), .tick = tick, .save = save,
                       .load = load};
