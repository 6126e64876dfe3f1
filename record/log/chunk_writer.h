/* A log being written, as a row of chunks: numbers them, indexes them and ends the file. */
#ifndef RTK_CHUNK_WRITER_H
#define RTK_CHUNK_WRITER_H

#include "record/log/compress.h"
#include "record/log/index.h"
#include "record/log/stream.h"

typedef struct rtk_chunk_writer {
    rtk_sink sink;
    rtk_position next;
    rtk_index index;
    rtk_compressor compressor;
    bool broken; /* a write failed, so the file may end inside a chunk */
} rtk_chunk_writer;

/* Takes the sink and writes the signature. Whatever the result, end with rtk_chunk_writer_close. */
bool rtk_chunk_writer_open(rtk_chunk_writer *output, rtk_sink sink,
                           const retick_allocator *allocator, rtk_error *error);

/* Compresses and writes a chunk, of which the caller gives the name, flags, first, last and mark.
 */
bool rtk_chunk_writer_put(rtk_chunk_writer *output, rtk_chunk chunk, const rtk_buffer *payload,
                          rtk_error *error);

/* Writes a chunk that is ready but for its number. */
bool rtk_chunk_writer_put_stored(rtk_chunk_writer *output, rtk_chunk chunk, rtk_span stored,
                                 rtk_error *error);

/* Writes the end record, unless `end` is null, then closes the sink and frees the output. */
bool rtk_chunk_writer_close(rtk_chunk_writer *output, const rtk_end *end, rtk_error *error);

#endif
