/* The game: two ships chase coins on a ring. It knows nothing of the network. */
#ifndef NETPLAY_GAME_H
#define NETPLAY_GAME_H

#include <retick.h>
#include <stdbool.h>

enum { PLAYERS = 2, COINS = 6 };

typedef struct ship {
    uint32_t player;
    int32_t position;
    int32_t speed;
    uint32_t score;
} ship;

typedef struct game {
    int64_t frame;
    uint32_t random;
    ship ships[PLAYERS];
    int32_t coins[COINS];
} game;

void game_start(game *state);

/* `thrust` is each player's input. `viewer` is the local player, which logic has no business to
 * know; without `fixed` it does. */
void game_step(game *state, const int8_t thrust[PLAYERS], uint32_t viewer, bool fixed,
               retick_recorder *recorder);

#endif
