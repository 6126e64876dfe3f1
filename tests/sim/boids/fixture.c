/* Matches of boids for the tests. */
#include "tests/sim/boids/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

#include "sim/hazards/hazards.h"

static const sim_scenario *const scenarios[] = {&boids_scenario, NULL};

boids_world *open_boids(sim_match *match, sim_match_desc desc)
{
    desc.scenarios = scenarios;
    desc.hazards = sim_hazards;
    desc.scenario = "boids";
    desc.open_ended = true;
    desc.threads = desc.threads != 0 ? desc.threads : 1;
    sim_error error;
    cr_assert(sim_match_open(match, &desc, &error), "%s", error.message);
    return match->state;
}

void close_boids(sim_match *match)
{
    sim_error error;
    cr_assert(sim_match_close(match, &error), "%s", error.message);
}

void run_idle(sim_match *match, int32_t frames)
{
    for (int32_t i = 0; i < frames; i++) {
        cr_assert(sim_match_step(match, NULL, 0));
    }
}

void run_bot(sim_match *match, int32_t frames)
{
    for (int32_t i = 0; i < frames; i++) {
        cr_assert(sim_match_step_bot(match));
    }
}

void give_order(sim_match *match, boids_action action, int32_t amount)
{
    const boids_command command = {(int32_t)action, amount};
    cr_assert(sim_match_step(match, &command, 1));
}

bool same_state(const boids_world *a, const boids_world *b)
{
    return memcmp(a->fish, b->fish, a->fish_count * sizeof *a->fish) == 0 &&
           memcmp(a->shoals, b->shoals, a->shoal_count * sizeof *a->shoals) == 0 &&
           memcmp(a->creatures, b->creatures, a->creature_count * sizeof *a->creatures) == 0 &&
           memcmp(&a->submarine, &b->submarine, sizeof a->submarine) == 0 &&
           memcmp(&a->sea_life, &b->sea_life, sizeof a->sea_life) == 0 &&
           memcmp(a->streams, b->streams, sizeof a->streams) == 0;
}

double metres_between(sim_vector a, sim_vector b)
{
    const sim_vector apart = sim_vector_sub(a, b);
    return hypot(hypot(apart.x, apart.y), apart.z) / SIM_ONE;
}
