/* What a player would see fish, creatures and the submarine do. */
#include <criterion/criterion.h>

#include "sim/boids/creatures.h"
#include "sim/boids/sense.h"
#include "sim/boids/shoals.h"
#include "sim/boids/submarine.h"
#include "tests/sim/boids/fixture.h"

static sim_match match;
static boids_world *world;

static void open_sea(uint32_t count)
{
    world =
        open_boids(&match, (sim_match_desc){.seed = 3, .count = count, .simd = sim_simd_best()});
}

static void close_sea(void)
{
    close_boids(&match);
}

TestSuite(behaviour, .fini = close_sea);

/* The length of the mean direction: 1 if all swim the same way, near 0 at random. */
static double polarisation(const boids_shoal *shoal)
{
    sim_vector sum = {0, 0, 0};
    for (uint32_t i = shoal->first; i < shoal->first + shoal->size; i++) {
        sum = sim_vector_add(sum, sim_vector_resize(world->fish[i].velocity, SIM_ONE));
    }
    return fix16_to_dbl(sim_vector_length(sum)) / shoal->size;
}

static uint32_t pairs_closer_than(double metres)
{
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < world->fish_count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            pairs += metres_between(world->fish[i].position, world->fish[j].position) < metres;
        }
    }
    return pairs;
}

static uint32_t fish_within(sim_vector place, double metres)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->fish_count; i++) {
        count += metres_between(world->fish[i].position, place) < metres;
    }
    return count;
}

/* Stops the submarine at the surface, with room around it, so that shoals are left alone. */
static void leave_in_peace(void)
{
    world->submarine = (boids_submarine){.position = {0, 0, F16(-2)}, .ordered_z = F16(-2)};
    world->near_range = INT32_MAX;
}

Test(behaviour, shoals_align_keep_apart_and_stay_together)
{
    open_sea(800);
    leave_in_peace();
    const boids_shoal *shoal = &world->shoals[0];
    const uint32_t id = shoal->id;
    for (uint32_t i = 0; i < shoal->size; i++) {
        world->fish[i].velocity = boids_scatter(sim_hash(0, i, 0), F16(0.2));
    }
    cr_assert_lt(polarisation(shoal), 0.2);
    cr_assert_gt(pairs_closer_than(1.0), 100);

    run_idle(&match, 70);
    cr_assert_eq(shoal->id, id);
    cr_assert_gt(polarisation(shoal), 0.9);
    cr_assert_lt(pairs_closer_than(1.0), 10);
    for (uint32_t i = 0; i < shoal->size; i++) {
        cr_assert_lt(metres_between(world->fish[i].position, shoal->centre), 14.0);
    }
}

/* The mean change in the first fish's velocity over many ticks from one state, with the second
 * fish of its shoal at an offset and with a velocity of its own. */
static sim_vector mean_response(sim_vector offset, sim_vector velocity)
{
    enum { TRIALS = 64 };
    const sim_vector place = {0, 0, F16(-16)};
    sim_vector sum = {0, 0, 0};
    for (world->frame = 0; world->frame < TRIALS; world->frame++) {
        world->fish[0].position = place;
        world->fish[0].velocity = (sim_vector){F16(-0.2), 0, 0};
        world->fish[1].position = sim_vector_add(place, offset);
        world->fish[1].velocity = velocity;
        world->shoals[0].centre = place;
        boids_sense_neighbours(world);
        boids_steer(world);
        sum = sim_vector_add(sum, world->fish[0].velocity);
    }
    return sim_vector_scale(sum, SIM_ONE / TRIALS);
}

Test(behaviour, a_neighbour_repels_when_near_attracts_when_far_and_is_followed)
{
    open_sea(8);
    cr_assert_eq(world->shoals[0].size, 2);
    const sim_vector west = {F16(-0.2), 0, 0};
    const sim_vector alone = mean_response((sim_vector){0, F16(4.1), 0}, west);
    cr_assert_lt(mean_response((sim_vector){0, F16(1), 0}, west).y, alone.y - F16(0.01));
    cr_assert_gt(mean_response((sim_vector){0, F16(3.5), 0}, west).y, alone.y + F16(0.003));
    const sim_vector rising = {F16(-0.2), 0, F16(0.2)};
    cr_assert_gt(mean_response((sim_vector){0, F16(3), 0}, rising).z, alone.z + F16(0.01));
}

Test(behaviour, some_herring_swim_straight_on_in_any_tick)
{
    open_sea(800);
    const boids_shoal *shoal = &world->shoals[0];
    uint32_t straight = 0;
    for (world->frame = 0; world->frame < 20; world->frame++) {
        for (uint32_t i = 0; i < shoal->size; i++) {
            world->fish[i].velocity = (sim_vector){F16(0.2), 0, 0};
        }
        boids_sense_neighbours(world);
        boids_steer(world);
        for (uint32_t i = 0; i < shoal->size; i++) {
            straight += world->fish[i].velocity.y == 0 && world->fish[i].velocity.z == 0;
        }
    }
    cr_assert_float_eq(straight / (20.0 * shoal->size), 0.15, 0.03);
}

static bool is_in_water(sim_vector position, fix16_t clearance)
{
    return position.z <= -clearance &&
           position.z >= boids_floor_under(&world->sea, position) + clearance;
}

Test(behaviour, nothing_leaves_the_water_and_fish_turn_before_they_touch)
{
    open_sea(400);
    uint32_t near_bounds = 0;
    uint32_t touching = 0;
    for (int32_t frame = 0; frame < 600; frame++) {
        give_order(&match, BOIDS_DIVE, frame < 300 ? 64 : -64);
        cr_assert(is_in_water(world->submarine.position, BOIDS_HULL_CLEARANCE));
        uint32_t outside = 0;
        for (uint32_t i = 0; i < world->creature_count; i++) {
            outside += !is_in_water(world->creatures[i].position, BOIDS_CREATURE_CLEARANCE);
        }
        for (uint32_t i = 0; i < world->fish_count; i++) {
            outside += !is_in_water(world->fish[i].position, BOIDS_FISH_CLEARANCE);
            touching += !is_in_water(world->fish[i].position, BOIDS_FISH_CLEARANCE + 1);
            near_bounds += !is_in_water(world->fish[i].position, F16(4));
        }
        cr_assert_eq(outside, 0);
    }
    cr_assert_gt(near_bounds, 2000);
    cr_assert_lt(touching, near_bounds / 50);
}

Test(behaviour, a_shoal_parts_around_the_submarine)
{
    open_sea(800);
    uint32_t most_around = 0;
    for (int32_t frame = 0; frame < 80; frame++) {
        run_idle(&match, 1);
        cr_assert_eq(fish_within(world->submarine.position, 2.5), 0);
        const uint32_t around = fish_within(world->submarine.position, 12.0);
        most_around = around > most_around ? around : most_around;
    }
    cr_assert_gt(most_around, 100);
}

Test(behaviour, a_ping_drives_fish_further_off_and_ends)
{
    open_sea(800);
    sim_match quiet;
    const boids_world *unpinged = open_boids(&quiet, (sim_match_desc){.seed = 3, .count = 800});
    give_order(&match, BOIDS_PING, 0);
    run_idle(&match, BOIDS_PING_TICKS - 1);
    cr_assert_eq(world->submarine.ping_age, BOIDS_PING_TICKS);
    run_idle(&match, 8);
    run_idle(&quiet, BOIDS_PING_TICKS + 8);
    cr_assert_eq(world->submarine.ping_age, 0);
    cr_assert_gt(world->shoals[0].centre.x, unpinged->shoals[0].centre.x + F16(0.5));
    close_boids(&quiet);
}

Test(behaviour, the_submarine_follows_its_orders_and_ignores_nonsense)
{
    open_sea(1);
    give_order(&match, BOIDS_TURN, 8);
    give_order(&match, BOIDS_DIVE, 5);
    give_order(&match, BOIDS_THROTTLE, INT32_MAX);
    const boids_command nonsense[] = {{-1, INT32_MIN}, {INT32_MAX, 3}, {BOIDS_TURN, INT32_MIN}};
    cr_assert(sim_match_step(&match, nonsense, RETICK_COUNT(nonsense)));
    run_idle(&match, 60);
    const sim_vector before = world->submarine.position;
    run_idle(&match, 10);
    const sim_vector after = world->submarine.position;
    cr_assert_eq(after.x, before.x);
    cr_assert_float_eq(fix16_to_dbl(after.y - before.y), 6.0, 0.01);
    cr_assert_eq(after.z, F16(-21));
}

Test(behaviour, sea_life_follows_the_submarine_under_new_ids)
{
    open_sea(200);
    give_order(&match, BOIDS_THROTTLE, 2);
    run_idle(&match, 500);
    const sim_vector submarine = world->submarine.position;
    cr_assert_gt(submarine.x, F16(250));
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        const boids_shoal *shoal = &world->shoals[i];
        cr_assert_leq(boids_level_distance(shoal->centre, submarine), world->range + F16(2));
        cr_assert_geq(shoal->id, world->shoal_count);
        cr_assert_eq(world->fish[shoal->first].shoal, shoal->id);
        cr_assert_geq(world->fish[shoal->first].id, world->fish_count);
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        const sim_vector place = world->creatures[i].position;
        cr_assert_leq(boids_level_distance(place, submarine), world->range + F16(2));
    }
}

Test(behaviour, far_shoals_steer_less_often_but_keep_moving)
{
    open_sea(8000);
    run_idle(&match, 1);
    enum { SHOALS = 40, TICKS = 4 };
    cr_assert_eq(world->shoal_count, SHOALS);
    uint32_t steered[SHOALS] = {0};
    for (int32_t tick = 0; tick < TICKS; tick++) {
        boids_fish before[SHOALS];
        for (size_t i = 0; i < SHOALS; i++) {
            before[i] = world->fish[world->shoals[i].first];
        }
        run_idle(&match, 1);
        for (size_t i = 0; i < SHOALS; i++) {
            const boids_fish *fish = &world->fish[world->shoals[i].first];
            steered[i] += metres_between(fish->velocity, before[i].velocity) > 0;
            cr_assert_gt(metres_between(fish->position, before[i].position), 0);
        }
    }
    uint32_t rates_seen = 0;
    for (size_t i = 0; i < SHOALS; i++) {
        const int32_t metres =
            sim_floor(boids_level_distance(world->shoals[i].centre, world->submarine.position));
        if (abs(metres - 32) > 3 && abs(metres - 64) > 3 && world->shoals[i].id < SHOALS) {
            cr_assert_eq(steered[i], metres < 32 ? 4u : metres < 64 ? 2u : 1u);
            rates_seen |= steered[i];
        }
    }
    cr_assert_eq(rates_seen, 1 | 2 | 4);
}

Test(behaviour, the_count_is_exact_and_the_density_constant)
{
    static const uint32_t counts[] = {1000, 4321, 50000};
    for (size_t i = 0; i < RETICK_COUNT(counts); i++) {
        if (i > 0) {
            close_sea();
        }
        open_sea(counts[i]);
        uint32_t total = 0;
        uint32_t species = 0;
        for (uint32_t j = 0; j < world->shoal_count; j++) {
            total += world->shoals[j].size;
            species |= 1u << world->shoals[j].species;
        }
        cr_assert_eq(total, counts[i]);
        cr_assert_eq(species, 0xf);
        cr_assert_float_eq(M_PI * pow(fix16_to_dbl(world->range), 2) / total, 4.9, 0.05);
    }
}

Test(behaviour, a_shark_closes_on_its_prey)
{
    open_sea(2000);
    leave_in_peace();
    double nearest = INFINITY;
    for (int32_t frame = 0; frame < 250; frame++) {
        run_idle(&match, 1);
        for (uint32_t i = 0; i < world->creature_count; i++) {
            const boids_creature *creature = &world->creatures[i];
            if (creature->prey != BOIDS_NO_PREY) {
                cr_assert_eq(creature->kind, BOIDS_SHARK);
                const sim_vector prey = world->shoals[creature->prey].centre;
                nearest = fmin(nearest, metres_between(creature->position, prey));
            }
        }
    }
    cr_assert_lt(nearest, 4.0);
}
