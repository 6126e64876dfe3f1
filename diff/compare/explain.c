/* Reads the first frame that differs, and follows the difference through the next ones. */
#include "diff/compare/explain.h"

#include "diff/compare/traces.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum {
    HEALING_FRAMES = 256, /* compared frames in which to look for a difference healing */
    SPREAD_POINTS = 7     /* it is measured after 1, 2, 4 ... 64 of them */
};

static bool step_to(rtk_walk *walk, int64_t frame, rtk_step *step, rtk_error *error)
{
    rtk_walk_seek(walk, frame);
    const rtk_found found = rtk_walk_next(walk, step, error);
    if (found != RTK_FAILED && (found == RTK_NONE || step->verdict == RTK_FRAME_MISSING)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "frame %" PRId64 " left a log while it was read",
                        frame);
    }
    return found == RTK_FOUND;
}

static bool copy_dumps(rtk_walk *walk, const rtk_step *step, rtk_state copies[RTK_SIDES],
                       bool copied[RTK_SIDES], rtk_error *error)
{
    const rtk_state *states[RTK_SIDES];
    bool ok = rtk_walk_dumps(walk, step, states, error);
    for (int side = 0; ok && side < RTK_SIDES; side++) {
        copied[side] = states[side] != NULL;
        ok = !copied[side] || rtk_state_copy(&copies[side], states[side], error);
    }
    return ok;
}

/* The step has left its decoded inputs in the walk. */
static bool list_inputs(rtk_bad_frame *bad_frame, rtk_error *error)
{
    const rtk_inputs *inputs = bad_frame->walk->inputs;
    rtk_differences *differences = &bad_frame->finding->first.inputs;
    if (!rtk_list_differences(differences, bad_frame->pairing, &inputs[RTK_LEFT].tables,
                              &inputs[RTK_RIGHT].tables, bad_frame->finding, error)) {
        return false;
    }
    const rtk_table_pair *table =
        rtk_inputs_calls_differ(bad_frame->pairing, &inputs[RTK_LEFT], &inputs[RTK_RIGHT]);
    if (table != NULL && differences->cells + differences->lone_row_total == 0) {
        rtk_finding_note(bad_frame->finding,
                         "the same rows of %s came in different retick_input calls", table->name);
    }
    return true;
}

static bool read_bad_frame(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_walk *walk = bad_frame->walk;
    const rtk_divergence *first = &bad_frame->finding->first;
    rtk_step step;
    if (first->earliest_frame == first->frame && first->last_equal_frame != RTK_NO_FRAME &&
        (!step_to(walk, first->last_equal_frame, &step, error) ||
         !copy_dumps(walk, &step, bad_frame->before, bad_frame->has_before, error))) {
        return false;
    }
    if (!step_to(walk, first->frame, &step, error) ||
        !copy_dumps(walk, &step, bad_frame->now, bad_frame->has_now, error)) {
        return false;
    }
    bad_frame->state_differs = step.state_differs;
    bad_frame->inputs_differ = step.inputs_differ;
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_frame *frame = step.frame[side];
        bad_frame->serials[side] = frame->serial;
        if (step.state_compared &&
            !rtk_digest_copy(&bad_frame->digests[side], frame->digest, error)) {
            return false;
        }
    }
    return !step.inputs_differ || list_inputs(bad_frame, error);
}

static bool list_state(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_finding *finding = bad_frame->finding;
    rtk_divergence *first = &finding->first;
    if (!bad_frame->state_differs) {
        const bool was_compared = finding->last_compared == first->frame;
        first->state.cells = was_compared ? 0 : RTK_UNKNOWN;
        first->state.lone_row_total = first->state.cells;
        return true;
    }
    first->from_checksums = !bad_frame->has_now[RTK_LEFT] || !bad_frame->has_now[RTK_RIGHT];
    const rtk_state *now = bad_frame->now;
    const bool ok =
        first->from_checksums
            ? rtk_explain_from_checksums(bad_frame, error)
            : rtk_list_differences(&first->state, bad_frame->pairing, &now[RTK_LEFT].tables,
                                   &now[RTK_RIGHT].tables, finding, error) &&
                  (bad_frame->pairing->ignore_traces ||
                   rtk_list_traces(finding, &now[RTK_LEFT], &now[RTK_RIGHT], error));
    first->unexplained = !first->traces_differ && first->state.change_count == 0 &&
                         first->state.lone_row_count == 0 && first->state.reordered_count == 0;
    return ok;
}

static void suggest_bisection(const rtk_bad_frame *bad_frame)
{
    rtk_finding *finding = bad_frame->finding;
    const rtk_divergence *first = &finding->first;
    const rtk_compare_options *options = &bad_frame->walk->options;
    const bool is_coarse = first->earliest_frame < first->frame ||
                           (first->from_checksums && first->state.cells == RTK_UNKNOWN);
    if (!is_coarse || options->from_text || (options->has_from && !first->from_checksums)) {
        return;
    }
    rtk_buffer command = {0};
    const char *name = finding->sides[RTK_LEFT].name;
    rtk_put_format(&command, "retick bisect %s", *name == '-' ? "./" : "");
    rtk_put_escaped(&command, rtk_span_of(name), RTK_ESCAPE_SHELL);
    rtk_put_string(&command, " --left ");
    rtk_put_escaped(&command, rtk_span_of("LEFT PROGRAM"), RTK_ESCAPE_SHELL);
    rtk_put_string(&command, " --right ");
    rtk_put_escaped(&command, rtk_span_of("RIGHT PROGRAM"), RTK_ESCAPE_SHELL);
    const rtk_log *log = bad_frame->walk->logs[RTK_LEFT];
    if (rtk_schema_find(rtk_log_schema(log), RTK_DESCRIPTION_INPUT) != NULL) {
        rtk_put_string(&command, " --tick 'FUNCTION'");
    }
    for (size_t i = 0; i < options->ignore_count; i++) {
        rtk_put_string(&command, " --ignore ");
        rtk_put_escaped(&command, rtk_span_of(options->ignore[i]), RTK_ESCAPE_SHELL);
    }
    for (size_t i = 0; i < options->rename_count; i++) {
        rtk_put_string(&command, " --rename ");
        rtk_put_escaped(&command, rtk_span_of(options->renames[i]), RTK_ESCAPE_SHELL);
    }
    finding->narrow_command = rtk_finding_copy(finding, rtk_buffer_string(&command));
    finding->out_of_memory |= command.failed;
    rtk_buffer_free(&command);
}

static bool follow(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_walk *walk = bad_frame->walk;
    rtk_finding *finding = bad_frame->finding;
    bool state_differed = bad_frame->state_differs;
    rtk_walk_seek(walk, finding->first.frame + 1);
    for (uint32_t count = 1; count <= HEALING_FRAMES && finding->relapsed_frame == RTK_NO_FRAME;) {
        rtk_step step;
        const rtk_found found = rtk_walk_next(walk, &step, error);
        if (found != RTK_FOUND || walk->at_end[RTK_LEFT] || walk->at_end[RTK_RIGHT] ||
            (walk->options.has_to && step.number > walk->options.to)) {
            return found != RTK_FAILED;
        }
        if (!step.state_compared) {
            continue;
        }
        const bool has_healed = finding->healed_frame != RTK_NO_FRAME;
        if (has_healed && step.state_differs) {
            finding->relapsed_frame = step.number;
        } else if (!has_healed && state_differed && !step.state_differs) {
            finding->healed_frame = step.number;
        } else if (step.state_differs && finding->spread_count < SPREAD_POINTS &&
                   ((count & (count - 1)) == 0 || !state_differed)) {
            if (!rtk_walk_measure(walk, &step, &finding->spread[finding->spread_count], error)) {
                return false;
            }
            finding->spread_count++;
        }
        state_differed |= step.state_differs;
        count++;
    }
    return true;
}

bool rtk_explain_spread(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_finding *finding = bad_frame->finding;
    finding->spread = rtk_finding_allocate(finding, SPREAD_POINTS, sizeof *finding->spread);
    if (!rtk_finding_check(finding, error)) {
        return false;
    }
    if (follow(bad_frame, error)) {
        return true;
    }
    /* The divergence stands, whatever is wrong with later frames. */
    rtk_finding_warn(finding, "after the divergence: %s", error->message);
    return error->code != RETICK_ERROR_MEMORY;
}

bool rtk_explain(rtk_walk *walk, rtk_finding *finding, rtk_error *error)
{
    rtk_bad_frame bad_frame = {.walk = walk, .finding = finding, .pairing = &walk->pairing};
    const bool ok = read_bad_frame(&bad_frame, error) && list_state(&bad_frame, error) &&
                    rtk_explain_phase(&bad_frame, error) &&
                    rtk_explain_symptom(&bad_frame, error) &&
                    (walk->options.skip_spread || rtk_explain_spread(&bad_frame, error));
    if (ok) {
        suggest_bisection(&bad_frame);
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_digest_free(&bad_frame.digests[side]);
        rtk_state_free(&bad_frame.now[side]);
        rtk_state_free(&bad_frame.before[side]);
    }
    rtk_pairing_free(&bad_frame.own_pairing);
    rtk_projection_free(&bad_frame.projection);
    return ok;
}
