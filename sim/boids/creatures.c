/* Lone creatures. None reads another, so their order cannot matter. */
#include "sim/boids/creatures.h"

#include "sim/boids/species.h"

enum {
    HUNT_CYCLE = 400, /* a shark rests until HUNT_START, and stalks one shoal for the rest */
    HUNT_START = 100,
    HUNT_STAGGER = 64, /* sharks start up to this many ticks apart */
    SHY_DISTANCE = SIM_FIXED(10),
    CLIMB_RATE = SIM_FIXED(0.06)
};

void boids_roam(boids_world *world)
{
    if (!boids_second_ends(world)) {
        return;
    }
    sim_random *stream = &world->streams[BOIDS_STREAM_CREATURES];
    for (uint32_t i = 0; i < world->creature_count; i++) {
        boids_creature *creature = &world->creatures[i];
        const fix16_t agility = boids_kind_table[creature->kind].agility;
        creature->turn =
            sim_mul(agility, SIM_DRAW(world->host.recorder, stream, -SIM_ONE, SIM_ONE));
    }
}

/* Ties go to the lower id. */
static int32_t nearest_shoal(const boids_world *world, sim_vector position)
{
    uint32_t nearest = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        const boids_shoal *shoal = &world->shoals[i];
        const uint64_t squared = sim_vector_square(sim_vector_sub(shoal->centre, position));
        if (squared < least || (squared == least && shoal->id < world->shoals[nearest].id)) {
            nearest = i;
            least = squared;
        }
    }
    return (int32_t)nearest;
}

static void choose_prey(const boids_world *world, boids_creature *shark)
{
    const int64_t moment = (world->frame + shark->id % HUNT_STAGGER) % HUNT_CYCLE;
    if (moment < HUNT_START) {
        shark->prey = BOIDS_NO_PREY;
    } else if (shark->prey == BOIDS_NO_PREY) {
        shark->prey = nearest_shoal(world, shark->position);
    }
}

/* 1 if the target is to the left of the creature's heading, and otherwise -1. */
static int32_t side_of(const boids_creature *creature, sim_vector target)
{
    const sim_vector ahead = boids_along(creature->heading, SIM_ONE);
    const sim_vector offset = sim_vector_sub(target, creature->position);
    return (int64_t)ahead.x * offset.y > (int64_t)ahead.y * offset.x ? 1 : -1;
}

static void swim(const boids_world *world, boids_creature *creature)
{
    const boids_kind_traits *traits = &boids_kind_table[creature->kind];
    const sim_vector submarine = world->submarine.position;
    fix16_t turn = creature->turn;
    fix16_t wanted_z = traits->home_z;
    if (sim_vector_length(sim_vector_sub(submarine, creature->position)) < SHY_DISTANCE) {
        turn = -side_of(creature, submarine) * traits->agility;
        wanted_z = creature->position.z > submarine.z ? 0 : BOIDS_DEEPEST_FLOOR;
    } else if (creature->prey != BOIDS_NO_PREY) {
        const sim_vector prey = world->shoals[creature->prey].centre;
        turn = side_of(creature, prey) * traits->agility;
        wanted_z = prey.z;
    }
    creature->heading = boids_wrap_heading(creature->heading + turn);

    sim_vector step = boids_along(creature->heading, traits->speed);
    step.z = sim_clamp(wanted_z - creature->position.z, -CLIMB_RATE, CLIMB_RATE);
    creature->position = boids_keep_in_water(&world->sea, sim_vector_add(creature->position, step),
                                             BOIDS_CREATURE_CLEARANCE);
}

void boids_swim_creatures(boids_world *world)
{
    for (uint32_t i = 0; i < world->creature_count; i++) {
        boids_creature *creature = &world->creatures[i];
        if (creature->kind == BOIDS_SHARK) {
            choose_prey(world, creature);
        }
        swim(world, creature);
    }
}
