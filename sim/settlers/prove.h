/* Proves a world in memory: drains the land, grows its vegetation and settles it. Integers only;
 * any number of threads gives the same bits. */
#ifndef SIM_SETTLERS_PROVE_H
#define SIM_SETTLERS_PROVE_H

#include "sim/settlers/parameters.h"
#include "sim/settlers/relief.h"

enum {
    PROVE_GENERATIONS = 24,
    PROVE_MAX_GENERATIONS = 500,
    PROVE_MIN_SETTLERS = 100,
    PROVE_MAX_SETTLERS = 4000000,
    PROVE_MAX_CULTURES = 12
};

/* Where the wind comes from. */
typedef enum world_wind { WIND_WEST, WIND_NORTH, WIND_EAST, WIND_SOUTH, WIND_COUNT } world_wind;

typedef struct world_climate {
    uint32_t wind;             /* world_wind */
    uint32_t rain_mm;          /* a year's mean over the land, if there is no rainfall map */
    int32_t north_temperature; /* a year's mean at sea level, in tenths of a degree Celsius */
    int32_t south_temperature;
} world_climate;

/* Cool and wet in the north and hot in the south, so that an invented island has every biome. */
#define WORLD_FRACTAL_CLIMATE ((world_climate){WIND_WEST, 880, 70, 190})

/* A real map's: temperate, or by its latitude where that is known. */
world_climate prove_climate_of(const world_relief *relief);

typedef struct prove_settings {
    uint64_t seed;
    uint32_t generations;
    uint32_t settlers; /* about how many the land feeds; zero to go by its area */
    uint32_t cultures; /* zero to go by the number of settlers */
    world_climate climate;
    uint32_t parameters[PROVE_PARAMETERS];
} prove_settings;

/* A recorder, by which retick can watch a proving, a frame a generation. Its owner records the
 * set-up, and closes it. It must stay where it is. */
typedef struct prove_log {
    retick_recorder *recorder;
    const struct settlers_game *game; /* while there is one */
} prove_log;

void prove_log_open(prove_log *log);

/* Hears of each stage as it starts; `done` of `total` counts generations. */
typedef struct prove_progress {
    void (*report)(void *user, const char *stage, uint32_t done, uint32_t total);
    void *user;
    prove_log *log; /* or null */
} prove_progress;

/* Consumes `relief`, also on failure. `pool` and `progress` may be null. Free `out` with
 * world_free. */
bool world_prove(world *out, world_relief *relief, const prove_settings *settings, sim_pool *pool,
                 const prove_progress *progress, sim_error *error);

/* A fractal island of `side` by `side` cells of a kilometre, with about `settlers` people. There is
 * a settlement to about 130 people, and a market town to about 1,000. `parameters` are those
 * of parameters.h, or null for the usual ones. */
bool world_prove_fractal(world *out, uint64_t seed, uint32_t side, uint32_t settlers,
                         const uint32_t *parameters, sim_pool *pool, sim_error *error);

#endif
