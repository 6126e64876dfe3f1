/* The public calls that open and close a frame, and mark its phases and traces.
 *
 * retick_begin decides what the frame is wanted for: a checksum, a dump, or the state after each
 * phase. Inputs and traces then collect in the recorder. retick_end captures the state, posts the
 * frame to the worker, and compares any checksums of peers that were waiting for it. */
#include "record/base/hash.h"
#include "record/codec/encoder.h"
#include "record/recorder/recorder.h"

static const rtk_span no_bytes = {NULL, 0};

/* The game waits for a seed and settings to reach the disk. A large part, or one of very many, is
 * left to the worker's next flush: the first frame usually comes sooner, and the log is then spared
 * a second copy. A replay's set-up is on disk already. */
void rtk_recorder_post_setup_part(retick_recorder *recorder, rtk_span inputs)
{
    enum { LARGEST_SYNCED_PART = 64 << 10, MOST_SYNCED_PARTS = 64 };
    if (recorder->replaying || inputs.size == 0) {
        return;
    }
    rtk_worker_post(recorder->worker, (rtk_job){.kind = RTK_JOB_SETUP_PART}, inputs, no_bytes);
    recorder->setup_unsynced =
        inputs.size > LARGEST_SYNCED_PART || recorder->setup_syncs == MOST_SYNCED_PARTS;
    if (!recorder->setup_unsynced) {
        recorder->setup_syncs++;
        rtk_worker_sync(recorder->worker);
    }
}

static void post_setup(retick_recorder *recorder)
{
    if (recorder->worker != NULL) {
        rtk_spool_publish(rtk_worker_spool(recorder->worker));
    }
    rtk_worker_post(recorder->worker, (rtk_job){.kind = RTK_JOB_SETUP},
                    rtk_recorder_inputs(recorder), no_bytes);
    if (recorder->setup_unsynced) {
        rtk_worker_sync(recorder->worker);
    }
}

static bool post_frame(retick_recorder *recorder)
{
    const rtk_open_frame *open = &recorder->frame;
    const rtk_frame frame = {.captured = open->kept,
                             .has_snapshot = open->has_snapshot,
                             .inputs = rtk_recorder_inputs(recorder),
                             .digest = open->logged ? &recorder->capture.digest : NULL};
    rtk_buffer *body = &recorder->scratch;
    body->size = 0;
    body->failed = false;
    rtk_frame_encode(&frame, recorder->settings.full_hashes, body);
    if (body->failed) {
        const rtk_error error = {RETICK_ERROR_MEMORY, "out of memory"};
        return rtk_recorder_lose_log(recorder, &error);
    }
    if (frame.captured) {
        rtk_worker_dump(recorder->worker, open->number, open->serial, &recorder->capture.state);
    }
    const rtk_job job = {.kind = RTK_JOB_FRAME,
                         .frame = open->number,
                         .serial = open->serial,
                         .final_through = rtk_recorder_final_through(recorder)};
    rtk_worker_post(recorder->worker, job, rtk_buffer_span(body), no_bytes);
    return true;
}

/* Notes the tables just captured as the state at the end of a phase. */
static bool note_phase(retick_recorder *recorder, const char *phase)
{
    rtk_buffer *bytes = &recorder->scratch;
    const rtk_state tables = {.tables = recorder->capture.state.tables};
    rtk_encoder encoder;
    rtk_encoder_init(&encoder, &recorder->allocator, recorder->capture.hasher.kernels);
    rtk_error error;
    bytes->size = 0;
    rtk_put_text(bytes, phase, RTK_MAX_NAME);
    const bool encoded = rtk_encode(&encoder, &tables, NULL, bytes, &error);
    rtk_encoder_free(&encoder);
    if (encoded) {
        rtk_recorder_note(recorder, RTK_NOTE_PHASE, recorder->frame.number, rtk_buffer_span(bytes));
    }
    return encoded || rtk_recorder_lose_log(recorder, &error);
}

static bool capture_phase(retick_recorder *recorder, const char *phase)
{
    return rtk_recorder_capture(recorder, true, RTK_CHECK_NO_KEYS) && note_phase(recorder, phase);
}

static bool dumps_to_log(const retick_recorder *recorder)
{
    return recorder->frame.kept && recorder->settings.history_frames == 0;
}

static bool capture_frame(retick_recorder *recorder)
{
    return rtk_recorder_capture(recorder, recorder->frame.kept,
                                dumps_to_log(recorder) ? RTK_CHECK_ALL_KEYS : RTK_CHECK_SOME_KEYS);
}

static void plan_frame(retick_recorder *recorder, int64_t number)
{
    const rtk_settings *settings = &recorder->settings;
    rtk_open_frame *frame = &recorder->frame;
    const bool writing = recorder->worker != NULL;
    const bool sampled = number % (int64_t)settings->every == 0;
    const bool probed = number == settings->probe_frame || number + 1 == settings->probe_frame;
    const bool in_window = probed || (number >= settings->dump_from && number <= settings->dump_to);
    frame->number = number;
    frame->serial++;
    frame->logged = writing && (in_window || (sampled && settings->level != RETICK_LEVEL_INPUTS));
    frame->kept = writing && (in_window || settings->history_frames > 0 ||
                              (sampled && settings->level == RETICK_LEVEL_DUMPS));
    frame->hashed = frame->logged || frame->kept || (sampled && settings->live);
    frame->by_phase = writing && number == settings->probe_frame && recorder->desc.capture != NULL;
    frame->has_snapshot = false;
    frame->phase[0] = '\0';
}

static void forget_inputs(retick_recorder *recorder)
{
    recorder->whole_input_bytes = 0;
    recorder->input_bytes.size = 0;
    rtk_inputs_clear(&recorder->inputs);
    memset(recorder->input_calls, 0, recorder->schema.table_count * sizeof *recorder->input_calls);
}

static void open_frame(retick_recorder *recorder, int64_t number)
{
    RTK_ASSERT(recorder->stage != RTK_STAGE_FRAME && recorder->callback == RTK_IN_GAME);
    const bool is_first = recorder->stage == RTK_STAGE_SETUP;
    if (is_first) {
        post_setup(recorder);
    }
    if (!rtk_recorder_running(recorder)) {
        return;
    }
    forget_inputs(recorder);
    plan_frame(recorder, number);
    recorder->stage = RTK_STAGE_FRAME;
    if (!rtk_recorder_snapshot(recorder)) {
        return;
    }
    if (recorder->desc.capture == NULL) {
        if (recorder->frame.hashed && !capture_frame(recorder)) {
            return;
        }
    } else if ((recorder->frame.by_phase || (is_first && dumps_to_log(recorder))) &&
               !capture_phase(recorder, RTK_PHASE_BETWEEN_FRAMES)) {
        return;
    } else if (rtk_probe_looks_between(recorder->probe)) {
        if (!rtk_recorder_capture(recorder, false, RTK_CHECK_NO_KEYS)) {
            return;
        }
        rtk_probe_between(recorder->probe, &recorder->capture.digest);
    }
    if (recorder->probe != NULL) {
        rtk_probe_begin(recorder->probe, number);
    }
}

static int begin_frame(retick_recorder *recorder, int64_t frame)
{
    if (!rtk_recorder_ready(recorder, "retick_begin") || !rtk_recorder_play_in_child(recorder) ||
        !rtk_recorder_poll(recorder)) {
        return recorder == NULL || recorder->closed || recorder->stage != RTK_STAGE_OVER;
    }
    if (recorder->stage == RTK_STAGE_FRAME) {
        rtk_recorder_misuse(
            recorder, "retick_begin was called out of order, with no retick_end since the last");
        return 1;
    }
    if (frame < -RTK_MAX_FRAME || frame > RTK_MAX_FRAME) {
        rtk_recorder_misuse(recorder, "frame %lld is past the limit of 2^61", (long long)frame);
        return 1;
    }
    rtk_probe_report(recorder->probe, RTK_TRACER_BEGIN, frame);
    if (!rtk_recorder_restore(recorder, &frame)) {
        return 1;
    }
    rtk_error error;
    const rtk_found logged =
        recorder->replaying ? rtk_playback_frame(&recorder->playback, frame, &error) : RTK_FOUND;
    if (logged == RTK_NONE ||
        (frame > recorder->settings.stop_after && !rtk_recorder_in_block(recorder, frame))) {
        rtk_recorder_finish(recorder,
                            logged == RTK_NONE ? RTK_ENDING_REPLAY_OVER : RTK_ENDING_WINDOW_OVER);
        return 0;
    }
    if (logged == RTK_FAILED) {
        rtk_recorder_fail(recorder, &error);
    } else if (rtk_recorder_advance(recorder, frame)) {
        open_frame(recorder, frame);
    }
    return 1;
}

int retick_begin(retick_recorder *recorder, int64_t frame)
{
    rtk_recorder_enter(recorder);
    return rtk_recorder_leave(recorder, begin_frame(recorder, frame));
}

static bool start_phase(retick_recorder *recorder, const char *name)
{
    if (!rtk_recorder_ready(recorder, "retick_phase")) {
        return false;
    }
    rtk_open_frame *frame = &recorder->frame;
    if (recorder->stage != RTK_STAGE_FRAME) {
        return rtk_recorder_misuse(
            recorder, "retick_phase was called out of order, outside retick_begin and retick_end");
    }
    if (frame->by_phase && !capture_phase(recorder, frame->phase)) {
        return false;
    }
    if (frame->kept || recorder->probe != NULL) {
        const size_t size = rtk_text_size(name, RTK_MAX_NAME);
        memcpy(frame->phase, name != NULL ? name : "", size);
        frame->phase[size] = '\0';
    }
    return true;
}

void retick_phase(retick_recorder *recorder, const char *name)
{
    rtk_recorder_enter(recorder);
    const bool started = start_phase(recorder, name);
    if (rtk_recorder_exit(recorder) && started && recorder->probe != NULL) {
        rtk_probe_phase(recorder->probe, recorder->frame.phase);
    }
}

static const char *base_name(const char *path)
{
    const char *base = path;
    for (; path != NULL && *path != '\0'; path++) {
        base = *path == '/' || *path == '\\' ? path + 1 : base;
    }
    return base;
}

/* A label that is too long ends in a hash of all of it, so that two such labels still differ. */
static const char *fit_label(const char *label, char fitted[RTK_MAX_NAME + 1])
{
    enum { HASH_DIGITS = 16, KEPT = RTK_MAX_NAME - HASH_DIGITS - 1 };
    if (rtk_text_size(label, RTK_MAX_NAME + 1) <= RTK_MAX_NAME) {
        return label;
    }
    const uint64_t hash = rtk_hash_bytes(label, strlen(label));
    memcpy(fitted, label, KEPT);
    fitted[KEPT] = '~';
    for (size_t i = 0; i < HASH_DIGITS; i++) {
        fitted[KEPT + 1 + i] = "0123456789abcdef"[(hash >> 4 * (HASH_DIGITS - 1 - i)) & 15];
    }
    fitted[RTK_MAX_NAME] = '\0';
    return fitted;
}

/* A frame's own traces are kept only for the log. Those between frames are needed by a rollback. */
static void keep_trace(retick_recorder *recorder, const rtk_trace *trace)
{
    rtk_error error;
    if (rtk_trace_append(&recorder->capture.state.traces, trace, &error)) {
        return;
    }
    if (recorder->stage == RTK_STAGE_FRAME) {
        recorder->frame.kept = false;
        recorder->capture.state.traces.failed = false;
        rtk_recorder_lose_log(recorder, &error);
    } else {
        rtk_recorder_fail(recorder, &error);
    }
}

void retick_trace(retick_recorder *recorder, const char *label, int64_t value, const char *file,
                  int32_t line)
{
    /* Callbacks run only at some levels, so what they trace cannot count. */
    if (!rtk_recorder_running(recorder) || !recorder->takes_traces ||
        recorder->callback != RTK_IN_GAME) {
        return;
    }
    const bool in_frame = recorder->stage == RTK_STAGE_FRAME;
    if (in_frame && !recorder->frame.hashed) {
        return;
    }
    char fitted[RTK_MAX_NAME + 1];
    label = fit_label(label, fitted);
    recorder->trace_hash = rtk_hash_trace(recorder->trace_hash, label, value);
    recorder->trace_count++;
    if (!in_frame || recorder->frame.kept) {
        const rtk_trace trace = {label, value,
                                 in_frame ? recorder->frame.phase : RTK_PHASE_BETWEEN_FRAMES,
                                 base_name(file), line};
        rtk_recorder_enter(recorder);
        keep_trace(recorder, &trace);
        if (!rtk_recorder_exit(recorder)) {
            return;
        }
    }
    if (recorder->probe != NULL) {
        rtk_probe_trace(recorder->probe, recorder->trace_count - 1, value);
    }
}

bool rtk_recorder_set_pending_traces(retick_recorder *recorder, rtk_span traces)
{
    rtk_buffer *pending = &recorder->capture.state.traces;
    pending->size = 0;
    rtk_put_bytes(pending, traces.data, traces.size);
    recorder->trace_hash = rtk_hash_traces(traces, &recorder->trace_count);
    return !pending->failed || rtk_recorder_fail_memory(recorder);
}

static void end_frame(retick_recorder *recorder)
{
    if (!rtk_recorder_ready(recorder, "retick_end")) {
        return;
    }
    const rtk_open_frame *frame = &recorder->frame;
    if (recorder->stage != RTK_STAGE_FRAME) {
        rtk_recorder_misuse(recorder,
                            "retick_end was called out of order, with no retick_begin before it");
        return;
    }
    const bool captured =
        !frame->hashed || (recorder->desc.capture != NULL ? capture_frame(recorder)
                                                          : rtk_recorder_end_capture(recorder));
    if (!captured || (frame->by_phase && !note_phase(recorder, frame->phase))) {
        return;
    }
    if (recorder->probe != NULL) {
        rtk_probe_end(recorder->probe, frame->hashed ? &recorder->capture.digest : NULL);
    }
    if (frame->hashed && frame->number % (int64_t)recorder->settings.every == 0) {
        rtk_live_add_ours(&recorder->live, frame->number, recorder->capture.digest.checksum);
    }
    if (recorder->worker != NULL && !post_frame(recorder)) {
        return;
    }
    if (recorder->stage == RTK_STAGE_FRAME) { /* unless a signal handler has stopped it */
        recorder->stage = RTK_STAGE_BETWEEN;
    }
    recorder->finality.last_ended = frame->number;
    recorder->capture.state.traces.size = 0;
    recorder->trace_hash = 0;
    recorder->trace_count = 0;
    if (rtk_recorder_poll(recorder)) {
        rtk_recorder_detect(recorder);
    }
}

void retick_end(retick_recorder *recorder)
{
    rtk_recorder_enter(recorder);
    end_frame(recorder);
    rtk_recorder_leave(recorder, 0);
}
