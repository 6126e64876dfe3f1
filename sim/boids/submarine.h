/* The player's submarine: the phases `commands`, `sonar` and `submarine`, and the bot. */
#ifndef SIM_BOIDS_SUBMARINE_H
#define SIM_BOIDS_SUBMARINE_H

#include "sim/boids/world.h"

enum {
    BOIDS_FULL_ASTERN = -1,
    BOIDS_FULL_AHEAD = 4,
    BOIDS_PING_TICKS = 8,
    BOIDS_HULL_CLEARANCE = SIM_FIXED(2), /* from the floor and the surface */
    BOIDS_CHART_EDGE = SIM_FIXED(12000)  /* it stops here, so that its sea life stays in the sea */
};

void boids_submarine_init(boids_submarine *submarine);

/* Applies the frame's commands to the submarine's orders. Unknown ones are ignored. */
void boids_obey(boids_world *world);

/* Ages a ping, and ends it after BOIDS_PING_TICKS. */
void boids_sonar(boids_world *world);

/* Where the submarine will be a tick later. */
boids_submarine boids_submarine_next(const boids_sea *sea, boids_submarine submarine);
void boids_sail(boids_world *world);

/* How far away fish take fright: a ping carries further than the hull's noise. */
fix16_t boids_submarine_reach(const boids_submarine *submarine);

/* Writes the bot's commands for a frame, and returns how many. */
size_t boids_bot(const boids_world *world, int64_t frame, boids_command *commands, size_t capacity);

#endif
