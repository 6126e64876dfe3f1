/* The cursor in the listing of state, which History and Map move too. It and the session's
 * selection follow each other, so that the same cell stays in view from frame to frame. */
#include "tui/actions.h"
#include "tui/views/view.h"

#include <stdio.h>

static bool is_cell(const rtk_listing *listing, size_t line)
{
    return line < listing->count && listing->items[line].kind == RTK_ITEM_CELL;
}

static size_t heading_of(const rtk_listing *listing, uint32_t table)
{
    const rtk_cell_ref cell_ref =
        rtk_cell_ref_at(&listing->inspection->tables[table], RTK_LEFT, RTK_NO_ROW, NULL);
    return rtk_listing_seek(listing, &cell_ref);
}

void tui_state_follow(tui_app *app)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_listing *listing = &frame_view->state;
    tui_list *list = &app->lists[TUI_STATE];
    /* A frame view that was begun before the user's last move would take the cursor back. */
    const rtk_selection *wanted = &app->session.focus.selection;
    if (listing->count == 0 || !rtk_selection_equal(&frame_view->focus.selection, wanted)) {
        list->cursor = list->cursor < listing->count ? list->cursor : 0;
        return;
    }
    const size_t before = list->cursor;
    if (app->heading != TUI_NO_TABLE &&
        (uint32_t)app->heading < frame_view->inspection->table_count) {
        list->cursor = heading_of(listing, (uint32_t)app->heading);
    } else if (frame_view->cell_ref.table != NULL &&
               frame_view->cell_ref.row[rtk_cell_ref_side(&frame_view->cell_ref)] != RTK_NO_ROW) {
        const size_t table = (size_t)(frame_view->cell_ref.table - frame_view->inspection->tables);
        list->cursor = rtk_listing_seek(listing, &frame_view->cell_ref);
        const bool is_in_table =
            list->cursor < listing->count && listing->items[list->cursor].table == table;
        list->cursor -= !is_in_table && list->cursor > 0;
    } else {
        list->cursor = listing->first_difference;
    }
    list->cursor = list->cursor < listing->count ? list->cursor : listing->count - 1;
    /* The line keeps its place on the screen as others come and go. */
    const size_t offset = before > list->top ? before - list->top : 0;
    list->top = before > 0 && list->cursor > offset ? list->cursor - offset : 0;
}

void tui_state_select(tui_app *app)
{
    const rtk_listing *listing = &app->session.frame_view.state;
    const size_t line = app->lists[TUI_STATE].cursor;
    if (is_cell(listing, line)) {
        const rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, line);
        tui_session_select(&app->session, &cell_ref);
        app->heading = TUI_NO_TABLE;
    } else if (line < listing->count && listing->items[line].kind == RTK_ITEM_TABLE) {
        app->heading = listing->items[line].table;
    }
}

/* The line of a row that has the selection's field, or else the nearest of that row. */
static size_t line_in_row(const tui_app *app, size_t line)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_listing *listing = &frame_view->state;
    rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, line);
    cell_ref.field =
        cell_ref.table == frame_view->cell_ref.table ? frame_view->cell_ref.field : NULL;
    const size_t found = rtk_listing_seek(listing, &cell_ref);
    const bool is_same_row = is_cell(listing, found) &&
                             listing->items[found].row == listing->items[line].row &&
                             listing->items[found].table == listing->items[line].table;
    return is_same_row ? found : line;
}

void tui_state_step(tui_app *app, int step, bool by_row)
{
    const rtk_listing *listing = &app->session.frame_view.state;
    tui_list *list = &app->lists[TUI_STATE];
    if (list->cursor >= listing->count) {
        return;
    }
    const rtk_listing_item *start = &listing->items[list->cursor];
    /* Going back, the line wraps past zero, which ends the search. */
    for (size_t line = list->cursor + (size_t)step; line < listing->count; line += (size_t)step) {
        const rtk_listing_item *item = &listing->items[line];
        if (item->kind == RTK_ITEM_CELL &&
            (!by_row || item->row != start->row || item->side != start->side ||
             item->table != start->table)) {
            list->cursor = by_row ? line_in_row(app, line) : line;
            tui_state_select(app);
            return;
        }
    }
    tui_notify(app, "No %s %s is listed, of %s; d changes that", step > 0 ? "later" : "earlier",
               by_row ? "row" : "field", tui_scope_name(app, app->session.focus.listing.scope));
}

void tui_state_go_to_table(tui_app *app, uint32_t table)
{
    tui_list *list = &app->lists[TUI_STATE];
    list->cursor = list->top = heading_of(&app->session.frame_view.state, table);
    tui_state_select(app);
}

static void step_table(tui_app *app, uint32_t table, int step)
{
    const rtk_inspection *inspection = app->session.frame_view.inspection;
    const uint32_t count = inspection->table_count;
    do {
        table = (table + (step > 0 ? 1 : count - 1)) % count;
    } while (inspection->tables[table].pair->is_input);
    tui_state_go_to_table(app, table);
}

bool tui_state_act(tui_app *app, tui_request request, int step)
{
    const rtk_listing *listing = &app->session.frame_view.state;
    tui_list *list = &app->lists[TUI_STATE];
    if (tui_list_move(list, listing->count, request, step)) {
        tui_state_select(app);
        return true;
    }
    if (list->cursor >= listing->count) {
        return false;
    }
    const rtk_listing_item *item = &listing->items[list->cursor];
    const rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, list->cursor);
    if (request == TUI_OPEN && item->kind == RTK_ITEM_TABLE) {
        app->session.focus.listing.folded[item->table / 8] ^= (uint8_t)(1 << item->table % 8);
        app->heading = item->table;
    } else if (request == TUI_OPEN && item->depth > 0 && tui_is_object(&cell_ref)) {
        tui_state_select(app);
        rtk_listing_toggle(&app->session.focus.listing, &cell_ref);
    } else if (request == TUI_OPEN) {
        tui_show_view(app, TUI_HISTORY);
    } else if (request == TUI_TABLE) {
        step_table(app, item->table, step);
    } else if (request == TUI_IGNORE && item->kind == RTK_ITEM_CELL &&
               cell_ref.table->pair->is_tree) {
        tui_ignore(app, app->session.focus.selection.key, NULL);
    } else if (request == TUI_IGNORE) {
        tui_ignore(app, cell_ref.table->pair->name,
                   cell_ref.field != NULL ? cell_ref.field->name : NULL);
    } else {
        return false;
    }
    return true;
}

void tui_search_listing(tui_app *app, const char *query, bool forward)
{
    const bool in_events = app->view == TUI_EVENTS;
    tui_find_request search = {.in_events = in_events,
                               .forward = forward,
                               .line = app->lists[in_events ? TUI_EVENTS : TUI_STATE].cursor};
    snprintf(search.query, sizeof search.query, "%s", query);
    app->is_playing = false;
    tui_session_search(&app->session, &search);
}

void tui_take_match(tui_app *app)
{
    const tui_find_request *search = &app->session.search;
    const rtk_listing_options *options = &app->session.focus.listing;
    tui_list *list = &app->lists[search->in_events ? TUI_EVENTS : TUI_STATE];
    if (!search->is_found && search->query[0] == '\0') {
        tui_notify(app, "No line differs");
    } else if (!search->is_found) {
        const bool lists_all =
            search->in_events || (options->scope == RTK_SCOPE_ALL && options->filter[0] == '\0');
        tui_notify(app, "No line matches '%s'%s", search->query,
                   lists_all ? "" : " among those listed; d lists more");
    } else {
        if (search->forward ? search->line <= list->cursor : search->line >= list->cursor) {
            tui_notify(app, "The search went round the %s", search->forward ? "end" : "start");
        }
        list->cursor = search->line;
        if (!search->in_events) {
            tui_state_select(app);
        }
        if (app->view == TUI_TIMELINE) {
            tui_show_view(app, TUI_STATE);
        }
    }
}

void tui_state_reveal(tui_app *app)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    rtk_listing_options *options = &app->session.focus.listing;
    tui_show_view(app, TUI_STATE);
    if (frame_view->cell_ref.field == NULL) {
        return;
    }
    const size_t line = rtk_listing_seek(&frame_view->state, &frame_view->cell_ref);
    const rtk_cell_ref listed = is_cell(&frame_view->state, line)
                                    ? rtk_listing_cell_ref(&frame_view->state, line)
                                    : (rtk_cell_ref){0};
    if (listed.field != frame_view->cell_ref.field ||
        memcmp(listed.row, frame_view->cell_ref.row, sizeof listed.row) != 0) {
        *options = (rtk_listing_options){.scope = RTK_SCOPE_ALL, .notation = options->notation};
    }
    app->heading = TUI_NO_TABLE;
    tui_state_follow(app);
}
