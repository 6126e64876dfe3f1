/* Chooses the columns that name a table's rows. */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>

typedef struct verdict {
    bool fit;    /* every row has a whole value */
    bool unique; /* within each frame */
    bool stable; /* its values come back from frame to frame */
    size_t side; /* on which it is repeated */
} verdict;

static verdict judge(const rtk_study *study, const rtk_sheet *sheet, const rtk_column *column)
{
    verdict result = {true, true, false, 0};
    uint64_t returning = 0;
    uint64_t later_rows = 0;
    for (size_t side = 0; side < study->count; side++) {
        const rtk_key_evidence *key = &column->key[side];
        if (sheet->rows[side] > 0) {
            result.fit &=
                key->tracked && !key->unfit && column->values[side].present == sheet->rows[side];
        }
        if (key->repeated_line != 0 && result.unique) {
            result.unique = false;
            result.side = side;
        }
        returning += key->returning;
        later_rows += key->later_rows;
    }
    result.stable = returning * 4 > later_rows * 3;
    return result;
}

/* Zero for a column that is not the key. */
static int key_score(const rtk_study *study, const rtk_sheet *sheet, const rtk_column *column)
{
    const verdict found = judge(study, sheet, column);
    if (!found.fit) {
        return 0;
    }
    const rtk_key_rank rank = rtk_name_key_rank(column->name);
    if (rank == RTK_KEY_BY_NAME) {
        return 8 + found.unique;
    }
    if (!found.unique || (!sheet->has_crowded_frame && (rank < RTK_KEY_BY_NOUN || !found.stable))) {
        return 0;
    }
    const bool mostly_crowded =
        sheet->rows[0] + sheet->rows[1] > (sheet->frames[0] + sheet->frames[1]) * 3 / 2;
    return rank == RTK_NOT_A_KEY ? found.stable && mostly_crowded : (int)rank * 2 + found.stable;
}

static bool fail_ambiguous(const rtk_study *study, const rtk_sheet *sheet, int score,
                           rtk_error *error)
{
    rtk_buffer names = {0};
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const rtk_column *column = rtk_sheet_column(sheet, i);
        if (key_score(study, sheet, column) == score) {
            rtk_put_format(&names, "%s%s", names.size > 0 ? ", " : "",
                           (const char *)column->name.data);
        }
    }
    rtk_error_set(
        error, RETICK_ERROR_MISUSE,
        "%s: the key of table %s could be any of %s; choose with --key-column NAME, or `none` "
        "to match rows by their order",
        study->dumps[0]->name, (const char *)sheet->name.data, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

/* In a table, a repeated id is a fault or half of a key. In other forms it is an ordinary event. */
static bool settle_repeats(rtk_study *study, rtk_sheet *sheet, const rtk_column *column,
                           rtk_error *error)
{
    const verdict found = judge(study, sheet, column);
    const rtk_dump *dump = study->dumps[found.side];
    const rtk_key_evidence *key = &column->key[found.side];
    const char *name = (const char *)column->name.data;
    if (found.unique) {
        return true;
    }
    sheet->counts_repeats = true;
    if (dump->layout.form != &rtk_form_table && dump->layout.form != &rtk_form_blocks) {
        return true;
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE,
                  "duplicate key: lines %" PRIu64 " and %" PRIu64
                  " have the same %s in one frame; name the "
                  "whole key, as in --key-column %s,OTHER, or `none` to match rows by their order",
                  key->earlier_line, key->repeated_line, name, name);
    return rtk_dump_blame(dump, key->repeated_file, error);
}

static bool guess(rtk_study *study, rtk_sheet *sheet, rtk_error *error)
{
    rtk_column *best = NULL;
    int best_score = 0;
    bool tied = false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        rtk_column *column = rtk_sheet_column(sheet, i);
        const int score = key_score(study, sheet, column);
        tied = score == best_score || (tied && score < best_score);
        if (score > best_score) {
            best = column;
            best_score = score;
        }
    }
    /* Of unnamed columns, only a table's first says enough by its place. */
    if (best != NULL && best_score == 1 && !tied && best != rtk_sheet_column(sheet, 0)) {
        best = NULL;
    }
    if (best == NULL || (tied && !sheet->has_crowded_frame)) {
        return true;
    }
    if (tied) {
        return fail_ambiguous(study, sheet, best_score, error);
    }
    best->planned.flags |= RETICK_KEY;
    return settle_repeats(study, sheet, best, error);
}

/* False unless the table has all the columns of a list with commas. */
static bool flag_listed(const rtk_sheet *sheet, const char *list)
{
    const rtk_span names = rtk_span_of(list);
    for (int flagging = 0; flagging <= 1; flagging++) {
        for (size_t at = 0; at <= names.size;) {
            const size_t end = rtk_span_find(names, at, ',');
            rtk_column *column =
                rtk_sheet_find(sheet, rtk_span_trim(rtk_span_part(names, at, end)));
            if (column == NULL) {
                return false;
            }
            column->planned.flags |= flagging ? RETICK_KEY : 0;
            at = end + 1;
        }
    }
    return true;
}

static bool flag_like(const rtk_sheet *sheet, const rtk_table *like)
{
    rtk_column *columns[RTK_MAX_KEY_FIELDS];
    for (uint32_t i = 0; i < like->key_count; i++) {
        columns[i] = rtk_sheet_find(sheet, rtk_span_of(like->fields[like->keys[i]].name));
        if (columns[i] == NULL) {
            return false;
        }
    }
    for (uint32_t i = 0; i < like->key_count; i++) {
        columns[i]->planned.flags |= RETICK_KEY;
    }
    return true;
}

bool rtk_study_choose_key(rtk_study *study, rtk_sheet *sheet, const rtk_table *like,
                          rtk_error *error)
{
    const char *chosen = study->dumps[0]->options->key_column;
    if (sheet->is_setup || rtk_span_is(sheet->name, RTK_TEXT_UNREAD)) {
        return true;
    }
    const bool is_named = chosen != NULL && flag_listed(sheet, chosen);
    if (!is_named && ((chosen != NULL && strcmp(chosen, "none") == 0) ||
                      (like != NULL && flag_like(sheet, like)))) {
        return true;
    }
    if (!is_named && !guess(study, sheet, error)) {
        return false;
    }
    rtk_column *parent = rtk_sheet_find(sheet, rtk_span_of(RTK_TEXT_PARENT));
    if (parent != NULL) {
        bool has_own = false;
        for (size_t i = 0; i < sheet->columns.count; i++) {
            has_own |= (rtk_sheet_column(sheet, i)->planned.flags & RETICK_KEY) != 0;
        }
        parent->planned.flags |= RETICK_KEY;
        sheet->counts_repeats |= !has_own;
    }
    return true;
}

static bool fail_key_column(const rtk_study *study, rtk_error *error)
{
    rtk_buffer names = {0};
    for (size_t i = 0; i < study->catalog.sheets.count; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(&study->catalog, i);
        for (size_t j = 0;
             j < sheet->columns.count && !sheet->is_setup && names.size < RTK_MESSAGE_SIZE / 4;
             j++) {
            rtk_put_format(&names, "%s%s", names.size > 0 ? ", " : "",
                           (const char *)rtk_sheet_column(sheet, j)->name.data);
        }
    }
    rtk_error_set(
        error, RETICK_ERROR_MISUSE, "%s: no table has the --key-column '%s'; the columns are %s",
        study->dumps[0]->name, study->dumps[0]->options->key_column, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

bool rtk_study_check_key_column(const rtk_study *study, rtk_error *error)
{
    const char *chosen = study->dumps[0]->options->key_column;
    bool found = chosen == NULL || strcmp(chosen, "none") == 0;
    for (size_t i = 0; i < study->catalog.sheets.count && !found; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(&study->catalog, i);
        found = !sheet->is_setup && flag_listed(sheet, chosen);
    }
    return found || fail_key_column(study, error);
}
