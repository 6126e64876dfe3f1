/* The boids view: the sea from above or from the side, centred on the submarine. */
#include "sim/view/view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/boids/submarine.h"

enum {
    USUAL_ZOOM = 2,
    GAUGE_PAPER = 234,
    SAND = 94,
    SAME_DEPTH = SIM_FIXED(8), /* from above, fish further up or down than this are dimmed */
    SLICE = SIM_FIXED(16),     /* from the side, the same for north and south */
    RING_POINTS = 96,
    DIVE_STEP = 2,
    FULL_CIRCLE = 360
};

/* Metres a column; a row is twice that. */
static const fix16_t zooms[] = {F16(0.25), F16(0.5), F16(1), F16(2), F16(4), F16(8), F16(16)};

static const uint8_t bright_inks[BOIDS_SPECIES_COUNT] = {SIM_WHITE, SIM_CYAN, SIM_GREEN, SIM_RED};
static const uint8_t dim_inks[BOIDS_SPECIES_COUNT] = {246, 31, 29, 131};
static const uint8_t floor_papers[] = {SIM_BLACK, 17, 18};
static const char *const creature_sprites[BOIDS_KIND_COUNT] = {"Shark", "Turtle", "Ray", "Whale"};

static const sim_key_help keys[] = {
    {"a d", "turn"},    {"w s", "rise, dive"}, {"e c", "faster, slower"},      {"p", "ping"},
    {"v", "side view"}, {"z x", "zoom"},       {"arrows", "as a, d, w and s"}, {NULL, NULL},
};

typedef struct boids_camera {
    int32_t zoom;
    bool from_side;
    boids_submarine submarine_before;
    boids_creature creatures_before[];
} boids_camera;

/* One picture in the making. */
typedef struct picture {
    const boids_world *world;
    const boids_camera *camera;
    sim_canvas *canvas;
    fix16_t blend;
    sim_vector centre;
    int64_t column_size;
    int64_t row_size;
} picture;

static void *open_camera(const void *state)
{
    const boids_world *world = state;
    boids_camera *camera =
        calloc(1, sizeof *camera + world->creature_count * sizeof(boids_creature));
    if (camera != NULL) {
        camera->zoom = USUAL_ZOOM;
    }
    return camera;
}

/* Fish need no memory: each has just moved by its velocity. */
static void remember(void *view, const void *state)
{
    boids_camera *camera = view;
    const boids_world *world = state;
    camera->submarine_before = world->submarine;
    for (uint32_t i = 0; i < world->creature_count; i++) {
        camera->creatures_before[i] = world->creatures[i];
    }
}

/* The cell that an offset from the centre falls in, along a side of `cells`. */
static int32_t cell_of(int64_t offset, int64_t cell_size, int32_t cells)
{
    const int64_t shifted = offset + cell_size / 2;
    return (int32_t)(shifted / cell_size - (shifted % cell_size < 0)) + cells / 2;
}

static int32_t column_of(const picture *at, sim_vector position)
{
    return cell_of((int64_t)position.x - at->centre.x, at->column_size, at->canvas->width);
}

static int32_t row_of(const picture *at, sim_vector position)
{
    const int64_t down = at->camera->from_side ? (int64_t)at->centre.z - position.z
                                               : (int64_t)at->centre.y - position.y;
    return cell_of(down, at->row_size, at->canvas->height);
}

static void plot(const picture *at, sim_vector position, char character, uint8_t ink)
{
    sim_canvas_put(at->canvas, column_of(at, position), row_of(at, position), character, ink);
}

static void draw_water_cell(const picture *at, int32_t x, int32_t y)
{
    const int64_t east = at->centre.x + (x - at->canvas->width / 2) * at->column_size;
    const int64_t down = (y - at->canvas->height / 2) * at->row_size;
    sim_vector place = {sim_clamp(east, -BOIDS_SEA_EDGE, BOIDS_SEA_EDGE), at->centre.y, 0};
    if (!at->camera->from_side) {
        place.y = sim_clamp(at->centre.y - down, -BOIDS_SEA_EDGE, BOIDS_SEA_EDGE);
        const int32_t height = boids_floor_under(&at->world->sea, place) - BOIDS_DEEPEST_FLOOR;
        const int32_t band =
            (BOIDS_HIGHEST_FLOOR - BOIDS_DEEPEST_FLOOR) / RETICK_COUNT(floor_papers);
        sim_canvas_shade(at->canvas, x, y, floor_papers[sim_min(height / band, 2)]);
        return;
    }
    const int64_t z = at->centre.z - down;
    if (z < boids_floor_under(&at->world->sea, place)) {
        sim_canvas_put(at->canvas, x, y, ':', SIM_BLACK);
        sim_canvas_shade(at->canvas, x, y, SAND);
    } else if (z < 0) {
        sim_canvas_shade(at->canvas, x, y, floor_papers[1]);
    } else if (z < at->row_size) {
        sim_canvas_put(at->canvas, x, y, '~', SIM_BLUE);
    }
}

static char arrow(fix16_t right, fix16_t up)
{
    if (sim_magnitude(right) >= sim_magnitude(up)) {
        return right >= 0 ? '>' : '<';
    }
    return up >= 0 ? '^' : 'v';
}

/* Draws either the fish in the submarine's layer, or the others, as dots. */
static void draw_fish(const picture *at, bool near)
{
    const boids_world *world = at->world;
    const bool from_side = at->camera->from_side;
    for (const boids_shoal *shoal = world->shoals; shoal < world->shoals + world->shoal_count;
         shoal++) {
        for (uint32_t i = shoal->first; i < shoal->first + shoal->size; i++) {
            const boids_fish *fish = &world->fish[i];
            const sim_vector offset = sim_vector_sub(fish->position, at->centre);
            const uint32_t distance = sim_magnitude(from_side ? offset.y : offset.z);
            if (near != (distance < (from_side ? SLICE : SAME_DEPTH)) ||
                (from_side && distance > 2 * SLICE)) {
                continue;
            }
            const sim_vector v = fish->velocity;
            const sim_vector shown =
                sim_vector_lerp(sim_vector_sub(fish->position, v), fish->position, at->blend);
            if (near) {
                plot(at, shown, arrow(v.x, from_side ? v.z : v.y), bright_inks[shoal->species]);
            } else {
                plot(at, shown, '.', dim_inks[shoal->species]);
            }
        }
    }
}

static void draw_creatures(const picture *at)
{
    for (uint32_t i = 0; i < at->world->creature_count; i++) {
        const boids_creature *now = &at->world->creatures[i];
        const boids_creature *before = &at->camera->creatures_before[i];
        const sim_vector shown = before->id == now->id
                                     ? sim_vector_lerp(before->position, now->position, at->blend)
                                     : now->position;
        if (!at->camera->from_side || sim_magnitude(shown.y - at->centre.y) <= 2 * SLICE) {
            sim_canvas_print(at->canvas, column_of(at, shown) - 1, row_of(at, shown), SIM_MAGENTA,
                             "%s", creature_sprites[now->kind]);
        }
    }
}

static void draw_submarine(const picture *at, sim_vector position)
{
    const boids_submarine *submarine = &at->world->submarine;
    const bool from_side = at->camera->from_side;
    if (submarine->ping_age > 0) {
        const fix16_t reach = boids_submarine_reach(submarine);
        const fix16_t before = boids_submarine_reach(&at->camera->submarine_before);
        for (int32_t i = 0; i < RING_POINTS; i++) {
            const sim_vector flat =
                boids_along(i * SIM_ONE / RING_POINTS, sim_lerp(before, reach, at->blend));
            const sim_vector offset = from_side ? (sim_vector){flat.x, 0, flat.y} : flat;
            plot(at, sim_vector_add(position, offset), 'o', SIM_BLUE);
        }
    }
    const sim_vector ahead = boids_along(submarine->heading, (fix16_t)at->row_size);
    plot(at, sim_vector_sub(position, ahead), '#', SIM_YELLOW);
    plot(at, sim_vector_add(position, ahead), arrow(ahead.x, from_side ? 0 : ahead.y), SIM_YELLOW);
    plot(at, position, '@', SIM_YELLOW);
}

static void draw_instruments(const picture *at)
{
    const boids_submarine *submarine = &at->world->submarine;
    const fix16_t compass = boids_wrap_heading(SIM_ONE / 4 - submarine->heading);
    const fix16_t floor = boids_floor_under(&at->world->sea, submarine->position);
    const int32_t tenths = sim_floor(submarine->speed * SIM_TICKS_PER_SECOND * 10 + SIM_HALF);
    for (int32_t x = 0; x < at->canvas->width; x++) {
        sim_canvas_put(at->canvas, x, 0, ' ', SIM_WHITE);
        sim_canvas_shade(at->canvas, x, 0, GAUGE_PAPER);
    }
    sim_canvas_print(
        at->canvas, 1, 0, SIM_WHITE,
        "heading %03d  depth %d m (to %d, floor %d)  throttle %d  %s%d.%d m/s  %" PRIu32 " fish",
        sim_floor(compass * FULL_CIRCLE), sim_floor(-submarine->position.z),
        sim_floor(-submarine->ordered_z), sim_floor(-floor), submarine->throttle,
        tenths < 0 ? "-" : "", abs(tenths) / 10, abs(tenths) % 10, at->world->fish_count);
}

static void draw(void *view, const void *state, fix16_t blend, sim_canvas *canvas)
{
    const boids_camera *camera = view;
    const boids_world *world = state;
    const sim_vector submarine =
        sim_vector_lerp(camera->submarine_before.position, world->submarine.position, blend);
    const int64_t size = zooms[camera->zoom];
    const picture at = {world, camera, canvas, blend, submarine, size, 2 * size};
    for (int32_t y = 0; y < canvas->height; y++) {
        for (int32_t x = 0; x < canvas->width; x++) {
            draw_water_cell(&at, x, y);
        }
    }
    draw_fish(&at, false);
    draw_fish(&at, true);
    draw_creatures(&at);
    draw_submarine(&at, submarine);
    draw_instruments(&at);
}

static const struct {
    int32_t key;
    boids_command command;
} helm[] = {
    {'a', {BOIDS_TURN, 1}},          {SIM_KEY_LEFT, {BOIDS_TURN, 1}},
    {'d', {BOIDS_TURN, -1}},         {SIM_KEY_RIGHT, {BOIDS_TURN, -1}},
    {'w', {BOIDS_DIVE, -DIVE_STEP}}, {SIM_KEY_UP, {BOIDS_DIVE, -DIVE_STEP}},
    {'s', {BOIDS_DIVE, DIVE_STEP}},  {SIM_KEY_DOWN, {BOIDS_DIVE, DIVE_STEP}},
    {'e', {BOIDS_THROTTLE, 1}},      {'c', {BOIDS_THROTTLE, -1}},
    {'p', {BOIDS_PING, 0}},
};

static bool press(void *view, const void *state, int32_t key, void *command)
{
    (void)state;
    boids_camera *camera = view;
    for (size_t i = 0; i < RETICK_COUNT(helm); i++) {
        if (helm[i].key == key) {
            *(boids_command *)command = helm[i].command;
            return true;
        }
    }
    if (key == 'v') {
        camera->from_side = !camera->from_side;
    } else if (key == 'z' || key == 'x') {
        camera->zoom =
            sim_clamp(camera->zoom + (key == 'x' ? 1 : -1), 0, (int32_t)RETICK_COUNT(zooms) - 1);
    }
    return false;
}

const sim_view boids_view = {
    .scenario = "boids",
    .keys = keys,
    .open = open_camera,
    .close = free,
    .remember = remember,
    .draw = draw,
    .press = press,
};
