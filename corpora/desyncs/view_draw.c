/* With the setting "sparks", the view places a spark on a damaged knight with the game's dice. */
#include "corpora/desyncs/harness.h"

typedef struct knight {
    int32_t health;
    int32_t stance;
} knight;

enum { FULL_HEALTH = 100, HIT_FRAME = 16, STANCES = 1000, SCREEN_WIDTH = 640 };

static knight knights[] = {{FULL_HEALTH, 0}, {FULL_HEALTH, 0}, {FULL_HEALTH, 0}};
static volatile int32_t spark_x;

static void tick(int64_t frame)
{
    for (size_t i = 0; i < RETICK_COUNT(knights); i++) {
        knights[i].stance = roll(STANCES);
    }
    if (frame == HIT_FRAME) {
        knights[2].health -= 30;
    }
}

static void draw(int64_t frame)
{
    (void)frame;
    if (strcmp(setting, "sparks") == 0 && knights[2].health < FULL_HEALTH) {
        spark_x = roll(SCREEN_WIDTH); /* BUG */ /* ORIGIN */
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(knight, health, RETICK_I32, 0),
    RETICK_FIELD(knight, stance, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("knights", fields), GAME_ROWS(knights), .tick = tick,
                       .draw = draw};
