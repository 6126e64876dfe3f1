/* A world's folder: what is loaded is what was proved, and edits to biomes.png count. */
#include <criterion/criterion.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/names.h"
#include "sim/settlers/prove.h"
#include "sim/world/draw/picture.h"
#include "sim/world/folder.h"
#include "sim/world/load.h"

static char path[FILE_PATH_SIZE];
static const folder_options folder = {.path = path, .map_pixels = MAP_FEWEST_PIXELS};
static world proved;
static sim_error error;

static void write_world(void)
{
    char backup[FILE_PATH_SIZE];
    const char *scratch = getenv("TMPDIR");
    cr_assert(file_join(path, scratch != NULL ? scratch : "/tmp", "retick-world-XXXXXX", &error) &&
              mkdtemp(path) != NULL);
    cr_assert(world_prove_fractal(&proved, 2, 70, 3000, NULL, NULL, &error) &&
                  folder_write(&folder, &proved, backup, &error),
              "%s", error.message);
}

static int remove_entry(const char *entry, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(entry);
}

static void remove_world(void)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    world_free(&proved);
}

TestSuite(painting, .init = write_world, .fini = remove_world);

/* Saves biomes.png as an editor might, in RGB, with one pixel changed. */
static void paint(uint32_t painted, uint32_t rgb)
{
    char file[FILE_PATH_SIZE];
    picture image;
    file_output output;
    cr_assert(picture_init(&image, (int32_t)proved.land.width, (int32_t)proved.land.height));
    for (uint32_t cell = 0; cell < land_cells(&proved.land); cell++) {
        picture_set(
            &image, (int32_t)(cell % proved.land.width), (int32_t)(cell / proved.land.width),
            colour_of(cell == painted ? rgb : world_biome_colours[proved.land.biome[cell]]));
    }
    cr_assert(file_join(file, path, "biomes.png", &error) && file_start(&output, file, &error) &&
              picture_write(&image, &output, &error) && file_publish(&output, &error));
    picture_free(&image);
}

Test(painting, an_untouched_world_loads_as_it_was_proved)
{
    world w;
    const size_t cells = land_cells(&proved.land);
    cr_assert(folder_check(&folder, NULL, &error) && world_load(&w, path, &error), "%s",
              error.message);
    cr_assert_eq(memcmp(w.land.altitude, proved.land.altitude, cells * sizeof *w.land.altitude), 0);
    cr_assert_eq(memcmp(w.land.biome, proved.land.biome, cells), 0);
    cr_assert_eq(memcmp(w.land.wear, proved.land.wear, cells * sizeof *w.land.wear), 0);
    cr_assert(w.person_count == proved.person_count && w.route_count == proved.route_count &&
              w.crossing_count == proved.crossing_count);
    cr_assert_eq(
        memcmp(w.route_cells, proved.route_cells, w.route_cell_count * sizeof *w.route_cells), 0);
    uint32_t faults = 0;
    for (uint32_t index = 0; index < w.person_count; index++) {
        char name[WORLD_NAME_SIZE];
        world_person_name(&proved, index, name);
        faults += strcmp(world_text(&w, w.people[index].name), name) != 0 ||
                  w.people[index].spouse != proved.people[index].spouse ||
                  w.people[index].household != proved.people[index].household;
    }
    cr_assert_eq(faults, 0);
    world_free(&w);
}

Test(painting, a_painted_cell_counts_and_stops_proving_from_overwriting_it)
{
    world w;
    const uint32_t cell = world_settlement_cell(&proved, 0);
    paint(cell, world_biome_colours[BIOME_SNOW]);
    cr_assert(world_load(&w, path, &error), "%s", error.message);
    cr_assert_eq(w.land.biome[cell], BIOME_SNOW);
    cr_assert_not(folder_check(&folder, NULL, &error));
    cr_assert_not_null(strstr(error.message, "edits in biomes.png"));
    world_free(&w);
}

Test(painting, paint_that_makes_no_sense_is_refused_by_its_pixel_or_row)
{
    const struct {
        uint32_t cell;
        uint32_t rgb;
        const char *complaint;
    } cases[] = {{3, 0x123456, "pixel (3, 0) is #123456"},
                 {3, world_biome_colours[BIOME_FOREST], "pixel (3, 0) turns sea into forest"},
                 {world_settlement_cell(&proved, 1), world_biome_colours[BIOME_LAKE],
                  "settlements row 2: "}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        world w;
        paint(cases[index].cell, cases[index].rgb);
        cr_assert_not(world_load(&w, path, &error));
        cr_assert_not_null(strstr(error.message, cases[index].complaint), "%s", error.message);
    }
}
