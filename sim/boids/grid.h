/* The spatial grid: each tick, a copy of the fish sorted by cell, and what each senses there.
 *
 * A cell is as wide as a fish can see. Cells are numbered upwards, then eastwards, then northwards,
 * so the 27 around a fish are nine runs of the sorted arrays. Fish sense each other in 16 bits,
 * which fit sixteen to a vector: positions in 2048ths of a metre, wrapping, as only nearby ones are
 * subtracted; velocities in 16384ths. */
#ifndef SIM_BOIDS_GRID_H
#define SIM_BOIDS_GRID_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/core/vector.h"

enum {
    BOIDS_CELL_BITS = SIM_FRACTION_BITS + 2, /* 4 m */
    BOIDS_POSITION_SHIFT = 5,                /* bits that sensing drops */
    BOIDS_VELOCITY_SHIFT = 2,
    BOIDS_AXES = 3,
    BOIDS_RUNS = 9,

    /* A fish senses only the first fish of a run, by cell and then by row. No shoal packs this
     * tightly; the limit bounds the time and the sums for any state. */
    BOIDS_RUN_LIMIT = 128,

    /* Squared distances are in 128ths of a square metre, each axis rounded. */
    BOIDS_SQUARE_SHIFT = 15,
    BOIDS_SIGHT_SQUARED = 2048,   /* 4 m */
    BOIDS_CROWDING_SQUARED = 648, /* 2.25 m */

    BOIDS_GRID_PADDING = 32 /* entries that a kernel may read past the last */
};

/* In boids_grid.fish: its shoal does not steer this tick, so it is only sensed. */
#define BOIDS_RESTING UINT32_C(0x80000000)

/* Sums over the fish in sight, the fish itself included. Being integers, they have no order. */
typedef struct boids_sense {
    sim_vector offset;   /* to its own species: cohesion */
    sim_vector velocity; /* of its own species: alignment */
    sim_vector crowding; /* offsets to any fish, weighted by nearness: separation */
    int32_t kin;         /* how many are of its species; zero outside the grid */
} boids_sense;

typedef struct boids_run {
    uint32_t begin;
    uint32_t count;
} boids_run;

/* One cell's fish, and the runs that hold their neighbours. */
typedef struct boids_neighbourhood {
    boids_run cell;
    boids_run runs[BOIDS_RUNS];
} boids_neighbourhood;

typedef struct boids_staged boids_staged;

typedef struct boids_grid {
    uint32_t width;      /* in cells, both ways, with an empty border */
    uint32_t strip_size; /* cells in a strip: those that share a y */
    uint32_t strips_per_chunk;
    int32_t west; /* of the grid, in cells; it follows the submarine */
    int32_t south;
    uint32_t *strip_start; /* index of each strip's first entry, and then the total */
    uint32_t *cell_start;

    /* The sorted entries. */
    int16_t *position[BOIDS_AXES];
    int16_t *velocity[BOIDS_AXES];
    int16_t *species;
    uint16_t *cell; /* within its strip */
    uint32_t *fish; /* index, and BOIDS_RESTING */

    /* For sorting. */
    uint32_t *chunk_cursors; /* for each chunk of shoals and each strip */
    boids_staged *staged;
} boids_grid;

/* Fills senses[fish] for each fish of the cell that is not resting. */
typedef void (*boids_sense_kernel)(const boids_grid *grid, const boids_neighbourhood *around,
                                   boids_sense *senses);

enum { BOIDS_COLUMN_CELLS = 13 /* an empty one, then the sea's 48 m */ };

struct boids_world;

/* Sizes the zeroed world->grid for the world's fish and range. Free it even after a failure. */
bool boids_grid_init(struct boids_world *world);
void boids_grid_free(boids_grid *grid);

/* Sorts the fish into the grid. Those that have strayed beyond it sense nothing. */
void boids_grid_fill(struct boids_world *world);

#endif
