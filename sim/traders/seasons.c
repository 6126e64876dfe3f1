/* What befalls a whole district: its harvest, famine and plague. */
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    SOWING_MONTH = 3,
    POOR_HARVEST = TRADERS_WHOLE * 3 / 4,
    RICH_HARVEST = TRADERS_WHOLE * 4 / 3,
    BLIGHTED_HARVEST = TRADERS_WHOLE / 4,
    BLIGHT_YEARS = 16, /* one in this many */
    PLAGUE_MONTHS = 480,
    PLAGUE_DAYS = 120,
    PLAGUE_STANDING = 85,                /* percent that a market keeps */
    IMMUNE_DAYS = 8 * TRADERS_YEAR_DAYS, /* or close markets would pass it round for ever */
    FAMINE_BEGINS = TRADERS_WHOLE / 5,
    FAMINE_ENDS = TRADERS_WHOLE / 32
};

void traders_start_plague(traders_game *game, uint32_t market)
{
    if (game->markets[market].immune_days > 0) {
        return;
    }
    const uint32_t plague =
        traders_report(game, (traders_event){.kind = NEWS_PLAGUE, .place = market});
    if (plague != 0) {
        game->markets[market].immune_days = IMMUNE_DAYS;
        game->markets[market].plague_days = PLAGUE_DAYS;
        traders_change_standing(game, market, PLAGUE_STANDING, plague);
    }
}

static void sow(traders_game *game, traders_market *market)
{
    retick_recorder *recorder = game->host.recorder;
    sim_random *stream = &game->streams[STREAM_SEASONS];
    market->harvest = SIM_DRAW(recorder, stream, POOR_HARVEST, RICH_HARVEST);
    if (SIM_DRAW(recorder, stream, 1, BLIGHT_YEARS) == 1) {
        market->harvest = BLIGHTED_HARVEST;
    }
}

/* The hungry blame the neighbour that has the most grain. */
static void start_famine(traders_game *game, const traders_market *market)
{
    const traders_event event = {
        .kind = NEWS_FAMINE, .place = market->id, .amount = market->people};
    const uint32_t famine = traders_report(game, event);
    const traders_network *network = &game->network;
    uint32_t richest = market->id;
    for (uint32_t i = network->first_link[market->id]; i < network->first_link[market->id + 1];
         i++) {
        const uint32_t neighbour = network->links[i].to;
        if (game->settlements[neighbour].stock[GOOD_GRAIN] >
            game->settlements[richest].stock[GOOD_GRAIN]) {
            richest = neighbour;
        }
    }
    game->districts[market->id].famine = famine;
    traders_aggrieve(game, market->id, richest, ANGER_AT_FAMINE, famine);
}

static void watch_for_famine(traders_game *game, traders_market *market)
{
    const int32_t hunger = game->settlements[market->id].hunger;
    if (!market->starving && hunger >= FAMINE_BEGINS) {
        market->starving = 1;
        start_famine(game, market);
    } else if (hunger < FAMINE_ENDS) {
        market->starving = 0;
    }
}

void traders_pass_seasons(traders_game *game)
{
    const int32_t month = game->chronicle.day % TRADERS_YEAR_DAYS / TRADERS_MONTH_DAYS;
    const uint32_t due = traders_first_due(game, TRADERS_MONTH_DAYS);
    for (uint32_t i = 0; i < game->baked.market_count; i++) {
        traders_market *market = &game->markets[i];
        market->plague_days -= market->plague_days > 0;
        market->immune_days -= market->immune_days > 0;
        watch_for_famine(game, market);
        if (i % TRADERS_MONTH_DAYS != due) {
            continue;
        }
        traders_use_own_luck(game, STREAM_SEASONS, LUCK_OF_SEASON, i);
        if (month == SOWING_MONTH) {
            sow(game, market);
        }
        if (SIM_DRAW(game->host.recorder, &game->streams[STREAM_SEASONS], 1, PLAGUE_MONTHS) == 1) {
            traders_start_plague(game, i);
        }
    }
}
