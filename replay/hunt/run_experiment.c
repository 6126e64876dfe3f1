/* A hit counts only if it comes again, at the same frame unless the experiment depends on luck.
 * Bisecting then re-runs the pinned side too, which catches a program that drifts with time. */
#include "replay/hunt/run_experiment.h"

#include "diff/finding/gaps.h"
#include "replay/bisect/bisect.h"

#include <inttypes.h>

enum { DEFAULT_REPEATS = 3, FLAKY_CONFIRMATIONS = 8, FLAKY_BISECTIONS = 3 };

typedef enum trial_result {
    TRIAL_SAME,
    TRIAL_DIFFERS,
    TRIAL_FAILS,
    TRIAL_TIMES_OUT,
    TRIAL_UNTESTED
} trial_result;

typedef struct experiment_run {
    rtk_experiment *experiment;
    const rtk_experiment_def *def;
    const rtk_pinned_run *pinned;
    uint32_t cpu;
    rtk_conditions conditions;
    rtk_compare_options compare;
    rtk_error *error;
} experiment_run;

static const char *log_to_replay(const experiment_run *work)
{
    return work->conditions.rejoins ? work->pinned->snapshot_log.text : work->pinned->options->log;
}

static trial_result untested_trial(rtk_finding *finding, const char *reason)
{
    rtk_finding_free(finding);
    finding->evidence = rtk_finding_copy(finding, reason);
    return TRIAL_UNTESTED;
}

/* A program that gives up or hangs only under this condition has shown a difference. One that never
 * opens its recorder, or whose recorder fails, has not been tested. */
static trial_result judge_failure(const rtk_runner *runner, rtk_finding *finding)
{
    const rtk_run_report *report = &runner->failure;
    const bool timed_out = report->outcome == RTK_RUN_TIMED_OUT;
    const bool gave_up = report->outcome == RTK_RUN_CRASHED || report->outcome == RTK_RUN_EXITED ||
                         report->outcome == RTK_RUN_ENDED_EARLY;
    if (!report->opened || !(timed_out || gave_up)) {
        return untested_trial(finding, report->error.message);
    }
    const int64_t frame =
        report->last_frame != RTK_NO_FRAME ? report->last_frame + 1 : runner->range->first_frame;
    rtk_finding_set_missing_frame(finding, RTK_RIGHT, frame, report->error.message);
    finding->complete = false;
    finding->first.site.no_line = RTK_NO_LINE_FAILED_FIRST;
    return timed_out && !report->stalled ? TRIAL_TIMES_OUT : TRIAL_FAILS;
}

/* A game that rolls back by itself returns to states of its own, and so skips frames that a
 * load has just undone. The traces made before the skip are then not those of its frame. */
static bool has_skipped_frames(const rtk_finding *finding)
{
    const rtk_differences *state = &finding->first.state;
    return finding->frames_missing > 0 && finding->first.traces_differ &&
           state->change_count == 0 && state->lone_row_count == 0 && state->reordered_count == 0;
}

/* `trouble` is null unless the runner failed. */
static trial_result judge_run(const rtk_runner *runner, const rtk_error *trouble,
                              rtk_finding *finding)
{
    if (trouble != NULL && rtk_run_failed(&runner->failure)) {
        return judge_failure(runner, finding);
    }
    if (trouble != NULL) {
        return untested_trial(finding, trouble->message);
    }
    if (has_skipped_frames(finding)) {
        return untested_trial(
            finding, "the program left out frames; in a replay it must not roll back by itself");
    }
    return finding->result == RTK_DIVERGED ? TRIAL_DIFFERS : TRIAL_SAME;
}

/* The pinned run left no dumps. Where only values can decide, both sides run again. */
static bool run_beside_pinned(const experiment_run *work, rtk_runner *runner, rtk_finding *finding)
{
    const rtk_conditions base = {0};
    rtk_staged_run left;
    bool ran = rtk_staged_run_init(&left, &work->pinned->pins, &base, "the pinned run",
                                   work->cpu + 1, work->error);
    if (ran) {
        runner->sides[RTK_LEFT] = &left.launch;
        runner->env[RTK_RIGHT].level = RETICK_LEVEL_DUMPS;
        runner->env[RTK_LEFT] = runner->env[RTK_RIGHT];
        rtk_finding_free(finding);
        ran = rtk_runner_run(runner, finding, work->error);
    }
    rtk_staged_run_free(&left);
    return ran;
}

/* One run, compared with the pinned one. It initialises `finding`, whose evidence says what went
 * wrong with a run that fails or tests nothing. */
static bool try_once(experiment_run *work, rtk_finding *finding, trial_result *result)
{
    const rtk_pinned_run *pinned = work->pinned;
    rtk_staged_run staged;
    rtk_scratch scratch = {0};
    work->experiment->runs++;
    rtk_finding_init(finding);
    bool tried = rtk_staged_run_init(&staged, &pinned->pins, &work->conditions, "the program",
                                     work->cpu, work->error);
    if (tried) {
        rtk_runner runner = rtk_hunt_runner(pinned, &staged.launch, &scratch);
        runner.env[RTK_RIGHT].replay = log_to_replay(work);
        runner.left_log = (rtk_named_log){pinned->pinned_log.text, "the pinned run"};
        runner.compare = &work->compare;
        runner.to_the_end = true;
        bool ran = rtk_runner_run(&runner, finding, work->error);
        if (ran && finding->needs_dumps) {
            ran = run_beside_pinned(work, &runner, finding);
        }
        *result = judge_run(&runner, ran ? NULL : work->error, finding);
        tried = !rtk_control_cancelled(&pinned->control) ||
                RTK_FAIL(work->error, RETICK_ERROR_REPLAY, "interrupted");
    }
    rtk_scratch_close(&scratch);
    rtk_staged_run_free(&staged);
    return tried;
}

static bool set_variant(experiment_run *work, uint32_t variant)
{
    work->conditions = (rtk_conditions){.variable = work->def->variable};
    if (!work->def->vary(&work->conditions, work->pinned, variant)) {
        return false;
    }
    work->compare = work->pinned->options->compare;
    work->compare.progress = (rtk_progress){0};
    work->compare.left_is_rerun = true;
    work->compare.right_is_rerun = true;
    work->compare.overlap = work->def->rewinds; /* see has_skipped_frames */
    if (work->conditions.rejoins) {
        work->compare.has_from = true;
        work->compare.from = work->conditions.rejoin_frame;
        work->compare.equal_before_from = true;
    }
    return true;
}

/* Tries each variant until one is not the same. The experiment's finding is the last trial's. */
static bool search(experiment_run *work, trial_result *result)
{
    const uint32_t asked = work->pinned->options->repeats;
    const uint32_t tries = asked > 0 ? asked : DEFAULT_REPEATS;
    const uint32_t repeats = work->def->flaky ? tries : 1;
    *result = TRIAL_SAME;
    for (uint32_t variant = 0; *result == TRIAL_SAME && set_variant(work, variant); variant++) {
        for (uint32_t i = 0; i < repeats && *result == TRIAL_SAME; i++) {
            rtk_finding_free(&work->experiment->finding);
            if (!try_once(work, &work->experiment->finding, result)) {
                return false;
            }
        }
    }
    return true;
}

/* Whether a hit may come again at any frame. In a program with threads that could be a race under
 * any condition, so it counts only for the experiments that look for races. */
static bool may_wander(const experiment_run *work)
{
    return work->def->flaky &&
           (!work->pinned->has_threads || work->def->cause != RTK_CAUSE_ADDRESSES);
}

static bool repeat(experiment_run *work, bool *confirmed)
{
    const bool flaky = work->def->flaky;
    *confirmed = false;
    for (uint32_t i = 0; i < (flaky ? FLAKY_CONFIRMATIONS : 1) && !*confirmed; i++) {
        rtk_finding again;
        trial_result result = TRIAL_UNTESTED;
        const bool tried = try_once(work, &again, &result);
        *confirmed = result != TRIAL_SAME && result != TRIAL_UNTESTED &&
                     ((may_wander(work) && result != TRIAL_TIMES_OUT) ||
                      again.first.frame == work->experiment->finding.first.frame);
        rtk_finding_free(&again);
        if (!tried) {
            return false;
        }
    }
    return true;
}

/* Takes the bisection's finding, if it met the difference and says no less than the one so far. */
static void adopt(experiment_run *work, rtk_bisection *bisection, bool *confirmed)
{
    rtk_finding *finding = &work->experiment->finding;
    const bool diverged = bisection->finding.result == RTK_DIVERGED;
    if (!may_wander(work)) {
        *confirmed = diverged && !bisection->unstable[RTK_LEFT] &&
                     (work->def->flaky || bisection->finding.first.frame == finding->first.frame);
    }
    if (diverged && (finding->first.from_checksums || !bisection->finding.first.from_checksums)) {
        rtk_finding_free(finding);
        *finding = bisection->finding;
        rtk_finding_init(&bisection->finding);
    } else if (finding->first.from_checksums) {
        finding->first.site.no_line = RTK_NO_LINE_NOT_REPEATED;
    }
    /* Bisect warns of a side that does not repeat itself, and suggests a hunt. */
    if (diverged && (bisection->unstable[RTK_LEFT] || bisection->unstable[RTK_RIGHT])) {
        finding->warnings.count = 0;
    }
}

static bool bisect(experiment_run *work, bool *confirmed)
{
    const rtk_pinned_run *pinned = work->pinned;
    const rtk_conditions base = {0};
    rtk_staged_run sides[RTK_SIDES] = {0};
    rtk_bisection *bisection = rtk_allocate(NULL, sizeof *bisection);
    bool done = (bisection || RTK_FAIL_MEMORY(work->error)) &&
                rtk_staged_run_init(&sides[RTK_LEFT], &pinned->pins, &base, "the pinned run",
                                    work->cpu, work->error) &&
                rtk_staged_run_init(&sides[RTK_RIGHT], &pinned->pins, &work->conditions,
                                    "the varied run", work->cpu + 1, work->error);
    if (done) {
        /* Starting from a snapshot would be a second thing varied. */
        const rtk_bisect_options options = {.log = log_to_replay(work),
                                            .log_name = pinned->options->log_name,
                                            .sides = {&sides[0].launch, &sides[1].launch},
                                            .compare = work->compare,
                                            .control = pinned->control,
                                            .depth = pinned->options->no_root ? RTK_BISECT_TO_LINE
                                                                              : RTK_BISECT_TO_ROOT,
                                            .root_seconds = pinned->options->root_seconds,
                                            .no_snapshots = true,
                                            .source_root = pinned->options->source_root};
        if (rtk_bisect(&options, bisection, work->error)) {
            adopt(work, bisection, confirmed);
        } else {
            rtk_finding_warn(&work->experiment->finding, "it could not be bisected: %s",
                             work->error->message);
        }
        rtk_bisection_free(bisection);
    }
    rtk_staged_run_free(&sides[RTK_LEFT]);
    rtk_staged_run_free(&sides[RTK_RIGHT]);
    rtk_release(NULL, bisection);
    return done;
}

static void conclude(const experiment_run *work, trial_result result, bool confirmed)
{
    rtk_experiment *experiment = work->experiment;
    rtk_finding *finding = &experiment->finding;
    experiment->result = confirmed ? RTK_EXPERIMENT_DIVERGED : RTK_EXPERIMENT_UNCONFIRMED;
    experiment->cause = confirmed ? work->def->cause : RTK_CAUSE_UNSTABLE;
    if (finding->first.site.kind == RTK_WRITE_NEVER_INITIALISED) {
        experiment->cause = RTK_CAUSE_UNINITIALISED;
    }
    if (result != TRIAL_DIFFERS || finding->first.missing_side != RTK_NO_SIDE) {
        experiment->remark = finding->evidence;
    } else if (!confirmed) {
        experiment->remark = "runs under the same conditions did not agree";
    } else if (work->conditions.rejoins) {
        experiment->remark =
            rtk_finding_format(finding, "joined at frame %" PRId64, work->conditions.rejoin_frame);
    }
}

/* A run that timed out while its log still grew, and not twice at one frame, may only be slow. */
static bool leave_untested(rtk_experiment *experiment, rtk_error *error)
{
    rtk_error reason;
    rtk_error_set(&reason, RETICK_OK, "%s", experiment->finding.evidence);
    untested_trial(&experiment->finding, reason.message);
    experiment->remark = experiment->finding.evidence;
    rtk_gap_experiment(&experiment->finding, experiment->name, reason.message);
    return rtk_finding_check(&experiment->finding, error);
}

bool rtk_run_experiment(rtk_experiment *experiment, const rtk_experiment_def *def,
                        const rtk_pinned_run *pinned, uint32_t cpu, rtk_error *error)
{
    experiment_run work = {
        .experiment = experiment, .def = def, .pinned = pinned, .cpu = cpu, .error = error};
    trial_result result = TRIAL_UNTESTED;
    experiment->result = RTK_EXPERIMENT_SKIPPED;
    experiment->remark = def->obstacle(pinned);
    if (experiment->remark) {
        return true;
    }
    if (!search(&work, &result)) {
        return false;
    }
    if (result == TRIAL_SAME || result == TRIAL_UNTESTED) {
        experiment->result = result == TRIAL_SAME ? RTK_EXPERIMENT_SAME : RTK_EXPERIMENT_SKIPPED;
        const rtk_gaps *gaps = &experiment->finding.gaps;
        experiment->remark = gaps->count > 0 ? gaps->items[0].what : experiment->finding.evidence;
        return rtk_finding_check(&experiment->finding, error);
    }
    /* Two pinned runs that differ need no third to prove it. */
    bool confirmed = result != TRIAL_TIMES_OUT && def->cause == RTK_CAUSE_UNSTABLE;
    if (!confirmed && !repeat(&work, &confirmed)) {
        return false;
    }
    if (result == TRIAL_TIMES_OUT && !confirmed) {
        return leave_untested(experiment, error);
    }
    uint32_t bisections = may_wander(&work) ? FLAKY_BISECTIONS : 1;
    if (experiment->finding.first.missing_side != RTK_NO_SIDE) {
        bisections = 0;
    }
    for (; confirmed && bisections > 0 && !rtk_control_cancelled(&pinned->control) &&
           experiment->finding.first.site.stack.depth == 0 &&
           experiment->finding.chain.root.kind == RTK_ROOT_NONE;
         bisections--) {
        if (!bisect(&work, &confirmed)) {
            return false;
        }
    }
    conclude(&work, result, confirmed);
    return rtk_finding_check(&experiment->finding, error);
}
