/* Rollback, confirmation, live detection and the history.
 *
 * All of it turns on which frames are final, since only those may be compared. In a game that
 * confirms, they are the confirmed ones. In one that has rolled back without confirming, they are
 * those beyond the reach of max_rollback. Otherwise a frame is final as soon as it ends. */
#include "record/recorder/recorder.h"

bool rtk_recorder_advance(retick_recorder *recorder, int64_t frame)
{
    rtk_finality *finality = &recorder->finality;
    if (recorder->stage == RTK_STAGE_SETUP) {
        finality->first = frame;
    } else if (frame <= recorder->frame.number) {
        if (frame < finality->first ||
            finality->highest - frame >= (int64_t)recorder->settings.max_rollback) {
            return rtk_recorder_misuse(recorder,
                                       "retick_begin went back to frame %lld, before the first or "
                                       "past max_rollback (%lu); "
                                       "a new match needs a new recorder",
                                       (long long)frame,
                                       (unsigned long)recorder->settings.max_rollback);
        }
        if (frame <= finality->confirmed && !recorder->replaying) {
            return rtk_recorder_misuse(
                recorder, "retick_begin rolled back to frame %lld, but %lld was confirmed",
                (long long)frame, (long long)finality->confirmed);
        }
        finality->rolls_back = true;
        finality->has_gone_back = true;
        finality->last_ended = frame - 1;
        rtk_live_void(&recorder->live, frame);
        return rtk_recorder_set_pending_traces(
            recorder, rtk_pending_traces_roll_back(&recorder->pending_traces, frame));
    }
    finality->highest = frame > finality->highest ? frame : finality->highest;
    const int64_t after = recorder->stage == RTK_STAGE_SETUP ? frame - 1 : recorder->frame.number;
    const int64_t reach = finality->highest - (int64_t)recorder->settings.max_rollback;
    return rtk_pending_traces_add(&recorder->pending_traces, after, frame,
                                  rtk_buffer_span(&recorder->capture.state.traces), reach) ||
           rtk_recorder_fail_memory(recorder);
}

int64_t rtk_recorder_final_through(const retick_recorder *recorder)
{
    const rtk_finality *finality = &recorder->finality;
    if (finality->confirms && !recorder->replaying) {
        return finality->confirmed;
    }
    /* A replay predicts nothing, so its frames stand even if it crashes before it can close. */
    const bool predicts =
        finality->has_final_inputs ? finality->has_gone_back : finality->rolls_back;
    if (!predicts && recorder->settings.experiment != RTK_EXPERIMENT_ROLLBACK) {
        return RTK_MAX_FRAME;
    }
    const int64_t out_of_reach = finality->highest - (int64_t)recorder->settings.max_rollback;
    return out_of_reach > RTK_NO_FRAME ? out_of_reach : RTK_NO_FRAME;
}

/* The last frame that has ended and will stand. */
static int64_t last_final_frame(const retick_recorder *recorder)
{
    const rtk_finality *finality = &recorder->finality;
    const int64_t final_through =
        finality->confirms ? finality->confirmed : rtk_recorder_final_through(recorder);
    return final_through < finality->last_ended ? final_through : finality->last_ended;
}

void retick_write_history(retick_recorder *recorder)
{
    rtk_recorder_enter(recorder);
    if (rtk_recorder_running(recorder)) {
        const rtk_span none = {NULL, 0};
        rtk_recorder_notice_fork(recorder);
        rtk_worker_post(recorder->worker, (rtk_job){.kind = RTK_JOB_HISTORY}, none, none);
    }
    rtk_recorder_exit(recorder);
}

void rtk_recorder_detect(retick_recorder *recorder)
{
    retick_desync desync;
    if (recorder->desync_seen ||
        !rtk_live_compare(&recorder->live, last_final_frame(recorder), &desync)) {
        return;
    }
    recorder->desync_seen = true;
    uint8_t bytes[RTK_VARINT_MAX + 2 * sizeof(uint64_t)];
    uint8_t *checksums = rtk_store_varint(bytes, desync.peer);
    rtk_store64(checksums, desync.local_checksum);
    rtk_store64(checksums + sizeof(uint64_t), desync.peer_checksum);
    const size_t size = (size_t)(checksums - bytes) + 2 * sizeof(uint64_t);
    rtk_recorder_notice_fork(recorder);
    rtk_recorder_note(recorder, RTK_NOTE_DESYNC, desync.frame, (rtk_span){bytes, size});
    retick_write_history(recorder);
    if (recorder->desc.desync != NULL) {
        recorder->hooks++;
        recorder->desc.desync(&desync, recorder->desc.user);
        recorder->hooks--;
    }
}

static void confirm_frame(retick_recorder *recorder, int64_t frame)
{
    if (!rtk_recorder_ready(recorder, "retick_confirm")) {
        return;
    }
    rtk_finality *finality = &recorder->finality;
    finality->confirms = true;
    finality->rolls_back = true;
    if (frame > finality->confirmed) {
        finality->confirmed = frame < RTK_MAX_FRAME ? frame : RTK_MAX_FRAME;
    }
    rtk_recorder_detect(recorder);
}

void retick_confirm(retick_recorder *recorder, int64_t frame)
{
    rtk_recorder_enter(recorder);
    confirm_frame(recorder, frame);
    rtk_recorder_exit(recorder);
}

int retick_checksum(const retick_recorder *recorder, int64_t frame, uint64_t *checksum)
{
    return recorder != NULL && checksum != NULL && frame <= last_final_frame(recorder) &&
           rtk_live_find(&recorder->live, frame, checksum);
}

void retick_peer_checksum(retick_recorder *recorder, uint32_t peer, int64_t frame,
                          uint64_t checksum)
{
    rtk_recorder_enter(recorder);
    if (rtk_recorder_ready(recorder, "retick_peer_checksum") && !recorder->desync_seen) {
        rtk_live_add_peer(&recorder->live, (rtk_checksum){frame, checksum, peer});
        rtk_recorder_detect(recorder);
    }
    rtk_recorder_exit(recorder);
}
