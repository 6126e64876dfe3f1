/* A game of traders: a baked world, what follows from it, and the state that lives on it. */
#ifndef SIM_TRADERS_GAME_H
#define SIM_TRADERS_GAME_H

#include "sim/core/random.h"
#include "sim/core/scenario.h"
#include "sim/traders/network.h"
#include "sim/traders/state.h"

typedef enum traders_stream {
    STREAM_SEASONS,
    STREAM_PEOPLE,
    STREAM_WARS,
    STREAM_ROBBERS,
    STREAM_COUNT
} traders_stream;

enum { TRADERS_TABLES = 12, TRADERS_MERCHANT_CAPITAL = 120000 };

/* What a settlement was when the game began. */
typedef struct traders_origin {
    int32_t people;
    int32_t district_people; /* of a market */
    uint32_t first_person;   /* in the baked world */
    int32_t market_days;     /* the way to its market */
} traders_origin;

/* One thread's working memory. Nothing in it outlasts a phase. */
typedef struct traders_scratch {
    traders_search search;
    int64_t made[GOOD_COUNT];
    int64_t used[GOOD_COUNT];
} traders_scratch;

typedef struct traders_game {
    /* Fixed by the set-up. */
    baked_world baked;
    uint64_t world_hash;
    uint64_t seed;
    traders_network network;
    traders_origin *origins;
    int32_t *route_days;
    int64_t productivity[GOOD_COUNT];
    int64_t all_coin;
    uint32_t person_capacity;
    uint32_t merchant_count;
    uint32_t band_count;
    uint32_t war_count;
    uint32_t quest_count;
    uint32_t errand_count;

    /* The state. */
    traders_chronicle chronicle;
    traders_ledger ledger[GOOD_COUNT];
    sim_random streams[STREAM_COUNT];
    traders_player player;
    traders_person *people;
    uint32_t person_count; /* rows in use, the dead among them */
    traders_settlement *settlements;
    traders_market *markets;
    traders_route *routes;
    traders_merchant *merchants;
    traders_band *bands;
    traders_war *wars;
    traders_quest *quests;
    traders_errand *errands;

    /* The machine's. */
    sim_host host;
    traders_scratch *scratch;
    retick_table tables[TRADERS_TABLES];
    retick_table stream_table;
} traders_game;

/* Starts a game on a checked world, which it takes over and frees even if it fails. */
traders_game *traders_open(baked_world *baked, uint64_t seed, const sim_host *host,
                           sim_error *error);
void traders_close(traders_game *game);

/* Runs the day in chronicle.day. Commands that make no sense only set the player's outcome. */
void traders_run_day(traders_game *game, const traders_command *commands, size_t count);

/* Fills up to TRADERS_BOT_COMMANDS commands from what the player can know; returns how many. */
enum { TRADERS_BOT_COMMANDS = GOOD_COUNT + 5 };
size_t traders_bot(const traders_game *game, traders_command *commands);

static inline bool traders_is_market(const traders_game *game, uint32_t place)
{
    return place < game->baked.market_count;
}

static inline uint32_t traders_market_of(const traders_game *game, uint32_t place)
{
    return game->baked.settlements[place].market;
}

static inline const char *traders_place_name(const traders_game *game, uint32_t place)
{
    return baked_text(&game->baked, game->baked.settlements[place].name);
}

static inline uint32_t traders_other_end(const traders_game *game, uint32_t route, uint32_t market)
{
    const baked_route *ends = &game->baked.routes[route];
    return ends->from == market ? ends->to : ends->from;
}

static inline bool traders_is_by_sea(const traders_game *game, uint32_t route)
{
    return game->baked.routes[route].metres[BAKED_BY_SEA] > 0;
}

/* Spreads recurring work over the days: the first row whose turn, once in `period` days, it is. */
static inline uint32_t traders_first_due(const traders_game *game, uint32_t period)
{
    return (uint32_t)game->chronicle.day % period;
}

#endif
