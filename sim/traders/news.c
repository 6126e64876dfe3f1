/* Tales: which are worth keeping, and what each retelling loses. */
#include "sim/traders/news.h"

#include <string.h>

/* A detail is gone at this retelling. The first only rounds the amount. */
enum { AMOUNT_LOST = 2, OTHER_LOST = 3, ACTOR_LOST = 4, RETELLING_DAYS = 5, DECIMAL = 10 };

/* A tale is repeated for this many days, less RETELLING_DAYS for each retelling. */
static const int32_t lifetimes[NEWS_COUNT] = {
    [NEWS_SCANDAL] = 100,  [NEWS_WEDDING] = 70,   [NEWS_MURDER] = 100,    [NEWS_ROBBERY] = 70,
    [NEWS_HANGING] = 80,   [NEWS_WAR] = 150,      [NEWS_BATTLE] = 90,     [NEWS_PEACE] = 150,
    [NEWS_FAMINE] = 120,   [NEWS_PLAGUE] = 120,   [NEWS_DEED] = 180,      [NEWS_JILTING] = 20,
    [NEWS_DEPARTURE] = 15, [NEWS_DIVORCE] = 60,   [NEWS_LOVE_MATCH] = 50, [NEWS_FEUD] = 100,
    [NEWS_TRUCE] = 80,     [NEWS_EXECUTION] = 80, [NEWS_FLIGHT] = 90,     [NEWS_OUTLAWS] = 40,
    [NEWS_VICTORY] = 160,  [NEWS_SACK] = 150,     [NEWS_EXHAUSTION] = 40, [NEWS_FOUNDING] = 90,
    [NEWS_DESERTION] = 90, [NEWS_TRACK] = 40,     [NEWS_ROAD] = 60,       [NEWS_OVERGROWTH] = 30,
    [NEWS_RISE] = 90,      [NEWS_DECLINE] = 90,
};

/* Positive while the tale is worth telling. */
static int64_t interest(const traders_tale *tale, int32_t day)
{
    if (tale->event == 0) {
        return INT64_MIN;
    }
    return (int64_t)tale->day - day + lifetimes[tale->kind] - tale->retellings * RETELLING_DAYS;
}

static int32_t leading_figure(int32_t amount)
{
    int32_t scale = 1;
    while (amount / scale >= DECIMAL) {
        scale *= DECIMAL;
    }
    return amount / scale * scale;
}

static traders_tale retold(traders_tale tale)
{
    tale.retellings++;
    tale.amount = tale.retellings < AMOUNT_LOST ? leading_figure(tale.amount) : 0;
    if (tale.retellings >= OTHER_LOST) {
        tale.other = (traders_name){0};
        tale.other_place = tale.place;
    }
    if (tale.retellings >= ACTOR_LOST) {
        tale.actor = (traders_name){0};
    }
    return tale;
}

static bool knows(const traders_tale *tales, uint32_t count, uint32_t event)
{
    for (uint32_t i = 0; i < count; i++) {
        if (tales[i].event == event) {
            return true;
        }
    }
    return false;
}

/* A listener keeps a tale that is new to them, in place of a duller one. */
static void hear(traders_tale *tales, uint32_t count, traders_tale tale, int32_t day)
{
    if (interest(&tale, day) <= 0 || knows(tales, count, tale.event)) {
        return;
    }
    traders_tale *dullest = &tales[0];
    for (uint32_t i = 1; i < count; i++) {
        dullest = interest(&tales[i], day) < interest(dullest, day) ? &tales[i] : dullest;
    }
    if (interest(dullest, day) < interest(&tale, day)) {
        *dullest = tale;
        dullest->heard = day;
    }
}

static void retell(traders_market *market, const traders_tale *tale, int32_t day)
{
    if (tale->event != 0 && tale->retellings < TRADERS_MOST_RETELLINGS) {
        hear(market->tales, TRADERS_MARKET_TALES, retold(*tale), day);
    }
}

traders_tale *traders_tales_at(const traders_game *game, uint32_t place, uint32_t *count)
{
    const bool is_market = traders_is_market(game, place);
    *count = is_market ? TRADERS_MARKET_TALES : 1;
    return is_market ? game->markets[place].tales : &game->settlements[place].tale;
}

static traders_name name_of(const traders_person *person)
{
    return person != NULL ? person->name : (traders_name){0};
}

uint32_t traders_report_between(traders_game *game, traders_event event, uint32_t other_place)
{
    const traders_tale tale = {.event = ++game->chronicle.last_event,
                               .place = event.place,
                               .other_place = other_place,
                               .day = game->chronicle.day,
                               .amount = event.amount,
                               .actor = name_of(event.actor),
                               .other = name_of(event.other),
                               .kind = (uint8_t)event.kind};
    if (tale.event == game->parameters[TRADERS_OMIT]) {
        return 0;
    }
    uint32_t count = 0;
    traders_tale *tales = traders_tales_at(game, event.place, &count);
    hear(tales, count, tale, tale.day);
    if (game->witness.see != NULL) {
        game->witness.see(game->witness.user, &event, &tale);
    }
    return tale.event;
}

uint32_t traders_report(traders_game *game, traders_event event)
{
    return traders_report_between(game, event, event.place);
}

void traders_bring_tale(traders_game *game, uint32_t village)
{
    traders_tale *tale = &game->settlements[village].tale;
    const int32_t day = game->chronicle.day;
    if (tale->event != 0 && day - tale->day >= game->origins[village].market_days) {
        retell(&game->markets[traders_market_of(game, village)], tale, day);
        *tale = (traders_tale){0};
    }
}

void traders_swap_tales(traders_game *game, traders_merchant *merchant)
{
    traders_market *market = &game->markets[merchant->journey.at];
    const int32_t day = game->chronicle.day;
    for (uint32_t i = 0; i < TRADERS_CARRIED_TALES; i++) {
        retell(market, &merchant->tales[i], day);
    }
    for (uint32_t i = 0; i < TRADERS_MARKET_TALES; i++) {
        hear(merchant->tales, TRADERS_CARRIED_TALES, market->tales[i], day);
    }
}

uint32_t traders_listen(traders_game *game)
{
    traders_player *player = &game->player;
    const int32_t day = game->chronicle.day;
    uint32_t count = 0;
    const traders_tale *tales = traders_tales_at(game, player->journey.at, &count);
    uint32_t heard = 0;
    for (uint32_t i = 0; i < count; i++) {
        traders_tale *journal = player->journal;
        if (interest(&tales[i], day) <= 0 ||
            knows(journal, TRADERS_JOURNAL_TALES, tales[i].event)) {
            continue;
        }
        memmove(&journal[1], &journal[0], (TRADERS_JOURNAL_TALES - 1) * sizeof *journal);
        journal[0] = tales[i];
        journal[0].heard = day;
        heard++;
    }
    player->tales_heard += heard;
    return heard;
}
