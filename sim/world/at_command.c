/* retick-world at. */
#include <inttypes.h>

#include "sim/settlers/survey.h"
#include "sim/world/command.h"
#include "sim/world/folder.h"
#include "sim/world/load.h"
#include "sim/world/text.h"

enum { OUTPUT, SIZE, JSON };

static const sim_flag options[] = {
    [OUTPUT] = {"--output", "PNG", "also draw the area around the point"},
    [SIZE] = {"--size", "METRES", "the side of that area; default 800"},
    [JSON] = {"--json", NULL, "print JSON"},
    {NULL, NULL, NULL}};

/* Plain text, or null. */
static void print_json_text(const char *key, const char *text)
{
    printf("\"%s\": ", key);
    if (text != NULL) {
        text_print_json(stdout, text);
    } else {
        fputs("null", stdout);
    }
}

static void print_json_nearest(const char *key, const char *kind, uint32_t metres)
{
    if (kind == NULL) {
        printf(", \"%s\": null", key);
    } else {
        printf(", \"%s\": {\"kind\": \"%s\", \"distance\": %" PRIu32 "}", key, kind, metres);
    }
}

static void print_json_buildings(const world *w, const survey_spot *spot)
{
    fputs(", \"building\": ", stdout);
    if (spot->building != WORLD_NONE) {
        printf("{\"id\": %" PRIu32 ", ", w->buildings[spot->building].id);
        print_json_text("name", world_text(w, w->buildings[spot->building].name));
        fputs(", ", stdout);
        print_json_text("kind", world_text(w, w->buildings[spot->building].kind));
        fputs("}", stdout);
    } else if (spot->house != NULL) {
        printf("{\"id\": null, \"name\": null, \"kind\": \"%s\"}", spot->house);
    } else {
        fputs("null", stdout);
    }
    if (spot->crossing == WORLD_NONE) {
        fputs(", \"crossing\": null", stdout);
    } else {
        const world_crossing *crossing = &w->crossings[spot->crossing];
        printf(", \"crossing\": {\"id\": %" PRIu32 ", \"kind\": \"%s\"}", crossing->id,
               world_crossing_names[crossing->kind]);
    }
}

static void print_json(const world *w, uint32_t x, uint32_t y, const survey_spot *spot)
{
    const char *comma = "";
    printf("{\"x\": %" PRIu32 ", \"y\": %" PRIu32
           ", \"altitude\": %.2f, \"biome\": \"%s\", \"blend\": {",
           x, y, spot->altitude_cm / 100.0, world_biome_names[spot->biome]);
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        if (spot->blend[biome] > 0) {
            printf("%s\"%s\": %.2f", comma, world_biome_names[biome], spot->blend[biome] / 100.0);
            comma = ", ";
        }
    }
    fputs("}", stdout);
    print_json_nearest("water", spot->water, spot->water_metres);
    print_json_nearest("road", spot->road, spot->road_metres);
    fputs(", \"settlement\": ", stdout);
    if (spot->in_settlement) {
        const world_settlement *place = &w->settlements[spot->settlement];
        printf("{\"id\": %" PRIu32 ", \"kind\": \"%s\", ", place->id,
               world_rank_names[place->rank]);
        print_json_text("name", world_text(w, place->name));
        fputs("}", stdout);
    } else {
        fputs("null", stdout);
    }
    if (spot->crop != NULL) {
        printf(", \"field\": {\"id\": %" PRIu32 ", \"crop\": \"%s\", ", spot->field, spot->crop);
        print_json_text("settlement", world_text(w, w->settlements[spot->settlement].name));
        fputs("}, ", stdout);
    } else {
        fputs(", \"field\": null, ", stdout);
    }
    print_json_text("plant", spot->plant);
    print_json_buildings(w, spot);
    puts("}");
}

static void print_nearest(const char *label, const char *kind, uint32_t metres)
{
    if (kind == NULL) {
        printf("%-11s none on the map\n", label);
    } else {
        printf("%-11s %" PRIu32 " m (%s)\n", label, metres, kind);
    }
}

static void print_crossing(const world_crossing *crossing)
{
    if (crossing->kind != CROSSING_BRIDGE) {
        printf("crossing    %s\n", world_crossing_names[crossing->kind]);
        return;
    }
    printf("crossing    %s bridge: two ramps of %.1f m, and %" PRIu32 " x an arch of %.1f m\n",
           world_material_names[crossing->material], crossing->ramp_length_cm / 100.0,
           crossing->arches, crossing->arch_span_cm / 100.0);
}

static void print_text(const world *w, const survey_spot *spot)
{
    const world_settlement *place = &w->settlements[spot->settlement];
    const char *joint = " (";
    printf("altitude    %.2f m\nbiome       %s", spot->altitude_cm / 100.0,
           world_biome_names[spot->biome]);
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        if (spot->blend[biome] > 0) {
            printf("%s%s %d%%", joint, world_biome_names[biome], spot->blend[biome]);
            joint = ", ";
        }
    }
    puts(")");
    print_nearest("water", spot->water, spot->water_metres);
    print_nearest("road", spot->road, spot->road_metres);
    if (spot->in_settlement) {
        printf("settlement  %s, a %s of %" PRIu32 "\n", world_text(w, place->name),
               world_rank_names[place->rank], place->population);
    }
    if (spot->crop != NULL) {
        printf("field       %s, number %" PRIu32 ", of %s\n", spot->crop, spot->field,
               world_text(w, place->name));
    }
    if (spot->crossing != WORLD_NONE) {
        print_crossing(&w->crossings[spot->crossing]);
    }
    if (spot->building != WORLD_NONE) {
        const world_building *building = &w->buildings[spot->building];
        printf("building    %s (%s)\n", world_text(w, building->name),
               world_text(w, building->kind));
    } else if (spot->house != NULL) {
        printf("building    %s\n", spot->house);
    } else {
        printf("plant       %s\n", spot->plant != NULL ? spot->plant : "none");
    }
}

static bool draw(const world *w, const sim_arguments *arguments, uint32_t x, uint32_t y,
                 sim_error *error)
{
    enum { SMALLEST = 16, USUAL = 800, LARGEST = 20000 };
    const char *path = arguments->values[OUTPUT];
    uint32_t metres = USUAL;
    file_output output = {0};
    if (folder_holds_source(arguments->operands[0], path)) {
        return sim_fail(error, "%s is part of the world; draw to another file", path);
    }
    sim_pool *pool = sim_pool_open(0);
    const bool drawn = world_option_whole(arguments, SIZE, SMALLEST, LARGEST, &metres, error) &&
                       file_start(&output, path, error) &&
                       output_close_up(w, x, y, metres, pool, &output, error) &&
                       file_publish(&output, error);
    file_discard(&output);
    sim_pool_close(pool);
    return drawn;
}

static bool describe(const world *w, const sim_arguments *arguments, const double point[2],
                     sim_error *error)
{
    if (point[0] < 0 || point[1] < 0 || point[0] >= survey_width(&w->land) ||
        point[1] >= survey_height(&w->land)) {
        return sim_fail(error, "(%s, %s) is off the map, which is %" PRIu32 " x %" PRIu32 " m",
                        arguments->operands[1], arguments->operands[2], survey_width(&w->land),
                        survey_height(&w->land));
    }
    const uint32_t x = (uint32_t)point[0];
    const uint32_t y = (uint32_t)point[1];
    survey_spot spot;
    if (!survey_point(w, x, y, &spot)) {
        return sim_fail(error, "out of memory");
    }
    if (arguments->values[OUTPUT] != NULL && !draw(w, arguments, x, y, error)) {
        return false;
    }
    if (arguments->values[JSON] != NULL) {
        print_json(w, x, y, &spot);
    } else {
        print_text(w, &spot);
    }
    return true;
}

static bool run(const sim_arguments *arguments, sim_error *error)
{
    double point[2];
    for (size_t axis = 0; axis < 2; axis++) {
        if (!world_parse_number(arguments->operands[1 + axis], &point[axis])) {
            return sim_fail(error, "X and Y are metres from the top left, and '%s' is not a number",
                            arguments->operands[1 + axis]);
        }
    }
    if (arguments->values[SIZE] != NULL && arguments->values[OUTPUT] == NULL) {
        return sim_fail(error, "--size needs -o PNG, the picture to draw");
    }
    sqlite3 *database = NULL;
    world w = {0};
    const bool done = world_open_folder(arguments->operands[0], false, &database, error) &&
                      world_load_from(&w, database, arguments->operands[0], false, error) &&
                      describe(&w, arguments, point, error);
    sqlite3_close(database);
    world_free(&w);
    return done;
}

const world_command world_at_command = {
    .name = "at",
    .usage = "DIR X Y [-o PNG [--size METRES]] [--json]",
    .about = "Describe a square metre of a world, and draw what lies around it.\n"
             "X and Y are metres from the top left.",
    .options = options,
    .fewest_operands = 3,
    .most_operands = 3,
    .run = run,
};
