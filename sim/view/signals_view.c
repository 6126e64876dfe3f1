/* Signals in the terminal: the map around a cursor, with one signal as a heat map. A tile is two
 * characters wide, and each row starts half a tile further right. */
#include "sim/view/view.h"

#include "sim/signals/signals.h"
#include "sim/signals/structures.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HEADER_ROWS = 3,
    STRIDE = 8, /* tiles in a long move of the cursor */
    MARGIN = 4, /* rows kept between the cursor and the edge, and twice as many columns */
    NAME_SIZE = 32,
    WALL_PAPER = 238,
    HEAT_LEVELS = 12,
    HEAT_HOTTEST_BIT = SIGNALS_PULSE_BITS + 1
};

typedef struct signals_screen {
    hex cursor;
    int32_t left; /* the map's column and row at the corner of the screen */
    int32_t top;
    bool placed; /* whether the corner has been chosen */
    uint32_t item;
    bool pull;
    const char *refusal; /* of the last key */
    hex before[];        /* each unit's tile before the last tick */
} signals_screen;

static void remember(void *view, const void *state)
{
    signals_screen *screen = view;
    const signals_world *world = signals_world_of(state);
    for (uint32_t i = 0; i < world->unit_count; i++) {
        screen->before[i] = world->units[i].tile;
    }
}

static void *open_screen(const void *state)
{
    const signals_world *world = signals_world_of(state);
    signals_screen *screen = calloc(1, sizeof *screen + world->unit_count * sizeof(hex));
    if (screen != NULL) {
        screen->cursor = hex_at(world->field.map.side / 2, world->field.map.side / 2);
        screen->pull = true;
        remember(screen, state);
    }
    return screen;
}

/* ---- Drawing --------------------------------------------------------------------------------- */

static int32_t column_of(hex tile)
{
    return 2 * tile.q + tile.r;
}

static void follow_cursor(signals_screen *screen, const sim_canvas *canvas)
{
    const int32_t column = column_of(screen->cursor);
    const int32_t row = screen->cursor.r;
    const int32_t half_width = canvas->width / 2;
    const int32_t half_height = sim_max(canvas->height - HEADER_ROWS - 1, 0) / 2;
    const int32_t across = screen->placed ? sim_max(half_width - 2 * MARGIN, 0) : 0;
    const int32_t down = screen->placed ? sim_max(half_height - MARGIN, 0) : 0;
    screen->left =
        sim_clamp(screen->left + half_width, column - across, column + across) - half_width;
    screen->top = sim_clamp(screen->top + half_height, row - down, row + down) - half_height;
    screen->placed = true;
}

static uint32_t shown_type(const signals_screen *screen)
{
    return screen->pull ? signals_pull_type(screen->item) : signals_push_type(screen->item);
}

/* Each level has twice the signal of the one below. */
static uint32_t heat_level(uint64_t value)
{
    uint32_t level = 0;
    for (value >>= HEAT_HOTTEST_BIT + 2 - HEAT_LEVELS; value != 0; value >>= 1) {
        level++;
    }
    return level < HEAT_LEVELS ? level : HEAT_LEVELS - 1;
}

static uint8_t item_ink(const signals_screen *screen, uint32_t item)
{
    return item / SIGNALS_STAGES == screen->item / SIGNALS_STAGES ? SIM_YELLOW : SIM_GREY;
}

static void draw_tile(const signals_screen *screen, const signals_world *world, hex tile,
                      sim_canvas *canvas)
{
    static const uint8_t heat_papers[HEAT_LEVELS] = {16, 17, 18,  19,  55,  54,
                                                     90, 89, 125, 124, 160, 166};
    static const char heat_marks[HEAT_LEVELS + 1] = " ...,,,::;;!";
    static const char ground_marks[SIGNALS_GROUND_KINDS + 1] = " #^~";
    static const uint8_t ground_inks[SIGNALS_GROUND_KINDS] = {SIM_GREY, SIM_GREY, SIM_GREEN,
                                                              SIM_CYAN};
    const int32_t x = column_of(tile) - screen->left;
    const int32_t y = tile.r - screen->top + HEADER_ROWS;
    const signals_ground ground = signals_map_ground(&world->field.map, tile);
    const uint32_t level = heat_level(signals_field_value(&world->field, shown_type(screen), tile));
    for (int32_t half = 0; half < 2; half++) {
        sim_canvas_shade(canvas, x + half, y,
                         ground == SIGNALS_WALL ? WALL_PAPER : heat_papers[level]);
        sim_canvas_put(canvas, x + half, y, ground_marks[ground], ground_inks[ground]);
    }
    if (ground == SIGNALS_PLAIN) {
        sim_canvas_put(canvas, x, y, heat_marks[level], SIM_GREY);
    }
}

/* Calls `draw_one` for each tile of the map that is on the screen. */
static void draw_tiles(const signals_screen *screen, const signals_world *world, sim_canvas *canvas,
                       void (*draw_one)(const signals_screen *, const signals_world *, hex,
                                        sim_canvas *))
{
    const int32_t side = world->field.map.side;
    const int32_t bottom = sim_min(screen->top + canvas->height - HEADER_ROWS, side);
    for (int32_t r = sim_max(screen->top, 0); r < bottom; r++) {
        const int32_t first = sim_max((screen->left - r) / 2, 0);
        const int32_t end = sim_min((screen->left + canvas->width - r) / 2 + 1, side);
        for (int32_t q = first; q < end; q++) {
            draw_one(screen, world, hex_at(q, r), canvas);
        }
    }
}

/* Its kind, and the stage of its item. */
static void draw_structure(const signals_screen *screen, const signals_world *world, hex tile,
                           sim_canvas *canvas)
{
    static const char letters[SIGNALS_KINDS + 1] = "MWS";
    const signals_structure *structure = signals_structure_on(world, tile);
    if (structure != NULL) {
        sim_canvas_print(canvas, column_of(tile) - screen->left, tile.r - screen->top + HEADER_ROWS,
                         item_ink(screen, structure->item), "%c%d", letters[structure->kind],
                         structure->item % SIGNALS_STAGES + 1);
    }
}

static int32_t between(int32_t from, int32_t to, fix16_t blend)
{
    return sim_floor(sim_lerp(from * SIM_ONE, to * SIM_ONE, blend) + SIM_HALF);
}

static void draw_units(const signals_screen *screen, const signals_world *world, fix16_t blend,
                       sim_canvas *canvas)
{
    for (uint32_t i = 0; i < world->unit_count; i++) {
        const signals_unit *unit = &world->units[i];
        const int32_t column = between(column_of(screen->before[i]), column_of(unit->tile), blend);
        const int32_t row = between(screen->before[i].r, unit->tile.r, blend) - screen->top;
        const bool on_shown_item = unit->task != SIGNALS_WANDER && unit->item == screen->item;
        if (row >= 0) {
            sim_canvas_put(canvas, column + 1 - screen->left, row + HEADER_ROWS,
                           unit->task == SIGNALS_DELIVER ? '@' : 'o',
                           on_shown_item ? SIM_WHITE : SIM_GREY);
        }
    }
}

static const char *item_name(uint32_t item, char name[NAME_SIZE])
{
    static const char *const stages[SIGNALS_STAGES] = {"ore", "ingot", "part", "tool"};
    snprintf(name, NAME_SIZE, "%s-%u", stages[item % SIGNALS_STAGES],
             (unsigned)(item / SIGNALS_STAGES + 1));
    return name;
}

static void describe_structure(const signals_structure *structure, int32_t x, sim_canvas *canvas)
{
    static const char *const kinds[SIGNALS_KINDS] = {"mine", "workshop", "store"};
    char name[NAME_SIZE];
    x = sim_canvas_print(canvas, x, 1, SIM_YELLOW, "  %s", kinds[structure->kind]);
    if (structure->kind != SIGNALS_MINE) {
        x = sim_canvas_print(canvas, x, 1, SIM_WHITE, "  in: %d %s", structure->input,
                             item_name(structure->item, name));
    }
    if (structure->kind != SIGNALS_STORE) {
        sim_canvas_print(canvas, x, 1, SIM_WHITE, "  out: %d %s", structure->output,
                         item_name(signals_structure_product(structure), name));
    }
}

static void draw_header(const signals_screen *screen, const signals_world *world,
                        sim_canvas *canvas)
{
    static const char *const grounds[SIGNALS_GROUND_KINDS] = {"plain", "wall", "boost", "damp"};
    char name[NAME_SIZE];
    int32_t x = sim_canvas_print(canvas, 0, 0, SIM_YELLOW, "%s %s", screen->pull ? "pull" : "push",
                                 item_name(screen->item, name));
    sim_canvas_print(
        canvas, x, 0, SIM_WHITE, "   delivered %llu  crafted %llu  used %llu  lost %llu",
        (unsigned long long)world->totals.delivered, (unsigned long long)world->totals.crafted,
        (unsigned long long)world->totals.used, (unsigned long long)world->totals.lost);

    const hex cursor = screen->cursor;
    const uint64_t value = signals_field_value(&world->field, shown_type(screen), cursor);
    x = sim_canvas_print(canvas, 0, 1, SIM_WHITE, "%d,%d %s  signal %.3g", cursor.q, cursor.r,
                         grounds[signals_map_ground(&world->field.map, cursor)],
                         (double)value / (1 << SIGNALS_PULSE_BITS));
    const signals_structure *structure = signals_structure_on(world, cursor);
    if (structure != NULL) {
        describe_structure(structure, x, canvas);
    }
    if (screen->refusal != NULL) {
        sim_canvas_print(canvas, 0, 2, SIM_RED, "Not done: %s.", screen->refusal);
    } else {
        sim_canvas_print(canvas, 0, 2, SIM_GREY,
                         "M mine  W workshop  S store  o unit  @ laden  # wall  ^ boost  ~ damp");
    }
}

static void draw(void *view, const void *state, fix16_t blend, sim_canvas *canvas)
{
    signals_screen *screen = view;
    const signals_world *world = signals_world_of(state);
    follow_cursor(screen, canvas);
    draw_tiles(screen, world, canvas, draw_tile);
    draw_units(screen, world, blend, canvas);
    draw_tiles(screen, world, canvas, draw_structure);
    const int32_t x = column_of(screen->cursor) - screen->left;
    const int32_t y = screen->cursor.r - screen->top + HEADER_ROWS;
    sim_canvas_put(canvas, x - 1, y, '[', SIM_WHITE);
    sim_canvas_put(canvas, x + 2, y, ']', SIM_WHITE);
    draw_header(screen, world, canvas);
}

/* ---- Keys ------------------------------------------------------------------------------------ */

/* Up and down zigzag, so that the cursor keeps its column. */
static void move_cursor(signals_screen *screen, int32_t side, int32_t right, int32_t down)
{
    const int32_t r = sim_clamp(screen->cursor.r + down, 0, side - 1);
    const int32_t q = screen->cursor.q + right - (r / 2 - screen->cursor.r / 2);
    screen->cursor = hex_at(sim_clamp(q, 0, side - 1), r);
}

static void press_move(signals_screen *screen, int32_t side, int32_t key)
{
    static const struct {
        int32_t arrow;
        int32_t letter;
        int32_t capital;
        int32_t right;
        int32_t down;
    } moves[] = {{SIM_KEY_LEFT, 'h', 'H', -1, 0},
                 {SIM_KEY_DOWN, 'j', 'J', 0, 1},
                 {SIM_KEY_UP, 'k', 'K', 0, -1},
                 {SIM_KEY_RIGHT, 'l', 'L', 1, 0}};
    for (size_t i = 0; i < RETICK_COUNT(moves); i++) {
        if (key == moves[i].arrow || key == moves[i].letter) {
            move_cursor(screen, side, moves[i].right, moves[i].down);
        } else if (key == moves[i].capital) {
            move_cursor(screen, side, moves[i].right * STRIDE, moves[i].down * STRIDE);
        }
    }
}

static void press_choice(signals_screen *screen, const signals_world *world, int32_t key)
{
    const uint32_t count = world->item_count;
    const signals_structure *structure = signals_structure_on(world, screen->cursor);
    if (key == ']' || key == '}') {
        screen->item = (screen->item + (key == ']' ? 1 : SIGNALS_STAGES)) % count;
    } else if (key == '[' || key == '{') {
        screen->item = (screen->item + count - (key == '[' ? 1 : SIGNALS_STAGES)) % count;
    } else if (key == SIM_KEY_TAB) {
        screen->pull = !screen->pull;
    } else if (key == SIM_KEY_ENTER && structure != NULL) {
        screen->item = structure->item;
        screen->pull = structure->kind != SIGNALS_MINE;
    }
}

/* Zero if the key gives no command. */
static int32_t action_of(int32_t key)
{
    static const char keys[] = {
        [SIGNALS_BUILD_MINE] = 'm', [SIGNALS_BUILD_WORKSHOP] = 'w', [SIGNALS_BUILD_STORE] = 's',
        [SIGNALS_PLACE_WALL] = 'x', [SIGNALS_PLACE_BOOST] = 'b',    [SIGNALS_PLACE_DAMP] = 'd',
        [SIGNALS_REMOVE] = 'r'};
    for (int32_t action = SIGNALS_BUILD_MINE; action <= SIGNALS_REMOVE; action++) {
        if (key == keys[action]) {
            return action;
        }
    }
    return 0;
}

static bool press(void *view, const void *state, int32_t key, void *command)
{
    signals_screen *screen = view;
    const signals_world *world = signals_world_of(state);
    screen->refusal = NULL;
    signals_command order = {action_of(key), screen->cursor, screen->item};
    if (order.action == 0) {
        press_move(screen, world->field.map.side, key);
        press_choice(screen, world, key);
        return false;
    }
    if (order.action == SIGNALS_BUILD_MINE) {
        order.item -= order.item % SIGNALS_STAGES;
    }
    screen->refusal = signals_command_refusal(world, &order);
    if (screen->refusal != NULL) {
        return false;
    }
    *(signals_command *)command = order;
    return true;
}

static const sim_key_help keys[] = {{"arrows", "move"},
                                    {"m w s", "mine, workshop, store"},
                                    {"x", "wall"},
                                    {"r", "remove"},
                                    {"[ ]", "item"},
                                    {"tab", "push or pull"},
                                    {"b d", "boost, damp"},
                                    {"{ }", "family of items"},
                                    {"enter", "this structure's signal"},
                                    {"H J K L", "move far"},
                                    {NULL, NULL}};

const sim_view signals_view = {.scenario = "signals",
                               .keys = keys,
                               .open = open_screen,
                               .close = free,
                               .remember = remember,
                               .draw = draw,
                               .press = press};
