/* The loop between the terminal and the app. */
#include "tui/tui.h"

#include "support/text/escape.h"
#include "tui/actions.h"
#include "tui/editor.h"
#include "tui/screen/terminal.h"

/* A resize can slip in between the last read and the wait, so even an idle screen looks again. */
enum { IDLE_MILLISECONDS = 1000, CATCH_UP_MILLISECONDS = 20 };

static void run_editor(tui_app *app)
{
    tui_terminal_leave();
    tui_editor_run(app->edit_file.text, app->edit_line, &app->notice);
    tui_terminal_resume();
    app->edit_line = 0;
}

static void run_build(tui_app *app)
{
    tui_terminal_leave();
    const bool is_built = tui_shell_run(rtk_buffer_string(&app->build), NULL, &app->notice);
    if (!is_built) {
        fputs("\nEnter returns to retick. ", stdout);
        fflush(stdout);
        for (int byte = 0; byte != '\n' && byte != EOF;) {
            byte = getchar();
        }
    }
    tui_terminal_resume();
    app->wants_build = false;
    if (is_built) {
        tui_run_again(app);
    }
}

static void run_debugger(tui_app *app)
{
    tui_terminal_leave();
    tui_session_send(&app->session, app->debugging);
    app->debugging.kind = TUI_NO_ERRAND;
    for (tui_app_update(app, rtk_clock_seconds()); tui_session_has_errand(&app->session);
         tui_app_update(app, rtk_clock_seconds())) {
        rtk_wake_pipe_wait(&app->session.wake_pipe, IDLE_MILLISECONDS);
    }
    tui_terminal_resume();
}

/* By OSC 52, which also works through ssh. */
static void send_clipboard(tui_app *app)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const rtk_span text = rtk_buffer_span(&app->clipboard);
    fputs("\033]52;c;", stdout);
    for (size_t at = 0; at < text.size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++) {
            group = group << 8 | (i < text.size ? text.data[i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            putchar(at + i <= text.size ? digits[group >> (18 - 6 * i) & 63] : '=');
        }
    }
    putchar('\a');
    fflush(stdout);
    app->clipboard.size = 0;
}

/* Keys that were typed ahead mean the frame that is on its way, if that comes quickly. */
static void catch_up(tui_app *app)
{
    const double deadline = rtk_clock_seconds() + CATCH_UP_MILLISECONDS / 1000.0;
    while (app->session.tasks[TUI_WORKER_FRAME].is_running && rtk_clock_seconds() < deadline) {
        rtk_wake_pipe_wait(&app->session.wake_pipe,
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
        } else if (app->wants_build) {
            run_build(app);
        } else if (app->debugging.kind != TUI_NO_ERRAND) {
            run_debugger(app);
        } else if (app->clipboard.size > 0) {
            send_clipboard(app);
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
        rtk_wake_pipe_wait(&app->session.wake_pipe, 0);
        tui_terminal_fit(&app->canvas);
        tui_app_update(app, rtk_clock_seconds());
        tui_app_draw(app);
        tui_terminal_show(&app->canvas);
        const int redraw_delay = tui_app_redraw_delay(app);
        if (is_drained &&
            !tui_terminal_wait(&app->session.wake_pipe,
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
