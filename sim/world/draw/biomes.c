/* biomes.png, a pixel a cell, and the picture of its legend. */
#include <inttypes.h>

#include "sim/world/draw/chart.h"
#include "sim/world/outputs.h"

const uint32_t world_biome_colours[BIOME_COUNT] = {
    [BIOME_SEA] = 0x1f4e79,     [BIOME_LAKE] = 0x4f9ad6,   [BIOME_MARSH] = 0x5fa08c,
    [BIOME_MEADOW] = 0xa6d96a,  [BIOME_HEATH] = 0xb07aa1,  [BIOME_MOOR] = 0x7d5a50,
    [BIOME_SCRUB] = 0x7f9a48,   [BIOME_FOREST] = 0x1e6b34, [BIOME_SAVANNAH] = 0xd4b04c,
    [BIOME_DESERT] = 0xf3e0a8,  [BIOME_ROCK] = 0x8c8c8c,   [BIOME_SNOW] = 0xffffff,
    [BIOME_PASTURE] = 0x66bd4f, [BIOME_FIELD] = 0xe8d83a,  [BIOME_TOWN] = 0xc0392b};

bool output_biomes(const world *w, const file_output *output, sim_error *error)
{
    return picture_write_indexed(w->land.biome, w->land.width, w->land.height, world_biome_colours,
                                 BIOME_COUNT, output, error);
}

bool output_legend(const world *w, const file_output *output, sim_error *error)
{
    enum {
        MARGIN = 12,
        ROW = 26,
        SWATCH = 20,
        WIDTH = 250,
        NAME_COLUMN = 44,
        CODE_COLUMN = 156,
        TEXT_SIZE = 11
    };
    picture image;
    (void)w;
    if (!picture_init(&image, WIDTH, 2 * MARGIN + BIOME_COUNT * ROW)) {
        picture_free(&image);
        return sim_fail(error, "out of memory for %s", output->path);
    }
    picture_fill(&image, 0, 0, image.width, image.height, CHART_PAPER);
    for (int32_t biome = 0; biome < BIOME_COUNT; biome++) {
        const int32_t top = MARGIN + biome * ROW;
        const float baseline = (float)top + 15.5F;
        char code[WORLD_NAME_SIZE];
        snprintf(code, sizeof code, "#%06" PRIx32, world_biome_colours[biome]);
        picture_fill(&image, MARGIN - 1, top - 1, SWATCH + 2, SWATCH + 2, CHART_INK);
        picture_fill(&image, MARGIN, top, SWATCH, SWATCH, world_biome_colours[biome]);
        picture_trace_text(&image, (picture_point){NAME_COLUMN, baseline}, world_biome_names[biome],
                           TEXT_SIZE, 1.3F);
        picture_trace_text(&image, (picture_point){CODE_COLUMN, baseline}, code, TEXT_SIZE, 1.1F);
    }
    picture_ink(&image, CHART_INK, 1);
    const bool written = picture_write(&image, output, error);
    picture_free(&image);
    return written;
}
