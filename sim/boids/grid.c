/* Fills the grid with a stable counting sort in two levels, so that every pass runs in parallel:
 * chunks of shoals deal their fish into strips, and then each strip sorts its own by cell. */
#include "sim/boids/grid.h"

#include <stdlib.h>
#include <string.h>

#include "sim/boids/world.h"

enum {
    MARGIN = 24 * SIM_ONE, /* a shoal whose centre is in range reaches about this far beyond */
    FISH_PER_CHUNK = 2048,
    LOWEST_LAYER = BOIDS_DEEPEST_FLOOR / (1 << BOIDS_CELL_BITS) - 1
};

struct boids_staged {
    int16_t position[BOIDS_AXES];
    int16_t velocity[BOIDS_AXES];
    int16_t species;
    uint16_t cell;
    uint32_t fish;
};

static size_t chunk_count(const boids_world *world)
{
    return (world->shoal_count + BOIDS_SHOALS_PER_CHUNK - 1) / BOIDS_SHOALS_PER_CHUNK;
}

bool boids_grid_init(boids_world *world)
{
    boids_grid *grid = &world->grid;
    const size_t entries = (size_t)world->fish_count + BOIDS_GRID_PADDING;
    grid->width = 2 * (uint32_t)((world->range + MARGIN) >> BOIDS_CELL_BITS) + 3;
    /* Two more, where the run around the top of the last column ends. */
    grid->strip_size = grid->width * BOIDS_COLUMN_CELLS + 2;
    const size_t cells = (size_t)grid->width * grid->strip_size;
    grid->strips_per_chunk = grid->width * FISH_PER_CHUNK / world->fish_count + 1;
    grid->strip_start = calloc(grid->width + 1, sizeof *grid->strip_start);
    grid->cell_start = calloc(cells, sizeof *grid->cell_start);
    grid->species = calloc(entries, sizeof *grid->species);
    grid->cell = calloc(entries, sizeof *grid->cell);
    grid->fish = calloc(entries, sizeof *grid->fish);
    grid->chunk_cursors = calloc(chunk_count(world) * grid->width, sizeof *grid->chunk_cursors);
    grid->staged = calloc(entries, sizeof *grid->staged);
    bool complete = grid->strip_start != NULL && grid->cell_start != NULL &&
                    grid->species != NULL && grid->cell != NULL && grid->fish != NULL &&
                    grid->chunk_cursors != NULL && grid->staged != NULL;
    for (size_t axis = 0; axis < BOIDS_AXES; axis++) {
        grid->position[axis] = calloc(entries, sizeof(int16_t));
        grid->velocity[axis] = calloc(entries, sizeof(int16_t));
        complete = complete && grid->position[axis] != NULL && grid->velocity[axis] != NULL;
    }
    return complete;
}

void boids_grid_free(boids_grid *grid)
{
    for (size_t axis = 0; axis < BOIDS_AXES; axis++) {
        free(grid->position[axis]);
        free(grid->velocity[axis]);
    }
    free(grid->strip_start);
    free(grid->cell_start);
    free(grid->species);
    free(grid->cell);
    free(grid->fish);
    free(grid->chunk_cursors);
    free(grid->staged);
    *grid = (boids_grid){0};
}

/* Returns false on the border and beyond it. */
static inline bool locate(const boids_grid *grid, sim_vector position, uint32_t *column,
                          uint32_t *strip)
{
    *column = (uint32_t)((position.x >> BOIDS_CELL_BITS) - grid->west);
    *strip = (uint32_t)((position.y >> BOIDS_CELL_BITS) - grid->south);
    return *column - 1 < grid->width - 2 && *strip - 1 < grid->width - 2;
}

static void count_strips(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    boids_world *world = context;
    const boids_grid grid = world->grid;
    uint32_t *counts = grid.chunk_cursors + begin / BOIDS_SHOALS_PER_CHUNK * grid.width;
    memset(counts, 0, grid.width * sizeof *counts);

    const uint32_t fish_end = world->shoals[end - 1].first + world->shoals[end - 1].size;
    for (uint32_t i = world->shoals[begin].first; i < fish_end; i++) {
        uint32_t column;
        uint32_t strip;
        if (locate(&grid, world->fish[i].position, &column, &strip)) {
            counts[strip]++;
        } else {
            world->senses[i] = (boids_sense){0};
        }
    }
}

/* Turns each count into the place where that chunk's fish go in that strip. */
static void lay_out_strips(boids_grid *grid, size_t chunks)
{
    uint32_t total = 0;
    for (size_t strip = 0; strip < grid->width; strip++) {
        grid->strip_start[strip] = total;
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            uint32_t *cursor = &grid->chunk_cursors[chunk * grid->width + strip];
            const uint32_t count = *cursor;
            *cursor = total;
            total += count;
        }
    }
    grid->strip_start[grid->width] = total;
}

static inline void narrow(int16_t narrowed[BOIDS_AXES], sim_vector v, int32_t shift)
{
    narrowed[0] = (int16_t)(v.x >> shift);
    narrowed[1] = (int16_t)(v.y >> shift);
    narrowed[2] = (int16_t)(v.z >> shift);
}

static void stage_shoal(const boids_world *world, const boids_shoal *shoal, uint32_t *cursors)
{
    const boids_grid grid = world->grid;
    const uint32_t resting = boids_shoal_is_due(world, shoal) ? 0 : BOIDS_RESTING;
    const uint32_t end = shoal->first + shoal->size;
    for (uint32_t i = shoal->first; i < end; i++) {
        const boids_fish *fish = &world->fish[i];
        uint32_t column;
        uint32_t strip;
        if (!locate(&grid, fish->position, &column, &strip)) {
            continue;
        }
        const uint32_t layer = (uint32_t)((fish->position.z >> BOIDS_CELL_BITS) - LOWEST_LAYER);
        boids_staged *entry = &grid.staged[cursors[strip]++];
        narrow(entry->position, fish->position, BOIDS_POSITION_SHIFT);
        narrow(entry->velocity, fish->velocity, BOIDS_VELOCITY_SHIFT);
        entry->species = (int16_t)shoal->species;
        entry->cell = (uint16_t)(column * BOIDS_COLUMN_CELLS + layer);
        entry->fish = i | resting;
    }
}

static void stage_shoals(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    const boids_world *world = context;
    const boids_grid *grid = &world->grid;
    uint32_t *cursors = grid->chunk_cursors + begin / BOIDS_SHOALS_PER_CHUNK * grid->width;
    for (size_t i = begin; i < end; i++) {
        stage_shoal(world, &world->shoals[i], cursors);
    }
}

static void sort_strip(const boids_grid *shared, size_t strip)
{
    const boids_grid grid = *shared;
    const uint32_t begin = grid.strip_start[strip];
    const uint32_t end = grid.strip_start[strip + 1];
    uint32_t *start = grid.cell_start + strip * grid.strip_size;
    memset(start, 0, grid.strip_size * sizeof *start);
    for (uint32_t i = begin; i < end; i++) {
        start[grid.staged[i].cell]++;
    }
    uint32_t total = begin;
    for (uint32_t cell = 0; cell < grid.strip_size; cell++) {
        total += start[cell];
        start[cell] = total;
    }
    /* Filling each cell from its end keeps the order and leaves its start behind. */
    for (uint32_t i = end; i > begin; i--) {
        const boids_staged *entry = &grid.staged[i - 1];
        const uint32_t place = --start[entry->cell];
        grid.position[0][place] = entry->position[0];
        grid.position[1][place] = entry->position[1];
        grid.position[2][place] = entry->position[2];
        grid.velocity[0][place] = entry->velocity[0];
        grid.velocity[1][place] = entry->velocity[1];
        grid.velocity[2][place] = entry->velocity[2];
        grid.species[place] = entry->species;
        grid.cell[place] = entry->cell;
        grid.fish[place] = entry->fish;
    }
}

static void sort_strips(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    for (size_t strip = begin; strip < end; strip++) {
        sort_strip(context, strip);
    }
}

void boids_grid_fill(boids_world *world)
{
    boids_grid *grid = &world->grid;
    sim_pool *pool = world->host.pool;
    grid->west = (world->submarine.position.x >> BOIDS_CELL_BITS) - (int32_t)(grid->width / 2);
    grid->south = (world->submarine.position.y >> BOIDS_CELL_BITS) - (int32_t)(grid->width / 2);

    sim_pool_run(pool, world->shoal_count, BOIDS_SHOALS_PER_CHUNK, count_strips, world);
    lay_out_strips(grid, chunk_count(world));
    sim_pool_run(pool, world->shoal_count, BOIDS_SHOALS_PER_CHUNK, stage_shoals, world);
    sim_pool_run(pool, grid->width, grid->strips_per_chunk, sort_strips, grid);
}
