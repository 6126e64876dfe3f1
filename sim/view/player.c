/* Paces a match, and draws the bars and the help around a scenario's view. */
#include "sim/view/player.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/clock.h"

enum {
    SLOWEST = -3,
    FASTEST = 6,
    LONGEST_BACKLOG = SIM_MICROSECONDS / 4, /* real time that a slow machine tries to make up */
    BAR_ROWS = 2,
    BAR_PAPER = 236,
    HELP_WIDTH = 56,
    HELP_KEYS_WIDTH = 14
};

static const sim_key_help own_keys[] = {
    {"q", "quit"}, {"?", "keys"}, {"space", "pause"}, {".", "step"}, {"+ -", "speed"}, {NULL, NULL},
};

bool sim_player_init(sim_player *player, sim_match *match, uint32_t rate, sim_error *error)
{
    *player = (sim_player){.match = match, .rate = rate, .blend = SIM_ONE};
    player->view = sim_view_find(match->scenario->name);
    if (player->view == NULL) {
        return sim_fail(error, "%s has no view; run it without --play", match->scenario->name);
    }
    player->speed = player->view->speed;
    /* One more, for a key pressed when the queue is full. */
    player->commands = calloc(SIM_MAX_COMMANDS + 1, match->scenario->command_size + 1);
    player->view_data = player->view->open(match->state);
    if (player->commands == NULL || player->view_data == NULL) {
        return sim_fail(error, "out of memory for the view");
    }
    if (player->view->remember != NULL) {
        player->view->remember(player->view_data, match->state);
    }
    return true;
}

void sim_player_free(sim_player *player)
{
    if (player->view_data != NULL) {
        player->view->close(player->view_data);
    }
    free(player->commands);
    sim_canvas_free(&player->scene);
    *player = (sim_player){0};
}

static void run_tick(sim_player *player)
{
    if (player->over) {
        return;
    }
    if (player->view->remember != NULL) {
        player->view->remember(player->view_data, player->match->state);
    }
    player->over = !sim_match_step(player->match, player->commands, player->command_count);
    player->quitting = player->quitting || player->match->failed;
    player->command_count = 0;
    player->blend = SIM_ONE;
}

static void press_in_view(sim_player *player, int32_t key)
{
    const size_t size = player->match->scenario->command_size;
    uint8_t *command = player->commands + player->command_count * size;
    memset(command, 0, size);
    if (player->view->press(player->view_data, player->match->state, key, command) &&
        !player->match->replaying && player->command_count < SIM_MAX_COMMANDS) {
        player->command_count++;
    }
}

void sim_player_press(sim_player *player, int32_t key)
{
    const bool was_helping = player->helping;
    player->helping = false;
    switch (key) {
    case 'q':
        player->quitting = true;
        break;
    case '?':
        player->helping = !was_helping;
        break;
    case ' ':
        player->paused = !player->paused;
        break;
    case '.':
        player->paused = true;
        player->progress = 0;
        run_tick(player);
        break;
    case '+':
    case '=':
        player->speed = sim_min(player->speed + 1, FASTEST);
        break;
    case '-':
        player->speed = sim_max(player->speed - 1, SLOWEST);
        break;
    default:
        press_in_view(player, key);
        break;
    }
}

static bool is_running(const sim_player *player)
{
    return !player->paused && !player->over && !player->helping && !player->quitting;
}

static int64_t progress_in(const sim_player *player, int64_t microseconds)
{
    return microseconds * player->rate * (INT64_C(1) << (player->speed - SLOWEST)) >> -SLOWEST;
}

void sim_player_elapse(sim_player *player, int64_t microseconds)
{
    if (!is_running(player)) {
        return;
    }
    const int64_t most = SIM_MICROSECONDS + progress_in(player, LONGEST_BACKLOG);
    player->progress += progress_in(player, sim_clamp(microseconds, 0, LONGEST_BACKLOG));
    player->progress = player->progress < most ? player->progress : most;
}

bool sim_player_tick(sim_player *player)
{
    if (!is_running(player)) {
        return false;
    }
    if (player->progress >= SIM_MICROSECONDS) {
        player->progress -= SIM_MICROSECONDS;
        run_tick(player);
        return true;
    }
    if (player->match->frame > 0) {
        player->blend = (fix16_t)(player->progress * SIM_ONE / SIM_MICROSECONDS);
    }
    return false;
}

static void clear_row(sim_canvas *screen, int32_t x, int32_t y, int32_t width)
{
    for (int32_t column = x; column < x + width; column++) {
        sim_canvas_put(screen, column, y, ' ', SIM_WHITE);
        sim_canvas_shade(screen, column, y, BAR_PAPER);
    }
}

/* As many whole entries as fit. */
static void draw_keys(sim_canvas *screen, int32_t x, int32_t y, const sim_key_help *keys)
{
    for (; keys->keys != NULL; keys++) {
        if (x + (int32_t)(strlen(keys->keys) + strlen(keys->action)) + 1 > screen->width) {
            return;
        }
        x = sim_canvas_print(screen, x, y, SIM_YELLOW, "%s ", keys->keys);
        x = sim_canvas_print(screen, x, y, SIM_WHITE, "%s  ", keys->action);
    }
}

static void draw_bars(const sim_player *player, sim_canvas *screen)
{
    const sim_match *match = player->match;
    const int32_t y = screen->height - 1;
    clear_row(screen, 0, y - 1, screen->width);
    clear_row(screen, 0, y, screen->width);
    draw_keys(screen, 1, y - 1, player->view->keys);

    int32_t x = sim_canvas_print(screen, 1, y, match->replaying ? SIM_GREEN : SIM_RED, "%s",
                                 match->replaying ? "REPLAY" : "REC");
    x = sim_canvas_print(screen, x, y, SIM_WHITE, " frame %" PRId64 " %s%dx", match->frame,
                         player->speed < 0 ? "1/" : "", 1 << abs(player->speed));
    if (player->over || player->paused) {
        x = sim_canvas_print(screen, x, y, SIM_CYAN, " %s", player->over ? "ENDED" : "PAUSED");
    }
    draw_keys(screen, x + 2, y, own_keys);
}

static int32_t list_keys(sim_canvas *screen, int32_t x, int32_t y, const sim_key_help *keys)
{
    for (; keys->keys != NULL; keys++, y++) {
        clear_row(screen, x, y, HELP_WIDTH);
        sim_canvas_print(screen, x + 2, y, SIM_YELLOW, "%s", keys->keys);
        sim_canvas_print(screen, x + 2 + HELP_KEYS_WIDTH, y, SIM_WHITE, "%s", keys->action);
    }
    return y;
}

bool sim_player_draw(sim_player *player, sim_canvas *screen)
{
    sim_canvas *scene = &player->scene;
    if (!sim_canvas_reset(scene, screen->width, screen->height - BAR_ROWS)) {
        return false;
    }
    player->view->draw(player->view_data, player->match->state, player->blend, scene);
    memcpy(screen->cells, scene->cells,
           (size_t)scene->width * (size_t)scene->height * sizeof *scene->cells);
    draw_bars(player, screen);
    if (player->helping) {
        const int32_t x = sim_max((screen->width - HELP_WIDTH) / 2, 0);
        list_keys(screen, x, list_keys(screen, x, 1, player->view->keys), own_keys);
    }
    return true;
}
