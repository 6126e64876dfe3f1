/* The lazy field: its tables, its cut-offs, walls, modifiers, and lookups that must agree. */
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>
#include <math.h>

static signals_field field;

static void close_field(void)
{
    signals_field_free(&field);
}

TestSuite(field, .fini = close_field);

static uint64_t value_at(int32_t q, int32_t r)
{
    return signals_field_value(&field, 0, hex_at(q, r));
}

Test(field, a_grown_signal_is_the_sum_of_the_heat_equations_pulses)
{
    open_field(&field, 40, 1);
    add_grown_emitter(&field, 0, hex_at(0, 0));
    const double diffusion = 1.5 * 5 / 63;
    for (int32_t distance = 2; distance <= SIGNALS_REACH; distance++) {
        double sum = 0;
        for (int32_t age = 2; age < SIGNALS_MAX_BEATS; age++) {
            const double width = 4 * diffusion * age;
            sum += sqrt(3) / 2 / (M_PI * width) * exp(-distance * distance / width) *
                   pow(63.0 / 64, age);
        }
        cr_assert_float_eq((double)value_at(distance, 0) / PULSE / sum, 1, 0.03, "at %d", distance);
    }
}

Test(field, a_signal_ends_at_its_reach)
{
    open_field(&field, 40, 1);
    add_grown_emitter(&field, 0, hex_at(0, 0));
    cr_assert_gt(value_at(SIGNALS_REACH, 0), 0);
    cr_assert_eq(value_at(SIGNALS_REACH + 1, 0), 0);
    cr_assert_eq(signals_field_climb(&field, 0, hex_at(SIGNALS_REACH + 1, 0)), 3, "west");
}

Test(field, a_signal_builds_up_and_fades_and_its_emitter_is_then_forgotten)
{
    open_field(&field, 20, 1);
    cr_assert(signals_field_switch(&field, 0, hex_at(5, 5), true));
    cr_assert_eq(value_at(5, 5), 0);
    uint64_t last = 0;
    for (field.now = 50; field.now <= 1000; field.now += 50) {
        cr_assert_gt(value_at(8, 5), last);
        last = value_at(8, 5);
    }
    last = value_at(5, 5);
    cr_assert(signals_field_switch(&field, 0, hex_at(5, 5), false));
    const int32_t silent = field.now + SIGNALS_MAX_AGE;
    while (++field.now < silent) {
        signals_emitters_sweep(&field.emitters, field.now);
        cr_assert_leq(value_at(5, 5), last);
        last = value_at(5, 5);
        cr_assert_gt(last, 0);
    }
    cr_assert_eq(value_at(5, 5), 0);
    for (; field.now < silent + 256; field.now++) {
        signals_emitters_sweep(&field.emitters, field.now);
    }
    cr_assert_eq(field.emitters.count, 0);
}

Test(field, nothing_crosses_a_wall_and_a_change_counts_at_once)
{
    open_field(&field, 24, 1);
    add_grown_emitter(&field, 0, hex_at(9, 12));
    const uint64_t in_the_open = value_at(11, 12);
    wall_column(&field.map, 10);
    for (size_t i = 0; i < signals_map_tiles(&field.map); i++) {
        const hex tile = signals_map_tile(&field.map, i);
        cr_assert_eq(value_at(tile.q, tile.r) == 0, tile.q >= 10);
        cr_assert_eq(signals_field_draw(&field, tile, i) == SIGNALS_NO_TYPE, tile.q >= 10);
    }
    signals_map_set(&field.map, hex_at(10, 4), SIGNALS_PLAIN);
    cr_assert_gt(value_at(11, 12), 0);
    cr_assert_lt(value_at(11, 12), in_the_open / 100);
    cr_assert_eq(signals_field_climb(&field, 0, hex_at(11, 12)), 4, "along the wall to the gap");
    signals_map_set(&field.map, hex_at(10, 12), SIGNALS_PLAIN);
    cr_assert_eq(value_at(11, 12), in_the_open);
}

Test(field, modifiers_double_or_halve_a_signal_at_either_end)
{
    open_field(&field, 20, 1);
    add_grown_emitter(&field, 0, hex_at(5, 5));
    const uint64_t plain = value_at(9, 5);
    signals_map_set(&field.map, hex_at(5, 5), SIGNALS_BOOST);
    cr_assert_eq(value_at(9, 5), plain * 2);
    signals_map_set(&field.map, hex_at(9, 5), SIGNALS_BOOST);
    cr_assert_eq(value_at(9, 5), plain * 4);
    signals_map_set(&field.map, hex_at(5, 5), SIGNALS_DAMP);
    signals_map_set(&field.map, hex_at(9, 5), SIGNALS_DAMP);
    cr_assert_eq(value_at(9, 5), plain / 4);
}

Test(field, a_full_tile_forgets_the_emitter_that_stopped_first)
{
    enum { TYPES = SIGNALS_TILE_EMITTERS + 2 };
    const hex tile = {3, 3};
    open_field(&field, 8, TYPES);
    add_grown_emitter(&field, 0, tile);
    for (uint32_t type = TYPES - 1; type > 0; type--) {
        cr_assert(signals_field_switch(&field, type, tile, true));
        field.now += 10;
        cr_assert(signals_field_switch(&field, type, tile, false));
    }
    for (uint32_t type = 0; type < TYPES; type++) {
        cr_assert_eq(signals_field_value(&field, type, tile) > 0, type < SIGNALS_TILE_EMITTERS);
    }
}

enum { BUSY_TYPES = 8 };

/* Walls, modifiers, and emitters with mixed histories: from a few of type 0 to hundreds of type 7.
 * Some have been forgotten, so the indexes have seen removals. */
static void open_busy_field(sim_random *random)
{
    open_field(&field, 80, BUSY_TYPES);
    sim_random_init(random, 1, "busy");
    scatter_ground(&field.map, SIGNALS_BOOST, 10, random);
    scatter_ground(&field.map, SIGNALS_DAMP, 10, random);
    scatter_ground(&field.map, SIGNALS_WALL, 25, random);
    for (field.now = 0; field.now < 2 * SIGNALS_MAX_AGE; field.now++) {
        const hex tile = random_tile(&field.map, random);
        uint32_t type = BUSY_TYPES - 1;
        while (type > 0 && sim_random_below(random, 2) == 0) {
            type--;
        }
        if (field.now % 4 == 0 && signals_emitters_on_tile(&field.emitters, tile) < 2) {
            cr_assert(signals_field_switch(&field, type, tile, true));
        } else if (field.now % 4 == 1) {
            const signals_emitter other =
                field.emitters.rows[sim_random_below(random, field.emitters.count)];
            cr_assert(
                signals_field_switch(&field, other.type, other.tile, !signals_emitter_on(&other)));
        }
        signals_emitters_sweep(&field.emitters, field.now);
    }
}

static void assert_lookups_agree(uint32_t type, hex tile, uint64_t value)
{
    uint64_t around[HEX_AROUND];
    signals_field_sense(&field, type, tile, around);
    cr_assert_eq(around[HEX_HERE], value);
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        cr_assert_eq(around[direction],
                     signals_field_value(&field, type, hex_neighbour(tile, direction)));
    }
    cr_assert_eq(signals_field_climb(&field, type, tile), signals_uphill(around));
    hex source;
    cr_assert_eq(signals_field_reaches(&field, type, tile),
                 signals_field_strongest(&field, type, tile, &source));
}

Test(field, every_kind_of_lookup_sees_the_same_field)
{
    sim_random random;
    open_busy_field(&random);
    uint32_t heard = 0;
    for (uint32_t i = 0; i < 300; i++) {
        const hex tile = random_tile(&field.map, &random);
        uint64_t all[BUSY_TYPES];
        signals_field_all(&field, tile, all);
        for (uint32_t type = 0; type < BUSY_TYPES && signals_map_open(&field.map, tile); type++) {
            assert_lookups_agree(type, tile, all[type]);
            heard += all[type] > 0;
        }
    }
    cr_assert_gt(heard, 1000);
}

static void assert_draws_in_proportion(hex tile)
{
    enum { DRAWS = 4000 };
    uint64_t values[BUSY_TYPES];
    const double total = (double)signals_field_all(&field, tile, values);
    uint32_t counts[BUSY_TYPES] = {0};
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        const uint32_t type = signals_field_draw(&field, tile, seed);
        cr_assert_lt(type, BUSY_TYPES);
        counts[type]++;
    }
    for (uint32_t type = 0; type < BUSY_TYPES; type++) {
        const double chance = (double)values[type] / total;
        const double deviation = sqrt(DRAWS * chance * (1 - chance));
        cr_assert_float_eq(counts[type], DRAWS * chance, 4 * deviation + 1, "type %u", type);
    }
}

Test(field, goals_are_drawn_in_proportion_to_strength_among_many_emitters)
{
    sim_random random;
    open_busy_field(&random);
    for (uint32_t tested = 0; tested < 3;) {
        const hex tile = random_tile(&field.map, &random);
        if (signals_map_open(&field.map, tile)) {
            assert_draws_in_proportion(tile);
            tested++;
        }
    }
}

Test(field, goals_are_drawn_in_proportion_to_strength_among_few_emitters)
{
    open_field(&field, 24, BUSY_TYPES);
    wall_column(&field.map, 10);
    signals_map_set(&field.map, hex_at(10, 8), SIGNALS_PLAIN);
    signals_map_set(&field.map, hex_at(9, 12), SIGNALS_BOOST);
    add_grown_emitter(&field, 1, hex_at(9, 12));
    add_grown_emitter(&field, 2, hex_at(9, 12));
    add_grown_emitter(&field, 5, hex_at(18, 12));
    add_grown_emitter(&field, 6, hex_at(12, 15));
    assert_draws_in_proportion(hex_at(12, 11));
}
