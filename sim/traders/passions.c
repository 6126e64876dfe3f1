/* Love and its consequences. An event leaves a person a tie: a feeling, with the event's number.
 * For some years the tie may bring on a scandal or a murder, which names that event as its cause,
 * and which leaves ties of its own. */
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

/* Chances are for one month, in parts of CERTAIN. */
enum { CERTAIN = 1 << 16, WAR_LONELINESS_CHANCE = 100 };

/* That a neighbour who could have married the bride or groom had hoped to. */
enum { JILTING_CHANCE = CERTAIN / 4 };

/* What the betrayed do, in percent. The rest forgive. */
enum { DIVORCE_PERCENT = 30, FEUD_PERCENT = 16, GRUDGE_PERCENT = 12, SPITE_PERCENT = 16 };

static const struct {
    uint32_t chance;
    uint8_t months;
} feelings[FEELING_COUNT] = {
    [FEELING_LONGING] = {900, 96}, [FEELING_LONELINESS] = {900, 60}, [FEELING_GRUDGE] = {1800, 48}};

static bool befalls(traders_game *game, uint32_t chance)
{
    return sim_random_below(&game->streams[STREAM_PEOPLE], CERTAIN) <
           chance * game->parameters[TRADERS_PASSION] / 100;
}

static void feel(traders_game *game, uint32_t person, traders_feeling feeling, uint32_t other,
                 uint32_t cause)
{
    if (cause != 0) {
        game->ties[person] = (traders_tie){.cause = cause,
                                           .other = other,
                                           .other_id = game->people[other].id,
                                           .months_left = feelings[feeling].months,
                                           .feeling = (uint8_t)feeling};
    }
}

static uint32_t report_pair(traders_game *game, traders_news kind, uint32_t actor, uint32_t other,
                            uint32_t cause)
{
    const traders_event event = {.kind = kind,
                                 .place = game->people[actor].home,
                                 .actor = &game->people[actor],
                                 .other = &game->people[other],
                                 .cause = cause};
    return traders_report(game, event);
}

void traders_jilt(traders_game *game, uint32_t person, uint32_t rival)
{
    /* The wedding may have moved the person, so a brother or sister need not share their home. */
    const traders_person *who = &game->people[person];
    if (game->parameters[TRADERS_PASSION] > 0 && traders_would_marry(game, who, rival) &&
        who->name.family != game->people[rival].name.family && befalls(game, JILTING_CHANCE)) {
        feel(game, rival, FEELING_LONGING, person,
             report_pair(game, NEWS_JILTING, person, rival, 0));
    }
}

void traders_take_to_the_road(traders_game *game, uint32_t person)
{
    const uint32_t spouse = game->people[person].spouse;
    if (game->parameters[TRADERS_PASSION] > 0 && spouse != BAKED_NONE) {
        feel(game, spouse, FEELING_LONELINESS, person,
             report_pair(game, NEWS_DEPARTURE, person, spouse, 0));
    }
}

static void marry_lovers(traders_game *game, uint32_t person, uint32_t lover, uint32_t cause)
{
    if (traders_would_marry(game, &game->people[person], lover) &&
        report_pair(game, NEWS_LOVE_MATCH, person, lover, cause) != 0) {
        traders_marry(game, person, lover);
    }
}

static void divorce(traders_game *game, uint32_t betrayed, uint32_t lover, uint32_t scandal)
{
    const uint32_t strayed = game->people[betrayed].spouse;
    const uint32_t parting = report_pair(game, NEWS_DIVORCE, betrayed, strayed, scandal);
    if (parting != 0) {
        game->people[betrayed].spouse = BAKED_NONE;
        game->people[strayed].spouse = BAKED_NONE;
        marry_lovers(game, strayed, lover, parting);
    }
}

/* `strayed` is married, and not to `lover`. */
static void catch_out(traders_game *game, uint32_t strayed, uint32_t lover, uint32_t cause)
{
    const uint32_t betrayed = game->people[strayed].spouse;
    const uint32_t scandal = report_pair(game, NEWS_SCANDAL, strayed, lover, cause);
    if (scandal == 0) {
        return;
    }
    const uint32_t temper = sim_random_below(&game->streams[STREAM_PEOPLE], 100);
    if (temper < DIVORCE_PERCENT) {
        divorce(game, betrayed, lover, scandal);
    } else if (temper < DIVORCE_PERCENT + FEUD_PERCENT) {
        traders_start_feud(game, &game->people[betrayed], &game->people[lover], scandal);
    } else if (temper < DIVORCE_PERCENT + FEUD_PERCENT + GRUDGE_PERCENT) {
        feel(game, betrayed, FEELING_GRUDGE, lover, scandal);
    } else if (temper < DIVORCE_PERCENT + FEUD_PERCENT + GRUDGE_PERCENT + SPITE_PERCENT) {
        feel(game, betrayed, FEELING_LONELINESS, strayed, scandal);
    }
}

/* A married person takes up with whoever of the district is looking for a match. */
static void stray(traders_game *game, uint32_t person, uint32_t cause)
{
    const traders_person *who = &game->people[person];
    uint32_t *suitor = &game->markets[traders_market_of(game, who->home)].suitors[!who->female];
    const uint32_t lover = *suitor;
    if (traders_suits(game, who, lover)) {
        *suitor = BAKED_NONE;
        catch_out(game, person, lover, cause);
    }
}

static void rekindle(traders_game *game, uint32_t person, uint32_t beloved, uint32_t cause)
{
    if (game->people[person].spouse == beloved) {
        return;
    }
    if (game->people[beloved].spouse != BAKED_NONE) {
        catch_out(game, beloved, person, cause);
    } else if (game->people[person].spouse != BAKED_NONE) {
        catch_out(game, person, beloved, cause);
    } else {
        marry_lovers(game, person, beloved, cause);
    }
}

static void act_on_tie(traders_game *game, uint32_t person)
{
    const traders_tie tie = game->ties[person];
    const traders_person *other = &game->people[tie.other];
    const bool lives = other->alive && other->id == tie.other_id;
    const bool acts = lives && befalls(game, feelings[tie.feeling].chance);
    game->ties[person].months_left--;
    if (!lives || acts || tie.months_left == 1) {
        game->ties[person] = (traders_tie){0};
    }
    if (!acts) {
        return;
    }
    if (tie.feeling == FEELING_LONGING) {
        rekindle(game, person, tie.other, tie.cause);
    } else if (tie.feeling == FEELING_GRUDGE) {
        traders_murder(game, person, tie.other, tie.cause);
    } else if (game->people[person].spouse == tie.other) {
        stray(game, person, tie.cause);
    }
}

void traders_brood(traders_game *game, uint32_t person)
{
    if (game->parameters[TRADERS_PASSION] == 0) {
        return;
    }
    const traders_person *who = &game->people[person];
    const uint32_t war = game->markets[traders_market_of(game, who->home)].war;
    if (game->ties[person].feeling != FEELING_NONE) {
        act_on_tie(game, person);
    } else if (war != BAKED_NONE && who->female && who->spouse != BAKED_NONE &&
               befalls(game, WAR_LONELINESS_CHANCE)) {
        stray(game, person, game->campaigns[war].declaration);
    }
    if (who->alive) {
        traders_pursue_feud(game, person);
    }
}
