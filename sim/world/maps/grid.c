/* Chooses a map's reader, and holds what the readers share. */
#include "sim/world/maps/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/core/fixed.h"
#include "sim/world/files.h"

void grid_free(map_grid *grid)
{
    free(grid->values);
    memset(grid, 0, sizeof *grid);
}

bool grid_allocate(map_grid *grid, uint64_t width, uint64_t height, sim_error *error)
{
    if (!relief_check_size(width, height, error)) {
        return false;
    }
    grid->width = (uint32_t)width;
    grid->height = (uint32_t)height;
    grid->step = GRID_ONE;
    grid->values = malloc(grid_cells(grid) * sizeof *grid->values);
    return grid->values != NULL || sim_fail(error, "out of memory for a map of this size");
}

void grid_place_in_degrees(map_grid *grid, world_place place)
{
    /* A degree of a great circle is 111,195 m, and `place` is in 1e-9 degrees. */
    enum { METRES_A_DEGREE = 111195, MILLION = 1000000 };
    const int64_t latitude = place.north - place.step_y * grid->height / 2;
    const fix16_t narrowing = sim_cos((fix16_t)(latitude / 1000 * SIM_ONE / (360 * MILLION)));
    grid->place = place;
    grid->cell_height_mm =
        (uint32_t)sim_clamp(place.step_y * METRES_A_DEGREE / MILLION, 1, INT32_MAX);
    grid->cell_width_mm = (uint32_t)sim_clamp(
        place.step_x * METRES_A_DEGREE / MILLION * narrowing / SIM_ONE, 1, INT32_MAX);
}

/* A header often writes the greatest float with other digits than the values do. A grid that
 * names no void may still have the format's usual one, or SRTM's. */
bool grid_is_void(double value, double no_data)
{
    enum { USUAL_NO_DATA = -9999 };
    if (isnan(no_data)) {
        return isnan(value) || value == USUAL_NO_DATA || value == INT16_MIN;
    }
    return isnan(value) || value == no_data || (fabs(no_data) > 1e30 && fabs(value) > 1e30);
}

bool grid_store(map_grid *grid, size_t cell, double value)
{
    if (fabs(value) > GRID_LARGEST) {
        return false;
    }
    grid->values[cell] = (int32_t)lround(value * GRID_ONE);
    while (grid->values[cell] % grid->step != 0) {
        grid->step /= 10;
    }
    return true;
}

/* Where the unit is not named, a map that could lie on the globe is in degrees if its cells are
 * finer than any survey's in metres. Otherwise it could be either, unless it starts at 0, 0. */
bool grid_place(map_grid *grid, grid_extent extent, sim_error *error)
{
    const double finest_metres = 0.05;
    if (!(extent.across > 0 && extent.down > 0 && extent.across < 1e6 && extent.down < 1e6)) {
        return sim_fail(error,
                        "the grid's cellsize must be a positive number of metres or degrees");
    }
    const double south = extent.north - extent.down * grid->height;
    const bool is_on_globe = fabs(extent.west) <= 361 && extent.across * grid->width <= 361 &&
                             south >= -91 && extent.north <= 91;
    const bool is_unknown = extent.unit == GRID_UNIT_UNKNOWN && is_on_globe;
    const bool is_local = (fabs(extent.west) <= extent.across && fabs(south) <= extent.down) ||
                          (extent.west == 0 && extent.north == 0);
    if (is_on_globe &&
        (extent.unit == GRID_DEGREES || (is_unknown && extent.across < finest_metres))) {
        grid_place_in_degrees(
            grid, (world_place){llround(extent.west * 1e9), llround(extent.north * 1e9),
                                llround(extent.across * 1e9), llround(extent.down * 1e9)});
        return true;
    }
    grid->cell_may_be_degrees = extent.unit == GRID_DEGREES || (is_unknown && !is_local);
    grid->cell_width_mm = (uint32_t)ceil(extent.across * 1000);
    grid->cell_height_mm = (uint32_t)ceil(extent.down * 1000);
    return true;
}

static bool is_named(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool parse_plain(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                        const uint32_t shape[2], sim_error *error)
{
    if (is_named(name, ".hgt") && shape == NULL) {
        return grid_parse_hgt(grid, bytes, size, name, error);
    }
    if (is_named(name, ".raw") || is_named(name, ".r16") || is_named(name, ".r8")) {
        return grid_parse_raw(grid, bytes, size, shape, error);
    }
    if (shape != NULL) {
        return sim_fail(
            error,
            "--size is for a fractal or a RAW file; to change a map's cells, use --resample");
    }
    if (starts_with(bytes, size, "\x89PNG")) {
        return grid_parse_png(grid, bytes, size, false, error);
    }
    if (starts_with(bytes, size, "II*") || starts_with(bytes, size, "II+") ||
        (size >= 4 && memcmp(bytes, "MM\0", 3) == 0 && (bytes[3] == '*' || bytes[3] == '+'))) {
        return grid_parse_tiff(grid, bytes, size, error);
    }
    if (starts_with(bytes, size, "P2") || starts_with(bytes, size, "P5")) {
        return grid_parse_pgm(grid, bytes, size, error);
    }
    if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff")) {
        return sim_fail(error, "it is UTF-16 text; save it as ASCII or UTF-8");
    }
    const size_t mark = starts_with(bytes, size, "\xef\xbb\xbf") ? 3 : 0;
    if (grid_looks_like_esri(bytes + mark, size - mark)) {
        return grid_parse_esri(grid, bytes + mark, size - mark, error);
    }
    if (starts_with(bytes + mark, size - mark, "P2")) {
        return grid_parse_pgm(grid, bytes + mark, size - mark, error);
    }
    return sim_fail(error, "it is not a map in a known format: PNG, PGM, TIFF, SRTM .hgt, .raw, "
                           ".r16 or ESRI ASCII grid");
}

static bool parse(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                  const uint32_t shape[2], sim_error *error)
{
    grid_unpacked map;
    memset(grid, 0, sizeof *grid);
    if (!starts_with(bytes, size, "PK\3\4") && !starts_with(bytes, size, "\x1f\x8b\x08")) {
        return parse_plain(grid, bytes, size, name, shape, error);
    }
    const bool parsed = grid_unpack(bytes, size, name, &map, error) &&
                        parse_plain(grid, map.bytes, map.size, map.name, shape, error);
    free(map.bytes);
    return parsed;
}

bool grid_parse(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                sim_error *error)
{
    return parse(grid, bytes, size, name, NULL, error);
}

bool grid_read(map_grid *grid, const char *path, sim_error *error)
{
    return grid_read_shaped(grid, path, NULL, error);
}

bool grid_read_shaped(map_grid *grid, const char *path, const uint32_t shape[2], sim_error *error)
{
    file_bytes file;
    memset(grid, 0, sizeof *grid);
    if (!file_open_bytes(&file, path, error)) {
        return false;
    }
    const char *slash = strrchr(path, '/');
    const bool parsed =
        parse(grid, file.bytes, file.size, slash != NULL ? slash + 1 : path, shape, error);
    file_close_bytes(&file);
    return parsed || sim_fail(error, "%s: %s", path, error->message);
}
