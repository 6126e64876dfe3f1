/* How shoals swim: the phases `wander`, `steer` and `move`. */
#ifndef SIM_BOIDS_SHOALS_H
#define SIM_BOIDS_SHOALS_H

#include "sim/boids/world.h"

enum {
    BOIDS_SHOAL_TURN = SIM_FIXED(0.03),    /* the most that a shoal's heading changes in a second */
    BOIDS_FISH_CLEARANCE = SIM_FIXED(0.25) /* no fish is ever nearer to the floor or the surface */
};

/* Once a second, each shoal alters its heading at random. */
void boids_wander(boids_world *world);

/* Changes the velocity of each fish whose shoal is due, from what it has sensed. */
void boids_steer(boids_world *world);

/* Moves every fish, due or not. */
void boids_move(boids_world *world);

/* Sets the shoal's centre from its fish. */
void boids_measure_shoal(const boids_world *world, boids_shoal *shoal);

/* A vector of up to `size` along each axis, from the upper 48 of some random bits. */
static inline sim_vector boids_scatter(uint64_t bits, fix16_t size)
{
    return (sim_vector){(fix16_t)(((int64_t)(int16_t)(bits >> 16) * size) >> 15),
                        (fix16_t)(((int64_t)(int16_t)(bits >> 32) * size) >> 15),
                        (fix16_t)(((int64_t)(int16_t)(bits >> 48) * size) >> 15)};
}

#endif
