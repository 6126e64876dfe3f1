/* What the boids tick is measured against. */
#ifndef BENCH_SIM_BOIDS_BASELINES_H
#define BENCH_SIM_BOIDS_BASELINES_H

#include "sim/boids/world.h"

/* A sense kernel that calls libfixmath for its arithmetic. It gives the same bits. */
void sense_with_libfixmath(const boids_grid *grid, const boids_neighbourhood *around,
                           boids_sense *senses);

#if SIM_HAS_AVX2
/* The same flocking in floats, with AVX2 and FMA: sort into a grid, sense, steer and move. It
 * leaves out the floor, the threats and the sea-life controller, which favours it. */
typedef struct float_sea float_sea;

/* Returns null if the processor lacks AVX2 or FMA. */
float_sea *float_sea_open(const boids_world *world);
void float_sea_close(float_sea *sea);

/* Takes the world's fish as its own, so that both tick from the same state. */
void float_sea_copy(float_sea *sea, const boids_world *world);
void float_sea_tick(float_sea *sea);

/* The mean of boids_sense.kin, as the last tick found it. */
double float_sea_kin(const float_sea *sea);
#endif

#endif
