/* The sea-life controller: it keeps the sea around the submarine stocked, and decides how often
 * each shoal steers. It looks only at the simulation's state, never at a camera or a clock. */
#ifndef SIM_BOIDS_SEA_LIFE_H
#define SIM_BOIDS_SEA_LIFE_H

#include "sim/boids/world.h"

enum { BOIDS_LONGEST_PERIOD = 4 };

/* Sets the range and the numbers of shoals and creatures from world->fish_count. */
void boids_plan_sea_life(boids_world *world);

/* Stocks the whole range, before the first frame. */
void boids_stock_sea(boids_world *world);

/* The phase: whatever has left the range is removed, and a newcomer spawns at its edge. */
void boids_tend_sea_life(boids_world *world);

#endif
