/* The queue is a chain of blocks with one producer and one consumer, and no lock. The producer
 * fills the last block and says how full it is. The consumer writes from the first, and counts the
 * blocks that it has done with. Only the producer allocates and frees, and it reuses those blocks,
 * so on a healthy disk the chain stays short. */
#include "record/recorder/spool.h"

#include "record/base/assert.h"
#include "record/platform/thread.h"

enum {
    SPOOL_BLOCK_BYTES = 128 << 10,
    SPOOL_LOOK_MILLISECONDS = 100,
    HURRIED_PIPE_MILLISECONDS = 500
};

typedef struct spool_block {
    struct spool_block *next;
    rtk_atomic has_next;
    rtk_atomic filled;
    uint8_t bytes[SPOOL_BLOCK_BYTES];
} spool_block;

struct rtk_spool {
    const retick_allocator *allocator;
    retick_io io; /* without `write` for a file */
    rtk_log_file file;
    char first_path[RTK_PATH_SIZE];
    char final_path[RTK_PATH_SIZE];
    rtk_spool_mode mode;
    rtk_thread *thread;
    bool bypassed;
    bool closed;
    uint64_t offset;
    rtk_error error;

    rtk_atomic failed;
    rtk_atomic published;
    rtk_atomic expects_bytes;
    rtk_atomic ended;
    rtk_atomic abandoned;
    rtk_atomic writing;
    rtk_atomic queued; /* both count bytes, and wrap */
    rtk_atomic written;

    spool_block *oldest; /* the producer's */
    spool_block *newest;
    uint32_t blocks_filled;
    uint32_t blocks_reused;
    size_t largest_write;

    spool_block *draining; /* the consumer's */
    uint32_t drained;
    rtk_atomic blocks_done;
};

static bool spool_flag(const rtk_atomic *flag)
{
    return rtk_atomic_load(flag) != 0;
}

/* A pipe is waited for as long as that costs the game nothing. One that has a reader also gets the
 * patience of rtk_spool_await. */
static bool waits_for_pipe(const rtk_spool *spool)
{
    if (spool->mode != RTK_SPOOL_QUEUED || spool->bypassed) {
        return spool->mode == RTK_SPOOL_PATIENT;
    }
    if (spool_flag(&spool->abandoned) || rtk_thread_demand(spool->thread) != RTK_THREAD_WANTED) {
        return false;
    }
    return !spool_flag(&spool->ended) || !spool->file.current.awaits_reader;
}

static bool write_to_file(rtk_spool *spool, const uint8_t *bytes, size_t size, rtk_error *error)
{
    if (spool_flag(&spool->published) && !rtk_log_file_publish(&spool->file, error)) {
        return false;
    }
    rtk_held_file *file = &spool->file.current;
    uint32_t waits = 0;
    for (size_t written = 0; size > 0; bytes += written, size -= written) {
        if (!rtk_held_write(file, bytes, size, &written, error)) {
            return false;
        }
        if (written > 0 || waits_for_pipe(spool)) {
            waits = 0;
        } else if (++waits * RTK_PIPE_WAIT_MILLISECONDS > HURRIED_PIPE_MILLISECONDS) {
            return error != NULL &&
                   RTK_FAIL(error, RETICK_ERROR_IO, "it is a pipe, and nothing reads it");
        }
    }
    return true;
}

static bool write_now(rtk_spool *spool, const void *bytes, size_t size, rtk_error *error)
{
    if (spool->io.write == NULL) {
        return write_to_file(spool, bytes, size, error);
    }
    const rtk_sink host = rtk_sink_to_host(&spool->io);
    return host.write(&host, bytes, size, error);
}

static void close_spool_file(rtk_spool *spool)
{
    rtk_error error;
    if (!rtk_log_file_close(&spool->file, &error) && !spool_flag(&spool->failed)) {
        rtk_error_set(&spool->error, error.code, "cannot finish the log: %s", error.message);
        rtk_atomic_store(&spool->failed, 1);
    }
    spool->closed = true;
}

/* Writes the next stretch of the queue. False if there is none. */
static bool drain_some(rtk_spool *spool)
{
    if (spool->drained == SPOOL_BLOCK_BYTES && spool_flag(&spool->draining->has_next)) {
        spool->draining = spool->draining->next;
        spool->drained = 0;
        rtk_atomic_add(&spool->blocks_done, 1);
    }
    const uint32_t size = rtk_atomic_load(&spool->draining->filled) - spool->drained;
    if (size == 0) {
        return false;
    }
    rtk_atomic_store(&spool->writing, 1);
    if (!spool_flag(&spool->failed) &&
        !write_now(spool, spool->draining->bytes + spool->drained, size, &spool->error)) {
        rtk_error_prefix(&spool->error, "cannot write the log at byte %llu",
                         (unsigned long long)spool->offset);
        rtk_atomic_store(&spool->failed, 1);
    }
    spool->offset += size;
    spool->drained += size;
    rtk_atomic_add(&spool->written, size);
    rtk_atomic_store(&spool->writing, 0);
    return true;
}

static void run_spool(rtk_thread *thread, void *argument)
{
    rtk_spool *spool = argument;
    while (!spool_flag(&spool->abandoned)) {
        const rtk_demand demand = rtk_thread_demand(thread);
        const bool ended = spool_flag(&spool->ended);
        const bool expects_bytes = spool_flag(&spool->expects_bytes);
        if (demand == RTK_THREAD_UNLOADING && spool->io.write != NULL) {
            return; /* what the game's function writes to may have been destroyed */
        }
        if (drain_some(spool)) {
            continue;
        }
        if (ended) {
            break;
        }
        if (demand != RTK_THREAD_WANTED && !expects_bytes) {
            return;
        }
        rtk_thread_wait(thread, SPOOL_LOOK_MILLISECONDS);
    }
    rtk_atomic_store(&spool->writing, 1);
    close_spool_file(spool);
    rtk_atomic_store(&spool->writing, 0);
}

/* One of the blocks that have been written, if there is one; the others are freed. */
static spool_block *next_block(rtk_spool *spool)
{
    spool_block *block = NULL;
    for (; spool->blocks_reused != rtk_atomic_load(&spool->blocks_done); spool->blocks_reused++) {
        rtk_release(spool->allocator, block);
        block = spool->oldest;
        spool->oldest = block->next;
    }
    if (block == NULL) {
        block = rtk_allocate_raw(spool->allocator, sizeof *block);
    }
    if (block != NULL) {
        memset(block, 0, offsetof(spool_block, bytes));
    }
    return block;
}

static bool queue_bytes(rtk_spool *spool, const uint8_t *bytes, size_t size, rtk_error *error)
{
    spool->largest_write = size > spool->largest_write ? size : spool->largest_write;
    while (size > 0) {
        spool_block *block = spool->newest;
        const uint32_t filled = rtk_atomic_load(&block->filled);
        const uint32_t room = SPOOL_BLOCK_BYTES - filled;
        const uint32_t part = size < room ? (uint32_t)size : room;
        if (room == 0) {
            block->next = next_block(spool);
            if (block->next == NULL) {
                return RTK_FAIL_MEMORY(error);
            }
            spool->newest = block->next;
            spool->blocks_filled++;
            rtk_atomic_store(&block->has_next, 1);
            continue;
        }
        memcpy(block->bytes + filled, bytes, part);
        rtk_atomic_add(&spool->queued, part);
        rtk_atomic_store(&block->filled, filled + part);
        bytes += part;
        size -= part;
    }
    rtk_thread_wake(spool->thread);
    return true;
}

static bool write_to_spool(const rtk_sink *sink, const void *bytes, size_t size, rtk_error *error)
{
    rtk_spool *spool = sink->context;
    RTK_ASSERT(!spool_flag(&spool->ended));
    if (spool_flag(&spool->failed)) {
        return true;
    }
    return spool->mode == RTK_SPOOL_QUEUED && !spool->bypassed
               ? queue_bytes(spool, bytes, size, error)
               : write_now(spool, bytes, size, error);
}

static bool open_spool_file(rtk_spool *spool, const rtk_log_file_options *options, rtk_error *error)
{
    const rtk_log_file *file = &spool->file;
    if (!rtk_log_file_open(&spool->file, options, spool->allocator, error)) {
        return false;
    }
    if (file->current.is_regular) {
        memcpy(spool->first_path, file->current.path, RTK_PATH_SIZE);
        memcpy(spool->final_path, file->old.is_open ? file->old.path : file->current.path,
               RTK_PATH_SIZE);
    }
    return true;
}

rtk_spool *rtk_spool_open(const retick_io *io, const rtk_log_file_options *file,
                          rtk_spool_mode mode, const retick_allocator *allocator, rtk_error *error)
{
    rtk_spool *spool = rtk_allocate(allocator, sizeof *spool);
    if (spool == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    spool->allocator = allocator;
    spool->mode = mode;
    if (io != NULL) {
        spool->io = *io;
    } else if (!open_spool_file(spool, file, error)) {
        rtk_release(allocator, spool);
        return NULL;
    }
    if (mode == RTK_SPOOL_QUEUED) {
        spool->oldest = spool->newest = spool->draining = next_block(spool);
        spool->thread = spool->oldest != NULL ? rtk_thread_start(run_spool, spool) : NULL;
        if (spool->thread == NULL) {
            spool->mode = RTK_SPOOL_AT_ONCE;
        }
    }
    return spool;
}

rtk_sink rtk_spool_sink(rtk_spool *spool)
{
    return (rtk_sink){.write = write_to_spool, .context = spool};
}

const rtk_error *rtk_spool_failure(const rtk_spool *spool)
{
    return spool_flag(&spool->failed) ? &spool->error : NULL;
}

uint64_t rtk_spool_backlog(const rtk_spool *spool)
{
    const uint32_t blocks = spool->blocks_filled - rtk_atomic_load(&spool->blocks_done);
    const uint64_t bytes = (uint64_t)blocks * SPOOL_BLOCK_BYTES;
    return bytes > spool->largest_write ? bytes - spool->largest_write : 0;
}

bool rtk_spool_is_idle(const rtk_spool *spool)
{
    return rtk_atomic_load(&spool->written) == rtk_atomic_load(&spool->queued);
}

void rtk_spool_publish(rtk_spool *spool)
{
    rtk_atomic_store(&spool->published, 1);
}

const char *rtk_spool_first_path(const rtk_spool *spool)
{
    return spool->first_path;
}

const char *rtk_spool_final_path(const rtk_spool *spool)
{
    return spool->final_path;
}

bool rtk_spool_keep_running(rtk_spool *spool)
{
    return spool->thread == NULL || rtk_thread_keep_running(spool->thread);
}

bool rtk_spool_is_current_thread(const rtk_spool *spool)
{
    return spool->thread != NULL && rtk_thread_is_current(spool->thread);
}

void rtk_spool_expect_bytes(rtk_spool *spool, bool expects)
{
    rtk_atomic_store(&spool->expects_bytes, expects);
    if (spool->thread != NULL && !expects) {
        rtk_thread_wake(spool->thread);
    }
}

void rtk_spool_bypass_queue(rtk_spool *spool)
{
    spool->bypassed = true;
    if (spool_flag(&spool->published) && !spool_flag(&spool->failed)) {
        rtk_log_file_publish(&spool->file, NULL);
    }
}

void rtk_spool_end(rtk_spool *spool)
{
    if (rtk_atomic_add(&spool->ended, 1) != 0) {
        return;
    }
    if (spool->thread != NULL) {
        rtk_thread_wake(spool->thread);
    } else {
        close_spool_file(spool);
    }
}

static bool await_spool_thread(const rtk_spool *spool)
{
    uint32_t written = rtk_atomic_load(&spool->written);
    uint64_t since = rtk_clock_milliseconds();
    while (!rtk_thread_has_ended(spool->thread)) {
        if (rtk_atomic_load(&spool->written) != written) {
            written = rtk_atomic_load(&spool->written);
            since = rtk_clock_milliseconds();
        } else if (rtk_clock_milliseconds() - since > (uint64_t)RTK_SPOOL_PATIENCE_SECONDS * 1000) {
            return false;
        }
        rtk_sleep_briefly();
    }
    return true;
}

/* Windows ends a process's other threads before a DLL's atexit runs. The bytes are still queued, so
 * they can be written again, unless the thread was counting them at that very moment. */
static bool resume_write(rtk_spool *spool)
{
    return spool->io.write == NULL && !spool->bypassed &&
           (uint32_t)spool->offset == rtk_atomic_load(&spool->written) &&
           spool->offset % SPOOL_BLOCK_BYTES == spool->drained % SPOOL_BLOCK_BYTES &&
           rtk_log_file_resume(&spool->file, spool->offset);
}

bool rtk_spool_await(rtk_spool *spool, rtk_error *error)
{
    RTK_ASSERT(spool_flag(&spool->ended));
    if (spool_flag(&spool->abandoned) || (spool->thread != NULL && !await_spool_thread(spool))) {
        rtk_atomic_store(&spool->abandoned, 1);
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "nothing could be written for %d seconds, so the log is cut short",
                        RTK_SPOOL_PATIENCE_SECONDS);
    }
    if (spool_flag(&spool->writing) && !resume_write(spool)) {
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "the system ended its thread during a write, so the log is cut short");
    }
    if (!spool->closed) { /* the thread had returned, or was killed, before the end came */
        spool->bypassed = true;
        while (drain_some(spool)) {
        }
        rtk_atomic_store(&spool->writing, 0);
        close_spool_file(spool);
    }
    if (spool_flag(&spool->failed)) {
        *error = spool->error;
        return false;
    }
    return true;
}

void rtk_spool_free(rtk_spool *spool)
{
    if (spool->thread != NULL && !rtk_thread_has_ended(spool->thread)) {
        rtk_thread_abandon(spool->thread);
        return;
    }
    if (spool->thread != NULL) {
        rtk_thread_join(spool->thread);
    }
    while (spool->oldest != NULL) {
        spool_block *block = spool->oldest;
        spool->oldest = block->next;
        rtk_release(spool->allocator, block);
    }
    rtk_release(spool->allocator, spool);
}

void rtk_spool_leave(rtk_spool *spool)
{
    rtk_log_file_leave(&spool->file);
}
