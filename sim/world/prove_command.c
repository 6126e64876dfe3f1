/* retick-world prove. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sim/core/fixed.h"
#include "sim/settlers/prove.h"
#include "sim/world/command.h"
#include "sim/world/folder.h"
#include "sim/world/prove_setup.h"

enum {
    OUTPUT,
    CELL,
    SEED,
    SIZE,
    SEA_LEVEL,
    VERTICAL_SCALE,
    INVERT,
    RESAMPLE,
    RAINFALL,
    RAINFALL_SCALE,
    MEAN_RAIN,
    WIND,
    TEMPERATURE,
    SETTLERS,
    CULTURES,
    GENERATIONS,
    SET,
    PICTURE,
    THREADS,
    FORCE,
    JSON
};

static const sim_flag options[] = {
    [OUTPUT] = {"--output", "DIR", "the folder to write"},
    [CELL] = {"--cell", "METRES", "the side of a cell; default: the map's own, or 1000"},
    [SEED] = {"--seed", "N", "default 1"},
    [SIZE] = {"--size", "WIDTHxHEIGHT",
              "cells of a RAW map that is not square; without a map, of the fractal, 320x240"},
    [SEA_LEVEL] = {"--sea-level", "VALUE", "the map's value at the shore; default 0"},
    [VERTICAL_SCALE] = {"--vertical-scale", "METRES",
                        "of height to a unit of the map; default 1, or 4 for 8 bits"},
    [INVERT] = {"--invert", NULL,
                "high values are low ground; the highest is then the default sea level"},
    [RESAMPLE] = {"--resample", "METRES",
                  "refine the map to cells of this size, with fractal detail"},
    [RAINFALL] = {"--rainfall", "MAP",
                  "a map of the same shape; default: rain follows wind and relief"},
    [RAINFALL_SCALE] = {"--rainfall-scale", "MM",
                        "of rain a year to a unit of that map; default 1, or 10 for 8 bits"},
    [MEAN_RAIN] = {"--mean-rain", "MM", "of rain a year over the land, without a rainfall map"},
    [WIND] = {"--wind", "FROM", "west (the default), north, east or south"},
    [TEMPERATURE] = {"--temperature", "CELSIUS",
                     "a year's mean at sea level in the middle of the map"},
    [SETTLERS] = {"--settlers", "N",
                  "about how many people the land feeds; default 3 a square kilometre"},
    [CULTURES] = {"--cultures", "N", "how many peoples land"},
    [GENERATIONS] = {"--generations", "N", "default 24"},
    [SET] = {"--set", "NAME=N,...", "change climate, exposure, commerce or harbours; or all=0"},
    [PICTURE] = {"--picture", "PIXELS", "the longer side of map.png"},
    [THREADS] = {"--threads", "N", "default: one a processor; the world is the same"},
    [FORCE] = {"--force", NULL, "move an edited world into DIR/backup-N instead of refusing"},
    [JSON] = {"--json", NULL, "print the summary as JSON"},
    {NULL, NULL, NULL}};

typedef struct prove_request {
    const char *map;
    const char *rainfall;
    prove_setup setup;
    uint32_t threads;
    double temperature; /* NaN if it was not given */
    folder_options folder;
    size_t voids_filled;
} prove_request;

/* An option's number in parts of `per_unit`. */
static bool parse_scaled(const sim_arguments *arguments, size_t option, double low, double high,
                         double per_unit, uint32_t *scaled, sim_error *error)
{
    double number = 0;
    const bool parsed = world_option_number(arguments, option, low, high, &number, error);
    *scaled = parsed ? (uint32_t)llround(number * per_unit) : 0;
    return parsed;
}

static bool parse_seed(const char *text, uint64_t *seed, sim_error *error)
{
    errno = 0;
    *seed = text != NULL ? strtoull(text, NULL, 10) : 1;
    if (text != NULL &&
        (errno != 0 || text[0] == '\0' || strspn(text, "0123456789") != strlen(text))) {
        return sim_fail(error, "--seed takes a whole number from 0 to %" PRIu64 ", not '%s'",
                        UINT64_MAX, text);
    }
    return true;
}

static bool check_combinations(const sim_arguments *arguments, sim_error *error)
{
    const char *const *given = arguments->values;
    if (given[OUTPUT] == NULL || given[OUTPUT][0] == '\0') {
        return sim_fail(error, "prove needs -o DIR, the folder to write");
    }
    for (size_t option = SEA_LEVEL; option <= INVERT && arguments->operand_count == 0; option++) {
        if (given[option] != NULL) {
            return sim_fail(error, "%s says how to read a map, but none was given",
                            options[option].name);
        }
    }
    if (given[RAINFALL] != NULL && (given[MEAN_RAIN] != NULL || given[WIND] != NULL)) {
        return sim_fail(error,
                        "--mean-rain and --wind make rain, so they cannot go with --rainfall");
    }
    return given[RAINFALL] != NULL || given[RAINFALL_SCALE] == NULL ||
           sim_fail(error, "--rainfall-scale needs --rainfall");
}

static bool parse_request(const sim_arguments *arguments, prove_request *request, sim_error *error)
{
    static const char *const winds[WIND_COUNT] = {"west", "north", "east", "south"};
    const double least_cell = LAND_MIN_CELL_MM / 1000.0;
    const double most_cell = LAND_MAX_CELL_MM / 1000.0;
    double sea_level = 0;
    *request = (prove_request){
        .map = arguments->operands[0],
        .rainfall = arguments->values[RAINFALL],
        .setup = {.has_map = arguments->operands[0] != NULL,
                  .has_rainfall = arguments->values[RAINFALL] != NULL,
                  .reading = {.invert = arguments->values[INVERT] != NULL,
                              .has_sea_level = arguments->values[SEA_LEVEL] != NULL},
                  .size = {320, 240},
                  .has_size = arguments->values[SIZE] != NULL,
                  .settings = {.generations = PROVE_GENERATIONS}},
        .temperature = NAN,
        .folder = {.path = arguments->values[OUTPUT], .force = arguments->values[FORCE] != NULL}};
    prove_settings *settings = &request->setup.settings;
    const bool parsed =
        check_combinations(arguments, error) &&
        parse_seed(arguments->values[SEED], &settings->seed, error) &&
        parse_scaled(arguments, CELL, least_cell, most_cell, 1e3, &request->setup.reading.cell_mm,
                     error) &&
        parse_scaled(arguments, RESAMPLE, least_cell, most_cell, 1e3, &request->setup.resample_mm,
                     error) &&
        parse_scaled(arguments, VERTICAL_SCALE, 1e-4, 4000, 1e6, &request->setup.reading.scale_um,
                     error) &&
        parse_scaled(arguments, RAINFALL_SCALE, 1e-3, 10000, 1e3, &request->setup.rainfall_scale_um,
                     error) &&
        world_option_number(arguments, SEA_LEVEL, -GRID_LARGEST, GRID_LARGEST, &sea_level, error) &&
        world_option_number(arguments, TEMPERATURE, -30, 45, &request->temperature, error) &&
        world_option_pair(arguments, SIZE, request->setup.size, error) &&
        world_option_word(arguments, WIND, winds, WIND_COUNT, &settings->climate.wind, error) &&
        world_option_whole(arguments, MEAN_RAIN, 1, 4000, &settings->climate.rain_mm, error) &&
        world_option_whole(arguments, SETTLERS, PROVE_MIN_SETTLERS, PROVE_MAX_SETTLERS,
                           &settings->settlers, error) &&
        world_option_whole(arguments, CULTURES, 1, PROVE_MAX_CULTURES, &settings->cultures,
                           error) &&
        world_option_whole(arguments, GENERATIONS, 1, PROVE_MAX_GENERATIONS, &settings->generations,
                           error) &&
        sim_parameters_choose(prove_parameters, arguments->values[SET], settings->parameters,
                              error) &&
        world_option_whole(arguments, PICTURE, MAP_FEWEST_PIXELS, MAP_MOST_PIXELS,
                           &request->folder.map_pixels, error) &&
        world_option_whole(arguments, THREADS, 1, SIM_MAX_THREADS, &request->threads, error);
    request->setup.reading.sea_level = parsed ? (int32_t)lround(sea_level * GRID_ONE) : 0;
    return parsed;
}

/* Prints a remark on a map, whose path may hold any bytes. */
static void remark(const char *level, const char *path, const char *text)
{
    sim_error line;
    sim_error_set(&line, "%s: %s: %s", level, path, text);
    fprintf(stderr, "retick-world: %s\n", line.message);
}

static void tell_findings(const char *path, const map_findings *findings, bool inverting)
{
    char text[SIM_MESSAGE_SIZE];
    if (findings->looks_inverted) {
        remark("warning", path,
               inverting ? "the map looks inverted as it is being read; try it without --invert"
                         : "the map looks inverted, with a level sea above all the land; if it is, "
                           "add --invert");
    }
    if (findings->voids_filled > 0) {
        snprintf(text, sizeof text, "filled %zu void%s from the cells around",
                 findings->voids_filled, findings->voids_filled == 1 ? "" : "s");
        remark("note", path, text);
    }
    if (findings->voids_flooded > 0) {
        snprintf(text, sizeof text, "took %zu voids that reach the edge as sea",
                 findings->voids_flooded);
        remark("note", path, text);
    }
}

static bool read_heights(prove_request *request, world_relief *relief, sim_error *error)
{
    enum { FRACTAL_CELL_MM = 1000000 };
    if (request->map == NULL) {
        const uint32_t cell_mm =
            request->setup.reading.cell_mm != 0 ? request->setup.reading.cell_mm : FRACTAL_CELL_MM;
        return relief_fractal(relief, request->setup.size[0], request->setup.size[1], cell_mm,
                              request->setup.settings.seed, request->folder.pool, error);
    }
    map_grid grid;
    map_findings findings = {0};
    const uint32_t *shape = request->setup.has_size ? request->setup.size : NULL;
    const bool read = grid_read_shaped(&grid, request->map, shape, error) &&
                      (map_to_relief(&grid, &request->setup.reading, relief, &findings, error) ||
                       sim_fail(error, "%s: %s", request->map, error->message));
    grid_free(&grid);
    tell_findings(request->map, &findings, request->setup.reading.invert);
    if (read && findings.cell_guessed) {
        remark("note", request->map, "taking a cell as 1000 m; --cell sets it");
    }
    request->voids_filled = findings.voids_filled;
    return read;
}

static bool read_rain(const prove_request *request, world_relief *relief, sim_error *error)
{
    map_grid grid;
    map_findings findings = {0};
    const bool read =
        grid_read(&grid, request->rainfall, error) &&
        (map_to_rain(&grid, request->setup.rainfall_scale_um, relief, &findings, error) ||
         sim_fail(error, "%s: %s", request->rainfall, error->message));
    grid_free(&grid);
    tell_findings(request->rainfall, &findings, false);
    return read;
}

/* Fills in what the flags left open. */
static void choose_climate(prove_request *request, const world_relief *relief)
{
    world_climate climate = request->map != NULL ? prove_climate_of(relief) : WORLD_FRACTAL_CLIMATE;
    if (!isnan(request->temperature)) {
        const int32_t warming = (int32_t)lround(request->temperature * 10) -
                                (climate.north_temperature + climate.south_temperature) / 2;
        climate.north_temperature += warming;
        climate.south_temperature += warming;
    }
    climate.wind = request->setup.settings.climate.wind;
    climate.rain_mm = request->setup.settings.climate.rain_mm != 0
                          ? request->setup.settings.climate.rain_mm
                          : climate.rain_mm;
    request->setup.settings.climate = climate;
}

typedef struct progress_clock {
    time_t started;
    time_t shown;
} progress_clock;

/* Says nothing in a run's first seconds, and then prints a line every few. */
static void show_progress(void *user, const char *stage, uint32_t done, uint32_t total)
{
    enum { QUIET_SECONDS = 2 };
    progress_clock *clock = user;
    const time_t now = time(NULL);
    if (difftime(now, total == 0 ? clock->started : clock->shown) < QUIET_SECONDS) {
        return;
    }
    clock->shown = now;
    fprintf(stderr, "[%4.0f s] %s", difftime(now, clock->started), stage);
    if (total > 0) {
        fprintf(stderr, " %" PRIu32 " of %" PRIu32, done, total);
    }
    fputc('\n', stderr);
}

static void print_summary(const world *w, size_t voids_filled, bool json)
{
    uint32_t ranks[RANK_COUNT] = {0};
    uint32_t kinds[CROSSING_COUNT] = {0};
    uint32_t ports = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        ranks[w->settlements[index].rank]++;
        ports += w->settlements[index].port;
    }
    for (uint32_t index = 0; index < w->crossing_count; index++) {
        kinds[w->crossings[index].kind]++;
    }
    const struct {
        const char *key;
        const char *label;
        size_t count;
    } figures[] = {{"width", "cells across", w->land.width},
                   {"height", "cells down", w->land.height},
                   {"voids_filled", "voids filled", voids_filled},
                   {"generations", "generations", w->generations},
                   {"cultures", "cultures", w->culture_count},
                   {"settlers", "settlers", w->person_count},
                   {"households", "households", w->household_count},
                   {"hamlets", "hamlets", ranks[RANK_HAMLET]},
                   {"villages", "villages", ranks[RANK_VILLAGE]},
                   {"market_towns", "market towns", ranks[RANK_MARKET_TOWN]},
                   {"ports", "ports", ports},
                   {"routes", "routes", w->route_count},
                   {"fords", "fords", kinds[CROSSING_FORD]},
                   {"ferries", "ferries", kinds[CROSSING_FERRY]},
                   {"bridges", "bridges", kinds[CROSSING_BRIDGE]}};
    for (size_t index = 0; index < sizeof figures / sizeof *figures; index++) {
        if (json) {
            printf("%s\"%s\": %zu", index == 0 ? "{" : ", ", figures[index].key,
                   figures[index].count);
        } else if (figures[index].count > 0) {
            printf("%9zu %s\n", figures[index].count, figures[index].label);
        }
    }
    fputs(json ? "}\n" : "", stdout);
}

static bool prove_under(prove_request *request, const prove_progress *progress, world *w,
                        sim_error *error)
{
    retick_recorder *recorder = progress->log->recorder;
    world_relief relief = {0};
    if (!prove_setup_exchange(&request->setup, recorder, error) ||
        !read_heights(request, &relief, error) ||
        (request->rainfall != NULL && !read_rain(request, &relief, error)) ||
        (request->setup.resample_mm != 0 &&
         !relief_resample(&relief, request->setup.resample_mm, request->setup.settings.seed,
                          request->folder.pool, error)) ||
        !file_make_folder(request->folder.path, error)) {
        relief_free(&relief);
        return false;
    }
    choose_climate(request, &relief);
    if (!prove_setup_exchange_land(&request->setup, &relief, recorder, error)) {
        relief_free(&relief);
        return false;
    }
    return world_prove(w, &relief, &request->setup.settings, request->folder.pool, progress, error);
}

static bool prove(prove_request *request, world *w, sim_error *error)
{
    progress_clock clock = {time(NULL), time(NULL)};
    prove_log log;
    prove_log_open(&log);
    const prove_progress progress = {.report = show_progress, .user = &clock, .log = &log};
    const bool proved = prove_under(request, &progress, w, error);
    if (retick_close(log.recorder) != RETICK_OK) {
        return sim_fail(error, "the recording failed");
    }
    if (!proved) {
        return false;
    }
    char backup[FILE_PATH_SIZE];
    show_progress(&clock, "writing", 0, 0);
    const bool written = folder_write(&request->folder, w, backup, error);
    if (backup[0] != '\0') {
        remark("note", backup, "the edited world is now here");
    }
    return written;
}

static bool run(const sim_arguments *arguments, sim_error *error)
{
    prove_request request;
    if (!parse_request(arguments, &request, error) ||
        !folder_check(&request.folder, request.map, error) ||
        (request.rainfall != NULL && !folder_check(&request.folder, request.rainfall, error))) {
        return false;
    }
    world w = {0};
    request.folder.pool = sim_pool_open(request.threads);
    const bool done = prove(&request, &w, error);
    if (done) {
        print_summary(&w, request.voids_filled, arguments->values[JSON] != NULL);
    }
    sim_pool_close(request.folder.pool);
    world_free(&w);
    return done;
}

const world_command world_prove_command = {
    .name = "prove",
    .usage = "[MAP] [OPTION...] -o DIR",
    .about = "Drain, plant and settle a height map, or a fractal island.\n"
             "MAP is a PNG, a PGM, a GeoTIFF, an SRTM .hgt tile, an ESRI ASCII grid or RAW.",
    .options = options,
    .most_operands = 1,
    .run = run,
};
