/* A hit counts only if it comes again, at the same frame unless the experiment depends on luck.
 * Bisecting then re-runs the pinned side too, which catches a program that drifts with time. */
#include "replay/hunt/run_experiment.h"

#include "replay/bisect/bisect.h"

#include <inttypes.h>

enum { DEFAULT_REPEATS = 3, FLAKY_CONFIRMATIONS = 8, FLAKY_BISECTIONS = 3 };

typedef enum trial_result { TRIAL_SAME, TRIAL_DIFFERS, TRIAL_FAILS, TRIAL_VOID } trial_result;

typedef struct bench {
    rtk_experiment *experiment;
    const rtk_experiment_def *def;
    const rtk_pinned_run *pinned;
    uint32_t cpu;
    rtk_conditions conditions;
    rtk_compare_options compare;
    rtk_error *error;
} bench;

static const char *log_to_replay(const bench *work)
{
    return work->conditions.rejoins ? work->pinned->snapshot_log.text : work->pinned->options->log;
}

/* A program that gives up only under this condition has shown a difference. One that hangs, or
 * whose recorder fails, has not been tested. */
static trial_result judge_failure(const rtk_run_report *report, rtk_finding *finding)
{
    const rtk_outcome outcome = report->outcome;
    const bool gave_up =
        outcome == RTK_RUN_CRASHED || outcome == RTK_RUN_EXITED || outcome == RTK_RUN_ENDED_EARLY;
    finding->evidence = rtk_finding_copy(finding, report->error.message);
    if (!gave_up || report->last_frame == RTK_NO_FRAME) {
        return TRIAL_VOID;
    }
    finding->result = RTK_DIVERGED;
    finding->symptom = RTK_SYMPTOM_UNKNOWN;
    finding->complete = false;
    finding->first.frame = report->last_frame + 1;
    finding->first.last_equal_frame = report->last_frame;
    finding->first.no_line_reason = "the program failed before any state differed";
    return TRIAL_FAILS;
}

/* A game that rolls back by itself returns to states of its own, and so leaps over frames that a
 * load has just voided. The traces made before it leaps are then not those of its frame. */
static bool has_leapt(const rtk_finding *finding)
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
        return judge_failure(&runner->failure, finding);
    }
    if (trouble != NULL || has_leapt(finding)) {
        rtk_finding_free(finding);
        finding->evidence =
            trouble != NULL
                ? rtk_finding_copy(finding, trouble->message)
                : "the program left out frames; in a replay it must not roll back by itself";
        return TRIAL_VOID;
    }
    return finding->result == RTK_DIVERGED ? TRIAL_DIFFERS : TRIAL_SAME;
}

/* One run, compared with the pinned one. It initialises `finding`, whose evidence says what went
 * wrong with a run that fails or is void. */
static bool try_once(bench *work, rtk_finding *finding, trial_result *result)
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
        const bool ran = rtk_runner_run(&runner, finding, work->error);
        *result = judge_run(&runner, ran ? NULL : work->error, finding);
        tried = !rtk_control_cancelled(&pinned->control) ||
                RTK_FAIL(work->error, RETICK_ERROR_REPLAY, "interrupted");
    }
    rtk_scratch_close(&scratch);
    rtk_staged_run_free(&staged);
    return tried;
}

static bool set_variant(bench *work, uint32_t variant)
{
    work->conditions = (rtk_conditions){.variable = work->def->variable};
    if (!work->def->vary(&work->conditions, work->pinned, variant)) {
        return false;
    }
    work->compare = work->pinned->options->compare;
    work->compare.progress = (rtk_progress){0};
    if (work->conditions.rejoins) {
        work->compare.has_from = true;
        work->compare.from = work->conditions.rejoin_frame;
        work->compare.equal_before_from = true;
    }
    return true;
}

/* Tries each variant until one is not the same. The experiment's finding is the last trial's. */
static bool search(bench *work, trial_result *result)
{
    const uint32_t asked = work->pinned->options->repeats;
    const uint32_t repeats = !work->def->flaky ? 1 : asked > 0 ? asked : DEFAULT_REPEATS;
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
static bool may_wander(const bench *work)
{
    return work->def->flaky &&
           (!work->pinned->has_threads || strcmp(work->def->cause, RTK_CAUSE_ADDRESSES) != 0);
}

static bool repeat(bench *work, bool *confirmed)
{
    const bool flaky = work->def->flaky;
    *confirmed = false;
    for (uint32_t i = 0; i < (flaky ? FLAKY_CONFIRMATIONS : 1) && !*confirmed; i++) {
        rtk_finding again;
        trial_result result = TRIAL_VOID;
        const bool tried = try_once(work, &again, &result);
        *confirmed =
            (result == TRIAL_DIFFERS || result == TRIAL_FAILS) &&
            (may_wander(work) || again.first.frame == work->experiment->finding.first.frame);
        rtk_finding_free(&again);
        if (!tried) {
            return false;
        }
    }
    return true;
}

/* Takes the bisection's finding, if it met the difference and says no less than the one so far. */
static void adopt(bench *work, rtk_bisection *bisection, bool *confirmed)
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
        finding->first.no_line_reason = "the difference did not come back when it was bisected";
    }
    /* Bisect warns of a side that does not repeat itself, and suggests a hunt. */
    if (diverged && (bisection->unstable[RTK_LEFT] || bisection->unstable[RTK_RIGHT])) {
        finding->warnings.count = 0;
    }
}

static bool bisect(bench *work, bool *confirmed)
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
                                            .no_snapshots = true,
                                            .source_root = pinned->options->source_root};
        if (rtk_bisect(&options, bisection, work->error)) {
            adopt(work, bisection, confirmed);
        } else {
            rtk_finding_warn(&work->experiment->finding, "it could not be bisected: %s",
                             work->error->message);
            done = !rtk_control_cancelled(&pinned->control);
        }
        rtk_bisection_free(bisection);
    }
    rtk_staged_run_free(&sides[RTK_LEFT]);
    rtk_staged_run_free(&sides[RTK_RIGHT]);
    rtk_release(NULL, bisection);
    return done;
}

static void conclude(const bench *work, trial_result result, bool confirmed)
{
    rtk_experiment *experiment = work->experiment;
    rtk_finding *finding = &experiment->finding;
    experiment->result = confirmed ? RTK_EXPERIMENT_DIVERGED : RTK_EXPERIMENT_UNCONFIRMED;
    experiment->cause = confirmed ? work->def->cause : RTK_CAUSE_UNSTABLE;
    if (finding->first.write.never_initialised) {
        experiment->cause = RTK_CAUSE_UNINITIALISED;
    }
    if (result == TRIAL_FAILS) {
        experiment->remark = finding->evidence;
    } else if (!confirmed) {
        experiment->remark = "runs under the same conditions did not agree";
    } else if (work->conditions.rejoins) {
        experiment->remark =
            rtk_finding_format(finding, "joined at frame %" PRId64, work->conditions.rejoin_frame);
    }
}

bool rtk_run_experiment(rtk_experiment *experiment, const rtk_experiment_def *def,
                        const rtk_pinned_run *pinned, uint32_t cpu, rtk_error *error)
{
    bench work = {
        .experiment = experiment, .def = def, .pinned = pinned, .cpu = cpu, .error = error};
    trial_result result = TRIAL_VOID;
    experiment->result = RTK_EXPERIMENT_SKIPPED;
    experiment->remark = def->obstacle(pinned);
    if (experiment->remark) {
        return true;
    }
    if (!search(&work, &result)) {
        return false;
    }
    if (result == TRIAL_SAME || result == TRIAL_VOID) {
        experiment->result = result == TRIAL_SAME ? RTK_EXPERIMENT_SAME : RTK_EXPERIMENT_SKIPPED;
        experiment->remark = experiment->finding.evidence;
        return rtk_finding_check(&experiment->finding, error);
    }
    /* Two pinned runs that differ need no third to prove it. */
    bool confirmed = strcmp(def->name, rtk_experiment_defs[0].name) == 0;
    if (!confirmed && !repeat(&work, &confirmed)) {
        return false;
    }
    uint32_t bisections = result != TRIAL_DIFFERS ? 0 : may_wander(&work) ? FLAKY_BISECTIONS : 1;
    for (; confirmed && bisections > 0 && experiment->finding.first.stack_count == 0;
         bisections--) {
        if (!bisect(&work, &confirmed)) {
            return false;
        }
    }
    conclude(&work, result, confirmed);
    return rtk_finding_check(&experiment->finding, error);
}
