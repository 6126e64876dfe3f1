/* The hazard `random`: a startled fish darts by the generator that is meant for bubbles and sounds.
 * That one is seeded from the clock, not from the match. */
#include "sim/hazards/hazards.h"

#include "sim/boids/flee.h"
#include "sim/core/clock.h"

typedef struct effects {
    sim_random generator;
    bool seeded;
} effects;

static uint64_t effects_random(effects *local)
{
    if (!local->seeded) {
        sim_random_init(&local->generator, (uint64_t)sim_clock_microseconds(), "effects");
        local->seeded = true;
    }
    return sim_random_next(&local->generator);
}

static void startle_at_random(boids_world *world, boids_fish *fish, const boids_fright *fright)
{
    boids_fright unshared = *fright;
    unshared.luck = effects_random(world->hazard_memory);
    fish->velocity = boids_escape(fish, &unshared);
}

static void flee_at_random(boids_world *world)
{
    boids_for_each_fright(world, startle_at_random);
}

static const boids_hazard hooks = {BOIDS_PHASE_FLEE, flee_at_random, sizeof(effects)};

const sim_hazard hazard_random = {.name = "random",
                                  .scenario = "boids",
                                  .about = "a generator is not seeded from the match",
                                  .hooks = &hooks};
