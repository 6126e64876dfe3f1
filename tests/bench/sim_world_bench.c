/* Proving: drainage against a binary heap, the whole command's time and memory, and how the time
 * grows with the cells.
 *
 * MAP=PATH names a height map with cells of a kilometre; without it a fractal of the British Isles'
 * size is used. HECTARES=1 adds the run at 100 m, which takes minutes and gigabytes. */
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/settlers/drainage.h"
#include "sim/settlers/heap.h"
#include "sim/world/files.h"
#include "sim/world/maps/interpret.h"
#include "tests/bench/measure.h"

enum { WIDTH = 1080, HEIGHT = 1130, KILOMETRE_MM = 1000000, ROUNDS = 7, UNSEEN = 0xff };

static void *must(void *allocated)
{
    if (allocated == NULL) {
        bench_fail("out of memory");
    }
    return allocated;
}

static world_relief load_relief(const char *map)
{
    world_relief relief;
    map_grid grid = {0};
    map_findings findings;
    sim_error error;
    const bool loaded = map == NULL
                            ? relief_fractal(&relief, WIDTH, HEIGHT, KILOMETRE_MM, 1, NULL, &error)
                            : grid_read(&grid, map, &error) &&
                                  map_to_relief(&grid, &(map_reading){.cell_mm = KILOMETRE_MM},
                                                &relief, &findings, &error);
    if (!loaded) {
        bench_fail(error.message);
    }
    grid_free(&grid);
    return relief;
}

static bool is_shore(const world_land *land, uint32_t x, uint32_t y)
{
    if (x == 0 || y == 0 || x + 1 == land->width || y + 1 == land->height) {
        return true;
    }
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        if (land->altitude[land_neighbour(land, y * land->width + x, direction)] == 0) {
            return true;
        }
    }
    return false;
}

/* The textbook priority-flood. Like ours it starts from the shore and never queues the sea. */
static void flood_with_heap(world_land *land)
{
    cost_heap heap = {0};
    for (uint32_t y = 0; y < land->height; y++) {
        for (uint32_t x = 0; x < land->width; x++) {
            const uint32_t cell = y * land->width + x;
            const bool starts = land->altitude[cell] > 0 && is_shore(land, x, y);
            land->flow[cell] = land->altitude[cell] == 0 || starts ? LAND_OUTLET : UNSEEN;
            if (starts) {
                cost_heap_push(&heap, (uint32_t)land->altitude[cell], cell);
            }
        }
    }
    uint32_t level = 0;
    uint32_t cell = 0;
    while (land->width > 0 && cost_heap_pop(&heap, &level, &cell)) {
        const int64_t x = cell % land->width;
        const int64_t y = cell / land->width;
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
            const uint32_t near = land_neighbour(land, cell, direction);
            if (land_contains(land, x + land_step_x[direction], y + land_step_y[direction]) &&
                land->flow[near] == UNSEEN) {
                land->flow[near] = (uint8_t)land_opposite(direction);
                land->altitude[near] =
                    land->altitude[near] < (int32_t)level ? (int32_t)level : land->altitude[near];
                cost_heap_push(&heap, (uint32_t)land->altitude[near], near);
            }
        }
    }
    cost_heap_free(&heap);
}

static void measure_drainage(const char *map)
{
    world_relief relief = load_relief(map);
    world_land land = {.width = relief.width, .height = relief.height};
    const size_t size = land_cells(&land) * sizeof *land.altitude;
    int32_t *expected = must(malloc(size));
    double ours[ROUNDS];
    double baseline[ROUNDS];
    must(land_allocate(&land) ? &land : NULL);
    for (size_t round = 0; round < ROUNDS; round++) {
        memcpy(land.altitude, relief.altitude, size);
        double start = bench_thread_seconds();
        flood_with_heap(&land);
        baseline[round] = (bench_thread_seconds() - start) * 1e3;
        memcpy(expected, land.altitude, size);

        drainage_order order;
        memcpy(land.altitude, relief.altitude, size);
        start = bench_thread_seconds();
        must(drainage_flood(&land, &order) ? &order : NULL);
        ours[round] = (bench_thread_seconds() - start) * 1e3;
        free(order.cells);
        if (memcmp(expected, land.altitude, size) != 0) {
            bench_fail("the two floods fill to different heights");
        }
    }
    bench_ratio("drainage, against a binary heap", bench_percentile(ours, ROUNDS, 0.5),
                bench_percentile(baseline, ROUNDS, 0.5), "ms", BENCH_AT_LEAST, 2);
    free(expected);
    land_free(&land);
    relief_free(&relief);
}

typedef struct run_cost {
    double seconds;
    double megabytes;
    double settlers;
} run_cost;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* Runs the real command on two threads, outputs and all. */
static run_cost prove(const char *build, const char *map, const char *metres)
{
    enum { MOST_WORDS = 12 };
    char program[FILE_PATH_SIZE];
    char folder[FILE_PATH_SIZE];
    char summary[SIM_MESSAGE_SIZE] = "";
    int ends[2];
    if (!file_join(program, build, "retick-world", NULL) ||
        !file_join(folder, build, "world-XXXXXX", NULL) || mkdtemp(folder) == NULL ||
        pipe(ends) != 0) {
        bench_fail("cannot make a folder for the world");
    }
    const char *words[MOST_WORDS] = {program,  "prove", "--cell=1000", "--threads=2",
                                     "--json", "-o",    folder};
    size_t count = 0;
    while (words[count] != NULL) {
        count++;
    }
    words[count++] = map != NULL ? map : "--size=1080x1130";
    if (map == NULL) {
        /* The fractal has more land than the British Isles, but is given as many people. */
        words[count++] = "--settlers=1000000";
    }
    if (metres != NULL) {
        words[count++] = "--resample";
        words[count] = metres;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int status = -1;
    struct rusage usage = {0};
    const double start = bench_wall_seconds();
    if (posix_spawn(&child, program, &actions, NULL, (char *const *)words, environ) == 0) {
        wait4(child, &status, 0, &usage);
    }
    const double seconds = bench_wall_seconds() - start;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    const char *settlers =
        read(ends[0], summary, sizeof summary - 1) > 0 ? strstr(summary, "\"settlers\":") : NULL;
    close(ends[0]);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (status != 0 || settlers == NULL) {
        bench_fail("retick-world prove failed");
    }
    return (run_cost){seconds, (double)usage.ru_maxrss / 1024,
                      strtod(strchr(settlers, ':') + 1, NULL)};
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

int main(int argc, char **argv)
{
    const char *build = argc > 1 ? argv[1] : "build";
    const char *map = variable("MAP");
    bench_heading(map != NULL ? "Proving MAP" : "Proving a fractal of 1080 x 1130 cells");
    const run_cost kilometres = prove(build, map, NULL);
    bench_figure("at 1 km: settlers", kilometres.settlers, "", BENCH_AT_LEAST, 500000);
    bench_figure("at 1 km: time", kilometres.seconds, "s", BENCH_AT_MOST, 20);
    bench_figure("at 1 km: peak memory", kilometres.megabytes, "MB", BENCH_AT_MOST, 1024);
    const run_cost tenfold = prove(build, map, "316.228");
    bench_ratio("ten times the cells: time", tenfold.seconds, kilometres.seconds, "s",
                BENCH_AT_MOST, 13);
    bench_ratio("ten times the cells: memory", tenfold.megabytes, kilometres.megabytes, "MB",
                BENCH_AT_MOST, 13);
    if (variable("HECTARES") != NULL) {
        const run_cost hectares = prove(build, map, "100");
        bench_figure("at 100 m: time", hectares.seconds, "s", BENCH_AT_MOST, 900);
        bench_figure("at 100 m: peak memory", hectares.megabytes, "MB", BENCH_AT_MOST, 8192);
        bench_ratio("ten times the cells again: time", hectares.seconds, tenfold.seconds, "s",
                    BENCH_AT_MOST, 13);
    }
    measure_drainage(map);
    return 0;
}
