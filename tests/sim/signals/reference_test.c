/* The lazy field against per-tile diffusion. */
#include "tests/sim/signals/reference.h"
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { OPEN_SIDE = 63, OPEN_PULSE = 1 << 22, MAZE_SIDE = 17, MAZE_PULSE = 1 << 21 };

/* A signal matters where it is at least this share of the strongest on the map. */
#define MATTERS 0.01
#define TOLERANCE 0.10

/* One signal, kept both ways. */
typedef struct pair {
    signals_field field;
    signals_reference reference;
    uint32_t *layer;
    uint32_t *spare;
    uint32_t pulse;
} pair;

/* Call it once the ground is laid. */
static void start_reference(pair *both, uint32_t pulse)
{
    cr_assert(signals_reference_init(&both->reference, &both->field.map));
    both->layer = calloc(both->reference.size, sizeof *both->layer);
    both->spare = calloc(both->reference.size, sizeof *both->spare);
    both->pulse = pulse;
    cr_assert(both->layer != NULL && both->spare != NULL);
}

static void close_pair(pair *both)
{
    free(both->layer);
    free(both->spare);
    signals_reference_free(&both->reference);
    signals_field_free(&both->field);
}

static void run_beats(pair *both, uint32_t beats)
{
    for (uint32_t beat = 0; beat < beats; beat++) {
        uint32_t *const next = both->spare;
        signals_reference_diffuse(&both->reference, both->layer, next);
        both->spare = both->layer;
        both->layer = next;
        for (uint32_t i = 0; i < both->field.emitters.count; i++) {
            const signals_emitter *emitter = &both->field.emitters.rows[i];
            if (signals_emitter_on(emitter)) {
                signals_reference_emit(&both->reference, next, emitter->tile, both->pulse);
            }
        }
        both->field.now += SIGNALS_BEAT_TICKS;
    }
}

static double diffused(const pair *both, hex tile)
{
    return (double)signals_reference_value(&both->reference, both->layer, tile) / both->pulse;
}

static void assert_close(const pair *both)
{
    const signals_map *map = &both->field.map;
    double peak = 0;
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        peak = fmax(peak, diffused(both, signals_map_tile(map, i)));
    }
    cr_assert_gt(peak, 0);
    double worst = 0;
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        const hex tile = signals_map_tile(map, i);
        const double expected = diffused(both, tile);
        if (expected >= peak * MATTERS) {
            const double lazy = (double)signals_field_value(&both->field, 0, tile) / PULSE;
            worst = fmax(worst, fabs(lazy / expected - 1));
        }
    }
    cr_expect_leq(worst, TOLERANCE, "off by %.1f%% at tick %d", worst * 100, both->field.now);
}

static const hex centre = {OPEN_SIDE / 2, OPEN_SIDE / 2};

static void open_pair(pair *both)
{
    open_field(&both->field, OPEN_SIDE, 1);
    start_reference(both, OPEN_PULSE);
}

Test(reference, a_growing_signal_is_within_a_tenth_at_every_age)
{
    pair both;
    open_pair(&both);
    cr_assert(signals_field_switch(&both.field, 0, centre, true));
    for (uint32_t age = 0; age < 600; age += 1 + age / 10) {
        run_beats(&both, 1 + age / 10);
        assert_close(&both);
    }
    close_pair(&both);
}

Test(reference, a_fading_signal_is_within_a_tenth)
{
    pair both;
    open_pair(&both);
    cr_assert(signals_field_switch(&both.field, 0, centre, true));
    run_beats(&both, 100);
    cr_assert(signals_field_switch(&both.field, 0, centre, false));
    for (uint32_t age = 0; age < 100; age += 1 + age / 4) {
        run_beats(&both, 1 + age / 4);
        assert_close(&both);
    }
    close_pair(&both);
}

Test(reference, a_signal_that_keeps_switching_is_within_a_tenth)
{
    static const uint32_t longest_beats[][2] = {{3, 3}, {12, 12}, {4, 40}, {40, 4}}; /* on, off */
    sim_random random;
    sim_random_init(&random, 1, "switch");
    for (size_t i = 0; i < RETICK_COUNT(longest_beats); i++) {
        pair both;
        open_pair(&both);
        for (uint32_t turn = 0; turn < 60; turn++) {
            cr_assert(signals_field_switch(&both.field, 0, centre, turn % 2 == 0));
            run_beats(&both, 1 + sim_random_below(&random, longest_beats[i][turn % 2]));
            assert_close(&both);
        }
        close_pair(&both);
    }
}

Test(reference, many_emitters_among_modifiers_are_within_a_tenth)
{
    pair both;
    open_field(&both.field, OPEN_SIDE, 1);
    sim_random random;
    sim_random_init(&random, 1, "emitters");
    scatter_ground(&both.field.map, SIGNALS_BOOST, 20, &random);
    scatter_ground(&both.field.map, SIGNALS_DAMP, 20, &random);
    start_reference(&both, OPEN_PULSE);
    for (uint32_t i = 0; i < 12; i++) {
        const int32_t q = sim_random_between(&random, -8, 8);
        const int32_t r = sim_random_between(&random, -8, 8);
        cr_assert(signals_field_switch(&both.field, 0, hex_plus(centre, hex_at(q, r)), true));
        run_beats(&both, 15);
        assert_close(&both);
    }
    close_pair(&both);
}

static uint32_t climb_diffused(const pair *both, hex tile)
{
    uint64_t values[HEX_AROUND];
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        values[direction] =
            signals_reference_value(&both->reference, both->layer, hex_neighbour(tile, direction));
    }
    return signals_uphill(values);
}

static uint32_t climb_lazy(const pair *both, hex tile)
{
    return signals_field_climb(&both->field, 0, tile);
}

static hex summit(const pair *both, hex tile, uint32_t (*climb)(const pair *, hex))
{
    for (uint32_t steps = 0; steps < 2 * SIGNALS_REACH; steps++) {
        tile = hex_neighbour(tile, climb(both, tile));
        cr_assert(signals_map_open(&both->field.map, tile));
    }
    return tile;
}

Test(reference, in_a_maze_climbing_either_field_leads_to_the_source)
{
    /* Beyond this, diffusion in whole numbers has run out of digits. */
    enum { FURTHEST = 22 };
    const hex source = {8, 8};
    uint32_t detours = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        pair both;
        open_field(&both.field, MAZE_SIDE, 1);
        dig_maze(&both.field.map, seed);
        start_reference(&both, MAZE_PULSE);
        cr_assert(signals_field_switch(&both.field, 0, source, true));
        run_beats(&both, SIGNALS_MAX_BEATS);
        uint32_t *steps = steps_from(&both.field.map, source);
        for (size_t i = 0; i < signals_map_tiles(&both.field.map); i++) {
            const hex tile = signals_map_tile(&both.field.map, i);
            if (steps[i] <= SIGNALS_REACH) {
                cr_assert(hex_equal(summit(&both, tile, climb_lazy), source));
            }
            if (steps[i] <= FURTHEST) {
                cr_assert(hex_equal(summit(&both, tile, climb_diffused), source));
                detours += steps[i] > 2 * hex_steps(hex_minus(tile, source));
            }
        }
        free(steps);
        close_pair(&both);
    }
    cr_assert_gt(detours, 40, "only %u starts needed a long way round", detours);
}

Test(reference, diffusion_keeps_what_does_not_decay_and_stays_behind_walls)
{
    pair both;
    open_field(&both.field, 20, 1);
    wall_column(&both.field.map, 10);
    start_reference(&both, OPEN_PULSE);
    cr_assert(signals_field_switch(&both.field, 0, hex_at(9, 10), true));
    run_beats(&both, 50);
    double sides[2] = {0};
    for (size_t i = 0; i < signals_map_tiles(&both.field.map); i++) {
        const hex tile = signals_map_tile(&both.field.map, i);
        sides[tile.q >= 10] += diffused(&both, tile);
    }
    cr_assert_float_eq(sides[0], 64 * (1 - pow(63.0 / 64, 50)), 0.01);
    cr_assert_eq(sides[1], 0);
    close_pair(&both);
}
