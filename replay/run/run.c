/* The life of a run, and the sentence that says how it went wrong. */
#include "replay/run/run.h"

#include "record/log/reader.h"
#include "replay/attach/plan.h"
#include "replay/run/status.h"
#include "replay/run/variables.h"
#include "support/os/files.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PHRASE_SIZE = 128, SHOWN_LINES = 20 };

/* How long a program may take to exit once its log is finished. */
static const double exit_grace_seconds = 2.0;
/* How long a live game has to close its log when it is told to stop. */
static const double stop_grace_seconds = 1.0;
/* A recorder writes at least once a second, so a log that is still for longer gets no frames. */
static const double stall_seconds = 1.2;
static const double poll_seconds = 0.02;

static bool is_accepted[UINT8_MAX + 1];

void rtk_runs_accept_status(uint8_t status)
{
    is_accepted[status] = true;
}

bool rtk_run_failed(const rtk_run_report *report)
{
    return report->outcome > RTK_RUN_STOPPED;
}

const char *rtk_output_end(const char *output)
{
    const char *start = output + strlen(output);
    for (int lines = 0; start > output; start--) {
        if (start[-1] == '\n' && *start != '\0' && ++lines == SHOWN_LINES) {
            break;
        }
    }
    return start;
}

const char *rtk_outcome_name(rtk_outcome outcome)
{
    static const char *const names[] = {
        [RTK_RUN_RUNNING] = "running",         [RTK_RUN_DONE] = "done",
        [RTK_RUN_STOPPED] = "stopped",         [RTK_RUN_MISSING] = "missing",
        [RTK_RUN_NO_RECORDER] = "no-recorder", [RTK_RUN_RECORDER_FAILED] = "recorder-failed",
        [RTK_RUN_CRASHED] = "crashed",         [RTK_RUN_EXITED] = "exited",
        [RTK_RUN_ENDED_EARLY] = "ended-early", [RTK_RUN_TIMED_OUT] = "timed-out",
        [RTK_RUN_LOST_INPUT] = "lost-input",   [RTK_RUN_CANCELLED] = "cancelled"};
    return names[outcome];
}

/* Notes the log's last whole frame, and says where the run had got to. */
static void find_place(rtk_run *run, char place[PHRASE_SIZE])
{
    rtk_error ignored;
    rtk_log *log = run->report.opened ? rtk_log_open(run->log.text, &ignored) : NULL;
    const rtk_log_info *info = log != NULL ? rtk_log_describe(log) : NULL;
    snprintf(place, PHRASE_SIZE, "%s", run->report.opened ? "" : " before it opened a recorder");
    if (info != NULL && info->last_frame != RTK_NO_FRAME) {
        rtk_frame frame;
        rtk_log_seek(log, info->last_frame);
        const bool inside = rtk_log_next(log, &frame, &ignored) == RTK_FOUND && frame.unfinished;
        run->report.last_frame = inside ? info->last_frame - 1 : info->last_frame;
        snprintf(place, PHRASE_SIZE, " %s frame %" PRId64, inside ? "in" : "after",
                 info->last_frame);
    }
    rtk_log_close(log);
}

/* For a launcher that could not run the program, and for a program that was to be recorded without
 * libretick and that no recorder opened in. */
static bool explain_refusal(rtk_run *run)
{
    rtk_run_report *report = &run->report;
    const bool has_ended = report->outcome == RTK_RUN_NO_RECORDER ||
                           report->outcome == RTK_RUN_EXITED ||
                           report->outcome == RTK_RUN_TIMED_OUT;
    if (!run->refused &&
        (report->opened || !has_ended || getenv(RTK_VARIABLE_DESCRIPTION) == NULL)) {
        return false;
    }
    if (report->error.message[0] == '\0') {
        rtk_error_set(
            &report->error, RETICK_ERROR_REPLAY,
            "no program with the tick was seen in it. The game must be a dynamically linked "
            "x86-64 program with debug information, and a launcher must pass on LD_PRELOAD "
            "and the RETICK_* variables and wait for it");
    }
    rtk_error_prefix(&report->error, "%s cannot be %s", rtk_launch_name(run->launch),
                     getenv(RTK_VARIABLE_DESCRIPTION) != NULL ? "recorded" : "run");
    return true;
}

static void explain(rtk_run *run)
{
    rtk_run_report *report = &run->report;
    rtk_error *error = &report->error;
    const char *name = rtk_launch_name(run->launch);
    char place[PHRASE_SIZE];
    char signal[PHRASE_SIZE];
    find_place(run, place);
    if (explain_refusal(run)) {
        return;
    }
    switch (report->outcome) {
    case RTK_RUN_MISSING:
        if (report->exit.status < 0) { /* the code of Windows's loader */
            rtk_signal_describe(report->exit.status, signal, sizeof signal);
            rtk_error_set(error, RETICK_ERROR_IO,
                          "%s could not start (%s); its DLLs, such as retick.dll, must lie beside "
                          "it or on PATH",
                          name, signal);
            break;
        }
        rtk_error_set(error, RETICK_ERROR_IO,
                      "%s could not start: its command was not found or cannot be run (status %d)",
                      name, report->exit.status);
        break;
    case RTK_RUN_NO_RECORDER:
        rtk_error_set(error, RETICK_ERROR_REPLAY,
                      "%s exited and never opened a recorder; it must call retick_open without "
                      "RETICK_IGNORE_ENVIRONMENT, and a launcher must pass on the RETICK_* "
                      "variables and wait for it. A game that does not link libretick needs --tick",
                      name);
        break;
    case RTK_RUN_RECORDER_FAILED:
        rtk_error_prefix(error, "the recorder of %s failed", name);
        if (error->code == RETICK_ERROR_DAMAGED) {
            const rtk_error damage = *error;
            rtk_error_set(error, damage.code, "%s; 'retick repair' keeps what is sound",
                          damage.message);
        }
        break;
    case RTK_RUN_CRASHED:
        rtk_signal_describe(report->exit.signal, signal, sizeof signal);
        rtk_error_set(error, RETICK_ERROR_REPLAY, "%s crashed (%s)%s", name, signal, place);
        break;
    case RTK_RUN_EXITED:
        rtk_error_set(error, RETICK_ERROR_REPLAY, "%s exited with status %d%s%s", name,
                      report->exit.status, report->opened ? place : "",
                      report->opened ? "" : " and never opened a recorder");
        break;
    case RTK_RUN_TIMED_OUT:
        rtk_error_set(error, RETICK_ERROR_REPLAY,
                      "%s timed out%s: it was still running after %g s; it hangs, or needs a "
                      "longer --timeout",
                      name, place,
                      run->control->timeout_seconds > 0 ? run->control->timeout_seconds
                                                        : round(report->seconds));
        break;
    default:
        rtk_error_set(error, RETICK_ERROR_REPLAY, "interrupted");
        break;
    }
}

static void read_status(rtk_run *run)
{
    rtk_status status;
    rtk_status_read(&status, run->status.text);
    if (status.finished && !run->report.finished) {
        run->finished_at = rtk_clock_seconds();
    }
    run->report.opened = status.opened;
    run->report.finished = status.finished;
    run->recorder_failed = status.failed;
    run->refused = status.refused;
    if (status.failed) {
        run->report.error = status.failure;
    }
}

static void take_hint(rtk_run *run)
{
    char path[sizeof run->status.text + sizeof RTK_HINT_SUFFIX];
    rtk_status hints;
    snprintf(path, sizeof path, "%s" RTK_HINT_SUFFIX, run->status.text);
    rtk_status_read(&hints, path);
    rtk_file_remove(path);
    if (!run->report.opened && !run->recorder_failed) {
        rtk_error_set(&run->report.error, RETICK_ERROR_REPLAY, "%s", hints.failure.message);
    }
}

static bool shares_console(const rtk_run *run)
{
    return run->launch->setup.console != RTK_CONSOLE_CAPTURED;
}

static void end_run(rtk_run *run, rtk_outcome outcome)
{
    rtk_process_stop(run->process, shares_console(run) ? stop_grace_seconds : 0);
    rtk_process_output(run->process, run->report.output);
    rtk_process_close(run->process);
    run->process = NULL;
    read_status(run);
    take_hint(run);
    rtk_file_remove(run->status.text);
    run->report.seconds = rtk_clock_seconds() - run->started_at;
    run->report.outcome = outcome;
    if (rtk_run_failed(&run->report)) {
        explain(run);
    }
}

static rtk_outcome judge_exit(const rtk_run *run)
{
    const rtk_run_report *report = &run->report;
    if (run->recorder_failed) {
        return RTK_RUN_RECORDER_FAILED;
    }
    /* A shell gives a status above 128 for a signal. */
    if (report->opened && report->exit.status > 0 && report->exit.status <= UINT8_MAX &&
        is_accepted[report->exit.status]) {
        return RTK_RUN_DONE;
    }
    if (report->exit.signal != 0) {
        return RTK_RUN_CRASHED;
    }
    if (report->exit.cannot_start && !report->opened) {
        return RTK_RUN_MISSING;
    }
    if (report->exit.status != 0) {
        return RTK_RUN_EXITED;
    }
    return report->opened ? RTK_RUN_DONE : RTK_RUN_NO_RECORDER;
}

/* A game that someone is playing or debugging is left to end by itself. */
static rtk_outcome judge_running(const rtk_run *run)
{
    const double now = rtk_clock_seconds();
    const double limit = run->control != NULL ? run->control->timeout_seconds : 0;
    const double idle_limit = run->control != NULL ? run->control->idle_seconds : 0;
    const bool overdue = (limit > 0 && now - run->started_at > limit) ||
                         (idle_limit > 0 && now - fmax(run->grew_at, run->started_at) > idle_limit);
    if (run->recorder_failed && (overdue || !shares_console(run))) {
        return RTK_RUN_RECORDER_FAILED;
    }
    if (run->report.finished && !shares_console(run)) {
        return overdue || now - run->finished_at > exit_grace_seconds ? RTK_RUN_DONE
                                                                      : RTK_RUN_RUNNING;
    }
    return overdue ? RTK_RUN_TIMED_OUT : RTK_RUN_RUNNING;
}

/* A stall must also be a good part of the run, since one frame of a slow game may take seconds. */
static void watch_growth(rtk_run *run)
{
    const double now = rtk_clock_seconds();
    const uint64_t size = rtk_file_size(run->log.text);
    run->grew_at = size != run->log_size ? now : run->grew_at;
    run->log_size = size;
    const double still = now - run->grew_at;
    run->report.stalled = still > stall_seconds && still > (now - run->started_at) / 3;
}

static void poll_run(rtk_run *run)
{
    const bool exited = rtk_process_poll(run->process, &run->report.exit);
    read_status(run);
    watch_growth(run);
    rtk_outcome outcome = exited ? judge_exit(run) : judge_running(run);
    if (rtk_control_cancelled(run->control)) {
        outcome = RTK_RUN_CANCELLED;
    }
    if (outcome != RTK_RUN_RUNNING) {
        end_run(run, outcome);
    }
}

static bool start_process(rtk_run *run, const rtk_recorder_env *env, rtk_error *error)
{
    const rtk_launch *launch = run->launch;
    rtk_variables variables;
    if (rtk_variables_init(&variables, launch, env, run->log.text, run->status.text, error)) {
        const rtk_process_spec spec = {.wrapper = launch->wrapper,
                                       .arguments = launch->arguments,
                                       .command = launch->command,
                                       .environment = variables.list,
                                       .setup = launch->setup};
        run->process = rtk_process_start(&spec, error);
    }
    rtk_variables_free(&variables);
    return run->process != NULL;
}

void rtk_run_start(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                   const rtk_control *control, rtk_scratch *scratch)
{
    *run = (rtk_run){.launch = launch, .control = control, .started_at = rtk_clock_seconds()};
    run->report.last_frame = RTK_NO_FRAME;
    rtk_error *error = &run->report.error;
    rtk_scratch_name(scratch, "rtk", &run->log);
    rtk_scratch_name(scratch, "status", &run->status);
    if (rtk_control_cancelled(control)) {
        run->report.outcome = RTK_RUN_CANCELLED;
        explain(run);
    } else if (scratch->failed) {
        run->report.outcome = RTK_RUN_MISSING;
        *error = scratch->error;
    } else if ((env->record != NULL && !rtk_path_absolute(&run->log, env->record, error)) ||
               !start_process(run, env, error)) {
        run->report.outcome = RTK_RUN_MISSING;
        rtk_error_prefix(error, "%s could not start", rtk_launch_name(run->launch));
    }
}

bool rtk_runs_wait(rtk_run *runs, size_t count, double seconds)
{
    assert(count <= RTK_MAX_RUNS);
    const double deadline = rtk_clock_seconds() + seconds;
    for (;;) {
        rtk_process *running[RTK_MAX_RUNS];
        size_t running_count = 0;
        bool one_ended = false;
        for (size_t i = 0; i < count; i++) {
            if (runs[i].process != NULL) {
                poll_run(&runs[i]);
                one_ended = one_ended || runs[i].process == NULL;
            }
            if (runs[i].process != NULL) {
                running[running_count++] = runs[i].process;
            }
        }
        const double left = deadline - rtk_clock_seconds();
        if (running_count == 0 || one_ended || left < 0.001) {
            return running_count == 0;
        }
        rtk_process_wait(running, running_count, left < poll_seconds ? left : poll_seconds);
    }
}

bool rtk_runs_finish(rtk_run *runs, size_t count)
{
    while (!rtk_runs_wait(runs, count, 1.0)) {
    }
    for (size_t i = 0; i < count; i++) {
        if (rtk_run_failed(&runs[i].report)) {
            return false;
        }
    }
    return true;
}

void rtk_run_stop(rtk_run *run)
{
    if (run->process != NULL) {
        end_run(run, RTK_RUN_STOPPED);
    }
}

bool rtk_run_once(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                  const rtk_control *control, rtk_scratch *scratch)
{
    rtk_run_start(run, launch, env, control, scratch);
    return rtk_runs_finish(run, 1);
}
