/* Villages are founded and abandoned. As in proving, crops spend the soil and woodland restores it,
 * and a district's room for villagers is shared out by yield. When its yields fall short it clears
 * the best wild site. A village is given up when its soil is spent, an army burns it, or too few
 * are left. People move one household at a time, towards room. */
#include "sim/settlers/soil.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

/* Odds are one in so many. */
enum {
    SOIL_YEARS = 3,       /* between two steps of the soil */
    GIVING_UP_ODDS = 150, /* each year, on spent soil */
    FEWEST_PEOPLE = 5,
    DWINDLING_ODDS = 10, /* each year, with fewer */
    RESTED_SOIL = 170,
    LEAVING_ODDS = 4, /* each month, from a village that is given up */
    MOVING_ODDS = 40, /* each month, that a young adult looks for a better place */
    MOVING_AGE_MONTHS = 40 * TRADERS_YEAR_MONTHS,
    BETTER_BY = TRADERS_WHOLE / 4, /* of its spare room, that makes a place worth moving to */
    MOST_TIERS = 8,
    SPARE_ROOM = 4 /* people that even an empty settlement has room for */
};

static uint32_t draw(traders_game *game, traders_stream stream, uint32_t bound)
{
    return sim_random_below(&game->streams[stream], bound);
}

int32_t traders_room_for(int32_t people)
{
    return people + people / 3 + SPARE_ROOM;
}

/* A quarter of the room is spare: that is the third which traders_room_for adds. */
int32_t traders_room_at(const traders_game *game, uint32_t place)
{
    const int64_t room = game->parishes[place].room;
    const int64_t spare = traders_most(room - SPARE_ROOM, 0) / 4 + SPARE_ROOM;
    return (int32_t)traders_most((room - game->settlements[place].people) * TRADERS_WHOLE / spare,
                                 -TRADERS_MOST_ROOM);
}

bool traders_can_move(const traders_game *game, uint32_t person)
{
    const traders_person *who = &game->people[person];
    return who->quests == 0 && (who->spouse == BAKED_NONE || game->people[who->spouse].quests == 0);
}

static void set_home(traders_game *game, traders_person *person, uint32_t place)
{
    traders_count_person(game, person, -1);
    person->home = place;
    traders_count_person(game, person, 1);
}

void traders_move_house(traders_game *game, uint32_t person, uint32_t place)
{
    traders_person *who = &game->people[person];
    set_home(game, who, place);
    if (who->spouse != BAKED_NONE) {
        set_home(game, &game->people[who->spouse], place);
    }
}

static uint32_t next_village(const traders_game *game, uint32_t place)
{
    return game->origins[place].next_village;
}

static bool is_tilled(const traders_parish *parish)
{
    return parish->tenure == TENURE_SETTLED || parish->tenure == TENURE_WORN_OUT ||
           parish->tenure == TENURE_CLEARING;
}

static int64_t yield_of(const traders_game *game, uint32_t place)
{
    return game->origins[place].acres * game->parishes[place].soil;
}

/* A village's acres are those that feed its founders on its first soil. A wild site has as many as
 * the usual village of its district. */
static void measure_acres(traders_game *game, uint32_t market)
{
    int64_t acres = 0;
    int64_t villages = 0;
    for (uint32_t place = next_village(game, market); place != BAKED_NONE;
         place = next_village(game, place)) {
        traders_origin *origin = &game->origins[place];
        origin->acres = (int64_t)origin->people * TRADERS_WHOLE / game->parishes[place].soil;
        acres += origin->acres;
        villages += origin->people > 0;
    }
    for (uint32_t place = next_village(game, market); place != BAKED_NONE;
         place = next_village(game, place)) {
        if (game->origins[place].people == 0) {
            game->origins[place].acres = acres / traders_most(villages, 1);
            game->origins[place].first_person = game->origins[market].first_person;
        }
    }
}

void traders_found_parishes(traders_game *game)
{
    const uint64_t seed = sim_seed_for(game->seed, "soil");
    const bool migrating = game->parameters[TRADERS_MIGRATION] > 0;
    for (uint32_t place = 0; place < game->baked.settlement_count; place++) {
        const int32_t people = game->origins[place].people;
        const bool wild = migrating && people == 0 && !traders_is_market(game, place);
        const uint32_t richness = sim_below(sim_hash(seed, place, 0), SOIL_RICHEST - SOIL_SPENT);
        game->parishes[place] = (traders_parish){.id = place,
                                                 .room = wild ? 0 : traders_room_for(people),
                                                 .soil = (uint8_t)(SOIL_RICHEST - richness),
                                                 .tenure = wild ? TENURE_WILD : TENURE_SETTLED};
    }
    for (uint32_t market = 0; migrating && market < game->baked.market_count; market++) {
        measure_acres(game, market);
    }
}

static bool has_plot_character(const traders_game *game, uint32_t place)
{
    for (uint32_t i = 0; i < game->errand_count; i++) {
        const traders_errand *errand = &game->errands[i];
        if (game->quests[errand->quest].errands_left > 0 &&
            game->people[errand->person].home == place) {
            return true;
        }
    }
    return false;
}

static void give_up(traders_game *game, uint32_t place, uint32_t cause)
{
    if (!has_plot_character(game, place)) {
        game->parishes[place] = (traders_parish){.id = place,
                                                 .cause = cause,
                                                 .soil = game->parishes[place].soil,
                                                 .tenure = TENURE_LEAVING};
        game->districts[traders_market_of(game, place)].unrest = cause;
    }
}

void traders_sack_village(traders_game *game, uint32_t market, uint32_t enemy, uint32_t cause)
{
    uint32_t chosen = BAKED_NONE;
    uint32_t seen = 0;
    for (uint32_t place = next_village(game, market); place != BAKED_NONE;
         place = next_village(game, place)) {
        if (game->parishes[place].tenure < TENURE_LEAVING && draw(game, STREAM_WARS, ++seen) == 0) {
            chosen = place;
        }
    }
    if (chosen == BAKED_NONE || has_plot_character(game, chosen)) {
        return;
    }
    const traders_event event = {.kind = NEWS_SACK, .place = chosen, .cause = cause};
    const uint32_t sack = traders_report_between(game, event, enemy);
    if (sack != 0) {
        give_up(game, chosen, sack);
    }
}

static void pass_year(traders_game *game, traders_parish *parish)
{
    const uint32_t place = parish->id;
    const int32_t people = game->settlements[place].people;
    traders_district *district = &game->districts[traders_market_of(game, place)];
    if (game->chronicle.day / TRADERS_YEAR_DAYS % SOIL_YEARS == 0) {
        parish->soil = soil_after(parish->soil, people > 0 ? BIOME_FIELD : BIOME_FOREST);
    }
    if (traders_is_wild(game, place)) {
        return;
    }
    traders_event event = {.place = place, .cause = parish->cause};
    if (people == 0) {
        event.kind = NEWS_DESERTION;
        district->unrest = traders_report(game, event);
        *parish = (traders_parish){.id = place, .soil = parish->soil, .tenure = TENURE_WILD};
    } else if (parish->tenure == TENURE_SETTLED && parish->soil <= SOIL_SPENT) {
        event.kind = NEWS_EXHAUSTION;
        parish->cause = traders_report(game, event);
        parish->tenure = TENURE_WORN_OUT;
        district->unrest = parish->cause;
    } else if ((parish->tenure == TENURE_WORN_OUT && parish->cause != 0 &&
                draw(game, STREAM_SEASONS, GIVING_UP_ODDS) == 0) ||
               (people < FEWEST_PEOPLE && draw(game, STREAM_SEASONS, DWINDLING_ODDS) == 0)) {
        give_up(game, place, parish->cause);
    }
}

/* Returns the yield of the tilled land, with that of a site that it clears if there is need. */
static int64_t clear_land(traders_game *game, uint32_t market, int64_t villagers)
{
    int64_t tilled = 0;
    uint32_t best = BAKED_NONE;
    for (uint32_t place = next_village(game, market); place != BAKED_NONE;
         place = next_village(game, place)) {
        const traders_parish *parish = &game->parishes[place];
        tilled += is_tilled(parish) ? yield_of(game, place) : 0;
        if (parish->tenure == TENURE_WILD && parish->soil >= RESTED_SOIL &&
            (best == BAKED_NONE || yield_of(game, place) > yield_of(game, best))) {
            best = place;
        }
    }
    if (best == BAKED_NONE ||
        tilled + yield_of(game, best) / 2 >= villagers * TRADERS_WHOLE * 9 / 10) {
        return tilled;
    }
    game->parishes[best].tenure = TENURE_CLEARING;
    game->parishes[best].cause = game->districts[market].unrest;
    return tilled + yield_of(game, best);
}

static int32_t spare_room(const traders_game *game, uint32_t place)
{
    return game->parishes[place].room - game->settlements[place].people;
}

/* With no village left, the market takes in the villagers. */
static void share_room(traders_game *game, uint32_t market)
{
    const traders_origin *origin = &game->origins[market];
    traders_district *district = &game->districts[market];
    const int32_t villagers = origin->district_people - origin->people;
    const int64_t tilled = clear_land(game, market, villagers);
    const int32_t townsfolk = origin->people - origin->livings + district->livings;
    game->parishes[market].room = traders_room_for(townsfolk + (tilled == 0 ? villagers : 0));
    district->haven = market;
    for (uint32_t place = next_village(game, market); place != BAKED_NONE;
         place = next_village(game, place)) {
        if (!is_tilled(&game->parishes[place])) {
            continue;
        }
        const int64_t share = villagers * yield_of(game, place) / traders_most(tilled, 1);
        game->parishes[place].room = traders_room_for((int32_t)share);
        if (spare_room(game, place) > spare_room(game, district->haven)) {
            district->haven = place;
        }
    }
}

void traders_work_the_land(traders_game *game)
{
    if (game->parameters[TRADERS_MIGRATION] == 0) {
        return;
    }
    for (uint32_t market = traders_first_due(game, TRADERS_YEAR_DAYS);
         market < game->baked.market_count; market += TRADERS_YEAR_DAYS) {
        traders_use_own_luck(game, STREAM_SEASONS, LUCK_OF_LAND, market);
        for (uint32_t place = next_village(game, market); place != BAKED_NONE;
             place = next_village(game, place)) {
            pass_year(game, &game->parishes[place]);
        }
        share_room(game, market);
    }
}

/* Somewhere that the person has heard of: the district's haven or its market, a neighbour's haven,
 * or a town that its trade goes to. */
static uint32_t place_heard_of(traders_game *game, uint32_t market)
{
    enum { HAVEN, OWN_MARKET, NEIGHBOUR, CENTRE, RUMOURS };
    const uint32_t rumour = draw(game, STREAM_PEOPLE, RUMOURS);
    if (rumour == NEIGHBOUR) {
        market =
            traders_some_neighbour(game, market, sim_random_next(&game->streams[STREAM_PEOPLE]));
    }
    uint32_t tiers = rumour == CENTRE ? 1 + draw(game, STREAM_PEOPLE, MOST_TIERS) : 0;
    for (; tiers > 0 && game->districts[market].centre != BAKED_NONE; tiers--) {
        market = game->districts[market].centre;
    }
    return rumour == HAVEN || rumour == NEIGHBOUR ? game->districts[market].haven : market;
}

/* The first couple to come to a clearing found its village. */
static void move_to(traders_game *game, uint32_t person, uint32_t place)
{
    traders_parish *parish = &game->parishes[place];
    const traders_person *who = &game->people[person];
    if (parish->tenure == TENURE_CLEARING) {
        const traders_event event = {
            .kind = NEWS_FOUNDING, .place = place, .actor = who, .cause = parish->cause};
        if (who->spouse == BAKED_NONE || traders_report_between(game, event, who->home) == 0) {
            return;
        }
        parish->tenure = TENURE_SETTLED;
        parish->cause = 0;
    }
    traders_move_house(game, person, place);
}

void traders_consider_moving(traders_game *game, uint32_t person)
{
    const uint32_t percent = game->parameters[TRADERS_MIGRATION];
    const traders_person *who = &game->people[person];
    const bool must = game->parishes[who->home].tenure == TENURE_LEAVING;
    const bool may = who->months >= TRADERS_ADULT_MONTHS && who->months < MOVING_AGE_MONTHS;
    if (percent == 0 || (!must && !may) ||
        draw(game, STREAM_PEOPLE, 100 * (must ? LEAVING_ODDS : MOVING_ODDS)) >= percent ||
        !traders_can_move(game, person)) {
        return;
    }
    const uint32_t place = place_heard_of(game, traders_market_of(game, who->home));
    if (is_tilled(&game->parishes[place]) &&
        (must || traders_room_at(game, place) > traders_room_at(game, who->home) + BETTER_BY)) {
        move_to(game, person, place);
    }
}
