/* Writes a log: for the recorder, and for tools that make one from something else. It holds no
 * more than a chunk in memory. After a failure only rtk_writer_abandon is of use.
 *
 * Chunks of another log are copied as they are with an rtk_chunk_writer. */
#ifndef RTK_WRITER_H
#define RTK_WRITER_H

#include "record/log/chunk_writer.h"

typedef struct rtk_writer rtk_writer;

typedef struct rtk_writer_options {
    const retick_allocator *allocator;
    bool no_simd;
    uint32_t history_frames; /* not zero: dumps wait in a ring for rtk_writer_history */
    uint64_t history_bytes;
} rtk_writer_options;

typedef struct rtk_writer_ending {
    rtk_ending ending;
    const rtk_error *failure; /* with RTK_ENDING_FAILED */
} rtk_writer_ending;

/* Takes the sink, also on failure. `options` may be null. */
rtk_writer *rtk_writer_open(rtk_sink sink, const rtk_header *header,
                            const rtk_writer_options *options, rtk_error *error);

/* Each table of the caller's schema, in order, before anything that refers to it. The schema must
 * outlive the writer. */
bool rtk_writer_table(rtk_writer *writer, const rtk_table *table, rtk_error *error);

/* The next calls of the set-up, for a log that is cut short before it is whole. */
bool rtk_writer_setup_part(rtk_writer *writer, rtk_span inputs, rtk_error *error);

/* Once, before the first frame. */
bool rtk_writer_setup(rtk_writer *writer, rtk_span inputs, rtk_error *error);

/* Serials must rise. A number that does not rise is a rollback. `predicted` is not stored. */
bool rtk_writer_frame(rtk_writer *writer, const rtk_frame *frame, rtk_error *error);

/* The same, with a body from rtk_frame_encode. */
bool rtk_writer_frame_body(rtk_writer *writer, int64_t number, uint64_t serial, rtk_span body,
                           rtk_error *error);

/* Frames after this one are predictions. Until it is called, none is. */
void rtk_writer_final_through(rtk_writer *writer, int64_t frame);

/* The dump of a frame marked `captured`. The writer keeps the contents of `state` to predict the
 * next from, and hands back older contents, with the same allocator, to clear and reuse. */
bool rtk_writer_dump(rtk_writer *writer, int64_t number, uint64_t serial, rtk_state *state,
                     rtk_error *error);

/* The snapshot of a frame marked `has_snapshot`, before that frame. */
bool rtk_writer_snapshot(rtk_writer *writer, const rtk_snapshot *snapshot, uint64_t serial,
                         rtk_error *error);

/* Notes past RTK_MAX_NOTES are dropped. */
bool rtk_writer_note(rtk_writer *writer, const rtk_note *note, rtk_error *error);

/* Moves the ring's dumps into the log. */
bool rtk_writer_history(rtk_writer *writer, rtk_error *error);

/* Hands all whole frames to the sink. */
bool rtk_writer_flush(rtk_writer *writer, rtk_error *error);

/* Appends an unfinished frame to a flushed log. Safe in a signal handler. */
void rtk_writer_last_inputs(rtk_writer *writer, int64_t number, uint64_t serial, bool has_snapshot,
                            rtk_span inputs);

/* Writes the end record, closes the sink and frees the writer, whatever the result. */
bool rtk_writer_close(rtk_writer *writer, rtk_writer_ending ending, rtk_error *error);

/* Frees the writer and leaves the log cut short. Accepts null. */
void rtk_writer_abandon(rtk_writer *writer);

#endif
