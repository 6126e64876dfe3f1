/* Each worker keeps one core busy, so a match's sides run in turn and their logs are compared once,
 * when they are whole. The match is over at the first side that disagrees with the first. Which
 * side comes next goes round, so that one side's frequent failure does not hide another's. */
#include "replay/soak/play.h"

#include "diff/finding/gaps.h"
#include "replay/run/runner.h"

typedef struct player {
    const rtk_play_setup *setup;
    rtk_play *play;
    rtk_log_range range;
    rtk_compare_options compare;
} player;

typedef struct side_run {
    size_t side;
    rtk_run_report report;
    rtk_path log;
    rtk_fault crash;
} side_run;

rtk_launch rtk_soak_launch(const rtk_soak_options *options, size_t side, uint32_t cpu)
{
    rtk_launch launch = options->sides[side].launch;
    launch.setup.first_cpu = cpu;
    return launch;
}

static void give_up(rtk_play *play, rtk_play_result result, const rtk_run_report *report)
{
    play->result = result;
    play->run = *report;
    play->error = report->error;
}

/* False if nothing more can come of the match. */
static bool run_side(player *work, size_t side, side_run *run)
{
    const rtk_play_setup *setup = work->setup;
    rtk_play *play = work->play;
    const rtk_launch launch = rtk_soak_launch(setup->options, side, setup->cpu);
    rtk_runner runner = {.sides = {&launch},
                         .env = {rtk_log_range_env(&work->range, setup->log.path, &work->compare)},
                         .log = setup->checks_inputs ? setup->log : (rtk_named_log){0},
                         .range = &work->range,
                         .compare = &work->compare,
                         .control = &setup->control,
                         .scratch = &play->scratch};
    runner.env[RTK_LEFT].full_hashes = true;
    runner.env[RTK_LEFT].unbuffered = setup->unbuffered;
    const bool ran = rtk_runner_run(&runner, NULL, &play->error);
    const bool lost_input = runner.failure.outcome == RTK_RUN_LOST_INPUT;
    const rtk_run_report *report = lost_input ? &runner.failure : &runner.runs[RTK_LEFT].report;
    *run = (side_run){side, *report, runner.runs[RTK_LEFT].log, rtk_fault_of_run(report, RTK_LEFT)};
    if (report->last_frame >= work->range.first_frame) {
        play->frames += (uint64_t)(report->last_frame - work->range.first_frame + 1);
    }
    if (report->seconds > play->longest_seconds) {
        play->longest_seconds = report->seconds;
    }
    if (rtk_control_cancelled(&setup->control)) {
        play->result = RTK_PLAY_CANCELLED;
    } else if (!ran && !rtk_run_failed(&runner.failure)) {
        play->result = RTK_PLAY_BROKEN;
    } else if (lost_input || (report->outcome == RTK_RUN_TIMED_OUT && !run->crash.hangs)) {
        give_up(play, RTK_PLAY_UNCOMPARED, report);
    } else if (!report->opened || report->outcome == RTK_RUN_MISSING) {
        give_up(play, RTK_PLAY_BROKEN, report);
    }
    return play->result == RTK_PLAY_SAME;
}

static void fail(player *work, rtk_failure_signs signs, const side_run *witness)
{
    work->play->result = RTK_PLAY_FAILED;
    work->play->signs = signs;
    work->play->witness = witness->log;
}

/* Where checksums cannot decide, a trial runs both sides for dumps. */
static void compare_dumps(player *work, const side_run *first, const side_run *other)
{
    const rtk_play_setup *setup = work->setup;
    rtk_play *play = work->play;
    const rtk_launch left = rtk_soak_launch(setup->options, first->side, setup->cpu);
    const rtk_launch right = rtk_soak_launch(setup->options, other->side, setup->cpu);
    const rtk_trial_setup pair = {{&left, &right}, work->compare, setup->control};
    rtk_fault fault = {0};
    rtk_trial trial;
    if (!rtk_trial_run(&pair, setup->log, &fault, &play->scratch, &trial, &play->error)) {
        play->result =
            rtk_control_cancelled(&setup->control) ? RTK_PLAY_CANCELLED : RTK_PLAY_UNCOMPARED;
    } else if (trial.shows_fault && fault.kind != RTK_FAULT_CRASH) {
        fail(
            work,
            (rtk_failure_signs){RTK_FAILURE_DESYNC, fault, {first->side, other->side}, trial.frame},
            first);
    }
}

/* Compares the frames that both sides ran. */
static void compare_frames(player *work, const side_run *first, const side_run *other)
{
    const rtk_soak_side *sides = work->setup->options->sides;
    rtk_play *play = work->play;
    const rtk_named_log left = {first->log.text, sides[first->side].launch.name};
    const rtk_named_log right = {other->log.text, sides[other->side].launch.name};
    rtk_finding finding;
    if (!rtk_named_logs_compare(left, right, &work->compare, &finding, &play->error)) {
        play->result = RTK_PLAY_UNCOMPARED;
    } else if (finding.result == RTK_DIVERGED) {
        const bool first_skipped = finding.first.missing_side == RTK_LEFT;
        fail(work,
             (rtk_failure_signs){RTK_FAILURE_DESYNC,
                                 rtk_fault_of_divergence(&finding.first),
                                 {first->side, other->side},
                                 finding.first.frame},
             first_skipped ? other : first);
    } else if (finding.needs_dumps) {
        compare_dumps(work, first, other);
    } else if (rtk_verdict_of(&finding) == RTK_VERDICT_INCONCLUSIVE) {
        rtk_say_gaps(&play->error, &finding);
        play->result = RTK_PLAY_UNCOMPARED;
    }
    rtk_finding_free(&finding);
}

/* The frame in which a run ended. */
static int64_t end_of(const player *work, const side_run *run)
{
    const int64_t last = run->report.last_frame;
    if (last == RTK_NO_FRAME) {
        return work->range.first_frame;
    }
    return last < work->range.last_frame ? last + 1 : last;
}

static bool crashed(const side_run *run)
{
    return run->crash.kind == RTK_FAULT_CRASH;
}

/* For sides that agree as far as both went. */
static void compare_endings(player *work, const side_run *first, const side_run *other)
{
    const int64_t first_last = first->report.last_frame;
    const int64_t other_last = other->report.last_frame;
    if (first_last == other_last && crashed(first) == crashed(other)) {
        return;
    }
    const bool first_is_short = first_last != other_last ? first_last < other_last : crashed(first);
    const side_run *shorter = first_is_short ? first : other;
    const side_run *longer = first_is_short ? other : first;
    rtk_failure_signs signs = {RTK_FAILURE_LONE_CRASH,
                               shorter->crash,
                               {longer->side, shorter->side},
                               end_of(work, shorter)};
    if (!crashed(shorter)) {
        signs.kind = RTK_FAILURE_DESYNC;
        signs.fault = (rtk_fault){.kind = RTK_FAULT_FRAMES};
    }
    fail(work, signs, longer);
    work->play->run = shorter->report;
}

static void compare_sides(player *work, const side_run *first, const side_run *other)
{
    rtk_play *play = work->play;
    if (first->report.last_frame != RTK_NO_FRAME && other->report.last_frame != RTK_NO_FRAME) {
        compare_frames(work, first, other);
    }
    if (play->result == RTK_PLAY_FAILED || play->result == RTK_PLAY_CANCELLED) {
        return;
    }
    /* A recorder that fails says that the match does not fit the game, or the disk is full. */
    if (first->report.outcome == RTK_RUN_RECORDER_FAILED) {
        give_up(play, RTK_PLAY_UNCOMPARED, &first->report);
    } else if (other->report.outcome == RTK_RUN_RECORDER_FAILED) {
        give_up(play, RTK_PLAY_UNCOMPARED, &other->report);
    } else {
        compare_endings(work, first, other);
    }
}

/* For sides that all ended alike. */
static void judge_ending(player *work, const side_run *first)
{
    const bool ran_nothing = first->report.last_frame == RTK_NO_FRAME;
    const bool was_refused =
        ran_nothing && first->report.outcome == RTK_RUN_EXITED && work->setup->may_be_refused;
    if (crashed(first) && !was_refused) {
        fail(work,
             (rtk_failure_signs){
                 RTK_FAILURE_SHARED_CRASH, first->crash, {0, 0}, end_of(work, first)},
             first);
        work->play->run = first->report;
    } else if (ran_nothing) {
        give_up(work->play, RTK_PLAY_UNCOMPARED, &first->report);
    }
}

static bool has_turn(const rtk_play_setup *setup, size_t index)
{
    const rtk_soak_side *side = &setup->options->sides[index];
    return side->turn_count == 0 || setup->number % side->turn_count == side->turn ||
           index == setup->first_other;
}

void rtk_play_match(const rtk_play_setup *setup, rtk_play *play)
{
    player work = {.setup = setup, .play = play, .compare = setup->options->compare};
    work.compare.skip_spread = true;
    work.compare.left_is_rerun = true;
    work.compare.right_is_rerun = true;
    const bool is_read = rtk_log_range_read(&work.range, setup->log, NULL, &play->error);
    play->result = is_read ? RTK_PLAY_SAME : RTK_PLAY_BROKEN;
    side_run first;
    side_run other;
    if (!is_read || !run_side(&work, 0, &first)) {
        return;
    }
    play->witness = first.log;
    const size_t others = setup->options->side_count - 1;
    const uint64_t start = setup->first_other > 0 ? setup->first_other - 1 : setup->number;
    /* What cannot be compared on one side may yet differ on the next. */
    rtk_error uncompared = {RETICK_OK, ""};
    for (size_t i = 0; i < others && play->result == RTK_PLAY_SAME; i++) {
        const size_t side = 1 + (size_t)((start + i) % others);
        if (has_turn(setup, side) && run_side(&work, side, &other)) {
            compare_sides(&work, &first, &other);
        }
        if (play->result == RTK_PLAY_UNCOMPARED) {
            uncompared = play->error;
            play->result = RTK_PLAY_SAME;
        }
    }
    if (play->result == RTK_PLAY_SAME && first.report.outcome != RTK_RUN_RECORDER_FAILED) {
        judge_ending(&work, &first);
    }
    if (play->result == RTK_PLAY_SAME && uncompared.message[0] != '\0') {
        play->result = RTK_PLAY_UNCOMPARED;
        play->error = uncompared;
    }
}
