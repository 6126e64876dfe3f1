/* Starts a game on a baked world, and runs its days. */
#include "sim/traders/game.h"

#include <stdlib.h>
#include <string.h>

#include "sim/traders/clearings.h"
#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/phases.h"

enum {
    COIN_A_HEAD = 4000,
    PLAYER_COIN = 30000,
    PEOPLE_A_MERCHANT = 500,
    ROUTES_A_BAND = 6,
    MARKETS_A_WAR = 24,
    PEOPLE_A_FEUD = 16,
    SPARE_ROWS = 64
};

static const char *const stream_names[STREAM_COUNT] = {"seasons", "people", "wars", "robbers"};

/* Returns zeroed rows; notes a failure in `*enough`. */
static void *allocate(size_t count, size_t size, bool *enough)
{
    void *rows = calloc(count + 1, size);
    *enough = *enough && rows != NULL;
    return rows;
}

static uint32_t merchants_for(const traders_game *game, uint32_t market)
{
    return 1 + (uint32_t)game->origins[market].district_people / PEOPLE_A_MERCHANT;
}

/* Works out what follows from the world alone, the sizes of the tables among it. */
static bool survey(traders_game *game)
{
    const baked_world *baked = &game->baked;
    bool enough = traders_network_init(&game->network, baked->market_count, baked->routes,
                                       baked->route_count);
    game->origins = allocate(baked->settlement_count, sizeof *game->origins, &enough);
    game->route_days = allocate(baked->route_count, sizeof *game->route_days, &enough);
    if (!enough) {
        return false;
    }
    for (uint32_t person = baked->person_count; person-- > 0;) {
        const uint32_t home = baked->people[person].home;
        game->origins[home].people++;
        game->origins[home].first_person = person;
        game->origins[traders_market_of(game, home)].district_people++;
    }
    for (uint32_t place = 0; place < baked->settlement_count; place++) {
        traders_origin *origin = &game->origins[place];
        origin->market_days = traders_days_for(baked->settlements[place].metres);
        origin->next_village = BAKED_NONE;
        if (!traders_is_market(game, place)) {
            origin->next_village = game->origins[traders_market_of(game, place)].next_village;
            game->origins[traders_market_of(game, place)].next_village = place;
        }
    }
    for (uint32_t market = 0; market < baked->market_count; market++) {
        game->merchant_count += merchants_for(game, market);
    }
    game->person_capacity = baked->person_count + baked->person_count / 2 + SPARE_ROWS;
    game->band_count = (baked->route_count + ROUTES_A_BAND - 1) / ROUTES_A_BAND;
    game->war_count = 1 + baked->market_count / MARKETS_A_WAR;
    game->feud_count = SPARE_ROWS + baked->person_count / PEOPLE_A_FEUD;
    traders_count_quests(game);
    return true;
}

static bool allocate_state(traders_game *game)
{
    const baked_world *baked = &game->baked;
    const uint32_t threads = sim_pool_size(game->host.pool);
    bool enough = true;
    game->people = allocate(game->person_capacity, sizeof *game->people, &enough);
    game->settlements = allocate(baked->settlement_count, sizeof *game->settlements, &enough);
    game->markets = allocate(baked->market_count, sizeof *game->markets, &enough);
    game->routes = allocate(baked->route_count, sizeof *game->routes, &enough);
    game->merchants = allocate(game->merchant_count, sizeof *game->merchants, &enough);
    game->bands = allocate(game->band_count, sizeof *game->bands, &enough);
    game->wars = allocate(game->war_count, sizeof *game->wars, &enough);
    game->quests = allocate(game->quest_count, sizeof *game->quests, &enough);
    game->errands = allocate(game->errand_count, sizeof *game->errands, &enough);
    game->ties = allocate(game->person_capacity, sizeof *game->ties, &enough);
    game->feuds = allocate(game->feud_count, sizeof *game->feuds, &enough);
    game->districts = allocate(baked->market_count, sizeof *game->districts, &enough);
    game->parishes = allocate(baked->settlement_count, sizeof *game->parishes, &enough);
    game->roads = allocate(baked->route_count, sizeof *game->roads, &enough);
    game->campaigns = allocate(game->war_count, sizeof *game->campaigns, &enough);
    game->gangs = allocate(game->band_count, sizeof *game->gangs, &enough);
    game->scratch = allocate(threads, sizeof *game->scratch, &enough);
    for (uint32_t i = 0; enough && i < threads; i++) {
        enough = traders_search_init(&game->scratch[i].search, &game->network);
    }
    return enough;
}

static void found_places(traders_game *game)
{
    for (uint32_t i = 0; i < game->baked.settlement_count; i++) {
        game->settlements[i].id = i;
    }
    for (uint32_t i = 0; i < game->baked.market_count; i++) {
        game->markets[i] = (traders_market){.id = i,
                                            .harvest = TRADERS_WHOLE,
                                            .war = BAKED_NONE,
                                            .suitors = {BAKED_NONE, BAKED_NONE},
                                            .volunteer = BAKED_NONE};
    }
    for (uint32_t i = 0; i < game->baked.route_count; i++) {
        game->routes[i] = (traders_route){.id = i, .band = BAKED_NONE};
    }
    for (uint32_t i = 0; i < game->band_count; i++) {
        game->bands[i] = (traders_band){.id = i, .route = BAKED_NONE, .leader = BAKED_NONE};
        game->gangs[i].id = i;
    }
    for (uint32_t i = 0; i < game->war_count; i++) {
        game->wars[i].id = i;
        game->campaigns[i].id = i;
    }
    traders_found_districts(game);
    traders_found_parishes(game);
    traders_found_roads(game);
}

static void found_people(traders_game *game)
{
    const uint64_t birthdays = sim_seed_for(game->seed, "birthdays");
    game->person_count = game->baked.person_count;
    for (uint32_t i = 0; i < game->person_count; i++) {
        const baked_person *founder = &game->baked.people[i];
        const uint32_t month = sim_below(sim_hash(birthdays, i, 0), TRADERS_YEAR_MONTHS);
        game->people[i] = (traders_person){
            .id = ++game->chronicle.last_person,
            .name = {founder->given_name, founder->family_name},
            .home = founder->home,
            .spouse = founder->spouse,
            .next_grave = BAKED_NONE,
            .months = (uint16_t)(founder->age * (uint32_t)TRADERS_YEAR_MONTHS + month),
            .alive = 1,
            .female = founder->female,
            .trade = founder->trade,
        };
        traders_count_person(game, &game->people[i], 1);
    }
    game->chronicle.first_grave = BAKED_NONE;
}

static void place_traveller(traders_journey *journey, traders_quote quotes[TRADERS_QUOTES],
                            uint32_t market)
{
    *journey = (traders_journey){.at = market, .to = market, .route = BAKED_NONE};
    for (uint32_t i = 0; i < TRADERS_QUOTES; i++) {
        quotes[i].market = BAKED_NONE;
    }
}

/* Merchants by trade take their district's businesses; the others wait for a volunteer. */
static bool found_merchants(traders_game *game)
{
    uint32_t *vacancy = calloc(game->baked.market_count, sizeof *vacancy);
    if (vacancy == NULL) {
        return false;
    }
    uint32_t id = 0;
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        vacancy[market] = id;
        for (uint32_t left = merchants_for(game, market); left > 0; left--, id++) {
            traders_merchant *merchant = &game->merchants[id];
            merchant->id = id;
            merchant->person = BAKED_NONE;
            merchant->coin = TRADERS_MERCHANT_CAPITAL;
            place_traveller(&merchant->journey, merchant->quotes, market);
            game->all_coin += merchant->coin;
        }
    }
    for (uint32_t person = 0; person < game->person_count; person++) {
        const uint32_t market = traders_market_of(game, game->people[person].home);
        if (game->people[person].trade == BAKED_MERCHANT && vacancy[market] < id &&
            game->merchants[vacancy[market]].journey.at == market) {
            game->markets[market].volunteer = person;
            const uint32_t recruit = traders_recruit(game, market, CALLING_MERCHANT);
            game->merchants[vacancy[market]].person = recruit;
            vacancy[market] += recruit != BAKED_NONE;
        }
    }
    free(vacancy);
    return true;
}

/* The player starts in the largest district's market. */
static void share_out_coin(traders_game *game)
{
    uint32_t capital = 0;
    for (uint32_t i = 0; i < game->baked.settlement_count; i++) {
        game->settlements[i].coin = traders_custom(game, i) * COIN_A_HEAD;
        game->all_coin += game->settlements[i].coin;
        if (game->origins[i].district_people > game->origins[capital].district_people) {
            capital = i;
        }
    }
    traders_player *player = &game->player;
    place_traveller(&player->journey, player->quotes, capital);
    player->goal = capital;
    player->coin = PLAYER_COIN;
    game->all_coin += player->coin;
}

static bool found_state(traders_game *game)
{
    for (uint32_t i = 0; i < STREAM_COUNT; i++) {
        sim_random_init(&game->streams[i], game->seed, stream_names[i]);
    }
    found_places(game);
    found_people(game);
    traders_cast_quests(game);
    traders_stock_world(game);
    share_out_coin(game);
    return found_merchants(game);
}

static bool apply_parameters(traders_game *game, const uint32_t *parameters)
{
    if (parameters == NULL) {
        return true;
    }
    memcpy(game->parameters, parameters, sizeof game->parameters);
    game->has_history =
        (parameters[PROVE_COMMERCE] | parameters[TRADERS_PASSION] | parameters[TRADERS_GRIEVANCE] |
         parameters[TRADERS_MIGRATION] | parameters[TRADERS_WEAR]) != 0;
    return parameters[TRADERS_MIGRATION] == 0 || traders_add_clearings(&game->baked, game->seed);
}

traders_game *traders_open(baked_world *baked, uint64_t seed, const uint32_t *parameters,
                           const sim_host *host, sim_error *error)
{
    traders_game *game = calloc(1, sizeof *game);
    if (game != NULL) {
        game->baked = *baked;
        *baked = (baked_world){0};
        game->seed = seed;
        game->host = *host;
        if (apply_parameters(game, parameters) && survey(game) && allocate_state(game) &&
            found_state(game)) {
            return game;
        }
    }
    baked_free(baked);
    traders_close(game);
    sim_error_set(error, "out of memory for the people and markets of this world");
    return NULL;
}

void traders_close(traders_game *game)
{
    if (game == NULL) {
        return;
    }
    for (uint32_t i = 0; game->scratch != NULL && i < sim_pool_size(game->host.pool); i++) {
        traders_search_free(&game->scratch[i].search);
    }
    free(game->scratch);
    free(game->people);
    free(game->settlements);
    free(game->markets);
    free(game->routes);
    free(game->merchants);
    free(game->bands);
    free(game->wars);
    free(game->quests);
    free(game->errands);
    free(game->ties);
    free(game->feuds);
    free(game->districts);
    free(game->parishes);
    free(game->roads);
    free(game->campaigns);
    free(game->gangs);
    free(game->origins);
    free(game->route_days);
    traders_network_free(&game->network);
    baked_free(&game->baked);
    free(game);
}

void traders_run_day(traders_game *game, const traders_command *commands, size_t count)
{
    static const struct {
        const char *name;
        void (*run)(traders_game *game);
    } phases[] = {
        {"seasons", traders_pass_seasons}, {"people", traders_live},
        {"production", traders_produce},   {"carts", traders_send_carts},
        {"wars", traders_wage_wars},       {"robbers", traders_move_robbers},
        {"arrive", traders_arrive},        {"plan", traders_plan},
        {"depart", traders_depart},        {"player", traders_move_player},
    };
    retick_phase(game->host.recorder, "commands");
    for (size_t i = 0; i < count; i++) {
        traders_obey(game, &commands[i]);
    }
    for (size_t i = 0; i < RETICK_COUNT(phases); i++) {
        retick_phase(game->host.recorder, phases[i].name);
        phases[i].run(game);
    }
    if (game->has_history) {
        retick_phase(game->host.recorder, "land");
        traders_share_commerce(game);
        traders_work_the_land(game);
        traders_wear_roads(game);
    }
    game->chronicle.day++;
}
