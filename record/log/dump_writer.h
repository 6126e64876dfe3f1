/* Gathers dumps into chunks, with keyframes, for the log or for the history. */
#ifndef RTK_DUMP_WRITER_H
#define RTK_DUMP_WRITER_H

#include "record/codec/encoder.h"
#include "record/log/history.h"

typedef struct rtk_dump_writer {
    rtk_chunk_writer *output;
    rtk_dump_history history;
    rtk_encoder encoder;
    rtk_state previous;
    rtk_buffer pending;
    rtk_chunk chunk;         /* the header that `pending` will get */
    uint32_t since_keyframe; /* dumps; zero makes the next one a keyframe */
    uint64_t bytes_since_keyframe;
    bool compressible; /* zstd did well on the last chunk */
} rtk_dump_writer;

void rtk_dump_writer_init(rtk_dump_writer *dumps, rtk_chunk_writer *output,
                          const rtk_kernels *kernels, uint32_t history_frames,
                          uint64_t history_bytes);
void rtk_dump_writer_free(rtk_dump_writer *dumps);

/* Swaps `state` with the dump before. */
bool rtk_dump_writer_add(rtk_dump_writer *dumps, int64_t frame, uint64_t serial, rtk_state *state,
                         rtk_error *error);
bool rtk_dump_writer_flush(rtk_dump_writer *dumps, rtk_error *error);
bool rtk_dump_writer_history(rtk_dump_writer *dumps, rtk_error *error);

#endif
