/* A ball without spin bounces. 0 - 0 is +0, but a build with -fno-signed-zeros, which -ffast-math
 * implies, negates instead and gets -0. */
#include "corpora/desyncs/harness.h"

typedef struct ball {
    int32_t height;
    double spin;
} ball;

static ball balls[] = {{.height = 10, .spin = 0.0}, {.height = 25, .spin = 1.5}};

static void tick(int64_t frame)
{
    (void)frame;
    for (ball *each = balls; each < balls + RETICK_COUNT(balls); each++) {
        if (--each->height == 0) {
            each->spin = 0.0 - each->spin; /* BUG */ /* ORIGIN */
            each->height = 100;
        }
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(ball, height, RETICK_I32, 0),
    RETICK_FIELD(ball, spin, RETICK_F64, 0),
};

const game the_game = {GAME_TABLE("balls", fields), GAME_ROWS(balls), .tick = tick};
