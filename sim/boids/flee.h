/* The phase `flee`: fish dart away from the submarine, from its ping, and from a stalking shark. */
#ifndef SIM_BOIDS_FLEE_H
#define SIM_BOIDS_FLEE_H

#include "sim/boids/world.h"

enum {
    BOIDS_PANIC =
        SIM_FIXED(0.3), /* acceleration right beside a threat; it falls to zero at its reach */
    BOIDS_DART = SIM_FIXED(0.04) /* the random part, along each axis */
};

typedef struct boids_fright {
    sim_vector away; /* from the threat to the fish */
    fix16_t reach;
    uint64_t luck; /* random bits for this fish in this tick */
} boids_fright;

typedef void (*boids_reaction)(boids_world *world, boids_fish *fish, const boids_fright *fright);

/* Calls `react` for each fish within reach of a threat: the submarine first, then sharks in order.
 */
void boids_for_each_fright(boids_world *world, boids_reaction react);

/* The velocity of a fish that takes fright. */
sim_vector boids_escape(const boids_fish *fish, const boids_fright *fright);

void boids_flee(boids_world *world);

#endif
