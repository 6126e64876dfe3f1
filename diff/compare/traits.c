/* Goes through every differing row of the first bad frame, and counts what it shows. */
#include "diff/compare/traits.h"

#include "diff/log/path.h"
#include "support/text/escape.h"

#include <float.h>
#include <math.h>

enum {
    F32_DRIFT_ULPS = 16,
    F64_DRIFT_ULPS = 65536, /* a solver iterates, so one rounding grows within the frame */
    ROUNDING_ULPS = 4,      /* what two sums of the same change can differ by */
    MOST_SWAP_FIELDS = 64
};

/* One table of the bad frame. `history` pairs the left's rows with those of the frame before. */
typedef struct table_view {
    const rtk_bad_frame *bad_frame;
    const rtk_table_pair *table;
    const rtk_rows *rows[RTK_SIDES];
    const rtk_rows *before; /* on the right, or null if it is not known */
    rtk_match match;
    rtk_match history;
} table_view;

/* A number that differs. */
typedef struct number_pair {
    const rtk_field *field;
    uint64_t bits[RTK_SIDES];
    uint64_t before;
} number_pair;

static double epsilon_of(retick_type type)
{
    return type == RETICK_F32 ? FLT_EPSILON : DBL_EPSILON;
}

bool rtk_same_change(const rtk_field *field, uint64_t one_before, uint64_t one,
                     uint64_t other_before, uint64_t other)
{
    if (!rtk_type_is_float(field->type)) {
        const uint64_t gap = (one - one_before) - (other - other_before);
        return rtk_type_is_wide(field->type) ? gap == 0 : (uint32_t)gap == 0;
    }
    const double values[] = {rtk_number_value(field, one_before), rtk_number_value(field, one),
                             rtk_number_value(field, other_before), rtk_number_value(field, other)};
    double largest = 0;
    for (size_t i = 0; i < RETICK_COUNT(values); i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    const double gap = fabs((values[1] - values[0]) - (values[3] - values[2]));
    return isfinite(largest) && gap <= largest * epsilon_of(field->type) * ROUNDING_ULPS;
}

static uint64_t f32_bits(double value)
{
    const float narrow = fabs(value) <= FLT_MAX ? (float)value : NAN;
    uint32_t bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

static void count_float_drift(rtk_traits *traits, const number_pair *number, bool has_before,
                              bool from_text)
{
    const double left = rtk_number_value(number->field, number->bits[RTK_LEFT]);
    const double right = rtk_number_value(number->field, number->bits[RTK_RIGHT]);
    retick_type type = number->field->type;
    uint64_t ulps = rtk_ulps_apart(type, number->bits[RTK_LEFT], number->bits[RTK_RIGHT]);
    if (from_text && type == RETICK_F64 && ulps > F64_DRIFT_ULPS) {
        /* Text does not say that it printed 32-bit floats. */
        type = RETICK_F32;
        ulps = rtk_ulps_apart(type, f32_bits(left), f32_bits(right));
        ulps = ulps > 0 ? ulps : 1;
    }
    traits->signed_zeros += left == 0 && right == 0;
    if (ulps <= (type == RETICK_F32 ? F32_DRIFT_ULPS : F64_DRIFT_ULPS)) {
        traits->drifted++;
        traits->most_ulps = ulps > traits->most_ulps ? ulps : traits->most_ulps;
        return;
    }
    const double scale = has_before ? fabs(rtk_number_value(number->field, number->before)) : 0;
    if (isfinite(scale) && fabs(left - right) <= scale * epsilon_of(type) * ROUNDING_ULPS) {
        traits->drifted++;
        traits->drift_cancels = true;
    }
}

static bool values_exchanged(const number_pair *one, const number_pair *other)
{
    return one->bits[RTK_LEFT] == other->bits[RTK_RIGHT] &&
           one->bits[RTK_RIGHT] == other->bits[RTK_LEFT];
}

/* A new row's changes are offsets from what cannot be seen; exchanged, they differ oppositely. */
static bool changes_exchanged(const number_pair *one, const number_pair *other, bool is_new)
{
    const rtk_field *field = one->field;
    if (is_new) {
        return rtk_same_change(field, one->bits[RTK_RIGHT], one->bits[RTK_LEFT],
                               other->bits[RTK_LEFT], other->bits[RTK_RIGHT]);
    }
    return rtk_same_change(field, one->before, one->bits[RTK_LEFT], other->before,
                           other->bits[RTK_RIGHT]) &&
           rtk_same_change(field, one->before, one->bits[RTK_RIGHT], other->before,
                           other->bits[RTK_LEFT]);
}

static bool differs_clearly(const number_pair *number)
{
    return !rtk_same_change(number->field, number->bits[RTK_LEFT], number->bits[RTK_LEFT],
                            number->bits[RTK_LEFT], number->bits[RTK_RIGHT]);
}

static rtk_named_cell name_place(const table_view *view, uint32_t row, const char *field)
{
    rtk_finding *finding = view->bad_frame->finding;
    rtk_buffer key = {0};
    rtk_put_key(&key, view->rows[RTK_LEFT], row);
    const rtk_named_cell place = {rtk_finding_copy(finding, view->table->name),
                                  rtk_finding_copy(finding, rtk_buffer_string(&key)),
                                  rtk_finding_copy(finding, field)};
    finding->out_of_memory |= key.failed;
    rtk_buffer_free(&key);
    return place;
}

static void look_for_swap(rtk_traits *traits, const table_view *view, uint32_t row,
                          const number_pair *cells, size_t count, bool is_new)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            const number_pair *one = &cells[i];
            const number_pair *other = &cells[j];
            const bool alike =
                one->field->type == other->field->type ||
                (rtk_type_is_integer(one->field->type) && rtk_type_is_integer(other->field->type));
            const bool by_value = alike && values_exchanged(one, other);
            if (!by_value && !(alike && view->before != NULL && differs_clearly(one) &&
                               differs_clearly(other) && changes_exchanged(one, other, is_new))) {
                continue;
            }
            if (traits->swapped_rows++ == 0) {
                traits->swapped = name_place(view, row, one->field->name);
                traits->swapped_with =
                    rtk_finding_copy(view->bad_frame->finding, other->field->name);
                traits->swapped_changes = !by_value;
            }
            return;
        }
    }
}

static bool is_generator(const rtk_field_pair *field)
{
    return field->role == RTK_ROLE_COMPARED &&
           ((field->side[RTK_LEFT]->flags | field->side[RTK_RIGHT]->flags) & RETICK_RNG) != 0;
}

static void examine_row(rtk_traits *traits, const table_view *view, uint32_t row, bool is_permuted)
{
    const uint32_t partner = view->match.partner[RTK_LEFT][row];
    const uint32_t earlier =
        view->before != NULL ? view->history.partner[RTK_LEFT][row] : RTK_NO_ROW;
    const bool is_new = view->before != NULL && earlier == RTK_NO_ROW;
    number_pair cells[MOST_SWAP_FIELDS];
    size_t count = 0;
    for (uint32_t i = 0; i < view->table->field_count; i++) {
        const rtk_field_pair *field = &view->table->fields[i];
        if (field->role != RTK_ROLE_COMPARED ||
            rtk_cell_equal(field, view->rows[RTK_LEFT], row, view->rows[RTK_RIGHT], partner)) {
            continue;
        }
        if (is_generator(field) && !is_new && !is_permuted && traits->generator.table == NULL) {
            traits->generator = name_place(view, row, field->name);
        }
        const rtk_field *right = field->side[RTK_RIGHT];
        if (!rtk_same_encoding(field) || rtk_type_is_text(right->type)) {
            continue;
        }
        const rtk_number_cell ours =
            rtk_number_cell_at(view->rows[RTK_LEFT], row, field->side[RTK_LEFT]);
        const rtk_number_cell theirs = rtk_number_cell_at(view->rows[RTK_RIGHT], partner, right);
        const number_pair number = {
            theirs.field,
            {ours.bits, theirs.bits},
            earlier != RTK_NO_ROW ? rtk_number_cell_at(view->before, earlier, right).bits : 0};
        if (rtk_type_is_float(theirs.field->type) && ours.field->type == theirs.field->type) {
            count_float_drift(traits, &number, earlier != RTK_NO_ROW,
                              view->bad_frame->walk->options.from_text);
        }
        if (count < MOST_SWAP_FIELDS) {
            cells[count++] = number;
        }
    }
    traits->new_rows += is_new;
    look_for_swap(traits, view, row, cells, count, is_new);
}

/* Whether the sides hold the same rows, order and keys aside. */
static bool is_permutation(const table_view *view)
{
    const rtk_table_pair *table = view->table;
    if (table->is_tree) {
        return view->match.only_permuted;
    }
    bool has_values = false;
    for (uint32_t i = 0; i < table->field_count; i++) {
        has_values |= table->fields[i].role == RTK_ROLE_COMPARED &&
                      (table->fields[i].side[RTK_LEFT]->flags & RETICK_KEY) == 0;
    }
    const uint32_t count = view->rows[RTK_LEFT]->count;
    if (count != view->rows[RTK_RIGHT]->count || (!has_values && view->match.lone[RTK_LEFT] > 0)) {
        return false;
    }
    uint64_t balance = 0;
    for (uint32_t row = 0; row < count; row++) {
        balance += rtk_row_hash(table, RTK_LEFT, view->rows[RTK_LEFT], row, false);
        balance -= rtk_row_hash(table, RTK_RIGHT, view->rows[RTK_RIGHT], row, false);
    }
    return balance == 0;
}

static bool examine_table(rtk_traits *traits, table_view *view, rtk_error *error)
{
    const rtk_rows *left = view->rows[RTK_LEFT];
    if (!rtk_match_rows(&view->match, view->table, left, view->rows[RTK_RIGHT], error)) {
        return false;
    }
    bool *row_differs = rtk_allocate(NULL, left->count * sizeof *row_differs);
    if (row_differs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_tally own = {0};
    rtk_tally_table(&own, view->table, left, view->rows[RTK_RIGHT], &view->match, row_differs);
    bool ok = true;
    if (rtk_tally_differs(&own)) {
        const bool is_permuted = (own.cells == 0 && own.lone_rows == 0) || is_permutation(view);
        traits->all_permuted &= is_permuted;
        if (is_permuted && traits->permuted == NULL) {
            traits->permuted = rtk_finding_copy(view->bad_frame->finding, view->table->name);
        }
        ok = view->before == NULL ||
             rtk_match_rows(&view->history, view->table, left, view->before, error);
        for (uint32_t row = 0; ok && row < left->count; row++) {
            if (row_differs[row]) {
                examine_row(traits, view, row, is_permuted);
            }
        }
    }
    traits->tally.cells += own.cells;
    traits->tally.rows += own.rows;
    traits->tally.lone_rows += own.lone_rows;
    traits->tally.reordered_tables += own.reordered_tables;
    rtk_release(NULL, row_differs);
    return ok;
}

bool rtk_traits_gather(rtk_traits *traits, const rtk_bad_frame *bad_frame, rtk_error *error)
{
    *traits = (rtk_traits){.all_permuted = true};
    table_view view = {.bad_frame = bad_frame};
    bool ok = true;
    for (uint32_t i = 0; ok && i < bad_frame->pairing->table_count; i++) {
        const rtk_table_pair *table = &bad_frame->pairing->tables[i];
        if (table->role != RTK_ROLE_COMPARED || table->is_input) {
            continue;
        }
        view.table = table;
        view.rows[RTK_LEFT] = rtk_pair_rows(table, RTK_LEFT, &bad_frame->now[RTK_LEFT].tables);
        view.rows[RTK_RIGHT] = rtk_pair_rows(table, RTK_RIGHT, &bad_frame->now[RTK_RIGHT].tables);
        view.before = bad_frame->has_before[RTK_RIGHT]
                          ? rtk_pair_rows(table, RTK_RIGHT, &bad_frame->before[RTK_RIGHT].tables)
                          : NULL;
        for (uint32_t j = 0; view.rows[RTK_LEFT]->count > 0 && j < table->field_count; j++) {
            traits->has_generator |= is_generator(&table->fields[j]);
        }
        ok = examine_table(traits, &view, error);
    }
    rtk_match_free(&view.match);
    rtk_match_free(&view.history);
    return ok;
}
