/* Reads a log, in memory that does not grow with its length. Rollbacks are resolved: frames come
 * in rising order, each as last simulated. Every error names the file and the place.
 *
 * A log has one position and belongs to one thread; open it twice for two. What a call hands out
 * is valid until the next call of the same function.
 *
 * A log too damaged to open can still be read chunk by chunk, with an rtk_chunk_reader. */
#ifndef RTK_READER_H
#define RTK_READER_H

#include "record/log/chunk_reader.h"
#include "record/log/records.h"

typedef struct rtk_log rtk_log;

typedef enum rtk_condition {
    RTK_LOG_COMPLETE,  /* it has its end record; damage within is found when it is read */
    RTK_LOG_CUT_SHORT, /* read up to its last whole chunk */
    RTK_LOG_DAMAGED    /* read up to the damage, where rtk_log_next fails */
} rtk_condition;

typedef struct rtk_log_info {
    const char *name; /* for messages */
    uint64_t size;
    uint32_t format;
    rtk_header header;
    rtk_condition condition;
    const char *damage; /* where and what, unless complete */
    rtk_ending ending;
    retick_result failure; /* with RTK_ENDING_FAILED */
    const char *failure_message;
    int64_t first_frame; /* RTK_NO_FRAME, as is the last, in a log without frames */
    int64_t last_frame;
    int64_t final_through; /* later frames are predictions */
    bool has_rollbacks;
    bool has_dumps;
    bool has_snapshots;
    bool has_setup; /* the set-up was written, though it may be empty */
} rtk_log_info;

/* Null for a missing, empty, foreign or too new file, or one whose start is damaged. */
rtk_log *rtk_log_open(const char *path, rtk_error *error);

/* The same from any source, which the log closes, also on failure. */
rtk_log *rtk_log_open_source(rtk_source source, const char *name, const retick_allocator *allocator,
                             rtk_error *error);

/* Accepts null. */
void rtk_log_close(rtk_log *log);

/* Valid until rtk_log_close. */
const rtk_log_info *rtk_log_describe(const rtk_log *log);
const rtk_schema *rtk_log_schema(const rtk_log *log);
/* For rtk_inputs_decode. */
rtk_span rtk_log_setup(const rtk_log *log);

/* Takes in what a running program has appended. Seek afterwards. */
bool rtk_log_refresh(rtk_log *log, rtk_error *error);

/* Whether rtk_log_next also checks the dumps, snapshots and notes that it passes, so that reading
 * to the end proves the whole file. Off at first. */
void rtk_log_check_all(rtk_log *log, bool check);

/* Makes rtk_log_next give the first frame at or after `frame`. */
void rtk_log_seek(rtk_log *log, int64_t frame);
rtk_found rtk_log_next(rtk_log *log, rtk_frame *frame, rtk_error *error);

/* Whether a frame's dump is in the log, without decoding it. */
rtk_found rtk_log_has_dump(rtk_log *log, const rtk_frame *frame, rtk_error *error);

/* A frame's dump. Going forward costs one frame's decoding each; going back, up to a keyframe
 * interval's. */
rtk_found rtk_log_dump(rtk_log *log, const rtk_frame *frame, const rtk_state **state,
                       rtk_error *error);

/* The latest snapshot before a frame at or before `frame`. Seek afterwards. */
rtk_found rtk_log_snapshot(rtk_log *log, int64_t frame, rtk_snapshot *snapshot, rtk_error *error);

/* Notes in the order written, those of voided simulations too: match their serial. */
uint32_t rtk_log_note_count(const rtk_log *log);
bool rtk_log_note(rtk_log *log, uint32_t index, rtk_note *note, rtk_error *error);

/* Decodes an RTK_NOTE_PHASE note: the tables as they stood at the end of `*phase`. A frame has one
 * for RTK_PHASE_BETWEEN_FRAMES (the state at retick_begin), one for "" (up to the first
 * retick_phase), and one for each phase. RETICK_PROBE_FRAME asks for them; a dumped first frame
 * always has the first. */
bool rtk_log_phase_state(const rtk_log *log, const rtk_note *note, const char **phase,
                         rtk_state *state, rtk_error *error);

#endif
