#include "record/recorder/job_writer.h"

#include "record/base/assert.h"

/* Past these, the last set-up part and the last gap take in all later ones. */
enum { MOST_SETUP_PARTS = 1024, MOST_GAP_NOTES = RTK_MAX_NOTES / 4 };

static bool note_gap(rtk_job_writer *jobs, rtk_error *error)
{
    const rtk_dropped gap = jobs->gap;
    if (gap.dumps + gap.snapshots == 0) {
        return true;
    }
    jobs->gap = (rtk_dropped){0};
    jobs->gap_notes++;
    uint8_t bytes[3 * RTK_VARINT_MAX];
    const uint8_t *end = rtk_store_varint(
        rtk_store_varint(rtk_store_varint(bytes, (uint64_t)(gap.last - gap.first)), gap.dumps),
        gap.snapshots);
    const rtk_note note = {RTK_NOTE_GAP, gap.first, 0, {bytes, (size_t)(end - bytes)}};
    return rtk_writer_note(jobs->writer, &note, error);
}

static bool drop_job(rtk_job_writer *jobs, const rtk_job *job)
{
    rtk_dropped *gap = &jobs->gap;
    const bool is_first = gap->dumps + gap->snapshots == 0;
    gap->first = is_first || job->frame < gap->first ? job->frame : gap->first;
    gap->last = is_first || job->frame > gap->last ? job->frame : gap->last;
    gap->dumps += job->kind == RTK_JOB_DUMP;
    gap->snapshots += job->kind == RTK_JOB_SNAPSHOT;
    return true;
}

static bool write_due_history(rtk_job_writer *jobs, rtk_error *error)
{
    const bool due = jobs->history_due;
    jobs->history_due = false;
    return !due || rtk_writer_history(jobs->writer, error);
}

/* A full spool counts as full until it is half empty, so a slow disk gets long runs of dumps. */
static bool watch_spool(rtk_job_writer *jobs, rtk_error *error)
{
    const uint64_t limit = jobs->spool_full ? RTK_SPOOL_BYTES / 2 : RTK_SPOOL_BYTES;
    const uint64_t backlog = rtk_spool_backlog(jobs->spool);
    jobs->spool_full = backlog >= limit;
    if (backlog < RTK_SPOOL_BYTES) {
        jobs->bytes_while_full = 0;
    }
    if (jobs->bytes_while_full > RTK_SPOOL_BYTES) {
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "the disk fell more than %d MiB behind, so the recording stopped",
                        2 * (RTK_SPOOL_BYTES >> 20));
    }
    return jobs->spool_full || ((jobs->gap_notes >= MOST_GAP_NOTES || note_gap(jobs, error)) &&
                                write_due_history(jobs, error));
}

static bool write_setup(rtk_job_writer *jobs, rtk_span inputs, rtk_error *error)
{
    RTK_ASSERT(!jobs->has_setup);
    jobs->has_setup = true;
    rtk_buffer_free(&jobs->setup_part);
    return rtk_writer_setup(jobs->writer, inputs, error);
}

static bool write_setup_part(rtk_job_writer *jobs, rtk_error *error)
{
    const rtk_span part = rtk_buffer_span(&jobs->setup_part);
    if (part.size == 0 || jobs->setup_parts == MOST_SETUP_PARTS) {
        return true;
    }
    jobs->setup_parts++;
    jobs->setup_part.size = 0;
    return rtk_writer_setup_part(jobs->writer, part, error);
}

static bool write_frame(rtk_job_writer *jobs, const rtk_job *job, rtk_span body, rtk_error *error)
{
    RTK_ASSERT(jobs->has_setup && job->serial > jobs->last_serial);
    jobs->last_serial = job->serial;
    jobs->bytes_while_full += body.size;
    if (!rtk_writer_frame_body(jobs->writer, job->frame, job->serial, body, error)) {
        return false;
    }
    rtk_writer_final_through(jobs->writer, job->final_through);
    return true;
}

bool rtk_job_write(rtk_job_writer *jobs, const rtk_job *job, rtk_span first, rtk_span second,
                   rtk_error *error)
{
    rtk_writer *writer = jobs->writer;
    jobs->history_due |= job->kind == RTK_JOB_HISTORY;
    if (!watch_spool(jobs, error)) {
        return false;
    }
    switch (job->kind) {
    case RTK_JOB_TABLE:
        return rtk_writer_table(writer, job->table, error);
    case RTK_JOB_SETUP_PART:
        rtk_put_bytes(&jobs->setup_part, first.data, first.size);
        return !jobs->setup_part.failed || RTK_FAIL_MEMORY(error);
    case RTK_JOB_SETUP:
        return write_setup(jobs, first, error);
    case RTK_JOB_FRAME:
        return write_frame(jobs, job, first, error);
    case RTK_JOB_DUMP:
        return jobs->spool_full && !jobs->has_history
                   ? drop_job(jobs, job)
                   : rtk_writer_dump(writer, job->frame, job->serial, job->state, error);
    case RTK_JOB_SNAPSHOT: {
        /* A replay may have to start from the first frame's. */
        const rtk_snapshot snapshot = {job->frame, job->late_join, first, second};
        return jobs->spool_full && jobs->last_serial > 0 && !job->late_join
                   ? drop_job(jobs, job)
                   : rtk_writer_snapshot(writer, &snapshot, job->serial, error);
    }
    case RTK_JOB_NOTE: {
        const rtk_note note = {(const char *)first.data, job->frame, job->serial, second};
        return rtk_writer_note(writer, &note, error);
    }
    case RTK_JOB_HISTORY:
        return true;
    default:
        return write_setup_part(jobs, error) && rtk_writer_flush(writer, error);
    }
}

bool rtk_job_write_end(rtk_job_writer *jobs, const rtk_log_end *end, rtk_error *error)
{
    /* A signal handler may have closed the recorder just after either of these was posted. */
    const bool lacks_setup = end->setup != NULL && !jobs->has_setup;
    const bool lacks_frame = end->unfinished != NULL && end->unfinished->serial > jobs->last_serial;
    if ((lacks_setup && !write_setup(jobs, *end->setup, error)) ||
        (lacks_frame && !rtk_writer_frame(jobs->writer, end->unfinished, error))) {
        return false;
    }
    rtk_writer_final_through(jobs->writer, end->final_through);
    return note_gap(jobs, error) && write_due_history(jobs, error);
}
