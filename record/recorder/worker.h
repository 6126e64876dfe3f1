/* Carries what the game's thread records to the log's writer: on a background thread through a
 * pipe of bounded size, or at once where there is no thread. The two sides share no lock, so a
 * signal handler can finish the log whatever the game's thread was doing. */
#ifndef RTK_WORKER_H
#define RTK_WORKER_H

#include "record/recorder/job_writer.h"

typedef struct rtk_worker rtk_worker;

typedef struct rtk_worker_options {
    rtk_writer_options writer;
    const rtk_header *header;
    const retick_io *io; /* null for `file` */
    rtk_log_file_options file;
    bool threaded;
    bool flushes_often; /* a tool is waiting to stop the game at a certain frame */
    bool lossless;      /* the game waits for the disk, and nothing is dropped */
} rtk_worker_options;

rtk_worker *rtk_worker_open(const rtk_worker_options *options, rtk_error *error);

rtk_spool *rtk_worker_spool(const rtk_worker *worker);

/* These three accept null. A job's bytes are `first` and then `second`. It waits while the pipe is
 * full, which is never for the disk unless the worker is lossless. */
void rtk_worker_post(rtk_worker *worker, rtk_job job, rtk_span first, rtk_span second);

/* Takes the contents of `state`, and gives older ones to clear and reuse. */
void rtk_worker_dump(rtk_worker *worker, int64_t frame, uint64_t serial, rtk_state *state);

/* Has all that was posted written, and waits a moment for that. Once a wait has been in vain, there
 * are no more. */
void rtk_worker_sync(rtk_worker *worker);

/* The same, but it waits for the disk as long as a close would. */
void rtk_worker_flush(rtk_worker *worker);

/* Why writing has stopped, or null. */
const rtk_error *rtk_worker_failure(const rtk_worker *worker);

/* Whether the caller is a callback that one of the recorder's own threads is running. */
bool rtk_worker_is_current_thread(const rtk_worker *worker);

/* Writes all that was posted, then the unfinished frame unless that is null, and stops for good.
 * Safe in a signal handler. */
void rtk_worker_crash(rtk_worker *worker, const rtk_frame *unfinished, int64_t final_through);

/* Hands the spool all that was posted and the end of the log, and waits no more than a moment for
 * the disk. It may interrupt any other call here, and frees nothing that such a call uses. */
bool rtk_worker_finish(rtk_worker *worker, const rtk_log_end *end, rtk_error *error);

/* After rtk_worker_finish or rtk_worker_crash: waits for the disk, as rtk_spool_await does. */
bool rtk_worker_await(rtk_worker *worker, rtk_error *error);

/* After rtk_worker_await. */
void rtk_worker_free(rtk_worker *worker);

#endif
