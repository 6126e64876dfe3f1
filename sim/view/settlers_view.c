/* --play for settlers: the island from above, with a cursor to inspect it and meddle with it. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/settlers/names.h"
#include "sim/settlers/tables.h"
#include "sim/settlers/ways.h"
#include "sim/view/view.h"

enum { STATUS_ROWS = 2, COLUMNS_A_ROW = 2 /* make a square on a terminal */ };

typedef struct settlers_camera {
    int32_t x; /* the cursor, in cells */
    int32_t y;
    bool close; /* a row for each cell, however little of the island then fits */
    int32_t cells_a_row;
    int32_t left; /* the first cell shown */
    int32_t top;
} settlers_camera;

static const sim_key_help keys[] = {
    {"arrows", "move"},   {"z", "zoom"},   {"l", "land settlers"},  {"b", "burn"},
    {"t", "plant trees"}, {"p", "plague"}, {"m", "market charter"}, {NULL, NULL}};

static const world *world_of(const void *state)
{
    return &((const settlers_game *)state)->state.world;
}

static void *open_view(const void *state)
{
    settlers_camera *camera = calloc(1, sizeof *camera);
    if (camera != NULL) {
        camera->x = (int32_t)world_of(state)->land.width / 2;
        camera->y = (int32_t)world_of(state)->land.height / 2;
        camera->cells_a_row = 1;
    }
    return camera;
}

/* The first of `size` cells to show, so that `shown` of them hold the cursor. */
static int32_t first_shown(int32_t cursor, int32_t size, int32_t shown)
{
    return shown >= size ? (size - shown) / 2 : sim_clamp(cursor - shown / 2, 0, size - shown);
}

static void aim(settlers_camera *camera, const world_land *land, const sim_canvas *canvas)
{
    const int32_t rows = sim_max(canvas->height - STATUS_ROWS, 1);
    const int32_t squares = sim_max(canvas->width / COLUMNS_A_ROW, 1);
    const int32_t fitting = sim_max(((int32_t)land->height + rows - 1) / rows,
                                    ((int32_t)land->width + squares - 1) / squares);
    camera->cells_a_row = camera->close ? 1 : fitting;
    camera->left = first_shown(camera->x, (int32_t)land->width, squares * camera->cells_a_row);
    camera->top = first_shown(camera->y, (int32_t)land->height, rows * camera->cells_a_row);
}

static void put_at_cell(const settlers_camera *camera, sim_canvas *canvas, int32_t x, int32_t y,
                        char mark, uint8_t ink)
{
    if (x >= camera->left && y >= camera->top) {
        sim_canvas_put(canvas, (x - camera->left) * COLUMNS_A_ROW / camera->cells_a_row,
                       STATUS_ROWS + (y - camera->top) / camera->cells_a_row, mark, ink);
    }
}

static void draw_ground(const settlers_camera *camera, const world_land *land, sim_canvas *canvas)
{
    static const sim_cell looks[BIOME_COUNT] = {
        [BIOME_SEA] = {' ', 24, 24},         [BIOME_LAKE] = {'~', 117, 31},
        [BIOME_MARSH] = {';', 109, 66},      [BIOME_MEADOW] = {'.', 150, 107},
        [BIOME_HEATH] = {',', 139, 95},      [BIOME_MOOR] = {'n', 138, 95},
        [BIOME_SCRUB] = {'*', 107, 64},      [BIOME_FOREST] = {'^', 65, 22},
        [BIOME_SAVANNAH] = {'\'', 186, 143}, [BIOME_DESERT] = {'`', 179, 186},
        [BIOME_ROCK] = {'A', 250, 243},      [BIOME_SNOW] = {'A', 250, 255},
        [BIOME_PASTURE] = {'"', 107, 71},    [BIOME_FIELD] = {':', 100, 143},
        [BIOME_TOWN] = {':', 100, 143}};
    for (int32_t row = STATUS_ROWS; row < canvas->height; row++) {
        for (int32_t column = 0; column < canvas->width; column++) {
            const int32_t x = camera->left + column * camera->cells_a_row / COLUMNS_A_ROW;
            const int32_t y = camera->top + (row - STATUS_ROWS) * camera->cells_a_row;
            const sim_cell look = looks[land_contains(land, x, y)
                                            ? land->biome[(uint32_t)y * land->width + (uint32_t)x]
                                            : BIOME_SEA];
            sim_canvas_put(canvas, column, row, look.character, look.ink);
            sim_canvas_shade(canvas, column, row, look.paper);
        }
    }
}

/* From afar only the greater rivers and ways show. */
static void draw_lines(const settlers_camera *camera, const world_land *land, sim_canvas *canvas)
{
    const uint64_t least_discharge =
        (uint64_t)land->river_discharge * (uint32_t)camera->cells_a_row;
    for (uint32_t cell = 0; cell < land_cells(land); cell++) {
        const int32_t x = (int32_t)(cell % land->width);
        const int32_t y = (int32_t)(cell / land->width);
        const world_way way = way_of_wear(land->wear[cell]);
        if (land->ways[cell] != 0 &&
            (int32_t)way + 1 >= sim_min(camera->cells_a_row, WAY_ROAD + 1)) {
            put_at_cell(camera, canvas, x, y, "-+#"[way],
                        way == WAY_ROAD ? sim_colour(3, 0, 0) : sim_colour(1, 0, 0));
        } else if (land_is_river(land, cell) && land->discharge[cell] >= least_discharge) {
            put_at_cell(camera, canvas, x, y, '~', SIM_CYAN);
        }
    }
}

static void draw_settlements(const settlers_camera *camera, const world *w, sim_canvas *canvas)
{
    enum { FAR = 5 };
    for (uint32_t rank = camera->cells_a_row >= FAR ? RANK_MARKET_TOWN : 0; rank < RANK_COUNT;
         rank++) {
        for (uint32_t index = 0; index < w->settlement_count; index++) {
            const world_settlement *place = &w->settlements[index];
            if (place->rank == rank) {
                put_at_cell(camera, canvas, (int32_t)place->x, (int32_t)place->y, "oO@"[rank],
                            SIM_WHITE);
            }
        }
    }
}

static void draw_status(const settlers_camera *camera, const settlers_game *game,
                        sim_canvas *canvas)
{
    const world *w = &game->state.world;
    const uint32_t cell = (uint32_t)camera->y * w->land.width + (uint32_t)camera->x;
    const uint32_t site = game->state.parish[cell];
    sim_canvas_print(canvas, 0, 0, SIM_WHITE,
                     "generation %" PRIu32 ": %" PRIu32
                     " settlers   o hamlet  O village  @ market  # road  ~ river",
                     w->generations, w->person_count);
    const int32_t column = sim_canvas_print(
        canvas, 0, 1, SIM_YELLOW, "X %" PRId32 ",%" PRId32 " %s, %" PRId32 " m", camera->x,
        camera->y, world_biome_names[w->land.biome[cell]], w->land.altitude[cell] / 100);
    if (site != WORLD_NONE && game->state.sites[site].settlement != WORLD_NONE) {
        const world_settlement *place = &w->settlements[game->state.sites[site].settlement];
        char name[WORLD_NAME_SIZE];
        world_settlement_name(w, game->state.sites[site].settlement, 0, name);
        sim_canvas_print(canvas, column, 1, SIM_YELLOW, ", by %s, a %s of %" PRIu32, name,
                         world_rank_names[place->rank], place->population);
    }
}

static void draw(void *view, const void *state, fix16_t blend, sim_canvas *canvas)
{
    settlers_camera *camera = view;
    const world *w = world_of(state);
    (void)blend;
    aim(camera, &w->land, canvas);
    draw_ground(camera, &w->land, canvas);
    draw_lines(camera, &w->land, canvas);
    draw_settlements(camera, w, canvas);
    put_at_cell(camera, canvas, camera->x, camera->y, 'X', SIM_RED);
    draw_status(camera, state, canvas);
}

static bool press(void *view, const void *state, int32_t key, void *command)
{
    static const struct {
        int32_t key;
        settlers_action action;
        int32_t amount;
    } orders[] = {{'l', SETTLERS_LAND, 10},
                  {'b', SETTLERS_BURN, 6},
                  {'t', SETTLERS_PLANT, 6},
                  {'p', SETTLERS_PLAGUE, 60},
                  {'m', SETTLERS_CHARTER, 0}};
    settlers_camera *camera = view;
    const world *w = world_of(state);
    camera->x = sim_clamp(camera->x + camera->cells_a_row *
                                          ((key == SIM_KEY_RIGHT) - (key == SIM_KEY_LEFT)),
                          0, (int32_t)w->land.width - 1);
    camera->y =
        sim_clamp(camera->y + camera->cells_a_row * ((key == SIM_KEY_DOWN) - (key == SIM_KEY_UP)),
                  0, (int32_t)w->land.height - 1);
    camera->close = camera->close != (key == 'z');
    for (size_t index = 0; index < RETICK_COUNT(orders); index++) {
        if (key == orders[index].key) {
            *(settlers_command *)command = (settlers_command){
                (int32_t)orders[index].action, camera->x, camera->y, orders[index].amount,
                (int32_t)(w->generations % w->culture_count)};
            return true;
        }
    }
    return false;
}

const sim_view settlers_view = {
    .scenario = "settlers",
    .keys = keys,
    .open = open_view,
    .close = free,
    .draw = draw,
    .press = press,
};
