/* The sense kernel as one would first write it on libfixmath: a call for each operation. */
#include "tests/bench/sim_boids/baselines.h"

static void sense_pair(const boids_grid *grid, uint32_t self, uint32_t other, boids_sense *sense)
{
    fix16_t offset[BOIDS_AXES];
    fix16_t squared = 0;
    for (size_t axis = 0; axis < BOIDS_AXES; axis++) {
        offset[axis] = (int16_t)fix16_sub(grid->position[axis][other], grid->position[axis][self]);
        squared = fix16_add(squared, fix16_mul(2 * offset[axis], offset[axis]));
    }
    if (squared >= BOIDS_SIGHT_SQUARED) {
        return;
    }
    if (squared < BOIDS_CROWDING_SQUARED) {
        const fix16_t nearness = fix16_from_int(BOIDS_CROWDING_SQUARED - squared);
        sense->crowding.x = fix16_add(sense->crowding.x, fix16_mul(nearness, offset[0]));
        sense->crowding.y = fix16_add(sense->crowding.y, fix16_mul(nearness, offset[1]));
        sense->crowding.z = fix16_add(sense->crowding.z, fix16_mul(nearness, offset[2]));
    }
    if (grid->species[other] == grid->species[self]) {
        sense->offset.x = fix16_add(sense->offset.x, offset[0]);
        sense->offset.y = fix16_add(sense->offset.y, offset[1]);
        sense->offset.z = fix16_add(sense->offset.z, offset[2]);
        sense->velocity.x = fix16_add(sense->velocity.x, grid->velocity[0][other]);
        sense->velocity.y = fix16_add(sense->velocity.y, grid->velocity[1][other]);
        sense->velocity.z = fix16_add(sense->velocity.z, grid->velocity[2][other]);
        sense->kin++;
    }
}

void sense_with_libfixmath(const boids_grid *grid, const boids_neighbourhood *around,
                           boids_sense *senses)
{
    const uint32_t end = around->cell.begin + around->cell.count;
    for (uint32_t self = around->cell.begin; self < end; self++) {
        if (grid->fish[self] & BOIDS_RESTING) {
            continue;
        }
        boids_sense sense = {0};
        for (const boids_run *run = around->runs; run < around->runs + BOIDS_RUNS; run++) {
            for (uint32_t other = run->begin; other < run->begin + run->count; other++) {
                sense_pair(grid, self, other, &sense);
            }
        }
        senses[grid->fish[self]] = sense;
    }
}
