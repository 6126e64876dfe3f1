/* What recording costs, in time and bytes, each against its baseline in the same run. */
#include "record/log/reader.h"
#include "record/log/writer.h"
#include "tests/bench/measure.h"
#include "tests/bench/record/shapes.h"
#include "tests/bench/record/workloads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

enum { BOIDS = 100000, UNITS = 20000, FRAMES = 256, WARM_FRAMES = 200, LABEL_SIZE = 96 };

static const double milli = 1000;
static volatile uint64_t sink_for_results;

static int count_bytes(const void *bytes, size_t size, void *user)
{
    (void)bytes;
    *(atomic_size_t *)user += size;
    return 0;
}

static int keep_bytes(const void *bytes, size_t size, void *user)
{
    rtk_put_bytes(user, bytes, size);
    return 0;
}

static double timed_frame(workload *work, int64_t frame)
{
    const double start = bench_wall_seconds();
    retick_begin(work->recorder, frame);
    retick_end(work->recorder);
    return (bench_wall_seconds() - start) * milli;
}

static const char *label(char text[LABEL_SIZE], const char *work, const char *what)
{
    snprintf(text, LABEL_SIZE, "%s: %s", work, what);
    return text;
}

typedef struct cost {
    double bytes;
    double seconds;
} cost;

/* zstd -1 of each frame, or of its XOR with the one before and a keyframe first. */
static cost baseline_cost(workload *work, bool against_last, rtk_buffer *dumps_log)
{
    const size_t capacity = 2 * work->count * work->stride;
    uint64_t *last = calloc(3, capacity);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (last == NULL || context == NULL) {
        bench_fail("out of memory");
    }
    uint64_t *restrict mixed = last + capacity / sizeof *last;
    const uint64_t *restrict rows = work->rows;
    cost total = {0, 0};
    workload_record(work, (retick_desc){.level = RETICK_LEVEL_DUMPS,
                                        .flags = RETICK_NO_THREADS,
                                        .io = {.write = keep_bytes, .user = dumps_log}});
    for (int64_t frame = 0; frame < FRAMES; frame++) {
        workload_step(work);
        const size_t size = work->count * work->stride;
        const double start = bench_thread_seconds();
        for (size_t i = 0; against_last && i < size / sizeof *last; i++) {
            mixed[i] = last[i] ^ rows[i];
            last[i] = rows[i];
        }
        total.bytes += (double)ZSTD_compressCCtx(context, mixed + capacity / sizeof *last, capacity,
                                                 against_last ? mixed : rows, size, 1);
        total.seconds += bench_thread_seconds() - start;
        timed_frame(work, frame);
    }
    ZSTD_freeCCtx(context);
    free(last);
    return total;
}

/* The writer's work on the same frames, which are read back from a log to have them as columns. */
static cost codec_cost(const rtk_buffer *dumps_log)
{
    rtk_error error;
    atomic_size_t bytes = 0;
    retick_io io = {.write = count_bytes, .user = &bytes};
    rtk_log *log = rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(dumps_log)), "log",
                                       NULL, &error);
    rtk_writer *writer = rtk_writer_open(rtk_sink_to_host(&io), &(rtk_header){0}, NULL, &error);
    bool ok = log != NULL && writer != NULL;
    double seconds = 0;
    rtk_state copy = {0};
    rtk_frame frame;
    while (ok && rtk_log_next(log, &frame, &error) == RTK_FOUND) {
        const rtk_state *state = NULL;
        ok = rtk_log_dump(log, &frame, &state, &error) == RTK_FOUND &&
             rtk_state_copy(&copy, state, &error);
        const double start = bench_thread_seconds();
        ok = ok && rtk_writer_dump(writer, frame.number, frame.serial, &copy, &error) &&
             (frame.number % 32 != 31 || rtk_writer_flush(writer, &error));
        seconds += bench_thread_seconds() - start;
    }
    if (!ok || !rtk_writer_close(writer, (rtk_writer_ending){0}, &error)) {
        bench_fail(error.message);
    }
    rtk_state_free(&copy);
    rtk_log_close(log);
    return (cost){(double)bytes, seconds};
}

static void bench_codec(workload_kind kind, size_t count, const char *name, double smaller,
                        double faster)
{
    const double kilobytes = 1000.0 * FRAMES;
    rtk_buffer dumps_log = {0};
    workload work;
    workload_init(&work, kind, count);
    const cost baseline = baseline_cost(&work, kind == WORKLOAD_SPARSE, &dumps_log);
    workload_free(&work);
    const cost ours = codec_cost(&dumps_log);
    rtk_buffer_free(&dumps_log);
    char text[LABEL_SIZE];
    bench_ratio(
        label(text, name,
              kind == WORKLOAD_SPARSE ? "size, against XOR and zstd -1" : "size, against zstd -1"),
        ours.bytes / kilobytes, baseline.bytes / kilobytes, "kB", BENCH_AT_LEAST, smaller);
    bench_ratio(label(text, name, "CPU, against the same"), ours.seconds * milli / FRAMES,
                baseline.seconds * milli / FRAMES, "ms",
                faster > 0 ? BENCH_AT_LEAST : BENCH_NO_TARGET, faster);
}

/* The worker has a count of its own, which nobody reads. */
static _Thread_local size_t allocations;

static void *allocate_counted(size_t size, void *user)
{
    (void)user;
    allocations++;
    return aligned_alloc(64, (size + 63) / 64 * 64);
}

static void release_counted(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    free(block);
}

/* A pause after each frame leaves the worker less time than a game at 60 Hz would. */
static void bench_game_thread(workload_kind kind, size_t count, const char *name)
{
    enum { MEASURED = 600, PAUSE_MICROSECONDS = 3000 };
    static double times[2][MEASURED];
    atomic_size_t bytes = 0;
    workload work;
    workload_init(&work, kind, count);
    workload_record(&work, (retick_desc){.history_frames = 60,
                                         .allocator = {allocate_counted, release_counted, NULL},
                                         .io = {.write = count_bytes, .user = &bytes}});
    char *copy = malloc(2 * count * work.stride);
    if (copy == NULL) {
        bench_fail("out of memory");
    }
    for (int64_t frame = -WARM_FRAMES; frame < MEASURED; frame++) {
        const size_t at = frame > 0 ? (size_t)frame : 0;
        if (frame == 0) {
            allocations = 0;
        }
        workload_step(&work);
        const double start = bench_wall_seconds();
        memcpy(copy, work.rows, work.count * work.stride);
        times[1][at] = (bench_wall_seconds() - start) * milli;
        sink_for_results = (uint64_t)copy[at];
        workload_step(&work);
        times[0][at] = timed_frame(&work, frame);
        usleep(PAUSE_MICROSECONDS);
    }
    const double warm_allocations = (double)allocations;
    workload_free(&work);
    free(copy);
    char text[LABEL_SIZE];
    const double median = bench_percentile(times[0], MEASURED, 0.5);
    bench_ratio(label(text, name, "median, against memcpy"), median,
                bench_percentile(times[1], MEASURED, 0.5), "ms", BENCH_AT_MOST, 6);
    bench_ratio(label(text, name, "99th percentile, against the median"),
                bench_percentile(times[0], MEASURED, 0.99), median, "ms", BENCH_AT_MOST, 3);
    bench_figure(label(text, name, "allocations once warm"), warm_allocations, "", BENCH_AT_MOST,
                 0);
}

/* In real time, because the worker cuts chunks by the clock. */
static void bench_log_size(void)
{
    enum { FIELDS = 25, ROWS = 500, SECONDS = 6, RATE = 60 };
    static uint32_t rows[ROWS][FIELDS];
    const retick_field field = {
        .name = "f", .type = RETICK_U32, .size = sizeof rows[0][0], .count = FIELDS};
    atomic_size_t bytes = 0;
    retick_recorder *recorder =
        retick_open(&(retick_desc){.io = {.write = count_bytes, .user = &bytes}});
    const retick_table table = retick_define(recorder, "rows", RETICK_STATE, &field, 1);
    double longest_wait = 0;
    double waiting_since = bench_wall_seconds();
    for (uint32_t frame = 0; frame < SECONDS * RATE; frame++) {
        const size_t before = bytes;
        for (uint32_t i = 0; i < FIELDS; i++) {
            rows[frame % ROWS][i] += frame + 1;
        }
        retick_begin(recorder, frame);
        RETICK_TRACE(recorder, "draw", frame);
        retick_rows(recorder, table, rows, ROWS, sizeof rows[0]);
        retick_end(recorder);
        usleep(1000000 / RATE);
        const double waited = bench_wall_seconds() - waiting_since;
        longest_wait = waited > longest_wait ? waited : longest_wait;
        waiting_since += bytes != before ? waited : 0;
    }
    retick_close(recorder);
    bench_figure("25 changing fields at 60 Hz: bytes a frame, all told",
                 (double)bytes / (SECONDS * RATE), "B", BENCH_AT_MOST, 72);
    bench_figure("longest time between writes", longest_wait, "s", BENCH_AT_MOST, 1);
}

/* A second argument picks one part: "codec", "history", or some words of a shape's name. */
int main(int argc, char **argv)
{
    const char *part = argc > 2 ? argv[2] : NULL;
    const bool codec = part == NULL || strcmp(part, "codec") == 0;
    const bool history = part == NULL || strcmp(part, "history") == 0;
    if (part == NULL || !(codec || history)) {
        bench_shapes(part);
    }
    if (codec) {
        bench_heading("The codec, a frame");
        bench_codec(WORKLOAD_DENSE, BOIDS, "100,000 boids", 3, 8);
        bench_codec(WORKLOAD_SPARSE, UNITS, "20,000 units", 2, 2.5);
        bench_codec(WORKLOAD_FLOATS, BOIDS, "float32 boids", 2, 0);
    }
    if (history) {
        bench_heading("The game's thread, with checksums and history");
        bench_game_thread(WORKLOAD_DENSE, BOIDS, "100,000 boids");
        bench_game_thread(WORKLOAD_SPARSE, UNITS, "20,000 units");
        bench_heading("A checksums log");
        bench_log_size();
    }
    return 0;
}
