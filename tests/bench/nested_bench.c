/* What nested C++ state costs, against serialising it by hand and hashing the bytes with XXH3. */
#include "record/kernels/kernels.h"
#include "tests/bench/measure.h"
#include "tests/bench/nested/entities.h"
#include "tests/bench/record/workloads.h"

#include <stdio.h>
#include <stdlib.h>

enum { UNITS = 20000, WARM_FRAMES = 30, FRAMES = 51, DUMP_FRAMES = 10, LABEL_SIZE = 96 };

static const double milli = 1000;
static volatile uint64_t sink_for_results;

static int count_bytes(const void *bytes, size_t size, void *user)
{
    (void)bytes;
    *(size_t *)user += size;
    return 0;
}

static void *count_allocation(size_t size, void *user)
{
    ++*(size_t *)user;
    return malloc(size);
}

static void release(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    free(block);
}

static double time_frame(entities *world, int64_t frame)
{
    const double start = bench_thread_seconds();
    if (!entities_record(world, frame)) {
        bench_fail("the recorder failed");
    }
    return (bench_thread_seconds() - start) * milli;
}

static double time_by_hand(entities *world, int appends)
{
    const double start = bench_thread_seconds();
    size_t size = 0;
    const void *bytes = entities_serialise(world, appends, &size);
    sink_for_results =
        (rtk_kernels_avx512() != NULL ? baseline_xxh3_avx512 : baseline_xxh3)(bytes, size);
    return (bench_thread_seconds() - start) * milli;
}

static void bench_checksums(entities_kind kind, const char *name, bench_goal goal)
{
    static const char *const baselines[] = {"unchecked memcpy", "appending"};
    size_t allocations = 0;
    const retick_desc desc = {.flags = RETICK_LIVE,
                              .allocator = {count_allocation, release, &allocations}};
    entities *world = entities_open(kind, UNITS, &desc);
    double times[3][FRAMES];
    size_t when_warm = 0;
    for (int64_t frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
        when_warm = frame == WARM_FRAMES ? allocations + entities_allocations() : when_warm;
        entities_step(world, frame);
        for (int64_t turn = frame; turn < frame + 3; turn++) {
            const int which = (int)(turn % 3);
            times[which][frame % FRAMES] =
                which == 2 ? time_frame(world, frame) : time_by_hand(world, which);
        }
    }
    char label[LABEL_SIZE];
    for (int appends = 1; appends >= 0; appends--) {
        snprintf(label, sizeof label, "%s, against %s", name, baselines[appends]);
        bench_ratio(label, bench_percentile(times[2], FRAMES, 0.5),
                    bench_percentile(times[appends], FRAMES, 0.5), "ms", goal, 1.5);
    }
    snprintf(label, sizeof label, "%s, allocations once warm", name);
    bench_figure(label, (double)(allocations + entities_allocations() - when_warm), "",
                 BENCH_AT_MOST, 0);
    entities_close(world);
}

static void bench_dumps(void)
{
    size_t bytes = 0;
    const retick_desc desc = {.level = RETICK_LEVEL_DUMPS,
                              .io = {.write = count_bytes, .user = &bytes}};
    entities *world = entities_open(ENTITIES_MAP, UNITS, &desc);
    double times[DUMP_FRAMES];
    for (int64_t frame = 0; frame < DUMP_FRAMES; frame++) {
        entities_step(world, frame);
        times[frame] = time_frame(world, frame);
    }
    entities_close(world);
    bench_figure("map, a dump on the game's thread", bench_percentile(times, DUMP_FRAMES, 0.5),
                 "ms", BENCH_NO_TARGET, 0);
    bench_figure("map, a dump in the log", (double)bytes / DUMP_FRAMES / UNITS, "B/entity",
                 BENCH_NO_TARGET, 0);
}

int main(void)
{
    bench_heading("Nested state: 20,000 C++ entities, each with a vector, a map and a string");
    bench_checksums(ENTITIES_MAP, "map", BENCH_AT_MOST);
    bench_checksums(ENTITIES_HASH_MAP, "unordered_map", BENCH_AT_MOST);
    bench_checksums(ENTITIES_SHARED, "shared_ptr", BENCH_COST);
    bench_checksums(ENTITIES_LINKED, "shared objects", BENCH_COST);
    bench_dumps();
    return 0;
}
