/* The strip below the map: a key to its tints and marks, and a scale bar. */
#include "sim/world/draw/chart.h"

#include <math.h>

#include "sim/world/draw/scale_bar.h"

enum { MARGIN = 16, LINE_HEIGHT = 21, SAMPLE_WIDTH = 20, TEXT_SIZE = 9, ENTRY_GAP = 16 };

/* Entries flow from left to right, as words do. */
typedef struct key_layout {
    chart *map;
    picture_point at; /* the left end of the next entry's middle line */
} key_layout;

static void new_line(key_layout *key)
{
    key->at = (picture_point){MARGIN * key->map->pen, key->at.y + LINE_HEIGHT * key->map->pen};
}

/* Writes the text, and returns the middle of the room for its sample, `sample` pixels wide. */
static picture_point add_entry(key_layout *key, const char *text, float sample)
{
    chart *map = key->map;
    const float size = TEXT_SIZE * map->pen;
    const float width = sample + 6 * map->pen + picture_text_width(text, size);
    if (key->at.x + width > (float)map->image.width - MARGIN * map->pen) {
        new_line(key);
    }
    const picture_point middle = {key->at.x + sample / 2, key->at.y};
    picture_trace_text(
        &map->image,
        (picture_point){key->at.x + sample + 6 * map->pen, roundf(key->at.y + size / 2) - 0.5F},
        text, size, 1.1F * map->pen);
    picture_ink(&map->image, CHART_INK, 1);
    key->at.x += width + ENTRY_GAP * map->pen;
    return middle;
}

static void add_biomes(key_layout *key)
{
    chart *map = key->map;
    const world_land *land = &map->w->land;
    const int32_t side = (int32_t)(12 * map->pen);
    bool present[BIOME_COUNT] = {false};
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        present[land->biome[cell]] = true;
    }
    for (uint32_t biome = BIOME_LAKE; biome < BIOME_TOWN; biome++) {
        if (present[biome]) {
            const picture_point at = add_entry(key, world_biome_names[biome], (float)side);
            const int32_t left = (int32_t)at.x - side / 2;
            const int32_t top = (int32_t)at.y - side / 2;
            picture_fill(&map->image, left - 1, top - 1, side + 2, side + 2, 0x8a7f6e);
            picture_fill(&map->image, left, top, side, side, chart_tints[biome]);
        }
    }
}

static bool has_city(const world *w)
{
    bool found = false;
    for (uint32_t index = 0; index < w->settlement_count && !found; index++) {
        found = chart_is_city(&w->settlements[index]);
    }
    return found;
}

static void add_marks(key_layout *key)
{
    chart *map = key->map;
    const float half = SAMPLE_WIDTH * map->pen / 2;
    if (has_city(map->w)) {
        const picture_point at = add_entry(key, "city", 2 * half);
        chart_mark_city(map, at, CHART_CITY_PEOPLE);
        chart_mark_settlement(map, at, RANK_MARKET_TOWN, false);
    }
    for (uint32_t rank = RANK_COUNT; rank-- > 0;) {
        if (chart_shows_rank(map, rank)) {
            chart_mark_settlement(map, add_entry(key, world_rank_names[rank], half), rank, false);
        }
    }
    chart_mark_settlement(map, add_entry(key, "port", half), RANK_MARKET_TOWN, true);
    if (chart_shows_bridges(map)) {
        chart_mark_bridge(map, add_entry(key, "bridge", half));
    }
    for (world_way way = 0; way < WAY_COUNT; way++) {
        if (!chart_shows_way(map, way)) {
            continue;
        }
        const picture_point at =
            add_entry(key, way == WAY_SEA ? "sea route" : world_way_names[way], 2 * half);
        chart_trace_way(map, (picture_point[]){{at.x - half, at.y}, {at.x + half, at.y}}, 2, way);
        chart_ink_way(map, way);
    }
}

static void add_scale_bar(key_layout *key)
{
    chart *map = key->map;
    const float pixels_a_metre = map->scale_x * 1000 / (float)map->w->land.cell_width_mm;
    const scale_bar bar = scale_bar_within((float)map->image.width / 8, pixels_a_metre);
    scale_bar_trace(&map->image, &bar, add_entry(key, bar.text, bar.pixels), map->pen);
    picture_ink(&map->image, CHART_INK, 1);
}

int32_t chart_draw_legend(chart *map)
{
    key_layout key = {map, {0, (float)map->height}};
    picture_fill(&map->image, 0, map->height, map->image.width, map->image.height, CHART_PAPER);
    picture_fill(&map->image, 0, map->height, map->image.width, (int32_t)(1.5F * map->pen),
                 CHART_INK);
    new_line(&key);
    add_biomes(&key);
    new_line(&key);
    add_marks(&key);
    add_scale_bar(&key);
    new_line(&key);
    return (int32_t)key.at.y - map->height;
}
