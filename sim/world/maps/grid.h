/* A grid of numbers as a map's file holds them, before they are given a meaning. Each reader takes
 * bytes in memory, and refuses a grid past the limits of land.h before it allocates. */
#ifndef SIM_WORLD_MAPS_GRID_H
#define SIM_WORLD_MAPS_GRID_H

#include "sim/settlers/relief.h"

#define GRID_VOID INT32_MIN

enum {
    GRID_NAME_SIZE = 256,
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
    bool cell_may_be_degrees;
    bool is_tinted; /* a picture in colour, whose values are only its brightness */
    world_place place;
} map_grid;

static inline size_t grid_cells(const map_grid *grid)
{
    return (size_t)grid->width * grid->height;
}

/* Tells the format by the content. An SRTM tile and a RAW file are known only by their `name`,
 * which also says where a tile lies. Call grid_free also on failure. */
bool grid_parse(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                sim_error *error);
bool grid_read(map_grid *grid, const char *path, sim_error *error);
/* The same, with the width and height of a RAW file; or null. */
bool grid_read_shaped(map_grid *grid, const char *path, const uint32_t shape[2], sim_error *error);
void grid_free(map_grid *grid);

/* ---- For the readers ---- */

typedef enum grid_unit { GRID_UNIT_UNKNOWN, GRID_METRES, GRID_DEGREES } grid_unit;

typedef struct grid_extent {
    double west; /* NaN if the file does not say, as is the next */
    double north;
    double across; /* of a cell */
    double down;
    grid_unit unit;
} grid_extent;

typedef struct grid_unpacked {
    uint8_t *bytes; /* the caller frees them, also on failure */
    size_t size;
    char name[GRID_NAME_SIZE];
} grid_unpacked;

bool grid_allocate(map_grid *grid, uint64_t width, uint64_t height, sim_error *error);
bool grid_place(map_grid *grid, grid_extent extent, sim_error *error);
void grid_place_in_degrees(map_grid *grid, world_place place);

/* `no_data` is NaN if the file names none. */
bool grid_is_void(double value, double no_data);
/* False if the value is out of range. */
bool grid_store(map_grid *grid, size_t cell, double value);

/* The weights add up to GRID_ONE. */
static inline int32_t grid_brightness(int32_t red, int32_t green, int32_t blue)
{
    return red * 299 + green * 587 + blue * 114;
}

/* Of channels of 8 bits. */
bool grid_is_tinted(int32_t red, int32_t green, int32_t blue);
void grid_note_tint(map_grid *grid, size_t tinted);
/* Turns values of 0xRRGGBB into the heights that they encode, or else into their brightness. */
void grid_decode_colours(map_grid *grid);

bool grid_unpack(const uint8_t *bytes, size_t size, const char *name, grid_unpacked *map,
                 sim_error *error);
bool grid_parse_tiff(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error);
bool grid_parse_raw(map_grid *grid, const uint8_t *bytes, size_t size, const uint32_t shape[2],
                    sim_error *error);
bool grid_parse_pgm(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error);
bool grid_parse_esri(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error);
bool grid_looks_like_esri(const uint8_t *bytes, size_t size);
bool grid_parse_hgt(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                    sim_error *error);

/* A pixel's value is its brightness or the height that it encodes, or with `as_colours` it is
 * 0xRRGGBB. One that is wholly transparent is a void. */
bool grid_parse_png(map_grid *grid, const uint8_t *bytes, size_t size, bool as_colours,
                    sim_error *error);

#endif
