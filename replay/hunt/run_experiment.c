/* A difference is laid to a condition only if it comes again under that condition, at the same
 * frame unless the experiment depends on luck, and stays away in as many more pinned runs. A
 * program that tosses a coin of its own passes for a hit less than once in 4,000 experiments. */
#include "replay/hunt/run_experiment.h"

#include "diff/finding/gaps.h"
#include "replay/bisect/bisect.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { CONFIRMATIONS = 3, FLAKY_CONFIRMATIONS = 12, FLAKY_BISECTIONS = 3 };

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

static bool rejoins(const experiment_run *work)
{
    return work->conditions.is_varied[RTK_VARY_REJOIN];
}

static const char *log_to_replay(const experiment_run *work)
{
    return rejoins(work) ? work->pinned->snapshot_log.text : work->pinned->options->log;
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
static trial_result judge_run(const experiment_run *work, const rtk_runner *runner,
                              const rtk_error *trouble, rtk_finding *finding)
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
    if (finding->result == RTK_DIVERGED) {
        return TRIAL_DIFFERS;
    }
    rtk_error reason;
    const rtk_found ineffective =
        rtk_find_ineffective_condition(runner->runs[RTK_RIGHT].log.text, &reason);
    if (ineffective == RTK_FOUND || (ineffective == RTK_FAILED && work->def->needs_check)) {
        return untested_trial(finding, reason.message);
    }
    return TRIAL_SAME;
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
    rtk_log_range range = pinned->range;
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
        if (work->compare.has_to && work->compare.to < pinned->range.last_required_frame) {
            range.stop_after = range.last_frame = range.last_required_frame = work->compare.to;
            runner.env[RTK_RIGHT].stop_after = work->compare.to;
            runner.range = &range;
        }
        bool ran = rtk_runner_run(&runner, finding, work->error);
        if (ran && finding->needs_dumps) {
            ran = run_beside_pinned(work, &runner, finding);
        }
        *result = judge_run(work, &runner, ran ? NULL : work->error, finding);
        tried = !rtk_control_cancelled(&pinned->control) ||
                RTK_FAIL(work->error, RETICK_ERROR_REPLAY, "interrupted");
    }
    rtk_scratch_close(&scratch);
    rtk_staged_run_free(&staged);
    return tried;
}

static bool set_variant(experiment_run *work, uint32_t variant)
{
    work->conditions = (rtk_conditions){0};
    if (!rtk_experiment_variant(work->def, work->pinned, variant, &work->conditions)) {
        return false;
    }
    work->compare = work->pinned->options->compare;
    work->compare.progress = (rtk_progress){0};
    work->compare.left_is_rerun = true;
    work->compare.right_is_rerun = true;
    work->compare.overlap = work->def->rewinds; /* see has_skipped_frames */
    if (rejoins(work)) {
        work->compare.has_from = true;
        work->compare.from = work->conditions.values[RTK_VARY_REJOIN];
        work->compare.equal_before_from = true;
    }
    return true;
}

/* Tries each variant until one is not the same. The experiment's finding is the last trial's. */
static bool search(experiment_run *work, trial_result *result)
{
    *result = TRIAL_SAME;
    for (uint32_t variant = 0; *result == TRIAL_SAME && set_variant(work, variant); variant++) {
        rtk_finding_free(&work->experiment->finding);
        if (!try_once(work, &work->experiment->finding, result)) {
            return false;
        }
        work->experiment->same_variants += *result == TRIAL_SAME;
    }
    return true;
}

/* Whether a hit may come again at any frame. Where threads escape the chosen order, that could be a
 * race under any condition, so it counts only for the experiments that look for races. */
static bool may_wander(const experiment_run *work)
{
    if ((work->pinned->used & RTK_USED_LOOSE_THREAD) == 0) {
        return work->def->flaky;
    }
    return work->def->cause == RTK_CAUSE_THREADS || work->def->cause == RTK_CAUSE_UNSTABLE;
}

/* Whether another run differs as the first did. */
static bool try_again(experiment_run *work, bool *is_alike, bool *is_same)
{
    rtk_finding again;
    trial_result result = TRIAL_UNTESTED;
    const bool tried = try_once(work, &again, &result);
    *is_same = result == TRIAL_SAME;
    *is_alike = result != TRIAL_SAME && result != TRIAL_UNTESTED &&
                ((may_wander(work) && result != TRIAL_TIMES_OUT) ||
                 again.first.frame == work->experiment->finding.first.frame);
    rtk_finding_free(&again);
    return tried;
}

/* Runs that need only come as far as the hit are stopped there. A hang takes long to see again. */
static bool confirm(const experiment_run *first, trial_result result, bool *confirmed)
{
    const rtk_divergence *hit = &first->experiment->finding.first;
    const bool by_luck = first->def->flaky || may_wander(first);
    experiment_run work = *first;
    bool is_same = false;
    if (!by_luck && hit->missing_side == RTK_NO_SIDE) {
        work.compare.has_to = true;
        work.compare.to = hit->frame;
    }
    uint32_t tries = by_luck ? FLAKY_CONFIRMATIONS : CONFIRMATIONS;
    tries = result == TRIAL_DIFFERS || by_luck ? tries : 1;
    *confirmed = !by_luck;
    for (uint32_t i = 0; i < tries && *confirmed != by_luck; i++) {
        if (!try_again(&work, confirmed, &is_same)) {
            return false;
        }
    }
    work.def = &rtk_experiment_defs[RTK_VARY_NOTHING];
    set_variant(&work, 0);
    if (hit->frame > work.pinned->range.first_frame) {
        work.compare.has_to = true;
        work.compare.to = hit->frame;
    }
    for (uint32_t i = 0; *confirmed && i < (by_luck ? FLAKY_CONFIRMATIONS : CONFIRMATIONS); i++) {
        if (!try_again(&work, &is_same, confirmed)) {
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

static bool bisect(experiment_run *work, rtk_bisect_depth depth, bool *confirmed)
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
                                            .depth = depth,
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

static bool has_float(const rtk_differences *state)
{
    for (size_t i = 0; i < state->change_count; i++) {
        if (rtk_type_is_float((retick_type)state->changes[i].type_code)) {
            return true;
        }
    }
    return false;
}

/* Any game whose state is floats follows the rounding mode, unless it sets the mode itself. That is
 * a fault only to someone who asks for the experiment by name. The checksums of nested state do not
 * say what type differs, so such a hit is first bisected to its field. */
static bool excuse_rounding(experiment_run *work, trial_result *result)
{
    rtk_finding *finding = &work->experiment->finding;
    bool ignored = false;
    if (*result != TRIAL_DIFFERS || work->pinned->options->only_count > 0 ||
        work->conditions.values[RTK_VARY_FP_MODE] < RTK_FP_TOWARD_ZERO) {
        return true;
    }
    if (finding->first.from_checksums && !has_float(&finding->first.state) &&
        !bisect(work, RTK_BISECT_TO_FIELD, &ignored)) {
        return false;
    }
    if (has_float(&finding->first.state)) {
        *result = untested_trial(finding, "flushing to zero changes nothing; floats follow the "
                                          "rounding mode, which counts only with --only fp-mode");
    }
    return true;
}

static void conclude(const experiment_run *work, trial_result result, bool confirmed)
{
    rtk_experiment *experiment = work->experiment;
    rtk_finding *finding = &experiment->finding;
    experiment->result = confirmed ? RTK_EXPERIMENT_DIVERGED : RTK_EXPERIMENT_UNCONFIRMED;
    experiment->cause = confirmed ? work->def->cause : RTK_CAUSE_UNSTABLE;
    const rtk_root *root = &finding->chain.root;
    if (finding->first.site.kind == RTK_WRITE_NEVER_INITIALISED ||
        (root->kind == RTK_ROOT_UNINITIALISED && root->is_sure)) {
        experiment->cause = RTK_CAUSE_UNINITIALISED;
    }
    if (experiment->cause == RTK_CAUSE_UNSTABLE && root->kind == RTK_ROOT_RACE) {
        experiment->cause = RTK_CAUSE_THREADS;
    }
    const rtk_conditions sides[RTK_SIDES] = {[RTK_RIGHT] = work->conditions};
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_buffer command = {0};
        rtk_put_pinned_command(&command, &work->pinned->pins, &sides[side]);
        experiment->sides[side] = rtk_finding_copy(finding, rtk_buffer_string(&command));
        rtk_buffer_free(&command);
    }
    experiment->snapshot_every = rejoins(work) ? work->pinned->snapshot_every : 0;
    experiment->rejoin_frame = work->conditions.values[RTK_VARY_REJOIN];
    if (result != TRIAL_DIFFERS || finding->first.missing_side != RTK_NO_SIDE) {
        experiment->remark = finding->evidence;
    } else if (!confirmed) {
        experiment->remark = "runs under the same conditions did not agree";
    } else if (rejoins(work)) {
        experiment->remark =
            rtk_finding_format(finding, "joined at frame %" PRId64, experiment->rejoin_frame);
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
    const char *obstacle = def->obstacle(pinned);
    experiment->remark = obstacle != NULL ? rtk_finding_copy(&experiment->finding, obstacle) : NULL;
    if (experiment->remark) {
        return true;
    }
    if (!search(&work, &result) || !excuse_rounding(&work, &result)) {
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
    if (!confirmed && !confirm(&work, result, &confirmed)) {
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
        if (!bisect(&work, pinned->options->no_root ? RTK_BISECT_TO_LINE : RTK_BISECT_TO_ROOT,
                    &confirmed)) {
            return false;
        }
    }
    conclude(&work, result, confirmed);
    return rtk_finding_check(&experiment->finding, error);
}
