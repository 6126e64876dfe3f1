/* What the worker does with each job: hands it to the log's writer, unless the disk is too far
 * behind.
 *
 * Only the disk makes it drop anything; if compressing is what lags, the game waits. While the
 * spool is full, dumps and periodic snapshots are dropped, and the history stays in its ring. Every
 * frame keeps its inputs and its checksum, so the log still replays and compares, and a note says
 * which frames lost what. If the frames alone then fill as much again, the recording fails: a log
 * that lacks some inputs could not be replayed past them. */
#ifndef RTK_JOB_WRITER_H
#define RTK_JOB_WRITER_H

#include "record/log/writer.h"
#include "record/recorder/spool.h"

typedef enum rtk_job_kind {
    RTK_JOB_TABLE,
    RTK_JOB_SETUP_PART, /* bytes: one more call's inputs */
    RTK_JOB_SETUP,      /* bytes: all the inputs */
    RTK_JOB_FRAME,      /* bytes: the body */
    RTK_JOB_DUMP,
    RTK_JOB_SNAPSHOT, /* bytes: the traces, `split` long, then the game's */
    RTK_JOB_NOTE,     /* bytes: the kind and its NUL, `split` long, then the note */
    RTK_JOB_HISTORY,
    RTK_JOB_FLUSH
} rtk_job_kind;

typedef struct rtk_job {
    rtk_job_kind kind;
    bool late_join;
    const rtk_table *table;
    rtk_state *state; /* of a dump */
    int64_t frame;
    uint64_t serial;
    int64_t final_through;
    size_t split;
    size_t size;
} rtk_job;

/* How a log ends, with what the game had handed over but not yet posted. */
typedef struct rtk_log_end {
    rtk_writer_ending how;
    int64_t final_through;
    const rtk_span *setup;       /* null once the first frame has begun */
    const rtk_frame *unfinished; /* null between frames */
} rtk_log_end;

typedef struct rtk_dropped {
    int64_t first;
    int64_t last;
    uint64_t dumps;
    uint64_t snapshots;
} rtk_dropped;

typedef struct rtk_job_writer {
    rtk_writer *writer;
    const rtk_spool *spool;
    bool has_history;
    bool history_due;
    bool has_setup;
    rtk_buffer setup_part; /* not written yet */
    uint32_t setup_parts;
    uint64_t last_serial;
    bool spool_full;
    uint64_t bytes_while_full;
    rtk_dropped gap;
    uint32_t gap_notes;
} rtk_job_writer;

bool rtk_job_write(rtk_job_writer *jobs, const rtk_job *job, rtk_span first, rtk_span second,
                   rtk_error *error);

/* Writes what the end of the log needs, all but the end record. */
bool rtk_job_write_end(rtk_job_writer *jobs, const rtk_log_end *end, rtk_error *error);

#endif
