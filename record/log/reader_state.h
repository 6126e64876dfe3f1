/* What an open log holds. reader.c opens it; read_frames.c, read_dumps.c and read_extras.c each
 * keep their own place in it. */
#ifndef RTK_READER_STATE_H
#define RTK_READER_STATE_H

#include "record/codec/decoder.h"
#include "record/log/chunk_reader.h"
#include "record/log/index.h"
#include "record/log/reader.h"

/* A chunk of frames, of which those from `limit` on were voided. */
typedef struct rtk_frame_chunk {
    rtk_chunk chunk;
    int64_t limit;
} rtk_frame_chunk;

typedef struct rtk_frame_cursor {
    bool check_all;
    int64_t wanted;     /* the lowest frame still to give */
    rtk_position ahead; /* the next header to look at */
    int64_t highest_ahead;
    rtk_frame_chunk *queue; /* looked at, not yet read */
    size_t queue_start;
    size_t queue_end;
    size_t queue_capacity;

    rtk_frame_chunk run; /* being read */
    rtk_buffer payload;
    uint64_t payload_offset; /* of the chunk that it holds */
    rtk_cursor records;
    bool in_run;
    int64_t number;
    uint64_t serial;
    int64_t last_number; /* read since the last seek */
    rtk_digest digest;
} rtk_frame_cursor;

typedef struct rtk_dump_cursor {
    bool has_found;
    rtk_chunk found;    /* the first chunk that does not end before the serial last looked for */
    int64_t found_from; /* it is that for all serials from here to its last */
    rtk_position found_keyframe;

    bool has_state;
    rtk_position keyframe; /* from which `state` was decoded */
    rtk_chunk chunk;
    rtk_buffer payload;
    rtk_cursor records;
    int64_t serial; /* of `state` */
    rtk_decoder decoder;
    rtk_state state;
} rtk_dump_cursor;

struct rtk_log {
    const retick_allocator *allocator;
    rtk_chunk_reader input;
    rtk_log_info info;
    rtk_index index;
    rtk_position end; /* of the sound chunks, the end record aside */
    rtk_error damage;
    rtk_schema schema;
    size_t landmarks_read;
    uint64_t definition_bytes;
    rtk_buffer header_bytes;
    rtk_buffer setup_bytes;
    rtk_span setup;
    bool has_whole_setup;
    rtk_buffer scratch;
    rtk_buffer note_bytes;
    rtk_buffer snapshot_bytes;
    rtk_position *notes;
    size_t note_count;
    size_t note_capacity;
    rtk_frame_cursor frames;
    rtk_dump_cursor dumps;
};

/* Puts the log's name before the message. */
rtk_found rtk_log_blame(const rtk_log *log, rtk_error *error);

#endif
