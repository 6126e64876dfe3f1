/* Rain from wind and relief, and what each cell grows into under that rain and its temperature. */
#include "sim/settlers/proving.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"

enum { MOST_SQUARES_A_SIDE = 400, BLURS = 6 };

/* Weather is worked out on squares of `side` cells. */
typedef struct weather {
    proving *state;
    uint32_t side;
    uint32_t width;
    uint32_t height;
    int32_t *rain; /* in no unit, until `scale` is applied */
    int32_t *scratch;
    int64_t scale; /* Q16.16 */
} weather;

static uint32_t cell_of_square(const weather *sky, uint32_t square)
{
    const world_land *land = &sky->state->world.land;
    const uint32_t x = square % sky->width * sky->side + sky->side / 2;
    const uint32_t y = square / sky->width * sky->side + sky->side / 2;
    return (y < land->height ? y : land->height - 1) * land->width +
           (x < land->width ? x : land->width - 1);
}

/* Follows the air along one line of squares. It fills up over the sea, and gives up its water over
 * the land, most of all where the ground lifts it. */
static void blow_along(weather *sky, uint32_t first, int32_t step, uint32_t length,
                       uint32_t step_metres)
{
    enum {
        REFILL_METRES = 150000,
        DRYING_METRES = 900000,
        SETTLING_METRES = 12000,
        LIFT_A_DOUBLING_CM = 35000,
        HEIGHT_A_DOUBLING_CM = 70000,
        CLIMB_TO_DRY_CM = 330000
    };
    const world_land *land = &sky->state->world.land;
    int64_t humidity = SIM_ONE;
    int64_t air_height = land->altitude[cell_of_square(sky, first)];
    for (uint32_t index = 0, square = first; index < length; index++, square += (uint32_t)step) {
        const int64_t ground = land->altitude[cell_of_square(sky, square)];
        const int64_t lift = ground - air_height;
        const int64_t climb = lift * step_metres / (step_metres + SETTLING_METRES);
        air_height += climb;
        const int64_t wringing =
            SIM_ONE + lift * SIM_ONE / LIFT_A_DOUBLING_CM + ground * SIM_ONE / HEIGHT_A_DOUBLING_CM;
        sky->rain[square] =
            (int32_t)(humidity * sim_clamp(wringing, SIM_ONE * 4 / 5, 4 * SIM_ONE) / SIM_ONE);
        if (ground == 0) {
            humidity += (SIM_ONE - humidity) * step_metres / (step_metres + REFILL_METRES);
        } else {
            humidity -= humidity * step_metres / (step_metres + DRYING_METRES);
            humidity -= climb > 0 ? humidity * climb / (climb + CLIMB_TO_DRY_CM) : 0;
            humidity = humidity < SIM_ONE / 5 ? SIM_ONE / 5 : humidity;
        }
    }
}

static void blow(weather *sky, uint32_t wind)
{
    const world_land *land = &sky->state->world.land;
    const bool across = wind == WIND_WEST || wind == WIND_EAST;
    const bool backwards = wind == WIND_EAST || wind == WIND_SOUTH;
    const uint32_t length = across ? sky->width : sky->height;
    const uint32_t step = across ? 1 : sky->width;
    const uint32_t metres =
        sky->side * ((across ? land->cell_width_mm : land->cell_height_mm) / 1000);
    for (uint32_t line = 0; line < (across ? sky->height : sky->width); line++) {
        const uint32_t start = across ? line * sky->width : line;
        blow_along(sky, backwards ? start + (length - 1) * step : start,
                   backwards ? -(int32_t)step : (int32_t)step, length, metres);
    }
}

static int32_t rain_of_square(const weather *sky, int64_t x, int64_t y)
{
    return sky->rain[(uint32_t)sim_clamp(y, 0, (int32_t)sky->height - 1) * sky->width +
                     (uint32_t)sim_clamp(x, 0, (int32_t)sky->width - 1)];
}

static void blur(weather *sky)
{
    for (uint32_t square = 0; square < sky->width * sky->height; square++) {
        int32_t sum = 0;
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
            sum += rain_of_square(sky, (int64_t)(square % sky->width) + land_step_x[direction],
                                  (int64_t)(square / sky->width) + land_step_y[direction]);
        }
        sky->scratch[square] = (sum + sky->rain[square]) / (LAND_DIRECTIONS + 1);
    }
    int32_t *blurred = sky->scratch;
    sky->scratch = sky->rain;
    sky->rain = blurred;
}

static void scale_to_mean(weather *sky, uint32_t mean_mm)
{
    int64_t sum = 1;
    int64_t count = 0;
    for (uint32_t square = 0; square < sky->width * sky->height; square++) {
        if (sky->state->world.land.altitude[cell_of_square(sky, square)] > 0) {
            sum += sky->rain[square];
            count++;
        }
    }
    sky->scale = count == 0 ? mean_mm : mean_mm * count * SIM_ONE / sum;
}

static uint8_t in_rain_units(int64_t millimetres)
{
    return (uint8_t)sim_clamp((millimetres + RAIN_UNIT_MM / 2) / RAIN_UNIT_MM, 0, UINT8_MAX);
}

static void rain_on_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const weather *sky = context;
    const world_land *land = &sky->state->world.land;
    (void)worker;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        const int64_t down = (2 * (int64_t)y + 1) * SIM_HALF / sky->side - SIM_HALF;
        const int64_t row = down >> SIM_FRACTION_BITS;
        for (uint32_t x = 0; x < land->width; x++) {
            if (land->biome[y * land->width + x] == BIOME_SEA) {
                continue;
            }
            const int64_t across = (2 * (int64_t)x + 1) * SIM_HALF / sky->side - SIM_HALF;
            const int64_t column = across >> SIM_FRACTION_BITS;
            const int32_t fraction = (int32_t)(across & (SIM_ONE - 1));
            const int32_t top = sim_lerp(rain_of_square(sky, column, row),
                                         rain_of_square(sky, column + 1, row), fraction);
            const int32_t bottom = sim_lerp(rain_of_square(sky, column, row + 1),
                                            rain_of_square(sky, column + 1, row + 1), fraction);
            const int32_t rain = sim_lerp(top, bottom, (int32_t)(down & (SIM_ONE - 1)));
            sky->state->rain[y * land->width + x] = in_rain_units(rain * sky->scale / SIM_ONE);
        }
    }
}

bool climate_make_rain(proving *state, const uint16_t *rain_map)
{
    const world_land *land = &state->world.land;
    if (rain_map != NULL) {
        for (size_t cell = 0; cell < land_cells(land); cell++) {
            state->rain[cell] = in_rain_units(rain_map[cell]);
        }
        return true;
    }
    weather sky = {.state = state};
    sky.side = 1 + (land->width > land->height ? land->width : land->height) / MOST_SQUARES_A_SIDE;
    sky.width = (land->width + sky.side - 1) / sky.side;
    sky.height = (land->height + sky.side - 1) / sky.side;
    sky.rain = calloc((size_t)sky.width * sky.height, sizeof *sky.rain);
    sky.scratch = calloc((size_t)sky.width * sky.height, sizeof *sky.scratch);
    const bool allocated = sky.rain != NULL && sky.scratch != NULL;
    if (allocated) {
        blow(&sky, state->settings.climate.wind);
        for (uint32_t pass = 0; pass < BLURS; pass++) {
            blur(&sky);
        }
        scale_to_mean(&sky, state->settings.climate.rain_mm);
        sim_pool_run(state->pool, land->height, PROVING_ROWS_A_JOB, rain_on_rows, &sky);
    }
    free(sky.rain);
    free(sky.scratch);
    return allocated;
}

int32_t proving_wildness(const proving *state, uint32_t seed, uint32_t x, uint32_t y)
{
    enum { SPACINGS_A_REGION = 9, OCTAVES = 2 };
    const world_land *land = &state->world.land;
    const int64_t region_mm = (int64_t)state->spacing_metres * SPACINGS_A_REGION * 1000;
    return noise_fractal(seed, (int64_t)x * land->cell_width_mm * NOISE_ONE / region_mm,
                         (int64_t)y * land->cell_height_mm * NOISE_ONE / region_mm, OCTAVES);
}

/* In tenths of a degree, as all temperatures here are. */
static int32_t temperature_at(const proving *state, uint32_t cell)
{
    enum { CM_A_TENTH_COLDER = 1500 };
    const world_land *land = &state->world.land;
    const world_climate *climate = &state->settings.climate;
    const int32_t at_sea =
        sim_lerp(climate->north_temperature, climate->south_temperature,
                 (int32_t)(cell / land->width * (uint32_t)SIM_ONE / land->height));
    return at_sea - land->altitude[cell] / CM_A_TENTH_COLDER;
}

/* The rain as a percentage of what the warmth could evaporate. */
static int32_t wetness_at(const proving *state, uint32_t cell, int32_t temperature)
{
    enum { EVAPORATION_MM = 300 };
    return state->rain[cell] * RAIN_UNIT_MM * 100 /
           (EVAPORATION_MM + sim_max(temperature, 0) * 9 / 2);
}

/* Cold shortens the growing season, and rain that does not dry leaches the soil and spoils the
 * harvest. */
uint32_t climate_yield_percent(const proving *state, uint32_t cell)
{
    enum { NO_HARVEST = 72, FULL_HARVEST = 108, LEACHING = 70, LEAST_PERCENT = 6 };
    const int32_t weight = (int32_t)state->settings.parameters[PROVE_CLIMATE];
    if (weight == 0) {
        return 100;
    }
    const int32_t temperature = temperature_at(state, cell);
    const int32_t season =
        sim_clamp((temperature - NO_HARVEST) * 100 / (FULL_HARVEST - NO_HARVEST), 0, 100);
    const int32_t wetness = sim_max(wetness_at(state, cell, temperature), LEACHING);
    const int32_t percent = sim_max(season * LEACHING / wetness, LEAST_PERCENT);
    return (uint32_t)(100 - (100 - percent) * weight / 100);
}

/* How much colder a tree finds the cell than it is: high, wet ground is swept by wind, and turns to
 * peat. */
static int32_t exposure_at(const proving *state, uint32_t cell, int32_t wetness)
{
    enum { CM_A_TENTH = 1600, DAMP = 120, WETNESS_A_TENTH = 5 };
    const int32_t chill = state->world.land.altitude[cell] / CM_A_TENTH +
                          sim_max(wetness - DAMP, 0) / WETNESS_A_TENTH;
    return chill * sim_min(wetness, DAMP) / DAMP *
           (int32_t)state->settings.parameters[PROVE_EXPOSURE] / 100;
}

/* The slope is in thousandths. */
static land_biome climax_of(int32_t temperature, int32_t wetness, int32_t exposure, uint32_t slope)
{
    enum {
        SNOW_LINE = 5,
        ROCK_LINE = 22,
        TREE_LINE = 58,
        SCRUB_LINE = 65,
        BOG_LINE = 85,
        WARM = 125,
        ARID = 42,
        DRY = 66,
        FRESH = 80,
        WET = 215,
        SODDEN = 270,
        CLIFF = 650
    };
    if (temperature < SNOW_LINE) {
        return BIOME_SNOW;
    }
    if (temperature < ROCK_LINE || slope > CLIFF) {
        return BIOME_ROCK;
    }
    if (wetness < ARID) {
        return BIOME_DESERT;
    }
    if (wetness < DRY) {
        return temperature > WARM ? BIOME_SAVANNAH : BIOME_MEADOW;
    }
    if (temperature - exposure < TREE_LINE) {
        return wetness + 3 * exposure > WET ? BIOME_MOOR : BIOME_HEATH;
    }
    if (temperature < BOG_LINE && wetness > SODDEN) {
        return BIOME_HEATH;
    }
    return temperature - exposure < SCRUB_LINE || wetness < FRESH ? BIOME_SCRUB : BIOME_FOREST;
}

static void set_climax_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    enum { RIVERSIDE_WETNESS = 30, OCTAVES = 3 };
    static const uint8_t first_soil[BIOME_COUNT] = {
        [BIOME_MARSH] = 70, [BIOME_MEADOW] = 110, [BIOME_HEATH] = 50,    [BIOME_MOOR] = 35,
        [BIOME_SCRUB] = 90, [BIOME_FOREST] = 140, [BIOME_SAVANNAH] = 70, [BIOME_DESERT] = 8};
    proving *state = context;
    world_land *land = &state->world.land;
    const uint32_t seed = noise_seed(state->settings.seed, "climax");
    const uint32_t wild_seed = noise_seed(state->settings.seed, "wilds");
    const int64_t patch_mm = (int64_t)state->spacing_metres * 1500;
    (void)worker;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        for (uint32_t x = 0; x < land->width; x++) {
            const uint32_t cell = y * land->width + x;
            if (biome_is_water(land->biome[cell])) {
                state->climax[cell] = land->biome[cell];
                continue;
            }
            const int32_t luck =
                noise_fractal(seed, (int64_t)x * land->cell_width_mm * NOISE_ONE / patch_mm,
                              (int64_t)y * land->cell_height_mm * NOISE_ONE / patch_mm, OCTAVES);
            const int32_t temperature = temperature_at(state, cell) + luck * 5 / NOISE_ONE;
            int32_t wetness = wetness_at(state, cell, temperature);
            wetness += wetness * luck / (6 * NOISE_ONE);
            wetness += land_is_river(land, cell) ? RIVERSIDE_WETNESS : 0;
            land_biome climax = climax_of(temperature, wetness, exposure_at(state, cell, wetness),
                                          land_slope(land, cell));
            if (land->biome[cell] == BIOME_MARSH && climax >= BIOME_MEADOW &&
                climax <= BIOME_FOREST) {
                climax = BIOME_MARSH;
            }
            state->climax[cell] = (uint8_t)climax;
            const int32_t richness =
                NOISE_ONE + luck / 4 - proving_wildness(state, wild_seed, x, y) / 2;
            state->soil[cell] =
                (uint8_t)sim_clamp(first_soil[climax] * richness / NOISE_ONE, 0, UINT8_MAX);
            const bool bare = climax == BIOME_MARSH || climax == BIOME_ROCK || climax == BIOME_SNOW;
            land->biome[cell] = (uint8_t)(bare ? climax : BIOME_MEADOW);
        }
    }
}

void climate_set_climax(proving *state)
{
    sim_pool_run(state->pool, state->world.land.height, PROVING_ROWS_A_JOB, set_climax_rows, state);
}
