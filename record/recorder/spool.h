/* The last step of a recording: takes the log's finished bytes, and writes them to its file or to
 * the game's io.write. With a thread of its own it only queues them, so that a disk which stalls
 * holds up neither the compressing nor the game. One thread at a time may hand it bytes. */
#ifndef RTK_SPOOL_H
#define RTK_SPOOL_H

#include "record/log/stream.h"
#include "record/recorder/log_file.h"

enum {
    RTK_SPOOL_BYTES = 32 << 20, /* a longer queue is full */
    RTK_SPOOL_PATIENCE_SECONDS = 8
};

typedef struct rtk_spool rtk_spool;

typedef enum rtk_spool_mode {
    RTK_SPOOL_QUEUED,  /* on a thread, if there can be one */
    RTK_SPOOL_AT_ONCE, /* on the caller's thread; a pipe that takes nothing soon fails */
    RTK_SPOOL_PATIENT  /* on the caller's thread, however long it takes */
} rtk_spool_mode;

/* Writes to `io` unless that is null, and else to the file. */
rtk_spool *rtk_spool_open(const retick_io *io, const rtk_log_file_options *file,
                          rtk_spool_mode mode, const retick_allocator *allocator, rtk_error *error);

/* A queued write fails only for lack of memory; rtk_spool_failure tells of the rest. */
rtk_sink rtk_spool_sink(rtk_spool *spool);
const rtk_error *rtk_spool_failure(const rtk_spool *spool);

/* The bytes that wait, less the largest single write, which may be huge on a healthy disk. Only
 * for the thread that writes. */
uint64_t rtk_spool_backlog(const rtk_spool *spool);

/* Whether all that it was given has been written, or never will be. */
bool rtk_spool_is_idle(const rtk_spool *spool);

/* The recording is worth its path, which it takes before the next write. */
void rtk_spool_publish(rtk_spool *spool);

/* Where the recording was opened, and where it belongs. Empty for io.write or a pipe. */
const char *rtk_spool_first_path(const rtk_spool *spool);
const char *rtk_spool_final_path(const rtk_spool *spool);

/* From the game's thread, now and then: see rtk_thread_keep_running. */
bool rtk_spool_keep_running(rtk_spool *spool);
bool rtk_spool_is_current_thread(const rtk_spool *spool);

/* Whether more bytes may come without a call from the game, so that the thread must stay. */
void rtk_spool_expect_bytes(rtk_spool *spool, bool expects);

/* For a crash handler, once the spool is idle: publishes if that is due, and has later writes made
 * at once, without allocating. */
void rtk_spool_bypass_queue(rtk_spool *spool);

/* No more bytes will come, so the file is closed when the last are written. Does not wait. */
void rtk_spool_end(rtk_spool *spool);

/* After rtk_spool_end: waits for that, unless nothing is written for RTK_SPOOL_PATIENCE_SECONDS.
 * False if the log is not whole. */
bool rtk_spool_await(rtk_spool *spool, rtk_error *error);

/* After rtk_spool_await. If a write is still stuck, the memory is left to it. */
void rtk_spool_free(rtk_spool *spool);

/* For a spool whose thread or code is gone: closes its descriptors, and frees nothing. */
void rtk_spool_leave(rtk_spool *spool);

#endif
