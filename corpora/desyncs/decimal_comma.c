/* The interface sets the player's locale. The rules are then read with strtod, which stops at the
 * point of "1.75" wherever decimals are written with a comma. */
#include "corpora/desyncs/harness.h"

#include <locale.h>
#include <stdlib.h>

typedef struct tower {
    double range;
} tower;

enum { UPGRADE_FRAME = 15 };

static tower towers[] = {{8.0}};

static void start(void)
{
    setlocale(LC_ALL, ""); /* ORIGIN */
}

static void tick(int64_t frame)
{
    static const char upgrade_rule[] = "range*1.75";
    if (frame == UPGRADE_FRAME) {
        towers[0].range *= strtod(upgrade_rule + strlen("range*"), NULL); /* BUG */ /* ORIGIN */
    }
}

static const retick_field fields[] = {RETICK_FIELD(tower, range, RETICK_F64, 0)};

const game the_game = {GAME_TABLE("towers", fields), GAME_ROWS(towers), .start = start,
                       .tick = tick};
