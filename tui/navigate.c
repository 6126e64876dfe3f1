/* Steps, jumps and playback. */
#include "tui/actions.h"

#include <inttypes.h>
#include <stdlib.h>

enum { JUMP_FRAMES = 10, PAGES_IN_PLOT = 4, MOST_DRAWINGS = 30, USUAL_SPEED = 3 };

/* Frames a second. */
static const int rates[] = {1, 3, 8, 15, 30, 60, 120, 300, 900};

static void move(tui_app *app, int64_t frame)
{
    tui_session *session = &app->session;
    session->focus.frame = tui_clamp(frame, session->range.from, session->range.to);
}

static void look_for_difference(tui_app *app)
{
    app->session.focus.selection = (rtk_selection){0};
    app->heading = TUI_NO_TABLE;
    app->lists[TUI_STATE].cursor = 0;
    app->lists[TUI_STATE].top = 0;
}

void tui_go_to(tui_app *app, int64_t frame)
{
    app->has_chosen_frame = true;
    move(app, frame);
}

void tui_go_within(tui_app *app, tui_range frames)
{
    static const uint32_t worth[] = {RTK_MARK_DIVERGED, RTK_MARK_DUMP, RTK_MARK_VERDICTS};
    for (size_t i = 0; i < RETICK_COUNT(worth); i++) {
        const int64_t frame = tui_session_find(&app->session, frames.from - 1, true, worth[i]);
        if (tui_range_holds(frames, frame)) {
            tui_go_to(app, frame);
            return;
        }
    }
    tui_go_to(app, frames.from);
}

void tui_go_to_first_divergence(tui_app *app)
{
    const rtk_finding *finding = app->session.finding;
    move(app,
         finding != NULL && finding->result == RTK_DIVERGED ? finding->first.frame : RTK_NO_FRAME);
    look_for_difference(app);
}

static int64_t present(const tui_app *app)
{
    return tui_clamp(app->session.focus.frame, app->session.range.from, app->session.range.to);
}

/* A game may skip frame numbers. */
static int64_t stepped(tui_app *app, int64_t frame, int step, uint32_t marks)
{
    const int64_t found =
        tui_session_find(&app->session, frame + step - (step > 0 ? 1 : -1), step > 0, marks);
    const bool is_read = tui_session_is_scanned(&app->session) || step > 0;
    return found != RTK_NO_FRAME && is_read ? found : frame + step;
}

static void go_to_input(tui_app *app, int step)
{
    const int64_t frame = tui_session_find(&app->session, present(app), step > 0, RTK_MARK_INPUTS);
    if (frame != RTK_NO_FRAME) {
        tui_go_to(app, frame);
    } else {
        tui_notify(app, "No %s frame has inputs", step > 0 ? "later" : "earlier");
    }
}

static void go_to_divergence(tui_app *app, int step)
{
    tui_session *session = &app->session;
    const int64_t onset = tui_session_find_onset(session, present(app), step > 0);
    const int64_t next = tui_session_find(session, present(app), step > 0, RTK_MARK_DIVERGED);
    const bool is_unknown =
        step > 0 && (tui_session_sum(session, (tui_range){present(app), session->range.to}).marks &
                     RTK_MARK_NOT_RUN) != 0;
    if (onset != RTK_NO_FRAME) {
        tui_go_to(app, onset);
        if (app->view != TUI_HISTORY && app->view != TUI_MAP) {
            look_for_difference(app);
        }
    } else if (next != RTK_NO_FRAME) {
        tui_go_to(app, next);
        tui_notify(app, "No later divergence %s, so this is the next frame of this one",
                   is_unknown ? "is known yet" : "begins");
    } else {
        tui_notify(app, "No %s frame differs%s", step > 0 ? "later" : "earlier",
                   !tui_session_is_scanned(session) ? " among those read so far"
                   : is_unknown ? " among those that were run; go further to run more"
                                : "");
    }
}

static void accept_frame(tui_app *app, const char *text)
{
    const tui_range range = app->session.range;
    text += strspn(text, " ");
    const bool is_relative = text[0] == '+' || text[0] == '-';
    const char *digits = text + (text[0] == '=');
    char *end = NULL;
    const int64_t number =
        tui_clamp(strtoll(digits, &end, 10), -2 * RTK_MAX_FRAME, 2 * RTK_MAX_FRAME);
    if (strcmp(text, "q") == 0) {
        app->wants_quit = true;
    } else if (end != digits && end[strspn(end, " ")] == '\0') {
        const int64_t frame = is_relative ? present(app) + number : number;
        tui_go_to(app, frame);
        if (!tui_range_holds(range, frame)) {
            tui_notify(app, "The frames are %" PRId64 " to %" PRId64, range.from, range.to);
        }
    } else if (text[0] != '\0') {
        tui_notify(app, "'%s' is no frame; type a number, or +N or -N", text);
    }
}

int tui_play_rate(const tui_app *app)
{
    return rates[USUAL_SPEED + app->speed];
}

int tui_play_milliseconds(const tui_app *app)
{
    return 1000 / tui_least(tui_play_rate(app), MOST_DRAWINGS);
}

void tui_play(tui_app *app, double now)
{
    tui_session *session = &app->session;
    const int64_t frame = session->focus.frame;
    const bool awaits_dump = session->frame_view.logs == NULL ||
                             (tui_range_holds(session->rerun, frame) &&
                              !tui_range_holds((tui_range){session->frame_view.logs->pair.from,
                                                           session->frame_view.logs->pair.to},
                                               frame));
    if (!app->is_playing || session->frame_view.focus.frame != frame || awaits_dump ||
        (now - app->played_at) * 1000 < tui_play_milliseconds(app)) {
        return;
    }
    app->played_at = now;
    const int frames = tui_most(tui_play_rate(app) / MOST_DRAWINGS, 1);
    const bool has_later_dump =
        session->options.bisect == NULL &&
        tui_session_find(session, frame, true, RTK_MARK_DUMP) != RTK_NO_FRAME;
    tui_go_to(app, stepped(app, frame, frames, has_later_dump ? RTK_MARK_DUMP : RTK_MARK_VERDICTS));
    app->is_playing = session->focus.frame < session->range.to;
}

bool tui_navigate_in_plot(tui_app *app, tui_range shown, tui_request request, int step)
{
    if (request == TUI_PAGE) {
        tui_go_to(app, present(app) + step * (tui_range_size(shown) / PAGES_IN_PLOT + 1));
    } else if (request == TUI_END) {
        tui_go_to(app, step < 0 ? app->session.range.from : app->session.range.to);
    }
    return request == TUI_PAGE || request == TUI_END;
}

bool tui_navigate(tui_app *app, tui_request request, int step)
{
    switch (request) {
    case TUI_FRAME:
    case TUI_JUMP:
        step *= request == TUI_JUMP ? JUMP_FRAMES : 1;
        tui_go_to(app, stepped(app, present(app), step, RTK_MARK_VERDICTS));
        break;
    case TUI_DIVERGENCE:
        (tui_has_two_sides(app) ? go_to_divergence : go_to_input)(app, step);
        break;
    case TUI_INPUT_FRAME:
        go_to_input(app, step);
        break;
    case TUI_FIRST_DIVERGENCE:
        tui_go_to_first_divergence(app);
        app->has_chosen_frame = false;
        break;
    case TUI_GO_TO:
        tui_ask(app, "Go to frame: ", "", accept_frame);
        break;
    case TUI_PLAY:
        app->is_playing = !app->is_playing;
        tui_go_to(app, app->is_playing && present(app) == app->session.range.to ? RTK_NO_FRAME
                                                                                : present(app));
        return true;
    case TUI_SPEED:
        app->speed = (int)tui_clamp(app->speed + step, -USUAL_SPEED,
                                    (int)RETICK_COUNT(rates) - 1 - USUAL_SPEED);
        tui_notify(app, "Playback is at %d frame%s a second", tui_play_rate(app),
                   rtk_plural((uint64_t)tui_play_rate(app)));
        return true;
    default:
        return false;
    }
    app->is_playing = false;
    return true;
}
