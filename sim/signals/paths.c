/* Sets up searches, and holds the plain kernels. A row's bit q is a tile, so a step east or west is
 * a shift, and the rows above and below each give two more neighbours. */
#include "sim/signals/paths.h"

#include <string.h>

static signals_route search_plain(const signals_window *window)
{
    uint32_t open[SIGNALS_WINDOW];
    for (uint32_t row = 0; row < SIGNALS_WINDOW; row++) {
        const uint64_t both = (uint64_t)window->east[row] << SIGNALS_STRIP_BITS | window->west[row];
        open[row] = (uint32_t)(both >> window->shift);
    }
    uint32_t reached[SIGNALS_WINDOW + 2] = {0}; /* with an empty row at each end */
    reached[window->start.r + 1] = open[window->start.r] & UINT32_C(1) << window->start.q;
    signals_route route = {0};
    for (uint32_t steps = 0; !signals_route_note(&route, window, steps, &reached[window->end.r]);
         steps++) {
        uint32_t next[SIGNALS_WINDOW];
        for (uint32_t row = 0; row < SIGNALS_WINDOW; row++) {
            const uint32_t above = reached[row] | reached[row + 1];
            const uint32_t below = reached[row + 1] | reached[row + 2];
            next[row] = open[row] & (above | above >> 1 | below | below << 1);
        }
        memcpy(&reached[1], next, sizeof next);
    }
    return route;
}

static void spread_plain(const uint64_t *restrict open, const uint64_t *restrict from,
                         uint64_t *restrict to)
{
    for (uint32_t row = 0; row < SIGNALS_FLOOD_SIDE; row++) {
        const uint64_t above = from[row] | from[row + 1];
        const uint64_t below = from[row + 1] | from[row + 2];
        to[row + 1] = open[row] & (above | above >> 1 | below | below << 1);
    }
}

const signals_paths *signals_paths_choose(sim_simd simd)
{
    static const signals_paths plain = {search_plain, spread_plain};
    switch (simd) {
#if SIM_HAS_AVX2
    case SIM_SIMD_AVX2:
        return &signals_paths_avx2;
#endif
#if SIM_HAS_NEON
    case SIM_SIMD_NEON:
        return &signals_paths_neon;
#endif
    default:
        return &plain;
    }
}

/* Rounds down, also west of the map. */
static int32_t window_corner(int32_t start, int32_t end)
{
    return (start + end + SIGNALS_WINDOW + 1) / 2 - SIGNALS_WINDOW;
}

signals_route signals_find_route(const signals_paths *paths, const signals_map *map, hex emitter,
                                 hex tile)
{
    const hex corner = hex_at(window_corner(emitter.q, tile.q), window_corner(emitter.r, tile.r));
    const uint32_t *west = &map->strips[signals_map_word(map, corner)];
    const signals_window window = {.west = west,
                                   .east = west + map->strip_rows,
                                   .shift = signals_map_bit(corner),
                                   .start = hex_minus(emitter, corner),
                                   .end = hex_minus(tile, corner),
                                   .least_steps = hex_steps(hex_minus(emitter, tile))};
    return paths->search(&window);
}

void signals_flood_from(const signals_paths *paths, const signals_map *map, hex centre,
                        signals_flood *flood)
{
    const hex corner = hex_minus(centre, hex_at(SIGNALS_FLOOD_CENTRE, SIGNALS_FLOOD_CENTRE));
    const uint32_t *west = &map->strips[signals_map_word(map, corner)];
    const uint32_t *middle = west + map->strip_rows;
    const uint32_t *east = middle + map->strip_rows;
    const uint32_t shift = signals_map_bit(corner);
    for (uint32_t row = 0; row < SIGNALS_FLOOD_SIDE; row++) {
        const uint64_t low = (uint64_t)middle[row] << SIGNALS_STRIP_BITS | west[row];
        const uint64_t high = (uint64_t)east[row] << SIGNALS_STRIP_BITS;
        flood->open[row] = low >> shift | high << (SIGNALS_STRIP_BITS - shift);
    }
    memset(flood->within[0], 0, sizeof flood->within[0]);
    flood->within[0][SIGNALS_FLOOD_CENTRE + 1] =
        flood->open[SIGNALS_FLOOD_CENTRE] & UINT64_C(1) << SIGNALS_FLOOD_CENTRE;
    for (uint32_t steps = 1; steps <= SIGNALS_REACH; steps++) {
        flood->within[steps][0] = 0;
        flood->within[steps][SIGNALS_FLOOD_SIDE + 1] = 0;
        paths->spread(flood->open, flood->within[steps - 1], flood->within[steps]);
    }
}
