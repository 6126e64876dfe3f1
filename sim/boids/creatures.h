/* Lone creatures: the phases `roam` and `creatures`. */
#ifndef SIM_BOIDS_CREATURES_H
#define SIM_BOIDS_CREATURES_H

#include "sim/boids/world.h"

enum { BOIDS_CREATURE_CLEARANCE = SIM_FIXED(1) /* from the floor and the surface */ };

/* Once a second, each creature picks a new rate of turn at random. */
void boids_roam(boids_world *world);

/* Sharks choose and stalk their prey; all keep away from the submarine, and swim. */
void boids_swim_creatures(boids_world *world);

#endif
