/* Opening, crashing and closing a recorder.
 *
 * retick_close may come from inside another call: from one of the game's callbacks, or from a
 * signal handler that calls exit. So each public call counts itself in `calls`. Such a close
 * finishes the log at once, but leaves the memory to the outermost call, which frees it if it ever
 * returns. */
#include "record/recorder/recorder.h"

#include <stdio.h>

const char *retick_version(void)
{
    return RETICK_VERSION;
}

void rtk_recorder_note(retick_recorder *recorder, const char *kind, int64_t frame, rtk_span bytes)
{
    const rtk_job job = {.kind = RTK_JOB_NOTE, .frame = frame, .serial = recorder->frame.serial};
    rtk_worker_post(recorder->worker, job, (rtk_span){(const uint8_t *)kind, strlen(kind) + 1},
                    bytes);
}

static void note_for_probe(void *context, const char *kind, rtk_span bytes)
{
    retick_recorder *recorder = context;
    rtk_recorder_note(recorder, kind,
                      recorder->stage == RTK_STAGE_FRAME ? recorder->frame.number : RTK_NO_FRAME,
                      bytes);
}

static void flush_for_probe(void *context)
{
    const retick_recorder *recorder = context;
    rtk_worker_sync(recorder->worker);
}

static bool open_replay(retick_recorder *recorder, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    recorder->replaying = settings->reads_from_host || settings->replay_path[0] != '\0';
    if (settings->experiment != RTK_EXPERIMENT_NONE &&
        (recorder->desc.save == NULL || recorder->desc.load == NULL)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "RETICK_EXPERIMENT needs `save` and `load` callbacks");
    }
    if (!recorder->replaying) {
        return settings->experiment != RTK_EXPERIMENT_ROLLBACK ||
               RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "RETICK_EXPERIMENT=rollback needs a log to replay");
    }
    rtk_source source = rtk_source_from_host(&recorder->desc.io);
    if (!settings->reads_from_host &&
        !rtk_playback_hold_file(&recorder->playback, settings->replay_path, &source, error)) {
        return false;
    }
    const char *name = settings->reads_from_host ? "the replayed log" : settings->replay_path;
    const char *program = recorder->desc.program != NULL ? recorder->desc.program : "";
    return rtk_playback_open(&recorder->playback, source, name, program, &recorder->allocator,
                             error);
}

static void open_status_file(retick_recorder *recorder)
{
    const char *path = recorder->settings.status_path;
    rtk_error ignored;
    if (path[0] != '\0' && rtk_held_open(&recorder->status_file, path, RTK_HELD_NEW, &ignored)) {
        char line[32];
        snprintf(line, sizeof line, "open %lu\n", (unsigned long)recorder->process);
        rtk_recorder_tell_tool(recorder, line);
    }
}

static bool start_recorder(retick_recorder *recorder, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    const bool settings_ok = rtk_settings_read(&recorder->settings, &recorder->desc, error);
    open_status_file(recorder);
    rtk_capture_init(&recorder->capture, &recorder->schema, rtk_kernels_choose(settings->simd),
                     recorder->desc.user);
    if (!settings_ok || !open_replay(recorder, error)) {
        return false;
    }
    if (!rtk_recorder_open_log(recorder, error)) {
        rtk_recorder_lose_log(recorder, error);
    }
    const rtk_probe_host host = {&recorder->allocator,  &recorder->schema,
                                 settings->probe_frame, recorder,
                                 note_for_probe,        flush_for_probe};
    recorder->takes_traces = recorder->worker != NULL || settings->live;
    return !rtk_recorder_poll(recorder) || !settings->claimed_environment ||
           rtk_probe_open(&host, &recorder->probe, error);
}

static void give_allocator(retick_recorder *recorder)
{
    const retick_allocator *allocator = &recorder->allocator;
    recorder->schema.arena.allocator = allocator;
    recorder->inputs.tables.allocator = allocator;
    recorder->input_bytes.allocator = allocator;
    recorder->scratch.allocator = allocator;
    recorder->header.allocator = allocator;
    recorder->restoring.saved.allocator = allocator;
    recorder->restoring.block_saved.allocator = allocator;
    recorder->pending_traces.entries.allocator = allocator;
}

retick_recorder *retick_open(const retick_desc *desc)
{
    if (desc == NULL) {
        return NULL;
    }
    /* An older program's descriptor is shorter; zero, as everywhere, means the default. */
    retick_desc whole = {0};
    memcpy(&whole, desc, desc->size > 0 && desc->size < sizeof whole ? desc->size : sizeof whole);
    const bool hosted = whole.allocator.allocate != NULL && whole.allocator.release != NULL;
    const retick_allocator allocator =
        hosted ? whole.allocator : (retick_allocator){rtk_pages_allocate, rtk_pages_release, NULL};
    retick_recorder *recorder = rtk_allocate(&allocator, sizeof *recorder);
    if (recorder == NULL) {
        if (whole.log != NULL) {
            whole.log(RETICK_ERROR_MEMORY, "out of memory", whole.user);
        }
        return NULL;
    }
    recorder->desc = whole;
    recorder->allocator = allocator;
    recorder->allocator.user = hosted ? allocator.user : &recorder->pages_used;
    give_allocator(recorder);
    recorder->library = rtk_library_current();
    recorder->process = rtk_process_id();
    recorder->frame.number = RTK_NO_FRAME;
    recorder->restoring.stale_next = RTK_NO_FRAME;
    const bool confirms = (whole.flags & RETICK_ROLLBACK) != 0;
    recorder->finality = (rtk_finality){.first = RTK_NO_FRAME,
                                        .highest = RTK_NO_FRAME,
                                        .last_ended = RTK_NO_FRAME,
                                        .confirmed = RTK_NO_FRAME,
                                        .confirms = confirms,
                                        .rolls_back = confirms};
    rtk_error error;
    if (!start_recorder(recorder, &error)) {
        rtk_recorder_fail(recorder, &error);
    }
    return recorder;
}

int retick_status(retick_recorder *recorder, const char **message)
{
    if (message != NULL) {
        *message = "";
    }
    if (recorder == NULL) {
        return RETICK_OK;
    }
    rtk_recorder_enter(recorder);
    if (recorder->calls == 1) {
        rtk_recorder_poll(recorder);
    }
    const int result = (int)recorder->error.code;
    if (rtk_recorder_exit(recorder) && message != NULL) {
        *message = recorder->error.message;
    }
    return result;
}

void retick_crash(retick_recorder *recorder)
{
    if (!rtk_recorder_running(recorder) || rtk_library_is_gone(recorder->library)) {
        return;
    }
    const rtk_recorder_stage stage = recorder->stage;
    recorder->stage = RTK_STAGE_STOPPED;
    if (recorder->worker == NULL || recorder->process != rtk_process_id()) {
        return;
    }
    const rtk_frame open = rtk_recorder_unfinished_frame(recorder);
    /* The log of a crash in the set-up takes its path, if that costs no other log. */
    if (open.inputs.size > 0 && recorder->settings.keeps_previous) {
        rtk_spool_publish(rtk_worker_spool(recorder->worker));
    }
    rtk_worker_crash(recorder->worker, stage == RTK_STAGE_FRAME ? &open : NULL,
                     rtk_recorder_final_through(recorder));
}

void rtk_recorder_free(retick_recorder *recorder)
{
    RTK_ASSERT(recorder->closed && recorder->calls == 0 && recorder->worker == NULL);
    if (recorder->probe != NULL) {
        rtk_probe_close(recorder->probe);
    }
    if (recorder->ended_worker != NULL) {
        rtk_worker_free(recorder->ended_worker);
    }
    rtk_held_close(&recorder->status_file, NULL);
    rtk_playback_close(&recorder->playback);
    rtk_capture_free(&recorder->capture);
    rtk_tree_free(recorder->tree);
    rtk_inputs_free(&recorder->inputs);
    rtk_buffer_free(&recorder->input_bytes);
    rtk_buffer_free(&recorder->scratch);
    rtk_buffer_free(&recorder->header);
    rtk_buffer_free(&recorder->restoring.saved);
    rtk_buffer_free(&recorder->restoring.block_saved);
    rtk_buffer_free(&recorder->pending_traces.entries);
    rtk_schema_free(&recorder->schema);
    const retick_allocator allocator = recorder->allocator;
    rtk_release(&allocator, recorder);
}

/* The game's thread may be in the middle of a call, so there the recorder can only be told. */
static bool is_on_worker(retick_recorder *recorder)
{
    const rtk_worker *worker = recorder->worker != NULL ? recorder->worker : recorder->ended_worker;
    return worker != NULL && recorder->process == rtk_process_id() &&
           !rtk_library_is_gone(recorder->library) && rtk_worker_is_current_thread(worker);
}

int retick_close(retick_recorder *recorder)
{
    if (recorder == NULL) {
        return RETICK_OK;
    }
    if (is_on_worker(recorder)) {
        rtk_atomic_store(&recorder->closed_on_worker, 1);
        return RETICK_ERROR_MISUSE;
    }
    rtk_recorder_enter(recorder);
    if (!recorder->closed) {
        recorder->closed = true;
        rtk_recorder_notice_fork(recorder);
        rtk_recorder_finish(recorder, RTK_ENDING_CLOSED);
        if (recorder->worker != NULL) { /* after retick_crash */
            recorder->ended_worker = recorder->worker;
            recorder->worker = NULL;
        }
        rtk_recorder_await_log(recorder);
    }
    const int result = (int)recorder->error.code;
    rtk_recorder_exit(recorder);
    return result;
}
