#include "game.h"

#include <stdlib.h>

enum { RING = 4096, TOP_SPEED = 24, REACH = 40, STREAK = 5 };

static uint32_t draw(game *state, retick_recorder *recorder)
{
    state->random = state->random * 1664525U + 1013904223U;
    RETICK_TRACE(recorder, "draw", state->random);
    return state->random >> 16;
}

void game_start(game *state)
{
    *state = (game){.random = 7};
    for (uint32_t player = 0; player < PLAYERS; player++) {
        state->ships[player] = (ship){.player = player, .position = (int32_t)player * RING / 2};
    }
    for (size_t i = 0; i < COINS; i++) {
        state->coins[i] = (int32_t)(draw(state, NULL) % RING);
    }
}

static void fly(ship *flyer, int8_t thrust)
{
    if (abs(flyer->speed + thrust) <= TOP_SPEED) {
        flyer->speed += thrust;
    }
    flyer->position = (flyer->position + flyer->speed + RING) % RING;
}

/* The bug: the fanfare for a streak is only for the local player, and so is its bonus. */
static void reward(ship *winner, uint32_t viewer, bool fixed)
{
    winner->score++;
    if (winner->score % STREAK == 0 && (fixed || winner->player == viewer)) {
        winner->score++;
    }
}

void game_step(game *state, const int8_t thrust[PLAYERS], uint32_t viewer, bool fixed,
               retick_recorder *recorder)
{
    retick_phase(recorder, "fly");
    for (size_t player = 0; player < PLAYERS; player++) {
        fly(&state->ships[player], thrust[player]);
    }
    retick_phase(recorder, "collect");
    for (size_t player = 0; player < PLAYERS; player++) {
        for (size_t i = 0; i < COINS; i++) {
            if (abs(state->ships[player].position - state->coins[i]) < REACH) {
                reward(&state->ships[player], viewer, fixed);
                state->coins[i] = (int32_t)(draw(state, recorder) % RING);
            }
        }
    }
}
