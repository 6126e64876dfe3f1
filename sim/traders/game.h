/* A game of traders: a baked world, what follows from it, and the state that lives on it. */
#ifndef SIM_TRADERS_GAME_H
#define SIM_TRADERS_GAME_H

#include "sim/core/random.h"
#include "sim/core/scenario.h"
#include "sim/traders/history_state.h"
#include "sim/traders/network.h"
#include "sim/traders/parameters.h"
#include "sim/traders/state.h"

typedef enum traders_stream {
    STREAM_SEASONS,
    STREAM_PEOPLE,
    STREAM_WARS,
    STREAM_ROBBERS,
    STREAM_COUNT
} traders_stream;

/* Who or what a run of draws belongs to: see traders_use_own_luck. */
typedef enum traders_luck {
    LUCK_OF_PERSON,
    LUCK_OF_SEASON,
    LUCK_OF_LAND,
    LUCK_OF_MERCHANT,
    LUCK_OF_PLAYER,
    LUCK_OF_BAND,
    LUCK_OF_WAR,
    LUCK_OF_GRIEVANCE
} traders_luck;

enum { TRADERS_MOST_TABLES = 19, TRADERS_MERCHANT_CAPITAL = 120000 };

/* Something that happens. What is left zero, it does not have. */
typedef struct traders_event {
    traders_news kind;
    uint32_t place;
    const traders_person *actor;
    const traders_person *other;
    int32_t amount;
    uint32_t cause;
    bool echo; /* the event before it, as the other town of the two knows it */
} traders_event;

/* Is told of each event, with its tale as it was first told. No rule depends on it. */
typedef struct traders_witness {
    void (*see)(void *user, const traders_event *event, const traders_tale *tale);
    void *user;
} traders_witness;

/* What a settlement was when the game began. */
typedef struct traders_origin {
    int32_t people;
    int32_t district_people; /* of a market */
    uint32_t first_person;   /* in the baked world */
    int32_t market_days;     /* the way to its market */
    int32_t livings;         /* of a market: the people whom distant trade supported */
    uint32_t next_village;   /* a market starts the list of its district; BAKED_NONE ends it */
    int64_t acres;           /* of a village: times its soil, TRADERS_WHOLE for each it feeds */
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
    uint32_t parameters[TRADERS_PARAMETERS];
    bool has_history; /* whether the tables of history_state.h are in use */
    traders_network network;
    traders_origin *origins;
    int64_t productivity[GOOD_COUNT];
    int64_t all_coin;
    uint32_t person_capacity;
    uint32_t merchant_count;
    uint32_t band_count;
    uint32_t war_count;
    uint32_t quest_count;
    uint32_t errand_count;
    uint32_t feud_count;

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
    traders_tie *ties;
    traders_feud *feuds;
    traders_district *districts;
    traders_parish *parishes;
    traders_road *roads;
    traders_campaign *campaigns;
    traders_gang *gangs;
    int32_t *route_days; /* derived from `roads` */

    /* The machine's. */
    sim_host host;
    traders_scratch *scratch;
    traders_witness witness;
    bool out_of_memory; /* a day could not be run whole */
    retick_table tables[TRADERS_MOST_TABLES];
    retick_table stream_table;
} traders_game;

/* Starts a game on a checked world, which it takes over and frees even if it fails.
 * `parameters` are within their limits; null makes them all zero. */
traders_game *traders_open(baked_world *baked, uint64_t seed, const uint32_t *parameters,
                           const sim_host *host, sim_error *error);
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

/* A market at the other end of one of this one's routes, or itself if it has none. */
static inline uint32_t traders_some_neighbour(const traders_game *game, uint32_t market,
                                              uint64_t luck)
{
    const uint32_t first = game->network.first_link[market];
    const uint32_t count = game->network.first_link[market + 1] - first;
    return count == 0 ? market : game->network.links[first + sim_below(luck, count)].to;
}

/* Makes a stream's next draws depend only on their owner and the day. Otherwise one more draw
 * anywhere changes everybody's luck from then on, and every event is the cause of all later ones.
 */
static inline void traders_use_own_luck(traders_game *game, traders_stream stream,
                                        traders_luck kind, uint32_t owner)
{
    if (game->parameters[TRADERS_OWN_LUCK] > 0) {
        const int64_t whose = (int64_t)owner << 8 | (int64_t)kind << 4 | stream;
        game->streams[stream].state = sim_hash(sim_mix(game->seed), whose, game->chronicle.day);
    }
}

/* Spreads recurring work over the days: the first row whose turn, once in `period` days, it is. */
static inline uint32_t traders_first_due(const traders_game *game, uint32_t period)
{
    return (uint32_t)game->chronicle.day % period;
}

#endif
