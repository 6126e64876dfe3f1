/* PNG of any depth and colour type, a row at a time. Samples are taken as they are stored, with no
 * gamma applied. */
#include "sim/world/maps/grid.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 4 /* every image is read as RGBA */ };

typedef struct png_source {
    const uint8_t *bytes;
    size_t left;
    bool as_colours;
    bool wide; /* 16 bits a sample */
    size_t tinted;
    uint8_t *row;
    sim_error *error;
} png_source;

static void on_error(png_structp png, png_const_charp message)
{
    const png_source *source = png_get_error_ptr(png);
    sim_error_set(source->error, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    png_source *source = png_get_io_ptr(png);
    if (size > source->left) {
        png_error(png, "it is cut short");
    }
    memcpy(bytes, source->bytes, size);
    source->bytes += size;
    source->left -= size;
}

/* Of 8 bits a sample, the colour; of 16, the brightness. */
static int32_t value_of(png_source *source, size_t column)
{
    int32_t samples[CHANNELS];
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        const size_t at = column * CHANNELS + channel;
        samples[channel] =
            source->wide ? source->row[2 * at] << 8 | source->row[2 * at + 1] : source->row[at];
    }
    if (samples[3] == 0) {
        return GRID_VOID;
    }
    if (!source->wide) {
        return samples[0] << 16 | samples[1] << 8 | samples[2];
    }
    source->tinted += grid_is_tinted(samples[0] >> 8, samples[1] >> 8, samples[2] >> 8);
    return grid_brightness(samples[0], samples[1], samples[2]);
}

/* An interlaced image comes as seven small ones. */
static void read_interlaced(png_structp png, png_source *source, map_grid *grid)
{
    for (int32_t pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        for (int32_t y = PNG_PASS_START_ROW(pass); y < (int32_t)grid->height;
             y += PNG_PASS_ROW_OFFSET(pass)) {
            size_t column = 0;
            png_read_row(png, source->row, NULL);
            for (int32_t x = PNG_PASS_START_COL(pass); x < (int32_t)grid->width;
                 x += PNG_PASS_COL_OFFSET(pass)) {
                grid->values[(size_t)y * grid->width + (size_t)x] = value_of(source, column++);
            }
        }
    }
}

static bool read_image(png_structp png, png_infop info, png_source *source, map_grid *grid)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_read_fn(png, source, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles are not unpacked: nothing here needs them, and they can be huge. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (!grid_allocate(grid, png_get_image_width(png, info), png_get_image_height(png, info),
                       source->error)) {
        return false;
    }
    source->wide = png_get_bit_depth(png, info) == 16 && !source->as_colours;
    grid->white = source->wide ? UINT16_MAX : UINT8_MAX;
    if (!source->wide) {
        png_set_strip_16(png);
    }
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
    source->row = malloc(png_get_rowbytes(png, info));
    if (source->row == NULL) {
        return sim_fail(source->error, "out of memory");
    }
    if (png_get_interlace_type(png, info) != PNG_INTERLACE_NONE) {
        read_interlaced(png, source, grid);
    } else {
        for (size_t y = 0; y < grid->height; y++) {
            png_read_row(png, source->row, NULL);
            for (size_t x = 0; x < grid->width; x++) {
                grid->values[y * grid->width + x] = value_of(source, x);
            }
        }
    }
    png_read_end(png, NULL);
    grid_note_tint(grid, source->tinted);
    if (!source->wide && !source->as_colours) {
        grid_decode_colours(grid);
    }
    return true;
}

bool grid_parse_png(map_grid *grid, const uint8_t *bytes, size_t size, bool as_colours,
                    sim_error *error)
{
    png_source source = {.bytes = bytes, .left = size, .as_colours = as_colours, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    const bool read =
        info != NULL ? read_image(png, info, &source, grid) : sim_fail(error, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    free(source.row);
    return read;
}
