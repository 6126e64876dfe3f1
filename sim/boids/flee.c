/* Finds the fish that are near a threat, and startles them. */
#include "sim/boids/flee.h"

#include "sim/boids/shoals.h"
#include "sim/boids/submarine.h"

enum {
    SHARK_REACH = SIM_FIXED(7),
    SHOAL_REACH =
        SIM_FIXED(32) /* a shoal whose centre is further from a threat's reach is not alarmed */
};

static bool is_within(sim_vector offset, fix16_t distance)
{
    return sim_vector_square(offset) < (uint64_t)((int64_t)distance * distance);
}

static void alarm_shoal(boids_world *world, const boids_shoal *shoal, sim_vector threat,
                        fix16_t reach, boids_reaction react)
{
    if (!is_within(sim_vector_sub(shoal->centre, threat), reach + SHOAL_REACH)) {
        return;
    }
    const uint64_t seed = sim_seed_for(world->seed, "flee");
    for (uint32_t i = shoal->first; i < shoal->first + shoal->size; i++) {
        boids_fish *fish = &world->fish[i];
        const sim_vector away = sim_vector_sub(fish->position, threat);
        if (is_within(away, reach)) {
            const boids_fright fright = {away, reach, sim_hash(seed, world->frame, fish->id)};
            react(world, fish, &fright);
        }
    }
}

void boids_for_each_fright(boids_world *world, boids_reaction react)
{
    const boids_submarine *submarine = &world->submarine;
    const fix16_t reach = boids_submarine_reach(submarine);
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        alarm_shoal(world, &world->shoals[i], submarine->position, reach, react);
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        const boids_creature *shark = &world->creatures[i];
        if (shark->prey != BOIDS_NO_PREY) {
            alarm_shoal(world, &world->shoals[shark->prey], shark->position, SHARK_REACH, react);
        }
    }
}

sim_vector boids_escape(const boids_fish *fish, const boids_fright *fright)
{
    const fix16_t fear = SIM_ONE - sim_div(sim_vector_length(fright->away), fright->reach);
    const sim_vector push = sim_vector_resize(fright->away, sim_mul(fear, BOIDS_PANIC));
    const sim_vector change = sim_vector_add(push, boids_scatter(fright->luck, BOIDS_DART));
    return sim_vector_limit(sim_vector_add(fish->velocity, change), BOIDS_TOP_SPEED);
}

static void startle(boids_world *world, boids_fish *fish, const boids_fright *fright)
{
    (void)world;
    fish->velocity = boids_escape(fish, fright);
}

void boids_flee(boids_world *world)
{
    boids_for_each_fright(world, startle);
}
