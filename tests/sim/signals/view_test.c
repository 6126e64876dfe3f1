/* The view, read from its canvas. */
#include "sim/view/view.h"
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>
#include <string.h>

enum { WIDTH = 80, HEIGHT = 22 };

static void *state;
static const sim_view *view;
static void *screen;
static sim_canvas canvas;

static void open_view(void)
{
    const sim_setup setup = {.rules = 1, .seed = 1, .count = 400};
    const sim_host host = {0};
    state = signals_scenario.open(&setup, &host, NULL);
    view = sim_view_find("signals");
    cr_assert(state != NULL && view != NULL);
    screen = view->open(state);
}

static void close_view(void)
{
    sim_canvas_free(&canvas);
    view->close(screen);
    signals_scenario.close(state);
}

TestSuite(view, .init = open_view, .fini = close_view);

static void draw(int32_t width, int32_t height, fix16_t blend)
{
    cr_assert(sim_canvas_reset(&canvas, width, height));
    view->draw(screen, state, blend, &canvas);
}

/* The first cell of `text` on a fresh screen, or null. */
static const sim_cell *find(const char *text)
{
    draw(WIDTH, HEIGHT, SIM_ONE);
    char shown[WIDTH * HEIGHT + 1] = {0};
    for (size_t i = 0; i + 1 < sizeof shown; i++) {
        shown[i] = canvas.cells[i].character;
    }
    const char *found = strstr(shown, text);
    return found == NULL ? NULL : &canvas.cells[found - shown];
}

static void tick(const signals_command *command, size_t count)
{
    view->remember(screen, state);
    cr_assert(
        signals_scenario.tick(state, signals_world_of(state)->field.now, command, count, NULL));
}

/* Presses each key, and runs a tick after it. */
static void type(const char *keys)
{
    for (; *keys != '\0'; keys++) {
        signals_command command = {0};
        const bool given = view->press(screen, state, *keys, &command);
        tick(&command, given ? 1 : 0);
    }
}

Test(view, a_store_built_at_the_cursor_shows_and_warms_its_tile)
{
    type("rr]]]");
    cr_assert_not_null(find("pull tool-1"));
    cr_assert_not_null(find("31,31 plain"));
    type("s");
    const uint8_t first_paper = find("[S4]")[1].paper;
    cr_assert_not_null(find("store  in: 0 tool-1"));
    for (uint32_t i = 0; i < 200; i++) {
        tick(NULL, 0);
    }
    cr_assert_neq(find("[S4]")[1].paper, first_paper);
    type("r");
    cr_assert_null(find("[S4]"));
}

Test(view, a_refused_key_says_why)
{
    type("rrmm");
    cr_assert_not_null(find("Not done: a structure is in the way."));
    type("l");
    cr_assert_null(find("Not done"));
}

Test(view, keys_choose_the_signal_and_wrap_around)
{
    type("[\t");
    cr_assert_not_null(find("push tool-4"));
    type("}");
    cr_assert_not_null(find("push tool-1"));
}

Test(view, the_cursor_stays_on_the_map)
{
    type("KKKKKHHHHHHHHH");
    cr_assert_not_null(find("0,0 "));
    type("JJJJJJJJJLLLLLLLLL");
    cr_assert_not_null(find("62,62 "));
}

Test(view, units_are_drawn_between_their_last_two_tiles)
{
    for (uint32_t i = 0; i < 23; i++) {
        tick(NULL, 0);
    }
    sim_cell earlier[WIDTH * HEIGHT];
    draw(WIDTH, HEIGHT, 0);
    memcpy(earlier, canvas.cells, sizeof earlier);
    draw(WIDTH, HEIGHT, SIM_HALF);
    cr_assert_arr_neq(canvas.cells, earlier, sizeof earlier);
    memcpy(earlier, canvas.cells, sizeof earlier);
    draw(WIDTH, HEIGHT, SIM_ONE);
    cr_assert_arr_neq(canvas.cells, earlier, sizeof earlier);
}

Test(view, drawing_at_any_size_leaves_the_state_alone)
{
    const uint64_t before = digest_of(signals_world_of(state));
    for (int32_t size = 1; size < 300; size = size * 3 + 1) {
        draw(size * 2, size, SIM_HALF);
    }
    cr_assert_eq(digest_of(signals_world_of(state)), before);
}
