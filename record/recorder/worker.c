#include "record/recorder/worker.h"

#include "record/platform/platform.h"

enum {
    PIPE_BYTES = 1 << 20,
    WAKE_BYTES = 32 << 10, /* otherwise the worker looks by itself, which costs the game nothing */
    DUMP_SLOTS = 2,
    LOOK_MILLISECONDS = 100,
    FLUSH_MILLISECONDS = 400, /* with two looks, well within the promised second */
    CRASH_WAIT_MILLISECONDS = 2000
};

struct rtk_worker {
    const retick_allocator *allocator;
    rtk_writer *writer;
    uint32_t process; /* a forked child has no thread, and must not write */
    bool threaded;
    rtk_thread thread;
    rtk_buffer bytes; /* of the job being done */
    rtk_error error;
    rtk_atomic failed;
    rtk_atomic stop;
    rtk_atomic stopped;
    rtk_atomic busy; /* without a thread: inside the writer */

    uint8_t *pipe;
    rtk_atomic written; /* both count bytes, and wrap */
    rtk_atomic taken;
    uint32_t written_at_wake;

    rtk_state slots[DUMP_SLOTS];
    uint32_t dumps_posted;
    rtk_atomic dumps_done;
};

static bool write_job(rtk_worker *worker, const rtk_job *job, rtk_span first, rtk_span second)
{
    rtk_writer *writer = worker->writer;
    rtk_error *error = &worker->error;
    switch (job->kind) {
    case RTK_JOB_TABLE:
        return rtk_writer_table(writer, job->table, error);
    case RTK_JOB_SETUP:
        return rtk_writer_setup(writer, first, error);
    case RTK_JOB_FRAME:
        if (!rtk_writer_frame_body(writer, job->frame, job->serial, first, error)) {
            return false;
        }
        rtk_writer_final_through(writer, job->final_through);
        return worker->threaded || rtk_writer_flush(writer, error);
    case RTK_JOB_DUMP: {
        rtk_state *slot = &worker->slots[rtk_atomic_load(&worker->dumps_done) % DUMP_SLOTS];
        return rtk_writer_dump(writer, job->frame, job->serial, slot, error);
    }
    case RTK_JOB_SNAPSHOT: {
        const rtk_snapshot snapshot = {job->frame, job->late_join, first, second};
        return rtk_writer_snapshot(writer, &snapshot, job->serial, error);
    }
    case RTK_JOB_NOTE: {
        const rtk_note note = {(const char *)first.data, job->frame, job->serial, second};
        return rtk_writer_note(writer, &note, error);
    }
    default:
        return rtk_writer_history(writer, error);
    }
}

static bool has_failed(const rtk_worker *worker)
{
    return rtk_atomic_load(&worker->failed) != 0;
}

static void do_job(rtk_worker *worker, const rtk_job *job, rtk_span first, rtk_span second)
{
    if (!has_failed(worker) && !write_job(worker, job, first, second)) {
        rtk_atomic_store(&worker->failed, 1);
    }
    if (job->kind == RTK_JOB_DUMP) {
        rtk_atomic_add(&worker->dumps_done, 1);
    }
}

static void flush_writer(rtk_worker *worker)
{
    if (!has_failed(worker) && !rtk_writer_flush(worker->writer, &worker->error)) {
        rtk_atomic_store(&worker->failed, 1);
    }
}

static uint32_t bytes_in_pipe(const rtk_worker *worker)
{
    return rtk_atomic_load(&worker->written) - rtk_atomic_load(&worker->taken);
}

static size_t smallest_of(size_t first, size_t second, size_t third)
{
    const size_t smaller = first < second ? first : second;
    return smaller < third ? smaller : third;
}

/* A null `out` discards. False if the worker is told to stop before all have come. */
static bool take_bytes(rtk_worker *worker, uint8_t *out, size_t size)
{
    while (size > 0) {
        const bool stopping = rtk_atomic_load(&worker->stop) != 0;
        const uint32_t at = rtk_atomic_load(&worker->taken) % PIPE_BYTES;
        const size_t part = smallest_of(size, bytes_in_pipe(worker), PIPE_BYTES - at);
        if (part == 0 && stopping) {
            return false;
        }
        if (part == 0) {
            rtk_sleep_briefly();
        } else if (out != NULL) {
            memcpy(out, worker->pipe + at, part);
            out += part;
        }
        size -= part;
        rtk_atomic_add(&worker->taken, (uint32_t)part);
    }
    return true;
}

static void take_job(rtk_worker *worker)
{
    rtk_job job;
    if (!take_bytes(worker, (uint8_t *)&job, sizeof job)) {
        return;
    }
    uint8_t *room = rtk_buffer_room(&worker->bytes, job.size);
    if (room == NULL && !has_failed(worker)) {
        (void)RTK_FAIL_MEMORY(&worker->error);
        rtk_atomic_store(&worker->failed, 1);
    }
    if (take_bytes(worker, room, job.size)) {
        const rtk_span second = {room != NULL ? room + job.split : NULL, job.size - job.split};
        do_job(worker, &job, (rtk_span){room, job.split}, second);
    }
}

static void run_worker(void *argument)
{
    rtk_worker *worker = argument;
    bool unflushed = false;
    uint64_t unflushed_since = 0;
    for (;;) {
        const bool stopping = rtk_atomic_load(&worker->stop) != 0;
        if (bytes_in_pipe(worker) > 0) {
            unflushed_since = unflushed ? unflushed_since : rtk_clock_milliseconds();
            unflushed = true;
            take_job(worker);
        } else if (stopping) {
            break;
        } else {
            rtk_thread_wait(&worker->thread, LOOK_MILLISECONDS);
        }
        if (unflushed && rtk_clock_milliseconds() - unflushed_since >= FLUSH_MILLISECONDS) {
            flush_writer(worker);
            unflushed = false;
        }
    }
    flush_writer(worker);
    rtk_atomic_store(&worker->stopped, 1);
}

static void free_worker(rtk_worker *worker)
{
    for (uint32_t i = 0; i < DUMP_SLOTS; i++) {
        rtk_state_free(&worker->slots[i]);
    }
    rtk_buffer_free(&worker->bytes);
    rtk_release(worker->allocator, worker->pipe);
    rtk_release(worker->allocator, worker);
}

rtk_worker *rtk_worker_open(rtk_writer *writer, bool threaded, const retick_allocator *allocator)
{
    rtk_worker *worker = rtk_allocate(allocator, sizeof *worker);
    if (worker == NULL) {
        rtk_writer_abandon(writer);
        return NULL;
    }
    worker->allocator = allocator;
    worker->writer = writer;
    worker->process = rtk_process_id();
    worker->bytes.allocator = allocator;
    for (uint32_t i = 0; i < DUMP_SLOTS; i++) {
        rtk_state_init(&worker->slots[i], allocator);
    }
    worker->pipe = threaded && RTK_HAS_THREADS ? rtk_allocate_raw(allocator, PIPE_BYTES) : NULL;
    worker->threaded = worker->pipe != NULL;
    if (worker->threaded && !rtk_thread_start(&worker->thread, run_worker, worker)) {
        worker->threaded = false;
    }
    return worker;
}

static bool is_forked(const rtk_worker *worker)
{
    return rtk_process_id() != worker->process;
}

static void wake_worker(rtk_worker *worker)
{
    worker->written_at_wake = rtk_atomic_load(&worker->written);
    rtk_thread_wake(&worker->thread);
}

/* False if there is no worker left to wait for. */
static bool wait_for_worker(rtk_worker *worker)
{
    if (is_forked(worker) || rtk_atomic_load(&worker->stop) != 0) {
        return false;
    }
    wake_worker(worker);
    rtk_sleep_briefly();
    return true;
}

static void give_bytes(rtk_worker *worker, rtk_span bytes)
{
    while (bytes.size > 0) {
        const uint32_t at = rtk_atomic_load(&worker->written) % PIPE_BYTES;
        const size_t part =
            smallest_of(bytes.size, PIPE_BYTES - bytes_in_pipe(worker), PIPE_BYTES - at);
        if (part == 0 && !wait_for_worker(worker)) {
            return;
        }
        memcpy(worker->pipe + at, bytes.data, part);
        bytes.data += part;
        bytes.size -= part;
        rtk_atomic_add(&worker->written, (uint32_t)part);
    }
}

void rtk_worker_post(rtk_worker *worker, rtk_job job, rtk_span first, rtk_span second)
{
    job.split = first.size;
    job.size = first.size + second.size;
    if (!worker->threaded) {
        rtk_atomic_store(&worker->busy, 1);
        if (!is_forked(worker) && rtk_atomic_load(&worker->stop) == 0) {
            do_job(worker, &job, first, second);
        }
        rtk_atomic_store(&worker->busy, 0);
        return;
    }
    give_bytes(worker, (rtk_span){(const uint8_t *)&job, sizeof job});
    give_bytes(worker, first);
    give_bytes(worker, second);
    if (job.kind == RTK_JOB_DUMP || job.kind == RTK_JOB_HISTORY ||
        rtk_atomic_load(&worker->written) - worker->written_at_wake >= WAKE_BYTES) {
        wake_worker(worker);
    }
}

void rtk_worker_dump(rtk_worker *worker, int64_t frame, uint64_t serial, rtk_state *state)
{
    while (worker->dumps_posted - rtk_atomic_load(&worker->dumps_done) == DUMP_SLOTS) {
        if (!wait_for_worker(worker)) {
            return;
        }
    }
    rtk_state *slot = &worker->slots[worker->dumps_posted++ % DUMP_SLOTS];
    const rtk_state older = *slot;
    *slot = *state;
    *state = older;
    const rtk_span none = {NULL, 0};
    rtk_worker_post(worker, (rtk_job){.kind = RTK_JOB_DUMP, .frame = frame, .serial = serial}, none,
                    none);
}

const rtk_error *rtk_worker_failure(const rtk_worker *worker)
{
    return has_failed(worker) ? &worker->error : NULL;
}

void rtk_worker_crash(rtk_worker *worker, const rtk_frame *unfinished, int64_t final_through)
{
    if (is_forked(worker) || rtk_atomic_add(&worker->stop, 1) != 0) {
        return;
    }
    bool idle = rtk_atomic_load(&worker->busy) == 0;
    if (worker->threaded) {
        rtk_thread_wake(&worker->thread);
        const uint64_t start = rtk_clock_milliseconds();
        while (rtk_atomic_load(&worker->stopped) == 0 &&
               rtk_clock_milliseconds() - start < CRASH_WAIT_MILLISECONDS) {
            rtk_sleep_briefly();
        }
        idle = rtk_atomic_load(&worker->stopped) != 0;
    }
    if (idle && unfinished != NULL && !has_failed(worker)) {
        rtk_writer_final_through(worker->writer, final_through);
        rtk_writer_last_inputs(worker->writer, unfinished->number, unfinished->serial,
                               unfinished->has_snapshot, unfinished->inputs);
    }
}

bool rtk_worker_close(rtk_worker *worker, rtk_writer_ending ending, int64_t final_through,
                      rtk_error *error)
{
    if (is_forked(worker)) {
        return true; /* the copy may have been made in mid-job, so it is not even freed */
    }
    const bool crashed = rtk_atomic_add(&worker->stop, 1) != 0;
    if (worker->threaded) {
        rtk_thread_wake(&worker->thread);
        rtk_thread_join(&worker->thread);
    }
    bool ok = !has_failed(worker);
    if (!ok) {
        *error = worker->error;
        ending = (rtk_writer_ending){RTK_ENDING_FAILED, &worker->error};
    } else {
        rtk_writer_final_through(worker->writer, final_through);
    }
    rtk_error later;
    if (crashed) {
        rtk_writer_abandon(worker->writer);
    } else if (!rtk_writer_close(worker->writer, ending, ok ? error : &later)) {
        ok = false;
    }
    free_worker(worker);
    return ok;
}
