/* A blast scatters crates by two draws, which are arguments of one call. On x86-64, gcc evaluates
 * them from the right and clang from the left. */
#include "corpora/desyncs/harness.h"

typedef struct crate {
    uint16_t id;
    int32_t x;
    int32_t y;
} crate;

enum { BLAST_FRAME = 7, REACH = 1000 };

static crate crates[] = {{1, 100, 5000}, {2, 300, 7000}};

static void shove(crate *target, int32_t east, int32_t north)
{
    target->x += east;
    target->y += north;
}

static void tick(int64_t frame)
{
    if (frame == BLAST_FRAME) {
        shove(&crates[1], roll(REACH), roll(REACH)); /* BUG */ /* ORIGIN */
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(crate, id, RETICK_U16, RETICK_KEY),
    RETICK_FIELD(crate, x, RETICK_I32, 0),
    RETICK_FIELD(crate, y, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("crates", fields), GAME_ROWS(crates), .tick = tick};
