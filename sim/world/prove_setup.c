/* The input tables `setup`, `parameters` and `land`. What comes from a log is held to the limits of
 * the flags. */
#include "sim/world/prove_setup.h"

#include <inttypes.h>
#include <string.h>

#include "sim/core/random.h"

enum { MOST_RAIN_MM = 4000, MOST_TEMPERATURE = 1000 /* tenths of a degree */ };

typedef struct land_label {
    uint64_t hash;
    world_climate climate;
} land_label;

#define NAMED(member, name, type) RETICK_FIELD_NAMED(prove_setup, member, name, type, 0)

static const retick_field setup_fields[] = {
    NAMED(settings.seed, "seed", RETICK_U64),
    NAMED(settings.generations, "generations", RETICK_U32),
    NAMED(settings.settlers, "settlers", RETICK_U32),
    NAMED(settings.cultures, "cultures", RETICK_U32),
    NAMED(has_map, "map", RETICK_BOOL),
    NAMED(has_rainfall, "rainfall", RETICK_BOOL),
    NAMED(has_size, "has_size", RETICK_BOOL),
    NAMED(size[0], "width", RETICK_U32),
    NAMED(size[1], "height", RETICK_U32),
    NAMED(reading.cell_mm, "cell_mm", RETICK_U32),
    NAMED(reading.invert, "invert", RETICK_BOOL),
    NAMED(reading.has_sea_level, "has_sea_level", RETICK_BOOL),
    NAMED(reading.sea_level, "sea_level", RETICK_I32),
    NAMED(reading.scale_um, "vertical_scale_um", RETICK_U32),
    NAMED(resample_mm, "resample_mm", RETICK_U32),
    NAMED(rainfall_scale_um, "rainfall_scale_um", RETICK_U32),
};

static const retick_field label_fields[] = {
    RETICK_FIELD(land_label, hash, RETICK_U64, 0),
    RETICK_FIELD(land_label, climate.wind, RETICK_U32, 0),
    RETICK_FIELD(land_label, climate.rain_mm, RETICK_U32, 0),
    RETICK_FIELD(land_label, climate.north_temperature, RETICK_I32, 0),
    RETICK_FIELD(land_label, climate.south_temperature, RETICK_I32, 0),
};

static bool within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

/* Zero means default in all of these but the generations. */
static bool is_within_limits(const prove_setup *setup)
{
    const prove_settings *settings = &setup->settings;
    const uint32_t cells[] = {setup->reading.cell_mm, setup->resample_mm};
    bool sound = within(settings->generations, 1, PROVE_MAX_GENERATIONS) &&
                 (settings->settlers == 0 ||
                  within(settings->settlers, PROVE_MIN_SETTLERS, PROVE_MAX_SETTLERS)) &&
                 settings->cultures <= PROVE_MAX_CULTURES &&
                 within(setup->reading.sea_level, -(int64_t)GRID_LARGEST * GRID_ONE,
                        (int64_t)GRID_LARGEST * GRID_ONE);
    for (size_t i = 0; i < RETICK_COUNT(cells); i++) {
        sound = sound && (cells[i] == 0 || within(cells[i], LAND_MIN_CELL_MM, LAND_MAX_CELL_MM));
    }
    return sound;
}

static bool check_file(const char *what, bool given, bool logged, sim_error *error)
{
    if (given == logged) {
        return true;
    }
    return logged ? sim_fail(error, "the log was recorded with %s; give the same one", what)
                  : sim_fail(error, "the log was recorded without %s; leave it out", what);
}

bool prove_setup_exchange(prove_setup *setup, retick_recorder *recorder, sim_error *error)
{
    const prove_setup asked = *setup;
    const retick_table table =
        retick_define(recorder, "setup", RETICK_INPUT, setup_fields, RETICK_COUNT(setup_fields));
    setup->is_logged = retick_input(recorder, table, setup, 1, 1, sizeof *setup) == 1;
    if (!setup->is_logged) {
        memset(setup->settings.parameters, 0, sizeof setup->settings.parameters);
        return true;
    }
    if (!is_within_limits(setup)) {
        return sim_fail(error, "the log's set-up is refused: it is past the limits of prove");
    }
    return check_file("a map", asked.has_map, setup->has_map, error) &&
           check_file("a --rainfall map", asked.has_rainfall, setup->has_rainfall, error) &&
           (sim_parameters_exchange(prove_parameters, recorder, setup->settings.parameters,
                                    error) ||
            sim_fail(error, "the log's set-up is refused: %s", error->message));
}

static uint64_t hash_of(const world_relief *relief)
{
    uint64_t hash = sim_hash(relief->width, relief->cell_width_mm, relief->cell_height_mm);
    for (size_t cell = 0; cell < (size_t)relief->width * relief->height; cell++) {
        const uint64_t rain = relief->rain != NULL ? relief->rain[cell] : 0;
        hash = sim_mix(hash + SIM_GOLDEN_RATIO + (rain << 32 | (uint32_t)relief->altitude[cell]));
    }
    return hash;
}

/* A fractal has no hash to check: if it grows otherwise, that is a desync for the log to show. */
bool prove_setup_exchange_land(prove_setup *setup, const world_relief *relief,
                               retick_recorder *recorder, sim_error *error)
{
    if (!setup->is_logged) {
        return true;
    }
    const uint64_t hash = setup->has_map || setup->has_rainfall ? hash_of(relief) : 0;
    land_label label = {hash, setup->settings.climate};
    const retick_table table =
        retick_define(recorder, "land", RETICK_INPUT, label_fields, RETICK_COUNT(label_fields));
    const world_climate *climate = &label.climate;
    if (retick_input(recorder, table, &label, 1, 1, sizeof label) != 1 ||
        climate->wind >= WIND_COUNT || climate->rain_mm > MOST_RAIN_MM ||
        !within(climate->north_temperature, -MOST_TEMPERATURE, MOST_TEMPERATURE) ||
        !within(climate->south_temperature, -MOST_TEMPERATURE, MOST_TEMPERATURE)) {
        return sim_fail(error, "the log's set-up is refused: it has no climate within the limits");
    }
    setup->settings.climate = *climate;
    return label.hash == hash ||
           sim_fail(error,
                    "wrong map: the log was recorded on land %016" PRIx64
                    ", but this is %016" PRIx64 "; give the files that it was recorded with",
                    label.hash, hash);
}
