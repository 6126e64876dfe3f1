/* TIFF and GeoTIFF, through libtiff: the first image's first sample, in strips or tiles, and the
 * tags that say how large a cell is and where the map lies. */
#include "sim/world/maps/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

enum {
    TAG_PIXEL_SCALE = 33550,
    TAG_TIE_POINT = 33922,
    TAG_TRANSFORMATION = 34264,
    TAG_GEO_KEYS = 34735,
    TAG_NO_DATA = 42113,
    KEY_MODEL = 1024,
    KEY_RASTER = 1025,
    KEY_LINEAR_UNIT = 3076,
    KEY_VERTICAL_UNIT = 4099,
    MODEL_PROJECTED = 1,
    MODEL_GEOGRAPHIC = 2,
    RASTER_IS_POINT = 2,
    UNIT_FOOT = 9002,
    UNIT_SURVEY_FOOT = 9003,
    NO_DATA_SIZE = 64,
    LARGEST_TILE = 256 << 20
};

typedef struct tiff_source {
    const uint8_t *bytes;
    uint64_t size;
    uint64_t at;
    uint16_t bits;
    uint16_t format;
    size_t stride; /* bytes from one pixel's sample to the next */
    double no_data;
    double metres; /* to a unit of height */
} tiff_source;

static tmsize_t on_read(thandle_t user, void *bytes, tmsize_t size)
{
    tiff_source *source = user;
    const uint64_t left = source->at < source->size ? source->size - source->at : 0;
    const size_t count = (size_t)((uint64_t)size < left ? (uint64_t)size : left);
    if (count > 0) {
        memcpy(bytes, source->bytes + source->at, count);
    }
    source->at += count;
    return (tmsize_t)count;
}

static toff_t on_seek(thandle_t user, toff_t offset, int from)
{
    tiff_source *source = user;
    const uint64_t starts[] = {[SEEK_SET] = 0, [SEEK_CUR] = source->at, [SEEK_END] = source->size};
    source->at = starts[from] + offset;
    return source->at;
}

static toff_t on_size(thandle_t user)
{
    return ((const tiff_source *)user)->size;
}

static int on_close(thandle_t user)
{
    (void)user;
    return 0;
}

/* The values of a tag that libtiff may or may not know, if there are at least `least`; or null. */
static const void *find_values(TIFF *tiff, uint32_t tag, TIFFDataType type, uint32_t least,
                               uint32_t *count)
{
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    const void *values = NULL;
    uint16_t few = 0;
    *count = 0;
    if (field == NULL || TIFFFieldDataType(field) != type) {
        return NULL;
    }
    if (!TIFFFieldPassCount(field)) {
        *count =
            type == TIFF_ASCII && TIFFGetField(tiff, tag, &values) ? (uint32_t)strlen(values) : 0;
    } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
        TIFFGetField(tiff, tag, count, &values);
    } else if (TIFFGetField(tiff, tag, &few, &values)) {
        *count = few;
    }
    return *count >= least ? values : NULL;
}

/* Zero if it is not there. */
static uint16_t geo_key(TIFF *tiff, uint16_t key)
{
    enum { ENTRY = 4 };
    uint32_t count = 0;
    const uint16_t *keys = find_values(tiff, TAG_GEO_KEYS, TIFF_SHORT, ENTRY, &count);
    for (uint32_t at = ENTRY; keys != NULL && at + ENTRY <= count; at += ENTRY) {
        if (keys[at] == key && keys[at + 1] == 0) {
            return keys[at + 3];
        }
    }
    return 0;
}

static double metres_in(uint16_t unit)
{
    return unit == UNIT_FOOT || unit == UNIT_SURVEY_FOOT ? 0.3048 : 1;
}

static bool place_grid(TIFF *tiff, map_grid *grid, sim_error *error)
{
    static const grid_unit units[] = {GRID_UNIT_UNKNOWN, GRID_METRES, GRID_DEGREES};
    uint32_t count = 0;
    const double *scale = find_values(tiff, TAG_PIXEL_SCALE, TIFF_DOUBLE, 2, &count);
    const double *tie = find_values(tiff, TAG_TIE_POINT, TIFF_DOUBLE, 6, &count);
    const double *matrix = find_values(tiff, TAG_TRANSFORMATION, TIFF_DOUBLE, 16, &count);
    const uint16_t model = geo_key(tiff, KEY_MODEL);
    const double metres = model == MODEL_PROJECTED ? metres_in(geo_key(tiff, KEY_LINEAR_UNIT)) : 1;
    const double inset = geo_key(tiff, KEY_RASTER) == RASTER_IS_POINT ? 0.5 : 0;
    grid_extent extent = {
        .west = NAN, .north = NAN, .unit = units[model <= MODEL_GEOGRAPHIC ? model : 0]};
    if (scale != NULL) {
        extent.across = scale[0] * metres;
        extent.down = scale[1] * metres;
    } else if (matrix != NULL) {
        extent = (grid_extent){matrix[3], matrix[7], matrix[0] * metres, -matrix[5] * metres,
                               extent.unit};
    } else {
        return true;
    }
    if (scale != NULL && tie != NULL) {
        extent.west = tie[3] - (tie[0] + inset) * extent.across;
        extent.north = tie[4] + (tie[1] + inset) * extent.down;
    }
    return (extent.down >= 0 ||
            sim_fail(error, "its rows run from the south; turn it over, as with gdalwarp")) &&
           grid_place(grid, extent, error);
}

static double sample_at(const tiff_source *source, const uint8_t *bytes)
{
    union {
        uint16_t half;
        uint32_t word;
        float single;
        double real;
    } sample = {0};
    memcpy(&sample, bytes, source->bits / 8);
    if (source->format == SAMPLEFORMAT_IEEEFP) {
        return source->bits == 32 ? (double)sample.single : sample.real;
    }
    const double value = source->bits == 16 ? sample.half : sample.word;
    const double wrap = ldexp(1, source->bits);
    return source->format == SAMPLEFORMAT_INT && value >= wrap / 2 ? value - wrap : value;
}

/* A block is a tile, or a row. */
static bool store_block(const tiff_source *source, map_grid *grid, const uint8_t *block,
                        const uint32_t corner[2], const uint32_t size[2], sim_error *error)
{
    for (size_t y = 0; y < size[1] && corner[1] + y < grid->height; y++) {
        for (size_t x = 0; x < size[0] && corner[0] + x < grid->width; x++) {
            const double value = sample_at(source, block + (y * size[0] + x) * source->stride);
            const size_t cell = (corner[1] + y) * grid->width + corner[0] + x;
            if (grid_is_void(value, source->no_data)) {
                grid->values[cell] = GRID_VOID;
            } else if (!grid_store(grid, cell, value * source->metres)) {
                return sim_fail(
                    error,
                    "%g is out of range; if it marks a void, name it as the TIFF's no-data value",
                    value);
            }
        }
    }
    return true;
}

static bool read_numbers(TIFF *tiff, const tiff_source *source, map_grid *grid, sim_error *error)
{
    const bool is_tiled = TIFFIsTiled(tiff);
    uint32_t size[2] = {grid->width, 1};
    if (is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &size[0]);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &size[1]);
    }
    const uint64_t bytes = is_tiled ? TIFFTileSize64(tiff) : TIFFScanlineSize64(tiff);
    if (size[0] == 0 || size[1] == 0 || bytes > LARGEST_TILE ||
        bytes / size[0] / size[1] < source->stride) {
        return sim_fail(error, "the TIFF is damaged: its tiles have no sensible size");
    }
    uint8_t *block = calloc(1, (size_t)bytes);
    bool ok = block != NULL || sim_fail(error, "out of memory");
    for (uint32_t y = 0; ok && y < grid->height; y += size[1]) {
        for (uint32_t x = 0; ok && x < grid->width; x += size[0]) {
            const bool read = is_tiled ? TIFFReadTile(tiff, block, x, y, 0, 0) >= 0
                                       : TIFFReadScanline(tiff, block, y, 0) >= 0;
            ok =
                (read ||
                 sim_fail(
                     error,
                     "the TIFF is damaged or cut short at row %u, or libtiff lacks its compression",
                     (unsigned)y)) &&
                store_block(source, grid, block, (uint32_t[]){x, y}, size, error);
        }
    }
    free(block);
    return ok;
}

static bool read_picture(TIFF *tiff, map_grid *grid, sim_error *error)
{
    uint32_t *pixels = (uint32_t *)grid->values;
    if (TIFFIsTiled(tiff) && TIFFTileSize64(tiff) > LARGEST_TILE) {
        return sim_fail(error, "the TIFF is damaged: its tiles have no sensible size");
    }
    if (!TIFFReadRGBAImageOriented(tiff, grid->width, grid->height, pixels, ORIENTATION_TOPLEFT,
                                   1)) {
        return sim_fail(error,
                        "the TIFF is damaged or cut short, or libtiff lacks its compression");
    }
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        const uint32_t pixel = pixels[cell];
        const uint32_t colour = TIFFGetR(pixel) << 16 | TIFFGetG(pixel) << 8 | TIFFGetB(pixel);
        grid->values[cell] = TIFFGetA(pixel) > 0 ? (int32_t)colour : GRID_VOID;
    }
    grid_decode_colours(grid);
    return true;
}

static bool read_image(TIFF *tiff, tiff_source *source, map_grid *grid, sim_error *error)
{
    uint32_t size[2] = {0, 0};
    uint16_t samples = 1;
    uint16_t planes = PLANARCONFIG_CONTIG;
    uint32_t count = 0;
    char no_data[NO_DATA_SIZE] = "nan";
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &size[0]);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &size[1]);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &source->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &source->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planes);
    if (!grid_allocate(grid, size[0], size[1], error) || !place_grid(tiff, grid, error)) {
        return false;
    }
    if (source->bits <= 8 && source->format == SAMPLEFORMAT_UINT) {
        return read_picture(tiff, grid, error);
    }
    const bool is_float = source->format == SAMPLEFORMAT_IEEEFP;
    if (source->format > SAMPLEFORMAT_IEEEFP ||
        (source->bits != 32 && source->bits != (is_float ? 64 : 16))) {
        return sim_fail(error,
                        "its samples of %d bits are of no known kind; convert it, as with "
                        "gdal_translate -ot Float32",
                        source->bits);
    }
    const char *text = find_values(tiff, TAG_NO_DATA, TIFF_ASCII, 1, &count);
    if (text != NULL) {
        snprintf(no_data, sizeof no_data, "%.*s",
                 (int)(count < sizeof no_data ? count : sizeof no_data), text);
    }
    source->no_data = is_float && source->bits == 32 && fabs(strtod(no_data, NULL)) < 1e30
                          ? (double)strtof(no_data, NULL)
                          : strtod(no_data, NULL);
    source->metres = metres_in(geo_key(tiff, KEY_VERTICAL_UNIT));
    source->stride = (size_t)source->bits / 8 * (planes == PLANARCONFIG_CONTIG ? samples : 1);
    grid->white = source->bits == 16 && source->format == SAMPLEFORMAT_UINT ? UINT16_MAX : 0;
    return read_numbers(tiff, source, grid, error);
}

bool grid_parse_tiff(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error)
{
    tiff_source source = {.bytes = bytes, .size = size};
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    /* It is never written, so one function serves for both. */
    TIFF *tiff = TIFFClientOpen("map", "rm", &source, on_read, on_read, on_seek, on_close, on_size,
                                NULL, NULL);
    if (tiff == NULL) {
        return sim_fail(error, "the TIFF is damaged or cut short: it has no readable image");
    }
    const bool read = read_image(tiff, &source, grid, error);
    TIFFClose(tiff);
    return read;
}
