/* `retick diff` against cmp on the same frames, and how `retick triage` scales. Both run as a user
 * runs them, on files in the page cache. */
#include "support/os/files.h"
#include "support/os/temporary.h"
#include "tests/bench/measure.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BOIDS = 2000,
    LONG_FRAMES = 3600,
    REPEATS = 3,
    FLEET = 10000,
    FLEET_PARTS = 10,
    FLEET_FRAMES = 300,
    FLEET_BOIDS = 4,
    PLAYERS = 4,
    DESYNC_EVERY = 10,
    AXES = 3,
    ID_SIZE = 16
};

typedef struct boid {
    uint32_t id;
    int32_t position[AXES];
    int32_t velocity[AXES];
    uint32_t random;
    uint32_t energy;
} boid;

static const retick_field boid_fields[] = {
    RETICK_FIELD(boid, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_ARRAY(boid, position, RETICK_FIX16, 0),
    RETICK_FIELD_ARRAY(boid, velocity, RETICK_FIX16, 0),
    RETICK_FIELD(boid, random, RETICK_U32, RETICK_RNG),
    RETICK_FIELD(boid, energy, RETICK_U32, 0),
};

typedef struct cost {
    double seconds;
    double megabytes;
} cost;

static void move(boid *one)
{
    for (int axis = 0; axis < AXES; axis++) {
        one->random = one->random * 1664525U + 1013904223U;
        one->velocity[axis] += (int32_t)(one->random >> 22) - 512 - one->velocity[axis] / 64;
        one->position[axis] += one->velocity[axis];
    }
    one->energy += one->random >> 30;
}

/* Also writes each frame's bytes to `raw`, unless that is null. */
static void play(retick_desc desc, uint32_t count, int frames, bool desyncs, FILE *raw)
{
    static boid boids[BOIDS];
    desc.size = sizeof desc;
    desc.program = "bench";
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table =
        retick_define(recorder, "boids", RETICK_STATE, boid_fields, RETICK_COUNT(boid_fields));
    for (uint32_t i = 0; i < count; i++) {
        boids[i] = (boid){.id = i, .random = i};
    }
    for (int frame = 0; frame < frames && retick_begin(recorder, frame); frame++) {
        for (uint32_t i = 0; i < count; i++) {
            move(&boids[i]);
        }
        boids[0].energy += desyncs && frame == frames / 2;
        retick_rows(recorder, table, boids, count, sizeof(boid));
        retick_end(recorder);
        if (raw != NULL && fwrite(boids, sizeof(boid), count, raw) != count) {
            bench_fail("cannot write the raw frames");
        }
    }
    if (retick_close(recorder) != 0) {
        bench_fail("cannot record");
    }
}

static cost run_once(const char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const double start = bench_wall_seconds();
    struct rusage usage = {0};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
        bench_fail("a command failed");
    }
    posix_spawn_file_actions_destroy(&actions);
    return (cost){bench_wall_seconds() - start, (double)usage.ru_maxrss * 1024 / 1e6};
}

static cost run(const char *const *words)
{
    double seconds[REPEATS];
    cost last = {0};
    for (int i = 0; i < REPEATS; i++) {
        last = run_once(words);
        seconds[i] = last.seconds;
    }
    return (cost){bench_percentile(seconds, REPEATS, 0.5), last.megabytes};
}

static const char *temporary(const char *suffix)
{
    rtk_error error;
    const char *path = rtk_temporary_path(suffix, &error);
    if (path == NULL) {
        bench_fail(error.message);
    }
    return path;
}

static void measure_diff(const char *retick)
{
    const char *logs[2];
    const char *raws[2];
    for (int side = 0; side < 2; side++) {
        logs[side] = temporary(".rtk");
        raws[side] = temporary(".raw");
        FILE *raw = fopen(raws[side], "wb");
        if (raw == NULL) {
            bench_fail("cannot create the raw frames");
        }
        play((retick_desc){.path = logs[side], .level = RETICK_LEVEL_DUMPS}, BOIDS, LONG_FRAMES,
             false, raw);
        fclose(raw);
    }
    const cost ours = run((const char *const[]){retick, "diff", logs[0], logs[1], NULL});
    const cost theirs = run((const char *const[]){"cmp", raws[0], raws[1], NULL});
    bench_ratio("diff of equal dumps logs, against cmp of 259 MB of frames", ours.seconds * 1e3,
                theirs.seconds * 1e3, "ms", BENCH_AT_LEAST, 1);
    for (int side = 0; side < 2; side++) {
        rtk_temporary_remove(logs[side]);
        rtk_temporary_remove(raws[side]);
    }
}

static void log_path(char path[PATH_MAX], const char *const *folders, int index)
{
    snprintf(path, PATH_MAX, "%s/%d.rtk", folders[index / (FLEET / FLEET_PARTS)], index);
}

static void measure_triage(const char *retick)
{
    const char *words[FLEET_PARTS + 3] = {retick, "triage"};
    const char **folders = words + 2;
    char path[PATH_MAX];
    rtk_error error;
    for (int part = 0; part < FLEET_PARTS; part++) {
        folders[part] = temporary("");
        if (!rtk_folder_create(folders[part], &error)) {
            bench_fail(error.message);
        }
    }
    for (int i = 0; i < FLEET; i++) {
        char match[ID_SIZE];
        char peer[ID_SIZE];
        snprintf(match, sizeof match, "%d", i / PLAYERS);
        snprintf(peer, sizeof peer, "%d", i % PLAYERS);
        log_path(path, folders, i);
        play((retick_desc){.path = path, .match = match, .peer = peer}, FLEET_BOIDS, FLEET_FRAMES,
             i % (PLAYERS * DESYNC_EVERY) == 1, NULL);
    }
    const cost tenth = run((const char *const[]){retick, "triage", folders[0], NULL});
    const cost whole = run(words);
    bench_ratio("triage: time a log among 10,000, against among 1,000", whole.seconds * 1e6 / FLEET,
                tenth.seconds * 1e6 * FLEET_PARTS / FLEET, "us", BENCH_AT_MOST, 1.5);
    bench_figure("triage: memory for 10,000 logs", whole.megabytes, "MB", BENCH_AT_MOST, 200);
    for (int i = 0; i < FLEET; i++) {
        log_path(path, folders, i);
        rtk_file_remove(path);
    }
    for (int part = 0; part < FLEET_PARTS; part++) {
        rmdir(folders[part]);
    }
}

int main(int count, char **words)
{
    char retick[PATH_MAX];
    snprintf(retick, sizeof retick, "%s/retick", count > 1 ? words[1] : "build");
    rtk_interrupt_install();
    bench_heading("Comparing logs");
    measure_diff(retick);
    measure_triage(retick);
    return 0;
}
