/* Walks the grid cell by cell, and holds the plain kernel. */
#include "sim/boids/sense.h"

static inline int32_t square(int32_t offset)
{
    return (offset * offset + (1 << (BOIDS_SQUARE_SHIFT - 1))) >> BOIDS_SQUARE_SHIFT;
}

static inline void sense_run(const boids_grid *grid, uint32_t self, boids_run run,
                             boids_sense *sense)
{
    for (uint32_t other = run.begin; other < run.begin + run.count; other++) {
        const sim_vector offset = {
            (int16_t)(grid->position[0][other] - grid->position[0][self]),
            (int16_t)(grid->position[1][other] - grid->position[1][self]),
            (int16_t)(grid->position[2][other] - grid->position[2][self]),
        };
        const int32_t squared = square(offset.x) + square(offset.y) + square(offset.z);
        if (squared >= BOIDS_SIGHT_SQUARED) {
            continue;
        }
        const int32_t nearness = sim_max(BOIDS_CROWDING_SQUARED - squared, 0);
        sense->crowding.x += nearness * offset.x;
        sense->crowding.y += nearness * offset.y;
        sense->crowding.z += nearness * offset.z;
        if (grid->species[other] == grid->species[self]) {
            const sim_vector velocity = {grid->velocity[0][other], grid->velocity[1][other],
                                         grid->velocity[2][other]};
            sense->offset = sim_vector_add(sense->offset, offset);
            sense->velocity = sim_vector_add(sense->velocity, velocity);
            sense->kin++;
        }
    }
}

static void sense_plain(const boids_grid *grid, const boids_neighbourhood *around,
                        boids_sense *senses)
{
    const uint32_t end = around->cell.begin + around->cell.count;
    for (uint32_t self = around->cell.begin; self < end; self++) {
        if (grid->fish[self] & BOIDS_RESTING) {
            continue;
        }
        boids_sense sense = {0};
        for (size_t run = 0; run < BOIDS_RUNS; run++) {
            sense_run(grid, self, around->runs[run], &sense);
        }
        senses[grid->fish[self]] = sense;
    }
}

boids_sense_kernel boids_sense_kernel_for(sim_simd simd)
{
    switch (simd) {
#if SIM_HAS_AVX2
    case SIM_SIMD_AVX2:
        return boids_sense_avx2;
#endif
#if SIM_HAS_NEON
    case SIM_SIMD_NEON:
        return boids_sense_neon;
#endif
    default:
        return sense_plain;
    }
}

/* The run of the cell at `start` and of those below and above it. */
static inline boids_run run_around(const uint32_t *start)
{
    const uint32_t count = start[2] - start[-1];
    return (boids_run){start[-1], count < BOIDS_RUN_LIMIT ? count : BOIDS_RUN_LIMIT};
}

static inline void find_runs(const uint32_t *start, boids_run runs[3])
{
    runs[0] = run_around(start - BOIDS_COLUMN_CELLS);
    runs[1] = run_around(start);
    runs[2] = run_around(start + BOIDS_COLUMN_CELLS);
}

static void sense_strip(const boids_world *world, size_t strip)
{
    const boids_grid *grid = &world->grid;
    const uint32_t end = grid->strip_start[strip + 1];
    uint32_t next = grid->strip_start[strip];
    while (next < end) {
        if (grid->fish[next] & BOIDS_RESTING) {
            next++;
            continue;
        }
        const uint32_t *start = grid->cell_start + strip * grid->strip_size + grid->cell[next];
        boids_neighbourhood around;
        around.cell = (boids_run){next, start[1] - next};
        find_runs(start - grid->strip_size, &around.runs[0]);
        find_runs(start, &around.runs[3]);
        find_runs(start + grid->strip_size, &around.runs[6]);
        world->sense_kernel(grid, &around, world->senses);
        next = start[1];
    }
}

static void sense_strips(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    for (size_t strip = begin; strip < end; strip++) {
        sense_strip(context, strip);
    }
}

void boids_sense_neighbours(boids_world *world)
{
    boids_grid_fill(world);
    sim_pool_run(world->host.pool, world->grid.width, world->grid.strips_per_chunk, sense_strips,
                 world);
}
