/* Lays houses, fields and plants over the ground, each kind on a jittered lattice of its own. */
#include "sim/settlers/survey.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/ground.h"
#include "sim/settlers/noise.h"

enum { METRE = 100, MIDDLE_TONE = 128, KINDS = 4 };

typedef struct flora {
    uint8_t tree_percent; /* of the lattice's places */
    const char *trees[KINDS];
    const char *herbs[KINDS]; /* null is bare ground */
} flora;

static const flora floras[BIOME_COUNT] = {
    [BIOME_MARSH] = {3, {"willow", "alder", "willow", "alder"}, {"reed", "sedge", "rush", "reed"}},
    [BIOME_MEADOW] = {1,
                      {"oak", "hawthorn", "ash", "elm"},
                      {"grass", "grass", "buttercup", "clover"}},
    [BIOME_HEATH] = {4,
                     {"birch", "pine", "gorse", "gorse"},
                     {"heather", "heather", "bracken", "bilberry"}},
    [BIOME_MOOR] = {0, {NULL}, {"heather", "cotton grass", "sphagnum", "moor grass"}},
    [BIOME_SCRUB] = {30,
                     {"hawthorn", "blackthorn", "hazel", "juniper"},
                     {"bramble", "grass", "bracken", "dog rose"}},
    [BIOME_FOREST] = {92,
                      {"oak", "beech", "ash", "birch"},
                      {"fern", "moss", "bluebell", "bramble"}},
    [BIOME_SAVANNAH] = {3,
                        {"acacia", "acacia", "baobab", "thorn bush"},
                        {"red grass", "star grass", "red grass", NULL}},
    [BIOME_DESERT] = {0, {NULL}, {NULL, NULL, NULL, "saltbush"}},
    [BIOME_ROCK] = {0, {NULL}, {NULL, NULL, "lichen", "saxifrage"}},
    [BIOME_PASTURE] = {1,
                       {"oak", "ash", "hawthorn", "elm"},
                       {"grass", "grass", "clover", "thistle"}},
    [BIOME_TOWN] = {4, {"apple", "pear", "yew", "lime"}, {"grass", "cabbage", "grass", "nettle"}},
};

static ground_point middle_of(uint32_t x, uint32_t y)
{
    return (ground_point){(int64_t)x * METRE + METRE / 2, (int64_t)y * METRE + METRE / 2};
}

static int64_t distance_to_settlement(const world *w, uint32_t settlement, ground_point point)
{
    return ground_distance(point, ground_centre(&w->land, world_settlement_cell(w, settlement)));
}

/* The nearest of the listed settlements, or of the first `count` if there is no list. */
static uint32_t nearest_of(const world *w, const uint32_t *list, uint32_t count, ground_point point)
{
    uint32_t nearest = 0;
    int64_t least = GROUND_FAR;
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t settlement = list != NULL ? list[index] : index;
        const int64_t distance = distance_to_settlement(w, settlement, point);
        nearest = distance < least ? settlement : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

uint32_t survey_nearest_settlement(const world *w, uint32_t x, uint32_t y)
{
    return nearest_of(w, NULL, w->settlement_count, middle_of(x, y));
}

bool survey_open(survey_area *area, const world *w, uint32_t x, uint32_t y, uint32_t reach)
{
    enum { MARGIN_METRES = 50 };
    const ground_point middle = middle_of(x, y);
    const int64_t wide = (int64_t)reach + MARGIN_METRES;
    *area = (survey_area){.w = w, .seed = noise_seed(w->seed, "survey")};
    area->settlements = malloc(((size_t)w->settlement_count + 1) * sizeof(uint32_t));
    area->buildings = malloc(((size_t)w->building_count + 1) * sizeof(uint32_t));
    area->crossings = malloc(((size_t)w->crossing_count + 1) * sizeof(uint32_t));
    if (area->settlements == NULL || area->buildings == NULL || area->crossings == NULL) {
        return false;
    }
    const int64_t limit =
        distance_to_settlement(w, survey_nearest_settlement(w, x, y), middle) + 3 * wide * METRE;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        area->settlements[area->settlement_count] = index;
        area->settlement_count += distance_to_settlement(w, index, middle) <= limit;
    }
    for (uint32_t index = 0; index < w->building_count; index++) {
        area->buildings[area->building_count] = index;
        area->building_count +=
            survey_overlaps(&w->buildings[index], x - wide, y - wide, 2 * wide, 2 * wide);
    }
    for (uint32_t index = 0; index < w->crossing_count; index++) {
        const uint32_t cell = w->crossings[index].y * w->land.width + w->crossings[index].x;
        area->crossings[area->crossing_count] = index;
        area->crossing_count += ground_distance(middle, ground_centre(&w->land, cell)) <=
                                2 * wide * METRE + land_step_mm(&w->land, 1) / 10;
    }
    return true;
}

void survey_close(survey_area *area)
{
    free(area->settlements);
    free(area->buildings);
    free(area->crossings);
}

/* The designed building within `margin` metres of the point, or WORLD_NONE. */
static uint32_t building_near(const survey_area *area, ground_point point, int64_t margin)
{
    for (uint32_t index = 0; index < area->building_count; index++) {
        if (survey_overlaps(&area->w->buildings[area->buildings[index]], point.x / METRE - margin,
                            point.y / METRE - margin, 2 * margin + 1, 2 * margin + 1)) {
            return area->buildings[index];
        }
    }
    return WORLD_NONE;
}

static uint32_t crossing_near(const survey_area *area, ground_point point)
{
    const world *w = area->w;
    uint32_t nearest = WORLD_NONE;
    int64_t least = land_step_mm(&w->land, 1) / 10;
    for (uint32_t index = 0; index < area->crossing_count; index++) {
        const world_crossing *crossing = &w->crossings[area->crossings[index]];
        const int64_t distance = ground_distance(
            point, ground_centre(&w->land, crossing->y * w->land.width + crossing->x));
        nearest = distance < least ? area->crossings[index] : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

/* Whether a thing that reaches `radius` around a point would keep off water, roads and designs. */
static bool is_clear(const survey_area *area, ground_point point, int64_t radius)
{
    const ground_nearest nearest = ground_look_around(&area->w->land, area->seed, point);
    uint8_t blend[BIOME_COUNT];
    return nearest.river > radius && nearest.road > radius &&
           building_near(area, point, 1 + radius / METRE) == WORLD_NONE &&
           !biome_is_water(ground_blend(&area->w->land, area->seed, point, blend));
}

/* Each settlement lays out its plots and fields at an angle of its own. */
typedef struct layout {
    ground_point origin;
    int64_t cosine;
    int64_t sine;
    uint32_t seed;
} layout;

static layout layout_of(const survey_area *area, uint32_t settlement)
{
    const uint32_t seed = noise_hash(area->seed, area->w->settlements[settlement].id, 0);
    const fix16_t angle = (fix16_t)(SIM_ONE / 40 + seed % (SIM_ONE / 5));
    return (layout){ground_centre(&area->w->land, world_settlement_cell(area->w, settlement)),
                    sim_cos(angle), sim_sin(angle), seed};
}

static ground_point into_layout(const layout *plan, ground_point point)
{
    const int64_t x = point.x - plan->origin.x;
    const int64_t y = point.y - plan->origin.y;
    return (ground_point){(x * plan->cosine + y * plan->sine) / SIM_ONE,
                          (y * plan->cosine - x * plan->sine) / SIM_ONE};
}

static ground_point out_of_layout(const layout *plan, ground_point point)
{
    return (ground_point){
        plan->origin.x + (point.x * plan->cosine - point.y * plan->sine) / SIM_ONE,
        plan->origin.y + (point.y * plan->cosine + point.x * plan->sine) / SIM_ONE};
}

static int64_t floor_divide(int64_t value, int64_t divisor)
{
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

static const char *house_kind(const world_settlement *place, uint32_t dice)
{
    static const char *const country[] = {"cottage", "cottage", "cottage", "farmhouse",
                                          "barn",    "byre",    "cottage", "smithy"};
    static const char *const town[] = {"house", "house", "house",     "workshop",
                                       "shop",  "inn",   "warehouse", "smithy"};
    return (place->rank == RANK_MARKET_TOWN ? town : country)[dice % (sizeof town / sizeof *town)];
}

/* A point's offset from a house by a road: along the road, and away from it. */
static ground_point beside_road(const survey_area *area, ground_point house, int64_t road,
                                ground_point point)
{
    enum { PROBE = 300 };
    const world_land *land = &area->w->land;
    const ground_point away = {
        ground_look_around(land, area->seed, (ground_point){house.x + PROBE, house.y}).road - road,
        ground_look_around(land, area->seed, (ground_point){house.x, house.y + PROBE}).road - road};
    const int64_t length = ground_distance(away, (ground_point){0, 0});
    const int64_t x = point.x - house.x;
    const int64_t y = point.y - house.y;
    if (length == 0) {
        return (ground_point){x, y};
    }
    return (ground_point){(x * away.y - y * away.x) / length, (x * away.x + y * away.y) / length};
}

/* Houses crowd around the middle, and line the roads, which they face. */
static bool find_house(const survey_area *area, const layout *plan, ground_point point,
                       survey_spot *spot)
{
    enum {
        PLOT = 1600,
        SHORT_HALF = 300,
        LONG_HALF = 440,
        PLAY = 130,
        CLEARANCE = 650, /* no corner is further from a house's middle */
        ROADSIDE = 2400
    };
    const world_settlement *place = &area->w->settlements[spot->settlement];
    const ground_point local = into_layout(plan, point);
    const int64_t column = floor_divide(local.x, PLOT);
    const int64_t row = floor_divide(local.y, PLOT);
    const uint32_t dice = noise_hash(plan->seed, (uint32_t)column, (uint32_t)row);
    const ground_point middle = {column * PLOT + PLOT / 2 - PLAY + dice % (2 * PLAY),
                                 row * PLOT + PLOT / 2 - PLAY + (dice >> 9) % (2 * PLAY)};
    if (ground_distance(local, middle) > CLEARANCE) {
        return false;
    }
    const ground_point site = out_of_layout(plan, middle);
    const int64_t outwards = ground_distance(site, plan->origin) / world_settlement_radius(place);
    const int64_t road = ground_look_around(&area->w->land, area->seed, site).road;
    const bool roadside = road < ROADSIDE;
    const uint32_t luck = noise_hash(dice, 0, 0);
    if (outwards > 95 ||
        noise_below(luck, 100) + outwards * (roadside ? 25 : 100) / 100 > (roadside ? 105 : 85)) {
        return false;
    }
    ground_point offset = {local.x - middle.x, local.y - middle.y};
    if (roadside) {
        offset = beside_road(area, site, road, point);
    } else if ((dice >> 18 & 1) != 0) {
        offset = (ground_point){offset.y, offset.x};
    }
    if (llabs(offset.x) > LONG_HALF + (dice >> 19) % PLAY || llabs(offset.y) > SHORT_HALF ||
        !is_clear(area, site, CLEARANCE)) {
        return false;
    }
    spot->house = house_kind(place, luck);
    spot->tone =
        (uint8_t)(MIDDLE_TONE + (offset.y < 0 ? 22 : -22) + (int32_t)(luck >> 8 & 31) - 16);
    return true;
}

/* One of the stretches that an axis is cut into, each of about `pitch`. */
typedef struct stretch {
    int64_t index;
    int64_t start;
    int64_t end;
} stretch;

static int64_t cut_at(uint32_t seed, int64_t index, int64_t pitch)
{
    return index * pitch + noise_hash(seed, (uint32_t)index, 0) % (uint32_t)(pitch * 6 / 10);
}

static stretch stretch_at(uint32_t seed, int64_t position, int64_t pitch)
{
    int64_t index = floor_divide(position, pitch);
    index -= position < cut_at(seed, index, pitch);
    return (stretch){index, cut_at(seed, index, pitch), cut_at(seed, index + 1, pitch)};
}

static int64_t depth_within(stretch part, int64_t position)
{
    return position - part.start < part.end - position ? position - part.start
                                                       : part.end - position;
}

typedef struct enclosure {
    uint32_t number;
    ground_point middle;
    ground_point offset; /* of the point from the middle, in the layout */
    int64_t within;      /* how far the point is from the border */
} enclosure;

/* Fields lie side by side in furlongs, which bend gently. */
static enclosure find_field(const layout *plan, ground_point point)
{
    enum { FURLONG = 17000, BREADTH = 12000, BEND = 5500, BEND_LENGTH = 52000 };
    const ground_point local = into_layout(plan, point);
    const int64_t x = local.x + (int64_t)BEND *
                                    noise_smooth(plan->seed + 2, local.x * NOISE_ONE / BEND_LENGTH,
                                                 local.y * NOISE_ONE / BEND_LENGTH) /
                                    NOISE_ONE;
    const int64_t y =
        local.y + (int64_t)BEND *
                      noise_smooth(plan->seed + 3, local.x * NOISE_ONE / BEND_LENGTH, 0) /
                      NOISE_ONE;
    const stretch row = stretch_at(plan->seed + 1, y, FURLONG);
    const uint32_t row_seed = noise_hash(plan->seed + 1, (uint32_t)row.index, 1);
    const stretch column = stretch_at(row_seed, x, BREADTH + row_seed % (BREADTH / 2));
    const ground_point middle = {(column.start + column.end) / 2, (row.start + row.end) / 2};
    const int64_t across = depth_within(column, x);
    const int64_t down = depth_within(row, y);
    return (enclosure){noise_hash(row_seed, (uint32_t)column.index, 2) >> 8,
                       out_of_layout(plan, middle),
                       {x - middle.x, y - middle.y},
                       across < down ? across : down};
}

static bool is_farmed(land_biome biome)
{
    return biome == BIOME_FIELD || biome == BIOME_PASTURE || biome == BIOME_TOWN;
}

/* A field is put to the use of the biome at its middle, so that hedges bound the farmland. But deep
 * in a biome that one decides, so that a cell smaller than a field still shows. */
static void enclose(const survey_area *area, const layout *plan, ground_point point,
                    survey_spot *spot)
{
    enum { HEDGE = 110, DECISIVE_PERCENT = 97, FURROW = 500 };
    static const char *const crops[] = {"wheat", "barley", "oats", "rye", "beans", "flax"};
    const enclosure field = find_field(plan, point);
    uint8_t blend[BIOME_COUNT];
    const land_biome use = spot->blend[spot->biome] >= DECISIVE_PERCENT
                               ? spot->biome
                               : ground_blend(&area->w->land, area->seed, field.middle, blend);
    if (!is_farmed(use) && !(biome_is_water(use) && is_farmed(spot->biome))) {
        return;
    }
    const bool tilled = use == BIOME_FIELD;
    const int64_t furrow =
        floor_divide((field.number & 8) != 0 ? field.offset.x : field.offset.y, FURROW);
    spot->field = field.number;
    spot->crop = tilled ? crops[spot->field % (sizeof crops / sizeof *crops)] : "grass";
    spot->tilled = tilled;
    spot->tone =
        (uint8_t)(MIDDLE_TONE - 14 + (spot->field >> 4) % 24 + (tilled && furrow % 2 == 0 ? 5 : 0));
    if (field.within < HEDGE) {
        spot->cover = COVER_HEDGE;
        spot->plant = "hawthorn";
    } else {
        spot->plant =
            tilled
                ? spot->crop
                : floras[BIOME_PASTURE].herbs[noise_hash(field.number, (uint32_t)(point.x / METRE),
                                                         (uint32_t)(point.y / METRE)) %
                                              KINDS];
    }
}

/* One of the blend's biomes, by chance but mostly the winner, so that they mingle at borders. */
static const flora *draw_flora(const uint8_t blend[BIOME_COUNT], uint32_t dice)
{
    uint32_t weights[BIOME_COUNT];
    uint32_t total = 0;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        const uint32_t square = (uint32_t)blend[biome] * blend[biome] / 10;
        weights[biome] = square * square / 100 * square;
        total += weights[biome];
    }
    uint32_t biome = 0;
    for (uint32_t left = noise_below(dice, total);
         biome + 1 < BIOME_COUNT && left >= weights[biome]; biome++) {
        left -= weights[biome];
    }
    return &floras[biome];
}

/* The plants around a trunk. Farmland keeps its trees in the hedges, and a few in the pasture. */
static const flora *flora_at(const survey_area *area, const layout *plan, ground_point trunk,
                             const survey_spot *spot, uint32_t dice)
{
    enum { HEDGEROW = 160 };
    static const flora hedgerow = {35, {"oak", "ash", "elm", "holly"}, {NULL}};
    if (spot->in_settlement) {
        return &floras[BIOME_TOWN];
    }
    if (spot->crop != NULL) {
        return find_field(plan, trunk).within < HEDGEROW
                   ? &hedgerow
                   : &floras[spot->tilled ? BIOME_FIELD : BIOME_PASTURE];
    }
    uint8_t blend[BIOME_COUNT];
    ground_blend(&area->w->land, area->seed, trunk, blend);
    return draw_flora(blend, dice);
}

static bool find_tree(const survey_area *area, const layout *plan, ground_point point,
                      survey_spot *spot)
{
    enum { GAP = 700, SMALLEST_CROWN = 240, CROWN_PLAY = 200, GROVE = 9000 };
    for (int64_t near = 0; near < 9; near++) {
        const int64_t column = point.x / GAP + near % 3 - 1;
        const int64_t row = point.y / GAP + near / 3 - 1;
        const uint32_t dice = noise_hash(area->seed + 2, (uint32_t)column, (uint32_t)row);
        const ground_point trunk = {column * GAP + dice % GAP, row * GAP + (dice >> 10) % GAP};
        const int64_t crown = SMALLEST_CROWN + (dice >> 20) % CROWN_PLAY;
        if (ground_distance(point, trunk) > crown) {
            continue;
        }
        const flora *plants = flora_at(area, plan, trunk, spot, noise_hash(dice, 1, 0));
        if (noise_below(noise_hash(dice, 2, 0), 100) < plants->tree_percent &&
            is_clear(area, trunk, crown)) {
            const int32_t grove = noise_smooth(area->seed + 3, trunk.x * NOISE_ONE / GROVE,
                                               trunk.y * NOISE_ONE / GROVE);
            spot->plant =
                plants->trees[(uint32_t)(grove * 3 / NOISE_ONE + 8 + (dice % 5 == 0)) % KINDS];
            spot->tone = (uint8_t)(MIDDLE_TONE - 12 + dice % 24 +
                                   (trunk.x - point.x + trunk.y - point.y) * 22 / crown);
            return true;
        }
    }
    return false;
}

static void cover_dry_ground(const survey_area *area, ground_point point, survey_spot *spot)
{
    const layout plan = layout_of(area, spot->settlement);
    const uint32_t dice =
        noise_hash(area->seed + 4, (uint32_t)(point.x / METRE), (uint32_t)(point.y / METRE));
    if (spot->in_settlement && find_house(area, &plan, point, spot)) {
        spot->cover = COVER_BUILDING;
        return;
    }
    spot->plant = (spot->in_settlement ? &floras[BIOME_TOWN] : draw_flora(spot->blend, dice))
                      ->herbs[dice % KINDS];
    if (!spot->in_settlement) {
        enclose(area, &plan, point, spot);
    }
    if (find_tree(area, &plan, point, spot)) {
        spot->cover = COVER_TREE;
    }
}

/* A settlement's bounds wander outside the circle that holds its houses. */
static bool is_within(const survey_area *area, uint32_t settlement, ground_point point)
{
    const int64_t radius =
        (int64_t)world_settlement_radius(&area->w->settlements[settlement]) * METRE;
    const int64_t distance = distance_to_settlement(area->w, settlement, point);
    if (distance > 2 * radius) {
        return false;
    }
    const int64_t bulge = noise_fractal(area->seed + 5, point.x * NOISE_ONE / radius,
                                        point.y * NOISE_ONE / radius, 2);
    return distance <= radius + radius * llabs(bulge) / (2 * NOISE_ONE);
}

void survey_glance(const survey_area *area, uint32_t x, uint32_t y, survey_spot *spot)
{
    const world *w = area->w;
    const ground_point point = middle_of(x, y);
    *spot = (survey_spot){.crossing = WORLD_NONE, .tone = MIDDLE_TONE};
    spot->biome = ground_blend(&w->land, area->seed, point, spot->blend);
    spot->altitude_cm = spot->biome == BIOME_SEA ? 0 : ground_altitude(&w->land, area->seed, point);
    spot->settlement = nearest_of(w, area->settlements, area->settlement_count, point);
    spot->in_settlement = !biome_is_water(spot->biome) && is_within(area, spot->settlement, point);
    spot->building = building_near(area, point, 0);
    const ground_nearest nearest = ground_look_around(&w->land, area->seed, point);
    spot->river_cm = nearest.river;
    spot->road_cm = nearest.road;
    const bool wet = biome_is_water(spot->biome) || nearest.river <= 0;
    if (spot->building != WORLD_NONE) {
        spot->cover = COVER_BUILDING;
    } else if (wet) {
        spot->crossing = nearest.road <= 0 ? crossing_near(area, point) : WORLD_NONE;
        const bool bridged =
            spot->crossing != WORLD_NONE && w->crossings[spot->crossing].kind == CROSSING_BRIDGE;
        spot->cover = bridged ? COVER_ROAD : COVER_WATER;
    } else if (nearest.road <= 0) {
        spot->cover = COVER_ROAD;
    } else {
        cover_dry_ground(area, point, spot);
    }
}

static uint32_t in_metres(int64_t centimetres)
{
    return centimetres <= 0 ? 0 : (uint32_t)((centimetres + METRE - 1) / METRE);
}

bool survey_point(const world *w, uint32_t x, uint32_t y, survey_spot *spot)
{
    survey_area area;
    const bool opened = survey_open(&area, w, x, y, 0);
    if (opened) {
        survey_glance(&area, x, y, spot);
        const ground_nearest nearest = ground_search(&w->land, area.seed, middle_of(x, y));
        if (biome_is_water(spot->biome)) {
            spot->water = world_biome_names[spot->biome];
        } else if (nearest.river < nearest.shore) {
            spot->water = "river";
            spot->water_metres = in_metres(nearest.river);
        } else if (nearest.shore != GROUND_FAR) {
            spot->water = world_biome_names[nearest.water];
            spot->water_metres = in_metres(nearest.shore);
        }
        if (nearest.road != GROUND_FAR) {
            spot->road = world_way_names[nearest.way];
            spot->road_metres = in_metres(nearest.road);
        }
    }
    survey_close(&area);
    return opened;
}
