/* Spawns and removes shoals and lone creatures around the submarine. */
#include "sim/boids/sea_life.h"

#include "sim/boids/creatures.h"
#include "sim/boids/shoals.h"
#include "sim/boids/species.h"

enum {
    FISH_PER_SHOAL = 200,
    FEWEST_SHOALS = 4,
    FISH_PER_CREATURE = 1000,
    FEWEST_CREATURES = 8,
    RANGE_OF_ONE_FISH =
        SIM_FIXED(1.25), /* the range grows with the root of the count: 4.9 m2 a fish */
    LEAST_RANGE = SIM_FIXED(28),
    NEAR_RANGE = SIM_FIXED(32),
    SPAWN_INSET = SIM_FIXED(2),
    SPAWN_SPREAD = SIM_FIXED(0.2), /* a newcomer heads inwards, give or take this */
    FISH_SPACING = SIM_FIXED(1.9),
    CLEAR_WATER = SIM_FIXED(14) /* around the submarine at the start */
};

/* Where something enters the sea. */
typedef struct spawn_point {
    sim_vector position;
    fix16_t heading;
} spawn_point;

#define DRAW(world, low, high)                                                                     \
    SIM_DRAW((world)->host.recorder, &(world)->streams[BOIDS_STREAM_SEA_LIFE], low, high)

void boids_plan_sea_life(boids_world *world)
{
    const int32_t fish = (int32_t)world->fish_count;
    const fix16_t root = (fix16_t)sim_isqrt((uint64_t)fish << (2 * SIM_FRACTION_BITS));
    world->range = sim_max(sim_mul(root, RANGE_OF_ONE_FISH), LEAST_RANGE);
    world->near_range = NEAR_RANGE;
    world->shoal_count = (uint32_t)sim_min(sim_max(fish / FISH_PER_SHOAL, FEWEST_SHOALS), fish);
    world->creature_count = (uint32_t)(FEWEST_CREATURES + fish / FISH_PER_CREATURE);
}

/* Half the side of the cube that a new shoal fills. */
static fix16_t shoal_radius(const boids_shoal *shoal)
{
    uint32_t side = 1;
    while (side * side * side < shoal->size) {
        side++;
    }
    return (fix16_t)side * FISH_SPACING / 2;
}

static void spawn_shoal(boids_world *world, boids_shoal *shoal, spawn_point point, int32_t species)
{
    const boids_species_traits *traits = &boids_species_table[species];
    const uint64_t seed = sim_random_next(&world->streams[BOIDS_STREAM_SEA_LIFE]);
    const fix16_t radius = shoal_radius(shoal);
    const sim_vector course = boids_along(point.heading, traits->cruise);
    point.position.z = traits->home_z;
    const sim_vector centre = boids_keep_in_water(&world->sea, point.position, radius + SIM_ONE);

    shoal->id = world->sea_life.shoals_spawned++;
    shoal->species = species;
    shoal->period = 1;
    shoal->heading = point.heading;
    for (uint32_t i = 0; i < shoal->size; i++) {
        boids_fish *fish = &world->fish[shoal->first + i];
        const sim_vector place =
            sim_vector_add(centre, boids_scatter(sim_hash(seed, i, 0), radius));
        fish->id = world->sea_life.fish_spawned++;
        fish->shoal = shoal->id;
        fish->position = boids_keep_in_water(&world->sea, place, BOIDS_FISH_CLEARANCE);
        fish->velocity =
            sim_vector_add(course, boids_scatter(sim_hash(seed, i, 1), traits->cruise));
    }
    boids_measure_shoal(world, shoal);
}

static void spawn_creature(boids_world *world, boids_creature *creature, spawn_point point,
                           int32_t kind)
{
    point.position.z = boids_kind_table[kind].home_z;
    *creature = (boids_creature){
        .id = world->sea_life.creatures_spawned++,
        .kind = kind,
        .position = boids_keep_in_water(&world->sea, point.position, BOIDS_CREATURE_CLEARANCE),
        .heading = point.heading,
        .prey = BOIDS_NO_PREY,
    };
}

static spawn_point at_bearing(const boids_world *world, fix16_t bearing, fix16_t distance,
                              fix16_t heading)
{
    return (spawn_point){sim_vector_add(world->submarine.position, boids_along(bearing, distance)),
                         boids_wrap_heading(heading)};
}

/* Evenly over the range, but no nearer than `nearest`. */
static spawn_point anywhere(boids_world *world, fix16_t nearest)
{
    const fix16_t bearing = DRAW(world, 0, SIM_ONE - 1);
    const fix16_t area = DRAW(world, 0, SIM_ONE);
    const fix16_t heading = DRAW(world, 0, SIM_ONE - 1);
    const fix16_t distance = sim_mul(sim_sqrt(area), world->range - SPAWN_INSET);
    return at_bearing(world, bearing, sim_max(distance, nearest), heading);
}

/* On the far side from where something left, which keeps the density even while the submarine
 * moves. */
static spawn_point opposite(boids_world *world, sim_vector left_at)
{
    const fix16_t sideways = DRAW(world, -SPAWN_SPREAD / 2, SPAWN_SPREAD / 2);
    const fix16_t spread = DRAW(world, -SPAWN_SPREAD, SPAWN_SPREAD);
    const fix16_t bearing = boids_bearing(left_at, world->submarine.position) + sideways;
    return at_bearing(world, bearing, world->range - SPAWN_INSET, bearing + SIM_HALF + spread);
}

/* Shares the fish out, each shoal within half of the average. */
static void divide_fish(boids_world *world)
{
    const int32_t leeway = (int32_t)(world->fish_count / world->shoal_count / 4);
    uint32_t first = 0;
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        int64_t end = (int64_t)world->fish_count * (i + 1) / world->shoal_count;
        if (i + 1 < world->shoal_count) {
            end += DRAW(world, -leeway, leeway);
        }
        world->shoals[i].first = first;
        world->shoals[i].size = (uint32_t)end - first;
        first = (uint32_t)end;
    }
}

void boids_stock_sea(boids_world *world)
{
    divide_fish(world);

    /* The first shoal comes head on at the submarine's depth, so that play starts among fish. */
    boids_shoal *first = &world->shoals[0];
    const spawn_point ahead = at_bearing(world, 0, CLEAR_WATER + shoal_radius(first), SIM_HALF);
    spawn_shoal(world, first, ahead, BOIDS_HERRING);

    for (uint32_t i = 1; i < world->shoal_count; i++) {
        boids_shoal *shoal = &world->shoals[i];
        const spawn_point point = anywhere(world, CLEAR_WATER + shoal_radius(shoal) * 3 / 2);
        spawn_shoal(world, shoal, point, (int32_t)((BOIDS_HERRING + i) % BOIDS_SPECIES_COUNT));
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        const spawn_point point = anywhere(world, CLEAR_WATER);
        spawn_creature(world, &world->creatures[i], point, (int32_t)(i % BOIDS_KIND_COUNT));
    }
}

static void call_off_sharks(boids_world *world, uint32_t shoal_index)
{
    for (uint32_t i = 0; i < world->creature_count; i++) {
        if (world->creatures[i].prey == (int32_t)shoal_index) {
            world->creatures[i].prey = BOIDS_NO_PREY;
        }
    }
}

static uint32_t period_at(const boids_world *world, fix16_t distance)
{
    if (distance <= world->near_range) {
        return 1;
    }
    return distance / 2 <= world->near_range ? 2 : BOIDS_LONGEST_PERIOD;
}

void boids_tend_sea_life(boids_world *world)
{
    const sim_vector submarine = world->submarine.position;
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        boids_shoal *shoal = &world->shoals[i];
        const fix16_t distance = boids_level_distance(shoal->centre, submarine);
        if (distance > world->range) {
            const spawn_point point = opposite(world, shoal->centre);
            call_off_sharks(world, i);
            spawn_shoal(world, shoal, point, DRAW(world, 0, BOIDS_SPECIES_COUNT - 1));
        } else {
            shoal->period = period_at(world, distance);
        }
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        boids_creature *creature = &world->creatures[i];
        if (boids_level_distance(creature->position, submarine) > world->range) {
            const spawn_point point = opposite(world, creature->position);
            spawn_creature(world, creature, point, DRAW(world, 0, BOIDS_KIND_COUNT - 1));
        }
    }
}
