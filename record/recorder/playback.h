/* The log being replayed: hands its inputs back to the game's own structs. */
#ifndef RTK_PLAYBACK_H
#define RTK_PLAYBACK_H

#include "record/log/reader.h"
#include "record/model/inputs.h"
#include "record/platform/held_file.h"
#include "record/recorder/binding.h"

/* How one of the program's input tables matches the log's, by name. */
typedef struct rtk_input_match {
    const rtk_table *logged;  /* null if the log has no such table */
    const rtk_field **fields; /* by the program's field; null where the log has none */
    size_t next_call;         /* where the search for the table's next call starts */
} rtk_input_match;

typedef struct rtk_playback {
    rtk_log *log; /* null unless replaying */
    rtk_held_file file;
    rtk_inputs inputs;
    int64_t frame;   /* whose inputs those are; RTK_NO_FRAME for the set-up */
    bool positioned; /* the log's next frame is the one after it */
    rtk_input_match *matches[RTK_MAX_TABLES];
} rtk_playback;

/* Opens a file as a source for rtk_playback_open. */
bool rtk_playback_hold_file(rtk_playback *playback, const char *path, rtk_source *source,
                            rtk_error *error);

/* Takes the source, and makes the set-up current. */
bool rtk_playback_open(rtk_playback *playback, rtk_source source, const char *name,
                       const char *program, const retick_allocator *allocator, rtk_error *error);
void rtk_playback_close(rtk_playback *playback);

/* For each input table, when it is defined. The match lives in `arena`. */
bool rtk_playback_match(rtk_playback *playback, const rtk_table *table, rtk_arena *arena,
                        rtk_error *error);

/* Makes a frame's inputs current. RTK_NONE once the log is over. */
rtk_found rtk_playback_frame(rtk_playback *playback, int64_t frame, rtk_error *error);

/* The latest snapshot at or before a frame. */
rtk_found rtk_playback_snapshot(rtk_playback *playback, int64_t frame, rtk_snapshot *snapshot,
                                rtk_error *error);

/* The logged call of this ordinal on a table, or null if it had no rows. */
const rtk_input_call *rtk_playback_find_call(const rtk_playback *playback, rtk_input_match *match,
                                             uint32_t ordinal);

/* Writes the rows of the table's call of this ordinal over `rows`, and sets `count`. On failure
 * neither is touched. */
bool rtk_playback_input(rtk_playback *playback, const rtk_binding *binding, uint32_t ordinal,
                        uint8_t *rows, size_t *count, size_t capacity, size_t stride,
                        rtk_error *error);

#endif
