/* The grid and each kernel against a search of all pairs. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/boids/sense.h"
#include "sim/boids/shoals.h"
#include "tests/sim/boids/fixture.h"

static int32_t species_of(const boids_world *world, uint32_t fish)
{
    const boids_shoal *shoal = world->shoals;
    while (fish >= shoal->first + shoal->size) {
        shoal++;
    }
    return shoal->species;
}

static sim_vector coarse(sim_vector v, int32_t shift)
{
    return (sim_vector){v.x >> shift, v.y >> shift, v.z >> shift};
}

static int64_t rounded_square(int64_t offset)
{
    return (offset * offset + 16384) / 32768;
}

static boids_sense sense_all_pairs(const boids_world *world, uint32_t self)
{
    boids_sense sense = {0};
    for (uint32_t other = 0; other < world->fish_count; other++) {
        const sim_vector offset = sim_vector_sub(coarse(world->fish[other].position, 5),
                                                 coarse(world->fish[self].position, 5));
        const int64_t squared =
            rounded_square(offset.x) + rounded_square(offset.y) + rounded_square(offset.z);
        if (squared < BOIDS_CROWDING_SQUARED) {
            const fix16_t nearness = (fix16_t)(BOIDS_CROWDING_SQUARED - squared) * SIM_ONE;
            sense.crowding = sim_vector_add(sense.crowding, sim_vector_scale(offset, nearness));
        }
        if (squared < BOIDS_SIGHT_SQUARED && species_of(world, other) == species_of(world, self)) {
            sense.offset = sim_vector_add(sense.offset, offset);
            sense.velocity = sim_vector_add(sense.velocity, coarse(world->fish[other].velocity, 2));
            sense.kin++;
        }
    }
    return sense;
}

/* Mixes all species in a box that reaches the surface or the deepest floor. */
static void scatter_fish(boids_world *world, sim_vector centre, fix16_t size)
{
    for (uint32_t i = 0; i < world->fish_count; i++) {
        boids_fish *fish = &world->fish[i];
        fish->position = sim_vector_add(centre, boids_scatter(sim_hash(1, i, 0), size));
        fish->position.z = sim_clamp(fish->position.z, BOIDS_DEEPEST_FLOOR, -1);
        fish->velocity = boids_scatter(sim_hash(1, i, 1), BOIDS_TOP_SPEED);
    }
}

Test(sense, every_kernel_finds_what_all_pairs_find)
{
    /* The 16-bit coordinates wrap at 16 m. */
    static const sim_vector centres[] = {{F16(16), F16(-16), F16(-8)}, {0, 0, F16(-41)}};
    for (size_t trial = 0; trial < 2 * RETICK_COUNT(centres); trial++) {
        sim_match match;
        const sim_simd simd = trial % 2 == 0 ? SIM_SIMD_OFF : sim_simd_best();
        boids_world *world = open_boids(&match, (sim_match_desc){.count = 900, .simd = simd});
        scatter_fish(world, centres[trial / 2], F16(9));
        boids_sense_neighbours(world);
        for (uint32_t i = 0; i < world->fish_count; i++) {
            const boids_sense expected = sense_all_pairs(world, i);
            cr_assert(memcmp(&world->senses[i], &expected, sizeof expected) == 0, "fish %u", i);
        }
        close_boids(&match);
    }
}

Test(sense, kernels_agree_in_a_crush_where_runs_are_cut_off)
{
    sim_match plain;
    sim_match tuned;
    boids_world *a = open_boids(&plain, (sim_match_desc){.count = 1500});
    boids_world *b = open_boids(&tuned, (sim_match_desc){.count = 1500, .simd = sim_simd_best()});
    scatter_fish(a, (sim_vector){F16(2), F16(2), F16(-18)}, F16(3.5));
    scatter_fish(b, (sim_vector){F16(2), F16(2), F16(-18)}, F16(3.5));
    boids_sense_neighbours(a);
    boids_sense_neighbours(b);
    cr_assert_arr_eq(a->senses, b->senses, a->fish_count * sizeof *a->senses);
    cr_assert_lt(a->senses[1499].kin, sense_all_pairs(a, 1499).kin);
    close_boids(&plain);
    close_boids(&tuned);
}

Test(sense, fish_beyond_the_grid_sense_nothing)
{
    sim_match match;
    boids_world *world =
        open_boids(&match, (sim_match_desc){.count = 2000, .simd = sim_simd_best()});
    boids_sense_neighbours(world);
    const fix16_t edge = (fix16_t)(world->grid.width / 2) << BOIDS_CELL_BITS;
    scatter_fish(world, (sim_vector){0, 0, F16(-24)}, edge + F16(8));
    boids_sense_neighbours(world);
    uint32_t outside = 0;
    for (uint32_t i = 0; i < world->fish_count; i++) {
        const sim_vector place = world->fish[i].position;
        const fix16_t furthest = sim_max(abs(place.x), abs(place.y));
        if (furthest > edge) {
            cr_assert_eq(world->senses[i].kin, 0);
            outside++;
        } else if (furthest < edge - F16(4)) {
            cr_assert_gt(world->senses[i].kin, 0);
        }
    }
    cr_assert_gt(outside, 100);
    close_boids(&match);
}
