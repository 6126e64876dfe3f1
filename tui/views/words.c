/* Names and phrases that several views use. */
#include "tui/views/view.h"

#include "diff/log/path.h"

#include <inttypes.h>

const char *tui_view_name(const tui_app *app, tui_view_id view)
{
    return view == TUI_WHY && !tui_has_two_sides(app) ? "Log" : tui_views[view]->name;
}

const char *tui_scope_name(const tui_app *app, rtk_listing_scope scope)
{
    const bool compares = tui_has_two_sides(app);
    if (scope == RTK_SCOPE_ROWS) {
        return compares ? "rows that differ" : "rows that changed";
    }
    return scope == RTK_SCOPE_ALL ? "everything" : compares ? "differences only" : "changes only";
}

const char *tui_side_source(const tui_app *app, int side)
{
    const rtk_tui_options *options = &app->session.options;
    if (options->bisect == NULL) {
        return options->opened_logs[side].name;
    }
    const rtk_launch *launch = options->bisect->sides[side];
    return launch->command != NULL ? launch->command : launch->arguments[0];
}

void tui_put_cell_name(rtk_buffer *out, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    const char *field = cell_ref->field != NULL ? cell_ref->field->name : NULL;
    if (cell_ref->row[side] != RTK_NO_ROW) {
        rtk_put_row_path(out, cell_ref->table->rows[side], cell_ref->row[side], field);
    } else {
        rtk_put_cell_name(out, cell_ref->table->pair->name, NULL, field);
    }
}

bool tui_is_object(const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    const uint32_t row = cell_ref->row[side];
    return cell_ref->table->pair->is_tree && row != RTK_NO_ROW &&
           rtk_tree_read(cell_ref->table->rows[side], row).first < row;
}

static void write_differences(tui_pen *pen, const rtk_inspected_table *table)
{
    const rtk_tally *tally = &table->tally;
    if (tally->cells > 0) {
        tui_print(pen, TUI_BAD, ", %" PRIu64 " differ%s in %" PRIu64 " cell%s", tally->rows,
                  tally->rows == 1 ? "s" : "", tally->cells, rtk_plural(tally->cells));
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        if (table->match.lone[side] > 0) {
            tui_print(pen, TUI_BAD, ", %" PRIu32 " %s only", table->match.lone[side],
                      rtk_side_name(side));
        }
    }
    if (tally->reordered_tables > 0) {
        tui_write(pen, TUI_BAD, ", in another order");
    }
    if (!rtk_tally_differs(tally)) {
        tui_write(pen, TUI_GOOD, ", equal");
    }
}

void tui_write_table_summary(tui_pen *pen, const rtk_inspection *inspection,
                             const rtk_inspected_table *table)
{
    const rtk_table_pair *pair = table->pair;
    const uint32_t *counts = table->row_count;
    bool is_counted[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        is_counted[side] =
            pair->side[side] != NULL && (table->is_known[side] || inspection->has_checksum[side]);
    }
    const uint32_t count = counts[is_counted[RTK_LEFT] ? RTK_LEFT : RTK_RIGHT];
    if (is_counted[RTK_LEFT] && is_counted[RTK_RIGHT] && counts[RTK_LEFT] != counts[RTK_RIGHT]) {
        tui_print(pen, TUI_BAD, "%" PRIu32 " and %" PRIu32 " rows", counts[RTK_LEFT],
                  counts[RTK_RIGHT]);
    } else if (is_counted[RTK_LEFT] || is_counted[RTK_RIGHT]) {
        tui_print(pen, TUI_PLAIN, "%" PRIu32 " row%s", count, rtk_plural(count));
    } else {
        tui_write(pen, TUI_DIM, "not recorded in this frame");
    }
    if (table->is_compared) {
        write_differences(pen, table);
    } else if (pair->role == RTK_ROLE_IGNORED) {
        tui_write(pen, TUI_WARNING, ", ignored");
    } else if (pair->role == RTK_ROLE_ONE_SIDED) {
        tui_print(pen, TUI_WARNING, ", a table of the %s only",
                  rtk_side_name(pair->side[RTK_LEFT] != NULL ? RTK_LEFT : RTK_RIGHT));
    } else if (table->tally.fields > 0) {
        tui_print(pen, TUI_BAD, ", %" PRIu32 " field%s by the checksums", table->tally.fields,
                  table->tally.fields == 1 ? " differs" : "s differ");
    }
}
