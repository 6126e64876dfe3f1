/* Loads the land from the database and the biome image, and then each table. */
#include "sim/world/load.h"

#include <inttypes.h>
#include <string.h>

#include "sim/settlers/ways.h"
#include "sim/world/folder.h"
#include "sim/world/maps/grid.h"
#include "sim/world/outputs.h"
#include "sim/world/rasters.h"
#include "sim/world/rows.h"
#include "sim/world/schema.h"

/* Runs a query that gives one whole number. `key`, unless null, is its parameter. */
static bool ask(sqlite3 *database, const char *sql, const char *key, int64_t *answer)
{
    sqlite3_stmt *query = NULL;
    const bool answered =
        sqlite3_prepare_v2(database, sql, -1, &query, NULL) == SQLITE_OK &&
        (key == NULL || sqlite3_bind_text(query, 1, key, -1, SQLITE_STATIC) == SQLITE_OK) &&
        sqlite3_step(query) == SQLITE_ROW && sqlite3_column_type(query, 0) == SQLITE_INTEGER;
    *answer = answered ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return answered;
}

bool world_open_folder(const char *folder, bool writable, sqlite3 **database, sim_error *error)
{
    char path[FILE_PATH_SIZE];
    file_bytes file;
    int64_t application = 0;
    int64_t version = 0;
    *database = NULL;
    if (!file_join(path, folder, WORLD_DATABASE_NAME, error)) {
        return false;
    }
    if (!file_open_bytes(&file, path, error)) {
        return sim_fail(error, "%s; 'retick-world prove -o %s' makes a world", error->message,
                        folder);
    }
    file_close_bytes(&file);
    /* One transaction, so that the tables are read as they were at one moment. */
    if (!world_open_database(path, writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY,
                             database) ||
        sqlite3_exec(*database, writable ? "BEGIN IMMEDIATE" : "BEGIN", NULL, NULL, NULL) !=
            SQLITE_OK ||
        !ask(*database, "PRAGMA application_id", NULL, &application) ||
        !ask(*database, "PRAGMA user_version", NULL, &version)) {
        return sim_fail(error, "%s: %s", path, sqlite3_errmsg(*database));
    }
    /* Both are zero in a database that was rebuilt from a dump. */
    if (application != WORLD_APPLICATION_ID && application != 0) {
        return sim_fail(error, "%s: it is another program's database", path);
    }
    return version <= WORLD_SCHEMA_VERSION ||
           sim_fail(error, "%s: its version is %" PRId64 ", which needs a later retick-world", path,
                    version);
}

static bool load_land(world *w, sqlite3 *database, sim_error *error)
{
    const int64_t turn = INT64_C(400000000000);
    const int64_t ranges[META_COUNT][2] = {
        [META_SEED] = {INT64_MIN, INT64_MAX},
        [META_GENERATIONS] = {0, INT32_MAX},
        [META_WIDTH] = {LAND_MIN_SIDE, LAND_MAX_SIDE},
        [META_HEIGHT] = {LAND_MIN_SIDE, LAND_MAX_SIDE},
        [META_CELL_WIDTH] = {LAND_MIN_CELL_MM, LAND_MAX_CELL_MM},
        [META_CELL_HEIGHT] = {LAND_MIN_CELL_MM, LAND_MAX_CELL_MM},
        [META_RIVER_DISCHARGE] = {1, UINT32_MAX},
        [META_WEST] = {-turn, turn},
        [META_NORTH] = {-turn, turn},
        [META_STEP_X] = {0, turn},
        [META_STEP_Y] = {0, turn}};
    int64_t values[META_COUNT];
    for (uint32_t key = 0; key < META_COUNT; key++) {
        if (!ask(database, "SELECT value FROM meta WHERE key = ?", world_meta_keys[key],
                 &values[key]) ||
            values[key] < ranges[key][0] || values[key] > ranges[key][1]) {
            const bool sound = sqlite3_errcode(database) == SQLITE_OK;
            return sim_fail(error, "meta row '%s': %s", world_meta_keys[key],
                            sound ? "it is missing or out of range" : sqlite3_errmsg(database));
        }
    }
    w->seed = (uint64_t)values[META_SEED];
    w->generations = (uint32_t)values[META_GENERATIONS];
    w->place = (world_place){values[META_WEST], values[META_NORTH], values[META_STEP_X],
                             values[META_STEP_Y]};
    w->land = (world_land){.width = (uint32_t)values[META_WIDTH],
                           .height = (uint32_t)values[META_HEIGHT],
                           .cell_width_mm = (uint32_t)values[META_CELL_WIDTH],
                           .cell_height_mm = (uint32_t)values[META_CELL_HEIGHT],
                           .river_discharge = (uint32_t)values[META_RIVER_DISCHARGE]};
    return relief_check_size(w->land.width, w->land.height, error) &&
           (land_allocate(&w->land) || sim_fail(error, "out of memory for the land")) &&
           rasters_load(database, &w->land, error);
}

static bool repaint_cell(world_land *land, size_t cell, int32_t colour, sim_error *error)
{
    const size_t x = cell % land->width;
    const size_t y = cell / land->width;
    uint8_t biome = 0;
    while (biome < BIOME_COUNT && (int32_t)world_biome_colours[biome] != colour) {
        biome++;
    }
    if (colour == GRID_VOID) {
        return sim_fail(error, "pixel (%zu, %zu) is transparent", x, y);
    }
    if (biome == BIOME_COUNT) {
        return sim_fail(error,
                        "pixel (%zu, %zu) is #%06" PRIx32
                        ", which is no biome's colour; see " WORLD_LEGEND_NAME
                        ", and paint without anti-aliasing",
                        x, y, (uint32_t)colour);
    }
    if (biome == BIOME_SEA || land->biome[cell] == BIOME_SEA) {
        return sim_fail(
            error, "pixel (%zu, %zu) turns %s into %s, but only the height map can move the coast",
            x, y, world_biome_names[land->biome[cell]], world_biome_names[biome]);
    }
    land->biome[cell] = biome;
    return true;
}

static bool repaint(world_land *land, const map_grid *image, sim_error *error)
{
    if (image->width != land->width || image->height != land->height) {
        return sim_fail(error,
                        "it is %" PRIu32 " x %" PRIu32 " pixels, but the world is %" PRIu32
                        " x %" PRIu32 " cells",
                        image->width, image->height, land->width, land->height);
    }
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        if (image->values[cell] != (int32_t)world_biome_colours[land->biome[cell]] &&
            !repaint_cell(land, cell, image->values[cell], error)) {
            return false;
        }
    }
    return true;
}

static bool load_biome_image(world_land *land, const char *folder, sim_error *error)
{
    char path[FILE_PATH_SIZE];
    file_bytes file;
    map_grid image = {0};
    if (!file_join(path, folder, WORLD_BIOMES_NAME, error) ||
        !file_open_bytes(&file, path, error)) {
        return false;
    }
    const bool done =
        grid_parse_png(&image, file.bytes, file.size, true, error) && repaint(land, &image, error);
    grid_free(&image);
    file_close_bytes(&file);
    return done || sim_fail(error, "%s: %s", path, error->message);
}

static bool load_tables(world *w, sqlite3 *database, bool people, sim_error *error)
{
    row_reader rows = {.database = database, .w = w, .error = error};
    load_cultures(&rows);
    load_settlements(&rows);
    load_routes(&rows);
    load_crossings(&rows);
    load_buildings(&rows);
    if (people) {
        load_households(&rows);
        load_settlers(&rows);
        load_quests(&rows);
    }
    rows_finish(&rows);
    return !rows.failed && (ways_count_crossings(w) || sim_fail(error, "out of memory"));
}

bool world_load_from(world *out, sqlite3 *database, const char *folder, bool people,
                     sim_error *error)
{
    char path[FILE_PATH_SIZE];
    memset(out, 0, sizeof *out);
    const bool loaded =
        file_join(path, folder, WORLD_DATABASE_NAME, error) &&
        (load_land(out, database, error) || sim_fail(error, "%s: %s", path, error->message)) &&
        load_biome_image(&out->land, folder, error) &&
        (load_tables(out, database, people, error) ||
         sim_fail(error, "%s: %s", path, error->message));
    if (!loaded) {
        world_free(out);
    }
    return loaded;
}

bool world_load(world *out, const char *folder, sim_error *error)
{
    sqlite3 *database = NULL;
    memset(out, 0, sizeof *out);
    const bool loaded = world_open_folder(folder, false, &database, error) &&
                        world_load_from(out, database, folder, true, error);
    sqlite3_close(database);
    return loaded;
}
