/* Follows one cell through the dumps of a run. */
#include "tui/model/series.h"

#include "diff/log/path.h"

#include <math.h>

void rtk_extent_include(rtk_extent *extent, double value)
{
    if (isfinite(value)) {
        extent->low = extent->is_set && extent->low < value ? extent->low : value;
        extent->high = extent->is_set && extent->high > value ? extent->high : value;
        extent->is_set = true;
    }
}

int32_t rtk_extent_place(const rtk_extent *extent, double value, int32_t count)
{
    /* Halved, so that the width of the widest extent is still finite. */
    const double width = extent->high / 2 - extent->low / 2;
    if (!(width > 0)) {
        return count / 2;
    }
    const double place = (value / 2 - extent->low / 2) / width * count;
    return (int32_t)fmin(fmax(place, 0), count - 1);
}

static void include_bin(rtk_series_bin *sum, const rtk_series_bin *part)
{
    for (int curve = 0; curve < RTK_SERIES_CURVES; curve++) {
        if (part->curves[curve].is_set) {
            rtk_extent_include(&sum->curves[curve], part->curves[curve].low);
            rtk_extent_include(&sum->curves[curve], part->curves[curve].high);
        }
    }
    sum->is_compared |= part->is_compared;
    sum->differs |= part->differs;
}

void rtk_series_init(rtk_series *series, const rtk_selection *selection, int64_t from, int64_t to)
{
    memset(series, 0, sizeof *series);
    series->selection = *selection;
    series->from = from;
    series->to = to;
    series->bin_frames = (to - from) / RTK_SERIES_BINS + 1;
    series->first_difference = RTK_NO_FRAME;
}

static rtk_series_bin measure(rtk_selection *selection, const rtk_table_pair *table,
                              const rtk_field_pair *field, const rtk_state *const states[RTK_SIDES])
{
    rtk_series_bin bin = {0};
    const rtk_rows *rows[RTK_SIDES] = {NULL, NULL};
    uint32_t row[RTK_SIDES] = {RTK_NO_ROW, RTK_NO_ROW};
    uint64_t bits[RTK_SIDES] = {0, 0};
    double values[RTK_SIDES] = {0, 0};
    const rtk_field *types[RTK_SIDES] = {NULL, NULL};
    bool has_text = false;
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_field *own = field->side[side];
        if (states[side] == NULL || own == NULL) {
            continue;
        }
        rows[side] = rtk_pair_rows(table, side, &states[side]->tables);
        row[side] = rtk_selection_row(selection, rows[side]);
        if (row[side] == RTK_NO_ROW) {
            continue;
        }
        selection->row = row[side];
        has_text |= rtk_type_is_text(own->type);
        const rtk_number_cell number = rtk_number_cell_at(rows[side], row[side], own);
        types[side] = number.field;
        bits[side] = number.bits;
        values[side] = rtk_type_is_text(own->type)
                           ? (double)rtk_rows_text(rows[side], row[side], own).size
                           : rtk_number_value(number.field, bits[side]);
        rtk_extent_include(&bin.curves[side], values[side]);
    }
    const int present = (row[RTK_LEFT] != RTK_NO_ROW) + (row[RTK_RIGHT] != RTK_NO_ROW);
    bin.is_compared = rows[RTK_LEFT] != NULL && rows[RTK_RIGHT] != NULL && present > 0;
    bin.differs = bin.is_compared;
    if (present == RTK_SIDES) {
        bin.differs =
            !rtk_cell_equal(field, rows[RTK_LEFT], row[RTK_LEFT], rows[RTK_RIGHT], row[RTK_RIGHT]);
        rtk_extent_include(&bin.curves[RTK_SERIES_GAP],
                           has_text ? values[RTK_RIGHT] - values[RTK_LEFT]
                                    : rtk_number_gap(types[RTK_LEFT], bits[RTK_LEFT],
                                                     types[RTK_RIGHT], bits[RTK_RIGHT]));
    }
    return bin;
}

static bool follow(rtk_series *series, rtk_browser *browser, int64_t from, int64_t to,
                   rtk_error *error)
{
    rtk_selection selection = series->selection;
    const rtk_table_pair *table = rtk_pairing_find(&browser->walk.pairing, selection.table);
    const rtk_field_pair *field = NULL;
    for (uint32_t i = 0; table != NULL && i < table->field_count; i++) {
        field = strcmp(table->fields[i].name, selection.field) == 0 ? &table->fields[i] : field;
    }
    rtk_walk_seek(&browser->walk, from);
    while (field != NULL) {
        rtk_step step;
        const rtk_found found = rtk_walk_next(&browser->walk, &step, error);
        if (found != RTK_FOUND || step.number > to) {
            return found != RTK_FAILED;
        }
        const rtk_state *states[RTK_SIDES];
        if (!rtk_progress_step(&browser->walk.options.progress, "reading the history",
                               (uint64_t)(step.number - from), (uint64_t)(to - from + 1), error) ||
            !rtk_browser_dumps(browser, &step, states, error)) {
            return false;
        }
        const rtk_series_bin bin = measure(&selection, table, field, states);
        include_bin(&series->bins[(step.number - series->from) / series->bin_frames], &bin);
        include_bin(&series->whole, &bin);
        if (bin.differs &&
            (series->first_difference == RTK_NO_FRAME || step.number < series->first_difference)) {
            series->first_difference = step.number;
        }
    }
    return true;
}

bool rtk_series_read(rtk_series *series, const rtk_browsed_logs *logs,
                     const rtk_compare_options *options, rtk_error *error)
{
    const int64_t from = logs->from > series->from ? logs->from : series->from;
    const int64_t to = logs->to < series->to ? logs->to : series->to;
    if (from > to) {
        return true;
    }
    rtk_browser *browser = rtk_browser_open(logs, options, error);
    const bool ok = browser != NULL && follow(series, browser, from, to, error);
    series->is_partial |= !ok;
    rtk_browser_close(browser);
    return ok;
}

rtk_series_bin rtk_series_sum(const rtk_series *series, int64_t from, int64_t to)
{
    rtk_series_bin sum = {0};
    from = from > series->from ? from : series->from;
    to = to < series->to ? to : series->to;
    for (int64_t bin = (from - series->from) / series->bin_frames;
         from <= to && bin <= (to - series->from) / series->bin_frames; bin++) {
        include_bin(&sum, &series->bins[bin]);
    }
    return sum;
}
