/* The sense kernel for NEON: one fish against eight candidates at a time. */
#include "sim/boids/sense.h"

#if SIM_HAS_NEON
#include <arm_neon.h>

enum { LANES = 8 };

typedef struct lane_sums {
    int32x4_t offset[BOIDS_AXES];
    int32x4_t velocity[BOIDS_AXES];
    int32x4_t crowding[BOIDS_AXES];
    int16x8_t kin;
} lane_sums;

static const uint16_t lane_numbers[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};

static inline int16x8_t offsets(const int16_t *positions, uint32_t self, uint32_t at)
{
    return vsubq_s16(vld1q_s16(positions + at), vdupq_n_s16(positions[self]));
}

/* Saturating, because a lane past a run's end can hold any fish. */
static inline uint16x8_t add_square(uint16x8_t squared, int16x8_t offset)
{
    return vqaddq_u16(squared, vreinterpretq_u16_s16(vqrdmulhq_s16(offset, offset)));
}

static inline int32x4_t add_products(int32x4_t sums, int16x8_t a, int16x8_t b)
{
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
}

static inline int32x4_t add_masked(int32x4_t sums, int16x8_t mask, int16x8_t values)
{
    return vpadalq_s16(sums, vandq_s16(mask, values));
}

/* `left` candidates remain in the run, from `at` on. */
static inline void sense_block(const boids_grid *grid, uint32_t self, uint32_t at, uint32_t left,
                               lane_sums *sums)
{
    const int16x8_t x = offsets(grid->position[0], self, at);
    const int16x8_t y = offsets(grid->position[1], self, at);
    const int16x8_t z = offsets(grid->position[2], self, at);
    const uint16x8_t unused = vcgeq_u16(vld1q_u16(lane_numbers), vdupq_n_u16((uint16_t)left));
    const uint16x8_t squared = add_square(add_square(add_square(unused, x), y), z);

    const int16x8_t nearness =
        vreinterpretq_s16_u16(vqsubq_u16(vdupq_n_u16(BOIDS_CROWDING_SQUARED), squared));
    sums->crowding[0] = add_products(sums->crowding[0], nearness, x);
    sums->crowding[1] = add_products(sums->crowding[1], nearness, y);
    sums->crowding[2] = add_products(sums->crowding[2], nearness, z);

    const uint16x8_t in_sight = vcltq_u16(squared, vdupq_n_u16(BOIDS_SIGHT_SQUARED));
    const uint16x8_t alike =
        vceqq_s16(vld1q_s16(grid->species + at), vdupq_n_s16(grid->species[self]));
    const int16x8_t kin = vreinterpretq_s16_u16(vandq_u16(in_sight, alike));
    sums->offset[0] = add_masked(sums->offset[0], kin, x);
    sums->offset[1] = add_masked(sums->offset[1], kin, y);
    sums->offset[2] = add_masked(sums->offset[2], kin, z);
    sums->velocity[0] = add_masked(sums->velocity[0], kin, vld1q_s16(grid->velocity[0] + at));
    sums->velocity[1] = add_masked(sums->velocity[1], kin, vld1q_s16(grid->velocity[1] + at));
    sums->velocity[2] = add_masked(sums->velocity[2], kin, vld1q_s16(grid->velocity[2] + at));
    sums->kin = vsubq_s16(sums->kin, kin);
}

static inline sim_vector total(const int32x4_t sums[BOIDS_AXES])
{
    return (sim_vector){vaddvq_s32(sums[0]), vaddvq_s32(sums[1]), vaddvq_s32(sums[2])};
}

void boids_sense_neon(const boids_grid *grid, const boids_neighbourhood *around,
                      boids_sense *senses)
{
    const uint32_t end = around->cell.begin + around->cell.count;
    for (uint32_t self = around->cell.begin; self < end; self++) {
        if (grid->fish[self] & BOIDS_RESTING) {
            continue;
        }
        lane_sums sums = {0};
        for (size_t i = 0; i < BOIDS_RUNS; i++) {
            const boids_run run = around->runs[i];
            for (uint32_t done = 0; done < run.count; done += LANES) {
                sense_block(grid, self, run.begin + done, run.count - done, &sums);
            }
        }
        senses[grid->fish[self]] = (boids_sense){total(sums.offset), total(sums.velocity),
                                                 total(sums.crowding), vaddvq_s16(sums.kin)};
    }
}

#endif
