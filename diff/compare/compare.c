/* Walks two logs to their first difference, and hands it on to be explained. */
#include "diff/compare/compare.h"

#include "diff/compare/explain.h"
#include "diff/compare/rename.h"
#include "diff/compare/verdict.h"
#include "diff/finding/gaps.h"

#include <inttypes.h>

enum { PROGRESS_FRAMES = 16 };

typedef enum setup_verdict {
    SETUP_UNREAD,
    SETUP_EQUAL,
    SETUP_DIFFERS,
    SETUP_OUT_OF_RANGE, /* it differs, but the user asked about later frames */
    SETUP_LATE_JOIN     /* the side that started later has none */
} setup_verdict;

struct rtk_comparison {
    rtk_walk walk;
    rtk_coverage coverage;
    setup_verdict setup;
    int64_t next; /* the first frame not judged yet, once the start is known */
    int64_t last_equal;
    int64_t unchecked_from; /* the first frame since the last equal one, if any lay between */
    int64_t diverged_at;
    rtk_side missing_side;    /* the side that skipped that frame, or RTK_NO_SIDE */
    bool may_skip[RTK_SIDES]; /* known once it has skipped a frame */
};

static bool check_programs(const rtk_log_info *left, const rtk_log_info *right, rtk_error *error)
{
    const char *one = left->header.program;
    const char *other = right->header.program;
    if (*one != '\0' && *other != '\0' && !rtk_is_same_program(one, other)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "these are logs of different programs: %s is of '%s', and %s of '%s'",
                        left->name, one, right->name, other);
    }
    return true;
}

rtk_comparison *rtk_comparison_open(rtk_log *left, rtk_log *right,
                                    const rtk_compare_options *options, rtk_error *error)
{
    if (!options->from_text &&
        !check_programs(rtk_log_describe(left), rtk_log_describe(right), error)) {
        return NULL;
    }
    if (!rtk_renames_check(options, error)) {
        return NULL;
    }
    if (options->has_from && options->has_to && options->from > options->to) {
        rtk_error_set(error, RETICK_ERROR_MISUSE,
                      "the range is empty: --from %" PRId64 " is after --to %" PRId64,
                      options->from, options->to);
        return NULL;
    }
    rtk_comparison *comparison = rtk_allocate(NULL, sizeof *comparison);
    if (comparison == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    rtk_coverage_init(&comparison->coverage);
    comparison->next = RTK_NO_FRAME;
    comparison->last_equal = RTK_NO_FRAME;
    comparison->unchecked_from = RTK_NO_FRAME;
    comparison->diverged_at = RTK_NO_FRAME;
    comparison->missing_side = RTK_NO_SIDE;
    if (!rtk_walk_init(&comparison->walk, left, right, options, error)) {
        rtk_comparison_close(comparison);
        return NULL;
    }
    return comparison;
}

void rtk_comparison_close(rtk_comparison *comparison)
{
    if (comparison != NULL) {
        rtk_walk_free(&comparison->walk);
        rtk_release(NULL, comparison);
    }
}

int64_t rtk_comparison_last_equal(const rtk_comparison *comparison)
{
    return comparison->last_equal;
}

int64_t rtk_comparison_diverged_at(const rtk_comparison *comparison)
{
    return comparison->diverged_at;
}

static const rtk_log_info *info_of(const rtk_comparison *comparison, int side)
{
    return rtk_log_describe(comparison->walk.logs[side]);
}

/* Leaves the set-ups in the walk's `inputs`. */
static bool decode_setups(rtk_walk *walk, rtk_error *error)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_log *log = walk->logs[side];
        if (!rtk_inputs_decode(&walk->inputs[side], rtk_log_schema(log), rtk_log_setup(log),
                               error)) {
            rtk_error_prefix(error, "%s: set-up", rtk_log_describe(log)->name);
            return false;
        }
    }
    return true;
}

static bool judge_setup(rtk_comparison *comparison, rtk_side later, rtk_error *error)
{
    rtk_walk *walk = &comparison->walk;
    const rtk_inputs *inputs = walk->inputs;
    rtk_tally tally;
    if (!decode_setups(walk, error) ||
        !rtk_tally_tables(&tally, &walk->pairing, &inputs[RTK_LEFT].tables,
                          &inputs[RTK_RIGHT].tables, error)) {
        return false;
    }
    const int64_t start = info_of(comparison, later)->first_frame;
    if (!rtk_tally_differs(&tally) &&
        rtk_inputs_calls_differ(&walk->pairing, &inputs[RTK_LEFT], &inputs[RTK_RIGHT]) == NULL) {
        comparison->setup = SETUP_EQUAL;
    } else if (inputs[later].call_count == 0 &&
               start > info_of(comparison, rtk_other_side(later))->first_frame) {
        comparison->setup = SETUP_LATE_JOIN;
    } else {
        comparison->setup = comparison->next > start ? SETUP_OUT_OF_RANGE : SETUP_DIFFERS;
    }
    return true;
}

/* Once both logs have a frame: chooses where to start, and compares the set-up. */
static bool start(rtk_comparison *comparison, rtk_error *error)
{
    const rtk_compare_options *options = &comparison->walk.options;
    const int64_t left = info_of(comparison, RTK_LEFT)->first_frame;
    const int64_t right = info_of(comparison, RTK_RIGHT)->first_frame;
    if (comparison->setup != SETUP_UNREAD || left == RTK_NO_FRAME || right == RTK_NO_FRAME) {
        return true;
    }
    comparison->next = left > right ? left : right;
    if (options->has_from && options->from > comparison->next) {
        comparison->next = options->from;
    }
    const int64_t earliest = left < right ? left : right;
    const bool skips_equal_frames = options->equal_before_from && comparison->next == options->from;
    comparison->unchecked_from =
        earliest < comparison->next && !skips_equal_frames ? earliest : RTK_NO_FRAME;
    return judge_setup(comparison, left > right ? RTK_LEFT : RTK_RIGHT, error);
}

/* Whether more of a growing log could still change the verdict. */
static bool is_provisional(const rtk_comparison *comparison, const rtk_step *step)
{
    bool is_open = step->verdict == RTK_FRAME_UNSETTLED;
    for (int side = 0; side < RTK_SIDES; side++) {
        /* With a frame missing, the walk holds the next one that the side does have. */
        const rtk_frame *frame = &comparison->walk.frames[side];
        is_open |= step->verdict == RTK_FRAME_MISSING && frame->predicted;
        /* A dump reaches the file later than its frame. */
        is_open |= step->verdict == RTK_FRAME_UNPROVEN && frame->captured &&
                   info_of(comparison, side)->condition != RTK_LOG_COMPLETE;
    }
    return is_open;
}

/* Whether the step is a frame that one side skipped, and that is a difference. */
static bool take_skip(rtk_comparison *comparison, const rtk_step *step)
{
    const rtk_side side = step->frame[RTK_LEFT] == NULL ? RTK_LEFT : RTK_RIGHT;
    if (step->verdict != RTK_FRAME_MISSING || comparison->may_skip[side]) {
        return false;
    }
    comparison->may_skip[side] = !rtk_verdict_counts_skips(&comparison->walk, side);
    if (!comparison->may_skip[side]) {
        comparison->diverged_at = step->number;
        comparison->missing_side = side;
    }
    return !comparison->may_skip[side];
}

static void take_step(rtk_comparison *comparison, const rtk_step *step)
{
    if (take_skip(comparison, step)) {
        return;
    }
    rtk_coverage_add(&comparison->coverage, &comparison->walk.pairing, step);
    comparison->next = step->number + 1;
    const bool is_on_both =
        step->verdict != RTK_FRAME_MISSING && step->verdict != RTK_FRAME_UNSETTLED;
    if (step->verdict == RTK_FRAME_DIVERGED || (is_on_both && comparison->setup == SETUP_DIFFERS)) {
        comparison->diverged_at = step->number;
        if (step->inputs_differ && !step->state_differs) {
            comparison->unchecked_from = RTK_NO_FRAME;
        }
    } else if (step->state_compared) {
        comparison->last_equal = step->number;
        comparison->unchecked_from = RTK_NO_FRAME;
    } else if (comparison->unchecked_from == RTK_NO_FRAME) {
        comparison->unchecked_from = step->number;
    }
}

static bool report_progress(const rtk_comparison *comparison, rtk_error *error)
{
    const rtk_log_info *left = info_of(comparison, RTK_LEFT);
    const rtk_log_info *right = info_of(comparison, RTK_RIGHT);
    const int64_t last =
        left->last_frame < right->last_frame ? left->last_frame : right->last_frame;
    return rtk_progress_step(&comparison->walk.options.progress, "comparing",
                             (uint64_t)(comparison->next - left->first_frame),
                             (uint64_t)(last - left->first_frame + 1), error);
}

static bool walk_on(rtk_comparison *comparison, bool may_grow, rtk_error *error)
{
    rtk_walk *walk = &comparison->walk;
    rtk_walk_seek(walk, comparison->next);
    for (uint64_t count = 0; comparison->diverged_at == RTK_NO_FRAME; count++) {
        if (walk->options.has_to && comparison->next > walk->options.to) {
            return true;
        }
        if (count % PROGRESS_FRAMES == 0 && !report_progress(comparison, error)) {
            return false;
        }
        rtk_step step;
        const rtk_found found = rtk_walk_next(walk, &step, error);
        if (found != RTK_FOUND || walk->at_end[RTK_LEFT] || walk->at_end[RTK_RIGHT]) {
            return found != RTK_FAILED;
        }
        if ((walk->options.has_to && step.number > walk->options.to) ||
            (may_grow && is_provisional(comparison, &step))) {
            return true;
        }
        take_step(comparison, &step);
    }
    return true;
}

static bool compare_new_frames(rtk_comparison *comparison, bool may_grow, rtk_error *error)
{
    rtk_walk *walk = &comparison->walk;
    if (!rtk_walk_refresh(walk, error) || !start(comparison, error)) {
        return false;
    }
    rtk_log_check_all(walk->logs[RTK_LEFT], true);
    rtk_log_check_all(walk->logs[RTK_RIGHT], true);
    const bool ok = comparison->setup == SETUP_UNREAD || walk_on(comparison, may_grow, error);
    rtk_log_check_all(walk->logs[RTK_LEFT], false);
    rtk_log_check_all(walk->logs[RTK_RIGHT], false);
    return ok;
}

rtk_found rtk_comparison_advance(rtk_comparison *comparison, rtk_error *error)
{
    if (!compare_new_frames(comparison, true, error)) {
        return RTK_FAILED;
    }
    return comparison->diverged_at != RTK_NO_FRAME ? RTK_FOUND : RTK_NONE;
}

static bool report_setup(rtk_comparison *comparison, rtk_finding *finding, rtk_error *error)
{
    rtk_walk *walk = &comparison->walk;
    if (comparison->setup == SETUP_OUT_OF_RANGE) {
        rtk_finding_warn(finding, "the set-up differs, before the range compared");
    } else if (comparison->setup == SETUP_LATE_JOIN) {
        rtk_finding_note(finding, "the log that starts later has no set-up, so none was compared");
    } else if (comparison->setup == SETUP_DIFFERS && finding->result == RTK_DIVERGED) {
        finding->symptom = RTK_SYMPTOM_SETUP_DIFFERS;
        finding->first.earliest_frame = finding->first.frame;
        return decode_setups(walk, error) &&
               rtk_list_differences(&finding->first.setup, &walk->pairing,
                                    &walk->inputs[RTK_LEFT].tables, &walk->inputs[RTK_RIGHT].tables,
                                    finding, error);
    }
    return true;
}

bool rtk_comparison_finish(rtk_comparison *comparison, rtk_finding *finding, rtk_error *error)
{
    rtk_finding_init(finding);
    if (!compare_new_frames(comparison, false, error)) {
        return false;
    }
    const bool diverged = comparison->diverged_at != RTK_NO_FRAME;
    if (diverged) {
        finding->result = RTK_DIVERGED;
        finding->first.frame = comparison->diverged_at;
        finding->first.last_equal_frame = comparison->last_equal;
        finding->first.earliest_frame = comparison->unchecked_from != RTK_NO_FRAME
                                            ? comparison->unchecked_from
                                            : comparison->diverged_at;
    }
    if (!rtk_coverage_report(&comparison->coverage, &comparison->walk, finding, error)) {
        return false;
    }
    const rtk_side missing = comparison->missing_side;
    if (missing != RTK_NO_SIDE) {
        const int64_t frame = comparison->diverged_at;
        rtk_finding_set_missing_frame(finding, missing, frame,
                                      rtk_skipped_frame_evidence(finding, missing, frame));
        return rtk_finding_check(finding, error);
    }
    return report_setup(comparison, finding, error) &&
           (!diverged || rtk_explain(&comparison->walk, finding, error)) &&
           rtk_finding_check(finding, error);
}

bool rtk_compare(rtk_log *left, rtk_log *right, const rtk_compare_options *options,
                 rtk_finding *finding, rtk_error *error)
{
    rtk_finding_init(finding);
    rtk_comparison *comparison = rtk_comparison_open(left, right, options, error);
    const bool ok = comparison != NULL && rtk_comparison_finish(comparison, finding, error);
    rtk_comparison_close(comparison);
    return ok;
}
