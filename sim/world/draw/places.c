/* The map's settlements, bridges and buildings, and as many of their names as have room. */
#include "sim/world/draw/chart.h"

#include <math.h>
#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/heap.h"
#include "sim/settlers/survey.h"

enum {
    TOWN_RED = 0xc8402c,
    CITY_GOLD = 0xf2c14e,
    HARBOUR_BLUE = 0x23608f,
    DESIGN_PURPLE = 0x6a3d8f,
    SQUARE = 3,             /* pixels a side, in the record of what room is taken */
    ROOM_FOR_VILLAGES = 22, /* pixels between settlements */
    ROOM_FOR_HAMLETS = 28,
    ROOM_FOR_BRIDGES = 36,
    ROOM_FOR_VILLAGE_NAMES = 55,
    ROOM_FOR_HAMLET_NAMES = 90
};

bool chart_shows_rank(const chart *map, world_rank rank)
{
    static const float least_space[RANK_COUNT] = {ROOM_FOR_HAMLETS, ROOM_FOR_VILLAGES, 0};
    return map->spacing >= least_space[rank];
}

bool chart_shows_bridges(const chart *map)
{
    return map->spacing >= ROOM_FOR_BRIDGES;
}

static float mark_width(const chart *map, world_rank rank)
{
    static const float widths[RANK_COUNT] = {2.4F, 4.2F, 7.5F};
    return widths[rank] * map->pen * fminf(0.5F + map->spacing / 100, 1.35F);
}

static float city_width(const chart *map, uint32_t population)
{
    return mark_width(map, RANK_MARKET_TOWN) +
           map->pen * 7 * powf((float)population / CHART_CITY_PEOPLE, 0.3F);
}

static void draw_disc(chart *map, picture_point at, float width, uint32_t rgb)
{
    picture_trace(&map->image, at, at, width);
    picture_ink(&map->image, rgb, 1);
}

void chart_mark_settlement(chart *map, picture_point at, world_rank rank, bool port)
{
    const float width = mark_width(map, rank);
    if (port) {
        draw_disc(map, at, width + 3 * map->pen, HARBOUR_BLUE);
        draw_disc(map, at, width + map->pen, CHART_PAPER);
    }
    draw_disc(map, at, width, CHART_INK);
    if (rank != RANK_HAMLET) {
        draw_disc(map, at, width - 1.8F * map->pen,
                  rank == RANK_MARKET_TOWN ? TOWN_RED : CHART_PAPER);
    }
}

/* A ring round a town's mark, which widens with its people. */
void chart_mark_city(chart *map, picture_point at, uint32_t population)
{
    const float width = city_width(map, population);
    draw_disc(map, at, width, CHART_INK);
    draw_disc(map, at, width - 1.8F * map->pen, CITY_GOLD);
}

static void draw_diamond(chart *map, picture_point at, float reach, uint32_t rgb)
{
    const picture_point corners[] = {
        {at.x - reach, at.y}, {at.x, at.y - reach}, {at.x + reach, at.y}, {at.x, at.y + reach}};
    for (size_t corner = 0; corner < 4; corner++) {
        picture_trace(&map->image, corners[corner], corners[(corner + 1) % 4], map->pen);
    }
    picture_trace(&map->image, at, at, 1.4F * reach);
    picture_ink(&map->image, rgb, 1);
}

void chart_mark_bridge(chart *map, picture_point at)
{
    draw_diamond(map, at, 2.1F * map->pen, CHART_INK);
}

typedef struct labelling {
    chart *map;
    uint8_t *taken;
    int32_t columns;
} labelling;

typedef struct box {
    float left;
    float top;
    float right;
    float bottom;
} box;

/* Says whether the box is free, and with `take` also takes it. */
static bool use_room(const labelling *labels, box room, bool take)
{
    bool vacant = true;
    const int32_t right = sim_min((int32_t)room.right, labels->map->width - 1) / SQUARE;
    const int32_t bottom = sim_min((int32_t)room.bottom, labels->map->height - 1) / SQUARE;
    for (int32_t row = sim_max((int32_t)room.top, 0) / SQUARE; row <= bottom; row++) {
        for (int32_t column = sim_max((int32_t)room.left, 0) / SQUARE; column <= right; column++) {
            vacant = vacant && labels->taken[row * labels->columns + column] == 0;
            labels->taken[row * labels->columns + column] |= take;
        }
    }
    return vacant;
}

typedef struct label {
    const char *text;
    picture_point at;
    float gap; /* from `at` to the text */
    float size;
    float stroke;
    float elbow_room; /* kept free around it */
    uint32_t colour;
} label;

/* Tries the right, the left, above, below and the corners, and gives up if none has room. */
static void place_label(const labelling *labels, const label *name)
{
    chart *map = labels->map;
    const float width = picture_text_width(name->text, name->size);
    const picture_point starts[] = {
        {name->at.x + name->gap, name->at.y + name->size * 0.4F},
        {name->at.x - name->gap - width, name->at.y + name->size * 0.4F},
        {name->at.x - width / 2, name->at.y - name->gap - name->size * 0.2F},
        {name->at.x - width / 2, name->at.y + name->gap + name->size},
        {name->at.x - width, name->at.y - name->gap - name->size * 0.2F},
        {name->at.x - width, name->at.y + name->gap + name->size},
        {name->at.x, name->at.y - name->gap - name->size * 0.2F},
        {name->at.x, name->at.y + name->gap + name->size}};
    for (size_t side = 0; side < sizeof starts / sizeof *starts; side++) {
        const picture_point start = {roundf(starts[side].x) + 0.5F, roundf(starts[side].y) + 0.5F};
        const box room = {start.x, start.y - name->size, start.x + width,
                          start.y + name->size * 0.2F};
        if (room.left < 2 || room.top < 2 || room.right > (float)map->width - 2 ||
            room.bottom > (float)map->height - 4 || !use_room(labels, room, false)) {
            continue;
        }
        use_room(labels,
                 (box){room.left - name->elbow_room, room.top - name->elbow_room,
                       room.right + name->elbow_room, room.bottom + name->elbow_room},
                 true);
        picture_trace_text(&map->image, start, name->text, name->size,
                           name->stroke + 3.2F * map->pen);
        picture_ink(&map->image, CHART_PAPER, 0.78F);
        picture_trace_text(&map->image, start, name->text, name->size, name->stroke);
        picture_ink(&map->image, name->colour, 1);
        return;
    }
}

static void mark_settlements(const labelling *labels)
{
    chart *map = labels->map;
    const world *w = map->w;
    for (uint32_t index = 0; chart_shows_bridges(map) && index < w->crossing_count; index++) {
        if (w->crossings[index].kind == CROSSING_BRIDGE) {
            chart_mark_bridge(map, chart_point(map, w->crossings[index].y * w->land.width +
                                                        w->crossings[index].x));
        }
    }
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        const world_settlement *place = &w->settlements[index];
        const picture_point at = chart_point(map, world_settlement_cell(w, index));
        if (chart_is_city(place)) {
            chart_mark_city(map, at, place->population);
        }
        if (chart_shows_rank(map, place->rank) ||
            (place->port && chart_shows_rank(map, RANK_VILLAGE))) {
            chart_mark_settlement(map, at, place->rank, place->port);
        }
        if (place->rank == RANK_MARKET_TOWN || map->spacing >= ROOM_FOR_VILLAGE_NAMES) {
            use_room(labels, (box){at.x - 1, at.y - 1, at.x + 1, at.y + 1}, true);
        }
    }
}

static void mark_buildings(const labelling *labels)
{
    chart *map = labels->map;
    const world *w = map->w;
    for (uint32_t index = 0; index < w->building_count; index++) {
        const world_building *building = &w->buildings[index];
        const picture_point at = chart_warp(
            map, (picture_point){
                     (float)building->x * 1000 / (float)w->land.cell_width_mm * map->scale_x,
                     (float)building->y * 1000 / (float)w->land.cell_height_mm * map->scale_y});
        draw_diamond(map, at, 4 * map->pen, DESIGN_PURPLE);
        place_label(labels, &(label){world_text(w, building->name), at, 9 * map->pen, 9 * map->pen,
                                     1.2F * map->pen, SQUARE, DESIGN_PURPLE});
    }
}

/* The greatest first, and the first tenth of the towns in larger letters. */
static void name_settlements(const labelling *labels, uint64_t *ranking)
{
    static const float least_space[RANK_COUNT] = {ROOM_FOR_HAMLET_NAMES, ROOM_FOR_VILLAGE_NAMES, 0};
    static const float sizes[RANK_COUNT] = {7.5F, 8.5F, 10};
    chart *map = labels->map;
    const world *w = map->w;
    uint32_t towns = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        const world_settlement *place = &w->settlements[index];
        ranking[index] =
            (uint64_t) ~((uint32_t)place->rank << 28 | place->population) << 32 | index;
        towns += place->rank == RANK_MARKET_TOWN;
    }
    qsort(ranking, w->settlement_count, sizeof *ranking, compare_packed_keys);
    const float elbow_room = map->pen * fmaxf(36 - map->spacing, 4);
    const float roominess = map->pen * fminf(0.85F + map->spacing / 300, 1.3F);
    for (uint32_t order = 0; order < w->settlement_count; order++) {
        const uint32_t index = (uint32_t)ranking[order];
        const world_settlement *place = &w->settlements[index];
        const bool town = place->rank == RANK_MARKET_TOWN;
        const float size = roominess * sizes[place->rank] * (order <= towns / 10 ? 1.25F : 1);
        const float width = chart_is_city(place) ? city_width(map, place->population)
                                                 : mark_width(map, place->rank);
        if (map->spacing >= least_space[place->rank]) {
            place_label(labels, &(label){world_text(w, place->name),
                                         chart_point(map, world_settlement_cell(w, index)),
                                         width / 2 + SQUARE + 2.5F * map->pen, size,
                                         size * (town ? 0.14F : 0.11F), elbow_room, CHART_INK});
        }
    }
}

bool chart_mark_places(chart *map)
{
    labelling labels = {.map = map, .columns = map->width / SQUARE + 1};
    labels.taken = calloc((size_t)labels.columns, (size_t)map->height / SQUARE + 1);
    uint64_t *ranking = malloc(((size_t)map->w->settlement_count + 1) * sizeof *ranking);
    const bool allocated = labels.taken != NULL && ranking != NULL;
    if (allocated) {
        mark_settlements(&labels);
        mark_buildings(&labels);
        name_settlements(&labels, ranking);
    }
    free(labels.taken);
    free(ranking);
    return allocated;
}
