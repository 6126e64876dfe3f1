/* A small world made by hand, whose distances the tests know:
 *
 *   Ash --2-- Birch --2-- Cedar --2-- Dun ~~2~~ Eyot      (days; ~ is by sea)
 *     \________5__________/
 *
 * Each market has one village, a day away, whose index is the market's plus MARKETS. */
#ifndef TESTS_TRADERS_FIXTURE_H
#define TESTS_TRADERS_FIXTURE_H

#include "sim/traders/game.h"

enum { ASH, BIRCH, CEDAR, DUN, EYOT, MARKETS, PLACES = 2 * MARKETS };
enum { ASH_BIRCH, ASH_CEDAR, BIRCH_CEDAR, CEDAR_DUN, DUN_EYOT, ROUTES };

/* Settlement s is home to the people from s * people_a_place on. The quest "The Ring" needs the
 * first person of Ash and of Eyot's village, and "The Will" the first of Ash and of Cedar. */
baked_world fixture_world(uint32_t people_a_place);

/* A game on that world, on one thread and with no recorder. The first has no parameters. */
traders_game *fixture_game(uint32_t people_a_place, uint64_t seed);
traders_game *fixture_game_under(uint32_t people_a_place, uint64_t seed,
                                 const uint32_t *parameters);

void fixture_wait(traders_game *game, int32_t days);
void fixture_let_bot_play(traders_game *game, int32_t days);

/* Runs one day with one command, and returns the outcome. */
traders_outcome fixture_command(traders_game *game, traders_command command);

/* Takes all merchants but the first `kept` out of the game, with their coin. */
void fixture_keep_merchants(traders_game *game, uint32_t kept);

/* Sets a stock, and enters the change in the ledger. */
void fixture_set_stock(traders_game *game, uint32_t place, uint32_t good, int64_t stock);

#endif
