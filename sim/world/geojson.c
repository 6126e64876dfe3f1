/* rivers.geojson and roads.geojson: one line string a feature, and one feature a line of text. */
#include "sim/world/outputs.h"

#include <inttypes.h>

#include "sim/world/lines.h"

typedef struct collection {
    const world *w;
    FILE *out;
    uint32_t features;
} collection;

static void start_feature(collection *file)
{
    fprintf(file->out, "%s\n{\"type\":\"Feature\",\"properties\":{\"id\":%" PRIu32 ",",
            file->features > 0 ? "," : "", file->features + 1);
    file->features++;
}

static void finish_feature(const collection *file, const world_line *line)
{
    const world_place *place = &file->w->place;
    fputs("},\"geometry\":{\"type\":\"LineString\",\"coordinates\":[", file->out);
    for (size_t index = 0; index < line->count; index++) {
        const int64_t x = line->cells[index] % file->w->land.width;
        const int64_t y = line->cells[index] / file->w->land.width;
        const char *comma = index > 0 ? "," : "";
        if (place->step_x == 0) {
            fprintf(file->out, "%s[%" PRId64 ",%" PRId64 "]", comma, x, y);
            continue;
        }
        const int64_t longitude = place->west + x * place->step_x + place->step_x / 2;
        const int64_t latitude = place->north - y * place->step_y - place->step_y / 2;
        fprintf(file->out, "%s[%.6f,%.6f]", comma, (double)longitude / 1e9, (double)latitude / 1e9);
    }
    fputs("]}}", file->out);
}

static void write_river(void *user, const world_line *line)
{
    collection *file = user;
    const world_land *land = &file->w->land;
    const uint32_t last = line->cells[line->count - 1];
    const uint32_t before = line->cells[line->count - 2];
    const char *mouth = "river";
    if (land->biome[last] == BIOME_SEA) {
        mouth = "sea";
    } else if (land->flow[last] == LAND_OUTLET) {
        mouth = "edge";
    }
    /* A metre of rain a year on a square kilometre, of which half runs off. */
    const double cubic_metres_a_second_a_km2 = 0.0158;
    const double cell_km2 = (double)land->cell_width_mm * land->cell_height_mm / 1e12;
    start_feature(file);
    fprintf(file->out, "\"mouth\":\"%s\",\"width_m\":%.1f,\"flow_m3s\":%.3f", mouth,
            land_river_width_cm(land, before) / 100.0,
            land->discharge[before] * cell_km2 * cubic_metres_a_second_a_km2 / LAND_USUAL_RAIN);
    finish_feature(file, line);
}

static void write_road(void *user, const world_line *line)
{
    collection *file = user;
    start_feature(file);
    fprintf(file->out, "\"kind\":\"%s\",\"traffic\":%" PRIu32, world_way_names[line->way],
            line->traffic);
    finish_feature(file, line);
}

static bool write_collection(const world *w, bool rivers, const file_output *output,
                             sim_error *error)
{
    collection file = {w, file_open_draft(output, error), 0};
    if (file.out == NULL) {
        return false;
    }
    fprintf(file.out, "{\"type\":\"FeatureCollection\",\"units\":\"%s\",\"features\":[",
            w->place.step_x == 0 ? "cells" : "degrees");
    const bool traced = rivers ? lines_trace_rivers(&w->land, write_river, &file)
                               : lines_trace_roads(w, write_road, &file);
    fputs("\n]}\n", file.out);
    return file_close_draft(output, file.out, error) &&
           (traced || sim_fail(error, "out of memory for %s", output->path));
}

bool output_rivers(const world *w, const file_output *output, sim_error *error)
{
    return write_collection(w, true, output, error);
}

bool output_roads(const world *w, const file_output *output, sim_error *error)
{
    return write_collection(w, false, output, error);
}
