/* What counts as the same fault. */
#include "replay/minimize/trial.h"

#include "replay/run/follow.h"

#include <stdio.h>

static void name_fault(rtk_fault *fault, rtk_fault_kind kind, const char *table, const char *field)
{
    fault->kind = kind;
    snprintf(fault->table, sizeof fault->table, "%s", table);
    snprintf(fault->field, sizeof fault->field, "%s", field);
}

static void learn_divergence(rtk_fault *fault, const rtk_divergence *first)
{
    const rtk_differences *state = &first->state;
    if (state->change_count > 0) {
        name_fault(fault, RTK_FAULT_FIELD, state->changes[0].table, state->changes[0].field);
    } else if (state->lone_row_count > 0) {
        name_fault(fault, RTK_FAULT_ROWS, state->lone_rows[0].table, "");
    } else if (state->reordered_count > 0) {
        name_fault(fault, RTK_FAULT_ROWS, state->reordered[0], "");
    } else {
        fault->kind = first->traces_differ ? RTK_FAULT_TRACES : RTK_FAULT_OTHER;
    }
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
    rtk_fault seen = {0};
    learn_divergence(&seen, first);
    return fault->kind != RTK_FAULT_FIELD && seen.kind == fault->kind &&
           strcmp(seen.table, fault->table) == 0;
}

/* A sanitizer or an assertion may exit with a status and no signal. */
static bool is_crash(const rtk_run_report *report)
{
    return report->opened &&
           (report->outcome == RTK_RUN_CRASHED || report->outcome == RTK_RUN_EXITED);
}

static bool judge_crash(const rtk_fault *fault, const rtk_run *runs, size_t count,
                        const rtk_log_range *range, rtk_trial *trial, rtk_error *error)
{
    const rtk_run_report *report = &runs[fault->side].report;
    trial->shows_fault = is_crash(report) && report->exit.signal == fault->exit.signal &&
                         (report->exit.signal != 0 || report->exit.status == fault->exit.status);
    const int64_t next =
        report->last_frame != RTK_NO_FRAME ? report->last_frame + 1 : range->first_frame;
    trial->frame = next < range->last_frame ? next : range->last_frame;
    const rtk_run *other = &runs[count - 1 - (size_t)fault->side];
    int64_t reached = RTK_NO_FRAME;
    const bool read = rtk_last_whole_frame(other->log.text, &reached, error);
    if (read && reached >= trial->frame) {
        trial->witness = other->log;
    }
    return read;
}

static bool run_for_divergence(const rtk_trial_setup *setup, rtk_run runs[RTK_SIDES],
                               rtk_fault *fault, rtk_trial *trial, rtk_error *error)
{
    const rtk_follow follow = {
        .runs = runs, .compare = &setup->compare, .control = &setup->control};
    rtk_finding finding;
    const bool compared = rtk_follow_runs(&follow, &finding, error);
    if (compared && finding.result == RTK_DIVERGED && finding.first.frame != RTK_NO_FRAME) {
        if (fault->kind == RTK_FAULT_NONE) {
            learn_divergence(fault, &finding.first);
        }
        trial->shows_fault = shows_divergence(fault, &finding.first);
        trial->frame = finding.first.frame;
        trial->witness = runs[RTK_LEFT].log;
    }
    rtk_finding_free(&finding);
    return compared;
}

/* The frame of a crash is not known from this run, so the whole log stands for now. */
static bool learn_crash(rtk_fault *fault, const rtk_run *runs, size_t count,
                        const rtk_log_range *range, rtk_trial *trial)
{
    for (size_t side = 0; side < count; side++) {
        if (is_crash(&runs[side].report)) {
            *fault = (rtk_fault){
                .kind = RTK_FAULT_CRASH, .side = (rtk_side)side, .exit = runs[side].report.exit};
            trial->shows_fault = true;
            trial->frame = range->last_frame;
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
    if (!rtk_log_range_read(&range, log, NULL, error)) {
        return false;
    }
    const double started_at = rtk_clock_seconds();
    const bool learning = fault->kind == RTK_FAULT_NONE;
    const size_t count = setup->sides[RTK_RIGHT] != NULL ? RTK_SIDES : 1;
    rtk_recorder_env env = rtk_log_range_env(&range, log.path, &setup->compare);
    env.full_hashes = true;
    env.unbuffered = fault->kind == RTK_FAULT_CRASH;
    rtk_run runs[RTK_SIDES];
    for (size_t side = 0; side < count; side++) {
        rtk_run_start(&runs[side], setup->sides[side], &env, &setup->control, scratch);
    }

    bool compared = true;
    if (count == RTK_SIDES && fault->kind != RTK_FAULT_CRASH) {
        compared = run_for_divergence(setup, runs, fault, trial, error);
    } else {
        rtk_runs_finish(runs, count);
    }
    if (fault->kind == RTK_FAULT_CRASH) {
        compared = judge_crash(fault, runs, count, &range, trial, error);
    }
    if (!compared && error->code == RETICK_ERROR_MEMORY) {
        return false; /* it says nothing of whether the fault is there */
    }
    for (size_t side = 0; side < count; side++) {
        if (runs[side].report.outcome == RTK_RUN_MISSING) {
            return rtk_fail_with_run(&trial->failure, &runs[side], error); /* nor does this */
        }
    }
    trial->seconds = rtk_clock_seconds() - started_at;
    if (!learning || trial->shows_fault || learn_crash(fault, runs, count, &range, trial)) {
        return true;
    }
    for (size_t side = 0; side < count; side++) {
        rtk_run_judge_length(&runs[side], &range);
        if (rtk_run_failed(&runs[side].report)) {
            return rtk_fail_with_run(&trial->failure, &runs[side], error);
        }
    }
    return compared;
}
