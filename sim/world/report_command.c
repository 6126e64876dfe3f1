/* retick-world report: the figures by which a world's towns and land are judged. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/figures.h"
#include "sim/settlers/heap.h"
#include "sim/world/command.h"
#include "sim/world/load.h"

enum { AT, SIZE, JSON };

static const sim_flag options[] = {
    [AT] = {"--at", "X,Y", "report on a region, with its north-west corner in this cell"},
    [SIZE] = {"--size", "WIDTHxHEIGHT", "the region's cells"},
    [JSON] = {"--json", NULL, "print JSON"},
    {NULL, NULL, NULL}};

enum { LEADING_TOWNS = 20, RANKED_TOWNS = 100, UPLAND_CM = 40000 };

typedef struct region {
    uint32_t corner[2];
    uint32_t size[2];
} region;

typedef struct world_figures {
    double people;
    double land_km2;
    double largest;
    double slope;
    double leading; /* how many of the largest towns were looked at */
    double on_water;
    double upland_km2;
    double moor_km2; /* of the uplands */
} world_figures;

static bool holds(const region *area, uint32_t x, uint32_t y)
{
    return x - area->corner[0] < area->size[0] && y - area->corner[1] < area->size[1];
}

static void measure_land(const world_land *land, const region *area, world_figures *figures)
{
    const double cell_km2 = land->cell_width_mm / 1e6 * land->cell_height_mm / 1e6;
    for (uint32_t cell = 0; cell < land_cells(land); cell++) {
        if (biome_is_water(land->biome[cell]) ||
            !holds(area, cell % land->width, cell / land->width)) {
            continue;
        }
        figures->land_km2 += cell_km2;
        if (land->altitude[cell] >= UPLAND_CM) {
            figures->upland_km2 += cell_km2;
            figures->moor_km2 += land->biome[cell] == BIOME_MOOR ? cell_km2 : 0;
        }
    }
}

/* Least squares of the logarithm of size on that of rank. */
static double rank_size_slope(const world *w, const uint64_t *ranking, uint32_t count)
{
    double x_sum = 0;
    double y_sum = 0;
    double xx_sum = 0;
    double xy_sum = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        const double x = log(rank + 1.0);
        const double y = log(fmax(w->settlements[(uint32_t)ranking[rank]].population, 1));
        x_sum += x;
        y_sum += y;
        xx_sum += x * x;
        xy_sum += x * y;
    }
    return sim_ratio(count * xy_sum - x_sum * y_sum, count * xx_sum - x_sum * x_sum);
}

static bool measure_towns(const world *w, const region *area, world_figures *figures)
{
    uint64_t *ranking = calloc((size_t)w->settlement_count + 1, sizeof *ranking);
    if (ranking == NULL) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        const world_settlement *place = &w->settlements[index];
        if (holds(area, place->x, place->y)) {
            ranking[count++] = (uint64_t)~place->population << 32 | index;
            figures->people += place->population;
            figures->largest = fmax(figures->largest, place->population);
        }
    }
    qsort(ranking, count, sizeof *ranking, compare_packed_keys);
    figures->slope =
        rank_size_slope(w, ranking, count / 2 < RANKED_TOWNS ? count / 2 : RANKED_TOWNS);
    for (uint32_t rank = 0; rank < count && rank < LEADING_TOWNS; rank++) {
        const uint32_t cell = world_settlement_cell(w, (uint32_t)ranking[rank]);
        figures->leading++;
        figures->on_water += land_is_coast(&w->land, cell) || land_is_navigable(&w->land, cell);
    }
    free(ranking);
    return true;
}

static void print_figures(const world_figures *found, bool json)
{
    const sim_figure figures[] = {
        {"people", "people", found->people, 0},
        {"land_km2", "square kilometres of land", found->land_km2, 0},
        {"density", "people to a square kilometre", sim_ratio(found->people, found->land_km2), 2},
        {"largest", "people in the largest town", found->largest, 0},
        {"largest_percent", "percent of the people live there",
         100 * sim_ratio(found->largest, found->people), 2},
        {"rank_size_slope", "slope of size against rank, in logarithms", found->slope, 2},
        {"leading_towns", "largest towns, of which", found->leading, 0},
        {"on_water", "are on a coast or a navigable river", found->on_water, 0},
        {"upland_km2", "square kilometres lie above 400 m", found->upland_km2, 0},
        {"upland_moor_percent", "percent of them are moor",
         100 * sim_ratio(found->moor_km2, found->upland_km2), 1},
    };
    sim_print_figures(figures, sizeof figures / sizeof *figures, json);
}

static bool run(const sim_arguments *arguments, sim_error *error)
{
    region area = {.size = {LAND_MAX_SIDE, LAND_MAX_SIDE}};
    world w;
    if (!world_option_pair(arguments, AT, area.corner, error) ||
        !world_option_pair(arguments, SIZE, area.size, error) ||
        !world_load(&w, arguments->operands[0], error)) {
        return false;
    }
    world_figures figures = {0};
    measure_land(&w.land, &area, &figures);
    bool done = land_contains(&w.land, area.corner[0], area.corner[1]) ||
                sim_fail(error, "--at is off the map, which has %" PRIu32 " by %" PRIu32 " cells",
                         w.land.width, w.land.height);
    done = done && (measure_towns(&w, &area, &figures) || sim_fail(error, "out of memory"));
    if (done) {
        print_figures(&figures, arguments->values[JSON] != NULL);
    }
    world_free(&w);
    return done;
}

const world_command world_report_command = {
    .name = "report",
    .usage = "DIR [--at X,Y --size WIDTHxHEIGHT] [--json]",
    .about = "Measure a world's towns and land, or a region's.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
