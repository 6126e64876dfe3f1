/* The bitboard searches against a search with a queue. */
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { SIDE = 70 };

static uint32_t capped(uint32_t steps)
{
    return steps > SIGNALS_REACH ? SIGNALS_REACH + 1 : steps;
}

static uint32_t wrong_routes(const signals_paths *paths, const signals_map *map, hex start,
                             const uint32_t *truth)
{
    uint32_t wrong = 0;
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        const hex tile = signals_map_tile(map, i);
        if (!signals_map_open(map, tile) || hex_steps(hex_minus(tile, start)) > SIGNALS_REACH + 1) {
            continue;
        }
        const signals_route route = signals_find_route(paths, map, start, tile);
        for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
            const hex next = hex_neighbour(tile, direction);
            wrong += signals_map_open(map, next) && capped(signals_route_steps(route, direction)) !=
                                                        capped(truth[signals_map_index(map, next)]);
        }
    }
    return wrong;
}

static uint32_t wrong_flood_steps(const signals_paths *paths, const signals_map *map, hex start,
                                  const uint32_t *truth)
{
    signals_flood flood;
    signals_flood_from(paths, map, start, &flood);
    uint32_t wrong = 0;
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        const hex offset = hex_minus(signals_map_tile(map, i), start);
        wrong += capped(signals_flood_steps(&flood, offset)) != capped(truth[i]);
    }
    return wrong;
}

static void check_kernels(sim_simd simd)
{
    static const uint32_t wall_percents[] = {0, 11, 40};
    static const hex starts[] = {{0, 0}, {SIDE - 1, SIDE - 1}, {0, SIDE - 1}, {32, 35}, {37, 31}};
    const signals_paths *paths = signals_paths_choose(simd);
    sim_random random;
    sim_random_init(&random, 1, "walls");
    for (size_t i = 0; i < RETICK_COUNT(wall_percents) * RETICK_COUNT(starts); i++) {
        const hex start = starts[i % RETICK_COUNT(starts)];
        signals_map map;
        cr_assert(signals_map_init(&map, SIDE));
        scatter_ground(&map, SIGNALS_WALL, wall_percents[i / RETICK_COUNT(starts)], &random);
        signals_map_set(&map, start, SIGNALS_PLAIN);
        uint32_t *truth = steps_from(&map, start);
        cr_assert_eq(wrong_routes(paths, &map, start, truth), 0, "scene %zu", i);
        cr_assert_eq(wrong_flood_steps(paths, &map, start, truth), 0, "scene %zu", i);
        free(truth);
        signals_map_free(&map);
    }
}

Test(paths, the_plain_kernels_find_the_shortest_paths)
{
    check_kernels(SIM_SIMD_OFF);
}

Test(paths, the_tuned_kernels_find_the_shortest_paths)
{
    check_kernels(sim_simd_best());
}
