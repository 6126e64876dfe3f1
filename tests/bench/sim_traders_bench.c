/* Bakes a world the size of the British Isles at 1 km, and trades in it for a year.
 * MAP=FILE takes that height map, with cells of 1 km, instead of the fractal. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/core/match.h"
#include "sim/settlers/prove.h"
#include "sim/traders/baked_file.h"
#include "sim/traders/baking.h"
#include "sim/traders/scenario.h"
#include "sim/traders/tables.h"
#include "sim/world/maps/interpret.h"
#include "tests/bench/measure.h"

enum { SIDE = 1105, PEOPLE = 520000, SEED = 1, DAYS = 365, YEAR_SECONDS = 5, PATH_SIZE = 4096 };

static const double megabyte = 1e6;

static bool prove_map(world *proved, const char *map, sim_pool *pool, sim_error *error)
{
    map_grid grid;
    world_relief relief = {0};
    map_findings findings = {0};
    if (!grid_read(&grid, map, error) ||
        !map_to_relief(&grid, &(map_reading){0}, &relief, &findings, error)) {
        return false;
    }
    grid_free(&grid);
    prove_settings settings = {.seed = SEED,
                               .generations = PROVE_GENERATIONS,
                               .settlers = PEOPLE,
                               .climate = prove_climate_of(&relief)};
    return sim_parameters_choose(prove_parameters, NULL, settings.parameters, error) &&
           world_prove(proved, &relief, &settings, pool, NULL, error);
}

static void bake(const char *map, const char *path)
{
    sim_error error = {"the world could not be written"};
    sim_pool *pool = sim_pool_open(0);
    world proved;
    const bool is_map = map != NULL && map[0] != '\0';
    if (!(is_map ? prove_map(&proved, map, pool, &error)
                 : world_prove_fractal(&proved, SEED, SIDE, PEOPLE, NULL, pool, &error))) {
        bench_fail(error.message);
    }
    sim_pool_close(pool);

    sim_writer body = {0};
    sim_writer file = {0};
    const double start = bench_wall_seconds();
    if (!baked_body_from_proved(&body, &proved, &error) ||
        !baked_pack(body.bytes, body.size, &file, &error)) {
        bench_fail(error.message);
    }
    bench_figure(is_map ? "bake the map's world" : "bake a fractal world",
                 bench_wall_seconds() - start, "s", BENCH_NO_TARGET, 0);
    bench_figure("its file", (double)file.size / megabyte, "MB", BENCH_NO_TARGET, 0);
    FILE *stream = fopen(path, "wb");
    if (stream == NULL || fwrite(file.bytes, 1, file.size, stream) != file.size ||
        fclose(stream) != 0) {
        bench_fail(error.message);
    }
    sim_writer_free(&body);
    sim_writer_free(&file);
    world_free(&proved);
}

/* The time includes loading the world. Returns a hash of the final state. */
static uint64_t trade_for_a_year(const char *work, const char *world_path, uint32_t threads,
                                 const char *log_path)
{
    static const sim_scenario *const scenarios[] = {&traders_scenario, NULL};
    const sim_match_desc desc = {.scenarios = scenarios,
                                 .scenario = traders_scenario.name,
                                 .seed = SEED,
                                 .frames = DAYS,
                                 .threads = threads,
                                 .world_path = world_path,
                                 .record_path = log_path};
    sim_match match;
    sim_error error;
    const double start = bench_wall_seconds();
    if (!sim_match_open(&match, &desc, &error)) {
        bench_fail(error.message);
    }
    while (sim_match_step_bot(&match)) {
    }
    bench_figure(work, bench_wall_seconds() - start, "s",
                 log_path == NULL ? BENCH_AT_MOST : BENCH_NO_TARGET, YEAR_SECONDS);

    const traders_game *game = match.state;
    if (log_path != NULL) {
        bench_figure("people at the start", game->baked.person_count, "", BENCH_NO_TARGET, 0);
        bench_figure("merchants", game->merchant_count, "", BENCH_NO_TARGET, 0);
        bench_figure("cargoes delivered", game->chronicle.deliveries, "", BENCH_NO_TARGET, 0);
    }
    sim_writer state = {0};
    sim_match_save(&match, &state);
    const uint64_t hash = baked_hash(state.bytes, state.size);
    sim_writer_free(&state);
    if (!traders_audit(game, &error) || !sim_match_close(&match, &error)) {
        bench_fail(error.message);
    }
    return hash;
}

int main(int argc, char **argv)
{
    const char *build = argc > 1 ? argv[1] : "build";
    char path[PATH_SIZE];
    char log_path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/traders-bench.world", build);
    snprintf(log_path, sizeof log_path, "%s/traders-bench.rtk", build);

    bench_heading("Traders");
    bake(getenv("MAP"), path);
    const uint64_t alone = trade_for_a_year("a year of trading, one thread", path, 1, NULL);
    const uint64_t shared = trade_for_a_year("a year of trading, two threads", path, 2, NULL);
    const uint64_t recorded = trade_for_a_year("the same, with daily checksums", path, 2, log_path);
    remove(path);
    remove(log_path);
    if (alone != shared || alone != recorded) {
        bench_fail("the three years ended in different states");
    }
    return 0;
}
