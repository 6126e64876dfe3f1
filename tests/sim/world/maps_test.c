/* The map readers, and what is made of their grids. */
#include <criterion/criterion.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>
#include <zlib.h>

#include "sim/core/random.h"
#include "sim/world/maps/interpret.h"

enum { SIDE = 9, CELLS = SIDE * SIDE };

/* Every format holds the same ramp. */
static uint32_t ramp(uint32_t cell, uint32_t step)
{
    return cell * step;
}

static void write_text(sim_writer *file, const char *text)
{
    sim_write_bytes(file, text, strlen(text));
}

static sim_writer text_file(const char *header, uint32_t step)
{
    sim_writer file = {0};
    write_text(&file, header);
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        char word[16];
        snprintf(word, sizeof word, "%u%s", ramp(cell, step),
                 cell % SIDE == SIDE - 1 ? "\r\n" : " ");
        write_text(&file, word);
    }
    return file;
}

static sim_writer binary_file(const char *header, uint32_t step)
{
    sim_writer file = {0};
    write_text(&file, header);
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        if (ramp(CELLS - 1, step) > UINT8_MAX) {
            sim_write_u8(&file, (uint8_t)(ramp(cell, step) >> 8));
        }
        sim_write_u8(&file, (uint8_t)ramp(cell, step));
    }
    return file;
}

static void append_png(png_structp png, png_bytep bytes, size_t size)
{
    sim_write_bytes(png_get_io_ptr(png), bytes, size);
}

static sim_writer png_file(int depth, int type, int interlace, uint32_t step)
{
    sim_writer file = {0};
    uint8_t rows[SIDE][SIDE * 8];
    uint8_t *pointers[SIDE];
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_png, NULL);
    png_set_IHDR(png, info, SIDE, SIDE, depth, type, interlace, 0, 0);
    png_set_gAMA(png, info, 1.0);
    const uint32_t channels = png_get_channels(png, info);
    for (uint32_t y = 0; y < SIDE; y++) {
        uint8_t *at = pointers[y] = rows[y];
        for (uint32_t sample = 0; sample < SIDE * channels; sample++) {
            const bool alpha =
                (type & PNG_COLOR_MASK_ALPHA) != 0 && sample % channels == channels - 1;
            const uint32_t value = alpha ? UINT16_MAX : ramp(y * SIDE + sample / channels, step);
            if (depth == 16) {
                *at++ = (uint8_t)(value >> 8);
            }
            *at++ = (uint8_t)value;
        }
    }
    png_set_rows(png, info, pointers);
    png_write_png(png, info, 0, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

typedef struct sample {
    sim_writer file;
    const char *name;
    uint32_t step;
} sample;

enum { SAMPLES = 10 };

static void make_samples(sample samples[SAMPLES])
{
    const sample all[SAMPLES] = {
        {text_file("P2\n# a comment\n9 9\n255\n", 3), "a.pgm", 3},
        {binary_file("P5 9 9 255\n", 3), "a", 3},
        {binary_file("P5\n9 9\n65535\n", 300), "a.pgm", 300},
        {binary_file("", 40), "S34E151.HGT", 40},
        {text_file("\xef\xbb\xbfNCOLS 9\nnrows\t9\nxllcorner 1e5\nyllcorner 0\ncellsize "
                   "30\nNODATA_value -1\n",
                   7),
         "a.txt", 7},
        {png_file(8, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 3), "a.png", 3},
        {png_file(16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_ADAM7, 300), "a.png", 300},
        {png_file(8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_ADAM7, 3), "a.png", 3},
        {png_file(16, PNG_COLOR_TYPE_RGB_ALPHA, PNG_INTERLACE_NONE, 300), "a.png", 300},
        {png_file(8, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_INTERLACE_NONE, 3), "a.png", 3}};
    memcpy(samples, all, sizeof all);
}

Test(maps, every_format_gives_the_values_that_were_written)
{
    sample samples[SAMPLES];
    make_samples(samples);
    for (sample *at = samples; at < samples + SAMPLES; at++) {
        map_grid grid;
        sim_error error = {""};
        cr_assert(grid_parse(&grid, at->file.bytes, at->file.size, at->name, &error), "%s",
                  error.message);
        cr_assert(grid.width == SIDE && grid.height == SIDE);
        for (uint32_t cell = 0; cell < CELLS; cell++) {
            cr_assert_eq(grid.values[cell], (int32_t)ramp(cell, at->step) * GRID_ONE, "sample %td",
                         at - samples);
        }
        grid_free(&grid);
        sim_writer_free(&at->file);
    }
}

Test(maps, a_file_cut_short_is_refused_and_a_damaged_one_does_no_harm)
{
    enum { LAST_WORD = 6 };
    sample samples[SAMPLES];
    make_samples(samples);
    for (sample *at = samples; at < samples + SAMPLES; at++) {
        uint32_t accepted = 0;
        for (size_t size = 1; size < at->file.size - LAST_WORD; size++) {
            map_grid grid;
            sim_error error;
            uint8_t *cut = malloc(size);
            memcpy(cut, at->file.bytes, size);
            accepted += grid_parse(&grid, cut, size, at->name, &error);
            grid_free(&grid);
            free(cut);
            at->file.bytes[size] ^= 0x55;
            grid_parse(&grid, at->file.bytes, at->file.size, at->name, &error);
            at->file.bytes[size] ^= 0x55;
            grid_free(&grid);
        }
        /* A tile has no header, so one that is cut to a square of 8 x 8 is a tile. */
        cr_assert_eq(accepted, strstr(at->name, "HGT") != NULL, "sample %td", at - samples);
        sim_writer_free(&at->file);
    }
}

Test(maps, a_tile_that_is_cut_to_a_smaller_square_is_refused)
{
    enum { TILE = 1201, CUT = 100 };
    sim_writer file = {0};
    for (uint32_t cell = 0; cell < CUT * CUT; cell++) {
        sim_write_u8(&file, 0);
        sim_write_u8(&file, (uint8_t)(cell % TILE / 5 + cell / TILE));
    }
    map_grid grid;
    sim_error error;
    cr_assert_not(grid_parse(&grid, file.bytes, file.size, "N60W003.hgt", &error));
    cr_assert_not_null(strstr(error.message, "20000 of 2884802 bytes"), "%s", error.message);
    grid_free(&grid);
    sim_writer_free(&file);
}

/* Parses a grid that starts with the given two values, and gives the first. */
static bool parse_first(const char *values, int32_t *first, sim_error *error)
{
    sim_writer file = {0};
    map_grid grid;
    write_text(&file, "ncols 9\nnrows 9\n");
    write_text(&file, values);
    for (uint32_t cell = 2; cell < CELLS; cell++) {
        write_text(&file, " 7");
    }
    const bool parsed = grid_parse(&grid, file.bytes, file.size, "a.asc", error);
    *first = parsed ? grid.values[0] : 0;
    grid_free(&grid);
    sim_writer_free(&file);
    return parsed;
}

Test(maps, a_comma_is_decimal_only_where_it_cannot_group_thousands)
{
    int32_t first = 0;
    sim_error error;
    cr_assert(parse_first("1,250 3,5", &first, &error));
    cr_assert_eq(first, 1250);
    cr_assert_not(parse_first("1,250 980", &first, &error));
    cr_assert_not_null(strstr(error.message, "line 3: the comma in '1,250'"));
    cr_assert_not(parse_first("1;2 3", &first, &error));
    cr_assert_not_null(strstr(error.message, "separate the values with spaces"));
}

Test(maps, a_grid_that_names_no_void_has_the_usual_ones)
{
    int32_t first = 0;
    sim_error error;
    cr_assert(parse_first("-9999 1", &first, &error) && first == GRID_VOID);
    cr_assert(parse_first("-32768 1", &first, &error) && first == GRID_VOID);
}

Test(maps, a_tile_lies_where_its_name_says)
{
    sim_writer file = binary_file("", 40);
    map_grid grid;
    sim_error error;
    cr_assert(grid_parse(&grid, file.bytes, file.size, "N60W003.hgt", &error));
    cr_assert_eq(grid.place.west + grid.place.step_x / 2, INT64_C(-3000000000));
    cr_assert_eq(grid.place.north - grid.place.step_y / 2, INT64_C(61000000000));
    /* An eighth of a degree, and at 60.5 degrees north a parallel is 0.4924 as long. */
    cr_assert_eq(grid.cell_height_mm / 1000, 13899);
    cr_assert_leq(abs((int32_t)grid.cell_width_mm / 1000 - 6844), 3);
    grid_free(&grid);
    sim_writer_free(&file);
}

static map_grid ramp_grid(uint32_t white)
{
    map_grid grid = {.white = white};
    sim_error error;
    cr_assert(grid_allocate(&grid, SIDE, SIDE, &error));
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        grid.values[cell] = (int32_t)cell * GRID_ONE;
    }
    return grid;
}

static int32_t altitude_read_as(uint32_t white, map_reading reading, uint32_t cell)
{
    map_grid grid = ramp_grid(white);
    world_relief relief;
    map_findings findings;
    sim_error error;
    cr_assert(map_to_relief(&grid, &reading, &relief, &findings, &error));
    const int32_t altitude = relief.altitude[cell];
    relief_free(&relief);
    return altitude;
}

Test(maps, sea_level_scale_and_inversion_set_the_heights)
{
    cr_assert_eq(altitude_read_as(UINT16_MAX, (map_reading){0}, 50), 5000);
    cr_assert_eq(altitude_read_as(UINT8_MAX, (map_reading){0}, 50), 20000);
    cr_assert_eq(
        altitude_read_as(0, (map_reading){.has_sea_level = true, .sea_level = 50 * GRID_ONE}, 50),
        0);
    cr_assert_eq(altitude_read_as(0, (map_reading){.invert = true, .scale_um = 2500000}, 50), 7500);
    cr_assert_eq(
        altitude_read_as(
            0, (map_reading){.invert = true, .has_sea_level = true, .sea_level = 60 * GRID_ONE},
            50),
        1000);
}

Test(maps, a_void_is_filled_from_its_rim_but_a_wide_one_at_the_edge_is_sea)
{
    map_grid grid = ramp_grid(0);
    map_findings findings = {0};
    sim_error error;
    grid.values[40] = GRID_VOID;
    grid.values[41] = GRID_VOID;
    for (uint32_t cell = CELLS - SIDE; cell < CELLS; cell++) {
        grid.values[cell] = GRID_VOID;
    }
    cr_assert(map_fill_voids(&grid, 0, &findings, &error));
    cr_assert(findings.voids_filled == 2 && findings.voids_flooded == SIDE);
    cr_assert_leq(abs(grid.values[40] - 40 * GRID_ONE), 10);
    cr_assert_eq(grid.values[CELLS - 1], 0);
    grid_free(&grid);
}

enum { ISLAND = 48, ISLAND_CELLS = ISLAND * ISLAND };

/* In metres: a summit of 720, and a sea that falls away from the shore. */
static int32_t island(uint32_t cell)
{
    const int32_t x = (int32_t)(cell % ISLAND) - 24;
    const int32_t y = (int32_t)(cell / ISLAND) - 22;
    const int32_t height = 720 - 2 * (x * x + y * y);
    return height > 0 ? height : height / 8;
}

static int32_t above_sea(uint32_t cell)
{
    return island(cell) > 0 ? island(cell) : 0;
}

/* Takes the file. Gives the refusal, or "" if every height is the island's. */
static const char *read_island(sim_writer file, const char *name, map_reading reading,
                               uint32_t cell_mm)
{
    static sim_error error;
    map_grid grid;
    map_findings findings;
    world_relief relief = {0};
    const bool read = grid_parse(&grid, file.bytes, file.size, name, &error) &&
                      map_to_relief(&grid, &reading, &relief, &findings, &error);
    for (uint32_t cell = 0; read && cell < ISLAND_CELLS; cell++) {
        if (abs(relief.altitude[cell] - above_sea(cell) * 100) > 50 ||
            (relief.altitude[cell] > 0) != (island(cell) > 0)) {
            cr_assert_fail("%s: cell %u is %d cm", name, cell, relief.altitude[cell]);
        }
    }
    cr_expect(!read || relief.cell_height_mm == cell_mm, "%s: cells of %u mm", name,
              relief.cell_height_mm);
    relief_free(&relief);
    grid_free(&grid);
    sim_writer_free(&file);
    return read ? "" : error.message;
}

/* Each value is `offset` plus the height times `scale`; depths are left out unless that is 1. */
static sim_writer island_of_16_bits(const char *header, bool high_first, int32_t offset,
                                    int32_t scale)
{
    sim_writer file = {0};
    write_text(&file, header);
    for (uint32_t cell = 0; cell < ISLAND_CELLS; cell++) {
        const uint16_t value =
            (uint16_t)(offset + (scale == 1 ? island(cell) : above_sea(cell) * scale));
        sim_write_u8(&file, (uint8_t)(high_first ? value >> 8 : value));
        sim_write_u8(&file, (uint8_t)(high_first ? value : value >> 8));
    }
    return file;
}

/* A pixel's 24 bits are `offset` plus the height times `scale`. */
static sim_writer island_in_colour(int32_t offset, int32_t scale)
{
    uint8_t pixels[ISLAND_CELLS][3];
    uint8_t packed[sizeof pixels * 2];
    png_alloc_size_t size = sizeof packed;
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = ISLAND, .height = ISLAND, .format = PNG_FORMAT_RGB};
    sim_writer file = {0};
    for (uint32_t at = 0; at < sizeof pixels; at++) {
        pixels[at / 3][at % 3] = (uint8_t)((offset + island(at / 3) * scale) >> (16 - at % 3 * 8));
    }
    cr_assert(png_image_write_to_memory(&image, packed, &size, 0, pixels, 0, NULL));
    sim_write_bytes(&file, packed, size);
    return file;
}

static sim_writer gzipped(sim_writer plain)
{
    uint8_t packed[ISLAND_CELLS * 4];
    sim_writer file = {0};
    z_stream stream = {.next_in = plain.bytes,
                       .avail_in = (uInt)plain.size,
                       .next_out = packed,
                       .avail_out = sizeof packed};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY);
    cr_assert(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    sim_write_bytes(&file, packed, stream.total_out);
    deflateEnd(&stream);
    sim_writer_free(&plain);
    return file;
}

/* Floats in tiles, projected, with cells of 0.5 m; or else signed rows in degrees. */
static sim_writer island_geotiff(bool as_floats)
{
    enum { TILE = 32 };
    static char name[] = "geo";
    static const TIFFFieldInfo tags[] = {{33550, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, 1, 1, name},
                                         {33922, -1, -1, TIFF_DOUBLE, FIELD_CUSTOM, 1, 1, name},
                                         {34735, -1, -1, TIFF_SHORT, FIELD_CUSTOM, 1, 1, name}};
    const double cell = as_floats ? 0.5 : 0.01;
    FILE *stream = tmpfile();
    TIFF *tiff = TIFFFdOpen(dup(fileno(stream)), "island", as_floats ? "wl" : "wb");
    TIFFMergeFieldInfo(tiff, tags, 3);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, ISLAND);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, ISLAND);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, as_floats ? 32 : 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, as_floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, 33550, 3, (double[]){cell, cell, 0});
    TIFFSetField(tiff, 33922, 6, (double[]){0, 0, 0, 10, 50, 0});
    TIFFSetField(tiff, 34735, 8, (uint16_t[]){1, 1, 0, 1, 1024, 0, 1, as_floats ? 1 : 2});
    if (as_floats) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, TILE);
    }
    for (uint32_t block = 0; block < (as_floats ? 4 : ISLAND); block++) {
        float tile[TILE * TILE];
        int16_t row[ISLAND];
        for (uint32_t at = 0; at < TILE * TILE; at++) {
            tile[at] = (float)island((block / 2 * TILE + at / TILE) * ISLAND + block % 2 * TILE +
                                     at % TILE);
            row[at % ISLAND] = (int16_t)island(block * ISLAND + at % ISLAND);
        }
        cr_assert(as_floats ? TIFFWriteEncodedTile(tiff, block, tile, sizeof tile) > 0
                            : TIFFWriteScanline(tiff, row, block, 0) > 0);
    }
    TIFFClose(tiff);
    sim_writer file = {0};
    rewind(stream);
    for (int byte = 0; (byte = fgetc(stream)) != EOF;) {
        sim_write_u8(&file, (uint8_t)byte);
    }
    fclose(stream);
    return file;
}

static sim_writer island_grid(const char *place)
{
    sim_writer file = {0};
    write_text(&file, "ncols 48\nnrows 48\n");
    write_text(&file, place);
    for (uint32_t cell = 0; cell < ISLAND_CELLS; cell++) {
        char word[16];
        snprintf(word, sizeof word, " %d", island(cell));
        write_text(&file, word);
    }
    return file;
}

#define PGM_16 "P5 48 48 65535\n"

Test(maps, the_files_that_people_have_give_the_same_island)
{
    const map_reading plain = {0};
    const uint32_t kilometre = 1000000;
    cr_expect_str_empty(
        read_island(island_of_16_bits(PGM_16, true, 0, 1), "signed.pgm", plain, kilometre));
    cr_expect_str_empty(
        read_island(island_of_16_bits("", false, 0, 1), "low-first.r16", plain, kilometre));
    cr_expect_str_empty(
        read_island(island_of_16_bits("", true, 0, 1), "high-first.RAW", plain, kilometre));
    cr_expect_str_empty(read_island(gzipped(island_of_16_bits("", true, 0, 1)), "N00E000.hgt.gz",
                                    plain, 111195000 / 47));
    cr_expect_str_empty(
        read_island(island_in_colour(128 << 16, 256), "terrarium.png", plain, kilometre));
    cr_expect_str_empty(read_island(island_in_colour(100000, 10), "mapbox.png", plain, kilometre));
    cr_expect_str_empty(read_island(island_geotiff(true), "lidar.tif", plain, 500));
    cr_expect_str_empty(read_island(island_geotiff(false), "degrees.tif", plain, 1111950));
    cr_expect_str_empty(
        read_island(island_grid("xllcorner 400000\nyllcorner 600000\ncellsize 0.25\n"), "lidar.asc",
                    plain, 250));
}

Test(maps, a_raw_file_of_floats_is_not_taken_for_a_larger_one_of_bytes)
{
    sim_writer file = {0};
    for (uint32_t cell = 0; cell < ISLAND_CELLS; cell++) {
        const float height = (float)island(cell) / 997;
        uint32_t bits = 0;
        memcpy(&bits, &height, sizeof bits);
        sim_write_u32(&file, bits);
    }
    cr_expect(strstr(read_island(file, "floats.raw", (map_reading){0}, 0), "floats or") != NULL);
}

Test(maps, a_map_that_could_mean_two_things_is_refused_until_the_flag_says)
{
    const map_reading plain = {0};
    const char *const degrees = "xllcorner -20\nyllcorner 20\ncellsize 1\n";
    const uint32_t kilometre = 1000000;
    cr_expect(strstr(read_island(island_of_16_bits(PGM_16, true, 0, 80), "a", plain, 0),
                     "--vertical-scale") != NULL);
    cr_expect_str_empty(read_island(island_of_16_bits(PGM_16, true, 0, 80), "stretched",
                                    (map_reading){.scale_um = 12500}, kilometre));
    cr_expect(strstr(read_island(island_of_16_bits(PGM_16, true, 32768, 1), "a", plain, 0),
                     "--sea-level 32768") != NULL);
    cr_expect_str_empty(read_island(
        island_of_16_bits(PGM_16, true, 32768, 1), "raised",
        (map_reading){.has_sea_level = true, .sea_level = 32768 * GRID_ONE}, kilometre));
    cr_expect(strstr(read_island(island_grid(degrees), "a", plain, 0), "--cell") != NULL);
    cr_expect_str_empty(read_island(island_grid(degrees), "degrees",
                                    (map_reading){.cell_mm = kilometre}, kilometre));
    cr_expect(strstr(read_island(island_in_colour(0x40a020, 0x3001), "a", plain, 0),
                     "holds no heights") != NULL);
}
