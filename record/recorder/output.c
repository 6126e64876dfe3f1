/* Starts the log, and deals with a recorder that finds itself in another process, or in another
 * copy of the library.
 *
 * A forked child has the recorder's memory but not its threads, and never writes to the parent's
 * log. If it only saves a game and exits, that is all. If it goes on to play, and no frame had
 * begun before the fork, it is a daemon: once the parent has gone it starts the log again, from the
 * header, tables and set-up that it still has. Any other child that plays is told that it has no
 * log. */
#include "record/platform/facts.h"
#include "record/recorder/recorder.h"

enum { PARENT_EXIT_MILLISECONDS = 1000 };

static bool start_worker(retick_recorder *recorder, const char *path, const char *leftover,
                         rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    rtk_header header;
    if (recorder->header.failed ||
        !rtk_header_decode(&header, rtk_buffer_span(&recorder->header))) {
        return RTK_FAIL_MEMORY(error);
    }
    const rtk_worker_options options = {
        .writer = {&recorder->allocator, !settings->simd, settings->history_frames,
                   settings->history_bytes},
        .header = &header,
        .io = settings->writes_to_host ? &recorder->desc.io : NULL,
        .file = {path, leftover, settings->keeps_previous},
        .threaded = settings->threads,
        .flushes_often = settings->flushes_often,
        .lossless = recorder->status_file.is_open || recorder->replaying};
    recorder->worker = rtk_worker_open(&options, error);
    if (recorder->worker == NULL) {
        rtk_recorder_blame_log(recorder, error);
        return false;
    }
    recorder->process = rtk_process_id();
    rtk_worker_sync(recorder->worker);
    return true;
}

static void describe_log(retick_recorder *recorder)
{
    const rtk_settings *settings = &recorder->settings;
    const retick_desc *desc = &recorder->desc;
    char float_mode[RTK_MAX_NAME];
    rtk_float_mode(float_mode, sizeof float_mode);
    rtk_header header = {.program = desc->program,
                         .build = desc->build,
                         .match = desc->match,
                         .peer = desc->peer,
                         .platform = rtk_platform_name(),
                         .compiler = rtk_compiler_name(),
                         .float_mode = float_mode,
                         .library = RETICK_VERSION,
                         .level = settings->level,
                         .every = settings->every,
                         .max_rollback = settings->max_rollback,
                         .full_hashes = settings->full_hashes,
                         .can_capture = desc->capture != NULL,
                         .can_restore = desc->save != NULL && desc->load != NULL,
                         .replayed = recorder->replaying};
    rtk_fact_texts facts = {0};
    /* Either lies in the game's own code, which may be a library. */
    rtk_facts_read_build(&facts, desc->capture != NULL ? (uintptr_t)desc->capture
                                                       : (uintptr_t)desc->program);
    /* A replay without threads is a pinned run, whose clock advances with each reading. */
    if (!recorder->replaying || settings->threads) {
        rtk_facts_read_machine(&facts);
    }
    for (size_t i = 0; i < RTK_FACTS; i++) {
        header.facts[i] = facts.text[i];
    }
    rtk_header_encode(&header, &recorder->header);
}

bool rtk_recorder_open_log(retick_recorder *recorder, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    const char *path = settings->record_path;
    if (!settings->writes_to_host && path[0] == '\0') {
        return true;
    }
    if (!settings->writes_to_host && rtk_settings_replays(settings, path)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: cannot record over the log being replayed",
                        path);
    }
    describe_log(recorder);
    return start_worker(recorder, path, NULL, error);
}

/* The worker's memory may have been copied in the middle of a job, so it is not even freed. */
static void leave_workers(retick_recorder *recorder)
{
    rtk_worker *worker = recorder->worker != NULL ? recorder->worker : recorder->ended_worker;
    if (worker != NULL) {
        rtk_spool_leave(rtk_worker_spool(worker));
    }
    recorder->worker = NULL;
    recorder->ended_worker = NULL;
}

void rtk_recorder_notice_fork(retick_recorder *recorder)
{
    if (recorder->process == rtk_process_id()) {
        return;
    }
    recorder->process = rtk_process_id();
    if (recorder->worker != NULL) {
        recorder->parents_spool = rtk_worker_spool(recorder->worker);
    }
    leave_workers(recorder);
    rtk_held_close(&recorder->status_file, NULL);
}

static bool restart_log(retick_recorder *recorder, const rtk_spool *parents)
{
    const char *path = rtk_spool_final_path(parents);
    if (recorder->stage != RTK_STAGE_SETUP || path[0] == '\0') {
        return false;
    }
    rtk_error ignored;
    const uint64_t start = rtk_clock_milliseconds();
    while (!start_worker(recorder, path, rtk_spool_first_path(parents), &ignored)) {
        if (rtk_clock_milliseconds() - start > PARENT_EXIT_MILLISECONDS) {
            return false;
        }
        rtk_sleep_briefly();
    }
    const rtk_span none = {NULL, 0};
    for (uint32_t i = 0; i < recorder->schema.table_count; i++) {
        const rtk_job job = {.kind = RTK_JOB_TABLE, .table = recorder->bindings[i]->table};
        rtk_worker_post(recorder->worker, job, none, none);
    }
    rtk_recorder_post_setup_part(recorder, rtk_recorder_inputs(recorder));
    return true;
}

bool rtk_recorder_play_in_child(retick_recorder *recorder)
{
    if (recorder->process != rtk_library_process(recorder->library)) {
        rtk_recorder_notice_fork(recorder);
    }
    const rtk_spool *parents = recorder->parents_spool;
    recorder->parents_spool = NULL;
    if (parents == NULL || restart_log(recorder, parents)) {
        return true;
    }
    rtk_error error = {RETICK_ERROR_IO,
                       "the program forked, and the log belongs to its parent process; open the "
                       "recorder after the fork"};
    rtk_recorder_blame_log(recorder, &error);
    return rtk_recorder_lose_log(recorder, &error);
}

/* The old copy's destructor wrote all that had been posted. What points into that copy is dropped:
 * the log, the replay and the probe. */
void rtk_recorder_survive_reload(retick_recorder *recorder)
{
    const bool had_log = recorder->worker != NULL || recorder->replaying;
    recorder->library = rtk_library_current();
    if (recorder->desc.allocator.allocate == NULL) {
        recorder->allocator.allocate = rtk_pages_allocate;
        recorder->allocator.release = rtk_pages_release;
    }
    recorder->capture.hasher.kernels = rtk_kernels_choose(recorder->settings.simd);
    recorder->probe = NULL;
    recorder->playback.log = NULL;
    recorder->desc.log = NULL; /* it may have been unloaded too */
    leave_workers(recorder);
    if (had_log) {
        const rtk_error error = {RETICK_ERROR_MISUSE,
                                 "libretick was unloaded with the library that holds it, so the "
                                 "log ends there; link it as a shared library to record on"};
        rtk_recorder_lose_log(recorder, &error);
    }
}
