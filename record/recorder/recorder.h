/* What a recorder holds, and what the files behind the public calls share. */
#ifndef RTK_RECORDER_H
#define RTK_RECORDER_H

#include "record/recorder/capture.h"
#include "record/recorder/live.h"
#include "record/recorder/pending_traces.h"
#include "record/recorder/playback.h"
#include "record/recorder/settings.h"
#include "record/recorder/worker.h"

typedef enum rtk_recorder_stage {
    RTK_STAGE_SETUP, /* before the first frame */
    RTK_STAGE_FRAME,
    RTK_STAGE_BETWEEN,
    RTK_STAGE_OVER,   /* the replay or the window is over */
    RTK_STAGE_STOPPED /* failed, or crashed */
} rtk_recorder_stage;

typedef enum rtk_callback { RTK_IN_GAME, RTK_IN_CAPTURE, RTK_IN_SAVE, RTK_IN_LOAD } rtk_callback;

/* The open frame, or else the last. */
typedef struct rtk_open_frame {
    int64_t number;
    uint64_t serial;
    bool hashed;   /* its state is wanted */
    bool kept;     /* for the log or the history */
    bool logged;   /* its digest goes into the log */
    bool by_phase; /* state is wanted after each phase */
    bool has_snapshot;
    bool takes_rows;
    char phase[RTK_MAX_NAME + 1];
} rtk_open_frame;

typedef struct rtk_finality {
    int64_t first;
    int64_t highest;
    int64_t last_ended; /* RTK_NO_FRAME if that is not known */
    int64_t confirmed;
    bool confirms;
    bool rolls_back;
    bool has_gone_back;
    bool has_final_inputs; /* a replay has handed a frame its inputs */
} rtk_finality;

/* Snapshots, and the experiments that use them. */
typedef struct rtk_restoring {
    rtk_buffer saved;
    bool joined;        /* the replay started from a snapshot */
    int64_t stale_next; /* the frame that would come next had `load` not set the frame counter */
    rtk_buffer block_saved; /* the rollback experiment's block of frames */
    int64_t block_first;
    int64_t block_last;
    uint32_t block_passes; /* begun; zero if there is no block */
} rtk_restoring;

struct retick_recorder {
    retick_desc desc;
    retick_allocator allocator;
    rtk_atomic pages_used;
    rtk_settings settings;
    int64_t status_file;
    bool has_status_file;
    rtk_error error; /* RETICK_OK until the first failure */
    volatile rtk_recorder_stage stage;
    rtk_callback callback;

    rtk_schema schema;
    const rtk_binding *bindings[RTK_MAX_TABLES];
    rtk_worker *worker; /* null unless a log is being written */
    rtk_playback playback;
    bool replaying;
    rtk_probe *probe;
    rtk_capture capture;
    rtk_live live;
    bool desync_seen;

    rtk_open_frame frame;
    rtk_finality finality;
    rtk_restoring restoring;
    rtk_inputs inputs;
    rtk_buffer input_bytes;
    volatile size_t whole_input_bytes; /* of finished calls, for a crash handler */
    uint32_t input_calls[RTK_MAX_TABLES];
    bool takes_traces;
    uint64_t trace_hash;
    uint64_t trace_count;
    rtk_pending_traces pending_traces;
    rtk_buffer scratch;
};

static inline bool rtk_recorder_running(const retick_recorder *recorder)
{
    return recorder != NULL && recorder->stage < RTK_STAGE_OVER;
}

/* ---- lifecycle.c ---- */

/* Stops the recorder for this reason, naming the frame, and finishes the log. Returns false. */
bool rtk_recorder_fail(retick_recorder *recorder, const rtk_error *error);
bool rtk_recorder_fail_memory(retick_recorder *recorder);
bool rtk_recorder_misuse(retick_recorder *recorder, const char *format, ...) RTK_PRINTF(2, 3);

/* Fails the recorder if its worker has failed. */
bool rtk_recorder_poll(retick_recorder *recorder);

/* Whether the recorder is running and outside any callback; else `call` is misuse. */
bool rtk_recorder_ready(retick_recorder *recorder, const char *call);

/* Ends the log, after which the recorder is over. */
void rtk_recorder_finish(retick_recorder *recorder, rtk_ending ending);

/* A note for the open frame, or for none. */
void rtk_recorder_note(retick_recorder *recorder, const char *kind, int64_t frame, rtk_span bytes);

/* ---- frames.c ---- */

/* Posts the set-up, or the open frame as unfinished, whichever has not been. */
void rtk_recorder_post_unfinished(retick_recorder *recorder);

/* Puts these in place of the traces made since the last frame. */
bool rtk_recorder_set_pending_traces(retick_recorder *recorder, rtk_span traces);

/* ---- tables.c ---- */

/* Runs the `capture` callback. */
bool rtk_recorder_capture(retick_recorder *recorder, bool keep, rtk_key_check key_check);
bool rtk_recorder_end_capture(retick_recorder *recorder);

/* ---- netcode.c ---- */

/* Checks and notes that a frame begins, which may be a rollback. */
bool rtk_recorder_advance(retick_recorder *recorder, int64_t frame);

/* The last frame that no rollback can void; RTK_MAX_FRAME in a game that has shown none. */
int64_t rtk_recorder_final_through(const retick_recorder *recorder);

/* Compares the peers' checksums that can be. May call the game, so it comes last. */
void rtk_recorder_detect(retick_recorder *recorder);

/* ---- restore.c ---- */

/* Loads a snapshot if the replay or an experiment calls for one, which changes `*frame`. */
bool rtk_recorder_restore(retick_recorder *recorder, int64_t *frame);

/* Writes a snapshot of the frame being opened, if one is due. */
bool rtk_recorder_snapshot(retick_recorder *recorder);

/* Whether a rollback experiment is in the middle of a block, where a window must not end. */
bool rtk_recorder_in_block(const retick_recorder *recorder, int64_t frame);

/* The last thing that a public call does. Returns `result`. */
static inline int rtk_recorder_leave(const retick_recorder *recorder, int result)
{
    return recorder != NULL && recorder->probe != NULL ? rtk_probe_leave(recorder->probe, result)
                                                       : result;
}

#endif
