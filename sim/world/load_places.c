/* Loads and checks cultures, settlements, crossings and buildings. */
#include "sim/world/rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/settlers/names.h"
#include "sim/settlers/survey.h"

enum {
    MOST_CULTURES = 255,
    MOST_SETTLEMENTS = 100000,
    MOST_POPULATION = 10000000,
    MOST_CROSSINGS = 1000000,
    MOST_BUILDINGS = 10000,
    LARGEST_BUILDING_METRES = 2000
};

void load_cultures(row_reader *rows)
{
    world *w = rows->w;
    w->cultures = rows_start(rows, "cultures", "name, tongue", sizeof *w->cultures, MOST_CULTURES);
    while (rows_next(rows)) {
        world_culture *culture = &w->cultures[w->culture_count++];
        culture->id = rows->id;
        culture->name = row_text(rows, 1, WORLD_NAME_SIZE);
        culture->tongue = row_number(rows, 0, WORLD_TONGUES - 1);
    }
    if (!rows->failed && w->culture_count == 0) {
        rows->failed = !sim_fail(rows->error, "cultures: the table is empty");
    }
}

static uint32_t nearest_market(const world *w, uint32_t settlement)
{
    uint32_t nearest = WORLD_NONE;
    uint32_t least = UINT32_MAX;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        if (w->settlements[index].rank == RANK_MARKET_TOWN) {
            const uint32_t metres = land_metres_between(
                &w->land, world_settlement_cell(w, settlement), world_settlement_cell(w, index));
            nearest = metres < least ? index : nearest;
            least = metres < least ? metres : least;
        }
    }
    return nearest;
}

/* Turns each `market` from an id, or zero, into an index. A settlement whose market has lost its
 * charter goes to the nearest. */
static void resolve_markets(row_reader *rows)
{
    world *w = rows->w;
    const id_list settlements = ID_LIST("settlement", w->settlements, w->settlement_count);
    if (w->settlement_count == 0 || nearest_market(w, 0) == WORLD_NONE) {
        rows->failed = !sim_fail(
            rows->error, "settlements: no row's kind is 'market town', and a world needs one");
    }
    for (uint32_t index = 0; !rows->failed && index < w->settlement_count; index++) {
        world_settlement *place = &w->settlements[index];
        const uint32_t market = id_list_find(settlements, place->market);
        rows->id = place->id;
        if (market == WORLD_NONE && place->market != 0) {
            row_fault(rows, "market_id is '%" PRIu32 "', an unknown settlement", place->market);
        } else if (place->rank == RANK_MARKET_TOWN) {
            place->market = index;
        } else if (market != WORLD_NONE && w->settlements[market].rank == RANK_MARKET_TOWN) {
            place->market = market;
        } else {
            place->market = nearest_market(w, index);
        }
    }
}

static const char *water_called(uint8_t biome)
{
    return biome == BIOME_SEA ? "the sea" : "a lake";
}

void load_settlements(row_reader *rows)
{
    world *w = rows->w;
    w->settlements = rows_start(
        rows, "settlements", "name, x, y, population, kind, port, culture_id, market_id, founded",
        sizeof *w->settlements, MOST_SETTLEMENTS);
    while (rows_next(rows)) {
        world_settlement *place = &w->settlements[w->settlement_count++];
        place->id = rows->id;
        place->name = row_text(rows, 1, WORLD_NAME_SIZE);
        place->x = row_number(rows, 0, w->land.width - 1);
        place->y = row_number(rows, 0, w->land.height - 1);
        place->population = row_number(rows, 0, MOST_POPULATION);
        place->rank = row_word(rows, world_rank_names, RANK_COUNT);
        place->port = (uint8_t)row_number(rows, 0, 1);
        place->culture =
            row_skip_null(rows)
                ? 0
                : row_reference(rows, ID_LIST("culture", w->cultures, w->culture_count));
        place->market = row_skip_null(rows) ? 0 : row_number(rows, 1, INT32_MAX);
        place->founded = row_number(rows, 0, INT32_MAX);
        const uint32_t cell = place->y * w->land.width + place->x;
        if (biome_is_water(w->land.biome[cell])) {
            row_fault(rows, "'%s' lies in %s, at cell (%" PRIu32 ", %" PRIu32 ")",
                      world_text(w, place->name), water_called(w->land.biome[cell]), place->x,
                      place->y);
        } else if (place->port && !land_is_coast(&w->land, cell)) {
            row_fault(rows, "'%s' is a port, but no cell beside it is sea",
                      world_text(w, place->name));
        }
    }
    if (!rows->failed) {
        resolve_markets(rows);
    }
}

static uint32_t optional_size(row_reader *rows)
{
    return row_skip_null(rows) ? 0 : row_number(rows, 0, INT32_MAX);
}

void load_crossings(row_reader *rows)
{
    world *w = rows->w;
    w->crossings = rows_start(rows, "crossings",
                              "x, y, kind, water_width_cm, traffic, material, arches, "
                              "arch_span_cm, ramp_length_cm, deck_height_cm",
                              sizeof *w->crossings, MOST_CROSSINGS);
    while (rows_next(rows)) {
        world_crossing *crossing = &w->crossings[w->crossing_count++];
        crossing->id = rows->id;
        crossing->x = row_number(rows, 0, w->land.width - 1);
        crossing->y = row_number(rows, 0, w->land.height - 1);
        crossing->kind = row_word(rows, world_crossing_names, CROSSING_COUNT);
        crossing->water_width_cm = row_number(rows, 0, INT32_MAX);
        crossing->traffic = row_number(rows, 0, INT32_MAX);
        crossing->material = row_skip_null(rows)
                                 ? MATERIAL_NONE
                                 : row_word(rows, world_material_names, MATERIAL_COUNT);
        crossing->arches = optional_size(rows);
        crossing->arch_span_cm = optional_size(rows);
        crossing->ramp_length_cm = optional_size(rows);
        crossing->deck_height_cm = optional_size(rows);
        if (w->land.biome[crossing->y * w->land.width + crossing->x] == BIOME_SEA) {
            row_fault(rows, "the %s lies in the sea", world_crossing_names[crossing->kind]);
        } else if (crossing->kind == CROSSING_BRIDGE &&
                   (crossing->material == MATERIAL_NONE || crossing->arches == 0)) {
            row_fault(rows, "a bridge needs a material and at least one arch");
        }
    }
}

static void check_ground(row_reader *rows, const world_building *building)
{
    const world *w = rows->w;
    const world_land *land = &w->land;
    const uint32_t right = building->x + building->width - 1;
    const uint32_t bottom = building->y + building->depth - 1;
    if (right >= survey_width(land) || bottom >= survey_height(land)) {
        row_fault(rows, "'%s' reaches off the map, which is %" PRIu32 " x %" PRIu32 " m",
                  world_text(w, building->name), survey_width(land), survey_height(land));
        return;
    }
    const uint32_t first = survey_cell(land, building->x, building->y);
    const uint32_t last = survey_cell(land, right, bottom);
    for (uint32_t y = first / land->width; y <= last / land->width; y++) {
        for (uint32_t x = first % land->width; x <= last % land->width; x++) {
            if (biome_is_water(land->biome[y * land->width + x])) {
                row_fault(rows, "'%s' stands in %s, at cell (%" PRIu32 ", %" PRIu32 ")",
                          world_text(w, building->name),
                          water_called(land->biome[y * land->width + x]), x, y);
                return;
            }
        }
    }
}

void load_buildings(row_reader *rows)
{
    world *w = rows->w;
    w->buildings = rows_start(rows, "buildings", "name, kind, x, y, width, depth",
                              sizeof *w->buildings, MOST_BUILDINGS);
    while (rows_next(rows)) {
        world_building *building = &w->buildings[w->building_count++];
        building->id = rows->id;
        building->name = row_text(rows, 1, WORLD_NAME_SIZE);
        building->kind = row_text(rows, 1, WORLD_NAME_SIZE);
        building->x = row_number(rows, 0, survey_width(&w->land) - 1);
        building->y = row_number(rows, 0, survey_height(&w->land) - 1);
        building->width = row_number(rows, 1, LARGEST_BUILDING_METRES);
        building->depth = row_number(rows, 1, LARGEST_BUILDING_METRES);
        if (rows->failed) {
            return;
        }
        check_ground(rows, building);
        for (const world_building *other = w->buildings; other < building; other++) {
            if (survey_overlaps(other, building->x, building->y, building->width,
                                building->depth)) {
                row_fault(rows, "'%s' overlaps '%s' in row %" PRIu32, world_text(w, building->name),
                          world_text(w, other->name), other->id);
            }
        }
        building->settlement = survey_nearest_settlement(w, building->x, building->y);
    }
}
