/* Snapshots: taking them, starting a replay from one, and the experiments that save and load.
 *
 * All of it happens inside retick_begin, and a load changes the number of the frame being opened.
 * The rollback experiment cuts a replay into blocks of a few frames. It saves before a block, lets
 * the game run through it, loads, and has the game run it again. With a seed, half of the blocks
 * run only once: a counter that every rolled-back spawn raises alike would otherwise keep its
 * order. */
#include "record/base/hash.h"
#include "record/recorder/recorder.h"

enum { LONGEST_BLOCK = 8, LARGEST_SNAPSHOT = RTK_MAX_CHUNK_BYTES - RTK_MAX_TRACE_BYTES - 64 };

/* An experiment cannot go on without its snapshot. Any other is wanted only by the log. */
static bool fail_to_save(retick_recorder *recorder, const rtk_error *error)
{
    if (recorder->settings.experiment != RTK_EXPERIMENT_NONE) {
        return rtk_recorder_fail(recorder, error);
    }
    rtk_recorder_lose_log(recorder, error);
    return false;
}

static void save_bytes(retick_recorder *recorder, const void *bytes, size_t size)
{
    if (!rtk_recorder_running(recorder)) {
        return;
    }
    rtk_buffer *saved = &recorder->restoring.saved;
    if (recorder->callback != RTK_IN_SAVE || (bytes == NULL && size > 0)) {
        rtk_recorder_misuse(recorder,
                            "retick_save_bytes was called outside the save callback, or with null");
    } else if (size > LARGEST_SNAPSHOT - saved->size) {
        const rtk_error error = {RETICK_ERROR_LIMIT, "a snapshot is past the limit of 224 MiB"};
        fail_to_save(recorder, &error);
    } else {
        rtk_put_bytes(saved, bytes, size);
    }
}

void retick_save_bytes(retick_recorder *recorder, const void *bytes, size_t size)
{
    rtk_recorder_enter(recorder);
    save_bytes(recorder, bytes, size);
    rtk_recorder_exit(recorder);
}

static bool save_game(retick_recorder *recorder)
{
    recorder->restoring.saved.size = 0;
    recorder->callback = RTK_IN_SAVE;
    const int result = recorder->desc.save(recorder, recorder->desc.user);
    recorder->callback = RTK_IN_GAME;
    rtk_error error = {RETICK_ERROR_MEMORY, "out of memory"};
    if (result != 0) {
        rtk_error_set(&error, RETICK_ERROR_MISUSE, "the save callback failed with %d", result);
    }
    return result != 0 || recorder->restoring.saved.failed ? fail_to_save(recorder, &error)
                                                           : rtk_recorder_running(recorder);
}

static bool load_game(retick_recorder *recorder, int64_t frame, rtk_span bytes)
{
    rtk_probe_report(recorder->probe, RTK_TRACER_LOAD, frame);
    recorder->callback = RTK_IN_LOAD;
    const int result = recorder->desc.load(frame, bytes.size > 0 ? bytes.data : (const void *)"",
                                           bytes.size, recorder->desc.user);
    recorder->callback = RTK_IN_GAME;
    rtk_probe_report(recorder->probe, RTK_TRACER_LOADED, frame);
    if (result != 0) {
        rtk_error error;
        rtk_error_set(&error, RETICK_ERROR_REPLAY,
                      "the load callback refused the snapshot of frame %lld with %d",
                      (long long)frame, result);
        return rtk_recorder_fail(recorder, &error);
    }
    return rtk_recorder_running(recorder);
}

/* Makes the game, which asked for `*frame`, run the snapshot's frame instead. */
static bool jump_to(retick_recorder *recorder, const rtk_snapshot *snapshot, int64_t *frame)
{
    if (!rtk_recorder_set_pending_traces(recorder, snapshot->traces)) {
        return false;
    }
    recorder->restoring.stale_next = *frame != snapshot->frame ? *frame + 1 : RTK_NO_FRAME;
    *frame = snapshot->frame;
    return load_game(recorder, snapshot->frame, snapshot->bytes);
}

static bool start_replay(retick_recorder *recorder, int64_t *frame)
{
    const rtk_log_info *info = rtk_log_describe(recorder->playback.log);
    const int64_t start_at =
        recorder->desc.load != NULL ? recorder->settings.start_at : RTK_NO_FRAME;
    rtk_snapshot snapshot;
    rtk_error error;
    const rtk_found found = rtk_playback_snapshot(
        &recorder->playback, start_at > info->first_frame ? start_at : info->first_frame, &snapshot,
        &error);
    if (found == RTK_FAILED) {
        return rtk_recorder_fail(recorder, &error);
    }
    if (found == RTK_NONE || (snapshot.frame == *frame && !snapshot.late_join)) {
        if (info->first_frame == RTK_NO_FRAME || *frame == info->first_frame) {
            return true;
        }
        rtk_error_set(
            &error, RETICK_ERROR_REPLAY,
            "%s: it starts at frame %lld and has no snapshot there, but the program starts at %lld",
            info->name, (long long)info->first_frame, (long long)*frame);
        return rtk_recorder_fail(recorder, &error);
    }
    if (recorder->desc.load == NULL) {
        rtk_error_set(
            &error, RETICK_ERROR_REPLAY,
            "%s: it starts from a snapshot at frame %lld, and the program has no load callback",
            info->name, (long long)snapshot.frame);
        return rtk_recorder_fail(recorder, &error);
    }
    recorder->restoring.joined = true;
    return jump_to(recorder, &snapshot, frame);
}

bool rtk_recorder_in_block(const retick_recorder *recorder, int64_t frame)
{
    const rtk_restoring *restoring = &recorder->restoring;
    return restoring->block_passes == 2 ||
           (restoring->block_passes == 1 && frame > restoring->block_first);
}

static bool start_block(retick_recorder *recorder, int64_t frame)
{
    rtk_restoring *restoring = &recorder->restoring;
    if (!save_game(recorder)) {
        return false;
    }
    const rtk_buffer spare = restoring->block_saved;
    restoring->block_saved = restoring->saved;
    restoring->saved = spare;
    /* The depth looks random, but a re-run repeats it. */
    const uint32_t longest = recorder->settings.max_rollback < LONGEST_BLOCK
                                 ? recorder->settings.max_rollback
                                 : LONGEST_BLOCK;
    restoring->block_first = frame;
    const uint32_t seed = recorder->settings.rollback_seed;
    const uint64_t chance = rtk_hash_pair(seed, (uint64_t)frame);
    restoring->block_last = frame + (int64_t)(chance % longest);
    restoring->block_passes = seed != 0 && chance >> 63 != 0 ? 2 : 1;
    return true;
}

static bool experiment_with_rollback(retick_recorder *recorder, int64_t *frame)
{
    rtk_restoring *restoring = &recorder->restoring;
    const int64_t log_last = rtk_log_describe(recorder->playback.log)->last_frame;
    const bool block_over = *frame > restoring->block_last || *frame > log_last;
    if (*frame <= recorder->frame.number) {
        restoring->block_passes = 0; /* the game has rolled back by itself */
    }
    if (restoring->block_passes == 1 && block_over) {
        const rtk_snapshot snapshot = {.frame = restoring->block_first,
                                       .bytes = rtk_buffer_span(&restoring->block_saved)};
        restoring->block_passes = 2;
        return jump_to(recorder, &snapshot, frame);
    }
    return (restoring->block_passes > 0 && !block_over) || start_block(recorder, *frame);
}

bool rtk_recorder_restore(retick_recorder *recorder, int64_t *frame)
{
    const int64_t stale_next = recorder->restoring.stale_next;
    recorder->restoring.stale_next = RTK_NO_FRAME;
    if (*frame == stale_next) {
        return rtk_recorder_misuse(
            recorder,
            "the program went on to frame %lld: its load callback must restore "
            "the counter that it passes to retick_begin",
            (long long)*frame);
    }
    if (recorder->stage == RTK_STAGE_SETUP && recorder->replaying &&
        !start_replay(recorder, frame)) {
        return false;
    }
    if (recorder->settings.experiment == RTK_EXPERIMENT_SAVE_LOAD) {
        return save_game(recorder) &&
               load_game(recorder, *frame, rtk_buffer_span(&recorder->restoring.saved));
    }
    return recorder->settings.experiment != RTK_EXPERIMENT_ROLLBACK ||
           experiment_with_rollback(recorder, frame);
}

bool rtk_recorder_snapshot(retick_recorder *recorder)
{
    rtk_open_frame *frame = &recorder->frame;
    const uint32_t every = recorder->settings.snapshot_every;
    const bool is_first = frame->number == recorder->finality.first;
    const bool joined =
        is_first && ((recorder->desc.flags & RETICK_LATE_JOIN) != 0 || recorder->restoring.joined);
    /* A fresh run starts at 0 or 1; any other first frame came from a saved game or a peer. */
    const bool starts_late = is_first && frame->number != 0 && frame->number != 1;
    const bool periodic = every > 0 && frame->number % (int64_t)every == 0;
    if (recorder->worker == NULL || recorder->desc.save == NULL ||
        !(joined || starts_late || periodic)) {
        return true;
    }
    if (!save_game(recorder)) {
        return rtk_recorder_running(recorder);
    }
    const rtk_job job = {.kind = RTK_JOB_SNAPSHOT,
                         .late_join = joined,
                         .frame = frame->number,
                         .serial = frame->serial};
    rtk_worker_post(recorder->worker, job, rtk_buffer_span(&recorder->capture.state.traces),
                    rtk_buffer_span(&recorder->restoring.saved));
    frame->has_snapshot = true;
    return true;
}
