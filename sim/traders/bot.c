/* Plays in the player's place: runs the errands in order, trades on the way, and listens at every
 * stop. It keeps nothing, and looks only at the player's row, the errands and the place at hand. */
#include "sim/traders/dealing.h"
#include "sim/traders/phases.h"

/* Prices are percentages of the going one; shares are one part in so many. */
enum { CHEAP = 75, DEAR = 105, STAKE_SHARE = 2, STOCK_SHARE = 8, APPETITE_SHARE = 8 };

static const traders_errand *next_errand(const traders_game *game)
{
    for (uint32_t i = 0; i < game->errand_count; i++) {
        if (!game->errands[i].done) {
            return &game->errands[i];
        }
    }
    return NULL;
}

static int32_t price_percent(const traders_game *game, uint32_t good)
{
    const traders_settlement *here = &game->settlements[game->player.journey.at];
    return here->price[good] * 100 / traders_going_price(game->player.quotes, good);
}

static traders_command dealing(traders_verb verb, uint32_t good, int64_t amount)
{
    return (traders_command){.verb = verb, .good = good, .amount = (int32_t)amount};
}

/* Sells what is dear, or anything when short of coin, but keeps what the errand needs. */
static size_t sell(const traders_game *game, const traders_errand *errand, bool short_of_coin,
                   traders_command *commands)
{
    const traders_player *player = &game->player;
    const traders_settlement *here = &game->settlements[player->journey.at];
    size_t count = 0;
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const int32_t kept = errand != NULL && errand->good == good ? errand->amount : 0;
        const int32_t spare = player->pack[good] - kept;
        if (spare > 0 && (short_of_coin || price_percent(game, good) >= DEAR)) {
            const int64_t appetite = 1 + here->wanted[good] / APPETITE_SHARE;
            commands[count++] = dealing(VERB_SELL, good, traders_least(spare, appetite));
        }
    }
    return count;
}

static size_t speculate(const traders_game *game, traders_command *commands)
{
    const traders_settlement *here = &game->settlements[game->player.journey.at];
    uint32_t cheapest = 0;
    for (uint32_t good = 1; good < GOOD_COUNT; good++) {
        cheapest = price_percent(game, good) < price_percent(game, cheapest) ? good : cheapest;
    }
    const int64_t affordable = game->player.coin / STAKE_SHARE / here->price[cheapest];
    const int64_t fits = traders_pack_room(&game->player) / 2 / traders_goods[cheapest].bulk;
    const int64_t lot =
        traders_least(traders_least(affordable, fits), here->stock[cheapest] / STOCK_SHARE);
    if (price_percent(game, cheapest) > CHEAP || lot == 0) {
        return 0;
    }
    commands[0] = dealing(VERB_BUY, cheapest, lot);
    return 1;
}

static uint32_t some_neighbour(const traders_game *game, uint32_t place)
{
    const uint32_t market = traders_market_of(game, place);
    const uint64_t luck = sim_hash(sim_seed_for(game->seed, "bot"), game->chronicle.day, 0);
    return market != place ? market : traders_some_neighbour(game, market, luck);
}

size_t traders_bot(const traders_game *game, traders_command *commands)
{
    const traders_player *player = &game->player;
    if (player->journey.days_left > 0) {
        return 0;
    }
    const uint32_t at = player->journey.at;
    const traders_errand *errand = next_errand(game);
    const int32_t lack = errand == NULL ? 0 : errand->amount - player->pack[errand->good];
    size_t count = 0;
    commands[count++] = (traders_command){.verb = VERB_LISTEN};
    const bool short_of_coin =
        lack > 0 && player->coin < (int64_t)lack * game->settlements[at].price[errand->good];
    count += sell(game, errand, short_of_coin, commands + count);
    if (lack > 0) {
        commands[count++] = dealing(VERB_BUY, errand->good, lack);
    } else {
        count += speculate(game, commands + count);
    }

    uint32_t goal = some_neighbour(game, at);
    if (errand != NULL) {
        const uint32_t home = game->people[errand->person].home;
        if (home == at) {
            commands[count++] = (traders_command){.verb = VERB_TALK};
        }
        goal = lack <= 0 && home != at ? home : goal;
    }
    if (goal != player->goal) {
        commands[count++] = (traders_command){.verb = VERB_TRAVEL, .place = goal};
    }
    return count;
}
