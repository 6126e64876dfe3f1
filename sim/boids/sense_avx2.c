/* The sense kernel for AVX2: one fish against sixteen candidates at a time. */
#include "sim/boids/sense.h"

#if SIM_HAS_AVX2
#include <immintrin.h>

enum { LANES = 16, CAPACITY = BOIDS_RUNS * BOIDS_RUN_LIMIT + 2 * LANES };

_Static_assert((BOIDS_SIGHT_SQUARED & (BOIDS_SIGHT_SQUARED - 1)) == 0, "tested with a mask");

/* A cell's nine runs laid end to end, which all its fish share. It spares them the part-filled
 * vector at the end of each run. */
typedef struct candidates {
    _Alignas(32) int16_t position[BOIDS_AXES][CAPACITY];
    int16_t velocity[BOIDS_AXES][CAPACITY];
    int16_t species[CAPACITY];
    int16_t kin[CAPACITY]; /* minus one for the present fish's kin in sight, and otherwise zero */
    size_t count;
} candidates;

/* Each is eight 32-bit partial sums. Those over kin are negated, since the mask is minus one. */
typedef struct lane_sums {
    __m256i offset[BOIDS_AXES];
    __m256i velocity[BOIDS_AXES];
    __m256i crowding[BOIDS_AXES];
    __m256i kin; /* sixteen 16-bit counts */
} lane_sums;

SIM_TARGET_AVX2 static inline __m256i load(const int16_t *values)
{
    return _mm256_loadu_si256((const __m256i *)(const void *)values);
}

SIM_TARGET_AVX2 static inline void store(int16_t *values, __m256i vector)
{
    _mm256_storeu_si256((__m256i *)(void *)values, vector);
}

SIM_TARGET_AVX2 static inline void copy_block(const boids_grid *grid, size_t from,
                                              candidates *nearby, size_t to)
{
    store(nearby->position[0] + to, load(grid->position[0] + from));
    store(nearby->position[1] + to, load(grid->position[1] + from));
    store(nearby->position[2] + to, load(grid->position[2] + from));
    store(nearby->velocity[0] + to, load(grid->velocity[0] + from));
    store(nearby->velocity[1] + to, load(grid->velocity[1] + from));
    store(nearby->velocity[2] + to, load(grid->velocity[2] + from));
    store(nearby->species + to, load(grid->species + from));
}

/* Whole vectors are copied, and the next run overwrites the excess. Run lengths are close to
 * random, so two vectors are always copied, which is cheaper than a branch. */
SIM_TARGET_AVX2 static inline void gather(const boids_grid *shared,
                                          const boids_neighbourhood *around, candidates *nearby)
{
    const boids_grid grid = *shared;
    size_t count = 0;
    for (size_t i = 0; i < BOIDS_RUNS; i++) {
        const boids_run run = around->runs[i];
        copy_block(&grid, run.begin, nearby, count);
        copy_block(&grid, run.begin + LANES, nearby, count + LANES);
        for (size_t done = 2 * LANES; done < run.count; done += LANES) {
            copy_block(&grid, run.begin + done, nearby, count + done);
        }
        count += run.count;
    }
    /* The last vector is filled up with fish as far from the cell as 16 bits allow. */
    const int16_t far_away = (int16_t)(grid.position[0][around->cell.begin] + INT16_MIN);
    store(nearby->position[0] + count, _mm256_set1_epi16(far_away));
    nearby->count = count;
}

SIM_TARGET_AVX2 static inline __m256i add_products(__m256i sums, __m256i a, __m256i b)
{
    return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}

/* Unsigned and saturating, because the filling is far away. */
SIM_TARGET_AVX2 static inline __m256i squared_length(__m256i x, __m256i y, __m256i z)
{
    const __m256i level = _mm256_adds_epu16(_mm256_mulhrs_epi16(x, x), _mm256_mulhrs_epi16(y, y));
    return _mm256_adds_epu16(level, _mm256_mulhrs_epi16(z, z));
}

SIM_TARGET_AVX2 static inline void sum_offsets(const boids_grid *grid, uint32_t self,
                                               candidates *nearby, lane_sums *sums)
{
    const __m256i own_x = _mm256_set1_epi16(grid->position[0][self]);
    const __m256i own_y = _mm256_set1_epi16(grid->position[1][self]);
    const __m256i own_z = _mm256_set1_epi16(grid->position[2][self]);
    const __m256i own_species = _mm256_set1_epi16(grid->species[self]);
    const size_t count = nearby->count;
    for (size_t at = 0; at < count; at += LANES) {
        const __m256i x = _mm256_sub_epi16(load(nearby->position[0] + at), own_x);
        const __m256i y = _mm256_sub_epi16(load(nearby->position[1] + at), own_y);
        const __m256i z = _mm256_sub_epi16(load(nearby->position[2] + at), own_z);
        const __m256i squared = squared_length(x, y, z);

        const __m256i nearness =
            _mm256_subs_epu16(_mm256_set1_epi16(BOIDS_CROWDING_SQUARED), squared);
        sums->crowding[0] = add_products(sums->crowding[0], nearness, x);
        sums->crowding[1] = add_products(sums->crowding[1], nearness, y);
        sums->crowding[2] = add_products(sums->crowding[2], nearness, z);

        /* Out of sight sets a bit that no species has. */
        const __m256i beyond = _mm256_and_si256(squared, _mm256_set1_epi16(-BOIDS_SIGHT_SQUARED));
        const __m256i kin =
            _mm256_cmpeq_epi16(_mm256_or_si256(beyond, load(nearby->species + at)), own_species);
        store(nearby->kin + at, kin);
        sums->offset[0] = add_products(sums->offset[0], kin, x);
        sums->offset[1] = add_products(sums->offset[1], kin, y);
        sums->offset[2] = add_products(sums->offset[2], kin, z);
    }
}

/* A loop of its own, so that all sums stay in registers. */
SIM_TARGET_AVX2 static inline void sum_velocities(const candidates *nearby, lane_sums *sums)
{
    for (size_t at = 0; at < nearby->count; at += LANES) {
        const __m256i kin = load(nearby->kin + at);
        sums->velocity[0] = add_products(sums->velocity[0], kin, load(nearby->velocity[0] + at));
        sums->velocity[1] = add_products(sums->velocity[1], kin, load(nearby->velocity[1] + at));
        sums->velocity[2] = add_products(sums->velocity[2], kin, load(nearby->velocity[2] + at));
        sums->kin = _mm256_add_epi16(sums->kin, kin);
    }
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
    candidates nearby;
    gather(grid, around, &nearby);
    const uint32_t end = around->cell.begin + around->cell.count;
    for (uint32_t self = around->cell.begin; self < end; self++) {
        if (grid->fish[self] & BOIDS_RESTING) {
            continue;
        }
        lane_sums sums = {0};
        sum_offsets(grid, self, &nearby, &sums);
        sum_velocities(&nearby, &sums);
        store_totals(&sums, &senses[grid->fish[self]]);
    }
}

#endif
