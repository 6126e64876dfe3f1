/* The first runs of a bisection, on checksums, and the order of the steps after them. */
#include "replay/bisect/steps.h"

#include "replay/line/unwatched.h"

#include <inttypes.h>

/* The sides take snapshots of their own in their first runs, so that re-runs start near the frame.
 * A short log is cheaper to run again than to doubt. */
enum { MIN_FRAMES_FOR_SNAPSHOTS = 1000, MAX_SNAPSHOTS = 256, MIN_SNAPSHOT_INTERVAL = 32 };

static uint32_t snapshot_interval(const rtk_bisection *bisection)
{
    const rtk_log_range *range = &bisection->range;
    const int64_t frames = range->last_frame - range->first_frame;
    if (bisection->options.no_snapshots || bisection->options.depth == RTK_BISECT_TO_FRAME ||
        !range->can_restore || (frames < MIN_FRAMES_FOR_SNAPSHOTS && !range->has_snapshots)) {
        return 0;
    }
    const int64_t interval = frames / MAX_SNAPSHOTS;
    if (interval < MIN_SNAPSHOT_INTERVAL) {
        return MIN_SNAPSHOT_INTERVAL;
    }
    return interval < INT32_MAX ? (uint32_t)interval : INT32_MAX;
}

static bool run_sides(rtk_bisection *bisection, rtk_runner *runner, rtk_error *error)
{
    /* Whatever the sides play past the difference is wasted, so they must show it soon. */
    static const char *const flush_often[] = {"RETICK_FLUSH_OFTEN=1", NULL};
    const rtk_bisect_options *options = &bisection->options;
    const rtk_log_range *range = &bisection->range;
    rtk_recorder_env env = rtk_log_range_env(range, options->log, &options->compare);
    env.start_at = options->no_snapshots ? RTK_NO_FRAME : env.start_at;
    env.snapshot_every = snapshot_interval(bisection);
    env.environment = flush_often;
    *runner = (rtk_runner){.sides = {options->sides[RTK_LEFT], options->sides[RTK_RIGHT]},
                           .env = {env, env},
                           .log = {options->log, options->log_name},
                           .range = range,
                           .compare = &options->compare,
                           .control = &options->control,
                           .scratch = &bisection->scratch,
                           .progress = rtk_bisect_progress_of(
                               RTK_STAGE_CHECKSUMS, range->first_frame, range->last_frame)};
    rtk_finding_free(&bisection->finding);
    const bool ran = rtk_runner_run(runner, &bisection->finding, error);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        bisection->checksum_logs[side] = runner->runs[side].log;
        const char *own_log = bisection->checksum_logs[side].text;
        bisection->reruns[side] =
            (rtk_rerun){.launch = options->sides[side],
                        .first_env = runner->env[side],
                        .first_log = own_log,
                        .snapshot_log = env.snapshot_every > 0 ? own_log : NULL,
                        .unrepeated_frame = RTK_NO_FRAME};
        bisection->reruns[side].first_env.snapshot_every = 0;
        bisection->reruns[side].first_env.environment = NULL;
    }
    return ran;
}

static bool run_on_checksums(rtk_bisection *bisection, rtk_runner *runner, rtk_error *error)
{
    bool ran = run_sides(bisection, runner, error);
    /* Snapshots were our idea, so a game that cannot save at every frame must not pay for it. */
    if (!ran && runner->failure.outcome == RTK_RUN_RECORDER_FAILED &&
        snapshot_interval(bisection) > 0) {
        bisection->range.can_restore = false;
        ran = run_sides(bisection, runner, error);
    }
    if (!ran) {
        bisection->failure = runner->failure;
    }
    return ran;
}

/* A recorder tells of unwatched bytes as it closes, so this takes runs that are not stopped. */
static bool report_unwatched(rtk_bisection *bisection, rtk_error *error)
{
    static const char *const setting[] = {RTK_UNWATCHED_SETTING, NULL};
    rtk_finding *finding = &bisection->finding;
    rtk_runner runner = {.control = &bisection->options.control, .scratch = &bisection->scratch};
    for (size_t side = 0; side < RTK_SIDES; side++) {
        runner.sides[side] = bisection->options.sides[side];
        runner.env[side] = bisection->reruns[side].first_env;
        runner.env[side].environment = setting;
        if (finding->first.frame != RTK_NO_FRAME) {
            runner.env[side].stop_after = finding->first.frame;
        }
    }
    rtk_runner_run(&runner, NULL, error); /* a side that fails is told of below */
    const rtk_run *runs = runner.runs;
    const size_t note_count = finding->notes.count;
    const size_t warning_count = finding->warnings.count;
    bool reported = true;
    for (size_t side = 0; reported && side < RTK_SIDES; side++) {
        if (!runs[side].report.finished) {
            rtk_finding_warn(finding, "%s did not close its log, so it told of no unwatched bytes",
                             rtk_launch_name(runs[side].launch));
            continue;
        }
        rtk_log *log = rtk_log_open(runs[side].log.text, error);
        reported = log != NULL && rtk_unwatched_report(log, finding, error);
        rtk_log_close(log);
    }
    /* That one side has none is no comfort if the other has some. */
    if (finding->warnings.count > warning_count) {
        finding->notes.count = note_count;
    }
    return reported;
}

static void remark(rtk_bisection *bisection, const rtk_run runs[RTK_SIDES])
{
    rtk_finding *finding = &bisection->finding;
    const rtk_log_range *range = &bisection->range;
    const bool diverged = finding->result == RTK_DIVERGED;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        finding->sides[side].name = rtk_launch_describe(bisection->options.sides[side], finding);
        rtk_rerun_remark(&bisection->reruns[side], finding);
        bisection->unstable[side] = bisection->reruns[side].unrepeated_frame != RTK_NO_FRAME;
        if (rtk_run_failed(&runs[side].report) && finding->first.missing_side != (rtk_side)side) {
            rtk_finding_warn(finding, "after the sides diverged, %s",
                             runs[side].report.error.message);
        }
    }
    if (!diverged && bisection->options.depth != RTK_BISECT_TO_FRAME) {
        const rtk_named_log log = {bisection->options.log, bisection->options.log_name};
        rtk_remark_on_departure(log, bisection->checksum_logs[RTK_LEFT].text, range,
                                &bisection->options.compare, finding);
    }
    if (range->cut_short && range->stop_after == RTK_NO_FRAME && !diverged) {
        finding->complete = false;
        rtk_finding_warn(finding, "%s was cut short, so the sides ran only to frame %" PRId64,
                         bisection->options.log_name, range->last_frame);
    }
    if (finding->first.frame != RTK_NO_FRAME && range->start_at != RTK_NO_FRAME &&
        finding->first.last_equal_frame == RTK_NO_FRAME &&
        !bisection->options.compare.equal_before_from) {
        rtk_finding_warn(finding, "the sides differ already at --from; start earlier");
    }
}

bool rtk_bisect(const rtk_bisect_options *options, rtk_bisection *bisection, rtk_error *error)
{
    memset(bisection, 0, sizeof *bisection);
    rtk_finding_init(&bisection->finding);
    bisection->options = *options;
    /* How far each side ran is judged from its run, since the logs are cut short on purpose. */
    bisection->options.compare.left_is_rerun = true;
    bisection->options.compare.right_is_rerun = true;
    bisection->options.compare.progress = (rtk_progress){0};
    if (options->log_name == NULL) {
        bisection->options.log_name = options->log;
    }
    const rtk_named_log log = {options->log, bisection->options.log_name};
    rtk_runner runner;
    if (!rtk_log_range_read(&bisection->range, log, &options->compare, error) ||
        !run_on_checksums(bisection, &runner, error)) {
        return false;
    }
    bool probed = false;
    const bool narrows = bisection->finding.result == RTK_DIVERGED &&
                         bisection->finding.first.missing_side == RTK_NO_SIDE &&
                         options->depth != RTK_BISECT_TO_FRAME;
    if (narrows && !rtk_bisection_narrow(bisection, &probed, error)) {
        return false;
    }
    if (probed && options->depth <= RTK_BISECT_TO_LINE &&
        !rtk_bisection_find_line(bisection, error)) {
        return false;
    }
    if (options->unwatched && !report_unwatched(bisection, error)) {
        return false;
    }
    remark(bisection, runner.runs);
    if (narrows && options->depth == RTK_BISECT_TO_ROOT) {
        rtk_bisection_find_root(bisection, probed);
    }
    return rtk_finding_check(&bisection->finding, error);
}

bool rtk_bisection_dump(rtk_bisection *bisection, int64_t from, int64_t to, int64_t probe_frame,
                        rtk_path logs[RTK_SIDES], rtk_error *error)
{
    const rtk_log_range *range = &bisection->range;
    const rtk_window window = {.from = from,
                               .to = to < range->last_frame ? to : range->last_frame,
                               .needed = from > range->first_frame ? from : range->first_frame,
                               .probe_frame = probe_frame,
                               .compare = &bisection->options.compare,
                               .control = &bisection->options.control,
                               .scratch = &bisection->scratch,
                               .progress = rtk_bisect_progress_of(RTK_STAGE_DUMPS, from, to)};
    rtk_rerun reruns[RTK_SIDES] = {bisection->reruns[RTK_LEFT], bisection->reruns[RTK_RIGHT]};
    if (reruns[RTK_LEFT].launch == NULL || from > window.to) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "there are no frames to dump");
    }
    if (!rtk_rerun_window(reruns, RTK_SIDES, &window, &bisection->failure, error)) {
        return false;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        logs[side] = reruns[side].run.log;
    }
    return true;
}

void rtk_bisection_free(rtk_bisection *bisection)
{
    rtk_finding_free(&bisection->finding);
    rtk_scratch_close(&bisection->scratch);
}
