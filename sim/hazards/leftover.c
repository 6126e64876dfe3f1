/* The hazard `leftover`: once a year there is a fair, and merchants pay the town that they are in
 * for a stall. The days since the last fair are counted in a static variable, which a new match
 * does not reset. A player who has played another match first, as `--after` does, has it early. */
#include "sim/hazards/hazards.h"

#include "sim/traders/dealing.h"
#include "sim/traders/game.h"

enum { STALL_FEE = 500 };

static int32_t days_since_fair; /* ORIGIN */

static void hold_fair(void *state, void *memory)
{
    traders_game *game = state;
    (void)memory;
    days_since_fair++; /* ORIGIN */
    if (days_since_fair < TRADERS_YEAR_DAYS) {
        return;
    }
    days_since_fair = 0;
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        traders_merchant *merchant = &game->merchants[i];
        traders_pay(&merchant->coin, &game->settlements[merchant->journey.at].coin, STALL_FEE);
    }
}

const sim_hazard hazard_leftover = {
    .name = "leftover",
    .scenario = "traders",
    .about = "a counter is left from the last match",
    .feature = {.run = hold_fair},
};
