/* The keys that run the sides again, and the command line that would do the same as each. */
#include "tui/actions.h"

#include "diff/compare/verdict.h"
#include "diff/finding/sentences.h"
#include "diff/log/path.h"
#include "support/text/escape.h"
#include "tui/views/view.h"

#include <inttypes.h>

#ifdef _WIN32
#define SHELL_WORDS "cmd /c"
#else
#define SHELL_WORDS "sh -c"
#endif

/* ---- Commands ---- */

static rtk_buffer *begin(tui_app *app, const char *name)
{
    app->command.size = 0;
    rtk_put_format(&app->command, "retick %s", name);
    return &app->command;
}

rtk_buffer *tui_begin_command(tui_app *app)
{
    return begin(app, app->session.options.bisect != NULL ? "bisect"
                      : tui_has_two_sides(app)            ? "diff"
                                                          : "info");
}

/* Where the sides played by themselves, their log is a temporary one, which bisect can do without.
 */
static void put_logs_and_options(tui_app *app, bool needs_log)
{
    const tui_session *session = &app->session;
    for (size_t i = 0; i < session->ignored_count; i++) {
        rtk_put_shell_word(&app->command, " --ignore ", session->ignored[i]);
    }
    const bool has_logs = needs_log || !session->options.has_own_log;
    for (size_t i = 0; has_logs && i < session->options.log_count; i++) {
        rtk_put_shell_word(&app->command, " ", session->options.opened_logs[i].name);
    }
    rtk_put_string(&app->command, session->options.carried != NULL ? session->options.carried : "");
}

static void put_sides(tui_app *app)
{
    if (app->session.options.bisect != NULL) {
        rtk_put_shell_word(&app->command, " --left ", tui_side_source(app, RTK_LEFT));
        rtk_put_shell_word(&app->command, " --right ", tui_side_source(app, RTK_RIGHT));
    }
}

void tui_end_command(tui_app *app)
{
    put_logs_and_options(app, false);
    put_sides(app);
}

/* ---- Errands ---- */

static void send(tui_app *app, tui_errand errand)
{
    app->is_playing = false;
    if (app->command.failed || !tui_session_send(&app->session, errand)) {
        (void)RTK_FAIL_MEMORY(&app->notice);
    }
}

static bool read_side(tui_app *app, const char *text, rtk_side *side)
{
    for (*side = RTK_LEFT; text[0] != '\0' && *side <= RTK_RIGHT; (*side)++) {
        if (strncmp(rtk_side_name(*side), text, strlen(text)) == 0) {
            return true;
        }
    }
    tui_notify(app, "The side is left or right");
    return false;
}

static void ask_why(tui_app *app)
{
    if (app->view == TUI_STATE) {
        tui_state_select(app);
    }
    const tui_frame_view *shown = &app->session.frame_view;
    const rtk_cell_ref cell_ref =
        app->view == TUI_STATE && app->lists[TUI_STATE].cursor < shown->state.count
            ? rtk_listing_cell_ref(&shown->state, app->lists[TUI_STATE].cursor)
            : shown->cell_ref;
    if (cell_ref.field == NULL || cell_ref.row[rtk_cell_ref_side(&cell_ref)] == RTK_NO_ROW) {
        tui_notify(app, "Put the cursor on a cell first");
        return;
    }
    rtk_buffer cell = {0};
    tui_put_cell_name(&cell, &cell_ref);
    const tui_errand errand = {.kind = TUI_ERRAND_ASK,
                               .text = rtk_buffer_string(&cell),
                               .frame = shown->focus.frame,
                               .side =
                                   cell_ref.row[RTK_RIGHT] != RTK_NO_ROW ? RTK_RIGHT : RTK_LEFT};
    rtk_put_shell_word(tui_begin_command(app), " --why ", errand.text);
    rtk_put_format(&app->command, " --frame %" PRId64, errand.frame);
    tui_end_command(app);
    send(app, errand);
    rtk_buffer_free(&cell);
}

static const rtk_stop *chosen_stops(const tui_app *app)
{
    const rtk_finding *finding = tui_shown_finding(app);
    return finding != NULL && app->chosen_step >= 0
               ? rtk_chain_stops(&finding->chain, (uint64_t)app->chosen_step)
               : NULL;
}

static void debug(tui_app *app, const rtk_stop *stop, rtk_side side)
{
    rtk_buffer *command = tui_begin_command(app);
    rtk_put_string(command, " --break");
    if (stop != NULL) {
        rtk_put_format(command, " --step %" PRId64 " --side %s", app->chosen_step,
                       rtk_side_name(side));
    }
    if (stop != NULL && app->session.answer != NULL) {
        const rtk_question *question = &app->session.answer->question;
        rtk_put_shell_word(command, " --why ", question->cell);
        rtk_put_format(command, " --frame %" PRId64, question->frame);
    }
    tui_end_command(app);
    app->debugging = (tui_errand){.kind = TUI_ERRAND_STOP, .side = side, .stop = stop};
}

static void accept_debugged_side(tui_app *app, const char *text)
{
    const rtk_stop *stops = chosen_stops(app);
    rtk_side side = RTK_LEFT;
    if (stops == NULL || !read_side(app, text, &side)) {
        return;
    }
    if (stops[side].count == 0) {
        tui_notify(app, "The %s side has no such step to stop at", rtk_side_name(side));
    } else {
        debug(app, &stops[side], side);
    }
}

static void ask_for_debugger(tui_app *app)
{
    const int step = tui_chosen_step(app);
    app->chosen_step = step >= 0 ? step : 0;
    const rtk_stop *stops = chosen_stops(app);
    if (stops != NULL) {
        tui_ask(app, "Stop gdb on the side: ",
                rtk_side_name(stops[RTK_RIGHT].count > 0 ? RTK_RIGHT : RTK_LEFT),
                accept_debugged_side);
    } else if (app->session.answer == NULL &&
               app->session.options.bisection->query.scratch != NULL) {
        debug(app, NULL, RTK_RIGHT);
    } else {
        tui_notify(app, "There is no step or line to stop at");
    }
}

static void accept_hunted_side(tui_app *app, const char *text)
{
    rtk_side side = RTK_LEFT;
    if (app->session.search_state != TUI_FOUND || !read_side(app, text, &side)) {
        return;
    }
    /* The bisection of the hit finds its root. */
    rtk_put_string(begin(app, "hunt"), " --root-time 0");
    put_logs_and_options(app, true);
    rtk_put_shell_word(&app->command, " -- " SHELL_WORDS " ", tui_side_source(app, (int)side));
    send(app, (tui_errand){.kind = TUI_ERRAND_HUNT, .text = rtk_buffer_string(&app->command)});
    app->has_chosen_view = false;
}

static void accept_short_log(tui_app *app, const char *path)
{
    if (path[0] == '\0' || app->session.search_state != TUI_FOUND) {
        return;
    }
    if (rtk_path_kind_of(path) != RTK_PATH_MISSING) {
        tui_ask(app, "That file exists; choose another: ", path, accept_short_log);
        return;
    }
    rtk_put_shell_word(begin(app, "minimize"), " -o ", path);
    put_logs_and_options(app, true);
    put_sides(app);
    send(app, (tui_errand){.kind = TUI_ERRAND_MINIMIZE,
                           .text = rtk_buffer_string(&app->command),
                           .output = path});
}

/* ---- After a rebuild ---- */

static void put_desync(rtk_buffer *out, const rtk_finding *finding)
{
    const rtk_differences *state = &finding->first.state;
    const rtk_call *call = rtk_finding_call(finding);
    if (state->change_count > 0) {
        const rtk_change *change = state->changes;
        rtk_put_path_or_name(out, change->path, change->table, change->key, change->field);
    }
    /* An edit moves lines, so the function stands for the place. */
    if (call != NULL && call->function != NULL) {
        rtk_put_format(out, "%sfrom %s", out->size > 0 ? ", " : "", call->function);
    }
}

void tui_run_again(tui_app *app)
{
    const rtk_finding *finding = app->session.finding;
    if (finding != NULL) {
        app->is_running_again = finding->result == RTK_DIVERGED;
        app->last_desync_frame = finding->first.frame;
        app->last_desync.size = 0;
        put_desync(&app->last_desync, finding);
    }
    app->has_chosen_frame = app->has_chosen_view = app->is_playing = false;
    tui_begin_command(app);
    tui_end_command(app);
    tui_session_restart(&app->session);
}

void tui_tell_what_changed(tui_app *app)
{
    const rtk_finding *finding = app->session.finding;
    if (!app->is_running_again || finding == NULL) {
        return;
    }
    app->is_running_again = false;
    rtk_buffer now = {0};
    put_desync(&now, finding);
    const char *before = rtk_buffer_string(&app->last_desync);
    if (rtk_verdict_of(finding) == RTK_VERDICT_SAME) {
        tui_notify(app, "Fixed: the desync of frame %" PRId64 " is gone", app->last_desync_frame);
    } else if (finding->result != RTK_DIVERGED) {
        tui_notify(app, "No desync was seen, but not everything was compared; see Why");
    } else if (finding->first.frame == app->last_desync_frame &&
               strcmp(rtk_buffer_string(&now), before) == 0) {
        tui_notify(app, "The desync is still there");
    } else {
        tui_notify(app, "The desync has moved; it was at frame %" PRId64 "%s%s",
                   app->last_desync_frame, *before != '\0' ? ", " : "", before);
    }
    rtk_buffer_free(&now);
}

static void accept_build(tui_app *app, const char *command)
{
    if (command[0] != '\0') {
        app->build.size = 0;
        rtk_put_string(&app->build, command);
        app->wants_build = !app->build.failed;
    }
}

bool tui_send_errand(tui_app *app, tui_request request)
{
    const tui_session *session = &app->session;
    if (request < TUI_ASK_WHY || request > TUI_BUILD) {
        return false;
    }
    if (session->options.bisect == NULL) {
        tui_notify(app, "That runs the game, so it takes --left and --right");
    } else if (request == TUI_RUN_AGAIN) {
        tui_run_again(app);
    } else if (request == TUI_BUILD) {
        tui_ask(app, "Run, and compare again: ",
                app->build.size > 0 ? rtk_buffer_string(&app->build) : "make", accept_build);
    } else if (session->search_state != TUI_FOUND || session->must_restart) {
        tui_notify(app, "That needs a bisection that has ended");
    } else if (tui_session_has_errand(session)) {
        tui_notify(app, "The last action is still running; Esc cancels it");
    } else if (request == TUI_ASK_WHY) {
        ask_why(app);
    } else if (request == TUI_DEBUG) {
        ask_for_debugger(app);
    } else if (request == TUI_HUNT) {
        tui_ask(app, "Hunt with the side: ", rtk_side_name(RTK_RIGHT), accept_hunted_side);
    } else {
        tui_ask(app, "Write the minimised log to: ", "short.rtk", accept_short_log);
    }
    return true;
}
