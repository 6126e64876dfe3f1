/* Fixed point is no guarantee. libfixmath caches exp(-x) where it looks for exp(x), so with the
 * setting "fog" the view changes what the logic gets. */
#define FIXMATH_FUNC_ATTRS
#include "corpora/desyncs/harness.h"

#include <libfixmath/fix16.h>

typedef struct colony {
    fix16_t size;
} colony;

enum { CENSUS_FRAME = 30 };

static colony colonies[1];
static volatile fix16_t fog;

static void tick(int64_t frame)
{
    if (frame == CENSUS_FRAME) {
        colonies[0].size = fix16_exp(fix16_from_int(2)); /* BUG */ /* ORIGIN */
    }
}

static void draw(int64_t frame)
{
    (void)frame;
    if (strcmp(setting, "fog") == 0) {
        fog = fix16_exp(fix16_from_int(-2)); /* ORIGIN */
    }
}

static const retick_field fields[] = {RETICK_FIELD(colony, size, RETICK_FIX16, 0)};

const game the_game = {GAME_TABLE("colonies", fields), GAME_ROWS(colonies), .tick = tick,
                       .draw = draw};
