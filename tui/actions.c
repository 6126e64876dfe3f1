/* Searching, filtering, ignoring, editing, writing and re-running. */
#include "tui/actions.h"

#include "diff/finding/html.h"
#include "diff/finding/markdown.h"
#include "diff/log/path.h"
#include "support/os/output.h"
#include "support/text/escape.h"
#include "tui/views/view.h"

#include <stdio.h>

enum { MOST_SUGGESTED_NAMES = 1000 };

static void search(tui_app *app, const char *query, bool forward)
{
    if (tui_views[app->view]->search != NULL) {
        tui_views[app->view]->search(app, query, forward);
    } else {
        tui_search_listing(app, query, forward);
    }
}

static void accept_search(tui_app *app, const char *text)
{
    if (text[0] != '\0') {
        snprintf(app->query, sizeof app->query, "%.*s", (int)sizeof app->query - 1, text);
    }
    if (app->query[0] != '\0') {
        search(app, app->query, true);
    }
}

static void accept_filter(tui_app *app, const char *text)
{
    rtk_listing_options *listing = &app->session.focus.listing;
    snprintf(listing->filter, sizeof listing->filter, "%.*s", (int)sizeof listing->filter - 1,
             text);
    app->heading = TUI_NO_TABLE;
}

static void compare_again(tui_app *app)
{
    app->has_chosen_frame = false;
    app->is_playing = false;
    tui_begin_command(app);
    tui_end_command(app);
}

static bool covers_anything(const tui_app *app, const char *pattern)
{
    const rtk_browser *browser = app->session.frame_view.browser;
    for (uint32_t i = 0; browser != NULL && i < browser->walk.pairing.table_count; i++) {
        const rtk_table_pair *table = &browser->walk.pairing.tables[i];
        for (uint32_t field = 0; field < table->field_count; field++) {
            if (rtk_pattern_covers(pattern, table->name, table->fields[field].name) ||
                rtk_pattern_reaches_into(pattern, table->side[table->side[RTK_LEFT] == NULL])) {
                return true;
            }
        }
    }
    return browser == NULL || rtk_pattern_covers(pattern, "traces", NULL);
}

static void accept_pattern(tui_app *app, const char *pattern)
{
    if (pattern[0] == '\0') {
        return;
    }
    if (!tui_has_two_sides(app)) {
        tui_notify(app, "With one log nothing is compared; f filters what is listed");
    } else if (!covers_anything(app, pattern)) {
        tui_notify(app, "No table or field matches '%s'", pattern);
    } else if (tui_session_ignore(&app->session, pattern)) {
        tui_notify(app, "Ignoring %s; u takes that back", pattern);
        compare_again(app);
    } else {
        (void)RTK_FAIL_MEMORY(&app->notice);
    }
}

void tui_ignore(tui_app *app, const char *table, const char *field)
{
    char pattern[2 * RTK_MAX_NAME + 2];
    snprintf(pattern, sizeof pattern, "%s%s%s", table, field != NULL ? "." : "",
             field != NULL ? field : "");
    for (size_t i = 0; i < app->session.ignored_count; i++) {
        if (rtk_pattern_covers(app->session.ignored[i], table, field)) {
            tui_notify(app, "%s is ignored already; u takes back the last pattern", pattern);
            return;
        }
    }
    accept_pattern(app, pattern);
}

static void unignore(tui_app *app)
{
    tui_session *session = &app->session;
    if (session->ignored_count == 0) {
        tui_notify(app, "Nothing is ignored");
        return;
    }
    tui_notify(app, "No longer ignoring %s", session->ignored[session->ignored_count - 1]);
    tui_session_unignore(session);
    compare_again(app);
}

void tui_edit(tui_app *app, const rtk_call *call)
{
    const rtk_finding *finding = tui_shown_finding(app);
    const rtk_call *entry = tui_find_source(app, call, &app->edit_file);
    if (entry != NULL) {
        app->edit_line = entry->line;
    } else if (finding == NULL ||
               finding->first.site.stack.depth + finding->chain.root.stack.depth == 0) {
        tui_notify(app, "No line is known%s",
                   app->session.options.bisect == NULL ? "; that takes --left and --right" : "");
    } else {
        tui_notify(app, "No source was found for %s; it takes -g, and perhaps --source-root",
                   call != NULL ? "that call" : "the stack");
    }
}

static void accept_report(tui_app *app, const char *path)
{
    const tui_session *session = &app->session;
    if (path[0] == '\0' || session->finding == NULL) {
        return;
    }
    if (rtk_path_kind_of(path) == RTK_PATH_OTHER) {
        tui_notify(app, "%s is not a plain file", path);
        return;
    }
    if (rtk_path_kind_of(path) == RTK_PATH_FILE && strcmp(path, app->file_to_replace.text) != 0) {
        snprintf(app->file_to_replace.text, sizeof app->file_to_replace.text, "%s", path);
        tui_ask(app, "That file exists; Enter replaces it: ", path, accept_report);
        return;
    }
    rtk_buffer text = {0};
    const char *extension = strrchr(path, '.');
    rtk_buffer *command = tui_begin_command(app);
    const bool is_page = extension != NULL && strcmp(extension, ".html") == 0;
    if (is_page) {
        rtk_put_finding_page(&text, tui_shown_finding(app));
    } else {
        rtk_put_finding_markdown(&text, tui_shown_finding(app), RTK_TEXT_WHOLE);
    }
    rtk_put_string(command, is_page ? " --html " : " --markdown >");
    rtk_put_escaped(command, rtk_span_of(path), RTK_ESCAPE_SHELL);
    tui_end_command(app);
    if (text.failed) {
        (void)RTK_FAIL_MEMORY(&app->notice);
    } else if (rtk_output_write(path, rtk_buffer_span(&text), &app->notice)) {
        tui_notify(app, "Wrote the finding to %s", path);
    }
    rtk_buffer_free(&text);
}

static void ask_for_report(tui_app *app)
{
    if (app->session.finding == NULL) {
        tui_notify(app, "There is no finding to write%s",
                   !tui_has_two_sides(app) ? ": that takes two logs, or --left and --right"
                   : app->session.search_state == TUI_SEARCHING ? " yet"
                                                                : "");
        return;
    }
    char name[TUI_NUMBER_SIZE] = "desync.md";
    for (int i = 2; i < MOST_SUGGESTED_NAMES && rtk_path_kind_of(name) != RTK_PATH_MISSING; i++) {
        snprintf(name, sizeof name, "desync-%d.md", i);
    }
    app->file_to_replace.text[0] = '\0';
    tui_ask(app, "Write the finding to: ", name, accept_report);
}

static void copy(tui_app *app, bool is_of_command)
{
    app->clipboard.size = 0;
    if (is_of_command && app->command.size == 0) {
        tui_begin_command(app);
        tui_end_command(app);
    }
    if (is_of_command) {
        rtk_put_string(&app->clipboard, rtk_buffer_string(&app->command));
    } else if (app->session.finding != NULL) {
        rtk_put_finding_markdown(&app->clipboard, tui_shown_finding(app), RTK_TEXT_WHOLE);
    } else {
        tui_notify(app, "There is no finding to copy");
        return;
    }
    tui_notify(app, "Sent the %s to the terminal's clipboard",
               is_of_command ? "command" : "finding");
}

static void rerun(tui_app *app)
{
    tui_session *session = &app->session;
    if (session->search_state == TUI_SEARCHING) {
        tui_notify(app, "The search is still running; Esc cancels it");
        return;
    }
    const bool is_stopped =
        session->search_state == TUI_FAILED || session->search_state == TUI_CANCELLED;
    if (!is_stopped && session->options.bisect == NULL && app->view != TUI_HISTORY) {
        tui_notify(app, "There is nothing to run: that takes --left and --right");
    }
    if (is_stopped) {
        compare_again(app);
    }
    tui_session_retry(session, app->view == TUI_TIMELINE ? tui_timeline_range(app) : TUI_NO_RANGE);
}

static void cancel(tui_app *app)
{
    char *filter = app->session.focus.listing.filter;
    if (app->view == TUI_HELP) {
        tui_show_view(app, app->view_before_help);
    } else if (app->view == TUI_WHY && app->session.answer != NULL) {
        app->session.answer = NULL;
        app->lists[TUI_WHY] = (tui_list){0};
    } else if (tui_session_cancel(&app->session)) {
        app->is_playing = false;
        tui_notify(app, "Cancelled");
    } else if (app->is_playing) {
        app->is_playing = false;
    } else {
        filter[0] = '\0';
    }
}

static bool change_listing(tui_app *app, tui_request request)
{
    static const char *const notations[] = {"decimal", "hex", "bits"};
    rtk_listing_options *listing = &app->session.focus.listing;
    if (request == TUI_SCOPE) {
        listing->scope = (rtk_listing_scope)((listing->scope + 1) % RTK_SCOPES);
        tui_notify(app, "Listing %s", tui_scope_name(app, listing->scope));
    } else if (request == TUI_NOTATION) {
        listing->notation = (rtk_notation)((listing->notation + 1) % RETICK_COUNT(notations));
        memset(app->columns, 0, sizeof app->columns);
        tui_notify(app, "Values are in %s", notations[listing->notation]);
    } else if (request == TUI_FILTER) {
        tui_ask(app, "Filter: ", listing->filter, accept_filter);
    } else {
        return false;
    }
    return true;
}

bool tui_act(tui_app *app, tui_request request, int step)
{
    switch (request) {
    case TUI_MATCH:
    case TUI_SEARCH:
        if (request == TUI_MATCH && app->query[0] != '\0') {
            search(app, app->query, step > 0);
        } else {
            tui_ask(app, "Search: ", "", accept_search);
        }
        return true;
    case TUI_DIFFERENCE:
        tui_search_listing(app, "", step > 0);
        return true;
    case TUI_IGNORE_PATTERN:
        tui_ask(app, "Ignore TABLE.FIELD: ", "", accept_pattern);
        return true;
    case TUI_UNIGNORE:
        unignore(app);
        return true;
    case TUI_EDIT:
        tui_edit(app, NULL);
        return true;
    case TUI_WRITE:
        ask_for_report(app);
        return true;
    case TUI_COPY:
        copy(app, step > 0);
        return true;
    case TUI_RETRY:
        rerun(app);
        return true;
    case TUI_CANCEL:
        cancel(app);
        return true;
    default:
        return change_listing(app, request);
    }
}
