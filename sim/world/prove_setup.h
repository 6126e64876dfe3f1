/* What decides a proving, and how its log records that. A log never holds a path: it names the maps
 * by a hash, and a replay is given them again. */
#ifndef SIM_WORLD_PROVE_SETUP_H
#define SIM_WORLD_PROVE_SETUP_H

#include "sim/settlers/prove.h"
#include "sim/world/maps/interpret.h"

typedef struct prove_setup {
    bool has_map;
    bool has_rainfall;
    map_reading reading;
    uint32_t size[2]; /* of a fractal, or of a RAW map */
    bool has_size;
    uint32_t resample_mm;
    uint32_t rainfall_scale_um;
    prove_settings settings;
    bool is_logged; /* false in the replay of a log that has no set-up */
} prove_setup;

/* Before the maps are read: records the set-up, or in a replay takes the log's. */
bool prove_setup_exchange(prove_setup *setup, retick_recorder *recorder, sim_error *error);

/* After: records the relief's hash and its climate. A replay checks the one and takes the other. */
bool prove_setup_exchange_land(prove_setup *setup, const world_relief *relief,
                               retick_recorder *recorder, sim_error *error);

#endif
