/* Units, structures and commands together. */
#include "sim/signals/units.h"
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MINUTE = 60 * SIM_TICKS_PER_SECOND, ORE = 0, TOOL = SIGNALS_STAGES - 1 };

static signals_world world;

static void close_world(void)
{
    signals_world_free(&world);
}

TestSuite(hauling, .fini = close_world);

/* Builds a store whose signal is full-grown. */
static void old_store(hex tile)
{
    world.field.now = -SIGNALS_MAX_AGE;
    obey(&world, SIGNALS_BUILD_STORE, tile, ORE);
    world.field.now = 0;
}

/* The first unit, given ore on a local peak of the pull signal, must deliver it by a short way. */
static void assert_delivers_from_peak(uint32_t steps)
{
    signals_unit *unit = &world.units[0];
    cr_assert_gt(signals_field_value(&world.field, signals_pull_type(ORE), unit->tile), 0);
    cr_assert_eq(signals_field_climb(&world.field, signals_pull_type(ORE), unit->tile), HEX_HERE);
    signals_unit_begin(unit, SIGNALS_DELIVER, ORE);
    run_ticks(&world, (2 * steps + 1) * SIGNALS_BEAT_TICKS);
    cr_assert_eq(world.totals.delivered, 1);
}

Test(hauling, ore_becomes_tools_along_a_chain_that_the_player_builds)
{
    open_world(&world, 30, 10, hex_at(15, 15));
    obey(&world, SIGNALS_BUILD_MINE, hex_at(5, 5), ORE);
    obey(&world, SIGNALS_BUILD_WORKSHOP, hex_at(15, 5), ORE);
    obey(&world, SIGNALS_BUILD_WORKSHOP, hex_at(20, 12), ORE + 1);
    obey(&world, SIGNALS_BUILD_WORKSHOP, hex_at(15, 22), ORE + 2);
    obey(&world, SIGNALS_BUILD_STORE, hex_at(5, 20), TOOL);
    run_ticks(&world, 5 * MINUTE);
    cr_assert_geq(world.totals.used, 15, "%d", (int)world.totals.used);
    cr_assert_geq(world.totals.crafted, 3 * world.totals.used);
    cr_assert_eq(world.totals.lost, 0);
}

Test(hauling, items_arrive_through_a_maze)
{
    enum { APART = 26 };
    const hex mine = {8, 8};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        open_world(&world, 17, 4, mine);
        dig_maze(&world.field.map, seed);
        uint32_t *steps = steps_from(&world.field.map, mine);
        size_t store = 0;
        while (store < signals_map_tiles(&world.field.map) && steps[store] != APART) {
            store++;
        }
        free(steps);
        obey(&world, SIGNALS_BUILD_MINE, mine, ORE);
        obey(&world, SIGNALS_BUILD_STORE, signals_map_tile(&world.field.map, store), ORE);
        run_ticks(&world, 5 * MINUTE);
        cr_assert_geq(world.totals.used, 12, "%d", (int)world.totals.used);
        cr_assert_eq(world.totals.lost, 0);
        signals_world_free(&world);
    }
}

Test(hauling, nothing_is_hauled_across_a_wall_until_it_has_a_gap)
{
    open_world(&world, 20, 8, hex_at(5, 10));
    wall_column(&world.field.map, 10);
    obey(&world, SIGNALS_BUILD_MINE, hex_at(9, 10), ORE);
    obey(&world, SIGNALS_BUILD_STORE, hex_at(11, 10), ORE);
    for (uint32_t tick = 0; tick < 2 * MINUTE; tick++) {
        run_ticks(&world, 1);
        for (uint32_t i = 0; i < world.unit_count; i++) {
            cr_assert_lt(world.units[i].tile.q, 10);
        }
    }
    cr_assert_eq(world.totals.picked_up, 0);
    obey(&world, SIGNALS_REMOVE, hex_at(10, 2), 0);
    run_ticks(&world, MINUTE);
    cr_assert_gt(world.totals.used, 0);
}

/* A step into one corridor loses more from the other two than it gains. */
Test(hauling, a_unit_leaves_the_peak_where_three_bent_corridors_meet)
{
    enum { LENGTH = 10 };
    const hex junction = {12, 12};
    open_world(&world, 25, 1, junction);
    sim_random random = {0};
    scatter_ground(&world.field.map, SIGNALS_WALL, 100, &random);
    signals_map_set(&world.field.map, junction, SIGNALS_PLAIN);
    for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction += 2) {
        hex tile = junction;
        for (uint32_t i = 0; i < LENGTH; i++) {
            tile = hex_neighbour(tile, i < LENGTH / 2 ? direction : direction + 1);
            signals_map_set(&world.field.map, tile, SIGNALS_PLAIN);
        }
        old_store(tile);
    }
    assert_delivers_from_peak(LENGTH);
}

Test(hauling, a_unit_leaves_the_peak_on_a_boost)
{
    open_world(&world, 25, 1, hex_at(5, 5));
    old_store(hex_at(15, 5));
    obey(&world, SIGNALS_PLACE_BOOST, hex_at(5, 5), 0);
    assert_delivers_from_peak(10);
}

Test(hauling, a_unit_leaves_the_peak_that_a_removed_store_left_behind)
{
    open_world(&world, 25, 1, hex_at(5, 5));
    old_store(hex_at(5, 5));
    old_store(hex_at(20, 5));
    obey(&world, SIGNALS_REMOVE, hex_at(5, 5), 0);
    assert_delivers_from_peak(15);
}

Test(hauling, a_unit_drops_a_load_that_nothing_wants)
{
    open_world(&world, 25, 1, hex_at(5, 5));
    signals_unit_begin(&world.units[0], SIGNALS_DELIVER, ORE);
    run_ticks(&world, 3 * MINUTE);
    cr_assert_eq(world.totals.lost, 1);
    cr_assert_eq(world.units[0].task, SIGNALS_WANDER);
}

Test(hauling, the_lower_id_gets_the_last_item)
{
    const hex mine = {5, 5};
    open_world(&world, 25, 2 * SIGNALS_BEAT_TICKS, mine); /* the first two move in one tick */
    old_store(hex_at(9, 5));
    signals_structure_build(&world, (signals_structure){.tile = mine, .output = 1});
    signals_unit_begin(&world.units[0], SIGNALS_FETCH, ORE);
    signals_unit_begin(&world.units[1], SIGNALS_FETCH, ORE);
    run_ticks(&world, 1);
    cr_assert_eq(world.units[0].task, SIGNALS_DELIVER);
    cr_assert_eq(world.units[1].task, SIGNALS_FETCH);
    cr_assert_eq(signals_structure_on(&world, mine)->output, 0);
}

static uint64_t items_on_the_map(void)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < world.structure_count; i++) {
        count += (uint64_t)world.structures[i].input + world.structures[i].output;
    }
    for (uint32_t i = 0; i < world.unit_count; i++) {
        count += world.units[i].task == SIGNALS_DELIVER;
    }
    return count;
}

Test(hauling, under_the_bot_items_are_conserved_and_units_step_on_open_tiles)
{
    enum { UNITS = 200 };
    cr_assert(signals_generate(&world, UNITS, 3, sim_simd_best()));
    signals_unit before[UNITS];
    uint32_t missteps = 0;
    for (uint32_t tick = 0; tick < 5 * MINUTE; tick++) {
        memcpy(before, world.units, sizeof before);
        run_bot(&world, NULL, 1);
        for (uint32_t i = 0; i < UNITS; i++) {
            missteps += !signals_map_open(&world.field.map, world.units[i].tile) ||
                        hex_steps(hex_minus(world.units[i].tile, before[i].tile)) > 1;
        }
        cr_assert_eq(world.totals.mined,
                     items_on_the_map() + world.totals.used + world.totals.lost);
    }
    cr_assert_eq(missteps, 0);
    cr_assert_gt(world.totals.used, 300);
}

Test(hauling, a_command_that_makes_no_sense_is_refused_and_changes_nothing)
{
    static const struct {
        signals_command command;
        const char *refusal;
    } cases[] = {{{0, {1, 1}, 0}, "there is no such command"},
                 {{INT32_MIN, {1, 1}, 0}, "there is no such command"},
                 {{SIGNALS_REMOVE + 1, {1, 1}, 0}, "there is no such command"},
                 {{SIGNALS_PLACE_WALL, {INT16_MIN, 1}, 0}, "that is off the map"},
                 {{SIGNALS_REMOVE, {1, 10}, 0}, "that is off the map"},
                 {{SIGNALS_BUILD_STORE, {1, 1}, UINT32_MAX}, "there is no such item"},
                 {{SIGNALS_BUILD_MINE, {1, 1}, TOOL}, "a mine makes only ore"},
                 {{SIGNALS_BUILD_WORKSHOP, {1, 1}, TOOL}, "nothing is made from tools"},
                 {{SIGNALS_BUILD_MINE, {2, 2}, ORE}, "a wall is in the way"},
                 {{SIGNALS_PLACE_BOOST, {2, 2}, 0}, "a wall is in the way"},
                 {{SIGNALS_PLACE_WALL, {2, 2}, 0}, "it is there already"},
                 {{SIGNALS_BUILD_MINE, {3, 3}, ORE}, "a structure is in the way"},
                 {{SIGNALS_PLACE_WALL, {3, 3}, 0}, "a structure is in the way"},
                 {{SIGNALS_PLACE_WALL, {4, 4}, 0}, "a unit is in the way"},
                 {{SIGNALS_REMOVE, {1, 1}, 0}, "there is nothing to remove"}};
    open_world(&world, 10, 1, hex_at(4, 4));
    obey(&world, SIGNALS_PLACE_WALL, hex_at(2, 2), 0);
    obey(&world, SIGNALS_BUILD_STORE, hex_at(3, 3), ORE);
    const uint64_t before = digest_of(&world);
    for (size_t i = 0; i < RETICK_COUNT(cases); i++) {
        cr_assert_str_eq(signals_command_refusal(&world, &cases[i].command), cases[i].refusal);
        signals_command_obey(&world, &cases[i].command);
        cr_assert_eq(digest_of(&world), before);
    }
}

Test(hauling, a_large_map_has_structures_on_half_its_tiles_and_every_type)
{
    cr_assert(signals_generate(&world, 25000, 1, sim_simd_best()));
    cr_assert_eq(signals_map_tiles(&world.field.map), 250000);
    cr_assert_eq(world.structure_count, 125000);
    cr_assert_eq(world.field.emitters.type_count, 1000);
}
