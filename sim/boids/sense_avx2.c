/* The sense kernel for AVX2: one fish against sixteen candidates at a time. */
#include "sim/boids/sense.h"

#if SIM_HAS_AVX2
#include <immintrin.h>

enum { LANES = 16, MAX_BLOCKS = BOIDS_RUNS * BOIDS_RUN_LIMIT / LANES + 2 };

/* Each is eight 32-bit partial sums. Those over kin are negated, since a mask is minus one. */
typedef struct lane_sums {
    __m256i offset[BOIDS_AXES];
    __m256i velocity[BOIDS_AXES];
    __m256i crowding[BOIDS_AXES];
    __m256i kin; /* sixteen 16-bit counts */
} lane_sums;

/* The sixteen entries from LANES - n on make the lanes from n on seem out of sight. */
static const int16_t out_of_sight[2 * LANES] = {
    [LANES] = BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED,
    BOIDS_SIGHT_SQUARED,           BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED,
    BOIDS_SIGHT_SQUARED,           BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED,
    BOIDS_SIGHT_SQUARED,           BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED, BOIDS_SIGHT_SQUARED,
};

SIM_TARGET_AVX2 static inline __m256i load(const int16_t *values)
{
    return _mm256_loadu_si256((const __m256i *)(const void *)values);
}

/* Cuts the runs into blocks of up to LANES. Run lengths are close to random, so the first two
 * blocks of each are written without a branch, and kept only if they hold something. */
static inline size_t cut_blocks(const boids_neighbourhood *around, boids_run blocks[MAX_BLOCKS])
{
    size_t count = 0;
    for (size_t i = 0; i < BOIDS_RUNS; i++) {
        const boids_run run = around->runs[i];
        blocks[count] = run;
        blocks[count + 1] = (boids_run){run.begin + LANES, run.count - LANES};
        for (uint32_t done = 2 * LANES; done < run.count; done += LANES) {
            blocks[count + done / LANES] = (boids_run){run.begin + done, run.count - done};
        }
        count += (run.count + LANES - 1) / LANES;
    }
    return count;
}

SIM_TARGET_AVX2 static inline __m256i add_products(__m256i sums, __m256i a, __m256i b)
{
    return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}

/* Unsigned and saturating, because a lane past a run's end can hold any fish. */
SIM_TARGET_AVX2 static inline __m256i add_square(__m256i squared, __m256i offset)
{
    return _mm256_adds_epu16(squared, _mm256_mulhrs_epi16(offset, offset));
}

SIM_TARGET_AVX2 static inline void sense_block(const boids_grid *grid, uint32_t self,
                                               boids_run block, lane_sums *sums)
{
    const size_t at = block.begin;
    const __m256i x =
        _mm256_sub_epi16(load(grid->position[0] + at), _mm256_set1_epi16(grid->position[0][self]));
    const __m256i y =
        _mm256_sub_epi16(load(grid->position[1] + at), _mm256_set1_epi16(grid->position[1][self]));
    const __m256i z =
        _mm256_sub_epi16(load(grid->position[2] + at), _mm256_set1_epi16(grid->position[2][self]));
    const __m256i unused = load(out_of_sight + (block.count < LANES ? LANES - block.count : 0));
    const __m256i squared = add_square(add_square(add_square(unused, x), y), z);

    const __m256i nearness = _mm256_subs_epu16(_mm256_set1_epi16(BOIDS_CROWDING_SQUARED), squared);
    sums->crowding[0] = add_products(sums->crowding[0], nearness, x);
    sums->crowding[1] = add_products(sums->crowding[1], nearness, y);
    sums->crowding[2] = add_products(sums->crowding[2], nearness, z);

    /* Zero only for a fish that is in sight and of the same species. */
    const __m256i mismatch = _mm256_or_si256(
        _mm256_subs_epu16(squared, _mm256_set1_epi16(BOIDS_SIGHT_SQUARED - 1)),
        _mm256_xor_si256(load(grid->species + at), _mm256_set1_epi16(grid->species[self])));
    const __m256i kin = _mm256_cmpeq_epi16(mismatch, _mm256_setzero_si256());
    sums->offset[0] = add_products(sums->offset[0], kin, x);
    sums->offset[1] = add_products(sums->offset[1], kin, y);
    sums->offset[2] = add_products(sums->offset[2], kin, z);
    sums->velocity[0] = add_products(sums->velocity[0], kin, load(grid->velocity[0] + at));
    sums->velocity[1] = add_products(sums->velocity[1], kin, load(grid->velocity[1] + at));
    sums->velocity[2] = add_products(sums->velocity[2], kin, load(grid->velocity[2] + at));
    sums->kin = _mm256_add_epi16(sums->kin, kin);
}

/* In each half: a, b, a, b, with two partial sums left of each. Faster than a horizontal add. */
SIM_TARGET_AVX2 static inline __m256i fold_pair(__m256i a, __m256i b)
{
    return _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
}

/* The totals of four vectors. */
SIM_TARGET_AVX2 static inline __m128i total_four(__m256i a, __m256i b, __m256i c, __m256i d)
{
    const __m256i first = fold_pair(a, b);
    const __m256i second = fold_pair(c, d);
    const __m256i halves = _mm256_add_epi32(_mm256_unpacklo_epi64(first, second),
                                            _mm256_unpackhi_epi64(first, second));
    return _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

SIM_TARGET_AVX2 static inline void store_totals(const lane_sums *sums, boids_sense *sense)
{
    _Static_assert(sizeof *sense == 10 * sizeof(int32_t), "stored as ten integers in a row");
    const __m256i kin = _mm256_madd_epi16(sums->kin, _mm256_set1_epi16(-1));
    const __m128i first =
        total_four(sums->offset[0], sums->offset[1], sums->offset[2], sums->velocity[0]);
    const __m128i second =
        total_four(sums->velocity[1], sums->velocity[2], sums->crowding[0], sums->crowding[1]);
    const __m128i third = total_four(sums->crowding[2], kin, sums->crowding[2], kin);

    __m128i *words = (__m128i *)(void *)sense;
    _mm_storeu_si128(words, _mm_sub_epi32(_mm_setzero_si128(), first));
    _mm_storeu_si128(words + 1, _mm_sign_epi32(second, _mm_setr_epi32(-1, -1, 1, 1)));
    _mm_storel_epi64(words + 2, third);
}

SIM_TARGET_AVX2 void boids_sense_avx2(const boids_grid *grid, const boids_neighbourhood *around,
                                      boids_sense *senses)
{
    boids_run blocks[MAX_BLOCKS];
    const size_t block_count = cut_blocks(around, blocks);
    const uint32_t end = around->cell.begin + around->cell.count;
    for (uint32_t self = around->cell.begin; self < end; self++) {
        if (grid->fish[self] & BOIDS_RESTING) {
            continue;
        }
        lane_sums sums = {0};
        for (size_t i = 0; i < block_count; i++) {
            sense_block(grid, self, blocks[i], &sums);
        }
        store_totals(&sums, &senses[grid->fish[self]]);
    }
}

#endif
