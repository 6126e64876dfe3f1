/* Boids as a game without determinism would write them: floats on a grid, eight at a time. */
#include "tests/bench/sim_boids/baselines.h"

#include <stdlib.h>
#include <string.h>

#include "tests/bench/measure.h"

#if SIM_HAS_AVX2
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma,popcnt")))

enum { LANES = 8, LAYERS = 14, FEATURES = 7, SPECIES = 6, SUMS = 9 };

static const float cell_size = 4.0f;
static const float sight_squared = 16.0f;
static const float crowding_squared = 2.25f * 2.25f;

/* Position, velocity and species are the features that neighbours see. */
typedef struct float_fish {
    float feature[FEATURES];
    uint32_t shoal;
} float_fish;

typedef struct float_shoal {
    float centre[BOIDS_AXES];
    float course[BOIDS_AXES];
} float_shoal;

struct float_sea {
    uint32_t count;
    uint32_t width;
    float west;
    float south;
    float_fish *fish;
    float_shoal *shoals;
    uint32_t *cell_of;
    uint32_t *cell_start;
    uint32_t *sorted_fish;
    float *sorted[FEATURES];
    uint64_t sightings;
};

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (block == NULL) {
        bench_fail("out of memory for the float grid");
    }
    return block;
}

static size_t cell_count(const float_sea *sea)
{
    return (size_t)sea->width * sea->width * LAYERS;
}

float_sea *float_sea_open(const boids_world *world)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return NULL;
    }
    float_sea *sea = allocate(1, sizeof *sea);
    sea->count = world->fish_count;
    sea->width = world->grid.width;
    sea->fish = allocate(sea->count, sizeof *sea->fish);
    sea->shoals = allocate(world->shoal_count, sizeof *sea->shoals);
    sea->cell_of = allocate(sea->count, sizeof *sea->cell_of);
    sea->cell_start = allocate(cell_count(sea) + 1, sizeof *sea->cell_start);
    sea->sorted_fish = allocate(sea->count, sizeof *sea->sorted_fish);
    for (size_t i = 0; i < FEATURES; i++) {
        sea->sorted[i] = allocate(sea->count + LANES, sizeof(float));
    }
    return sea;
}

void float_sea_close(float_sea *sea)
{
    for (size_t i = 0; i < FEATURES; i++) {
        free(sea->sorted[i]);
    }
    free(sea->fish);
    free(sea->shoals);
    free(sea->cell_of);
    free(sea->cell_start);
    free(sea->sorted_fish);
    free(sea);
}

static void to_floats(float *floats, sim_vector v)
{
    floats[0] = fix16_to_float(v.x);
    floats[1] = fix16_to_float(v.y);
    floats[2] = fix16_to_float(v.z);
}

void float_sea_copy(float_sea *sea, const boids_world *world)
{
    sea->west = (float)world->grid.west * cell_size;
    sea->south = (float)world->grid.south * cell_size;
    for (uint32_t s = 0; s < world->shoal_count; s++) {
        const boids_shoal *shoal = &world->shoals[s];
        to_floats(sea->shoals[s].centre, shoal->centre);
        to_floats(sea->shoals[s].course, boids_along(shoal->heading, F16(0.2)));
        for (uint32_t i = shoal->first; i < shoal->first + shoal->size; i++) {
            to_floats(sea->fish[i].feature, world->fish[i].position);
            to_floats(sea->fish[i].feature + BOIDS_AXES, world->fish[i].velocity);
            sea->fish[i].feature[SPECIES] = (float)shoal->species;
            sea->fish[i].shoal = s;
        }
    }
}

static uint32_t cell_along(float distance, uint32_t cells)
{
    return (uint32_t)sim_clamp((int32_t)(distance / cell_size), 1, (int32_t)cells - 2);
}

TARGET static void sort_by_cell(float_sea *sea)
{
    const size_t cells = cell_count(sea);
    uint32_t *start = sea->cell_start;
    memset(start, 0, (cells + 1) * sizeof *start);
    for (uint32_t i = 0; i < sea->count; i++) {
        const float *position = sea->fish[i].feature;
        const uint32_t x = cell_along(position[0] - sea->west, sea->width);
        const uint32_t y = cell_along(position[1] - sea->south, sea->width);
        const uint32_t z = cell_along(position[2] + (LAYERS - 1) * cell_size, LAYERS);
        sea->cell_of[i] = (y * sea->width + x) * LAYERS + z;
        start[sea->cell_of[i]]++;
    }
    uint32_t total = 0;
    for (size_t cell = 0; cell <= cells; cell++) {
        total += start[cell];
        start[cell] = total;
    }
    for (uint32_t i = 0; i < sea->count; i++) {
        const uint32_t place = --start[sea->cell_of[i]];
        sea->sorted_fish[place] = i;
        for (size_t feature = 0; feature < FEATURES; feature++) {
            sea->sorted[feature][place] = sea->fish[i].feature[feature];
        }
    }
}

TARGET static inline __m256 offsets(const float *values, uint32_t self, uint32_t at)
{
    return _mm256_sub_ps(_mm256_loadu_ps(values + at), _mm256_set1_ps(values[self]));
}

TARGET static inline __m256 add_masked(__m256 sums, __m256 mask, __m256 values)
{
    return _mm256_add_ps(sums, _mm256_and_ps(mask, values));
}

/* Sums are offsets, velocities and crowding. Returns how many kin are in sight. */
TARGET static inline uint32_t sense_block(float *const *sorted, uint32_t self, uint32_t at,
                                          uint32_t left, __m256 sums[SUMS])
{
    const __m256 x = offsets(sorted[0], self, at);
    const __m256 y = offsets(sorted[1], self, at);
    const __m256 z = offsets(sorted[2], self, at);
    const __m256 squared = _mm256_fmadd_ps(z, z, _mm256_fmadd_ps(y, y, _mm256_mul_ps(x, x)));
    const __m256 used = _mm256_castsi256_ps(_mm256_cmpgt_epi32(
        _mm256_set1_epi32((int32_t)left), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
    const __m256 seen =
        _mm256_and_ps(used, _mm256_cmp_ps(squared, _mm256_set1_ps(sight_squared), _CMP_LT_OQ));
    const __m256 nearness =
        _mm256_and_ps(used, _mm256_max_ps(_mm256_sub_ps(_mm256_set1_ps(crowding_squared), squared),
                                          _mm256_setzero_ps()));
    const __m256 kin =
        _mm256_and_ps(seen, _mm256_cmp_ps(_mm256_loadu_ps(sorted[SPECIES] + at),
                                          _mm256_set1_ps(sorted[SPECIES][self]), _CMP_EQ_OQ));
    sums[0] = add_masked(sums[0], kin, x);
    sums[1] = add_masked(sums[1], kin, y);
    sums[2] = add_masked(sums[2], kin, z);
    sums[3] = add_masked(sums[3], kin, _mm256_loadu_ps(sorted[3] + at));
    sums[4] = add_masked(sums[4], kin, _mm256_loadu_ps(sorted[4] + at));
    sums[5] = add_masked(sums[5], kin, _mm256_loadu_ps(sorted[5] + at));
    sums[6] = _mm256_fmadd_ps(nearness, x, sums[6]);
    sums[7] = _mm256_fmadd_ps(nearness, y, sums[7]);
    sums[8] = _mm256_fmadd_ps(nearness, z, sums[8]);
    return (uint32_t)__builtin_popcount((unsigned)_mm256_movemask_ps(kin));
}

/* The totals of three vectors, and a zero. */
TARGET static inline __m128 total_three(__m256 a, __m256 b, __m256 c)
{
    const __m256 halves =
        _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, _mm256_setzero_ps()));
    return _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1));
}

TARGET static inline __m128 load_three(const float *values)
{
    return _mm_setr_ps(values[0], values[1], values[2], 0.0f);
}

TARGET static inline __m128 add_scaled(__m128 sum, float factor, __m128 v)
{
    return _mm_fmadd_ps(_mm_set1_ps(factor), v, sum);
}

/* The rules, with the herring's strengths. */
TARGET static inline void steer_and_move(float_sea *sea, uint32_t index, const __m256 sums[SUMS],
                                         uint32_t kin)
{
    float_fish *fish = &sea->fish[index];
    const float_shoal *shoal = &sea->shoals[fish->shoal];
    const __m128 position = load_three(fish->feature);
    const __m128 before = load_three(fish->feature + BOIDS_AXES);
    const float share = 1.0f / (float)kin;

    __m128 velocity = add_scaled(before, -0.26f, before);
    velocity = add_scaled(velocity, 0.004f * share, total_three(sums[0], sums[1], sums[2]));
    velocity = add_scaled(velocity, 0.22f * share, total_three(sums[3], sums[4], sums[5]));
    velocity = add_scaled(velocity, -0.008f, total_three(sums[6], sums[7], sums[8]));
    velocity = add_scaled(velocity, 0.04f, load_three(shoal->course));
    velocity = add_scaled(velocity, 0.0016f, _mm_sub_ps(load_three(shoal->centre), position));
    const float speed_squared = _mm_cvtss_f32(_mm_dp_ps(velocity, velocity, 0x71));
    velocity = add_scaled(velocity, 1.25f * (0.04f - speed_squared), velocity);

    float moved[2 * 4];
    _mm_storeu_ps(moved, _mm_add_ps(position, velocity));
    _mm_storeu_ps(moved + BOIDS_AXES, velocity);
    memcpy(fish->feature, moved, sizeof(float) * 2 * BOIDS_AXES);
}

/* Cuts the nine runs around a cell into blocks, each with the number left in its run. */
static size_t cut_blocks(const float_sea *sea, uint32_t cell, boids_run *blocks)
{
    size_t count = 0;
    for (int32_t y = -1; y <= 1; y++) {
        for (int32_t x = -1; x <= 1; x++) {
            const uint32_t *start =
                sea->cell_start + cell + (y * (ptrdiff_t)sea->width + x) * LAYERS;
            const uint32_t size =
                (uint32_t)sim_min((int32_t)(start[2] - start[-1]), BOIDS_RUN_LIMIT);
            for (uint32_t done = 0; done < size; done += LANES) {
                blocks[count++] = (boids_run){start[-1] + done, size - done};
            }
        }
    }
    return count;
}

TARGET void float_sea_tick(float_sea *sea)
{
    sort_by_cell(sea);
    sea->sightings = 0;
    for (uint32_t self = 0; self < sea->count;) {
        const uint32_t cell = sea->cell_of[sea->sorted_fish[self]];
        boids_run blocks[BOIDS_RUNS * BOIDS_RUN_LIMIT / LANES];
        const size_t block_count = cut_blocks(sea, cell, blocks);
        for (; self < sea->cell_start[cell + 1]; self++) {
            __m256 sums[SUMS] = {0};
            uint32_t kin = 0;
            for (size_t i = 0; i < block_count; i++) {
                kin += sense_block(sea->sorted, self, blocks[i].begin, blocks[i].count, sums);
            }
            sea->sightings += kin;
            steer_and_move(sea, sea->sorted_fish[self], sums, kin > 0 ? kin : 1);
        }
    }
}

double float_sea_kin(const float_sea *sea)
{
    return (double)sea->sightings / sea->count;
}

#endif
