/* Lives: people are born, come of age, pair off, misbehave and die. */
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

/* Chances are for one month, in parts of CERTAIN. */
enum {
    CERTAIN = 1 << 16,
    DISEASE_CHANCE = 36,
    INFANT_DISEASE_CHANCE = 200,
    PLAGUE_CHANCE = 1300,
    STARVATION_CHANCE = 2600, /* with no food at all */
    MURDER_CHANCE = 3,
    BATTLE_CHANCE = 160,
    BIRTH_CHANCE = 1900,
    COURTING_CHANCE = 8000,
    SCANDAL_CHANCE = 30,
    NEW_TRADE_CHANCE = CERTAIN / 8
};

/* Ages in years. */
enum { INFANCY = 5, MARRIAGEABLE = 18, LAST_BIRTH = 43, OLD_AGE = 48, TOO_OLD_FOR_THE_ROAD = 55 };

enum {
    HARDSHIP = TRADERS_WHOLE / 16, /* hunger that nobody dies of */
    AGE_GAP_MONTHS = 15 * TRADERS_YEAR_MONTHS,
    BLOCK_ROWS = 32, /* neighbouring rows share their day of the month */
    NAMESAKES = 64   /* founders whom a child may be named after */
};

static int32_t years_of(const traders_person *person)
{
    return person->months / TRADERS_YEAR_MONTHS;
}

static bool is_adult(const traders_person *person)
{
    return person->months >= TRADERS_ADULT_MONTHS;
}

static int32_t roll(traders_game *game)
{
    return (int32_t)sim_random_below(&game->streams[STREAM_PEOPLE], CERTAIN);
}

/* What is left of a chance event, where passion takes its place. */
static int32_t by_dice(const traders_game *game, int32_t chance)
{
    return chance * (100 - (int32_t)game->parameters[TRADERS_PASSION]) / 100;
}

static traders_market *market_of(traders_game *game, const traders_person *person)
{
    return &game->markets[traders_market_of(game, person->home)];
}

void traders_count_person(traders_game *game, const traders_person *person, int32_t change)
{
    traders_settlement *home = &game->settlements[person->home];
    home->people += change;
    home->workers[person->trade] += is_adult(person) ? change : 0;
    market_of(game, person)->people += change;
}

bool traders_can_die(traders_game *game, uint32_t person, traders_death cause)
{
    const traders_person *victim = &game->people[person];
    game->chronicle.reprieves[cause] += victim->alive && victim->quests > 0;
    return victim->alive && victim->quests == 0;
}

bool traders_kill(traders_game *game, uint32_t person, traders_death cause)
{
    if (!traders_can_die(game, person, cause)) {
        return false;
    }
    traders_person *victim = &game->people[person];
    traders_count_person(game, victim, -1);
    if (victim->spouse != BAKED_NONE) {
        game->people[victim->spouse].spouse = BAKED_NONE;
    }
    victim->alive = 0;
    victim->spouse = BAKED_NONE;
    victim->next_grave = game->chronicle.first_grave;
    game->chronicle.first_grave = person;
    game->chronicle.deaths[cause]++;
    return true;
}

bool traders_follows(const traders_game *game, uint32_t person, traders_calling calling)
{
    return person != BAKED_NONE && game->people[person].alive &&
           game->people[person].calling == calling;
}

/* Plot characters stay at home, where the player can find them. */
static bool is_free_to_leave(const traders_game *game, uint32_t person)
{
    if (!traders_follows(game, person, CALLING_HOME)) {
        return false;
    }
    const traders_person *who = &game->people[person];
    return is_adult(who) && years_of(who) < TOO_OLD_FOR_THE_ROAD && who->quests == 0;
}

uint32_t traders_recruit(traders_game *game, uint32_t market, traders_calling calling)
{
    const uint32_t person = game->markets[market].volunteer;
    if (!is_free_to_leave(game, person)) {
        return BAKED_NONE;
    }
    traders_person *recruit = &game->people[person];
    traders_count_person(game, recruit, -1);
    recruit->calling = (uint8_t)calling;
    recruit->trade = calling == CALLING_MERCHANT ? BAKED_MERCHANT : BAKED_LABOURER;
    traders_count_person(game, recruit, 1);
    return person;
}

/* Somebody else of the district to figure in a tale, or nobody. */
static const traders_person *neighbour_of(traders_game *game, uint32_t person)
{
    const traders_person *who = &game->people[person];
    const uint32_t other = market_of(game, who)->volunteer;
    const bool fits = other != person && other != who->spouse && is_free_to_leave(game, other);
    return fits ? &game->people[other] : NULL;
}

static void gossip_about(traders_game *game, uint32_t person, traders_news kind,
                         const traders_person *other)
{
    const traders_person *who = &game->people[person];
    const traders_event event = {.kind = kind, .place = who->home, .actor = who, .other = other};
    traders_report(game, event);
}

/* Returns whether the person lives on. */
static bool survive(traders_game *game, uint32_t person)
{
    const traders_person *who = &game->people[person];
    const traders_market *market = market_of(game, who);
    const int32_t years = years_of(who);
    const int32_t decline = years > OLD_AGE ? years - OLD_AGE : 0;
    const int32_t hunger = game->settlements[who->home].hunger;
    const bool fights = market->war != BAKED_NONE && is_adult(who);
    const int32_t chances[DEATH_COUNT] = {
        [DEATH_DISEASE] = (years < INFANCY ? INFANT_DISEASE_CHANCE : DISEASE_CHANCE) +
                          (market->plague_days > 0 ? PLAGUE_CHANCE : 0),
        [DEATH_HUNGER] = hunger > HARDSHIP ? hunger * STARVATION_CHANCE / TRADERS_WHOLE : 0,
        [DEATH_VIOLENCE] = fights ? BATTLE_CHANCE : by_dice(game, MURDER_CHANCE),
        [DEATH_AGE] = decline * decline,
    };
    int32_t fate = roll(game);
    for (uint32_t cause = DEATH_COUNT; cause-- > 0;) {
        fate -= chances[cause];
        if (fate >= 0) {
            continue;
        }
        const bool died = traders_kill(game, person, (traders_death)cause);
        if (died && cause == DEATH_VIOLENCE && !fights) {
            gossip_about(game, person, NEWS_MURDER, neighbour_of(game, person));
        }
        return !died;
    }
    return true;
}

/* The trade whose good is dearest here, against its usual price. */
static baked_trade trade_in_demand(const traders_settlement *home)
{
    uint32_t dearest = 0;
    for (uint32_t good = 1; good < GOOD_COUNT; good++) {
        if (home->price[good] * traders_goods[dearest].price >
            home->price[dearest] * traders_goods[good].price) {
            dearest = good;
        }
    }
    return traders_goods[dearest].trade;
}

static void grow_older(traders_game *game, traders_person *person)
{
    if (person->months != TRADERS_ADULT_MONTHS - 1) {
        person->months = (uint16_t)(person->months + (person->months < UINT16_MAX));
        return;
    }
    traders_count_person(game, person, -1);
    person->months++;
    if (roll(game) < NEW_TRADE_CHANCE) {
        person->trade = (uint8_t)trade_in_demand(&game->settlements[person->home]);
    }
    traders_count_person(game, person, 1);
}

static int32_t room_left(const traders_game *game, uint32_t place)
{
    return (int32_t)traders_most(0, traders_room_at(game, place));
}

bool traders_suits(const traders_game *game, const traders_person *who, uint32_t other)
{
    if (other == BAKED_NONE) {
        return false;
    }
    const traders_person *match = &game->people[other];
    const int32_t gap = who->months - match->months;
    const bool kin = who->home == match->home && who->name.family == match->name.family;
    return match->alive && match->spouse == BAKED_NONE && match->female != who->female &&
           years_of(match) >= MARRIAGEABLE && gap <= AGE_GAP_MONTHS && gap >= -AGE_GAP_MONTHS &&
           !kin;
}

bool traders_would_marry(const traders_game *game, const traders_person *who, uint32_t suitor)
{
    return traders_suits(game, who, suitor) &&
           (who->quests == 0 || game->people[suitor].quests == 0);
}

/* The couple live where there is more room, unless one is a plot character, who stays. */
void traders_marry(traders_game *game, uint32_t person, uint32_t suitor)
{
    traders_person *one = &game->people[person];
    traders_person *other = &game->people[suitor];
    const bool roomier = room_left(game, one->home) >= room_left(game, other->home);
    const bool one_stays = one->quests > 0 || (other->quests == 0 && roomier);
    traders_move_house(game, one_stays ? suitor : person, one_stays ? one->home : other->home);
    one->spouse = suitor;
    other->spouse = person;
    game->chronicle.weddings++;
    traders_join_families(game, one, other);
}

static void hold_wedding(traders_game *game, uint32_t person, uint32_t suitor)
{
    const traders_person *one = &game->people[person];
    const traders_person *other = &game->people[suitor];
    traders_marry(game, person, suitor);
    if (one->trade == BAKED_LAIRD || other->trade == BAKED_LAIRD || one->quests > 0 ||
        other->quests > 0) {
        gossip_about(game, person, NEWS_WEDDING, other);
    }
}

static void court(traders_game *game, uint32_t person)
{
    const traders_person *who = &game->people[person];
    traders_market *market = market_of(game, who);
    const uint32_t suitor = market->suitors[!who->female];
    if (traders_would_marry(game, who, suitor)) {
        hold_wedding(game, person, suitor);
        traders_jilt(game, suitor, market->volunteer);
    } else {
        market->suitors[who->female] = person;
    }
}

/* A founder's from near the home, or else the parent's of the same sex. */
static uint32_t given_name_for(traders_game *game, const traders_person *parent)
{
    const baked_world *baked = &game->baked;
    const uint32_t first =
        game->origins[parent->home].first_person + (uint32_t)roll(game) % NAMESAKES;
    for (uint32_t i = 0; i < NAMESAKES; i++) {
        const baked_person *founder = &baked->people[(first + i) % baked->person_count];
        if (founder->female == parent->female && founder->family_name != 0) {
            return founder->given_name;
        }
    }
    return parent->name.given;
}

/* A row for a newborn, or BAKED_NONE if the world is full. */
static uint32_t take_row(traders_game *game)
{
    const uint32_t grave = game->chronicle.first_grave;
    if (grave != BAKED_NONE) {
        game->chronicle.first_grave = game->people[grave].next_grave;
        return grave;
    }
    return game->person_count < game->person_capacity ? game->person_count++ : BAKED_NONE;
}

static void bear_child(traders_game *game, const traders_person *mother)
{
    const uint32_t row = take_row(game);
    if (row == BAKED_NONE) {
        return;
    }
    const traders_person *father = &game->people[mother->spouse];
    const bool female = roll(game) < CERTAIN / 2;
    const traders_person *parent = female ? mother : father;
    const uint32_t given = given_name_for(game, parent);
    game->people[row] = (traders_person){
        .id = ++game->chronicle.last_person,
        .name = {given, father->name.family != 0 ? father->name.family : mother->name.family},
        .home = mother->home,
        .spouse = BAKED_NONE,
        .next_grave = BAKED_NONE,
        .alive = 1,
        .female = female,
        .trade = parent->trade,
    };
    traders_count_person(game, &game->people[row], 1);
    game->ties[row] = (traders_tie){0};
    game->chronicle.births++;
}

static int32_t birth_chance(const traders_game *game, const traders_person *person)
{
    if (!person->female || years_of(person) >= LAST_BIRTH) {
        return 0;
    }
    const int32_t fed = TRADERS_WHOLE - game->settlements[person->home].hunger;
    const int32_t room = (int32_t)traders_least(room_left(game, person->home), TRADERS_WHOLE);
    return BIRTH_CHANCE * room / TRADERS_WHOLE * fed / TRADERS_WHOLE;
}

static void live_month(traders_game *game, uint32_t person)
{
    traders_person *who = &game->people[person];
    traders_use_own_luck(game, STREAM_PEOPLE, LUCK_OF_PERSON, who->id);
    grow_older(game, who);
    if (!survive(game, person)) {
        return;
    }
    traders_consider_moving(game, person);
    if (years_of(who) < MARRIAGEABLE) {
        return;
    }
    const int32_t luck = roll(game);
    if (who->spouse == BAKED_NONE) {
        if (luck < COURTING_CHANCE && years_of(who) < OLD_AGE) {
            court(game, person);
        }
    } else if (luck >= CERTAIN - by_dice(game, SCANDAL_CHANCE)) {
        gossip_about(game, person, NEWS_SCANDAL, neighbour_of(game, person));
    } else if (luck < BIRTH_CHANCE && luck < birth_chance(game, who)) {
        bear_child(game, who);
    }
    traders_brood(game, person);
    if (is_free_to_leave(game, person)) {
        market_of(game, who)->volunteer = person;
    }
}

void traders_live(traders_game *game)
{
    const uint32_t count = game->person_count;
    const uint32_t first = traders_first_due(game, TRADERS_MONTH_DAYS) * BLOCK_ROWS;
    for (uint32_t block = first; block < count; block += TRADERS_MONTH_DAYS * BLOCK_ROWS) {
        for (uint32_t person = block; person < block + BLOCK_ROWS && person < count; person++) {
            if (game->people[person].alive) {
                live_month(game, person);
            }
        }
    }
}
