/* Replaces a baseline with the first run of it. A baseline's inputs are all that cannot be made
 * again, so the run must hold every frame and every input, whatever --ignore says. */
#include "replay/verify/baseline.h"

#include "diff/finding/changes.h"
#include "diff/finding/gaps.h"
#include "replay/run/inputs.h"

typedef struct update {
    const char *name;
    rtk_walk walk;
    rtk_pairing whole; /* ignores nothing */
    rtk_inputs inputs[RTK_SIDES];
    uint64_t frames_compared;
    uint64_t frames_changed;
    uint64_t frames_unproven;
} update;

static bool keeps_inputs(update *work, int64_t frame, rtk_span old, rtk_span renewed,
                         rtk_error *error)
{
    rtk_inputs *inputs = work->inputs;
    rtk_tally tally;
    if (!rtk_inputs_decode(&inputs[RTK_LEFT], rtk_log_schema(work->walk.logs[RTK_LEFT]), old,
                           error) ||
        !rtk_inputs_decode(&inputs[RTK_RIGHT], rtk_log_schema(work->walk.logs[RTK_RIGHT]), renewed,
                           error) ||
        !rtk_tally_tables(&tally, &work->whole, &inputs[RTK_LEFT].tables, &inputs[RTK_RIGHT].tables,
                          error)) {
        return false;
    }
    /* A tally leaves out tables that are cosmetic, and the count of rows does not. */
    if (!rtk_tally_differs(&tally) &&
        rtk_inputs_row_count(&inputs[RTK_LEFT]) == rtk_inputs_row_count(&inputs[RTK_RIGHT])) {
        return true;
    }
    rtk_say_update_loses(error, work->name, frame, false);
    return false;
}

static bool keeps_frames(update *work, rtk_error *error)
{
    rtk_log *const *logs = work->walk.logs;
    if (!keeps_inputs(work, RTK_NO_FRAME, rtk_log_setup(logs[RTK_LEFT]),
                      rtk_log_setup(logs[RTK_RIGHT]), error)) {
        return false;
    }
    rtk_step step;
    rtk_found found = RTK_FOUND;
    while ((found = rtk_walk_next(&work->walk, &step, error)) == RTK_FOUND) {
        const rtk_frame *old = step.frame[RTK_LEFT];
        const rtk_frame *renewed = step.frame[RTK_RIGHT];
        if (renewed == NULL) {
            rtk_say_update_loses(error, work->name, step.number, true);
            return false;
        }
        if (old != NULL && !keeps_inputs(work, step.number, old->inputs, renewed->inputs, error)) {
            return false;
        }
        work->frames_compared += step.state_compared;
        work->frames_changed += step.state_differs;
        work->frames_unproven += step.verdict == RTK_FRAME_UNPROVEN;
    }
    return found == RTK_NONE;
}

static bool check_and_describe(const rtk_baseline *baseline, rtk_log *old, rtk_log *renewed,
                               rtk_error *error)
{
    const rtk_compare_options *options = &baseline->options->compare;
    const rtk_compare_options renames = {.renames = options->renames,
                                         .rename_count = options->rename_count};
    rtk_finding *changes = &baseline->result->changes;
    update work = {.name = baseline->result->name};
    const bool ok = rtk_walk_init(&work.walk, old, renewed, options, error) &&
                    rtk_pairing_init(&work.whole, rtk_log_schema(old), rtk_log_schema(renewed),
                                     &renames, error) &&
                    keeps_frames(&work, error);
    if (ok) {
        rtk_note_schema_changes(changes, &work.whole);
        rtk_note_log_changes(changes, rtk_log_describe(old), rtk_log_describe(renewed));
        rtk_note_state_changes(changes, &baseline->result->checks[0].finding,
                               work.frames_unproven == 0 ? work.frames_changed : 0,
                               work.frames_compared);
    }
    rtk_inputs_free(&work.inputs[RTK_LEFT]);
    rtk_inputs_free(&work.inputs[RTK_RIGHT]);
    rtk_pairing_free(&work.whole);
    rtk_walk_free(&work.walk);
    return ok && rtk_finding_check(changes, error);
}

/* A log that does not even pass against itself could never pass against a program. */
static bool can_be_baseline(rtk_named_log log, const char *name, rtk_error *error)
{
    const rtk_compare_options options = {.skip_spread = true};
    rtk_finding finding;
    bool passes = rtk_named_logs_compare(log, log, &options, &finding, error);
    if (passes && rtk_verdict_of(&finding) != RTK_VERDICT_SAME) {
        rtk_say_gaps(error, &finding);
        passes = false;
    }
    rtk_finding_free(&finding);
    if (!passes) {
        rtk_error_prefix(error, "%s would be no baseline", name);
    }
    return passes;
}

bool rtk_baseline_update(rtk_baseline *baseline, rtk_error *error)
{
    rtk_verified_log *result = baseline->result;
    const rtk_named_log old_log = {result->name, result->name};
    const rtk_named_log run = {rtk_baseline_attempt(baseline, 0, 0)->replay.run_log.text,
                               rtk_launch_name(&baseline->launches[0])};
    if (rtk_find_lost_input(old_log, run, &baseline->options->compare, RTK_MAX_FRAME, true,
                            error) != RTK_NONE) {
        return false;
    }
    rtk_log *old = rtk_named_log_open(old_log, error);
    rtk_log *renewed = old != NULL ? rtk_named_log_open(run, error) : NULL;
    const bool ok = renewed != NULL && check_and_describe(baseline, old, renewed, error);
    rtk_log_close(old);
    rtk_log_close(renewed);
    return ok && can_be_baseline(run, result->name, error) &&
           (result->changes.notes.count == 0 ||
            (rtk_output_open(&result->update, result->name, RTK_OUTPUT_UPDATE, error) &&
             rtk_copy_log(run.path, result->update.temporary, error)));
}
