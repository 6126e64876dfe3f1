/* The sea's floor, and directions. */
#include "sim/boids/sea.h"

#include "sim/core/random.h"

enum { BEARING_PRECISION = SIM_ONE / 1024 };

void boids_sea_init(boids_sea *sea, uint64_t seed)
{
    const uint64_t floor_seed = sim_seed_for(seed, "floor");
    const uint32_t relief = BOIDS_HIGHEST_FLOOR - BOIDS_DEEPEST_FLOOR;
    for (int32_t y = 0; y < BOIDS_FLOOR_POINTS; y++) {
        for (int32_t x = 0; x < BOIDS_FLOOR_POINTS; x++) {
            const uint32_t height = sim_below(sim_hash(floor_seed, x, y), relief);
            sea->floor[y][x] = BOIDS_DEEPEST_FLOOR + (fix16_t)height;
        }
    }
}

sim_vector boids_along(fix16_t heading, fix16_t length)
{
    return (sim_vector){sim_mul(sim_cos(heading), length), sim_mul(sim_sin(heading), length), 0};
}

/* A binary search: the cross product says on which side of a guess the answer lies. */
fix16_t boids_bearing(sim_vector from, sim_vector to)
{
    const sim_vector offset = sim_vector_sub(to, from);
    fix16_t bearing = offset.y < 0 ? SIM_HALF : 0;
    for (fix16_t step = SIM_HALF / 2; step >= BEARING_PRECISION; step /= 2) {
        const sim_vector guess = boids_along(bearing + step, SIM_ONE);
        if ((int64_t)guess.x * offset.y >= (int64_t)guess.y * offset.x) {
            bearing += step;
        }
    }
    return bearing;
}

fix16_t boids_level_distance(sim_vector a, sim_vector b)
{
    return sim_vector_length((sim_vector){a.x - b.x, a.y - b.y, 0});
}
