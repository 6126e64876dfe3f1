/* The sea: its bounds, its rolling floor, and directions in it. */
#ifndef SIM_BOIDS_SEA_H
#define SIM_BOIDS_SEA_H

#include "sim/core/vector.h"

enum {
    /* Nothing is further from the origin, so any two positions can be subtracted. */
    BOIDS_SEA_EDGE = 16000 * SIM_ONE,
    BOIDS_DEEPEST_FLOOR = -48 * SIM_ONE,
    BOIDS_HIGHEST_FLOOR = -32 * SIM_ONE,
    BOIDS_FLOOR_POINTS = 64,   /* along each side, after which the floor repeats */
    BOIDS_FLOOR_STEP_BITS = 5, /* they are 32 m apart */
};

typedef struct boids_sea {
    fix16_t floor[BOIDS_FLOOR_POINTS][BOIDS_FLOOR_POINTS];
} boids_sea;

void boids_sea_init(boids_sea *sea, uint64_t seed);

/* The floor's z under a position. */
static inline fix16_t boids_floor_under(const boids_sea *sea, sim_vector position)
{
    const uint32_t x = (uint32_t)position.x >> BOIDS_FLOOR_STEP_BITS;
    const uint32_t y = (uint32_t)position.y >> BOIDS_FLOOR_STEP_BITS;
    const uint32_t west = x / SIM_ONE % BOIDS_FLOOR_POINTS;
    const uint32_t east = (west + 1) % BOIDS_FLOOR_POINTS;
    const fix16_t *south = sea->floor[y / SIM_ONE % BOIDS_FLOOR_POINTS];
    const fix16_t *north = sea->floor[(y / SIM_ONE + 1) % BOIDS_FLOOR_POINTS];
    const fix16_t eastward = (fix16_t)(x % SIM_ONE);
    return sim_lerp(sim_lerp(south[west], south[east], eastward),
                    sim_lerp(north[west], north[east], eastward), (fix16_t)(y % SIM_ONE));
}

/* The position, moved to lie in the sea and `clearance` away from both floor and surface. */
static inline sim_vector boids_keep_in_water(const boids_sea *sea, sim_vector position,
                                             fix16_t clearance)
{
    position.x = sim_max(sim_min(position.x, BOIDS_SEA_EDGE), -BOIDS_SEA_EDGE);
    position.y = sim_max(sim_min(position.y, BOIDS_SEA_EDGE), -BOIDS_SEA_EDGE);
    position.z = sim_min(position.z, -clearance);
    if (position.z < BOIDS_HIGHEST_FLOOR + clearance) {
        position.z = sim_max(position.z, boids_floor_under(sea, position) + clearance);
    }
    return position;
}

/* A level vector of this length. */
sim_vector boids_along(fix16_t heading, fix16_t length);

/* The same direction, from 0 up to one turn. */
static inline fix16_t boids_wrap_heading(fix16_t heading)
{
    return (fix16_t)((uint32_t)heading % SIM_ONE);
}

/* The heading that leads from one position to another, to a 1024th of a turn. */
fix16_t boids_bearing(sim_vector from, sim_vector to);

/* The distance between two positions, seen from above. */
fix16_t boids_level_distance(sim_vector a, sim_vector b);

#endif
