/* Carries what the game's thread records to the writer: on a background thread through a pipe of
 * bounded size, or at once where there is no thread. The two sides share no lock, so a crash
 * handler can wait for the worker whatever the game's thread was doing. */
#ifndef RTK_WORKER_H
#define RTK_WORKER_H

#include "record/log/writer.h"

typedef struct rtk_worker rtk_worker;

typedef enum rtk_job_kind {
    RTK_JOB_TABLE,
    RTK_JOB_SETUP,    /* bytes: the inputs */
    RTK_JOB_FRAME,    /* bytes: the body */
    RTK_JOB_DUMP,     /* through rtk_worker_dump */
    RTK_JOB_SNAPSHOT, /* bytes: the traces, `split` long, then the game's */
    RTK_JOB_NOTE,     /* bytes: the kind and its NUL, `split` long, then the note */
    RTK_JOB_HISTORY
} rtk_job_kind;

typedef struct rtk_job {
    rtk_job_kind kind;
    bool late_join;
    const rtk_table *table;
    int64_t frame;
    uint64_t serial;
    int64_t final_through;
    size_t split;
    size_t size;
} rtk_job;

/* Takes the writer, also on failure, which is for lack of memory. */
rtk_worker *rtk_worker_open(rtk_writer *writer, bool threaded, const retick_allocator *allocator);

/* The job's bytes are `first` and then `second`. Waits while the pipe is full. */
void rtk_worker_post(rtk_worker *worker, rtk_job job, rtk_span first, rtk_span second);

/* Takes the contents of `state`, and gives older ones to clear and reuse. */
void rtk_worker_dump(rtk_worker *worker, int64_t frame, uint64_t serial, rtk_state *state);

/* Why writing has stopped, or null. */
const rtk_error *rtk_worker_failure(const rtk_worker *worker);

/* Writes all that was posted, then the unfinished frame unless that is null, and stops for good.
 * Safe in a signal handler. */
void rtk_worker_crash(rtk_worker *worker, const rtk_frame *unfinished, int64_t final_through);

/* Writes all that was posted, ends the log and frees the worker. */
bool rtk_worker_close(rtk_worker *worker, rtk_writer_ending ending, int64_t final_through,
                      rtk_error *error);

#endif
