/* The pipe is a ring of bytes with one producer and one consumer. A job is an rtk_job followed by
 * its bytes, and may be longer than the ring. A dump is not copied: its state is swapped into one
 * of a few slots.
 *
 * The thread returns when it is told to stop, or is no longer wanted. Whoever finishes the log then
 * does the jobs that are left, on its own thread. A job that was only half posted is ignored. */
#include "record/recorder/worker.h"

#include "record/base/assert.h"
#include "record/platform/thread.h"

enum {
    PIPE_BYTES = 1 << 20,
    WAKE_BYTES = 32 << 10, /* otherwise the worker looks by itself, which costs the game nothing */
    DUMP_SLOTS = 2,
    LOOK_MILLISECONDS = 100,
    FLUSH_MILLISECONDS = 400, /* with two looks, well within the promised second */
    SYNC_WAIT_MILLISECONDS = 250,
    CRASH_WAIT_MILLISECONDS = 2000
};

struct rtk_worker {
    const retick_allocator *allocator;
    rtk_spool *spool;
    rtk_job_writer jobs;
    uint32_t process;   /* a forked child has no thread, and must not write */
    rtk_thread *thread; /* null if there is none */
    bool holds_signals;
    bool flushes_often;
    bool synced_in_vain;
    rtk_buffer bytes; /* of the job being done */
    rtk_error error;
    rtk_atomic failed;
    rtk_atomic stop;
    rtk_atomic busy;     /* inside the writer */
    rtk_atomic orphaned; /* the thread could not be started again */

    uint8_t *pipe;
    rtk_atomic written; /* both count bytes, and wrap */
    rtk_atomic taken;
    uint32_t written_at_wake;

    rtk_state slots[DUMP_SLOTS];
    uint32_t dumps_posted;
    rtk_atomic dumps_done;
    uint32_t flushes_posted;
    rtk_atomic flushes_done;
};

static const rtk_span no_job_bytes = {NULL, 0};

static bool has_failed(const rtk_worker *worker)
{
    return rtk_atomic_load(&worker->failed) != 0;
}

static bool is_stopping(const rtk_worker *worker)
{
    return rtk_atomic_load(&worker->stop) != 0;
}

static bool is_forked(const rtk_worker *worker)
{
    return rtk_process_id() != worker->process;
}

static void write_job(rtk_worker *worker, const rtk_job *job, rtk_span first, rtk_span second)
{
    if (!has_failed(worker) && !rtk_job_write(&worker->jobs, job, first, second, &worker->error)) {
        rtk_atomic_store(&worker->failed, 1);
    }
}

static void flush_jobs(rtk_worker *worker)
{
    rtk_atomic_store(&worker->busy, 1);
    write_job(worker, &(rtk_job){.kind = RTK_JOB_FLUSH}, no_job_bytes, no_job_bytes);
    rtk_atomic_store(&worker->busy, 0);
}

static void do_job(rtk_worker *worker, const rtk_job *job, rtk_span first, rtk_span second)
{
    write_job(worker, job, first, second);
    if (job->kind == RTK_JOB_DUMP) {
        rtk_atomic_add(&worker->dumps_done, 1);
    } else if (job->kind == RTK_JOB_FLUSH) {
        rtk_atomic_add(&worker->flushes_done, 1);
    }
}

static uint32_t bytes_in_pipe(const rtk_worker *worker)
{
    const uint32_t taken = rtk_atomic_load(&worker->taken);
    const uint32_t size = rtk_atomic_load(&worker->written) - taken;
    RTK_ASSERT(size <= PIPE_BYTES);
    return size;
}

static size_t smallest_of(size_t first, size_t second, size_t third)
{
    const size_t smaller = first < second ? first : second;
    return smaller < third ? smaller : third;
}

/* If the process exits from a signal handler, the rest of a job may never come. */
static void wait_for_bytes(rtk_worker *worker, uint64_t since)
{
    if (rtk_thread_demand(worker->thread) == RTK_THREAD_UNLOADING &&
        rtk_clock_milliseconds() - since > LOOK_MILLISECONDS) {
        rtk_atomic_store(&worker->orphaned, 1);
        rtk_atomic_add(&worker->stop, 1);
    }
    rtk_sleep_briefly();
}

/* A null `out` discards. False if the worker is told to stop before all have come. */
static bool take_bytes(rtk_worker *worker, uint8_t *out, size_t size)
{
    uint64_t waiting_since = 0;
    while (size > 0) {
        const bool stopping = is_stopping(worker);
        const uint32_t at = rtk_atomic_load(&worker->taken) % PIPE_BYTES;
        const size_t part = smallest_of(size, bytes_in_pipe(worker), PIPE_BYTES - at);
        if (part == 0 && stopping) {
            return false;
        }
        if (part == 0) {
            waiting_since = waiting_since > 0 ? waiting_since : rtk_clock_milliseconds();
            wait_for_bytes(worker, waiting_since);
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
    rtk_atomic_store(&worker->busy, 1);
    if (take_bytes(worker, (uint8_t *)&job, sizeof job)) {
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
    rtk_atomic_store(&worker->busy, 0);
}

/* Flushing often means after a small share of the time so far, so that the game runs only that much
 * longer than the tool needs it to. A game that is over in a moment may as well finish. */
static uint32_t flush_interval(const rtk_worker *worker, uint64_t started_at)
{
    enum { SHARES = 64 };
    const uint64_t age = worker->flushes_often ? rtk_clock_milliseconds() - started_at : 0;
    return age >= FLUSH_MILLISECONDS && age / SHARES < FLUSH_MILLISECONDS ? (uint32_t)(age / SHARES)
                                                                          : FLUSH_MILLISECONDS;
}

static void run_worker(rtk_thread *thread, void *argument)
{
    rtk_worker *worker = argument;
    bool unflushed = false;
    uint64_t unflushed_since = 0;
    const uint64_t started_at = rtk_clock_milliseconds();
    uint32_t interval = FLUSH_MILLISECONDS;
    rtk_spool_expect_bytes(worker->spool, true);
    for (;;) {
        const bool leaving = is_stopping(worker) || rtk_thread_demand(thread) != RTK_THREAD_WANTED;
        if (bytes_in_pipe(worker) > 0) {
            unflushed_since = unflushed ? unflushed_since : rtk_clock_milliseconds();
            unflushed = true;
            take_job(worker);
        } else if (leaving) {
            break;
        } else {
            rtk_thread_wait(thread, interval < LOOK_MILLISECONDS ? interval : LOOK_MILLISECONDS);
        }
        if (unflushed && rtk_clock_milliseconds() - unflushed_since >= interval) {
            flush_jobs(worker);
            interval = flush_interval(worker, started_at);
            unflushed = false;
        }
    }
    flush_jobs(worker);
    rtk_spool_expect_bytes(worker->spool, false);
}

static rtk_spool_mode spool_mode(const rtk_worker_options *options)
{
    if (options->lossless) {
        return RTK_SPOOL_PATIENT;
    }
    return options->threaded && RTK_HAS_THREADS ? RTK_SPOOL_QUEUED : RTK_SPOOL_AT_ONCE;
}

rtk_worker *rtk_worker_open(const rtk_worker_options *options, rtk_error *error)
{
    const retick_allocator *allocator = options->writer.allocator;
    rtk_worker *worker = rtk_allocate(allocator, sizeof *worker);
    if (worker == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    worker->allocator = allocator;
    worker->process = rtk_process_id();
    worker->flushes_often = options->flushes_often;
    worker->holds_signals = options->io == NULL;
    worker->bytes.allocator = allocator;
    for (uint32_t i = 0; i < DUMP_SLOTS; i++) {
        rtk_state_init(&worker->slots[i], allocator);
    }
    worker->spool =
        rtk_spool_open(options->io, &options->file, spool_mode(options), allocator, error);
    if (worker->spool == NULL) {
        rtk_release(allocator, worker);
        return NULL;
    }
    worker->jobs =
        (rtk_job_writer){.writer = rtk_writer_open(rtk_spool_sink(worker->spool), options->header,
                                                   &options->writer, error),
                         .spool = worker->spool,
                         .has_history = options->writer.history_frames > 0,
                         .setup_part = {.allocator = allocator}};
    if (worker->jobs.writer == NULL) {
        rtk_error ignored;
        rtk_worker_await(worker, &ignored);
        rtk_worker_free(worker);
        return NULL;
    }
    if (options->threaded && RTK_HAS_THREADS) {
        worker->pipe = rtk_allocate_raw(allocator, PIPE_BYTES);
        worker->thread = worker->pipe != NULL ? rtk_thread_start(run_worker, worker) : NULL;
    }
    return worker;
}

rtk_spool *rtk_worker_spool(const rtk_worker *worker)
{
    return worker->spool;
}

static void wake_worker(rtk_worker *worker)
{
    worker->written_at_wake = rtk_atomic_load(&worker->written);
    if (worker->thread != NULL) {
        rtk_thread_wake(worker->thread);
    }
}

static bool keep_threads_running(rtk_worker *worker)
{
    const bool running = (worker->thread == NULL || rtk_thread_keep_running(worker->thread)) &&
                         rtk_spool_keep_running(worker->spool);
    if (!running) {
        rtk_atomic_store(&worker->orphaned, 1);
    }
    return running;
}

/* False if there is no worker left to wait for. */
static bool wait_for_worker(rtk_worker *worker)
{
    /* A thread that had just decided to return needs a second try; a killed one fails both. */
    for (int tries = 0; tries < 2 && !is_forked(worker) && !is_stopping(worker); tries++) {
        if (keep_threads_running(worker) &&
            (worker->thread == NULL || !rtk_thread_has_ended(worker->thread))) {
            wake_worker(worker);
            rtk_sleep_briefly();
            return true;
        }
    }
    rtk_atomic_store(&worker->orphaned, 1);
    return false;
}

static bool give_bytes(rtk_worker *worker, rtk_span bytes)
{
    while (bytes.size > 0) {
        const uint32_t at = rtk_atomic_load(&worker->written) % PIPE_BYTES;
        const size_t part =
            smallest_of(bytes.size, PIPE_BYTES - bytes_in_pipe(worker), PIPE_BYTES - at);
        if (part == 0 && !wait_for_worker(worker)) {
            return false;
        }
        memcpy(worker->pipe + at, bytes.data, part);
        bytes.data += part;
        bytes.size -= part;
        rtk_atomic_add(&worker->written, (uint32_t)part);
    }
    return true;
}

/* Signals wait meanwhile, since a handler that closes the recorder needs the writer whole. They do
 * not wait for the game's own io.write, which may take any time. */
static void do_job_at_once(rtk_worker *worker, const rtk_job *job, rtk_span first, rtk_span second)
{
    rtk_held_signals signals;
    if (worker->holds_signals) {
        rtk_signals_hold(&signals);
    }
    rtk_atomic_store(&worker->busy, 1);
    if (!is_stopping(worker) && !is_forked(worker)) {
        do_job(worker, job, first, second);
        if (job->kind == RTK_JOB_FRAME || job->kind == RTK_JOB_SETUP_PART) {
            flush_jobs(worker);
        }
    }
    rtk_atomic_store(&worker->busy, 0);
    if (worker->holds_signals) {
        rtk_signals_release(&signals);
    }
}

void rtk_worker_post(rtk_worker *worker, rtk_job job, rtk_span first, rtk_span second)
{
    if (worker == NULL || is_stopping(worker) || rtk_atomic_load(&worker->orphaned) != 0) {
        return;
    }
    job.split = first.size;
    job.size = first.size + second.size;
    if (worker->thread == NULL) {
        keep_threads_running(worker);
        do_job_at_once(worker, &job, first, second);
        return;
    }
    if (!give_bytes(worker, (rtk_span){(const uint8_t *)&job, sizeof job}) ||
        !give_bytes(worker, first) || !give_bytes(worker, second) ||
        !keep_threads_running(worker)) {
        return;
    }
    const bool can_wait = job.kind == RTK_JOB_FRAME || job.kind == RTK_JOB_TABLE;
    if (!can_wait || rtk_atomic_load(&worker->written) - worker->written_at_wake >= WAKE_BYTES) {
        wake_worker(worker);
    }
}

void rtk_worker_dump(rtk_worker *worker, int64_t frame, uint64_t serial, rtk_state *state)
{
    if (worker == NULL) {
        return;
    }
    while (worker->dumps_posted - rtk_atomic_load(&worker->dumps_done) == DUMP_SLOTS) {
        if (!wait_for_worker(worker)) {
            return;
        }
    }
    rtk_state *slot = &worker->slots[worker->dumps_posted++ % DUMP_SLOTS];
    const rtk_state older = *slot;
    *slot = *state;
    *state = older;
    const rtk_job job = {.kind = RTK_JOB_DUMP, .state = slot, .frame = frame, .serial = serial};
    rtk_worker_post(worker, job, no_job_bytes, no_job_bytes);
}

static bool is_synced(const rtk_worker *worker)
{
    return rtk_atomic_load(&worker->flushes_done) == worker->flushes_posted &&
           rtk_spool_is_idle(worker->spool);
}

void rtk_worker_sync(rtk_worker *worker)
{
    if (worker == NULL) {
        return;
    }
    worker->flushes_posted++;
    rtk_worker_post(worker, (rtk_job){.kind = RTK_JOB_FLUSH}, no_job_bytes, no_job_bytes);
    if (is_synced(worker)) {
        return;
    }
    const uint64_t start = rtk_clock_milliseconds();
    while (!worker->synced_in_vain && !is_synced(worker)) {
        worker->synced_in_vain =
            !wait_for_worker(worker) || rtk_clock_milliseconds() - start >= SYNC_WAIT_MILLISECONDS;
    }
}

void rtk_worker_flush(rtk_worker *worker)
{
    rtk_worker_sync(worker);
    for (const uint64_t start = is_synced(worker) ? 0 : rtk_clock_milliseconds();
         !is_synced(worker) && rtk_worker_failure(worker) == NULL && wait_for_worker(worker) &&
         rtk_clock_milliseconds() - start < (uint64_t)RTK_SPOOL_PATIENCE_SECONDS * 1000;) {
    }
}

const rtk_error *rtk_worker_failure(const rtk_worker *worker)
{
    static const rtk_error no_thread = {RETICK_ERROR_IO,
                                        "the recorder's thread has ended, and cannot be started"};
    if (rtk_spool_failure(worker->spool) != NULL) {
        return rtk_spool_failure(worker->spool);
    }
    if (has_failed(worker)) {
        return &worker->error;
    }
    return rtk_atomic_load(&worker->orphaned) != 0 ? &no_thread : NULL;
}

bool rtk_worker_is_current_thread(const rtk_worker *worker)
{
    return (worker->thread != NULL && rtk_thread_is_current(worker->thread)) ||
           rtk_spool_is_current_thread(worker->spool);
}

static bool worker_has_ended(const rtk_worker *worker)
{
    return worker->thread == NULL || rtk_thread_has_ended(worker->thread);
}

static bool all_is_written(const rtk_worker *worker)
{
    return worker_has_ended(worker) && rtk_spool_is_idle(worker->spool);
}

static bool await_written(const rtk_worker *worker, uint32_t milliseconds)
{
    if (all_is_written(worker)) {
        return true;
    }
    const uint64_t start = rtk_clock_milliseconds();
    while (!all_is_written(worker) && rtk_clock_milliseconds() - start < milliseconds) {
        rtk_sleep_briefly();
    }
    return all_is_written(worker);
}

void rtk_worker_crash(rtk_worker *worker, const rtk_frame *unfinished, int64_t final_through)
{
    if (rtk_atomic_add(&worker->stop, 1) != 0) {
        return;
    }
    wake_worker(worker);
    if (!await_written(worker, CRASH_WAIT_MILLISECONDS) || rtk_atomic_load(&worker->busy) != 0 ||
        bytes_in_pipe(worker) > 0) {
        return;
    }
    rtk_spool_bypass_queue(worker->spool);
    if (unfinished != NULL && !has_failed(worker)) {
        rtk_writer_final_through(worker->jobs.writer, final_through);
        rtk_writer_last_inputs(worker->jobs.writer, unfinished->number, unfinished->serial,
                               unfinished->has_snapshot, unfinished->inputs);
    }
}

/* False if the writer was left in the middle of a job. */
static bool take_over(rtk_worker *worker)
{
    rtk_atomic_add(&worker->stop, 1);
    while (!worker_has_ended(worker)) {
        rtk_thread_wake(worker->thread);
        rtk_sleep_briefly();
    }
    return rtk_atomic_load(&worker->busy) == 0;
}

static bool close_writer(rtk_worker *worker, const rtk_log_end *end, rtk_error *error)
{
    while (bytes_in_pipe(worker) > 0) {
        take_job(worker);
    }
    const bool is_whole = rtk_worker_failure(worker) == NULL;
    if (is_whole && !rtk_job_write_end(&worker->jobs, end, &worker->error)) {
        rtk_atomic_store(&worker->failed, 1);
    }
    rtk_writer *writer = worker->jobs.writer;
    worker->jobs.writer = NULL;
    const rtk_error *failure = rtk_worker_failure(worker);
    if (failure == NULL) {
        return rtk_writer_close(writer, end->how, error);
    }
    rtk_writer_close(writer, (rtk_writer_ending){RTK_ENDING_FAILED, failure}, error);
    *error = *failure;
    return false;
}

bool rtk_worker_finish(rtk_worker *worker, const rtk_log_end *end, rtk_error *error)
{
    if (!take_over(worker)) {
        return RTK_FAIL(
            error, RETICK_ERROR_IO,
            "the recorder was closed in the middle of a write, so the log is cut short");
    }
    const bool closed = close_writer(worker, end, error);
    rtk_spool_end(worker->spool);
    /* A game may well abort when it hears of a failure, and the log should say why. */
    if (end->how.ending == RTK_ENDING_FAILED && !worker->synced_in_vain &&
        !worker->jobs.spool_full) {
        await_written(worker, SYNC_WAIT_MILLISECONDS);
    }
    return closed;
}

bool rtk_worker_await(rtk_worker *worker, rtk_error *error)
{
    if (!take_over(worker)) {
        return true;
    }
    rtk_spool_end(worker->spool);
    return rtk_spool_await(worker->spool, error);
}

void rtk_worker_free(rtk_worker *worker)
{
    rtk_error ignored;
    if (rtk_atomic_load(&worker->busy) != 0) {
        rtk_spool_leave(worker->spool); /* its thread was killed, so its memory may be torn */
        return;
    }
    rtk_worker_await(worker, &ignored);
    if (worker->thread != NULL) {
        rtk_thread_join(worker->thread);
    }
    rtk_writer_abandon(worker->jobs.writer);
    rtk_spool_free(worker->spool);
    for (uint32_t i = 0; i < DUMP_SLOTS; i++) {
        rtk_state_free(&worker->slots[i]);
    }
    rtk_buffer_free(&worker->jobs.setup_part);
    rtk_buffer_free(&worker->bytes);
    rtk_release(worker->allocator, worker->pipe);
    rtk_release(worker->allocator, worker);
}
