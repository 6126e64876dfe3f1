/* Interpolation, and distances to winding rivers and roads. */
#include "sim/settlers/ground.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/ways.h"

ground_point ground_centre(const world_land *land, uint32_t cell)
{
    return (ground_point){(2 * (int64_t)(cell % land->width) + 1) * land->cell_width_mm / 20,
                          (2 * (int64_t)(cell / land->width) + 1) * land->cell_height_mm / 20};
}

int64_t ground_distance(ground_point a, ground_point b)
{
    /* Beyond this the squares would not fit, and a few centimetres no longer matter. */
    const int64_t unit = llabs(a.x - b.x) > INT32_MAX || llabs(a.y - b.y) > INT32_MAX ? 64 : 1;
    const int64_t east = (a.x - b.x) / unit;
    const int64_t south = (a.y - b.y) / unit;
    return sim_isqrt((uint64_t)(east * east) + (uint64_t)(south * south)) * unit;
}

/* Q16.16 cells, whole at a cell's centre. */
static ground_point in_cells(const world_land *land, ground_point point)
{
    return (ground_point){point.x * 10 * SIM_ONE / land->cell_width_mm - SIM_HALF,
                          point.y * 10 * SIM_ONE / land->cell_height_mm - SIM_HALF};
}

/* One of the four cells around a position in cells, and its Q16.16 weight. */
static uint32_t corner_of(const world_land *land, ground_point at, uint32_t corner, int32_t *weight)
{
    const int32_t across = (int32_t)(at.x & (SIM_ONE - 1));
    const int32_t down = (int32_t)(at.y & (SIM_ONE - 1));
    *weight = sim_mul(corner % 2 == 1 ? across : SIM_ONE - across,
                      corner / 2 == 1 ? down : SIM_ONE - down);
    const int32_t x =
        sim_clamp((at.x >> SIM_FRACTION_BITS) + corner % 2, 0, (int32_t)land->width - 1);
    const int32_t y =
        sim_clamp((at.y >> SIM_FRACTION_BITS) + corner / 2, 0, (int32_t)land->height - 1);
    return (uint32_t)y * land->width + (uint32_t)x;
}

static int32_t push_of(uint32_t seed, ground_point at)
{
    /* Short enough to leave a cell more than half of the weight at its centre. */
    enum { LONGEST = SIM_ONE * 28 / 100, OCTAVES = 6 };
    const int64_t noise =
        noise_fractal(seed, at.x * 6 / 5 + SIM_ONE / 3, at.y * 6 / 5 + SIM_ONE / 7, OCTAVES);
    return (int32_t)(LONGEST * noise /
                     sim_isqrt((uint64_t)(noise * noise) + (uint64_t)SIM_HALF * SIM_HALF / 2));
}

land_biome ground_blend(const world_land *land, uint32_t seed, ground_point point,
                        uint8_t blend[BIOME_COUNT])
{
    enum { OTHER_AXIS = 100 };
    const ground_point at = in_cells(land, point);
    const ground_point pushed = {at.x + push_of(seed, at), at.y + push_of(seed + OTHER_AXIS, at)};
    int32_t weights[BIOME_COUNT] = {0};
    for (uint32_t corner = 0; corner < 4; corner++) {
        int32_t weight = 0;
        const uint32_t cell = corner_of(land, pushed, corner, &weight);
        weights[land->biome[cell]] += weight;
    }
    /* Water does not blend with land: a point is wholly one or the other. */
    const bool wet = weights[BIOME_SEA] + weights[BIOME_LAKE] > SIM_HALF;
    uint32_t winner = wet ? BIOME_SEA : BIOME_MARSH;
    int32_t total = 0;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        weights[biome] = biome_is_water(biome) == wet ? weights[biome] : 0;
        total += weights[biome];
        winner = weights[biome] > weights[winner] ? biome : winner;
    }
    int32_t left = 100;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        blend[biome] = (uint8_t)(weights[biome] * 100 / total);
        left -= blend[biome];
    }
    blend[winner] = (uint8_t)(blend[winner] + left);
    return (land_biome)winner;
}

int32_t ground_altitude(const world_land *land, uint32_t seed, ground_point point)
{
    enum { OCTAVES = 4, DETAIL = 200 };
    const ground_point at = in_cells(land, point);
    int64_t sum = 0;
    int32_t lowest = INT32_MAX;
    int32_t highest = 0;
    int32_t heaviest = 0;
    for (uint32_t corner = 0; corner < 4; corner++) {
        int32_t weight = 0;
        const int32_t altitude = land->altitude[corner_of(land, at, corner, &weight)];
        sum += (int64_t)altitude * weight;
        lowest = sim_min(lowest, altitude);
        highest = sim_max(highest, altitude);
        heaviest = sim_max(heaviest, weight);
    }
    /* Hummocks grow with the relief, and fade out at the cells' centres, which were measured. */
    const int64_t hummocks = (int64_t)(highest - lowest) * (SIM_ONE - heaviest) / SIM_ONE / 8;
    return sim_clamp((sum + hummocks * noise_fractal(seed + DETAIL, at.x * 3, at.y * 3, OCTAVES)) /
                         SIM_ONE,
                     lowest, highest);
}

static int64_t distance_to_piece(ground_point point, ground_point from, ground_point to)
{
    const int64_t length = 1 + ground_distance(from, to);
    const int64_t along =
        ((point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y)) / length;
    const int64_t foot = along < 0 ? 0 : along > length ? length : along;
    return ground_distance(point, (ground_point){from.x + (to.x - from.x) * foot / length,
                                                 from.y + (to.y - from.y) * foot / length});
}

/* The line from a cell's centre to its neighbour's winds by up to `sway` percent of its length. */
static int64_t distance_to_step(const world_land *land, uint32_t seed, ground_point point,
                                uint32_t cell, uint32_t direction, int32_t sway, int64_t nearest)
{
    enum { PIECES = 16 };
    static const int8_t sines[PIECES] = {0, 38,  71,  92,  100,  92,  71,  38,
                                         0, -38, -71, -92, -100, -92, -71, -38};
    static const int8_t arch[PIECES] = {0,   20, 38, 56, 71, 83, 92, 98,
                                        100, 98, 92, 83, 71, 56, 38, 20};
    const ground_point from = ground_centre(land, cell);
    const ground_point to = ground_centre(land, land_neighbour(land, cell, direction));
    const int64_t straight = distance_to_piece(point, from, to);
    if (straight - ground_distance(from, to) * sway / 50 > nearest) {
        return straight;
    }
    const uint32_t dice = noise_hash(seed, cell, direction);
    const int64_t bow = (int64_t)(dice % 201) - 100;
    const int64_t twist = (int64_t)(dice / 201 % 201) - 100;
    int64_t least = GROUND_FAR;
    ground_point last = from;
    for (int32_t piece = 1; piece <= PIECES; piece++) {
        const int64_t aside =
            (bow * arch[piece % PIECES] + twist * sines[piece % PIECES] / 2) * sway;
        const ground_point next = {
            from.x + (to.x - from.x) * piece / PIECES - (to.y - from.y) * aside / 1000000,
            from.y + (to.y - from.y) * piece / PIECES + (to.x - from.x) * aside / 1000000};
        const int64_t distance = distance_to_piece(point, last, next);
        least = distance < least ? distance : least;
        last = next;
    }
    return least;
}

/* `reach` is how near a thing must be for its exact distance to matter. */
static void look_at_cell(const world_land *land, uint32_t seed, ground_point point, uint32_t cell,
                         int64_t reach, ground_nearest *nearest)
{
    enum { RIVER_SWAY = 16, ROAD_SWAY = 6 };
    static const int32_t half_width_cm[WAY_COUNT] = {
        [WAY_PATH] = 80, [WAY_TRACK] = 160, [WAY_ROAD] = 300};
    if (land_is_river(land, cell) && land->flow[cell] != LAND_OUTLET) {
        const int64_t half_width = land_river_width_cm(land, cell) / 2;
        const int64_t limit = nearest->river < reach ? nearest->river : reach;
        const int64_t distance = distance_to_step(land, seed, point, cell, land->flow[cell],
                                                  RIVER_SWAY, limit + half_width) -
                                 half_width;
        nearest->river = distance < nearest->river ? distance : nearest->river;
    }
    /* Each step of a road is looked at from one of its two cells. */
    for (uint32_t direction = 0; land->ways[cell] != 0 && direction < LAND_DIRECTIONS / 2;
         direction++) {
        if ((land->ways[cell] >> direction & 1) == 0) {
            continue;
        }
        const world_way way = way_of_wear(
            (uint32_t)sim_min(land->wear[cell], land->wear[land_neighbour(land, cell, direction)]));
        const int64_t limit = nearest->road < reach ? nearest->road : reach;
        const int64_t distance = distance_to_step(land, seed + 1, point, cell, direction, ROAD_SWAY,
                                                  limit + half_width_cm[way]) -
                                 half_width_cm[way];
        if (distance < nearest->road) {
            nearest->road = distance;
            nearest->way = way;
        }
    }
}

/* Walks towards the middle of a cell of water, to find where the shore is. */
static void look_for_shore(const world_land *land, uint32_t seed, ground_point point, uint32_t cell,
                           ground_nearest *nearest)
{
    enum { STRIDES = 64 };
    const ground_point middle = ground_centre(land, cell);
    const int64_t distance = ground_distance(point, middle);
    const int64_t span = land_step_mm(land, 1) / 10;
    uint8_t blend[BIOME_COUNT];
    for (int64_t stride = 0; stride <= STRIDES; stride++) {
        const int64_t back = (span < distance ? span : distance) * (STRIDES - stride) / STRIDES;
        if (distance - back >= nearest->shore) {
            return;
        }
        const ground_point there = {middle.x + (point.x - middle.x) * back / (distance + 1),
                                    middle.y + (point.y - middle.y) * back / (distance + 1)};
        const land_biome biome = ground_blend(land, seed, there, blend);
        if (biome_is_water(biome)) {
            nearest->shore = distance - back;
            nearest->water = biome;
        }
    }
}

/* The cells that are exactly `ring` cells from the point's, either way. */
static void look_at_ring(const world_land *land, uint32_t seed, ground_point point, int64_t ring,
                         bool thorough, ground_nearest *nearest)
{
    enum { SURROUNDINGS_CM = 3000 };
    const int64_t column = point.x * 10 / land->cell_width_mm;
    const int64_t row = point.y * 10 / land->cell_height_mm;
    for (int64_t y = row - ring; y <= row + ring; y++) {
        const int64_t step = y == row - ring || y == row + ring ? 1 : 2 * ring;
        for (int64_t x = column - ring; y >= 0 && y < land->height && x <= column + ring;
             x += step) {
            if (!land_contains(land, x, y)) {
                continue;
            }
            const uint32_t cell = (uint32_t)(y * land->width + x);
            look_at_cell(land, seed, point, cell, thorough ? GROUND_FAR / 2 : SURROUNDINGS_CM,
                         nearest);
            if (thorough && biome_is_water(land->biome[cell])) {
                look_for_shore(land, seed, point, cell, nearest);
            }
        }
    }
}

ground_nearest ground_look_around(const world_land *land, uint32_t seed, ground_point point)
{
    enum { WIDE_RIVER_MM = 90000, MOST_RINGS = 6 };
    ground_nearest nearest = {.river = GROUND_FAR, .road = GROUND_FAR, .shore = GROUND_FAR};
    const int32_t rings = sim_min(1 + (int32_t)(WIDE_RIVER_MM / land_cell_mm(land)), MOST_RINGS);
    for (int32_t ring = 0; ring <= rings; ring++) {
        look_at_ring(land, seed, point, ring, false, &nearest);
    }
    return nearest;
}

ground_nearest ground_search(const world_land *land, uint32_t seed, ground_point point)
{
    enum { OVERHANG = 3 /* cells that a thing can reach from the cell that holds it */ };
    ground_nearest nearest = {.river = GROUND_FAR, .road = GROUND_FAR, .shore = GROUND_FAR};
    const int64_t ring_cm =
        sim_min((int32_t)land->cell_width_mm, (int32_t)land->cell_height_mm) / 10;
    for (int64_t ring = 0; ring < land->width || ring < land->height; ring++) {
        const int64_t covered = (ring - OVERHANG) * ring_cm;
        if (nearest.road <= covered && (nearest.river <= covered || nearest.shore <= covered)) {
            break;
        }
        look_at_ring(land, seed, point, ring, true, &nearest);
    }
    return nearest;
}
