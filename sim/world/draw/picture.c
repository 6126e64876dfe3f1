/* Tracing, inking, and writing PNG. */
#include "sim/world/draw/picture.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

#include "sim/core/fixed.h"

enum { CHANNELS = 3 };

static void forget_traces(picture *image)
{
    image->left = image->width;
    image->top = image->height;
    image->right = 0;
    image->bottom = 0;
}

bool picture_init(picture *image, int32_t width, int32_t height)
{
    const size_t pixels = (size_t)width * (size_t)height;
    *image = (picture){.width = width,
                       .height = height,
                       .pixels = calloc(pixels, CHANNELS),
                       .stencil = calloc(pixels, 1)};
    forget_traces(image);
    return image->pixels != NULL && image->stencil != NULL;
}

void picture_free(picture *image)
{
    free(image->pixels);
    free(image->stencil);
}

static size_t index_of(const picture *image, int32_t x, int32_t y)
{
    return (size_t)y * (size_t)image->width + (size_t)x;
}

static uint8_t as_byte(float part)
{
    return (uint8_t)sim_clamp(((int32_t)(2 * part) + 1) / 2, 0, UINT8_MAX);
}

void picture_set(picture *image, int32_t x, int32_t y, picture_colour colour)
{
    uint8_t *pixel = image->pixels + index_of(image, x, y) * CHANNELS;
    pixel[0] = as_byte(colour.red);
    pixel[1] = as_byte(colour.green);
    pixel[2] = as_byte(colour.blue);
}

void picture_fill(picture *image, int32_t x, int32_t y, int32_t width, int32_t height, uint32_t rgb)
{
    for (int32_t row = sim_max(y, 0); row < sim_min(y + height, image->height); row++) {
        for (int32_t column = sim_max(x, 0); column < sim_min(x + width, image->width); column++) {
            picture_set(image, column, row, colour_of(rgb));
        }
    }
}

void picture_trace(picture *image, picture_point from, picture_point to, float width)
{
    /* A line thinner than a pixel is a fainter one of a pixel. */
    const float reach = fmaxf(width, 1) / 2 + 0.5F;
    const float strength = fminf(width, 1) * UINT8_MAX;
    const int32_t left = sim_max((int32_t)(fminf(from.x, to.x) - reach), 0);
    const int32_t top = sim_max((int32_t)(fminf(from.y, to.y) - reach), 0);
    const int32_t right = sim_min((int32_t)(fmaxf(from.x, to.x) + reach) + 1, image->width);
    const int32_t bottom = sim_min((int32_t)(fmaxf(from.y, to.y) + reach) + 1, image->height);
    const picture_point span = {to.x - from.x, to.y - from.y};
    const float length_squared = span.x * span.x + span.y * span.y + 1e-6F;
    for (int32_t y = top; y < bottom; y++) {
        for (int32_t x = left; x < right; x++) {
            const picture_point offset = {(float)x + 0.5F - from.x, (float)y + 0.5F - from.y};
            const float along =
                unit_clamp((offset.x * span.x + offset.y * span.y) / length_squared);
            const picture_point aside = {offset.x - along * span.x, offset.y - along * span.y};
            const uint8_t cover =
                (uint8_t)(unit_clamp(reach - sqrtf(aside.x * aside.x + aside.y * aside.y)) *
                          strength);
            uint8_t *stencil = &image->stencil[index_of(image, x, y)];
            *stencil = cover > *stencil ? cover : *stencil;
        }
    }
    image->left = sim_min(image->left, left);
    image->top = sim_min(image->top, top);
    image->right = sim_max(image->right, right);
    image->bottom = sim_max(image->bottom, bottom);
}

void picture_ink(picture *image, uint32_t rgb, float opacity)
{
    for (int32_t y = image->top; y < image->bottom; y++) {
        for (int32_t x = image->left; x < image->right; x++) {
            uint8_t *cover = &image->stencil[index_of(image, x, y)];
            if (*cover != 0) {
                const uint8_t *pixel = image->pixels + index_of(image, x, y) * CHANNELS;
                const picture_colour under = {pixel[0], pixel[1], pixel[2]};
                picture_set(image, x, y,
                            colour_mix(under, colour_of(rgb), opacity * (float)*cover / UINT8_MAX));
                *cover = 0;
            }
        }
    }
    forget_traces(image);
}

static bool write_png(png_image *png, const uint8_t *pixels, const uint8_t *palette,
                      const file_output *output, sim_error *error)
{
    FILE *out = file_open_draft(output, error);
    if (out == NULL) {
        return false;
    }
    png->version = PNG_IMAGE_VERSION;
    const bool encoded = png_image_write_to_stdio(png, out, 0, pixels, 0, palette) != 0;
    return file_close_draft(output, out, error) &&
           (encoded || sim_fail(error, "cannot write %s: %s", output->path, png->message));
}

bool picture_write(const picture *image, const file_output *output, sim_error *error)
{
    enum { QUICK_ABOVE_PIXELS = 2000000 };
    png_image png = {.width = (uint32_t)image->width,
                     .height = (uint32_t)image->height,
                     .format = PNG_FORMAT_RGB};
    png.flags = image->width * image->height > QUICK_ABOVE_PIXELS ? PNG_IMAGE_FLAG_FAST : 0;
    return write_png(&png, image->pixels, NULL, output, error);
}

bool picture_write_indexed(const uint8_t *pixels, uint32_t width, uint32_t height,
                           const uint32_t *palette, uint32_t palette_size,
                           const file_output *output, sim_error *error)
{
    /* More than 16 entries keep it at a byte a pixel, which every editor and library reads. */
    enum { ENTRIES = 17 };
    uint8_t entries[ENTRIES][CHANNELS];
    for (uint32_t entry = 0; entry < ENTRIES; entry++) {
        for (uint32_t channel = 0; channel < CHANNELS; channel++) {
            entries[entry][channel] =
                (uint8_t)(palette[entry % palette_size] >> (16 - 8 * channel));
        }
    }
    png_image png = {.width = width,
                     .height = height,
                     .format = PNG_FORMAT_RGB_COLORMAP,
                     .flags = PNG_IMAGE_FLAG_FAST,
                     .colormap_entries = ENTRIES};
    return write_png(&png, pixels, entries[0], output, error);
}
