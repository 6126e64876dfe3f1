/* Gives a relief cells of another size. */
#include "sim/settlers/relief.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"

enum { ROWS_A_JOB = 8, MOST_OCTAVES = 6 };

typedef struct resampling {
    const world_relief *from;
    world_relief *to;
    uint32_t seed;
    uint32_t octaves;
} resampling;

static size_t source_cell(const world_relief *from, int64_t x, int64_t y)
{
    return (size_t)sim_clamp(y, 0, (int32_t)from->height - 1) * from->width +
           (size_t)sim_clamp(x, 0, (int32_t)from->width - 1);
}

static int32_t source_height(const world_relief *from, int64_t x, int64_t y)
{
    return sim_max(from->altitude[source_cell(from, x, y)], 0);
}

/* `x` and `y` are Q16.16 cells of the source, whole at a cell's centre. */
static int32_t height_at(const resampling *job, int64_t x, int64_t y)
{
    const int64_t column = x >> SIM_FRACTION_BITS;
    const int64_t row = y >> SIM_FRACTION_BITS;
    const int32_t across = (int32_t)(x & (SIM_ONE - 1));
    const int32_t down = (int32_t)(y & (SIM_ONE - 1));
    int32_t dry[4];
    int32_t lowest = INT32_MAX;
    int32_t highest = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        const int32_t height = source_height(job->from, column + corner % 2, row + corner / 2);
        dry[corner] = height > 0 ? SIM_ONE : 0;
        lowest = sim_min(lowest, height);
        highest = sim_max(highest, height);
    }
    if (highest == 0) {
        return 0;
    }
    const int32_t detail = noise_fractal(job->seed, x, y, job->octaves);
    const int32_t dryness =
        sim_lerp(sim_lerp(dry[0], dry[1], across), sim_lerp(dry[2], dry[3], across), down);
    if (dryness + sim_clamp(detail / 2, -SIM_HALF * 3 / 4, SIM_HALF * 3 / 4) < SIM_HALF) {
        return 0;
    }
    int64_t rows[4];
    for (int32_t line = 0; line < 4; line++) {
        int64_t points[4];
        for (int32_t point = 0; point < 4; point++) {
            points[point] = source_height(job->from, column + point - 1, row + line - 1);
        }
        rows[line] = noise_spline(points, across);
    }
    const int64_t smooth = noise_spline(rows, down);
    const int64_t roughness = (highest - lowest) / 6 + smooth / 100;
    return sim_clamp(smooth + ((roughness * detail) >> SIM_FRACTION_BITS), 1 + lowest / 2,
                     LAND_MAX_HEIGHT_CM);
}

static int64_t source_position(uint32_t index, uint32_t new_mm, uint32_t old_mm)
{
    return (2 * (int64_t)index + 1) * new_mm * SIM_HALF / old_mm - SIM_HALF;
}

static void resample_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const resampling *job = context;
    const world_relief *from = job->from;
    world_relief *to = job->to;
    (void)worker;
    for (uint32_t row = (uint32_t)begin; row < end; row++) {
        const int64_t y = source_position(row, to->cell_height_mm, from->cell_height_mm);
        for (uint32_t column = 0; column < to->width; column++) {
            const int64_t x = source_position(column, to->cell_width_mm, from->cell_width_mm);
            const size_t cell = (size_t)row * to->width + column;
            to->altitude[cell] = height_at(job, x, y);
            if (to->rain != NULL) {
                to->rain[cell] = from->rain[source_cell(from, (x + SIM_HALF) >> SIM_FRACTION_BITS,
                                                        (y + SIM_HALF) >> SIM_FRACTION_BITS)];
            }
        }
    }
}

bool relief_resample(world_relief *relief, uint32_t cell_mm, uint64_t seed, sim_pool *pool,
                     sim_error *error)
{
    const uint64_t width =
        ((uint64_t)relief->width * relief->cell_width_mm + cell_mm / 2) / cell_mm;
    const uint64_t height =
        ((uint64_t)relief->height * relief->cell_height_mm + cell_mm / 2) / cell_mm;
    if (!relief_check_size(width, height, error)) {
        return sim_fail(error, "after --resample, %s", error->message);
    }
    world_relief refined = *relief;
    refined.width = (uint32_t)width;
    refined.height = (uint32_t)height;
    refined.cell_width_mm = cell_mm;
    refined.cell_height_mm = cell_mm;
    refined.place.step_x = relief->place.step_x * cell_mm / relief->cell_width_mm;
    refined.place.step_y = relief->place.step_y * cell_mm / relief->cell_height_mm;
    refined.altitude = malloc((size_t)(width * height) * sizeof *refined.altitude);
    refined.rain = relief->rain ? malloc((size_t)(width * height) * sizeof *refined.rain) : NULL;
    if (refined.altitude == NULL || (relief->rain != NULL && refined.rain == NULL)) {
        relief_free(&refined);
        return sim_fail(error, "out of memory for the resampled map");
    }
    resampling job = {relief, &refined, noise_seed(seed, "resample"), 1};
    while (job.octaves < MOST_OCTAVES &&
           (uint64_t)cell_mm << (job.octaves + 1) < relief->cell_height_mm) {
        job.octaves++;
    }
    sim_pool_run(pool, refined.height, ROWS_A_JOB, resample_rows, &job);
    relief_free(relief);
    *relief = refined;
    return true;
}
