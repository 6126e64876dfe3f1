/* The hazard `float`: a fish's escape is worked out in floating point. The formula is the same, but
 * it rounds differently from the fixed-point one, and from one compiler to the next. */
#include "sim/hazards/hazards.h"

#include <math.h>

#include "sim/boids/flee.h"
#include "sim/boids/shoals.h"

static void startle_in_float(boids_world *world, boids_fish *fish, const boids_fright *fright)
{
    (void)world;
    const float x = fix16_to_float(fright->away.x);
    const float y = fix16_to_float(fright->away.y);
    const float z = fix16_to_float(fright->away.z);
    const float distance = sqrtf(x * x + y * y + z * z);
    const float fear = 1.0f - distance / fix16_to_float(fright->reach);
    const float scale = distance > 0.0f ? fear * fix16_to_float(BOIDS_PANIC) / distance : 0.0f;

    const sim_vector push = {fix16_from_float(x * scale), fix16_from_float(y * scale),
                             fix16_from_float(z * scale)};
    const sim_vector change = sim_vector_add(push, boids_scatter(fright->luck, BOIDS_DART));
    fish->velocity = sim_vector_limit(sim_vector_add(fish->velocity, change), BOIDS_TOP_SPEED);
}

static void flee_in_float(boids_world *world)
{
    boids_for_each_fright(world, startle_in_float);
}

static const boids_hazard hooks = {BOIDS_PHASE_FLEE, flee_in_float, 0};

const sim_hazard hazard_float = {.name = "float",
                                 .scenario = "boids",
                                 .about = "one phase computes in floating point",
                                 .hooks = &hooks};
