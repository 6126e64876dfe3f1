/* How long the terminal UI takes from a key to the next screen, on logs of two sizes. Each key is
 * handled and a screen of 200 by 50 is drawn; what ncurses then sends does not depend on the logs.
 */
#include "support/os/temporary.h"
#include "tests/bench/measure.h"
#include "tui/app.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 200, HEIGHT = 50, REPEATS = 15, MOST_KEYS = 8 };

static const double most_ratio = 2;
static const double most_milliseconds = 50;

typedef struct body {
    uint32_t id;
    int32_t x;
    int32_t y;
    int32_t speed;
    float heat;
    uint32_t age;
} body;

typedef struct workload {
    size_t rows;
    int64_t frames;
} workload;

/* Keys that undo each other, pressed in turn in a view. */
typedef struct exercise {
    const char *name;
    char view;
    uint32_t keys[MOST_KEYS];
} exercise;

static const exercise exercises[] = {
    {"State: a line", '1', {'j', 'k'}},
    {"State: a page", '1', {TUI_KEY_PAGE_DOWN, TUI_KEY_PAGE_UP}},
    {"State: the end", '1', {'G', 'g'}},
    {"State: a frame", '1', {'l', 'h'}},
    {"State: a divergence", '1', {']', '['}},
    {"State: what is listed", '1', {'d', 'd', 'd'}},
    {"State: the base", '1', {'b', 'b', 'b'}},
    {"State: the next match", '1', {'n', 'N'}},
    {"Timeline: a column", '2', {'l', 'h'}},
    {"Timeline: zoom", '2', {'+', '-'}},
    {"History: a frame", '3', {'l', 'h'}},
    {"Map: a frame", '4', {'l', 'h'}},
    {"Map: a row", '4', {'j', 'k'}},
    {"Inputs: a frame", '5', {'l', 'h'}},
};

enum { EXERCISES = RETICK_COUNT(exercises) };

typedef struct timings {
    double key[EXERCISES]; /* the median CPU time of the screen's thread */
    double stall;          /* the longest that the screen did not answer, by the clock */
    double frame;          /* the median until the next frame's values are shown */
} timings;

/* From the middle frame on, one row in ten is off on the right side. */
static const char *record(workload size, bool is_right)
{
    static const retick_field fields[] = {
        RETICK_FIELD(body, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(body, x, RETICK_FIX16, 0),
        RETICK_FIELD(body, y, RETICK_FIX16, 0),         RETICK_FIELD(body, speed, RETICK_I32, 0),
        RETICK_FIELD(body, heat, RETICK_F32, 0),        RETICK_FIELD(body, age, RETICK_U32, 0)};
    rtk_error error;
    const char *path = rtk_temporary_path(".rtk", &error);
    body *bodies = calloc(size.rows, sizeof *bodies);
    if (path == NULL || bodies == NULL) {
        bench_fail("there is no room for the logs");
    }
    const retick_desc desc = {
        .size = sizeof desc, .program = "bodies", .path = path, .level = RETICK_LEVEL_DUMPS};
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table =
        retick_define(recorder, "bodies", RETICK_STATE, fields, RETICK_COUNT(fields));
    for (uint32_t i = 0; i < size.rows; i++) {
        bodies[i] = (body){i,
                           (int32_t)(i * 2654435761U >> 8),
                           (int32_t)(i * 40503U % 65521 * 256),
                           (int32_t)(i % 97),
                           (float)(i % 1000) / 8,
                           0};
    }
    for (int64_t frame = 0; frame < size.frames && retick_begin(recorder, frame); frame++) {
        for (size_t i = 0; i < size.rows; i++) {
            bodies[i].x += bodies[i].speed + (is_right && i % 10 == 0 && frame == size.frames / 2);
            bodies[i].age++;
        }
        retick_rows(recorder, table, bodies, size.rows, sizeof *bodies);
        retick_end(recorder);
    }
    free(bodies);
    if (retick_close(recorder) != 0) {
        bench_fail("a log could not be recorded");
    }
    return path;
}

static void refresh(tui_app *app, double since, timings *times)
{
    tui_app_update(app, 0);
    tui_app_draw(app);
    const double stall = bench_wall_seconds() - since;
    times->stall = stall > times->stall ? stall : times->stall;
}

/* As the terminal's loop does. Returns the CPU time up to the first screen. */
static double press(tui_app *app, uint32_t key, timings *times)
{
    const double start = bench_thread_seconds();
    const double pressed = bench_wall_seconds();
    tui_app_handle(app, (tui_event){.key = key});
    refresh(app, pressed, times);
    const double spent = bench_thread_seconds() - start;
    while (tui_session_is_busy(&app->session)) {
        rtk_wake_pipe_wait(&app->session.wake_pipe, tui_app_redraw_delay(app));
        refresh(app, bench_wall_seconds(), times);
    }
    return spent;
}

static void type(tui_app *app, const char *keys, timings *times)
{
    for (; *keys != '\0'; keys++) {
        press(app, (uint32_t)*keys, times);
    }
}

static void run_exercises(tui_app *app, timings *times)
{
    double samples[REPEATS];
    type(app, "0d/heat\n", times);
    for (size_t i = 0; i < EXERCISES; i++) {
        type(app, (const char[]){'0', exercises[i].view, '\0'}, times);
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            size_t count = 0;
            for (samples[repeat] = 0; exercises[i].keys[count] != 0; count++) {
                samples[repeat] += press(app, exercises[i].keys[count], times);
            }
            samples[repeat] /= (double)count;
        }
        times->key[i] = bench_percentile(samples, REPEATS, 0.5);
    }
    type(app, "01", times);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = bench_wall_seconds();
        press(app, 'l', times);
        samples[repeat] = bench_wall_seconds() - start;
    }
    times->frame = bench_percentile(samples, REPEATS, 0.5);
}

static timings measure(workload size)
{
    const char *const paths[] = {record(size, false), record(size, true)};
    rtk_opened_log opened_logs[RTK_SIDES];
    const rtk_tui_options options = {.opened_logs = opened_logs, .log_count = RTK_SIDES};
    rtk_error error;
    tui_app *app =
        rtk_opened_logs_open(opened_logs, paths, RTK_SIDES, &(rtk_open_options){0}, &error)
            ? tui_app_open(&options, &error)
            : NULL;
    if (app == NULL) {
        bench_fail(error.message);
    }
    timings times = {0};
    app->canvas.has_unicode = true;
    tui_canvas_resize(&app->canvas, WIDTH, HEIGHT);
    type(app, "1", &times);
    if (app->session.frame_view.inspection == NULL ||
        app->session.frame_view.inspection->frame != size.frames / 2) {
        bench_fail("it did not open on the divergence");
    }
    run_exercises(app, &times);
    tui_app_close(app);
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_opened_log_close(&opened_logs[side]);
        rtk_temporary_remove(paths[side]);
    }
    return times;
}

static void compare(const char *title, workload small, workload large)
{
    const timings baseline = measure(small);
    const timings ours = measure(large);
    bench_heading(title);
    for (size_t i = 0; i < EXERCISES; i++) {
        bench_ratio(exercises[i].name, ours.key[i] * 1e3, baseline.key[i] * 1e3, "ms",
                    BENCH_AT_MOST, most_ratio);
    }
    bench_figure("the longest wait for a screen", ours.stall * 1e3, "ms", BENCH_AT_MOST,
                 most_milliseconds);
    bench_figure("the next frame, read behind the screen", ours.frame * 1e3, "ms", BENCH_NO_TARGET,
                 0);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    compare("Terminal UI: a key on 1,000,000 rows, against 100,000", (workload){100000, 32},
            (workload){1000000, 32});
    compare("Terminal UI: a key on 1,000,000 frames, against 100,000", (workload){8, 100000},
            (workload){8, 1000000});
    return 0;
}
