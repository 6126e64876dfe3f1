/* How a recording ends, and how the game and the tool hear of it.
 *
 * There are two degrees of failure. If only the log is lost (a full disk, a fork), the recorder
 * goes on taking checksums, so the game still detects a desync. If the checksums cannot be trusted
 * (misuse), or a replay cannot go on, the recorder stops. Neither waits for the disk: the worker is
 * kept until retick_close, which does. */
#include "record/recorder/recorder.h"

#include <stdarg.h>
#include <stdio.h>

void rtk_recorder_tell_tool(retick_recorder *recorder, const char *line)
{
    size_t written = 0;
    if (recorder->status_file.is_open) {
        rtk_held_write(&recorder->status_file, line, strlen(line), &written, NULL);
    }
}

/* A message may quote a stranger's log: no C0 or C1 control code reaches a terminal. */
static void hide_control_codes(char *message)
{
    for (char *letter = message; *letter != '\0'; letter++) {
        const uint8_t byte = (uint8_t)*letter;
        const bool starts_c1 = byte == 0xc2 && ((uint8_t)letter[1] & 0xe0) == 0x80;
        if (starts_c1) {
            letter[1] = '?';
        }
        if (byte < ' ' || byte == 0x7f || starts_c1) {
            *letter = '?';
        }
    }
}

void rtk_recorder_announce(retick_recorder *recorder, const rtk_error *error)
{
    if (recorder->error.code != RETICK_OK) {
        return;
    }
    recorder->error = *error;
    hide_control_codes(recorder->error.message);
    char line[RTK_MESSAGE_SIZE + 32];
    snprintf(line, sizeof line, "failed %d %s\n", (int)error->code, recorder->error.message);
    rtk_recorder_tell_tool(recorder, line);
    if (recorder->desc.log != NULL) {
        recorder->hooks++;
        recorder->desc.log((int)error->code, recorder->error.message, recorder->desc.user);
        recorder->hooks--;
    } else {
        fprintf(stderr, "retick: %s\n", recorder->error.message);
    }
}

void rtk_recorder_blame_log(const retick_recorder *recorder, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    rtk_error_prefix(error, "%s", settings->writes_to_host ? "io.write" : settings->record_path);
}

/* A failure as the log keeps it: without the replayed log's path, which may name a user. */
static void without_paths(const retick_recorder *recorder, const rtk_error *error, rtk_error *kept)
{
    const char *path = recorder->settings.replay_path;
    const char *found = path[0] != '\0' ? strstr(error->message, path) : NULL;
    *kept = *error;
    if (found != NULL && found[strlen(path)] == ':') {
        rtk_error_set(kept, error->code, "%.*sthe replayed log%s", (int)(found - error->message),
                      error->message, found + strlen(path));
    }
}

rtk_frame rtk_recorder_unfinished_frame(const retick_recorder *recorder)
{
    return (rtk_frame){.number = recorder->frame.number,
                       .serial = recorder->frame.serial,
                       .unfinished = true,
                       .has_snapshot = recorder->frame.has_snapshot,
                       .inputs = rtk_recorder_inputs(recorder)};
}

/* False, with the reason, if the log could not be ended as asked. */
static bool end_log(retick_recorder *recorder, rtk_ending ending, const rtk_error *failure,
                    rtk_error *error)
{
    rtk_recorder_notice_fork(recorder);
    rtk_worker *worker = recorder->worker;
    if (worker == NULL) {
        return true;
    }
    rtk_error kept;
    if (failure != NULL) {
        without_paths(recorder, failure, &kept);
    }
    /* Without confirmation, whatever stands when the game stops is final. */
    const bool settled = failure == NULL && (recorder->replaying || !recorder->finality.confirms);
    const rtk_frame open = rtk_recorder_unfinished_frame(recorder);
    const rtk_log_end end = {.how = {ending, failure != NULL ? &kept : NULL},
                             .final_through =
                                 settled ? RTK_MAX_FRAME : rtk_recorder_final_through(recorder),
                             .setup = recorder->stage == RTK_STAGE_SETUP ? &open.inputs : NULL,
                             .unfinished = recorder->stage == RTK_STAGE_FRAME ? &open : NULL};
    recorder->ended_worker = worker;
    recorder->worker = NULL;
    const bool ended = rtk_worker_finish(worker, &end, error);
    if (!ended) {
        rtk_recorder_blame_log(recorder, error);
    }
    return ended;
}

static void stop_recorder(retick_recorder *recorder, rtk_recorder_stage stage)
{
    recorder->stage = stage;
    recorder->frame.takes_rows = false;
    recorder->takes_traces = false;
}

void rtk_recorder_await_log(retick_recorder *recorder)
{
    rtk_error error;
    if (recorder->ended_worker != NULL && !rtk_worker_await(recorder->ended_worker, &error)) {
        rtk_recorder_blame_log(recorder, &error);
        rtk_recorder_announce(recorder, &error);
    }
}

void rtk_recorder_finish(retick_recorder *recorder, rtk_ending ending)
{
    if (!rtk_recorder_running(recorder)) {
        return;
    }
    /* A signal handler may have interrupted the probe, which is then best left alone. */
    const bool interrupts =
        recorder->calls > 1 && recorder->callback == RTK_IN_GAME && recorder->hooks == 0;
    if (recorder->probe != NULL && !interrupts) {
        rtk_probe *probe = recorder->probe;
        recorder->probe = NULL;
        rtk_probe_close(probe);
    }
    rtk_error error;
    const bool ended = end_log(recorder, ending, NULL, &error);
    stop_recorder(recorder, RTK_STAGE_OVER);
    if (!ended) {
        rtk_recorder_announce(recorder, &error);
    }
    rtk_recorder_await_log(recorder);
    rtk_recorder_tell_tool(recorder, "finished\n");
}

/* With a null `cause` it is the worker that has failed. */
static void fail_recording(retick_recorder *recorder, const rtk_error *cause, bool stops)
{
    rtk_error placed = cause != NULL ? *cause : *rtk_worker_failure(recorder->worker);
    if (cause != NULL && recorder->stage != RTK_STAGE_SETUP) {
        rtk_error_prefix(&placed, "%s frame %lld",
                         recorder->stage == RTK_STAGE_FRAME ? "in" : "after",
                         (long long)recorder->frame.number);
    }
    rtk_error ignored;
    end_log(recorder, RTK_ENDING_FAILED, &placed, &ignored);
    if (cause == NULL) {
        rtk_recorder_blame_log(recorder, &placed);
    }
    if (stops || recorder->replaying) {
        stop_recorder(recorder, RTK_STAGE_STOPPED);
    }
    rtk_recorder_announce(recorder, &placed);
    rtk_recorder_tell_tool(recorder, "finished\n");
}

bool rtk_recorder_fail(retick_recorder *recorder, const rtk_error *error)
{
    if (rtk_recorder_running(recorder)) {
        fail_recording(recorder, error, true);
    }
    return false;
}

bool rtk_recorder_lose_log(retick_recorder *recorder, const rtk_error *error)
{
    if (rtk_recorder_running(recorder)) {
        fail_recording(recorder, error, false);
    }
    return rtk_recorder_running(recorder);
}

bool rtk_recorder_fail_memory(retick_recorder *recorder)
{
    const rtk_error error = {RETICK_ERROR_MEMORY, "out of memory"};
    return rtk_recorder_fail(recorder, &error);
}

bool rtk_recorder_misuse(retick_recorder *recorder, const char *format, ...)
{
    rtk_error error = {.code = RETICK_ERROR_MISUSE};
    va_list values;
    va_start(values, format);
    vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    return rtk_recorder_fail(recorder, &error);
}

bool rtk_recorder_poll(retick_recorder *recorder)
{
    if (!rtk_recorder_running(recorder) || recorder->worker == NULL) {
        return rtk_recorder_running(recorder);
    }
    if (rtk_worker_failure(recorder->worker) != NULL) {
        fail_recording(recorder, NULL, false);
    } else if (rtk_atomic_load(&recorder->closed_on_worker) != 0) {
        const rtk_error error = {RETICK_ERROR_MISUSE,
                                 "retick_close was called on one of the recorder's own threads"};
        fail_recording(recorder, &error, false);
    }
    return rtk_recorder_running(recorder);
}

bool rtk_recorder_ready(retick_recorder *recorder, const char *call)
{
    return rtk_recorder_running(recorder) &&
           (recorder->callback == RTK_IN_GAME ||
            rtk_recorder_misuse(recorder, "%s was called from inside capture, save or load", call));
}
