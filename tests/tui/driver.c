/* Opens the app as the command does, but with no terminal. */
#include "tests/tui/driver.h"

#include "support/os/files.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDTH = 80,
    HEIGHT = 24,
    REDRAW_DELAY_SECONDS = 60,
    LOOK_MILLISECONDS = 20,
    MOST_READ = 1 << 16
};

tui_app *app;

static char root[RTK_PATH_SIZE];
static char folder[RTK_PATH_SIZE];
static rtk_opened_log opened_logs[RTK_SIDES];
static rtk_bisection bisection;
static rtk_buffer printed;
static double now;

void driver_start(void)
{
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/retick-tui-XXXXXX", base != NULL ? base : "/tmp");
    cr_assert(getcwd(root, sizeof root) != NULL && mkdtemp(folder) != NULL && chdir(folder) == 0);
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
}

static void close_app(void)
{
    tui_app_close(app);
    app = NULL;
    rtk_bisection_free(&bisection);
    rtk_opened_log_close(&opened_logs[RTK_LEFT]);
    rtk_opened_log_close(&opened_logs[RTK_RIGHT]);
}

void driver_stop(void)
{
    rtk_paths files = {0};
    rtk_error error;
    close_app();
    rtk_buffer_free(&printed);
    rtk_folder_list(&files, folder, &error);
    for (size_t i = 0; i < files.count; i++) {
        rtk_file_remove(files.items[i]);
    }
    rtk_paths_free(&files);
    rmdir(folder);
}

const char *in_project(const char *path)
{
    static char whole[2 * RTK_PATH_SIZE];
    snprintf(whole, sizeof whole, "%s/%s", root, path);
    return whole;
}

const char *contents(const char *path)
{
    static char bytes[MOST_READ];
    FILE *file = fopen(path, "rb");
    cr_assert(file != NULL, "there is no %s", path);
    bytes[fread(bytes, 1, sizeof bytes - 1, file)] = '\0';
    fclose(file);
    return bytes;
}

static void open_app(const char *left, const char *right, const rtk_bisect_options *bisect)
{
    const char *const names[] = {left, right};
    const rtk_tui_options options = {.opened_logs = opened_logs,
                                     .log_count = right != NULL ? 2 : 1,
                                     .bisect = bisect,
                                     .bisection = bisect != NULL ? &bisection : NULL};
    rtk_error error;
    close_app();
    cr_assert(
        rtk_opened_logs_open(opened_logs, names, options.log_count, &(rtk_open_options){0}, &error),
        "%s", error.message);
    app = tui_app_open(&options, &error);
    cr_assert(app != NULL, "%s", error.message);
    app->canvas.has_unicode = true;
    tui_canvas_resize(&app->canvas, WIDTH, HEIGHT);
    tui_app_draw(app);
}

void open_logs(const char *left, const char *right)
{
    open_app(left, right, NULL);
    tui_app_settle(app, now);
}

void open_ponds(pond_plan left, pond_plan right)
{
    close_app();
    pond_record("a.rtk", left);
    pond_record("b.rtk", right);
    open_logs("a.rtk", "b.rtk");
}

void start_bisecting(const char *left, const char *right)
{
    static char commands[RTK_SIDES][RTK_PATH_SIZE];
    static const rtk_launch sides[] = {{.name = "the left side", .command = commands[RTK_LEFT]},
                                       {.name = "the right side", .command = commands[RTK_RIGHT]}};
    static const rtk_bisect_options options = {
        .log = "run.rtk", .sides = {&sides[0], &sides[1]}, .source_root = "/"};
    rtk_path game;
    cr_assert(rtk_path_beside_self(&game, "faulty") && symlink(game.text, "faulty") == 0);
    cr_assert_eq(system("RETICK_RECORD=run.rtk ./faulty --frames 2000 >/dev/null"), 0);
    snprintf(commands[RTK_LEFT], sizeof commands[RTK_LEFT], "./faulty %s", left);
    snprintf(commands[RTK_RIGHT], sizeof commands[RTK_RIGHT], "./faulty %s", right);
    open_app("run.rtk", NULL, &options);
}

/* Reads one key of a script. */
static uint32_t next_key(const char **keys)
{
    const char *end = strchr(*keys, '}');
    if (**keys != '{' || end == NULL || end == *keys + 1) {
        wchar_t character = 0;
        *keys += mbtowc(&character, *keys, MB_CUR_MAX);
        return (uint32_t)character;
    }
    const rtk_span name = {(const uint8_t *)*keys + 1, (size_t)(end - *keys - 1)};
    *keys = end + 1;
    for (size_t i = 0; i < tui_binding_count * TUI_MOST_KEYS; i++) {
        const uint32_t key = tui_bindings[i / TUI_MOST_KEYS].keys[i % TUI_MOST_KEYS];
        printed.size = 0;
        tui_put_key(&printed, key);
        if (rtk_span_equal(rtk_buffer_span(&printed), name)) {
            return key;
        }
    }
    cr_assert_fail("no key is called %.*s", (int)name.size, name.data);
    return 0;
}

void type_keys(const char *keys)
{
    while (*keys != '\0') {
        tui_app_handle(app, (tui_event){.key = next_key(&keys)});
        tui_app_update(app, now);
        tui_app_draw(app);
    }
}

void press(const char *keys)
{
    tui_app_settle(app, now);
    while (*keys != '\0') {
        tui_app_handle(app, (tui_event){.key = next_key(&keys)});
        tui_app_settle(app, now);
    }
}

void mouse(uint32_t key, int x, int y)
{
    tui_app_handle(app, (tui_event){key, x, y});
    tui_app_settle(app, now);
}

void resize(int width, int height)
{
    tui_canvas_resize(&app->canvas, width, height);
    tui_app_settle(app, now);
}

void pass_time(double seconds)
{
    now += seconds;
    tui_app_settle(app, now);
}

void await_text(const char *text)
{
    const double deadline = rtk_clock_seconds() + REDRAW_DELAY_SECONDS;
    while (!shows(text) && rtk_clock_seconds() < deadline) {
        rtk_wake_pipe_wait(&app->session.wake_pipe, LOOK_MILLISECONDS);
        tui_app_update(app, now);
        tui_app_draw(app);
    }
    expect_text(text);
}

const char *screen(void)
{
    printed.size = 0;
    tui_put_canvas(&printed, &app->canvas);
    return rtk_buffer_string(&printed);
}

const char *screen_line(int row)
{
    char *line = (char *)screen();
    for (; row > 0; row--) {
        line += strcspn(line, "\n") + 1;
    }
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static const char *find(const char *whole, const char *wanted)
{
    for (const char *start = whole; *start != '\0'; start++) {
        const char *at = start;
        const char *part = wanted;
        while (*part != '\0' && *at == *part) {
            const bool is_space = *part == ' ';
            at += is_space ? strspn(at, " ") : 1;
            part += is_space ? strspn(part, " ") : 1;
        }
        if (*part == '\0') {
            return start;
        }
    }
    return NULL;
}

bool shows(const char *text)
{
    return find(screen(), text) != NULL;
}

static int row_of(const char *text)
{
    for (int row = 0; row < app->canvas.height; row++) {
        if (find(screen_line(row), text) != NULL) {
            return row;
        }
    }
    cr_assert_fail("no '%s' in\n%s", text, screen());
    return 0;
}

void click_on(const char *text)
{
    const int row = row_of(text);
    const char *line = screen_line(row);
    const rtk_span before = {(const uint8_t *)line, (size_t)(find(line, text) - line)};
    mouse(TUI_CLICK, tui_span_width(&app->canvas, before), row);
}

const char *picked_out(const char *text_on_line)
{
    const int first = row_of(text_on_line) * app->canvas.width;
    const tui_cell *cells = &app->canvas.cells[first];
    printed.size = 0;
    for (int x = 0; x < app->canvas.width; x++) {
        if (cells[x].style == TUI_DIGITS || cells[x].style == TUI_CURSOR_DIGITS) {
            rtk_put_string(&printed,
                           printed.size > 0 && cells[x - 1].style != cells[x].style ? " " : "");
            rtk_put_u8(&printed, (uint8_t)cells[x].character);
        }
    }
    return rtk_buffer_string(&printed);
}
