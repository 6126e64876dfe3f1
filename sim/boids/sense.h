/* What each fish senses of its neighbours. The plain kernel defines the result. */
#ifndef SIM_BOIDS_SENSE_H
#define SIM_BOIDS_SENSE_H

#include "sim/boids/world.h"

/* The phase: fills the grid, and then world->senses for the fish that steer this tick. */
void boids_sense_neighbours(boids_world *world);

boids_sense_kernel boids_sense_kernel_for(sim_simd simd);

#if SIM_HAS_AVX2
void boids_sense_avx2(const boids_grid *grid, const boids_neighbourhood *around,
                      boids_sense *senses);
#endif

#if SIM_HAS_NEON
void boids_sense_neon(const boids_grid *grid, const boids_neighbourhood *around,
                      boids_sense *senses);
#endif

#endif
