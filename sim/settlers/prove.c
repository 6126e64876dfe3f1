/* Runs a proving from its start to its end. */
#include "sim/settlers/prove.h"

#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/names.h"
#include "sim/settlers/tables.h"

const sim_parameter prove_parameters[PROVE_PARAMETERS + 1] = {PROVE_PARAMETER_LIST};

world_climate prove_climate_of(const world_relief *relief)
{
    enum {
        RAIN_MM = 1050,
        TEMPERATE = 100,
        METRES_A_TENTH_COLDER = 32000,
        POLAR = -170,
        TROPICAL = 440,
        MOST_SPREAD = 120
    };
    const int64_t metres = (int64_t)relief->height * relief->cell_height_mm / 1000;
    int32_t middle = TEMPERATE;
    int32_t spread = sim_clamp(metres / METRES_A_TENTH_COLDER / 2, 0, MOST_SPREAD);
    if (relief->place.step_y != 0) {
        const int64_t latitude = relief->place.north - relief->place.step_y * relief->height / 2;
        middle =
            POLAR + sim_mul(TROPICAL, sim_cos((fix16_t)(latitude / 1000 * SIM_ONE / 360000000)));
        spread = latitude < 0 ? -spread : spread;
    }
    return (world_climate){WIND_WEST, RAIN_MM, middle - spread, middle + spread};
}

static void capture(retick_recorder *recorder, void *user)
{
    const settlers_game *run = ((const prove_log *)user)->game;
    if (run != NULL) {
        proving_capture(&run->state, &run->tables, recorder);
    }
}

void prove_log_open(prove_log *log)
{
    const retick_desc desc = {.size = sizeof desc,
                              .program = "retick-world",
                              .build = RETICK_VERSION,
                              .user = log,
                              .capture = capture};
    log->game = NULL;
    log->recorder = retick_open(&desc);
}

static bool live_generations(settlers_game *run, sim_error *error)
{
    proving *state = &run->state;
    prove_log unrecorded = {0};
    prove_log *log = state->progress.log != NULL ? state->progress.log : &unrecorded;
    log->game = run;
    state->recorder = log->recorder;
    proving_define_tables(&run->tables, state->recorder);
    bool done = true;
    do {
        retick_begin(state->recorder, state->world.generations);
        done = proving_step(state, NULL, 0, error);
        retick_end(state->recorder);
    } while (done && state->world.generations < state->settings.generations);
    log->game = NULL;
    return done;
}

bool world_prove(world *out, world_relief *relief, const prove_settings *settings, sim_pool *pool,
                 const prove_progress *progress, sim_error *error)
{
    settlers_game run = {.state = {.pool = pool}};
    if (progress != NULL) {
        run.state.progress = *progress;
    }
    const bool done =
        proving_open(&run.state, relief, settings, error) && live_generations(&run, error) &&
        (world_name_places(&run.state.world) || sim_fail(error, "out of memory for names"));
    memset(out, 0, sizeof *out);
    if (done) {
        *out = run.state.world;
        memset(&run.state.world, 0, sizeof run.state.world);
    }
    proving_close(&run.state);
    return done;
}

bool world_prove_fractal(world *out, uint64_t seed, uint32_t side, uint32_t settlers,
                         const uint32_t *parameters, sim_pool *pool, sim_error *error)
{
    enum { KILOMETRE_MM = 1000000 };
    prove_settings settings = {.seed = seed,
                               .generations = PROVE_GENERATIONS,
                               .settlers = settlers,
                               .climate = WORLD_FRACTAL_CLIMATE};
    for (size_t i = 0; i < PROVE_PARAMETERS; i++) {
        settings.parameters[i] = parameters != NULL ? parameters[i] : prove_parameters[i].usual;
    }
    world_relief relief;
    memset(out, 0, sizeof *out);
    return relief_fractal(&relief, side, side, KILOMETRE_MM, seed, pool, error) &&
           world_prove(out, &relief, &settings, pool, NULL, error);
}
