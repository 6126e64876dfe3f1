/* A match is minimised on the two sides that disagreed. The result is then played on all sides
 * again, since cutting inputs can turn one side's crash into everyone's, and that run gives the
 * checksums of the log that is kept. */
#include "replay/soak/examine.h"

#include "replay/bisect/bisect.h"
#include "support/os/temporary.h"

/* A race may need a few runs to show again. */
enum { TRIES_TO_REPEAT = 3 };

typedef struct examiner {
    rtk_examination *examination;
    const rtk_soak_options *options;
    rtk_play_setup setup;
    rtk_launch launches[RTK_SIDES];
    rtk_trial_setup pair;
    rtk_minimization minimization;
    const char *best;
    double deadline;
} examiner;

/* A side that crashes is the left, which a trial looks at first. */
static void choose_pair(examiner *work, const rtk_failure_signs *signs)
{
    const bool swaps = signs->kind == RTK_FAILURE_LONE_CRASH;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        work->launches[side] =
            rtk_soak_launch(work->options, signs->sides[swaps ? 1 - side : side], work->setup.cpu);
    }
    const bool is_shared = signs->kind == RTK_FAILURE_SHARED_CRASH;
    work->pair = (rtk_trial_setup){
        .sides = {&work->launches[RTK_LEFT], is_shared ? NULL : &work->launches[RTK_RIGHT]},
        .compare = work->options->compare,
        .control = work->setup.control};
}

static bool keep_best(const rtk_minimization *state, const char *best, void *user, rtk_error *error)
{
    const examiner *work = user;
    (void)state;
    return best == NULL || rtk_copy_log(best, work->best, error);
}

/* A side's own log may have newer input tables than the corpus, so `best` is never that. */
static bool minimize(examiner *work)
{
    const rtk_minimize_options options = {.log = work->setup.log,
                                          .trial = work->pair,
                                          .budget_seconds = work->options->budget_seconds,
                                          .inputs_only = true,
                                          .report = keep_best,
                                          .user = work};
    rtk_error ignored;
    for (int i = 0; i < TRIES_TO_REPEAT && !rtk_interrupted(); i++) {
        if (rtk_minimize(&options, &work->minimization, &ignored)) {
            return true;
        }
    }
    return false;
}

static bool play_again(examiner *work, const rtk_failure_signs *signs, rtk_play *play)
{
    rtk_play_setup setup = work->setup;
    setup.log.path = work->best;
    setup.first_other = signs->sides[RTK_LEFT] + signs->sides[RTK_RIGHT]; /* one of them is 0 */
    setup.unbuffered = signs->fault.hangs;
    setup.may_be_refused = false;
    for (int i = 0; i < TRIES_TO_REPEAT && play->result != RTK_PLAY_FAILED; i++) {
        *play = (rtk_play){.scratch = play->scratch};
        rtk_play_match(&setup, play);
    }
    return play->result == RTK_PLAY_FAILED;
}

/* The match of `log`, up to the frame in which it fails. */
static bool read_trigger(examiner *work, rtk_named_log log, int64_t frame, rtk_error *error)
{
    rtk_examination *examination = work->examination;
    const rtk_cut ending = {.last_frame = frame};
    rtk_log_extent extent;
    const char *path = rtk_scratch_path(&examination->scratch, "rtk", error);
    rtk_log *opened = path != NULL && rtk_cut_log(log, path, &ending, false, &extent, error)
                          ? rtk_log_open(path, error)
                          : NULL;
    const bool is_read =
        opened != NULL &&
        rtk_soak_match_read(&examination->trigger.match, examination->played->variant.match.schema,
                            opened, error);
    rtk_log_close(opened);
    if (is_read) {
        work->best = path;
        examination->failure.input_count = extent.rows;
        examination->failure.frame_count = extent.frames;
    }
    return is_read;
}

/* A side that crashed before any frame was whole has no checksums to give. */
static void write_log(examiner *work, const rtk_play *play)
{
    rtk_examination *examination = work->examination;
    rtk_soak_failure *failure = &examination->failure;
    rtk_log_range range;
    rtk_error ignored;
    rtk_scratch_name(&examination->scratch, "rtk", &failure->log);
    failure->has_checksums =
        rtk_soak_match_write_baseline(&examination->trigger.match, play->witness.text,
                                      play->signs.frame, failure->log.text, &ignored) &&
        rtk_log_range_read(&range, (rtk_named_log){failure->log.text, NULL}, NULL, &ignored) &&
        range.last_frame == play->signs.frame;
    if (!failure->has_checksums) {
        snprintf(failure->log.text, sizeof failure->log.text, "%s", work->best);
    }
}

static void find_root(examiner *work)
{
    const rtk_soak_options *options = work->options;
    rtk_soak_failure *failure = &work->examination->failure;
    const rtk_bisect_options chosen = {
        .log = failure->log.text,
        .log_name = work->setup.log.name,
        .sides = {work->pair.sides[RTK_LEFT], work->pair.sides[RTK_RIGHT]},
        .compare = options->compare,
        .control = work->setup.control,
        .depth = options->root_seconds > 0 ? RTK_BISECT_TO_ROOT : RTK_BISECT_TO_LINE,
        .root_seconds = options->root_seconds,
        .source_root = options->source_root,
        .no_snapshots = true};
    rtk_bisection bisection;
    rtk_error ignored;
    if (rtk_bisect(&chosen, &bisection, &ignored) && bisection.finding.result == RTK_DIVERGED) {
        rtk_finding_free(&failure->finding);
        failure->finding = bisection.finding;
        rtk_finding_init(&bisection.finding);
        /* A first side that does not repeat itself differs from any other, which is not to blame.
         */
        if (bisection.unstable[RTK_LEFT]) {
            failure->signs.sides[RTK_RIGHT] = failure->signs.sides[RTK_LEFT];
        }
        for (size_t side = 0; side < RTK_SIDES; side++) {
            failure->finding.sides[side].name = options->sides[failure->signs.sides[side]].command;
        }
    }
    rtk_bisection_free(&bisection);
}

static bool is_out_of_time(void *user)
{
    const examiner *work = user;
    return work->options->budget_seconds > 0 && rtk_clock_seconds() > work->deadline;
}

static bool loosen(examiner *work, rtk_error *error)
{
    rtk_examination *examination = work->examination;
    rtk_trial_setup pair = work->pair;
    pair.compare.skip_spread = true;
    pair.compare.left_is_rerun = true;
    pair.compare.right_is_rerun = true;
    pair.control.cancelled = is_out_of_time;
    pair.control.user = work;
    return rtk_trigger_loosen(&examination->trigger, examination->played->variant.source->game,
                              (rtk_named_log){work->best, work->setup.log.name}, &pair,
                              &examination->failure.signs.fault) ||
           RTK_FAIL_MEMORY(error);
}

static bool examine(examiner *work, rtk_play *again, rtk_error *error)
{
    rtk_examination *examination = work->examination;
    rtk_soak_failure *failure = &examination->failure;
    const rtk_play *play = &examination->played->play;
    rtk_named_log log = work->setup.log;
    work->best = rtk_scratch_path(&examination->scratch, "rtk", error);
    if (work->best == NULL) {
        return false;
    }
    choose_pair(work, &play->signs);
    const bool is_minimized = minimize(work) && play_again(work, &play->signs, again);
    failure->size = RTK_FAILURE_SHORTENED;
    if (is_minimized) {
        play = again;
        log.path = work->best;
        choose_pair(work, &play->signs);
        if (work->minimization.stop == RTK_MINIMIZE_MINIMAL) {
            failure->size = RTK_FAILURE_MINIMAL;
        }
    } else if (!rtk_interrupted()) {
        failure->size = RTK_FAILURE_UNREPEATED;
    }
    failure->signs = play->signs;
    if (!read_trigger(work, log, play->signs.frame, error) ||
        (is_minimized && !loosen(work, error))) {
        return false;
    }
    write_log(work, play);
    if (is_minimized && failure->signs.kind == RTK_FAILURE_DESYNC) {
        find_root(work);
    }
    if (failure->signs.kind != RTK_FAILURE_DESYNC) {
        failure->output = rtk_finding_copy(&failure->finding, rtk_output_end(play->run.output));
    }
    return rtk_finding_check(&failure->finding, error);
}

void rtk_examination_run(rtk_examination *examination, uint32_t cpu)
{
    const rtk_played_match *played = examination->played;
    const rtk_soak_options *options = played->setup.options;
    examiner work = {.examination = examination,
                     .options = options,
                     .setup = played->setup,
                     .deadline = rtk_clock_seconds() + options->budget_seconds};
    work.setup.cpu = cpu;
    work.setup.control = (rtk_control){.timeout_seconds = played->setup.control.timeout_seconds};
    rtk_soak_failure *failure = &examination->failure;
    failure->timeout_seconds = work.setup.control.timeout_seconds;
    failure->source = played->variant.source->name;
    rtk_finding_init(&failure->finding);
    rtk_play again = {0};
    examination->failed = !examine(&work, &again, &examination->error);
    rtk_scratch_close(&again.scratch);
}

void rtk_examination_free(rtk_examination *examination)
{
    rtk_finding_free(&examination->failure.finding);
    rtk_trigger_free(&examination->trigger);
    rtk_scratch_close(&examination->scratch);
}
