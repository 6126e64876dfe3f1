/* What is on any square metre of a world. All that is finer than a cell is seeded by its
 * coordinates and stored nowhere. Positions are metres from the top left. */
#ifndef SIM_SETTLERS_SURVEY_H
#define SIM_SETTLERS_SURVEY_H

#include "sim/settlers/world.h"

/* What is seen from above. */
typedef enum survey_cover {
    COVER_GROUND,
    COVER_WATER,
    COVER_ROAD,
    COVER_TREE,
    COVER_HEDGE,
    COVER_BUILDING
} survey_cover;

/* Its texts are constants, and null where there is no such thing. */
typedef struct survey_spot {
    int32_t altitude_cm;
    land_biome biome;           /* the greatest part of the blend */
    uint8_t blend[BIOME_COUNT]; /* percentages, which add up to 100 */
    const char *water;          /* the nearest: "sea", "lake" or "river" */
    uint32_t water_metres;      /* to its edge */
    const char *road;           /* the nearest: "path", "track" or "road" */
    uint32_t road_metres;
    uint32_t settlement; /* the nearest */
    bool in_settlement;
    const char *crop; /* of the field that it lies in */
    uint32_t field;   /* a number for that field */
    bool tilled;      /* and not pasture */
    const char *plant;
    const char *house; /* a procedural building, such as "cottage" */
    uint32_t building; /* a designed one, or WORLD_NONE */
    uint32_t crossing; /* or WORLD_NONE */
    survey_cover cover;

    /* For drawing. */
    uint8_t tone;     /* how light the cover is here, around 128 */
    int64_t river_cm; /* to the edge of a river that is close by: negative within it */
    int64_t road_cm;
} survey_spot;

/* The map's size in whole metres. */
static inline uint32_t survey_width(const world_land *land)
{
    return (uint32_t)((uint64_t)land->width * land->cell_width_mm / 1000);
}

static inline uint32_t survey_height(const world_land *land)
{
    return (uint32_t)((uint64_t)land->height * land->cell_height_mm / 1000);
}

/* The cell that the middle of a square metre on the map lies in. */
static inline uint32_t survey_cell(const world_land *land, uint32_t x, uint32_t y)
{
    return (uint32_t)(((uint64_t)y * 1000 + 500) / land->cell_height_mm * land->width +
                      ((uint64_t)x * 1000 + 500) / land->cell_width_mm);
}

static inline bool survey_overlaps(const world_building *building, int64_t x, int64_t y,
                                   int64_t width, int64_t depth)
{
    return x < (int64_t)building->x + building->width && building->x < x + width &&
           y < (int64_t)building->y + building->depth && building->y < y + depth;
}

uint32_t survey_nearest_settlement(const world *w, uint32_t x, uint32_t y);

/* The point must be on the map. False if there is no memory. */
bool survey_point(const world *w, uint32_t x, uint32_t y, survey_spot *spot);

/* For many points: the rows that matter within `reach` metres, either way, of a point. */
typedef struct survey_area {
    const world *w;
    uint32_t seed;
    uint32_t *settlements;
    uint32_t *buildings;
    uint32_t *crossings;
    uint32_t settlement_count;
    uint32_t building_count;
    uint32_t crossing_count;
} survey_area;

/* False if there is no memory. Close it either way. */
bool survey_open(survey_area *area, const world *w, uint32_t x, uint32_t y, uint32_t reach);
void survey_close(survey_area *area);

/* As survey_point, but it leaves out the distances to water and roads. */
void survey_glance(const survey_area *area, uint32_t x, uint32_t y, survey_spot *spot);

#endif
