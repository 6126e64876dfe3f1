/* Paces a match for a person: logic at a fixed rate, with pause, step and speed, and a picture
 * between the ticks. It knows no terminal and no clock; the caller brings keys and elapsed time. */
#ifndef SIM_VIEW_PLAYER_H
#define SIM_VIEW_PLAYER_H

#include "sim/core/match.h"
#include "sim/view/view.h"

typedef struct sim_player {
    sim_match *match;
    const sim_view *view;
    void *view_data;
    uint32_t rate;
    int32_t speed;    /* the rate is doubled this many times; may be negative */
    int64_t progress; /* towards the next tick, in microseconds at normal speed and 1 Hz */
    fix16_t blend;
    bool paused;
    bool over;
    bool helping;
    bool quitting;
    uint8_t *commands; /* waiting for the next tick */
    size_t command_count;
    sim_canvas scene;
} sim_player;

/* Free it even after a failure. */
bool sim_player_init(sim_player *player, sim_match *match, uint32_t rate, sim_error *error);
void sim_player_free(sim_player *player);

void sim_player_press(sim_player *player, int32_t key);

/* Lets real time pass. Call sim_player_tick while it returns true, or until it is time to draw. */
void sim_player_elapse(sim_player *player, int64_t microseconds);

/* Runs one tick, if one is due. */
bool sim_player_tick(sim_player *player);

/* Draws the scene and the two bars on a blank canvas. Returns false without memory. */
bool sim_player_draw(sim_player *player, sim_canvas *screen);

#endif
