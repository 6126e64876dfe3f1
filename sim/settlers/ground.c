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

/* The edge's cells go on beyond the map. */
static uint32_t cell_at(const world_land *land, int64_t x, int64_t y)
{
    return (uint32_t)sim_clamp(y, 0, (int32_t)land->height - 1) * land->width +
           (uint32_t)sim_clamp(x, 0, (int32_t)land->width - 1);
}

/* One of the four cells around a position in cells, and its Q16.16 weight. */
static uint32_t corner_of(const world_land *land, ground_point at, uint32_t corner, int32_t *weight)
{
    const int32_t across = (int32_t)(at.x & (SIM_ONE - 1));
    const int32_t down = (int32_t)(at.y & (SIM_ONE - 1));
    *weight = sim_mul(corner % 2 == 1 ? across : SIM_ONE - across,
                      corner / 2 == 1 ? down : SIM_ONE - down);
    return cell_at(land, (at.x >> SIM_FRACTION_BITS) + corner % 2,
                   (at.y >> SIM_FRACTION_BITS) + corner / 2);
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

/* Whether a push could bring the point within reach of a cell of water. */
static bool is_near_water(const world_land *land, ground_point at)
{
    const int64_t column = (at.x + SIM_HALF) >> SIM_FRACTION_BITS;
    const int64_t row = (at.y + SIM_HALF) >> SIM_FRACTION_BITS;
    bool wet = false;
    for (int64_t near = 0; near < 9; near++) {
        wet = wet ||
              biome_is_water(land->biome[cell_at(land, column + near % 3 - 1, row + near / 3 - 1)]);
    }
    return wet;
}

/* How strongly a biome presses outwards here. The most is 256 times the least. */
static int64_t vigour_of(uint32_t seed, uint32_t biome, ground_point at)
{
    enum { OCTAVES = 6, SEEDS_APART = 16, WEAKEST = 64, STRONGEST = 256 };
    const int64_t noise = noise_fractal(seed + (biome + 1) * SEEDS_APART * SEEDS_APART,
                                        at.x * 4 / 5 + SIM_ONE / 5, at.y * 4 / 5, OCTAVES);
    const int64_t root = sim_clamp((WEAKEST + STRONGEST) / 2 + noise * STRONGEST / 2 / NOISE_ONE,
                                   WEAKEST, STRONGEST);
    return root * root * root * root / (WEAKEST * WEAKEST * WEAKEST * WEAKEST / 64);
}

/* Each dry cell within a cell and a half counts for more the nearer it is, alike in all directions,
 * and for nearly all at its own centre. */
static void weigh_dry_biomes(const world_land *land, uint32_t seed, ground_point at,
                             int64_t weights[BIOME_COUNT])
{
    enum { UNIT = 256, REACH_SQUARED = UNIT * UNIT * 9 / 4, CORE = 4 };
    const int64_t column = (at.x + SIM_HALF) >> SIM_FRACTION_BITS;
    const int64_t row = (at.y + SIM_HALF) >> SIM_FRACTION_BITS;
    uint32_t kinds = 0;
    for (int64_t y = row - 1; y <= row + 1; y++) {
        for (int64_t x = column - 1; x <= column + 1; x++) {
            const uint8_t biome = land->biome[cell_at(land, x, y)];
            const int64_t east = (at.x - x * SIM_ONE) * UNIT / SIM_ONE;
            const int64_t south = (at.y - y * SIM_ONE) * UNIT / SIM_ONE;
            const int64_t square = east * east + south * south;
            const int64_t room = square < REACH_SQUARED ? REACH_SQUARED - square : 0;
            if (!biome_is_water(biome)) {
                kinds += weights[biome] == 0;
                weights[biome] += 1 + room * room / (square + CORE);
            }
        }
    }
    for (uint32_t biome = 0; kinds > 1 && biome < BIOME_COUNT; biome++) {
        weights[biome] *= weights[biome] > 0 ? vigour_of(seed, biome, at) : 0;
    }
}

land_biome ground_blend(const world_land *land, uint32_t seed, ground_point point,
                        uint8_t blend[BIOME_COUNT])
{
    enum { OTHER_AXIS = 100 };
    const ground_point at = in_cells(land, point);
    int64_t weights[BIOME_COUNT] = {0};
    if (is_near_water(land, at)) {
        const ground_point pushed = {at.x + push_of(seed, at),
                                     at.y + push_of(seed + OTHER_AXIS, at)};
        for (uint32_t corner = 0; corner < 4; corner++) {
            int32_t weight = 0;
            const uint8_t biome = land->biome[corner_of(land, pushed, corner, &weight)];
            weights[biome] += biome_is_water(biome) ? weight : 0;
        }
    }
    /* Water does not blend with land: a point is wholly one or the other. */
    if (weights[BIOME_SEA] + weights[BIOME_LAKE] <= SIM_HALF) {
        weights[BIOME_SEA] = 0;
        weights[BIOME_LAKE] = 0;
        weigh_dry_biomes(land, seed, at, weights);
    }
    uint32_t winner = 0;
    int64_t total = 0;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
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

/* Q16.16: zero and level at a whole number of cells, and one half way between two. */
static int32_t hump_at(int64_t position)
{
    const int32_t fraction = (int32_t)(position & (SIM_ONE - 1));
    const int32_t arch = 4 * sim_mul(fraction, SIM_ONE - fraction);
    return sim_mul(arch, arch);
}

int32_t ground_altitude(const world_land *land, uint32_t seed, ground_point point)
{
    enum { OCTAVES = 4, DETAIL = 200, HEIGHTS_A_HUMMOCK = 24, MM_OF_CELL_A_CM = 800 };
    const ground_point at = in_cells(land, point);
    int64_t rows[4];
    int32_t lowest = INT32_MAX;
    int32_t highest = 0;
    for (int64_t row = 0; row < 4; row++) {
        int64_t points[4];
        for (int64_t column = 0; column < 4; column++) {
            const int32_t altitude =
                land->altitude[cell_at(land, (at.x >> SIM_FRACTION_BITS) + column - 1,
                                       (at.y >> SIM_FRACTION_BITS) + row - 1)];
            points[column] = altitude;
            lowest = sim_min(lowest, altitude);
            highest = sim_max(highest, altitude);
        }
        rows[row] = noise_spline(points, at.x & (SIM_ONE - 1));
    }
    const int64_t smooth = noise_spline(rows, at.y & (SIM_ONE - 1));
    /* Hummocks grow with the height, and fade out at the cells' centres, which were measured. */
    const int64_t hummocks = (int64_t)sim_clamp(smooth / HEIGHTS_A_HUMMOCK, 0,
                                                (int32_t)(land_cell_mm(land) / MM_OF_CELL_A_CM)) *
                             (hump_at(at.x) + hump_at(at.y)) / (2 * SIM_ONE);
    return sim_clamp(smooth + hummocks * noise_fractal(seed + DETAIL, at.x * 3, at.y * 3, OCTAVES) /
                                  NOISE_ONE,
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

/* A river or a road from a cell's centre to its neighbour's. */
typedef struct course {
    uint32_t cell;
    uint32_t direction;
    uint32_t before; /* the directions of the steps that it continues, or else its own */
    uint32_t after;
    int32_t sway; /* how far it winds, as a percentage of its length */
} course;

static ground_point step_of(const world_land *land, uint32_t direction)
{
    return (ground_point){land_step_x[direction] * (int64_t)land->cell_width_mm / 10,
                          land_step_y[direction] * (int64_t)land->cell_height_mm / 10};
}

/* A Catmull-Rom curve, so that one step runs into the next without a corner, with bends on it that
 * die out at its ends. */
static int64_t distance_to_course(const world_land *land, uint32_t seed, ground_point point,
                                  course line, int64_t nearest)
{
    enum { PIECES = 32, CUBE = PIECES * PIECES * PIECES, CURVE_PERCENT = 25 };
    static const int8_t sines[PIECES] = {0,   20,  38,   56,  71,  83,  92,  98,  100, 98,  92,
                                         83,  71,  56,   38,  20,  0,   -20, -38, -56, -71, -83,
                                         -92, -98, -100, -98, -92, -83, -71, -56, -38, -20};
    const ground_point from = ground_centre(land, line.cell);
    const ground_point to = ground_centre(land, land_neighbour(land, line.cell, line.direction));
    const int64_t straight = distance_to_piece(point, from, to);
    if (straight - (int64_t)land_step_mm(land, 1) * (CURVE_PERCENT + 2 * line.sway) / 1000 >
        nearest) {
        return straight;
    }
    const ground_point span = {to.x - from.x, to.y - from.y};
    const ground_point before = step_of(land, line.before);
    const ground_point after = step_of(land, line.after);
    const uint32_t dice = noise_hash(seed, line.cell, line.direction);
    const int64_t twist = (int64_t)(dice % 201) - 100;
    const int64_t wiggle = (int64_t)(dice / 201 % 121) - 60;
    const int64_t ripple = (int64_t)(dice / 201 / 121 % 61) - 30;
    int64_t least = GROUND_FAR;
    ground_point last = from;
    for (int64_t piece = 1; piece <= PIECES; piece++) {
        const int64_t rest = PIECES - piece;
        const int64_t leaving = piece * rest * rest;
        const int64_t arriving = piece * piece * rest;
        const int64_t bends = twist * sines[piece % PIECES] + wiggle * sines[2 * piece % PIECES] +
                              ripple * sines[(3 * piece + PIECES / 4) % PIECES] * piece * rest /
                                  (PIECES * PIECES / 4);
        const int64_t aside = bends * line.sway * piece * rest / (PIECES * PIECES / 4);
        const ground_point next = {
            from.x + span.x * piece / PIECES - span.y * aside / 1000000 +
                ((before.x - span.x) * leaving - (after.x - span.x) * arriving) / (2 * CUBE),
            from.y + span.y * piece / PIECES + span.x * aside / 1000000 +
                ((before.y - span.y) * leaving - (after.y - span.y) * arriving) / (2 * CUBE)};
        const int64_t distance = distance_to_piece(point, last, next);
        least = distance < least ? distance : least;
        last = next;
    }
    return least;
}

/* The wider a river is, the less it can wind within a cell. */
static course river_course(const world_land *land, uint32_t cell)
{
    enum { MOST_SWAY = 11, WIDTHS_A_SWAY = 50 };
    const uint32_t direction = land->flow[cell];
    const uint32_t next = land_neighbour(land, cell, direction);
    const uint32_t source = land_main_inflow(land, cell);
    const bool goes_on = land->flow[next] != LAND_OUTLET && land_main_inflow(land, next) == cell;
    const int64_t cramp =
        (int64_t)land_river_width_cm(land, cell) * 10 * WIDTHS_A_SWAY / land_cell_mm(land);
    return (course){cell, direction, source == WORLD_NONE ? direction : land->flow[source],
                    goes_on ? land->flow[next] : direction,
                    sim_clamp(MOST_SWAY - cramp, 0, MOST_SWAY)};
}

/* The way on from a cell that was entered in `direction`, unless it is a junction or an end. */
static uint32_t way_on(const world_land *land, uint32_t cell, uint32_t direction)
{
    const uint32_t others = land->ways[cell] & ~(1U << land_opposite(direction));
    for (uint32_t onward = 0; onward < LAND_DIRECTIONS; onward++) {
        if (others == 1U << onward) {
            return onward;
        }
    }
    return direction;
}

static course road_course(const world_land *land, uint32_t cell, uint32_t direction)
{
    enum { SWAY = 6 };
    return (course){cell, direction, land_opposite(way_on(land, cell, land_opposite(direction))),
                    way_on(land, land_neighbour(land, cell, direction), direction), SWAY};
}

/* `reach` is how near a thing must be for its exact distance to matter. */
static void look_at_cell(const world_land *land, uint32_t seed, ground_point point, uint32_t cell,
                         int64_t reach, ground_nearest *nearest)
{
    static const int32_t half_width_cm[WAY_COUNT] = {
        [WAY_PATH] = 80, [WAY_TRACK] = 160, [WAY_ROAD] = 300};
    if (land_is_river(land, cell) && land->flow[cell] != LAND_OUTLET) {
        const int64_t half_width = land_river_width_cm(land, cell) / 2;
        const int64_t limit = nearest->river < reach ? nearest->river : reach;
        const int64_t distance =
            distance_to_course(land, seed, point, river_course(land, cell), limit + half_width) -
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
        const int64_t distance =
            distance_to_course(land, seed + 1, point, road_course(land, cell, direction),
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
