/* Counts what a comparison covered, and refuses one that covered nothing. */
#include "diff/compare/coverage.h"

#include "diff/compare/verdict.h"
#include "support/text/escape.h"

#include <inttypes.h>

void rtk_coverage_init(rtk_coverage *coverage)
{
    *coverage = (rtk_coverage){.first_missing = RTK_NO_FRAME,
                               .first_compared = RTK_NO_FRAME,
                               .last_compared = RTK_NO_FRAME};
}

static bool has_compared_field(const rtk_table_pair *table)
{
    for (uint32_t i = 0; !table->is_input && i < table->field_count; i++) {
        if (table->fields[i].role == RTK_ROLE_COMPARED) {
            return true;
        }
    }
    return false;
}

static bool has_rows(const rtk_pairing *pairing, const rtk_digest *left)
{
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        if (rtk_pair_row_count(table, RTK_LEFT, left) > 0 && has_compared_field(table)) {
            return true;
        }
    }
    return false;
}

static void end_missing_frames(rtk_coverage *coverage)
{
    if (coverage->hole > coverage->longest_hole) {
        coverage->longest_hole = coverage->hole;
        coverage->longest_hole_count = 0;
    }
    coverage->longest_hole_count += coverage->hole == coverage->longest_hole;
    coverage->hole = 0;
}

void rtk_coverage_add(rtk_coverage *coverage, const rtk_pairing *pairing, const rtk_step *step)
{
    if (step->verdict == RTK_FRAME_MISSING) {
        coverage->first_missing = coverage->missing++ == 0 ? step->number : coverage->first_missing;
        coverage->hole++;
        return;
    }
    end_missing_frames(coverage);
    if (step->verdict == RTK_FRAME_UNSETTLED) {
        coverage->unsettled++;
        coverage->left_crashed = step->frame[RTK_LEFT] != NULL && step->frame[RTK_LEFT]->unfinished;
        return;
    }
    coverage->with_inputs++;
    coverage->unproven += step->verdict == RTK_FRAME_UNPROVEN;
    coverage->needed_values |= step->needed_values;
    if (step->state_compared) {
        coverage->first_compared =
            coverage->compared++ == 0 ? step->number : coverage->first_compared;
        coverage->last_compared = step->number;
        coverage->saw_traces |= step->frame[RTK_LEFT]->digest->trace_count > 0;
        coverage->saw_rows = coverage->saw_rows || has_rows(pairing, step->frame[RTK_LEFT]->digest);
    }
}

static const rtk_log_info *info_of(const rtk_walk *walk, int side)
{
    return rtk_log_describe(walk->logs[side]);
}

static bool range_ends_by(const rtk_walk *walk, int64_t frame)
{
    return walk->options.has_to && walk->options.to <= frame;
}

static bool refuse_failed_recorders(const rtk_walk *walk, rtk_error *error)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_log_info *info = info_of(walk, side);
        if (info->ending == RTK_ENDING_FAILED && !range_ends_by(walk, info->last_frame)) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s: its recorder failed, so the run was not recorded to its end: %s",
                            info->name, info->failure_message);
        }
        if (info->condition == RTK_LOG_DAMAGED && !range_ends_by(walk, info->last_frame)) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                            "%s: %s; 'retick repair' keeps what is sound", info->name,
                            info->damage);
        }
    }
    return true;
}

static bool refuse_without_frames(const rtk_coverage *coverage, const rtk_walk *walk,
                                  rtk_error *error)
{
    const rtk_log_info *left = info_of(walk, RTK_LEFT);
    const rtk_log_info *right = info_of(walk, RTK_RIGHT);
    const rtk_log_info *empty = left->first_frame == RTK_NO_FRAME ? left : right;
    if (empty->first_frame == RTK_NO_FRAME) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "nothing to compare: %s has no frames%s",
                        empty->name,
                        empty->condition == RTK_LOG_CUT_SHORT ? ", as it was cut short" : "");
    }
    if (coverage->unsettled > 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "nothing to compare: the frames that %s and %s share are unfinished, or "
                        "predictions that were never confirmed",
                        left->name, right->name);
    }
    const bool has_range = walk->options.has_from || walk->options.has_to;
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "nothing to compare: %s has frames %" PRId64 " to %" PRId64
                    " and %s has %" PRId64 " to %" PRId64 ", with none in common%s",
                    left->name, left->first_frame, left->last_frame, right->name,
                    right->first_frame, right->last_frame,
                    has_range ? " in the range asked for" : "");
}

static bool refuse_without_state(const rtk_coverage *coverage, const rtk_walk *walk,
                                 rtk_error *error)
{
    const rtk_log_info *left = info_of(walk, RTK_LEFT);
    const rtk_log_info *right = info_of(walk, RTK_RIGHT);
    const rtk_log_info *bare = left->header.level == RETICK_LEVEL_INPUTS ? left : right;
    if (bare->header.level == RETICK_LEVEL_INPUTS) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "no state to compare: the inputs of %" PRIu64
                        " frames are the same, but %s holds inputs only; 'retick replay LOG -o OUT "
                        "--level dumps' makes a log with state",
                        coverage->with_inputs, bare->name);
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "no state to compare: %s is sampled every %" PRIu32
                    " frames and %s every %" PRIu32
                    ", and no frame has a checksum in both; replay one with --every 1",
                    left->name, left->header.every, right->name, right->header.every);
}

static bool refuse_empty_state(const rtk_coverage *coverage, const rtk_walk *walk, rtk_error *error)
{
    bool has_state = false;
    for (uint32_t i = 0; i < walk->pairing.table_count; i++) {
        const rtk_table_pair *table = &walk->pairing.tables[i];
        has_state |= !table->is_input && table->role != RTK_ROLE_COSMETIC;
        if (has_compared_field(table)) {
            return true;
        }
    }
    if (!has_state && coverage->saw_traces && !walk->pairing.ignore_traces) {
        return true;
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "nothing to compare: %s and %s %s",
                    info_of(walk, RTK_LEFT)->name, info_of(walk, RTK_RIGHT)->name,
                    has_state ? "have no field of state in common that is not ignored; 'retick "
                                "info' lists them, and --rename OLD=NEW pairs two names"
                              : "hold no table of state");
}

static bool check_meaning(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding,
                          rtk_error *error)
{
    if (!refuse_failed_recorders(walk, error)) {
        return false;
    }
    if (coverage->with_inputs == 0) {
        return refuse_without_frames(coverage, walk, error);
    }
    if (coverage->compared == 0 && walk->options.inputs_suffice) {
        finding->result = RTK_REPLAYED;
        return true;
    }
    if (coverage->compared == 0) {
        return refuse_without_state(coverage, walk, error);
    }
    return refuse_empty_state(coverage, walk, error);
}

static void report_condition(const rtk_walk *walk, int side, rtk_finding *finding)
{
    const rtk_log_info *info = info_of(walk, side);
    if (side == RTK_RIGHT ? walk->options.right_is_rerun : walk->options.left_is_rerun) {
        return;
    }
    if (info->condition == RTK_LOG_DAMAGED) {
        rtk_finding_warn(finding, "%s, after the part compared: %s", info->name, info->damage);
    } else if (info->condition == RTK_LOG_CUT_SHORT) {
        rtk_finding_warn(finding, "%s was cut short; it is read up to frame %" PRId64, info->name,
                         info->last_frame);
    } else if (info->ending == RTK_ENDING_FAILED) {
        rtk_finding_warn(finding, "%s: its recorder failed after frame %" PRId64 ": %s", info->name,
                         info->last_frame, info->failure_message);
    } else if (info->ending == RTK_ENDING_UNKNOWN) {
        rtk_finding_warn(finding, "%s was repaired, and the end of its run may be lost",
                         info->name);
    } else {
        return;
    }
    finding->complete = false;
}

static void report_frames(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding)
{
    const rtk_header *left = &info_of(walk, RTK_LEFT)->header;
    const rtk_header *right = &info_of(walk, RTK_RIGHT)->header;
    if (*left->match != '\0' && *right->match != '\0' && !walk->options.right_is_rerun &&
        strcmp(left->match, right->match) != 0) {
        rtk_finding_warn(finding, "the logs are of different matches, %s and %s", left->match,
                         right->match);
    }
    if (coverage->unsettled > 0) {
        rtk_finding_note(finding, "%" PRIu64 " predicted or unfinished frame%s went uncompared",
                         coverage->unsettled, rtk_plural(coverage->unsettled));
    }
    if (coverage->compared > 0 && coverage->compared < coverage->with_inputs) {
        rtk_finding_note(finding,
                         "state is sampled: %" PRIu64 " of %" PRIu64 " frames have a checksum on "
                         "both sides, so a difference that heals between two is missed",
                         coverage->compared, coverage->with_inputs);
    }
    finding->complete &= coverage->missing + coverage->unsettled == 0;
}

static void add_omission(rtk_finding *finding, const rtk_table_pair *table, const char *field,
                         rtk_role role, bool is_on_left)
{
    rtk_omission omission = {.table = rtk_finding_copy(finding, table->name),
                             .field = rtk_finding_copy(finding, field),
                             .reason = is_on_left ? RTK_OMITTED_LEFT_ONLY : RTK_OMITTED_RIGHT_ONLY,
                             .is_input = table->is_input};
    if (role != RTK_ROLE_ONE_SIDED) {
        omission.reason = role == RTK_ROLE_IGNORED ? RTK_OMITTED_IGNORED : RTK_OMITTED_COSMETIC;
    }
    finding->omissions[finding->omission_count++] = omission;
}

static bool is_hashed(const rtk_field *field)
{
    return field != NULL && (field->flags & RETICK_COSMETIC) == 0;
}

static void report_fields(const rtk_table_pair *table, rtk_finding *finding)
{
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        const rtk_field *left = field->side[RTK_LEFT];
        const rtk_field *right = field->side[RTK_RIGHT];
        if (field->role != RTK_ROLE_COMPARED && (is_hashed(left) || is_hashed(right))) {
            add_omission(finding, table, field->name, field->role, left != NULL);
        }
        if (field->role == RTK_ROLE_COMPARED && !field->same_type && left != NULL &&
            right != NULL && finding->notes.count < RTK_MAX_LISTED) {
            rtk_finding_note(finding, "%s.%s changes type, from %s to %s, and is compared by value",
                             table->name, field->name, rtk_type_name(left->type),
                             rtk_type_name(right->type));
        }
    }
}

static void report_omissions(const rtk_walk *walk, rtk_finding *finding)
{
    const rtk_pairing *pairing = &walk->pairing;
    size_t most = 1;
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        most += pairing->tables[i].field_count + 1;
    }
    finding->omissions = rtk_finding_allocate(finding, most, sizeof(rtk_omission));
    if (finding->omissions == NULL) {
        return;
    }
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        const bool on_left = table->side[RTK_LEFT] != NULL;
        if (table->role == RTK_ROLE_ONE_SIDED || table->role == RTK_ROLE_IGNORED) {
            add_omission(finding, table, NULL, table->role, on_left);
        } else if (on_left && table->side[RTK_RIGHT] != NULL) {
            report_fields(table, finding);
        }
    }
    if (pairing->ignore_traces) {
        finding->omissions[finding->omission_count++] =
            (rtk_omission){.table = "traces", .reason = RTK_OMITTED_IGNORED};
    }
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        for (size_t j = 0; table->role == RTK_ROLE_COMPARED && j < table->path_pattern_count; j++) {
            rtk_finding_note(finding, "paths that %s covers are ignored", table->path_patterns[j]);
        }
    }
    for (size_t i = 0; i < walk->options.ignore_count; i++) {
        if (!pairing->pattern_was_used[i]) {
            rtk_finding_warn(finding,
                             "--ignore %s matches no TABLE.FIELD; 'retick info' lists them",
                             walk->options.ignore[i]);
        }
    }
}

static void report_tolerance(const rtk_compare_options *options, rtk_finding *finding)
{
    if (options->tolerance > 0) {
        rtk_finding_note(finding, "floats at most %g apart count as equal", options->tolerance);
    }
    if (options->tolerance_ulps > 0) {
        rtk_finding_note(finding, "floats at most %" PRIu64 " ULP apart count as equal",
                         options->tolerance_ulps);
    }
}

bool rtk_coverage_report(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding,
                         rtk_error *error)
{
    finding->frames_compared = coverage->compared;
    finding->frames_unproven = coverage->unproven;
    finding->frames_missing = coverage->missing;
    finding->input_frames = coverage->with_inputs;
    finding->first_compared = coverage->first_compared;
    finding->last_compared = coverage->last_compared;
    if (finding->result != RTK_DIVERGED && !check_meaning(coverage, walk, finding, error)) {
        return false;
    }
    finding->complete = true;
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_log_info *info = info_of(walk, side);
        finding->sides[side] =
            (rtk_side_summary){.name = rtk_finding_copy(finding, info->name),
                               .build = rtk_finding_copy(finding, info->header.build),
                               .platform = rtk_finding_copy(finding, info->header.platform),
                               .compiler = rtk_finding_copy(finding, info->header.compiler),
                               .float_mode = rtk_finding_copy(finding, info->header.float_mode),
                               .library = rtk_finding_copy(finding, info->header.library),
                               .level = info->header.level,
                               .first_frame = info->first_frame,
                               .last_frame = info->last_frame};
        report_condition(walk, side, finding);
    }
    finding->needs_dumps =
        coverage->unproven > 0 && (coverage->needed_values || walk->pairing.is_reshaped);
    report_frames(coverage, walk, finding);
    report_omissions(walk, finding);
    report_tolerance(&walk->options, finding);
    rtk_verdict_find_gaps(coverage, walk, finding);
    return rtk_finding_check(finding, error);
}
