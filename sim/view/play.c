/* Joins the terminal, the clock and the player, and looks after the log of a match played by hand.
 */
#include "sim/view/play.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim/core/clock.h"
#include "sim/core/setup.h"
#include "sim/view/player.h"
#include "sim/view/terminal.h"

enum {
    PICTURE_MICROSECONDS = SIM_MICROSECONDS / 30,
    MICROSECONDS_PER_MILLISECOND = 1000,
    PATH_SIZE = 4096,
    STAMP_SIZE = 32,
    MOST_NAMES = 100 /* tried for logs begun in the same second */
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static retick_recorder *volatile recorder_to_rescue;

/* The handler is reset on entry, so raising the signal again ends the program. */
static void rescue_log(int number)
{
    retick_crash(recorder_to_rescue);
    raise(number);
}

static void rescue_on_crash(retick_recorder *recorder)
{
    recorder_to_rescue = recorder;
    const struct sigaction action = {.sa_handler = recorder != NULL ? rescue_log : SIG_DFL,
                                     .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < RETICK_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i], &action, NULL);
    }
}

/* Creates an empty file in the current folder, under a name that was free. */
static bool reserve_log(const char *scenario, char path[PATH_SIZE], sim_error *error)
{
    char stamp[STAMP_SIZE] = "";
    const time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local) != NULL) {
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    }
    snprintf(path, PATH_SIZE, "%s-%s.rtk", scenario, stamp);
    for (int attempt = 2; attempt <= MOST_NAMES; attempt++) {
        FILE *file = fopen(path, "wbx");
        if (file != NULL) {
            fclose(file);
            return true;
        }
        if (errno != EEXIST) {
            break;
        }
        snprintf(path, PATH_SIZE, "%s-%s-%d.rtk", scenario, stamp, attempt);
    }
    return sim_fail(error, "cannot create the log %s: %s; name another place with --record", path,
                    strerror(errno));
}

static void read_keys_until(sim_player *player, int64_t deadline)
{
    int64_t left = deadline - sim_clock_microseconds();
    int32_t key;
    do {
        key = sim_terminal_key(sim_clamp(left / MICROSECONDS_PER_MILLISECOND, 0, INT32_MAX));
        if (key != SIM_NO_KEY) {
            sim_player_press(player, key == SIM_HANG_UP ? 'q' : key);
        }
        left = deadline - sim_clock_microseconds();
    } while (key != SIM_NO_KEY && !player->quitting);
}

static bool run_player(sim_player *player, sim_error *error)
{
    sim_canvas screen = {0};
    bool drawn = true;
    int64_t before = sim_clock_microseconds();
    while (drawn && !player->quitting) {
        const int64_t now = sim_clock_microseconds();
        const int64_t deadline = now + PICTURE_MICROSECONDS;
        sim_player_elapse(player, now - before);
        before = now;
        bool ticking = true;
        while (ticking) {
            ticking = sim_player_tick(player) && sim_clock_microseconds() < deadline;
        }
        if (!player->quitting) {
            drawn = sim_terminal_fit(&screen) && sim_player_draw(player, &screen);
        }
        if (drawn && !player->quitting) {
            sim_terminal_show(&screen);
            read_keys_until(player, deadline);
        }
    }
    sim_canvas_free(&screen);
    return drawn || sim_fail(error, "out of memory for the screen");
}

/* `frames` receives how many ran, also after a failure. */
static bool play_match(const sim_match_desc *desc, uint32_t rate, int64_t *frames, sim_error *error)
{
    sim_match match;
    if (!sim_match_open(&match, desc, error)) {
        return false;
    }
    sim_player player;
    rescue_on_crash(match.host.recorder);
    const bool played = sim_player_init(&player, &match, rate, error) && run_player(&player, error);
    rescue_on_crash(NULL);
    sim_player_free(&player);
    *frames = match.frame;
    return sim_match_close(&match, played ? error : NULL) && played;
}

/* So that the commands shown can be pasted into a shell. */
static void print_quoted(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    if (path[strspn(path, plain)] == '\0') {
        fputs(path, stdout);
        return;
    }
    putchar('\'');
    for (const char *at = path; *at != '\0'; at++) {
        if (*at == '\'') {
            fputs("'\\''", stdout);
        } else {
            putchar(*at);
        }
    }
    putchar('\'');
}

static void say_where_the_log_is(const char *path, int64_t frames)
{
    printf("Recorded %" PRId64 " %s in ", frames, frames == 1 ? "frame" : "frames");
    print_quoted(path);
    fputs("\nTo watch it:      retick-sim --play --replay ", stdout);
    print_quoted(path);
    fputs("\nTo report a bug:  retick report ", stdout);
    print_quoted(path);
    fputs(" -o report.zip, and attach the zip\n", stdout);
}

bool sim_play(const sim_match_desc *desc, uint32_t rate, sim_error *error)
{
    const bool replaying = sim_replay_path(desc) != NULL;
    const char *named = sim_record_path(desc);
    const bool unnamed = !replaying && named == NULL;
    if (!replaying && sim_view_find(desc->scenario) == NULL) {
        return sim_fail(error, "%s has no view; run it without --play", desc->scenario);
    }
    if (!sim_terminal_open(error)) {
        return false;
    }
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s", named != NULL ? named : "");
    if (unnamed && !reserve_log(desc->scenario, path, error)) {
        sim_terminal_close();
        return false;
    }
    sim_match_desc recorded = *desc;
    recorded.record_path = unnamed ? path : desc->record_path;
    int64_t frames = 0;
    const bool played = play_match(&recorded, rate, &frames, error);
    sim_terminal_close();

    if (!played && frames == 0) {
        if (unnamed) {
            remove(path);
        }
    } else if (!replaying) {
        say_where_the_log_is(path, frames);
    }
    return played;
}
