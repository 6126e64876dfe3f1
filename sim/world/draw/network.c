/* The map's rivers, roads and sea routes. */
#include "sim/world/draw/chart.h"

#include <math.h>
#include <stdlib.h>

#include "sim/world/lines.h"

enum { POINTS_A_STEP = 4, SMOOTHINGS = 5 };

typedef struct way_style {
    uint32_t colour;
    float opacity;
    float width;
    float dash;        /* its length and the gap's; zero for a full line */
    float least_space; /* between settlements, in pixels, for this kind to be worth drawing */
} way_style;

static const way_style styles[WAY_COUNT] = {[WAY_PATH] = {0x5e4630, 0.6F, 0.8F, 3, 36},
                                            [WAY_TRACK] = {0x7a4f28, 0.75F, 1.0F, 0, 9},
                                            [WAY_ROAD] = {0xa8442a, 0.9F, 1.6F, 0, 0},
                                            [WAY_SEA] = {0x35617f, 0.75F, 1.3F, 4, 0}};

typedef struct line_layer {
    chart *map;
    world_way way; /* the kind of road being drawn */
    bool failed;
} line_layer;

static picture_point between(picture_point from, picture_point to, float share)
{
    return (picture_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static bool is_open_sea(const chart *map, picture_point from, picture_point to, size_t points)
{
    const world_land *land = &map->w->land;
    for (size_t index = 0; index <= points; index++) {
        const picture_point at = between(from, to, (float)index / (float)points);
        const int64_t x = (int64_t)(at.x / map->scale_x);
        const int64_t y = (int64_t)(at.y / map->scale_y);
        if (!land_contains(land, x, y) || land->biome[y * land->width + x] != BIOME_SEA) {
            return false;
        }
    }
    return true;
}

/* A ship holds its course from one headland to the next, and not to the eight directions. */
static void pull_taut(const chart *map, picture_point *points, size_t count)
{
    for (size_t from = 0; from + 1 < count;) {
        size_t to = count - 1;
        while (to > from + 1 && !is_open_sea(map, points[from], points[to], to - from)) {
            to -= 1 + (to - from) / 16;
        }
        for (size_t index = from + 1; index < to; index++) {
            points[index] =
                between(points[from], points[to], (float)(index - from) / (float)(to - from));
        }
        from = to;
    }
}

/* Gives POINTS_A_STEP points a step, with the corners rounded and the ends where they were. */
static picture_point *smooth(line_layer *layer, const world_line *line, size_t *count)
{
    *count = (line->count - 1) * POINTS_A_STEP + 1;
    picture_point *points = malloc(*count * sizeof *points);
    if (points == NULL) {
        layer->failed = true;
        return NULL;
    }
    for (size_t index = 0; index < *count; index++) {
        const float share = (float)(index % POINTS_A_STEP) / POINTS_A_STEP;
        const uint32_t *cell = &line->cells[index / POINTS_A_STEP];
        points[index] = between(chart_grid_point(layer->map, cell[0]),
                                chart_grid_point(layer->map, cell[share > 0]), share);
    }
    if (line->way == WAY_SEA) {
        pull_taut(layer->map, points, *count);
    }
    const uint32_t passes = line->way == WAY_SEA ? 10 * SMOOTHINGS : SMOOTHINGS;
    for (uint32_t pass = 0; pass < passes; pass++) {
        picture_point before = points[0];
        for (size_t index = 1; index + 1 < *count; index++) {
            const picture_point here = points[index];
            points[index] = (picture_point){(before.x + here.x + points[index + 1].x) / 3,
                                            (before.y + here.y + points[index + 1].y) / 3};
            before = here;
        }
    }
    for (size_t index = 0; index < *count; index++) {
        points[index] = line->way == WAY_SEA && index > 0 && index + 1 < *count
                            ? points[index]
                            : chart_warp(layer->map, points[index]);
    }
    return points;
}

static void trace_river(void *user, const world_line *line)
{
    line_layer *layer = user;
    chart *map = layer->map;
    const world_land *land = &map->w->land;
    const float boldness =
        map->pen * fminf(0.6F + map->spacing / 110, 1.0F) * fminf(1 + map->scale_x / 30, 1.6F);
    size_t count = 0;
    picture_point *points = smooth(layer, line, &count);
    for (size_t index = 0; points != NULL && index + 1 < count; index++) {
        const uint32_t cell = line->cells[index / POINTS_A_STEP];
        const uint32_t next = line->cells[index / POINTS_A_STEP + 1];
        const uint32_t under = index % POINTS_A_STEP >= POINTS_A_STEP / 2 ? next : cell;
        const float size = (float)land->discharge[cell] / (float)land->river_discharge;
        if (!biome_is_water(land->biome[under])) {
            picture_trace(&map->image, points[index], points[index + 1],
                          fminf(boldness * (1.25F * sqrtf(sqrtf(size)) - 0.4F), 5 * map->pen));
        }
    }
    free(points);
}

void chart_trace_way(chart *map, const picture_point *points, size_t count, world_way way)
{
    const way_style *style = &styles[way];
    const float width = style->width * map->pen * fminf(0.45F + map->spacing / 80, 1.4F);
    float travelled = 0;
    for (size_t index = 1; index < count; index++) {
        const picture_point span = {points[index].x - points[index - 1].x,
                                    points[index].y - points[index - 1].y};
        const float length = sqrtf(span.x * span.x + span.y * span.y);
        const int32_t pieces = style->dash > 0 ? 1 + (int32_t)length : 1;
        picture_point from = points[index - 1];
        for (int32_t piece = 0; piece < pieces; piece++) {
            const picture_point to = {from.x + span.x / (float)pieces,
                                      from.y + span.y / (float)pieces};
            if (style->dash == 0 ||
                fmodf(travelled, 2 * style->dash * map->pen) < style->dash * map->pen) {
                picture_trace(&map->image, from, to, width);
            }
            travelled += length / (float)pieces;
            from = to;
        }
    }
}

bool chart_shows_way(const chart *map, world_way way)
{
    return map->spacing >= styles[way].least_space;
}

void chart_ink_way(chart *map, world_way way)
{
    picture_ink(&map->image, styles[way].colour, styles[way].opacity);
}

static void trace_road(void *user, const world_line *line)
{
    line_layer *layer = user;
    if (line->way == layer->way) {
        size_t count = 0;
        picture_point *points = smooth(layer, line, &count);
        chart_trace_way(layer->map, points, points != NULL ? count : 0, line->way);
        free(points);
    }
}

bool chart_draw_lines(chart *map)
{
    line_layer layer = {.map = map};
    bool done = lines_trace_rivers(&map->w->land, trace_river, &layer);
    picture_ink(&map->image, CHART_RIVER, 0.95F);
    for (layer.way = 0; done && layer.way < WAY_COUNT; layer.way++) {
        if (chart_shows_way(map, layer.way)) {
            done = lines_trace_roads(map->w, trace_road, &layer);
            chart_ink_way(map, layer.way);
        }
    }
    return done && !layer.failed;
}
