/* Height and rainfall maps in every format. A small map that is accepted is then proved. */
#include "sim/core/bytes.h"
#include "sim/settlers/prove.h"
#include "sim/world/maps/interpret.h"
#include "tests/fuzz/harness.h"

#include <png.h>
#include <stdio.h>
#include <zlib.h>

/* The bits of the first byte. */
enum { AS_TILE = 1, AS_COLOURS = 2, AS_RAIN = 4, INVERTED = 8, RESAMPLED = 16, PROVED = 32 };

enum { SIDE = 10, CELLS = SIDE * SIDE, MOST_INTERPRETED = 1 << 16, MOST_PROVED = 400 };

/* Makes the CRC of each chunk right, so that what lies behind it is reached. */
static void reseal_png(sim_writer *file)
{
    enum { SIGNATURE = 8, WORD = 4, FRAMING = 3 * WORD };
    if (file->size < SIGNATURE || png_sig_cmp(file->bytes, 0, SIGNATURE) != 0) {
        return;
    }
    for (size_t at = SIGNATURE; file->size - at >= FRAMING;) {
        const uint32_t size = png_get_uint_32(file->bytes + at);
        if (size > file->size - at - FRAMING) {
            return;
        }
        const uLong sum = crc32(0, file->bytes + at + WORD, size + WORD);
        at += size + FRAMING;
        png_save_uint_32(file->bytes + at - WORD, (uint32_t)sum);
    }
}

static void prove(world_relief *relief, uint8_t choice)
{
    const uint32_t finer_mm = relief->cell_height_mm / 3 * 2;
    sim_error error;
    if ((choice & RESAMPLED) != 0 && relief->cell_width_mm <= 4 * (uint64_t)finer_mm &&
        finer_mm >= LAND_MIN_CELL_MM && !relief_resample(relief, finer_mm, 1, NULL, &error)) {
        return;
    }
    const prove_settings settings = {.seed = 1,
                                     .generations = 2,
                                     .settlers = PROVE_MIN_SETTLERS,
                                     .climate = prove_climate_of(relief)};
    world proved;
    if ((choice & PROVED) != 0 && world_prove(&proved, relief, &settings, NULL, NULL, &error)) {
        world_free(&proved);
    }
}

static void interpret(map_grid *grid, uint8_t choice)
{
    const map_reading reading = {.invert = (choice & INVERTED) != 0};
    world_relief relief = {.width = grid->width, .height = grid->height};
    map_findings findings;
    sim_error error;
    if ((choice & AS_RAIN) != 0) {
        map_to_rain(grid, 0, &relief, &findings, &error);
    } else if (map_to_relief(grid, &reading, &relief, &findings, &error) &&
               grid_cells(grid) <= MOST_PROVED) {
        prove(&relief, choice);
    }
    relief_free(&relief);
}

void fuzz_one(uint8_t choice, rtk_span input)
{
    sim_writer file = {0};
    sim_write_bytes(&file, input.data, input.size);
    reseal_png(&file);
    /* The input's own block has no spare room, so ASan sees a read past its end. */
    const bool is_same = rtk_span_equal(input, (rtk_span){file.bytes, file.size});
    const uint8_t *bytes = is_same ? input.data : file.bytes;
    map_grid grid = {0};
    sim_error error = {""};
    const bool parsed = (choice & AS_COLOURS) != 0
                            ? grid_parse_png(&grid, bytes, input.size, true, &error)
                            : grid_parse(&grid, bytes, input.size,
                                         (choice & AS_TILE) != 0 ? "S34E151.hgt" : "map", &error);
    fuzz_require(parsed || error.message[0] != '\0', "a refusal comes with a message");
    if (parsed && (choice & AS_COLOURS) == 0 && grid_cells(&grid) <= MOST_INTERPRETED) {
        interpret(&grid, choice);
    }
    grid_free(&grid);
    sim_writer_free(&file);
}

/* A hill in a sea. */
static uint8_t height_at(uint32_t cell)
{
    const int32_t x = (int32_t)(cell % SIDE) - SIDE / 2;
    const int32_t y = (int32_t)(cell / SIDE) - SIDE / 2;
    const int32_t height = 100 - 5 * (x * x + y * y);
    return (uint8_t)(height > 0 ? height : 0);
}

static void seed_with(sim_writer *file, uint8_t choice)
{
    static const uint8_t uses[] = {0, AS_RAIN, INVERTED | RESAMPLED, PROVED};
    for (size_t i = 0; i < RETICK_COUNT(uses); i++) {
        fuzz_add_seed(choice | uses[i], file->bytes, file->size);
    }
    sim_writer_free(file);
}

/* `width` is the bytes of a binary value, or zero for text. */
static void seed_with_grid(const char *header, size_t width, uint8_t choice)
{
    sim_writer file = {0};
    sim_write_bytes(&file, header, strlen(header));
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        char word[16];
        const uint8_t binary[] = {0, height_at(cell)};
        if (width == 0) {
            sim_write_bytes(&file, word, (size_t)snprintf(word, sizeof word, "%d ", binary[1]));
        } else {
            sim_write_bytes(&file, binary + sizeof binary - width, width);
        }
    }
    seed_with(&file, choice);
}

static void append_png(png_structp png, png_bytep bytes, size_t size)
{
    sim_write_bytes(png_get_io_ptr(png), bytes, size);
}

static void seed_with_png(int depth, int type, int interlace, uint8_t choice)
{
    enum { WIDEST_PIXEL = 8 };
    static const png_color palette[UINT8_MAX + 1] = {{0, 0, 0}, {9, 9, 9}, [100] = {99, 0, 7}};
    uint8_t rows[SIDE][SIDE * WIDEST_PIXEL];
    uint8_t *pointers[SIDE];
    sim_writer file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_png, NULL);
    png_set_IHDR(png, info, SIDE, SIDE, depth, type, interlace, 0, 0);
    if (type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, palette, RETICK_COUNT(palette));
    }
    const size_t row_size = png_get_rowbytes(png, info);
    for (uint32_t y = 0; y < SIDE; y++) {
        pointers[y] = rows[y];
        for (size_t at = 0; at < row_size; at++) {
            rows[y][at] = height_at(y * SIDE + (uint32_t)(at * SIDE / row_size));
        }
    }
    png_set_rows(png, info, pointers);
    png_write_png(png, info, 0, NULL);
    png_destroy_write_struct(&png, &info);
    seed_with(&file, choice);
}

void fuzz_prepare(void)
{
    seed_with_grid("P2\n# a hill\n10 10\n100\n", 0, 0);
    seed_with_grid("P5 10 10 255\n", 1, 0);
    seed_with_grid("P5 10 10 65535\n", 2, 0);
    seed_with_grid("", 2, AS_TILE);
    seed_with_grid("ncols 10\nnrows 10\nxllcorner 1e5\nyllcorner 0\ncellsize 900\n"
                   "NODATA_value 95\n",
                   0, 0);
    seed_with_grid("NCOLS 10\nNROWS 10\nXLLCENTER -3.5\nYLLCENTER 61.25\nDX 0.01\nDY 0.005\n", 0,
                   0);
    seed_with_png(2, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0);
    seed_with_png(16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_ADAM7, 0);
    seed_with_png(8, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, 0);
    seed_with_png(16, PNG_COLOR_TYPE_RGB_ALPHA, PNG_INTERLACE_NONE, 0);
    seed_with_png(8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_ADAM7, AS_COLOURS);
}
