/* Guesses a table's position fields, and bins its rows. */
#include "tui/model/scatter.h"

#include <ctype.h>
#include <math.h>

enum { MOST_CANDIDATES = 64 };

bool rtk_field_is_plottable(const rtk_field_pair *field)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        if (field->side[side] == NULL || rtk_type_is_text(field->side[side]->type)) {
            return false;
        }
    }
    return strcmp(field->name, RTK_LINE_FIELD) != 0;
}

bool rtk_table_is_plottable(const rtk_table_pair *table)
{
    for (uint32_t i = 0; !table->is_input && i < table->field_count; i++) {
        if (rtk_field_is_plottable(&table->fields[i])) {
            return true;
        }
    }
    return false;
}

static const rtk_field_pair *find_axis(const rtk_table_pair *table, const char *name)
{
    for (uint32_t i = 0; i < table->field_count; i++) {
        if (strcmp(table->fields[i].name, name) == 0 && rtk_field_is_plottable(&table->fields[i])) {
            return &table->fields[i];
        }
    }
    return NULL;
}

/* How much a name looks like the first half of a position, and the other half's; zero if not. */
static int rate_name(const char *name, char partner[RTK_MAX_NAME + 1])
{
    static const char *const pairs[][2] = {
        {"q", "r"}, {"col", "row"}, {"column", "row"}, {"lon", "lat"}, {"longitude", "latitude"}};
    static const char *const places[] = {"pos", "Pos", "loc", "Loc", "cent", "coord", "origin"};
    const size_t size = strlen(name);
    const char *dot = strrchr(name, '.');
    const size_t stem = dot != NULL ? (size_t)(dot - name) + 1 : 0;
    memcpy(partner, name, size + 1);
    for (size_t i = 0; i < RETICK_COUNT(pairs); i++) {
        if (strcmp(name + stem, pairs[i][0]) == 0 && size < RTK_MAX_NAME) {
            memcpy(partner + stem, pairs[i][1], strlen(pairs[i][1]) + 1);
            return 2;
        }
    }
    if (size > 3 && strcmp(name + size - 3, "[0]") == 0) {
        partner[size - 2] = '1';
    } else if (size > 0 && tolower((unsigned char)name[size - 1]) == 'x') {
        partner[size - 1]++;
    } else if (tolower((unsigned char)name[0]) == 'x') {
        partner[0]++;
    } else {
        return 0;
    }
    bool is_place = size == 1 || (name[0] == 'p' && size <= strlen("p[0]"));
    for (size_t i = 0; i < RETICK_COUNT(places); i++) {
        is_place |= strstr(name, places[i]) != NULL;
    }
    return is_place ? 3 : 1;
}

/* Returns how sure it is; with zero, the axes are the first numbers that are no key. */
static int guess_axes(const rtk_table_pair *table, const rtk_field_pair *axes[RTK_AXES])
{
    int best = 0;
    int tried = 0;
    int plain = 0;
    for (uint32_t i = 0; i < table->field_count && tried < MOST_CANDIDATES; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (!rtk_field_is_plottable(field)) {
            continue;
        }
        if (best == 0 && plain < RTK_AXES) {
            axes[0] = axes[1] != NULL ? axes[1] : field;
            axes[1] = field;
            plain += (field->side[RTK_LEFT]->flags & RETICK_KEY) == 0;
        }
        char name[RTK_MAX_NAME + 1];
        const int rating = rate_name(field->name, name);
        const rtk_field_pair *partner = rating > best ? find_axis(table, name) : NULL;
        tried += rating > best;
        if (partner != NULL) {
            best = rating;
            axes[0] = field;
            axes[1] = partner;
        }
    }
    return best;
}

static void choose(rtk_scatter *scatter, const rtk_inspection *inspection,
                   const rtk_scatter_options *options, const rtk_selection *selection)
{
    enum {
        HAS_POSITION = RTK_MAX_ROWS * 2,
        IS_SELECTED = HAS_POSITION * 2,
        CHOSEN = IS_SELECTED * 2
    };
    int64_t best = -1;
    for (uint32_t i = 0; i < inspection->table_count; i++) {
        const rtk_inspected_table *table = &inspection->tables[i];
        if (!rtk_table_is_plottable(table->pair)) {
            continue;
        }
        const rtk_field_pair *axes[RTK_AXES] = {NULL, NULL};
        const bool has_position = guess_axes(table->pair, axes) > 0;
        int64_t rating = table->row_count[RTK_LEFT];
        rating += has_position && rating > 0 ? HAS_POSITION : 0;
        rating +=
            has_position && strcmp(table->pair->name, selection->table) == 0 ? IS_SELECTED : 0;
        rating += strcmp(table->pair->name, options->table) == 0 ? CHOSEN : 0;
        if (rating > best) {
            best = rating;
            scatter->table = table;
            for (int axis = 0; axis < RTK_AXES; axis++) {
                const rtk_field_pair *named = find_axis(table->pair, options->fields[axis]);
                scatter->fields[axis] = named != NULL ? named : axes[axis];
            }
        }
    }
}

static double coordinate(const rtk_scatter *scatter, int axis, int side, uint32_t row)
{
    const rtk_field *field = scatter->fields[axis]->side[side];
    return rtk_number_value(field, rtk_rows_bits(scatter->table->rows[side], row, field));
}

/* The row's cell or -1, and in `dot` its part of the cell. */
static int32_t place(const rtk_scatter *scatter, int side, uint32_t row, int32_t *dot)
{
    const int32_t counts[RTK_AXES] = {scatter->width * RTK_SCATTER_DOTS_ACROSS,
                                      scatter->height * RTK_SCATTER_DOTS_DOWN};
    int32_t at[RTK_AXES];
    for (int axis = 0; axis < RTK_AXES; axis++) {
        const double value = coordinate(scatter, axis, side, row);
        const rtk_extent *shown = &scatter->shown[axis];
        if (!(value >= shown->low && value <= shown->high)) {
            return -1;
        }
        at[axis] = rtk_extent_place(shown, value, counts[axis]);
    }
    const int32_t down = counts[1] - 1 - at[1];
    *dot = down % RTK_SCATTER_DOTS_DOWN * RTK_SCATTER_DOTS_ACROSS + at[0] % RTK_SCATTER_DOTS_ACROSS;
    return down / RTK_SCATTER_DOTS_DOWN * scatter->width + at[0] / RTK_SCATTER_DOTS_ACROSS;
}

int32_t rtk_scatter_find(const rtk_scatter *scatter, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    int32_t dot = 0;
    return cell_ref->table != NULL && cell_ref->table == scatter->table &&
                   cell_ref->row[side] != RTK_NO_ROW
               ? place(scatter, side, cell_ref->row[side], &dot)
               : -1;
}

static void measure(rtk_scatter *scatter, int axis, int32_t zoom, const rtk_cell_ref *centre,
                    const rtk_scatter *earlier)
{
    rtk_extent *whole = &scatter->whole[axis];
    if (earlier != NULL && earlier->table != NULL &&
        strcmp(earlier->table->pair->name, scatter->table->pair->name) == 0 &&
        strcmp(earlier->fields[axis]->name, scatter->fields[axis]->name) == 0) {
        *whole = earlier->whole[axis];
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        for (uint32_t row = 0; row < scatter->table->rows[side]->count; row++) {
            rtk_extent_include(whole, coordinate(scatter, axis, side, row));
        }
    }
    scatter->shown[axis] = *whole;
    if (zoom > 0) {
        const rtk_side side = rtk_cell_ref_side(centre);
        const bool has_centre = centre->table == scatter->table && centre->row[side] != RTK_NO_ROW;
        double middle = has_centre ? coordinate(scatter, axis, side, centre->row[side]) : NAN;
        middle = isfinite(middle) ? middle : whole->low / 2 + whole->high / 2;
        const double radius = ldexp(whole->high / 2 - whole->low / 2, -zoom);
        scatter->shown[axis] = (rtk_extent){whole->is_set, middle - radius, middle + radius};
    }
}

static void add_row(rtk_scatter *scatter, rtk_side side, uint32_t row)
{
    const rtk_cell_ref cell_ref = rtk_cell_ref_at(scatter->table, side, row, NULL);
    int32_t dot = 0;
    const int32_t index =
        rtk_cell_ref_side(&cell_ref) == side ? place(scatter, side, row, &dot) : -1;
    if (index < 0) {
        return;
    }
    rtk_scatter_cell *cell = &scatter->cells[index];
    const bool is_one_sided = rtk_cell_ref_is_one_sided(&cell_ref);
    const bool differs = rtk_cell_ref_differs(&cell_ref);
    if (cell->rows == 0 || ((is_one_sided || differs) && cell->diverged == 0)) {
        cell->row = row;
        cell->side = (uint8_t)side;
    }
    cell->rows++;
    cell->diverged += differs;
    cell->one_sided |= (uint8_t)(is_one_sided ? 1 << side : 0);
    cell->dots |= (uint8_t)(1 << dot);
}

bool rtk_scatter_init(rtk_scatter *scatter, const rtk_inspection *inspection,
                      const rtk_scatter_options *options, const rtk_selection *selection,
                      const rtk_scatter *earlier, rtk_error *error)
{
    *scatter = (rtk_scatter){.width = options->width, .height = options->height};
    if (options->width <= 0 || options->height <= 0) {
        return true;
    }
    scatter->cells = rtk_allocate(NULL, (size_t)options->width * (size_t)options->height *
                                            sizeof *scatter->cells);
    if (scatter->cells == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    choose(scatter, inspection, options, selection);
    if (scatter->table == NULL) {
        return true;
    }
    const rtk_cell_ref centre = rtk_selection_find(selection, inspection);
    for (int axis = 0; axis < RTK_AXES; axis++) {
        measure(scatter, axis, options->zoom, &centre, earlier);
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        for (uint32_t row = 0; row < scatter->table->rows[side]->count; row++) {
            add_row(scatter, side, row);
        }
    }
    return true;
}

void rtk_scatter_free(rtk_scatter *scatter)
{
    rtk_release(NULL, scatter->cells);
    *scatter = (rtk_scatter){0};
}
