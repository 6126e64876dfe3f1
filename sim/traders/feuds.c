/* Murder, and feuds between families. A family is all of a district who share a surname. Each side
 * of a feud has a row, found by a hash, so that nobody has to search for their kin; a family whose
 * row is taken keeps the peace. The sides strike by turns, each killing the cause of the next,
 * until a killer hangs, the families marry, or the wrong is forgotten. */
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    FEUD_DAYS = 12 * TRADERS_YEAR_DAYS,
    STRIKE_MONTHS = 400, /* an adult of the wronged family strikes once in this many */
    HANGED_PERCENT = 30,
    FLEEING_PERCENT = 25
};

static uint32_t draw(traders_game *game, uint32_t bound)
{
    return sim_random_below(&game->streams[STREAM_PEOPLE], bound);
}

static traders_feud *row_for(traders_game *game, uint32_t market, uint32_t family)
{
    return &game->feuds[sim_below(sim_hash(0, market, family), game->feud_count)];
}

static bool is_running(const traders_game *game, const traders_feud *feud)
{
    return feud->until > game->chronicle.day;
}

/* The side that a family is on, or null. */
static traders_feud *side_of(traders_game *game, uint32_t market, uint32_t family)
{
    traders_feud *feud = row_for(game, market, family);
    return is_running(game, feud) && feud->market == market && feud->family == family ? feud : NULL;
}

/* Finds both sides, if the two people's families are at feud in the district of the first. */
static bool find_sides(traders_game *game, const traders_person *one, const traders_person *other,
                       traders_feud *sides[2])
{
    const uint32_t market = traders_market_of(game, one->home);
    sides[0] = side_of(game, market, one->name.family);
    sides[1] = side_of(game, market, other->name.family);
    return sides[0] != NULL && sides[1] != NULL && sides[0]->enemy == other->name.family;
}

void traders_start_feud(traders_game *game, const traders_person *wronged,
                        const traders_person *culprit, uint32_t cause)
{
    const uint32_t market = traders_market_of(game, wronged->home);
    const uint32_t families[2] = {wronged->name.family, culprit->name.family};
    traders_feud *sides[2] = {row_for(game, market, families[0]),
                              row_for(game, market, families[1])};
    if (families[0] == 0 || families[1] == 0 || sides[0] == sides[1] ||
        is_running(game, sides[0]) || is_running(game, sides[1])) {
        return;
    }
    const traders_event event = {.kind = NEWS_FEUD,
                                 .place = wronged->home,
                                 .actor = wronged,
                                 .other = culprit,
                                 .cause = cause};
    const uint32_t start = traders_report(game, event);
    for (uint32_t side = 0; start != 0 && side < 2; side++) {
        *sides[side] = (traders_feud){.market = market,
                                      .family = families[side],
                                      .enemy = families[1 - side],
                                      .cause = start,
                                      .until = game->chronicle.day + FEUD_DAYS,
                                      .wronged = side == 0};
    }
}

static void end_feud(traders_feud *sides[2])
{
    *sides[0] = (traders_feud){0};
    *sides[1] = (traders_feud){0};
}

void traders_join_families(traders_game *game, const traders_person *one,
                           const traders_person *other)
{
    traders_feud *sides[2];
    if (!find_sides(game, one, other, sides)) {
        return;
    }
    const traders_event event = {.kind = NEWS_TRUCE,
                                 .place = one->home,
                                 .actor = one,
                                 .other = other,
                                 .cause = sides[0]->cause};
    if (traders_report(game, event) != 0) {
        end_feud(sides);
    }
}

void traders_pursue_feud(traders_game *game, uint32_t person)
{
    const traders_person *who = &game->people[person];
    const uint32_t market = traders_market_of(game, who->home);
    traders_feud *own = side_of(game, market, who->name.family);
    if (own == NULL) {
        return;
    }
    own->member = person;
    const traders_feud *enemy = side_of(game, market, own->enemy);
    if (!own->wronged || enemy == NULL || draw(game, STRIKE_MONTHS) != 0) {
        return;
    }
    const traders_person *victim = &game->people[enemy->member];
    if (victim->alive && victim->name.family == own->enemy && enemy->member != person &&
        victim->months >= TRADERS_ADULT_MONTHS && victim->spouse != person &&
        traders_market_of(game, victim->home) == market) {
        traders_murder(game, person, enemy->member, own->cause);
    }
}

/* Returns whether the killer was hanged. */
static bool hang(traders_game *game, uint32_t killer, traders_event event)
{
    event.kind = NEWS_EXECUTION;
    return traders_can_die(game, killer, DEATH_VIOLENCE) && traders_report(game, event) != 0 &&
           traders_kill(game, killer, DEATH_VIOLENCE);
}

/* The town that takes a killer in makes an enemy of the one that they fled. */
static void flee(traders_game *game, uint32_t killer, traders_event event)
{
    const uint32_t market = traders_market_of(game, event.place);
    const uint32_t refuge =
        traders_some_neighbour(game, market, sim_random_next(&game->streams[STREAM_PEOPLE]));
    if (refuge == market || !traders_can_move(game, killer)) {
        return;
    }
    event.kind = NEWS_FLIGHT;
    const uint32_t flight = traders_report_between(game, event, refuge);
    if (flight != 0) {
        traders_move_house(game, killer, refuge);
        traders_aggrieve(game, market, refuge, ANGER_AT_SHELTER, flight);
    }
}

void traders_murder(traders_game *game, uint32_t killer, uint32_t victim, uint32_t cause)
{
    const traders_person *slayer = &game->people[killer];
    const traders_person *slain = &game->people[victim];
    traders_event event = {
        .kind = NEWS_MURDER, .place = slain->home, .actor = slain, .other = slayer, .cause = cause};
    const uint32_t murder =
        traders_can_die(game, victim, DEATH_VIOLENCE) ? traders_report(game, event) : 0;
    if (murder == 0) {
        return;
    }
    traders_kill(game, victim, DEATH_VIOLENCE);
    event = (traders_event){.place = slain->home, .actor = slayer, .other = slain, .cause = murder};
    traders_feud *sides[2];
    const bool at_feud = find_sides(game, slain, slayer, sides);
    const uint32_t fate = draw(game, 100);
    if (fate < HANGED_PERCENT && hang(game, killer, event)) {
        if (at_feud) {
            end_feud(sides);
        }
        return;
    }
    if (at_feud) {
        for (uint32_t side = 0; side < 2; side++) {
            sides[side]->cause = murder;
            sides[side]->wronged = side == 0;
        }
    } else {
        traders_start_feud(game, slain, slayer, murder);
    }
    if (fate >= 100 - FLEEING_PERCENT) {
        flee(game, killer, event);
    }
}
