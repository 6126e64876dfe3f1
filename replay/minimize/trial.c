/* What counts as the same fault. */
#include "replay/minimize/trial.h"

#include "diff/compare/verdict.h"
#include "diff/finding/gaps.h"
#include "replay/run/runner.h"

#include <stdio.h>

const char *rtk_fault_name(rtk_fault_kind kind)
{
    static const char *const names[] = {
        [RTK_FAULT_FIELD] = "field",   [RTK_FAULT_ROWS] = "rows",   [RTK_FAULT_TRACES] = "traces",
        [RTK_FAULT_FRAMES] = "frames", [RTK_FAULT_OTHER] = "other", [RTK_FAULT_CRASH] = "crash"};
    return names[kind];
}

static rtk_fault named_fault(rtk_fault_kind kind, const char *table, const char *field)
{
    rtk_fault fault = {.kind = kind};
    snprintf(fault.table, sizeof fault.table, "%s", table);
    snprintf(fault.field, sizeof fault.field, "%s", field);
    return fault;
}

rtk_fault rtk_fault_of_divergence(const rtk_divergence *first)
{
    const rtk_differences *state = &first->state;
    if (first->missing_side != RTK_NO_SIDE) {
        return (rtk_fault){.kind = RTK_FAULT_FRAMES};
    }
    if (state->change_count > 0) {
        return named_fault(RTK_FAULT_FIELD, state->changes[0].table, state->changes[0].field);
    }
    if (state->lone_row_count > 0) {
        return named_fault(RTK_FAULT_ROWS, state->lone_rows[0].table, "");
    }
    if (state->reordered_count > 0) {
        return named_fault(RTK_FAULT_ROWS, state->reordered[0], "");
    }
    return (rtk_fault){.kind = first->traces_differ ? RTK_FAULT_TRACES : RTK_FAULT_OTHER};
}

/* A sanitizer or an assertion may exit with a status and no signal. */
rtk_fault rtk_fault_of_run(const rtk_run_report *report, rtk_side side)
{
    if (report->opened && report->outcome == RTK_RUN_TIMED_OUT && report->stalled) {
        return (rtk_fault){.kind = RTK_FAULT_CRASH, .side = side, .hangs = true};
    }
    if (report->opened &&
        (report->outcome == RTK_RUN_CRASHED || report->outcome == RTK_RUN_EXITED)) {
        return (rtk_fault){.kind = RTK_FAULT_CRASH, .side = side, .exit = report->exit};
    }
    return (rtk_fault){.kind = RTK_FAULT_NONE};
}

bool rtk_same_fault(const rtk_fault *one, const rtk_fault *other)
{
    return one->kind == other->kind && strcmp(one->table, other->table) == 0 &&
           strcmp(one->field, other->field) == 0 && one->hangs == other->hangs &&
           one->exit.signal == other->exit.signal &&
           (one->exit.signal != 0 || one->exit.status == other->exit.status);
}

static bool shows_divergence(const rtk_fault *fault, const rtk_divergence *first)
{
    const rtk_differences *state = &first->state;
    for (size_t i = 0; fault->kind == RTK_FAULT_FIELD && i < state->change_count; i++) {
        if (strcmp(state->changes[i].table, fault->table) == 0 &&
            strcmp(state->changes[i].field, fault->field) == 0) {
            return true;
        }
    }
    const rtk_fault seen = rtk_fault_of_divergence(first);
    return rtk_same_fault(&seen, fault);
}

static void judge_crash(const rtk_fault *fault, const rtk_runner *runner, rtk_trial *trial)
{
    const rtk_log_range *range = runner->range;
    const rtk_run_report *report = &runner->runs[fault->side].report;
    const rtk_fault seen = rtk_fault_of_run(report, fault->side);
    trial->shows_fault = rtk_same_fault(&seen, fault);
    const int64_t next =
        report->last_frame != RTK_NO_FRAME ? report->last_frame + 1 : range->first_frame;
    trial->frame = next < range->last_frame ? next : range->last_frame;
    const rtk_side witness =
        runner->sides[RTK_RIGHT] != NULL ? rtk_other_side(fault->side) : fault->side;
    if (runner->runs[witness].report.last_frame >= trial->frame) {
        trial->witness = runner->runs[witness].log;
    }
}

/* The other side may have been stopped before this frame, so the whole log stands for now. */
static bool learn_crash(rtk_fault *fault, const rtk_runner *runner, rtk_trial *trial)
{
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        *fault = rtk_fault_of_run(&runner->runs[side].report, side);
        if (fault->kind == RTK_FAULT_CRASH) {
            trial->shows_fault = true;
            trial->frame = runner->range->last_frame;
            return true;
        }
    }
    return false;
}

bool rtk_trial_run(const rtk_trial_setup *setup, rtk_named_log log, rtk_fault *fault,
                   rtk_scratch *scratch, rtk_trial *trial, rtk_error *error)
{
    memset(trial, 0, sizeof *trial);
    rtk_log_range range;
    if (!rtk_log_range_read(&range, log, &setup->compare, error)) {
        return false;
    }
    const double started_at = rtk_clock_seconds();
    const bool learning = fault->kind == RTK_FAULT_NONE;
    const bool compares = setup->sides[RTK_RIGHT] != NULL && fault->kind != RTK_FAULT_CRASH;
    rtk_recorder_env env = rtk_log_range_env(&range, log.path, &setup->compare);
    env.full_hashes = true;
    env.unbuffered = fault->kind == RTK_FAULT_CRASH;
    rtk_runner runner = {.sides = {setup->sides[RTK_LEFT], setup->sides[RTK_RIGHT]},
                         .env = {env, env},
                         .log = log,
                         .range = &range,
                         .compare = &setup->compare,
                         .control = &setup->control,
                         .scratch = scratch,
                         .progress = rtk_bisect_progress_of(RTK_STAGE_CHECKSUMS, range.first_frame,
                                                            range.last_frame)};
    rtk_finding finding;
    rtk_finding_init(&finding);
    bool ran = rtk_runner_run(&runner, compares ? &finding : NULL, error);
    trial->seconds = rtk_clock_seconds() - started_at;
    trial->failure = runner.failure;
    if (fault->kind == RTK_FAULT_CRASH) {
        judge_crash(fault, &runner, trial);
    } else if (ran && finding.result == RTK_DIVERGED) {
        if (learning) {
            *fault = rtk_fault_of_divergence(&finding.first);
        }
        trial->shows_fault = shows_divergence(fault, &finding.first);
        trial->frame = finding.first.frame;
        trial->witness = runner.runs[RTK_LEFT].log;
    } else if (ran && learning && rtk_verdict_of(&finding) == RTK_VERDICT_INCONCLUSIVE) {
        rtk_say_gaps(error, &finding);
        ran = false;
    }
    rtk_finding_free(&finding);
    /* These say nothing of whether the fault is there. */
    const bool is_void = (!ran && error->code == RETICK_ERROR_MEMORY) ||
                         runner.runs[RTK_LEFT].report.outcome == RTK_RUN_MISSING ||
                         runner.runs[RTK_RIGHT].report.outcome == RTK_RUN_MISSING;
    if (is_void && ran) {
        *error = runner.failure.error;
    }
    return !is_void && (ran || !learning || learn_crash(fault, &runner, trial));
}
