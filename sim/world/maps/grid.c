/* Chooses a map's reader. */
#include "sim/world/maps/grid.h"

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

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

bool grid_parse(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                sim_error *error)
{
    const char *extension = strrchr(name, '.');
    memset(grid, 0, sizeof *grid);
    if (starts_with(bytes, size, "PK\3\4") || starts_with(bytes, size, "\x1f\x8b\x08")) {
        return sim_fail(error, "it is compressed; unpack it first");
    }
    if (extension != NULL && strcasecmp(extension, ".hgt") == 0) {
        return grid_parse_hgt(grid, bytes, size, name, error);
    }
    if (starts_with(bytes, size, "\x89PNG")) {
        return grid_parse_png(grid, bytes, size, false, error);
    }
    if (starts_with(bytes, size, "II*") || (size >= 4 && memcmp(bytes, "MM\0*", 4) == 0)) {
        return sim_fail(error, "it is a TIFF; convert it, as with gdal_translate -of AAIGrid");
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
    return sim_fail(error,
                    "it is not a map in a known format: PNG, PGM, SRTM .hgt or ESRI ASCII grid");
}

bool grid_read(map_grid *grid, const char *path, sim_error *error)
{
    file_bytes file;
    memset(grid, 0, sizeof *grid);
    if (!file_open_bytes(&file, path, error)) {
        return false;
    }
    const char *slash = strrchr(path, '/');
    const bool parsed =
        grid_parse(grid, file.bytes, file.size, slash != NULL ? slash + 1 : path, error);
    file_close_bytes(&file);
    return parsed || sim_fail(error, "%s: %s", path, error->message);
}
