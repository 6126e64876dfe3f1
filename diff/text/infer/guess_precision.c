/* Tells a dump that rounds its floats from one whose floats happen to be short.
 *
 * A rounding dump has a cap on digits that its values keep reaching. The other dump seldom stops at
 * just that many in the same column, and mostly goes on. If it goes on only by a hair, as 0.5000001
 * does, that may be a drift, and more proof is asked for. */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>

/* Values with fewer digits than this are often exact, so they prove less. */
enum { TELLING_DIGITS = 5, FULL_DIGITS = 17, LEAST_EVIDENCE = 2 };

/* What printf's %g and C++ streams print unless told otherwise. */
enum { DEFAULT_DIGITS = 6 };

typedef struct cap {
    int32_t digits;
    uint64_t reached;
} cap;

typedef bool column_test(const rtk_column *column, size_t coarse, rtk_digit_kind kind,
                         const cap caps[RTK_DIGIT_KINDS]);

static bool holds_floats(const rtk_column *column)
{
    return column->values[0].reals + column->values[1].reals > 0 &&
           column->values[0].digits != NULL && column->values[1].digits != NULL &&
           (column->values[0].has_non_hex || column->values[1].has_non_hex);
}

static void raise_caps(cap caps[RTK_DIGIT_KINDS], const rtk_digit_counts *digits)
{
    for (int kind = 0; kind < RTK_DIGIT_KINDS; kind++) {
        const uint8_t longest = digits->longest[kind];
        if (longest > caps[kind].digits) {
            caps[kind] = (cap){longest, 0};
        }
        caps[kind].reached += longest == caps[kind].digits ? digits->count[kind][longest] : 0;
    }
}

/* Whether the cap is the printer's doing, and not just the length of exact values. */
static bool shows_cap(const rtk_column *column, size_t coarse, rtk_digit_kind kind,
                      const cap caps[RTK_DIGIT_KINDS])
{
    const rtk_digit_counts *fine = column->values[1 - coarse].digits;
    const int32_t digits = caps[kind].digits;
    return column->values[coarse].digits->has_fixed_width ||
           fine->by_a_hair[kind][digits] * 2 < fine->sampled[kind][digits];
}

/* One dump pads every value with zeros to its cap, and the other never pads. */
static bool has_other_printer(const rtk_column *column, size_t coarse, uint64_t reached)
{
    const rtk_values *own = &column->values[coarse];
    return own->digits->has_fixed_width && reached == own->reals &&
           !column->values[1 - coarse].digits->has_fixed_width;
}

static bool shows_rounding(const rtk_column *column, size_t coarse, rtk_digit_kind kind,
                           const cap caps[RTK_DIGIT_KINDS])
{
    const int32_t digits = caps[kind].digits;
    const rtk_digit_counts *fine = column->values[1 - coarse].digits;
    const uint64_t reached = column->values[coarse].digits->count[kind][digits];
    const uint64_t stopped = fine->count[kind][digits];
    uint64_t longer = 0;
    for (int32_t count = digits + 1; count < RTK_DIGIT_COUNTS; count++) {
        longer += fine->count[kind][count];
    }
    if (has_other_printer(column, coarse, reached)) {
        return longer >= LEAST_EVIDENCE && stopped * 4 <= reached;
    }
    /* Short values that are alike at first and grow longer later are a drift. */
    const bool began_alike = stopped > 0 && !fine->came_after_longer[kind][digits];
    const bool may_be_drift =
        shows_cap(column, coarse, kind, caps)
            ? began_alike && caps[RTK_SIGNIFICANT].digits < TELLING_DIGITS
            : began_alike || fine->shorter_first[caps[RTK_SIGNIFICANT].digits] >= LEAST_EVIDENCE;
    return column->values[coarse].reals > 0 && reached >= LEAST_EVIDENCE && longer * 2 >= reached &&
           longer >= LEAST_EVIDENCE && stopped * 4 <= reached && !may_be_drift;
}

/* Many values that stop at the cap on both sides mean that both print alike. */
static bool shows_same_printing(const rtk_column *column, size_t coarse, rtk_digit_kind kind,
                                const cap caps[RTK_DIGIT_KINDS])
{
    const uint64_t reached = column->values[coarse].digits->count[kind][caps[kind].digits];
    const uint64_t stopped = column->values[1 - coarse].digits->count[kind][caps[kind].digits];
    return caps[RTK_SIGNIFICANT].digits < TELLING_DIGITS && column->values[coarse].reals > 0 &&
           reached >= LEAST_EVIDENCE && stopped * 2 > reached;
}

static bool any_column(const rtk_catalog *catalog, column_test *test, size_t coarse,
                       rtk_digit_kind kind, const cap caps[RTK_DIGIT_KINDS])
{
    for (size_t i = 0; i < catalog->sheets.count; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(catalog, i);
        for (size_t j = 0; j < sheet->columns.count && !sheet->is_setup; j++) {
            const rtk_column *column = rtk_sheet_column(sheet, j);
            if (holds_floats(column) && test(column, coarse, kind, caps)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_coarser(const rtk_catalog *catalog, size_t coarse, rtk_precision *precision)
{
    cap caps[RTK_DIGIT_KINDS] = {{0, 0}, {0, 0}};
    for (size_t i = 0; i < catalog->sheets.count; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(catalog, i);
        for (size_t j = 0; j < sheet->columns.count && !sheet->is_setup; j++) {
            const rtk_column *column = rtk_sheet_column(sheet, j);
            if (holds_floats(column)) {
                raise_caps(caps, column->values[coarse].digits);
            }
        }
    }
    const rtk_digit_kind kind =
        caps[RTK_DECIMALS].reached > caps[RTK_SIGNIFICANT].reached ? RTK_DECIMALS : RTK_SIGNIFICANT;
    *precision = (rtk_precision){.digits = caps[kind].digits, .after_point = kind == RTK_DECIMALS};
    if (!any_column(catalog, shows_cap, coarse, kind, caps)) {
        const int32_t digits = caps[RTK_SIGNIFICANT].digits;
        *precision = (rtk_precision){.digits = digits > DEFAULT_DIGITS ? digits : DEFAULT_DIGITS};
    }
    return caps[kind].digits > 0 && caps[kind].digits < FULL_DIGITS - 1 &&
           any_column(catalog, shows_rounding, coarse, kind, caps) &&
           !any_column(catalog, shows_same_printing, coarse, kind, caps);
}

static const char *unit(const rtk_precision *precision)
{
    return precision->after_point ? "decimal" : "significant digit";
}

static bool obey(rtk_study *study, const char *chosen, rtk_error *error)
{
    const bool after_point = chosen[0] == '.';
    const rtk_number number = rtk_number_parse(rtk_span_of(chosen + after_point));
    if (strcmp(chosen, "exact") == 0) {
        return true;
    }
    if (number.kind != RTK_NUMBER_WHOLE || number.negative || number.magnitude > FULL_DIGITS ||
        (number.magnitude == 0 && !after_point)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--precision takes `exact`, significant digits such as 6, or decimals such "
                        "as .3; not '%s'",
                        chosen);
    }
    study->precision =
        (rtk_precision){.digits = (int32_t)number.magnitude, .after_point = after_point};
    study->has_precision = true;
    rtk_finding_note(study->remarks, "floats were compared at %" PRId32 " %s%s",
                     study->precision.digits, unit(&study->precision),
                     rtk_plural(number.magnitude));
    return true;
}

bool rtk_study_choose_precision(rtk_study *study, rtk_error *error)
{
    const char *chosen = study->dumps[0]->options->precision;
    if (chosen != NULL) {
        return obey(study, chosen, error);
    }
    for (size_t side = 0; study->count == RTK_SIDES && side < RTK_SIDES && !study->has_precision;
         side++) {
        study->has_precision = is_coarser(&study->catalog, side, &study->precision);
        if (study->has_precision) {
            rtk_finding_note(
                study->remarks,
                "floats were compared at %" PRId32 " %s%s, the precision that %s prints "
                "(--precision exact compares every digit)",
                study->precision.digits, unit(&study->precision),
                rtk_plural((uint64_t)study->precision.digits), study->dumps[side]->name);
        }
    }
    return true;
}
