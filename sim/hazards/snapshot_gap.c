/* The hazard `snapshot-gap`: the player runs up a toll for each day on the road, and pays it twice
 * a year. The toll came after the snapshot's format, and was never added to it. A loaded game
 * starts with a clean slate, and so pays less when the bill comes. */
#include "sim/hazards/hazards.h"

#include "sim/traders/dealing.h"
#include "sim/traders/game.h"

enum { TOLL_A_DAY = 12, BILLING_DAYS = TRADERS_YEAR_DAYS / 2 };

typedef struct toll_account {
    int64_t owed;
} toll_account;

static void charge_toll(void *state, void *memory)
{
    traders_game *game = state;
    toll_account *account = memory;
    traders_player *player = &game->player;
    if (player->journey.days_left > 0) {
        account->owed += TOLL_A_DAY;
    }
    if (game->chronicle.day % BILLING_DAYS == 0) {
        traders_pay(&player->coin, &game->settlements[player->journey.at].coin, account->owed);
        account->owed = 0;
    }
}

static void load_account(void *state, void *memory)
{
    toll_account *account = memory;
    (void)state;
    *account = (toll_account){0}; /* ORIGIN */
}

const sim_hazard hazard_snapshot_gap = {
    .name = "snapshot-gap",
    .scenario = "traders",
    .about = "a debt is left out of the snapshot",
    .feature = {.memory_size = sizeof(toll_account), .run = charge_toll, .load = load_account},
};
