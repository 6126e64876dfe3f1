/* A grid of numbers as a map's file holds them, before they are given a meaning. Each reader takes
 * bytes in memory, and refuses a grid past the limits of land.h before it allocates. */
#ifndef SIM_WORLD_MAPS_GRID_H
#define SIM_WORLD_MAPS_GRID_H

#include "sim/settlers/relief.h"

#define GRID_VOID INT32_MIN

enum {
    GRID_ONE = 1000,       /* values are thousandths of the file's unit */
    GRID_LARGEST = 1000000 /* in the file's unit, of either sign */
};

typedef struct map_grid {
    uint32_t width;
    uint32_t height;
    int32_t *values;
    int32_t step;           /* between two values that the file can hold */
    uint32_t white;         /* an image's greatest possible value; zero for elevation data */
    uint32_t cell_width_mm; /* zero if the file does not say */
    uint32_t cell_height_mm;
    world_place place;
} map_grid;

static inline size_t grid_cells(const map_grid *grid)
{
    return (size_t)grid->width * grid->height;
}

/* Tells the format by the content. An SRTM tile is known only by its `name`, which also says where
 * it lies. Call grid_free also on failure. */
bool grid_parse(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                sim_error *error);
bool grid_read(map_grid *grid, const char *path, sim_error *error);
void grid_free(map_grid *grid);

/* For the readers. */
bool grid_allocate(map_grid *grid, uint64_t width, uint64_t height, sim_error *error);
void grid_place_in_degrees(map_grid *grid, world_place place);
bool grid_parse_pgm(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error);
bool grid_parse_esri(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error);
bool grid_looks_like_esri(const uint8_t *bytes, size_t size);
bool grid_parse_hgt(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                    sim_error *error);

/* A pixel's value is its brightness, or with `as_colours` it is 0xRRGGBB. One that is wholly
 * transparent is a void. */
bool grid_parse_png(map_grid *grid, const uint8_t *bytes, size_t size, bool as_colours,
                    sim_error *error);

#endif
