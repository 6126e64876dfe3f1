/* Opening, failing, crashing and closing a recorder. */
#include "record/recorder/recorder.h"

#include <stdarg.h>
#include <stdio.h>

const char *retick_version(void)
{
    return RETICK_VERSION;
}

static void report_to_tool(retick_recorder *recorder, const char *line)
{
    if (recorder->has_status_file) {
        rtk_os_file_write(recorder->status_file, line, strlen(line), NULL);
    }
}

static void announce_failure(retick_recorder *recorder, const rtk_error *error)
{
    if (recorder->error.code != RETICK_OK) {
        return;
    }
    recorder->error = *error;
    for (char *letter = recorder->error.message; *letter != '\0'; letter++) {
        /* It may quote a stranger's log: no C0 or C1 control code reaches a terminal. */
        const uint8_t byte = (uint8_t)*letter;
        const bool starts_c1 = byte == 0xc2 && ((uint8_t)letter[1] & 0xe0) == 0x80;
        if (starts_c1) {
            letter[1] = '?';
        }
        if (byte < ' ' || byte == 0x7f || starts_c1) {
            *letter = '?';
        }
    }
    char line[RTK_MESSAGE_SIZE + 32];
    snprintf(line, sizeof line, "failed %d %s\n", (int)error->code, recorder->error.message);
    report_to_tool(recorder, line);
    if (recorder->desc.log != NULL) {
        recorder->desc.log((int)error->code, recorder->error.message, recorder->desc.user);
    } else {
        fprintf(stderr, "retick: %s\n", recorder->error.message);
    }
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

static void end_log(retick_recorder *recorder, rtk_ending ending, const rtk_error *failure)
{
    if (recorder->probe != NULL && failure == NULL) {
        rtk_probe_close(recorder->probe);
        recorder->probe = NULL;
    }
    /* Without confirmation, whatever stands when the game stops is final. */
    const bool settled = failure == NULL && (recorder->replaying || !recorder->finality.confirms);
    const int64_t final_through = settled ? RTK_MAX_FRAME : rtk_recorder_final_through(recorder);
    rtk_recorder_post_unfinished(recorder);
    recorder->stage = failure == NULL ? RTK_STAGE_OVER : RTK_STAGE_STOPPED;
    recorder->frame.takes_rows = false;
    recorder->takes_traces = false;
    rtk_error kept;
    if (failure != NULL) {
        without_paths(recorder, failure, &kept);
    }
    rtk_worker *worker = recorder->worker;
    recorder->worker = NULL;
    rtk_error error;
    const rtk_writer_ending how = {ending, failure != NULL ? &kept : NULL};
    const bool closed = worker == NULL || rtk_worker_close(worker, how, final_through, &error);
    if (!closed && recorder->settings.record_path[0] != '\0') {
        rtk_error_prefix(&error, "%s", recorder->settings.record_path);
    }
    if (!closed || failure != NULL) {
        const bool is_ours = failure != NULL && failure->code != RETICK_OK;
        announce_failure(recorder, is_ours ? failure : &error);
    }
    report_to_tool(recorder, "finished\n");
}

void rtk_recorder_finish(retick_recorder *recorder, rtk_ending ending)
{
    if (rtk_recorder_running(recorder)) {
        end_log(recorder, ending, NULL);
    }
}

bool rtk_recorder_fail(retick_recorder *recorder, const rtk_error *error)
{
    if (rtk_recorder_running(recorder)) {
        rtk_error placed = *error;
        if (recorder->stage != RTK_STAGE_SETUP) {
            rtk_error_prefix(&placed, "%s frame %lld",
                             recorder->stage == RTK_STAGE_FRAME ? "in" : "after",
                             (long long)recorder->frame.number);
        }
        end_log(recorder, RTK_ENDING_FAILED, &placed);
    }
    return false;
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
    if (rtk_recorder_running(recorder) && recorder->worker != NULL &&
        rtk_worker_failure(recorder->worker) != NULL) {
        const rtk_error from_worker = {.code = RETICK_OK};
        end_log(recorder, RTK_ENDING_FAILED, &from_worker);
    }
    return rtk_recorder_running(recorder);
}

bool rtk_recorder_ready(retick_recorder *recorder, const char *call)
{
    return rtk_recorder_running(recorder) &&
           (recorder->callback == RTK_IN_GAME ||
            rtk_recorder_misuse(recorder, "%s was called from inside capture, save or load", call));
}

void rtk_recorder_note(retick_recorder *recorder, const char *kind, int64_t frame, rtk_span bytes)
{
    if (recorder->worker != NULL) {
        const rtk_job job = {
            .kind = RTK_JOB_NOTE, .frame = frame, .serial = recorder->frame.serial};
        rtk_worker_post(recorder->worker, job, (rtk_span){(const uint8_t *)kind, strlen(kind) + 1},
                        bytes);
    }
}

static void note_for_probe(void *context, const char *kind, rtk_span bytes)
{
    retick_recorder *recorder = context;
    rtk_recorder_note(recorder, kind,
                      recorder->stage == RTK_STAGE_FRAME ? recorder->frame.number : RTK_NO_FRAME,
                      bytes);
}

static bool open_replay(retick_recorder *recorder, const char *program, rtk_error *error)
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
        !rtk_source_open_file(&source, settings->replay_path, error)) {
        return false;
    }
    const char *name = settings->reads_from_host ? "the replayed log" : settings->replay_path;
    return rtk_playback_open(&recorder->playback, source, name, program, &recorder->allocator,
                             error);
}

static bool open_output(retick_recorder *recorder, const char *program, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    const retick_desc *desc = &recorder->desc;
    rtk_sink sink = rtk_sink_to_host(&recorder->desc.io);
    if (!settings->writes_to_host) {
        if (settings->record_path[0] == '\0') {
            return true;
        }
        if (rtk_os_file_same(settings->record_path, settings->replay_path)) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s: cannot record over the log being replayed", settings->record_path);
        }
        if (!rtk_sink_open_file(&sink, settings->record_path, error)) {
            return false;
        }
    }
    char float_mode[RTK_MAX_NAME];
    rtk_float_mode(float_mode, sizeof float_mode);
    const rtk_header header = {.program = program,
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
    const rtk_writer_options options = {&recorder->allocator, !settings->simd,
                                        settings->history_frames, settings->history_bytes};
    rtk_writer *writer = rtk_writer_open(sink, &header, &options, error);
    if (writer == NULL) {
        rtk_error_prefix(error, "%s",
                         settings->writes_to_host ? "io.write" : settings->record_path);
        return false;
    }
    recorder->worker = rtk_worker_open(writer, settings->threads, &recorder->allocator);
    return recorder->worker != NULL || RTK_FAIL_MEMORY(error);
}

static bool start_recorder(retick_recorder *recorder, rtk_error *error)
{
    const rtk_settings *settings = &recorder->settings;
    const bool settings_ok = rtk_settings_read(&recorder->settings, &recorder->desc, error);
    rtk_error ignored;
    recorder->has_status_file =
        settings->status_path[0] != '\0' &&
        rtk_os_file_open(&recorder->status_file, settings->status_path, RTK_OS_FILE_NEW, &ignored);
    char line[32];
    snprintf(line, sizeof line, "open %lu\n", (unsigned long)rtk_process_id());
    report_to_tool(recorder, line);
    rtk_capture_init(&recorder->capture, &recorder->schema, rtk_kernels_choose(settings->simd),
                     recorder->desc.user);
    const char *program = recorder->desc.program != NULL ? recorder->desc.program : "";
    if (!settings_ok || !open_replay(recorder, program, error) ||
        !open_output(recorder, program, error)) {
        return false;
    }
    const rtk_probe_host host = {&recorder->allocator, &recorder->schema, settings->probe_frame,
                                 recorder, note_for_probe};
    recorder->takes_traces = recorder->worker != NULL || settings->live;
    return !settings->claimed_environment || rtk_probe_open(&host, &recorder->probe, error);
}

static void give_allocator(retick_recorder *recorder)
{
    const retick_allocator *allocator = &recorder->allocator;
    recorder->schema.arena.allocator = allocator;
    recorder->inputs.tables.allocator = allocator;
    recorder->input_bytes.allocator = allocator;
    recorder->scratch.allocator = allocator;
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
    if (recorder != NULL && recorder->callback == RTK_IN_GAME) {
        rtk_recorder_poll(recorder);
    }
    if (message != NULL) {
        *message = recorder != NULL ? recorder->error.message : "";
    }
    return recorder != NULL ? (int)recorder->error.code : RETICK_OK;
}

void retick_crash(retick_recorder *recorder)
{
    if (!rtk_recorder_running(recorder)) {
        return;
    }
    const bool in_frame = recorder->stage == RTK_STAGE_FRAME;
    recorder->stage = RTK_STAGE_STOPPED;
    if (recorder->worker != NULL) {
        const rtk_frame unfinished = {
            .number = recorder->frame.number,
            .serial = recorder->frame.serial,
            .has_snapshot = recorder->frame.has_snapshot,
            .inputs = {recorder->input_bytes.data, recorder->whole_input_bytes}};
        rtk_worker_crash(recorder->worker, in_frame ? &unfinished : NULL,
                         rtk_recorder_final_through(recorder));
    }
}

int retick_close(retick_recorder *recorder)
{
    if (recorder == NULL) {
        return RETICK_OK;
    }
    rtk_recorder_finish(recorder, RTK_ENDING_CLOSED);
    rtk_worker *crashed = recorder->worker;
    recorder->worker = NULL;
    if (recorder->probe != NULL) {
        rtk_probe_close(recorder->probe);
    }
    rtk_error ignored;
    if (crashed != NULL) {
        rtk_worker_close(crashed, (rtk_writer_ending){RTK_ENDING_UNKNOWN, NULL}, RTK_NO_FRAME,
                         &ignored);
    }
    if (recorder->has_status_file) {
        rtk_os_file_close(recorder->status_file, NULL);
    }
    rtk_playback_close(&recorder->playback);
    rtk_capture_free(&recorder->capture);
    rtk_inputs_free(&recorder->inputs);
    rtk_buffer_free(&recorder->input_bytes);
    rtk_buffer_free(&recorder->scratch);
    rtk_buffer_free(&recorder->restoring.saved);
    rtk_buffer_free(&recorder->restoring.block_saved);
    rtk_buffer_free(&recorder->pending_traces.entries);
    rtk_schema_free(&recorder->schema);
    const int result = (int)recorder->error.code;
    const retick_allocator allocator = recorder->allocator;
    rtk_release(&allocator, recorder);
    return result;
}
