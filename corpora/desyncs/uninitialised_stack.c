/* A market fills in a price list for the goods that it has, and then reads one that it lacks. */
#include "corpora/desyncs/harness.h"

typedef struct trader {
    int64_t gold;
} trader;

enum { GOODS = 128, STOCKED = 3, SILK = 60, SILK_FRAME = 23 };

static trader traders[1];

/* Through a pointer, as a call into another file would be. */
static void list_prices(int32_t *prices)
{
    for (int32_t good = 0; good < STOCKED; good++) {
        prices[good] = 10 * (good + 1);
    }
}

static void (*volatile market)(int32_t *prices) = list_prices;

static void tick(int64_t frame)
{
    int32_t prices[GOODS]; /* ORIGIN */
    market(prices);
    traders[0].gold += prices[frame == SILK_FRAME ? SILK : frame % STOCKED]; /* BUG */ /* ORIGIN */
}

static const retick_field fields[] = {RETICK_FIELD(trader, gold, RETICK_I64, 0)};

const game the_game = {GAME_TABLE("traders", fields), GAME_ROWS(traders), .tick = tick};
