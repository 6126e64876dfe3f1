/* Gives each column the narrowest type in which no two different values become equal, and says so
 * where that is not what the column looks like. */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>

/* Fewer digits than this fit a 32-bit float by chance. */
enum { SINGLE_EVIDENCE_DIGITS = 8, MAX_TYPE_NOTES = 8 };

bool rtk_study_omits(const rtk_study *study, const rtk_sheet *sheet, const rtk_column *column,
                     size_t side)
{
    const size_t other = 1 - side;
    const rtk_form *form = study->dumps[side]->layout.form;
    const bool has_header = form == &rtk_form_table || form == &rtk_form_blocks;
    return study->count == RTK_SIDES && sheet->rows[side] > 0 &&
           column->values[side].present == 0 &&
           column->values[other].present == sheet->rows[other] && !sheet->is_setup &&
           (has_header ||
            (sheet->rows[other] > 1 && form != &rtk_form_tree && form != &rtk_form_events));
}

static void explain(rtk_study *study, const rtk_sheet *sheet, const rtk_column *column,
                    const char *what)
{
    if (study->type_notes++ < MAX_TYPE_NOTES) {
        rtk_finding_note(study->remarks, "%s.%s %s", (const char *)sheet->name.data,
                         (const char *)column->name.data, what);
    } else {
        rtk_finding_note(
            study->remarks,
            "more columns are read in such ways; `retick import` and `retick info` list all types");
    }
}

static void explain_words(rtk_study *study, const rtk_sheet *sheet, const rtk_column *column,
                          bool blanks)
{
    char what[RTK_MESSAGE_SIZE];
    for (size_t side = 0; side < study->count; side++) {
        const rtk_values *values = &column->values[side];
        const uint64_t line = blanks ? values->first_blank_line : values->first_word_line;
        if (line != 0) {
            snprintf(what, sizeof what,
                     "is read as text, since line %" PRIu64 " of %s holds %s among its numbers",
                     line, study->dumps[side]->name, blanks ? "an empty value" : "text");
            explain(study, sheet, column, what);
            return;
        }
    }
}

bool rtk_study_check_formats(const rtk_study *study, const rtk_sheet *sheet,
                             const rtk_column *column, rtk_error *error)
{
    for (size_t side = 0; study->count == RTK_SIDES && side < RTK_SIDES; side++) {
        const rtk_values *own = &column->values[side];
        const rtk_values *other = &column->values[1 - side];
        if (study->dumps[side]->layout.form == &rtk_form_table && own->words > 0 &&
            own->displayed == own->words && other->words == 0 && other->wholes + other->reals > 0) {
            return RTK_FAIL(
                error, RETICK_ERROR_MISUSE,
                "%s: line %" PRIu64
                ": %s.%s has thousands separators, brackets or signs that %s lacks, so its "
                "numbers are ambiguous; save it with plain numbers",
                study->dumps[side]->name, own->first_word_line, (const char *)sheet->name.data,
                (const char *)column->name.data, study->dumps[1 - side]->name);
        }
    }
    return true;
}

/* Leading zeros matter unless only one dump has them, as after a spreadsheet saved the other. */
static bool keeps_padding(const rtk_study *study, const rtk_column *column)
{
    bool padded = true;
    for (size_t side = 0; side < study->count; side++) {
        padded &= column->values[side].has_padded || column->values[side].present == 0;
    }
    return padded;
}

static bool is_hex(const rtk_study *study, const rtk_values *all)
{
    const bool is_trace = study->dumps[0]->layout.form == &rtk_form_pairs;
    return !all->has_non_hex &&
           (all->words > 0 || (all->reals > 0 && (is_trace || all->has_padded)));
}

static bool is_single(const rtk_study *study, const rtk_values *all, const rtk_field *like)
{
    if (like != NULL) {
        return like->type == RETICK_F32 && !study->has_precision;
    }
    /* A lone import keeps the digits as they were written, and one type whatever its values. */
    return study->for_comparing && !study->has_precision && all->not_single != RTK_SINGLE_ANY &&
           all->most_digits >= SINGLE_EVIDENCE_DIGITS;
}

static retick_type number_type(rtk_study *study, const rtk_sheet *sheet, const rtk_column *column,
                               const rtk_values *all, const rtk_field *like)
{
    const bool is_key = (column->planned.flags & RETICK_KEY) != 0;
    const bool is_real = is_key ? all->has_fraction
                                : all->reals > 0 || all->has_negative_zero ||
                                      (like != NULL && rtk_type_is_float(like->type));
    if (is_real ? all->has_inexact || (all->has_long && !study->has_precision)
                : all->has_huge && all->has_negative) {
        explain(study, sheet, column,
                "is read as text, since no type of number holds all its values exactly");
        return RETICK_STRING;
    }
    if (!is_real) {
        return all->has_huge ? RETICK_U64 : RETICK_I64;
    }
    if (!is_single(study, all, like)) {
        return RETICK_F64;
    }
    explain(study, sheet, column, "is read as 32-bit floats, which all its values are");
    return RETICK_F32;
}

/* Only JSON tells a string from a number on purpose. */
static bool is_all_json(const rtk_study *study)
{
    return study->dumps[0]->layout.form == &rtk_form_json &&
           study->dumps[study->count - 1]->layout.form == &rtk_form_json;
}

void rtk_study_choose_type(rtk_study *study, const rtk_sheet *sheet, rtk_column *column,
                           const rtk_field *like)
{
    rtk_values all = {0};
    uint64_t rows = 0;
    for (size_t side = 0; side < study->count; side++) {
        rtk_values_merge(&all, &column->values[side]);
        rows += rtk_study_omits(study, sheet, column, side) ? 0 : sheet->rows[side];
    }
    const bool has_absent = all.present < rows;
    const int kinds_of_gap = (int)has_absent + (int)all.has_empty + (int)all.has_null;
    column->marks_absence = has_absent && all.has_empty;
    column->marks_quotes = all.has_quoted && all.has_bare && is_all_json(study) && like == NULL;
    column->planned.type = RETICK_STRING;
    if (!all.has_non_boolean && (all.boolean_cases & (all.boolean_cases - 1)) != 0) {
        column->spelling = RTK_SPELL_CAPITALS;
        explain(study, sheet, column, "is read as TRUE and FALSE, whatever their letter case");
        return;
    }
    if (is_hex(study, &all)) {
        column->spelling =
            all.has_lower && all.has_upper ? RTK_SPELL_CAPITALS : RTK_SPELL_AS_WRITTEN;
        return;
    }
    if (all.wholes + all.reals == 0 ||
        (all.has_padded && all.reals == 0 && keeps_padding(study, column))) {
        return;
    }
    column->spelling = RTK_SPELL_NUMBERS;
    if (all.words > 0) {
        explain_words(study, sheet, column, false);
    } else if (kinds_of_gap == 0 || (kinds_of_gap == 1 && all.reals > 0 && !all.has_nan)) {
        column->planned.type = number_type(study, sheet, column, &all, like);
        if (kinds_of_gap == 1 && column->planned.type != RETICK_STRING &&
            rtk_type_is_float(column->planned.type)) {
            explain(study, sheet, column, "has no value in some rows, which show nan");
        } else if (kinds_of_gap == 1) {
            column->planned.type = RETICK_STRING;
        } else if (all.has_padded) {
            explain(study, sheet, column, "is read as numbers, whatever their leading zeros");
        }
    } else if (all.blanks > 0) {
        explain_words(study, sheet, column, true);
    } else {
        explain(study, sheet, column, "is read as text, since some rows lack it");
    }
}
