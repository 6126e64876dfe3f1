/* The player and the boids view, driven by keys and made-up time, and read off the canvas. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/boids/boids.h"
#include "sim/view/player.h"

enum { WIDTH = 100, HEIGHT = 30, MILLISECOND = 1000 };

static const sim_scenario *const scenarios[] = {&boids_scenario, NULL};
static sim_match match;
static sim_player player;
static sim_canvas screen;

static void open_player(void)
{
    const sim_match_desc desc = {
        .scenarios = scenarios, .scenario = "boids", .count = 300, .frames = 100, .threads = 1};
    cr_assert(sim_match_open(&match, &desc, NULL));
    cr_assert(sim_player_init(&player, &match, SIM_TICKS_PER_SECOND, NULL));
}

static void close_player(void)
{
    sim_canvas_free(&screen);
    sim_player_free(&player);
    cr_assert(sim_match_close(&match, NULL));
}

TestSuite(player, .init = open_player, .fini = close_player);

static void wait_milliseconds(int32_t total, int32_t step)
{
    for (int32_t waited = 0; waited < total; waited += step) {
        sim_player_elapse(&player, step * MILLISECOND);
        while (sim_player_tick(&player)) {
        }
    }
}

static void type(const char *keys)
{
    for (; *keys != '\0'; keys++) {
        sim_player_press(&player, *keys);
    }
}

static const char *picture(void)
{
    static char text[WIDTH * HEIGHT + 1];
    cr_assert(sim_canvas_reset(&screen, WIDTH, HEIGHT));
    cr_assert(sim_player_draw(&player, &screen));
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) {
        text[i] = screen.cells[i].character;
    }
    return text;
}

static bool shows(const char *text)
{
    return strstr(picture(), text) != NULL;
}

Test(player, logic_ticks_at_its_own_rate_however_often_it_is_drawn)
{
    wait_milliseconds(1000, 4);
    cr_assert_eq(match.frame, 10);
    wait_milliseconds(1000, 250);
    cr_assert_eq(match.frame, 20);
}

Test(player, a_long_stall_is_not_made_up)
{
    wait_milliseconds(60000, 60000);
    cr_assert_leq(match.frame, 3);
}

Test(player, pause_step_and_speed)
{
    type(" ");
    wait_milliseconds(1000, 50);
    cr_assert(shows("frame 0 1x PAUSED"));
    type("..");
    cr_assert_eq(match.frame, 2);
    type(" ++");
    wait_milliseconds(1000, 50);
    cr_assert(shows("frame 42 4x"));
    type("---");
    wait_milliseconds(1000, 50);
    cr_assert(shows("frame 47 1/2x"));
    type("+++++++++");
    wait_milliseconds(1000, 50);
    cr_assert(shows("frame 100 64x ENDED"));
    cr_assert_not(player.quitting);
    type("q");
    cr_assert(player.quitting);
}

Test(player, keys_change_nothing_until_a_tick_takes_their_commands)
{
    const boids_world *world = match.state;
    sim_writer before = {0};
    sim_writer after = {0};
    sim_match_save(&match, &before);
    type("aassepvzx?");
    cr_assert(shows("rise, dive"));
    sim_match_save(&match, &after);
    cr_assert_arr_eq(before.bytes, after.bytes, before.size);
    sim_writer_free(&before);
    sim_writer_free(&after);

    type(".");
    cr_assert_eq(world->submarine.ordered_heading, SIM_ONE / 16);
    cr_assert(shows("(to 20, "));
    cr_assert(shows("throttle 3"));
    cr_assert(shows("ooo"));
}

Test(player, keys_past_a_full_queue_are_dropped)
{
    for (size_t i = 0; i < 3 * SIM_MAX_COMMANDS; i++) {
        type("a");
    }
    cr_assert_eq(player.command_count, SIM_MAX_COMMANDS);
}

Test(player, the_picture_moves_between_ticks)
{
    static char earlier[WIDTH * HEIGHT + 1];
    wait_milliseconds(110, 10);
    memcpy(earlier, picture(), sizeof earlier);
    wait_milliseconds(80, 10);
    cr_assert_eq(match.frame, 1);
    cr_assert_str_neq(picture(), earlier);
}

Test(player, the_submarine_is_in_the_middle_with_fish_ahead)
{
    const char *middle = picture() + (HEIGHT - 2) / 2 * WIDTH + WIDTH / 2;
    cr_assert_eq(strncmp(middle - 2, "# @ >", 5), 0);
    cr_assert_not_null(memchr(middle + 10, '<', 20));
    type("v");
    cr_assert(shows("~~~~~~~~"));
}

Test(player, any_size_and_zoom_can_be_drawn)
{
    static const int32_t sizes[][2] = {{0, 0}, {1, 1}, {3, 2}, {2, 40}, {300, 90}};
    for (size_t i = 0; i < 4 * RETICK_COUNT(sizes); i++) {
        const int32_t *size = sizes[i % RETICK_COUNT(sizes)];
        type(i < 2 * RETICK_COUNT(sizes) ? "xxxxxxv?" : "zzzzzzzv?");
        cr_assert(sim_canvas_reset(&screen, size[0], size[1]));
        cr_assert(sim_player_draw(&player, &screen));
    }
}
