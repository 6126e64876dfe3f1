/* A picture in memory, with anti-aliased lines, discs and lettering. Positions are pixels from the
 * top left corner, and drawing outside the picture does nothing. */
#ifndef SIM_WORLD_DRAW_PICTURE_H
#define SIM_WORLD_DRAW_PICTURE_H

#include "sim/world/files.h"

typedef struct picture_point {
    float x;
    float y;
} picture_point;

/* Each part runs from 0 to 255. */
typedef struct picture_colour {
    float red;
    float green;
    float blue;
} picture_colour;

/* Shapes are first traced on a stencil, and then inked together, so that overlaps do not show. */
typedef struct picture {
    int32_t width;
    int32_t height;
    uint8_t *pixels; /* red, green, blue */
    uint8_t *stencil;
    int32_t left; /* the part of the stencil that is in use */
    int32_t top;
    int32_t right;
    int32_t bottom;
} picture;

static inline picture_colour colour_of(uint32_t rgb)
{
    return (picture_colour){(float)(rgb >> 16 & 0xff), (float)(rgb >> 8 & 0xff),
                            (float)(rgb & 0xff)};
}

static inline float unit_clamp(float value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

static inline picture_colour colour_mix(picture_colour from, picture_colour to, float share)
{
    return (picture_colour){from.red + (to.red - from.red) * share,
                            from.green + (to.green - from.green) * share,
                            from.blue + (to.blue - from.blue) * share};
}

static inline picture_colour colour_scale(picture_colour colour, float factor)
{
    return (picture_colour){colour.red * factor, colour.green * factor, colour.blue * factor};
}

/* False if there is no memory. Free it either way. */
bool picture_init(picture *image, int32_t width, int32_t height);
void picture_free(picture *image);

/* The pixel must be in the picture. */
void picture_set(picture *image, int32_t x, int32_t y, picture_colour colour);
void picture_fill(picture *image, int32_t x, int32_t y, int32_t width, int32_t height,
                  uint32_t rgb);

/* Traces a line with round ends. One of no length is a disc. */
void picture_trace(picture *image, picture_point from, picture_point to, float width);

/* Inks all that was traced, and clears the stencil. */
void picture_ink(picture *image, uint32_t rgb, float opacity);

/* Traces UTF-8 text from the left end of its baseline. `size` is the height of a capital. Accents
 * are dropped, and other scripts show as question marks. */
void picture_trace_text(picture *image, picture_point at, const char *text, float size,
                        float stroke);
float picture_text_width(const char *text, float size);

bool picture_write(const picture *image, const file_output *output, sim_error *error);

/* A PNG of one byte a pixel, which picks from `palette` of 0xRRGGBB. */
bool picture_write_indexed(const uint8_t *pixels, uint32_t width, uint32_t height,
                           const uint32_t *palette, uint32_t palette_size,
                           const file_output *output, sim_error *error);

#endif
