/* Runs a hunt's experiments: first the pinned run again, to see that the program repeats itself;
 * then the others, several at a time; and last those that need the machine alone. Hits at one place
 * are then given one cause, and the worst result is the hunt's. A hunt that finds more state than
 * it began with is made again. */
#include "replay/hunt/hunt.h"

#include "diff/finding/chain_text.h"
#include "diff/finding/gaps.h"
#include "diff/finding/sentences.h"
#include "replay/hunt/between_frames.h"
#include "replay/hunt/race_reports.h"
#include "replay/hunt/run_experiment.h"
#include "replay/hunt/varied_state.h"
#include "replay/line/undescribed.h"
#include "replay/line/unwatched.h"
#include "support/os/temporary.h"
#include "support/os/workers.h"

#include <inttypes.h>

typedef struct experiment_task {
    rtk_experiment_def def;
    bool failed;
    rtk_error error;
} experiment_task;

typedef struct hunt_work {
    rtk_hunt *hunt;
    rtk_pinned_run pinned;
    experiment_task *tasks; /* one for each experiment */
    size_t finished;
} hunt_work;

const char *rtk_experiment_result_name(rtk_experiment_result result)
{
    static const char *const names[] = {[RTK_EXPERIMENT_SKIPPED] = "skipped",
                                        [RTK_EXPERIMENT_SAME] = "identical",
                                        [RTK_EXPERIMENT_UNCONFIRMED] = "unconfirmed",
                                        [RTK_EXPERIMENT_DIVERGED] = "diverged"};
    return names[result];
}

static bool check_options(const rtk_hunt_options *options, rtk_error *error)
{
    for (size_t i = 0; i < options->vary_count; i++) {
        const char *equals = strchr(options->vary[i], '=');
        if (!equals || equals == options->vary[i]) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "cannot vary \"%s\": write an environment variable as NAME=VALUE",
                            options->vary[i]);
        }
    }
    return rtk_experiments_check(options->only, options->only_count, error);
}

static void add_task(hunt_work *work, rtk_experiment_def def)
{
    rtk_experiment *experiment = &work->hunt->experiments[work->hunt->count];
    work->tasks[work->hunt->count++].def = def;
    *experiment = (rtk_experiment){.name = rtk_experiment_name(&def), .varied = def.varied};
    rtk_finding_init(&experiment->finding);
}

static bool plan(hunt_work *work, const rtk_hunt_options *options, rtk_error *error)
{
    const size_t most = RTK_VARY_COUNT + options->vary_count;
    work->hunt->experiments = rtk_allocate(NULL, most * sizeof *work->hunt->experiments);
    work->tasks = rtk_allocate(NULL, most * sizeof *work->tasks);
    if (!work->hunt->experiments || !work->tasks) {
        return RTK_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < RTK_VARY_COUNT; i++) {
        if (i == 0 || rtk_hunt_wants(options, rtk_experiment_name(&rtk_experiment_defs[i]))) {
            add_task(work, rtk_experiment_defs[i]);
        }
    }
    for (size_t i = 0; i < options->vary_count; i++) {
        add_task(work, rtk_experiment_for_variable(options->vary[i]));
    }
    return true;
}

static void run_one(hunt_work *work, size_t index)
{
    experiment_task *task = &work->tasks[index];
    task->failed = !rtk_run_experiment(&work->hunt->experiments[index], &task->def, &work->pinned,
                                       (uint32_t)index + 1, &task->error);
}

static void run_beside_others(size_t index, void *user)
{
    hunt_work *work = user;
    if (index > 0 && !work->tasks[index].def.alone) {
        run_one(work, index);
    }
}

static void count_finished(size_t index, void *user)
{
    hunt_work *work = user;
    rtk_error ignored;
    (void)index;
    rtk_progress_step(&work->pinned.options->progress, "experiments", ++work->finished,
                      work->hunt->count, &ignored);
}

/* After Ctrl-C the hunt still reports its hits, if it has any. */
static bool keep_hits(hunt_work *work)
{
    bool has_hit = false;
    for (size_t i = 0; i < work->hunt->count; i++) {
        rtk_experiment *experiment = &work->hunt->experiments[i];
        if (work->tasks[i].failed) {
            rtk_finding_free(&experiment->finding);
            experiment->result = RTK_EXPERIMENT_SKIPPED;
            experiment->remark = "interrupted";
        }
        has_hit |= experiment->result >= RTK_EXPERIMENT_UNCONFIRMED;
    }
    return has_hit;
}

static bool run_experiments(hunt_work *work, rtk_error *error)
{
    rtk_hunt *hunt = work->hunt;
    const uint32_t threads = work->pinned.options->jobs;
    const rtk_experiment *repeat = &hunt->experiments[0];
    run_one(work, 0);
    if (!work->tasks[0].failed && repeat->result == RTK_EXPERIMENT_SKIPPED) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY, "the pinned run could not be repeated: %s",
                        repeat->remark);
    }
    const bool steady = !work->tasks[0].failed && repeat->result == RTK_EXPERIMENT_SAME;
    if (steady) {
        const rtk_jobs jobs = {hunt->count, run_beside_others, count_finished, work};
        rtk_jobs_run(&jobs, threads > 0 ? threads : rtk_cpu_count());
    }
    const experiment_task *failed = NULL;
    for (size_t i = 0; i < hunt->count; i++) {
        if (steady && work->tasks[i].def.alone && (failed == NULL || rtk_interrupted())) {
            run_one(work, i);
        } else if (!steady && i > 0) {
            hunt->experiments[i].remark = "runs differ already with nothing varied";
        }
        if (work->tasks[i].failed && failed == NULL) {
            failed = &work->tasks[i];
            *error = failed->error;
        }
    }
    return failed == NULL || (rtk_interrupted() && keep_hits(work));
}

static bool same_place(const rtk_divergence *one, const rtk_divergence *other)
{
    const rtk_call *here = rtk_shown_call(one->site.stack, &one->site.excerpt);
    const rtk_call *there = rtk_shown_call(other->site.stack, &other->site.excerpt);
    if (here && there) {
        return rtk_same_line(here, there);
    }
    return one->state.change_count > 0 && other->state.change_count > 0 &&
           strcmp(one->state.changes[0].table, other->state.changes[0].table) == 0 &&
           strcmp(one->state.changes[0].field, other->state.changes[0].field) == 0;
}

/* Two roots that differ are two faults, even if they surface at one line. But a gap in a save has
 * its root at the load under one experiment, and at a write that survived under another. */
static bool same_fault(const rtk_finding *one, const rtk_finding *other)
{
    const rtk_root *roots[2] = {&one->chain.root, &other->chain.root};
    if (roots[0]->kind == RTK_ROOT_NONE || roots[1]->kind == RTK_ROOT_NONE) {
        return same_place(&one->first, &other->first);
    }
    if (roots[0]->kind == RTK_ROOT_NOT_RESTORED && roots[1]->kind == RTK_ROOT_NOT_RESTORED &&
        roots[0]->name != NULL && roots[1]->name != NULL) {
        return strcmp(roots[0]->name, roots[1]->name) == 0;
    }
    return rtk_same_line(rtk_finding_call(one), rtk_finding_call(other)) ||
           (roots[0]->kind == roots[1]->kind && roots[0]->kind != RTK_ROOT_ENVIRONMENT &&
            same_place(&one->first, &other->first));
}

/* One fault can show in several experiments. Loading a locale or a save allocates, which moves
 * blocks and changes what they hold; running other frames reads the clock and the random device at
 * other times; a rollback is also a load; and a race can be lost under any condition. */
static bool explains(const rtk_experiment *hit, const rtk_experiment *other)
{
    if (hit->result != RTK_EXPERIMENT_DIVERGED || other->result < RTK_EXPERIMENT_UNCONFIRMED ||
        hit == other || hit->cause == RTK_CAUSE_NONE || hit->same_fault != NULL ||
        !same_fault(&hit->finding, &other->finding)) {
        return false;
    }
    if (other->result == RTK_EXPERIMENT_UNCONFIRMED) {
        return true;
    }
    if (other->cause != RTK_CAUSE_UNINITIALISED &&
        hit->finding.first.site.kind == RTK_WRITE_NEVER_INITIALISED) {
        return true;
    }
    const bool is_load = other->cause == RTK_CAUSE_SAVE_LOAD || other->cause == RTK_CAUSE_ROLLBACK;
    if (is_load && other->finding.chain.root.kind == RTK_ROOT_NOT_RESTORED) {
        return hit < other && (hit->cause == RTK_CAUSE_SAVE_LOAD || hit->cause == other->cause);
    }
    return hit < other &&
           (hit->cause == other->cause || hit->cause == RTK_CAUSE_UNINITIALISED ||
            hit->cause == RTK_CAUSE_USE_AFTER_FREE || hit->cause == RTK_CAUSE_ADDRESSES ||
            hit->cause == RTK_CAUSE_THREADS ||
            (is_load && (hit->cause == RTK_CAUSE_CLOCK || hit->cause == RTK_CAUSE_RANDOM_DEVICE ||
                         hit->cause == RTK_CAUSE_SAVE_LOAD)));
}

static void share_causes(rtk_hunt *hunt)
{
    rtk_experiment *const end = hunt->experiments + hunt->count;
    for (rtk_experiment *other = hunt->experiments; other < end; other++) {
        const rtk_experiment *hit = hunt->experiments;
        while (hit < end && !explains(hit, other)) {
            hit++;
        }
        other->same_fault = hit < end ? hit : NULL;
        if (hit < end && hit->cause != other->cause) {
            other->cause = hit->cause;
            other->remark = rtk_finding_format(&other->finding, "the same fault as %s", hit->name);
        }
    }
}

static void choose_verdict(rtk_hunt *hunt)
{
    hunt->verdict = &hunt->experiments[0];
    for (size_t i = 0; i < hunt->count; i++) {
        rtk_experiment *experiment = &hunt->experiments[i];
        rtk_finding *finding = &experiment->finding;
        finding->cause = experiment->cause;
        finding->narrow_command = NULL;
        finding->next_step = rtk_root_advice(&finding->chain.root);
        if (finding->next_step == NULL && finding->result == RTK_DIVERGED) {
            finding->next_step = rtk_cause_advice(experiment->cause);
        }
        finding->sides[RTK_LEFT].name = "pinned";
        finding->sides[RTK_RIGHT].name =
            rtk_finding_format(finding, "%s (%s)", experiment->name, experiment->varied);
        if (experiment->result > hunt->verdict->result && experiment->same_fault == NULL) {
            hunt->verdict = experiment;
        }
    }
}

/* An experiment that nobody named may be skipped, since few machines and games can run them all. */
static void gather_gaps(const hunt_work *work)
{
    const rtk_hunt *hunt = work->hunt;
    rtk_finding *verdict = &hunt->verdict->finding;
    for (size_t i = 1; i < hunt->count && verdict->result != RTK_DIVERGED; i++) {
        const rtk_experiment *experiment = &hunt->experiments[i];
        const rtk_gaps *gaps = &experiment->finding.gaps;
        const bool was_named =
            work->pinned.options->only_count > 0 || work->tasks[i].def.variable != NULL;
        if (experiment->result == RTK_EXPERIMENT_SKIPPED && was_named) {
            rtk_gap_experiment(verdict, experiment->name, experiment->remark);
        }
        for (size_t j = 0; j < gaps->count; j++) {
            const rtk_gap *gap = &gaps->items[j];
            rtk_finding_add_gap(verdict, gap->kind, gap->remedy, "%s", gap->what);
        }
    }
}

static bool add_remarks(const rtk_pinned_run *pinned, rtk_finding *verdict, rtk_error *error)
{
    const rtk_named_log recorded = {pinned->options->log, pinned->options->log_name};
    if (verdict->result != RTK_DIVERGED) {
        rtk_remark_on_departure(recorded, pinned->pinned_log.text, &pinned->range,
                                &pinned->options->compare, verdict);
    }
    if (pinned->range.cut_short && pinned->range.stop_after == RTK_NO_FRAME) {
        verdict->complete = false;
        rtk_finding_warn(verdict, "%s was cut short, so the hunt ran only to frame %" PRId64,
                         pinned->options->log_name, pinned->range.last_frame);
    }
    if (pinned->pins.library.text[0] == '\0' && verdict->cause == RTK_CAUSE_UNSTABLE) {
        rtk_finding_note(verdict, "the clock, random bytes and threads were not pinned: %s",
                         pinned->pins.no_library.message);
    }
    if ((pinned->used & RTK_USED_LOOSE_THREAD) != 0 && verdict->cause == RTK_CAUSE_UNSTABLE) {
        rtk_finding_note(verdict, "a thread ran outside the chosen order, so suspect a race first");
    }
    rtk_report_races(pinned->race_reports.text, verdict);
    if (verdict->symptom == RTK_SYMPTOM_ON_SPAWN &&
        verdict->first.site.no_line != RTK_NO_LINE_NONE &&
        verdict->cause != RTK_CAUSE_UNINITIALISED) {
        rtk_finding_note(verdict, "the row is new, and without a watchpoint a field that was never "
                                  "initialised cannot be ruled out");
    }
    rtk_log *log = rtk_log_open(pinned->pinned_log.text, error);
    const bool reported =
        log && (pinned->options->unwatched ? rtk_unwatched_report
                                           : rtk_undescribed_report)(log, verdict, error);
    rtk_log_close(log);
    return reported;
}

/* Surveys each variant that showed no difference. `clock-speed` is left out: a global that only it
 * changes is a timer, such as a count of slow frames. */
static bool add_varied_state(const hunt_work *work, rtk_description *state, rtk_error *error)
{
    RTK_LIST(rtk_conditions) varied = {0};
    bool has_memory = true;
    for (size_t i = 1; i < work->hunt->count; i++) {
        const rtk_experiment_def *def = &work->tasks[i].def;
        const uint32_t count =
            def->variation != RTK_VARY_CLOCK_SPEED ? work->hunt->experiments[i].same_variants : 0;
        for (uint32_t variant = 0; variant < count; variant++) {
            rtk_conditions each = {0};
            rtk_experiment_variant(def, &work->pinned, variant, &each);
            has_memory &= RTK_LIST_ADD(&varied, each);
        }
    }
    const bool is_added = (has_memory || RTK_FAIL_MEMORY(error)) &&
                          (varied.count == 0 || rtk_add_varied_state(&work->pinned, varied.items,
                                                                     varied.count, state, error));
    rtk_release(NULL, varied.items);
    return is_added;
}

/* If nothing differs, it adds to `state`, which may be null. */
static bool hunt_once(const rtk_hunt_options *options, rtk_description *state, rtk_hunt *hunt,
                      rtk_error *error)
{
    *hunt = (rtk_hunt){0};
    hunt_work *work = rtk_allocate(NULL, sizeof *work);
    if (!work) {
        return RTK_FAIL_MEMORY(error);
    }
    work->hunt = hunt;
    bool done = check_options(options, error) && plan(work, options, error) &&
                rtk_pinned_run_init(&work->pinned, options, &hunt->failure, error) &&
                run_experiments(work, error);
    if (done) {
        share_causes(hunt);
        choose_verdict(hunt);
        gather_gaps(work);
        done = add_remarks(&work->pinned, &hunt->verdict->finding, error) &&
               rtk_report_between_frames(&work->pinned, hunt, error) &&
               (state == NULL || hunt->verdict->result != RTK_EXPERIMENT_SAME ||
                add_varied_state(work, state, error));
    }
    rtk_pinned_run_free(&work->pinned);
    rtk_release(NULL, work->tasks);
    rtk_release(NULL, work);
    return done;
}

bool rtk_hunt_run(const rtk_hunt_options *options, rtk_hunt *hunt, rtk_error *error)
{
    rtk_description *state = options->chosen_state;
    const size_t described = state != NULL ? state->settings.count : 0;
    const bool done = hunt_once(options, state, hunt, error);
    if (!done || state == NULL || state->settings.count == described) {
        return done;
    }
    rtk_hunt_free(hunt);
    const bool is_done_again = hunt_once(options, NULL, hunt, error);
    hunt->added_state = state->settings.items + described;
    hunt->added_count = state->settings.count - described;
    return is_done_again;
}

void rtk_hunt_free(rtk_hunt *hunt)
{
    for (size_t i = 0; i < hunt->count; i++) {
        rtk_finding_free(&hunt->experiments[i].finding);
    }
    rtk_release(NULL, hunt->experiments);
    rtk_release(NULL, hunt->between.items);
    *hunt = (rtk_hunt){0};
}
