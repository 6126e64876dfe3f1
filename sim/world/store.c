/* Writes world.sqlite. */
#include "sim/world/outputs.h"

#include <stdlib.h>

#include "sim/settlers/names.h"
#include "sim/world/rasters.h"
#include "sim/world/schema.h"

/* Adds rows to one table, a value at a time. Failure sticks. */
typedef struct table_writer {
    sqlite3 *database;
    sqlite3_stmt *insert;
    int column;
    bool failed;
} table_writer;

static void execute(table_writer *table, const char *sql)
{
    table->failed =
        table->failed || sqlite3_exec(table->database, sql, NULL, NULL, NULL) != SQLITE_OK;
}

static void start_table(table_writer *table, const char *insert)
{
    sqlite3_finalize(table->insert);
    table->insert = NULL;
    table->failed = table->failed || sqlite3_prepare_v2(table->database, insert, -1, &table->insert,
                                                        NULL) != SQLITE_OK;
}

static void put_number(table_writer *table, int64_t number)
{
    sqlite3_bind_int64(table->insert, ++table->column, number);
}

/* The text must last until end_row. Null is NULL. */
static void put_text(table_writer *table, const char *text)
{
    sqlite3_bind_text(table->insert, ++table->column, text, -1, SQLITE_STATIC);
}

static void put_unless_zero(table_writer *table, int64_t number)
{
    if (number == 0) {
        put_text(table, NULL);
    } else {
        put_number(table, number);
    }
}

static void end_row(table_writer *table)
{
    table->failed = table->failed || sqlite3_step(table->insert) != SQLITE_DONE;
    sqlite3_reset(table->insert);
    table->column = 0;
}

static void store_meta(table_writer *table, const world *w)
{
    const int64_t values[META_COUNT] = {[META_SEED] = (int64_t)w->seed,
                                        [META_GENERATIONS] = w->generations,
                                        [META_WIDTH] = w->land.width,
                                        [META_HEIGHT] = w->land.height,
                                        [META_CELL_WIDTH] = w->land.cell_width_mm,
                                        [META_CELL_HEIGHT] = w->land.cell_height_mm,
                                        [META_RIVER_DISCHARGE] = w->land.river_discharge,
                                        [META_WEST] = w->place.west,
                                        [META_NORTH] = w->place.north,
                                        [META_STEP_X] = w->place.step_x,
                                        [META_STEP_Y] = w->place.step_y};
    start_table(table, "INSERT INTO meta VALUES (?,?)");
    for (uint32_t key = 0; key < META_COUNT; key++) {
        put_text(table, world_meta_keys[key]);
        put_number(table, values[key]);
        end_row(table);
    }
}

static void store_biomes(table_writer *table, const world *w)
{
    int64_t cells[BIOME_COUNT] = {0};
    for (size_t cell = 0; cell < land_cells(&w->land); cell++) {
        cells[w->land.biome[cell]]++;
    }
    start_table(table, "INSERT INTO biomes VALUES (?,?,printf('#%06x',?),?)");
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        put_number(table, biome);
        put_text(table, world_biome_names[biome]);
        put_number(table, world_biome_colours[biome]);
        put_number(table, cells[biome]);
        end_row(table);
    }
}

static void store_places(table_writer *table, const world *w)
{
    start_table(table, "INSERT INTO cultures VALUES (?,?,?)");
    for (uint32_t index = 0; index < w->culture_count; index++) {
        put_number(table, w->cultures[index].id);
        put_text(table, world_text(w, w->cultures[index].name));
        put_number(table, w->cultures[index].tongue);
        end_row(table);
    }
    start_table(table, "INSERT INTO settlements VALUES (?,?,?,?,?,?,?,?,?,?)");
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        const world_settlement *place = &w->settlements[index];
        put_number(table, place->id);
        put_text(table, world_text(w, place->name));
        put_number(table, place->x);
        put_number(table, place->y);
        put_number(table, place->population);
        put_text(table, world_rank_names[place->rank]);
        put_number(table, place->port);
        put_number(table, w->cultures[place->culture].id);
        put_number(table, w->settlements[place->market].id);
        put_number(table, place->founded);
        end_row(table);
    }
}

static void store_people(table_writer *table, const world *w)
{
    start_table(table, "INSERT INTO households VALUES (?,?,?,?,?,?,?)");
    for (uint32_t index = 0; index < w->household_count; index++) {
        const world_household *household = &w->households[index];
        put_number(table, household->id);
        put_number(table, w->settlements[household->settlement].id);
        put_number(table, w->cultures[household->culture].id);
        put_text(table, world_trade_names[household->trade]);
        put_number(table, household->holding % w->land.width);
        put_number(table, household->holding / w->land.width);
        put_number(table, household->surname);
        end_row(table);
    }
    start_table(table, "INSERT INTO settlers VALUES (?,?,?,?,?,?,?,?,?,0)");
    for (uint32_t index = 0; index < w->person_count; index++) {
        const world_person *person = &w->people[index];
        char name[WORLD_NAME_SIZE];
        world_person_name(w, index, name);
        put_number(table, person->id);
        put_text(table, name);
        put_number(table, w->settlements[person->settlement].id);
        put_number(table, w->households[person->household].id);
        put_unless_zero(table, person->spouse == WORLD_NONE ? 0 : w->people[person->spouse].id);
        put_number(table, w->cultures[person->culture].id);
        put_text(table, world_sex_names[person->sex]);
        put_number(table, person->age);
        put_text(table, world_trade_names[person->trade]);
        end_row(table);
    }
}

static void store_routes(table_writer *table, const world *w)
{
    char *steps = malloc((size_t)w->route_cell_count + 1);
    start_table(table, "INSERT INTO routes VALUES (?,?,?,?,?,?,?)");
    for (uint32_t index = 0; steps != NULL && index < w->route_count; index++) {
        const world_route *route = &w->routes[index];
        const uint32_t *cells = w->route_cells + route->first_cell;
        for (uint32_t step = 0; step + 1 < route->cell_count; step++) {
            steps[step] = (char)('0' + land_direction(&w->land, cells[step], cells[step + 1]));
        }
        steps[route->cell_count - 1] = '\0';
        put_number(table, route->id);
        put_number(table, w->settlements[route->from].id);
        put_number(table, w->settlements[route->to].id);
        put_text(table, world_way_names[route->way]);
        put_number(table, route->metres);
        put_number(table, route->traffic);
        put_text(table, steps);
        end_row(table);
    }
    table->failed = table->failed || steps == NULL;
    free(steps);
}

static void store_crossings(table_writer *table, const world *w)
{
    start_table(table, "INSERT INTO crossings VALUES (?,?,?,?,?,?,?,?,?,?,?)");
    for (uint32_t index = 0; index < w->crossing_count; index++) {
        const world_crossing *crossing = &w->crossings[index];
        put_number(table, crossing->id);
        put_number(table, crossing->x);
        put_number(table, crossing->y);
        put_text(table, world_crossing_names[crossing->kind]);
        put_number(table, crossing->water_width_cm);
        put_number(table, crossing->traffic);
        put_text(table, crossing->material == MATERIAL_NONE
                            ? NULL
                            : world_material_names[crossing->material]);
        put_unless_zero(table, crossing->arches);
        put_unless_zero(table, crossing->arch_span_cm);
        put_unless_zero(table, crossing->ramp_length_cm);
        put_unless_zero(table, crossing->deck_height_cm);
        end_row(table);
    }
}

bool output_database(const world *w, const file_output *output, sim_error *error)
{
    table_writer table = {0};
    char pragmas[SIM_MESSAGE_SIZE];
    table.failed = !world_open_database(output->draft, SQLITE_OPEN_READWRITE, &table.database);
    /* A draft needs no journal: it is discarded on any failure. */
    snprintf(
        pragmas, sizeof pragmas,
        "PRAGMA journal_mode = OFF; PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN",
        WORLD_APPLICATION_ID, WORLD_SCHEMA_VERSION);
    execute(&table, pragmas);
    for (const char *const *statement = world_schema; *statement != NULL; statement++) {
        execute(&table, *statement);
    }
    if (!table.failed) {
        store_meta(&table, w);
        store_biomes(&table, w);
        store_places(&table, w);
        store_people(&table, w);
        store_routes(&table, w);
        store_crossings(&table, w);
        table.failed = table.failed || !rasters_store(table.database, &w->land);
    }
    execute(&table, "COMMIT");
    if (table.failed) {
        const bool known = sqlite3_errcode(table.database) != SQLITE_OK;
        sim_error_set(error, "cannot write %s: %s", output->path,
                      known ? sqlite3_errmsg(table.database) : "out of memory or disk space");
    }
    sqlite3_finalize(table.insert);
    sqlite3_close(table.database);
    return !table.failed;
}
