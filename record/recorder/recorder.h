/* What a recorder holds, and what the files behind the public calls share. */
#ifndef RTK_RECORDER_H
#define RTK_RECORDER_H

#include "record/base/assert.h"
#include "record/platform/thread.h"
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
    rtk_held_file status_file;
    const rtk_library *library; /* the copy of libretick that its pointers lead into */
    uint32_t process;           /* that last used it */
    rtk_error error;            /* RETICK_OK until the first failure */
    volatile rtk_recorder_stage stage;
    rtk_callback callback;
    volatile uint32_t calls; /* public calls under way */
    uint32_t hooks;          /* calls of `log` and `desync` under way */
    volatile bool closed;
    rtk_atomic closed_on_worker;

    rtk_schema schema;
    const rtk_binding *bindings[RTK_MAX_TABLES];
    rtk_buffer header;
    rtk_worker *worker;             /* null unless a log is being written */
    rtk_worker *ended_worker;       /* its log has ended, but may not all be on the disk */
    const rtk_spool *parents_spool; /* in a forked child, until it plays */
    uint32_t setup_syncs;
    bool setup_unsynced;
    rtk_playback playback;
    bool replaying;
    rtk_probe *probe;
    rtk_capture capture;
    retick_tree *tree; /* null until a nested value is met */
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

/* The inputs of the open frame or the set-up, as far as their calls have finished. */
static inline rtk_span rtk_recorder_inputs(const retick_recorder *recorder)
{
    return (rtk_span){recorder->input_bytes.data, recorder->whole_input_bytes};
}

/* ---- lifecycle.c ---- */

/* A note for the open frame, or for none. */
void rtk_recorder_note(retick_recorder *recorder, const char *kind, int64_t frame, rtk_span bytes);

void rtk_recorder_free(retick_recorder *recorder);

/* ---- output.c ---- */

/* Starts the log, if the settings ask for one. */
bool rtk_recorder_open_log(retick_recorder *recorder, rtk_error *error);

/* In a forked child, lets go of the parent's log and status file. */
void rtk_recorder_notice_fork(retick_recorder *recorder);

/* Before a frame or a part of the set-up: a forked child that comes this far takes the log over, or
 * loses it. Returns whether the recorder is running. */
bool rtk_recorder_play_in_child(retick_recorder *recorder);

void rtk_recorder_survive_reload(retick_recorder *recorder);

/* ---- ending.c ---- */

void rtk_recorder_tell_tool(retick_recorder *recorder, const char *line);

/* Keeps the first failure, and tells the game and the tool. */
void rtk_recorder_announce(retick_recorder *recorder, const rtk_error *error);

/* Puts the log's name before the message. */
void rtk_recorder_blame_log(const retick_recorder *recorder, rtk_error *error);

rtk_frame rtk_recorder_unfinished_frame(const retick_recorder *recorder);

/* Ends the log for this reason, but goes on taking checksums, unless this is a replay. Returns
 * whether the recorder is running. */
bool rtk_recorder_lose_log(retick_recorder *recorder, const rtk_error *error);

/* Stops the recorder for this reason, naming the frame, and finishes the log. Returns false. */
bool rtk_recorder_fail(retick_recorder *recorder, const rtk_error *error);
bool rtk_recorder_fail_memory(retick_recorder *recorder);
bool rtk_recorder_misuse(retick_recorder *recorder, const char *format, ...) RTK_PRINTF(2, 3);

/* Loses the log if its worker has failed. Returns whether the recorder is running. */
bool rtk_recorder_poll(retick_recorder *recorder);

/* Whether the recorder is running and outside any callback; else `call` is misuse. */
bool rtk_recorder_ready(retick_recorder *recorder, const char *call);

/* Ends the log, after which the recorder is over. */
void rtk_recorder_finish(retick_recorder *recorder, rtk_ending ending);

/* Waits until a log that has ended is written, and announces it if it cannot be. */
void rtk_recorder_await_log(retick_recorder *recorder);

/* ---- frames.c ---- */

/* Has more of the set-up written, so that a crash before the first frame leaves it in the log. */
void rtk_recorder_post_setup_part(retick_recorder *recorder, rtk_span inputs);

/* Puts these in place of the traces made since the last frame. */
bool rtk_recorder_set_pending_traces(retick_recorder *recorder, rtk_span traces);

/* ---- tables.c ---- */

/* Runs the `capture` callback. */
bool rtk_recorder_capture(retick_recorder *recorder, bool keep, rtk_key_check key_check);
bool rtk_recorder_end_capture(retick_recorder *recorder);

/* With a probe: if these rows hold the cell that its tracer asks for, shows it where that lies. */
void rtk_recorder_show_cell(const retick_recorder *recorder, const rtk_binding *binding,
                            const rtk_handover *rows, uint64_t key);

/* Adds the last call of `inputs`, whose rows are filled in, to the frame's log. */
bool rtk_recorder_log_last_input(retick_recorder *recorder, rtk_error *error);

/* ---- record/nested/ ---- */

void rtk_tree_free(retick_tree *tree);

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

/* The first thing that a public call does, if it may allocate, fail or call the game. */
static inline void rtk_recorder_enter(retick_recorder *recorder)
{
    if (recorder != NULL) {
        recorder->calls++;
        if (rtk_library_is_gone(recorder->library)) {
            rtk_recorder_survive_reload(recorder);
        }
    }
}

/* The last thing. False if there is no recorder, because the game has closed it meanwhile. */
static inline bool rtk_recorder_exit(retick_recorder *recorder)
{
    if (recorder == NULL) {
        return false;
    }
    RTK_ASSERT(recorder->calls > 0);
    if (--recorder->calls == 0 && recorder->closed) {
        rtk_recorder_free(recorder);
        return false;
    }
    return true;
}

/* The same, for the calls after which the probe may scribble. Returns `result`. */
static inline int rtk_recorder_leave(retick_recorder *recorder, int result)
{
    return rtk_recorder_exit(recorder) && recorder->probe != NULL
               ? rtk_probe_leave(recorder->probe, result)
               : result;
}

#endif
