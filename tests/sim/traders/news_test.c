/* How news travels, and what it loses on the way. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/traders/news.h"
#include "tests/sim/traders/fixture.h"

/* From Ash along the quickest way; the fixture's markets lie on one line. */
static const int32_t days_from_ash[MARKETS] = {0, 2, 4, 6, 8};

static int32_t days_between(uint32_t place, uint32_t market)
{
    const int32_t gap = days_from_ash[place % MARKETS] - days_from_ash[market];
    return (gap < 0 ? -gap : gap) + (place >= MARKETS);
}

static const traders_tale *find(const traders_tale *tales, uint32_t count, uint32_t event)
{
    for (uint32_t i = 0; i < count; i++) {
        if (tales[i].event == event) {
            return &tales[i];
        }
    }
    return NULL;
}

/* Whether a merchant who was a day from the market yesterday had the tale with them. */
static bool was_brought(const traders_merchant *yesterday, uint32_t market, uint32_t event)
{
    for (const traders_merchant *merchant = yesterday; merchant < yesterday + MARKETS; merchant++) {
        if (merchant->journey.to == market && merchant->journey.days_left == 1 &&
            find(merchant->tales, TRADERS_CARRIED_TALES, event) != NULL) {
            return true;
        }
    }
    return false;
}

Test(news, is_never_faster_than_its_carrier)
{
    traders_game *game = fixture_game(200, 1);
    cr_assert_eq(game->merchant_count, MARKETS);
    uint32_t from_afar = 0;
    for (int32_t day = 0; day < 10 * TRADERS_YEAR_DAYS; day++) {
        traders_merchant yesterday[MARKETS];
        memcpy(yesterday, game->merchants, sizeof yesterday);
        fixture_let_bot_play(game, 1);
        for (uint32_t slot = 0; slot < MARKETS * TRADERS_MARKET_TALES; slot++) {
            const uint32_t market = slot / TRADERS_MARKET_TALES;
            const traders_tale *tale = &game->markets[market].tales[slot % TRADERS_MARKET_TALES];
            if (tale->event == 0 || tale->heard != day) {
                continue;
            }
            cr_assert_geq(day - tale->day, days_between(tale->place, market));
            if (tale->place % MARKETS != market) {
                cr_assert(was_brought(yesterday, market, tale->event));
                from_afar++;
            }
        }
    }
    cr_assert_gt(from_afar, 100);
    traders_close(game);
}

Test(news, stays_in_its_district_when_there_are_no_merchants)
{
    traders_game *game = fixture_game(200, 1);
    fixture_keep_merchants(game, 0);
    for (int32_t day = 0; day < 5 * TRADERS_YEAR_DAYS; day++) {
        fixture_let_bot_play(game, 1);
        for (uint32_t slot = 0; slot < MARKETS * TRADERS_MARKET_TALES; slot++) {
            const uint32_t market = slot / TRADERS_MARKET_TALES;
            const traders_tale *tale = &game->markets[market].tales[slot % TRADERS_MARKET_TALES];
            cr_assert(tale->event == 0 || tale->place % MARKETS == market);
        }
    }
    cr_assert_gt(game->player.tales_heard, 10);
    traders_close(game);
}

Test(news, reaches_the_player_only_by_road_and_only_if_they_listen)
{
    traders_game *game = fixture_game(200, 1);
    cr_assert_eq(game->player.journey.at, ASH);
    traders_report(game, (traders_event){.kind = NEWS_DEED, .place = DUN});
    const uint32_t event = game->chronicle.last_event;
    while (find(game->markets[ASH].tales, TRADERS_MARKET_TALES, event) == NULL) {
        cr_assert_null(find(game->player.journal, TRADERS_JOURNAL_TALES, event));
        cr_assert_lt(game->chronicle.day, 150);
        fixture_command(game, (traders_command){.verb = VERB_LISTEN});
    }
    fixture_wait(game, 2);
    cr_assert_null(find(game->player.journal, TRADERS_JOURNAL_TALES, event));
    cr_assert_eq(fixture_command(game, (traders_command){.verb = VERB_LISTEN}), OUTCOME_HEARD_NEWS);
    const traders_tale *tale = find(game->player.journal, TRADERS_JOURNAL_TALES, event);
    cr_assert(tale != NULL && tale->heard >= 6 && tale->retellings > 0);
    traders_close(game);
}

Test(news, loses_a_detail_at_each_retelling)
{
    static const char *const tellings[MARKETS] = {
        "Robbery near Ash: Alan Reed was robbed of 4321 coins by Bea Stone",
        "Robbery near Ash: Alan Reed was robbed of some 4000 coins by Bea Stone",
        "Robbery near Ash: Alan Reed was robbed by Bea Stone",
        "Robbery near Ash: Alan Reed was robbed",
        "Robbery near Ash",
    };
    traders_game *game = fixture_game(4, 1);
    traders_report(game, (traders_event){.kind = NEWS_ROBBERY,
                                         .place = ASH,
                                         .amount = 4321,
                                         .actor = &game->people[0],
                                         .other = &game->people[3]});
    for (uint32_t market = 0; market < MARKETS; market++) {
        char words[128];
        traders_describe_tale(game, &game->markets[market].tales[0], words, sizeof words);
        cr_assert_str_eq(words, tellings[market]);
        traders_merchant carrier = {.journey.at = market};
        traders_swap_tales(game, &carrier);
        carrier.journey.at = (market + 1) % MARKETS;
        traders_swap_tales(game, &carrier);
    }
    cr_assert_eq(game->markets[ASH].tales[0].retellings, 0);
    cr_assert_eq(game->markets[ASH].tales[1].event, 0);
    traders_close(game);
}
