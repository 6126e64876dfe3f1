/* The map around the player: the ground, the settlements, and who is on the road nearby. */
#include "sim/view/traders_view.h"

#include "sim/traders/history.h"

enum { SIGHT_METRES = 30000, VILLAGE_METRES_A_COLUMN = 3200 /* villages show up to this scale */ };

typedef struct point {
    int64_t x;
    int64_t y;
} point;

typedef struct chart {
    const traders_game *game;
    sim_canvas *canvas;
    traders_area area;
    point corner;  /* in metres */
    int64_t scale; /* metres a column; a row is twice that */
    fix16_t blend;
} chart;

static const sim_cell ground_cells[BAKED_GROUNDS] = {
    [BAKED_SEA] = {'~', 19, 17},        [BAKED_FRESH_WATER] = {'~', 75, 24},
    [BAKED_HIGHWAY] = {'.', 223, 94},   [BAKED_FIELD] = {' ', 142, 100},
    [BAKED_GRASS] = {' ', 70, 64},      [BAKED_FOREST] = {'"', 28, 22},
    [BAKED_HEATH] = {',', 101, 58},     [BAKED_DESERT] = {' ', 180, 137},
    [BAKED_MOUNTAIN] = {'^', 252, 241},
};

static point place_point(const traders_game *game, uint32_t place)
{
    return (point){game->baked.settlements[place].x, game->baked.settlements[place].y};
}

static point between(point from, point to, int64_t fraction)
{
    return (point){from.x + (to.x - from.x) * fraction / SIM_ONE,
                   from.y + (to.y - from.y) * fraction / SIM_ONE};
}

/* A traveller is drawn a day ahead of the state, so as to reach a town just as they arrive. */
static point journey_point(const traders_game *game, const traders_journey *journey, fix16_t blend)
{
    const point from = place_point(game, journey->at);
    const point to = place_point(game, journey->to);
    if (journey->days_left == 0) {
        return from;
    }
    const bool local = journey->route == BAKED_NONE;
    const uint32_t village = traders_is_market(game, journey->at) ? journey->to : journey->at;
    const int32_t days =
        local ? game->origins[village].market_days : game->route_days[journey->route];
    const int64_t gone =
        sim_clamp(((int64_t)(days - journey->days_left) * SIM_ONE + blend) / days, 0, SIM_ONE);
    if (local) {
        return between(from, to, gone);
    }
    const baked_route *route = &game->baked.routes[journey->route];
    const point via = {route->via_x, route->via_y};
    return 2 * gone < SIM_ONE ? between(from, via, 2 * gone) : between(via, to, 2 * gone - SIM_ONE);
}

static void draw_ground(const chart *map)
{
    const baked_world *baked = &map->game->baked;
    for (int32_t row = 0; row < map->area.height; row++) {
        for (int32_t column = 0; column < map->area.width; column++) {
            const int64_t x = map->corner.x + column * map->scale + map->scale / 2;
            const int64_t y = map->corner.y + (2 * row + 1) * map->scale;
            if (x < 0 || y < 0 || x >= baked->width_metres || y >= baked->height_metres) {
                continue;
            }
            const int64_t cell = y * baked->rows / baked->height_metres * baked->columns +
                                 x * baked->columns / baked->width_metres;
            const sim_cell look = ground_cells[baked->ground[cell]];
            sim_canvas_put(map->canvas, map->area.x + column, map->area.y + row, look.character,
                           look.ink);
            sim_canvas_shade(map->canvas, map->area.x + column, map->area.y + row, look.paper);
        }
    }
}

/* Writes text from a point eastwards, after skipping some columns. */
static void mark(const chart *map, point at, int32_t skip, const char *text, uint8_t ink)
{
    if (at.x < map->corner.x || at.y < map->corner.y) {
        return;
    }
    const int64_t row = (at.y - map->corner.y) / (2 * map->scale);
    int64_t column = (at.x - map->corner.x) / map->scale + skip;
    for (; *text != '\0' && column < map->area.width && row < map->area.height; text++, column++) {
        const int32_t x = map->area.x + (int32_t)column;
        sim_canvas_put(map->canvas, x, map->area.y + (int32_t)row, *text, ink);
        sim_canvas_shade(map->canvas, x, map->area.y + (int32_t)row, SIM_BLACK);
    }
}

static void draw_settlements(const chart *map)
{
    const traders_game *game = map->game;
    const bool close_up = map->scale <= VILLAGE_METRES_A_COLUMN;
    for (uint32_t place = game->baked.market_count;
         close_up && place < game->baked.settlement_count; place++) {
        if (!traders_is_wild(game, place)) {
            mark(map, place_point(game, place), 0, "o", SIM_GREY);
        }
    }
    for (uint32_t market = 0; close_up && market < game->baked.market_count; market++) {
        mark(map, place_point(game, market), 1, traders_place_name(game, market), SIM_WHITE);
    }
}

static void draw_landmarks(const chart *map, uint32_t chosen)
{
    const traders_game *game = map->game;
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        mark(map, place_point(game, market), 0, "#", SIM_WHITE);
    }
    mark(map, place_point(game, chosen), 0, "X", SIM_CYAN);
    mark(map, place_point(game, chosen), 1, traders_place_name(game, chosen), SIM_CYAN);
    for (uint32_t i = 0; i < game->errand_count; i++) {
        if (!game->errands[i].done) {
            const uint32_t home = game->people[game->errands[i].person].home;
            mark(map, place_point(game, home), 0, "!", SIM_MAGENTA);
        }
    }
}

static void draw_merchants(const chart *map, point player)
{
    const traders_game *game = map->game;
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        const traders_journey *journey = &game->merchants[i].journey;
        const point at = journey_point(game, journey, map->blend);
        const int64_t east = at.x - player.x;
        const int64_t south = at.y - player.y;
        if (journey->days_left > 0 &&
            east * east + south * south <= (int64_t)SIGHT_METRES * SIGHT_METRES) {
            mark(map, at, 0, traders_is_by_sea(game, journey->route) ? "&" : "m", SIM_YELLOW);
        }
    }
}

/* The first of `count` cells of `size` metres: around the player, but within a world of `extent`
 * metres, or around all of it. It moves by whole cells, or the ground would shimmer. */
static int64_t first_cell(int64_t player, int64_t extent, int64_t size, int64_t count)
{
    const int64_t spare = (extent + size - 1) / size - count;
    return spare < 0 ? spare / 2 : sim_clamp(player / size - count / 2, 0, (int32_t)spare);
}

void traders_draw_map(const traders_lookout *view, const traders_game *game, fix16_t blend,
                      sim_canvas *canvas, traders_area area)
{
    const point player = journey_point(game, &game->player.journey, blend);
    const int64_t scale = view->metres_a_column;
    const point corner = {first_cell(player.x, game->baked.width_metres, scale, area.width) * scale,
                          first_cell(player.y, game->baked.height_metres, 2 * scale, area.height) *
                              2 * scale};
    const chart map = {game, canvas, area, corner, scale, blend};
    draw_ground(&map);
    draw_settlements(&map);
    draw_merchants(&map, player);
    draw_landmarks(&map, view->chosen);
    mark(&map, player, 0, "@", SIM_RED);
}
