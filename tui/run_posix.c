/* The loop between the terminal and the app, and the user's editor. */
#include "tui/tui.h"

#ifndef _WIN32

#include "support/os/files.h"
#include "tui/app.h"
#include "tui/screen/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

/* A resize can slip in between the last read and the wait, so even an idle screen looks again. */
enum { IDLE_MILLISECONDS = 1000, CATCH_UP_MILLISECONDS = 20 };

static const char *editor_command(void)
{
    static const char *const names[] = {"VISUAL", "EDITOR"};
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        const char *command = getenv(names[i]);
        if (command != NULL && *command != '\0') {
            return command;
        }
    }
    return "vi";
}

/* How an editor is told the file, $1, and the line, $2. */
static const char *editor_arguments(const char *command)
{
    static const char *const unusual[][2] = {{"code", "--goto \"$1:$2\""},
                                             {"codium", "--goto \"$1:$2\""},
                                             {"subl", "\"$1:$2\""},
                                             {"zed", "\"$1:$2\""},
                                             {"hx", "\"$1:$2\""}};
    char program[RTK_PATH_SIZE];
    snprintf(program, sizeof program, "%.*s", (int)strcspn(command, " "), command);
    for (size_t i = 0; i < RETICK_COUNT(unusual); i++) {
        if (strcmp(rtk_base_name(program), unusual[i][0]) == 0) {
            return unusual[i][1];
        }
    }
    return "\"+$2\" \"$1\"";
}

/* The command is the user's own and goes through the shell; the file's name never does. */
static void run_editor(tui_app *app)
{
    const char *command = editor_command();
    char line[TUI_NUMBER_SIZE];
    rtk_buffer script = {0};
    snprintf(line, sizeof line, "%" PRId32, app->edit_line);
    rtk_put_format(&script, "exec %s %s", command, editor_arguments(command));
    const char *const words[] = {
        "/bin/sh", "-c", rtk_buffer_string(&script), "sh", app->edit_file.text, line, NULL};
    const rtk_process_spec spec = {.arguments = words, .setup.console = RTK_CONSOLE_DEBUGGER};
    tui_terminal_leave();
    rtk_process *editor = rtk_process_start(&spec, &app->notice);
    rtk_exit_status exit = {0};
    while (editor != NULL && !rtk_process_poll(editor, &exit)) {
        rtk_process_wait(&editor, 1, 1);
    }
    rtk_process_close(editor);
    tui_terminal_resume();
    if (exit.status != 0 || exit.signal != 0) {
        rtk_error_set(&app->notice, RETICK_ERROR_IO, "The editor '%s' failed; set EDITOR", command);
    }
    rtk_buffer_free(&script);
    app->edit_line = 0;
}

/* Keys that were typed ahead mean the frame that is on its way, if that comes quickly. */
static void catch_up(tui_app *app)
{
    const double deadline = rtk_clock_seconds() + CATCH_UP_MILLISECONDS / 1000.0;
    while (app->session.tasks[TUI_WORKER_FRAME].is_running && rtk_clock_seconds() < deadline) {
        tui_wake_pipe_wait(&app->session.wake_pipe,
                           (int)((deadline - rtk_clock_seconds()) * 1000) + 1);
        tui_app_update(app, rtk_clock_seconds());
    }
}

/* False if more keys may be waiting. */
static bool take_keys(tui_app *app, bool are_typed_ahead)
{
    const double deadline = rtk_clock_seconds() + CATCH_UP_MILLISECONDS / 1000.0;
    for (; !app->wants_quit && rtk_clock_seconds() < deadline; are_typed_ahead = true) {
        tui_event event;
        if (!tui_terminal_read(&event)) {
            return true;
        }
        if (are_typed_ahead) {
            catch_up(app);
        }
        tui_app_handle(app, event);
        tui_app_update(app, rtk_clock_seconds());
        if (app->edit_line > 0) {
            run_editor(app);
        }
    }
    return false;
}

static bool loop(tui_app *app, rtk_error *error)
{
    tui_terminal_fit(&app->canvas);
    for (bool is_drained = true; !app->wants_quit;) {
        is_drained = take_keys(app, !is_drained);
        if (app->wants_redraw) {
            app->wants_redraw = false;
            tui_terminal_resume();
        }
        tui_wake_pipe_wait(&app->session.wake_pipe, 0);
        tui_terminal_fit(&app->canvas);
        tui_app_update(app, rtk_clock_seconds());
        tui_app_draw(app);
        tui_terminal_show(&app->canvas);
        const int redraw_delay = tui_app_redraw_delay(app);
        if (is_drained &&
            !tui_terminal_wait(app->session.wake_pipe.pipe[0],
                               redraw_delay >= 0 ? redraw_delay : IDLE_MILLISECONDS)) {
            return RTK_FAIL(error, RETICK_ERROR_IO, "the terminal has gone");
        }
    }
    return true;
}

bool rtk_tui_check(rtk_error *error)
{
    return tui_terminal_check(error);
}

bool rtk_tui_run(const rtk_tui_options *options, bool *has_finding, rtk_error *error)
{
    *has_finding = false;
    if (options->bisection != NULL) {
        memset(options->bisection, 0, sizeof *options->bisection);
    }
    if (!tui_terminal_open(error)) {
        return false;
    }
    tui_app *app = tui_app_open(options, error);
    bool ok = app != NULL && loop(app, error);
    tui_terminal_close();
    if (ok && app->session.search_state == TUI_FAILED) {
        *error = app->session.problem;
        ok = false;
    }
    *has_finding = ok && app->session.search_state == TUI_FOUND;
    tui_app_close(app);
    return ok;
}

#endif
