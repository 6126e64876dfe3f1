/* Each frame steps the game, times XXH3 of its rows, steps it again and times the recorder, so both
 * find the rows where a game would have left them. Times are this thread's CPU time. */
#include "tests/bench/record/shapes.h"

#include "record/kernels/kernels.h"
#include "tests/bench/measure.h"
#include "tests/bench/record/workloads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GRID_SIDE = 2048,
    CHANGING_CELLS = 20,
    WARM_FRAMES = 8,
    FRAMES = 300,
    LARGE_FRAMES = 30,
    SCALE = 10
};

typedef struct particle {
    uint32_t id;
    uint32_t words[8];
} particle;

typedef struct soldier {
    uint32_t id;
    uint8_t team;
    bool alive;
    int16_t health;
    int64_t gold;
    float position[3];
    uint16_t ammo;
    int8_t mood;
    double heat;
    char name[16];
    const struct soldier *target;
} soldier;

typedef struct grid_line {
    uint8_t cells[GRID_SIDE];
} grid_line;

static void read_target(const void *row, retick_value *value, void *user)
{
    (void)user;
    const soldier *target = ((const soldier *)row)->target;
    value->integer = target != NULL ? target->id : 0;
}

static const retick_field particle_fields[] = {RETICK_FIELD(particle, id, RETICK_U32, RETICK_KEY),
                                               RETICK_FIELD_ARRAY(particle, words, RETICK_U32, 0)};
static const retick_field soldier_fields[] = {
    RETICK_FIELD(soldier, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(soldier, team, RETICK_U8, 0),
    RETICK_FIELD(soldier, alive, RETICK_BOOL, 0),
    RETICK_FIELD(soldier, health, RETICK_I16, 0),
    RETICK_FIELD(soldier, gold, RETICK_I64, 0),
    RETICK_FIELD_ARRAY(soldier, position, RETICK_F32, 0),
    RETICK_FIELD(soldier, ammo, RETICK_U16, 0),
    RETICK_FIELD(soldier, mood, RETICK_I8, 0),
    RETICK_FIELD(soldier, heat, RETICK_F64, 0),
    RETICK_FIELD(soldier, name, RETICK_STRING, 0),
    RETICK_FIELD_READ("target", RETICK_U32, 0, read_target),
};
static const retick_field cell_fields[] = {RETICK_FIELD_COLUMN("cell", uint8_t, RETICK_U8, 0)};
static const retick_field line_fields[] = {RETICK_FIELD_ARRAY(grid_line, cells, RETICK_U8, 0)};
static const retick_field blob_fields[] = {RETICK_FIELD(grid_line, cells, RETICK_BLOB, 0)};

static uint32_t next_number(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

/* Unique, and in no order. */
static uint32_t id_of(size_t row)
{
    return (uint32_t)row * 2654435761U;
}

static void step_particles(void *rows, size_t size, bool is_first)
{
    particle *particles = rows;
    for (size_t row = 0; row < size / sizeof *particles; row++) {
        particles[row].id = id_of(row);
        for (size_t i = 0; i < RETICK_COUNT(particles->words); i++) {
            particles[row].words[i] += is_first ? next_number() : (uint32_t)row | 1;
        }
    }
}

static void step_soldiers(void *rows, size_t size, bool is_first)
{
    soldier *soldiers = rows;
    const size_t count = size / sizeof *soldiers;
    for (size_t row = 0; row < count; row++) {
        soldier *self = &soldiers[row];
        const uint32_t noise = next_number();
        if (is_first) {
            self->id = id_of(row);
            self->team = (uint8_t)(noise % 8);
            self->target = &soldiers[next_number() % count];
            for (size_t i = 0; i < 4 + noise / 8 % 12; i++) {
                self->name[i] = (char)('a' + next_number() % 26);
            }
        }
        self->alive = noise % 16 != 0;
        self->health = (int16_t)(noise % 2000);
        self->gold += noise;
        self->position[noise % 3] += 0.25F;
        self->ammo++;
        self->mood = (int8_t)(noise % 100);
        self->heat += 0.1;
    }
}

static void step_grid(void *rows, size_t size, bool is_first)
{
    uint8_t *cells = rows;
    for (size_t i = 0; is_first && i < size; i++) {
        cells[i] = (uint8_t)next_number();
    }
    for (size_t i = 0; i < CHANGING_CELLS; i++) {
        cells[(uint64_t)next_number() * size >> 32]++;
    }
}

typedef struct layout {
    const retick_field *fields;
    size_t field_count;
    size_t stride;
    size_t count;
    void (*step)(void *rows, size_t size, bool is_first);
} layout;

#define FIELDS(array) array, RETICK_COUNT(array)
static const layout particles = {FIELDS(particle_fields), sizeof(particle), 100000, step_particles};
static const layout soldiers = {FIELDS(soldier_fields), sizeof(soldier), 20000, step_soldiers};
static const layout cells = {FIELDS(cell_fields), 1, GRID_SIDE *GRID_SIDE, step_grid};
static const layout lines = {FIELDS(line_fields), sizeof(grid_line), GRID_SIDE, step_grid};
static const layout blobs = {FIELDS(blob_fields), sizeof(grid_line), GRID_SIDE, step_grid};

typedef struct shape {
    const char *name;
    const layout *rows;
    uint32_t flags;
    bool singly;
    double target;
} shape;

static const shape shapes[] = {
    {"100,000 keyed rows of nine words", &particles, 0, false, 3},
    {"nine words, unordered", &particles, RETICK_UNORDERED, false, 20},
    {"nine words, a row at a time", &particles, 0, true, 9},
    {"2048 x 2048 grid, 20 cells changing: a row for each cell", &cells, 0, false, 4},
    {"the grid: a row for each line, as an array", &lines, 0, false, 4},
    {"the grid: a row for each line, as a blob", &blobs, 0, false, 4},
    {"20,000 rows of mixed members", &soldiers, 0, false, 12},
    {"mixed, a row at a time", &soldiers, 0, true, 20},
    {"mixed, a row at a time and unordered", &soldiers, RETICK_UNORDERED, true, 35},
};

typedef struct shape_cost {
    double median; /* milliseconds */
    double slow;   /* the 99th percentile */
    double baseline;
    double state_bytes;
    double memory; /* that the recorder holds at the end, less what it held with no rows */
} shape_cost;

static void *allocate_tallied(size_t size, void *user)
{
    *(atomic_size_t *)user += size;
    return aligned_alloc(64, (size + 63) / 64 * 64);
}

static void release_tallied(void *block, size_t size, void *user)
{
    *(atomic_size_t *)user -= size;
    free(block);
}

static int discard(const void *bytes, size_t size, void *user)
{
    (void)bytes;
    (void)size;
    (void)user;
    return 0;
}

static void record_frame(retick_recorder *recorder, retick_table table, int64_t frame,
                         const shape *kind, const uint8_t *rows, size_t count)
{
    const size_t stride = kind->rows->stride;
    const size_t step = kind->singly ? 1 : count;
    retick_begin(recorder, frame);
    for (size_t row = 0; row < count; row += step) {
        retick_rows(recorder, table, rows + row * stride, step, stride);
    }
    retick_end(recorder);
}

static shape_cost measure_shape(const shape *kind, size_t count, size_t frames)
{
    static _Atomic uint64_t sink;
    static double times[2][FRAMES];
    const size_t size = count * kind->rows->stride;
    uint8_t *rows = calloc(size, 1);
    if (rows == NULL) {
        bench_fail("out of memory");
    }
    atomic_size_t held = 0;
    retick_recorder *recorder =
        retick_open(&(retick_desc){.size = sizeof(retick_desc),
                                   .allocator = {allocate_tallied, release_tallied, &held},
                                   .io = {.write = discard}});
    const retick_table table = retick_define(recorder, "rows", RETICK_STATE | kind->flags,
                                             kind->rows->fields, kind->rows->field_count);
    record_frame(recorder, table, 0, kind, rows, 0);
    const double held_without_rows = (double)held;
    for (size_t frame = 0; frame < WARM_FRAMES + frames; frame++) {
        const size_t at = frame > WARM_FRAMES ? frame - WARM_FRAMES : 0;
        kind->rows->step(rows, size, frame == 0);
        double start = bench_thread_seconds();
        atomic_fetch_add(&sink, (rtk_kernels_avx512() != NULL ? baseline_xxh3_avx512
                                                              : baseline_xxh3)(rows, size));
        times[1][at] = (bench_thread_seconds() - start) * 1000;
        kind->rows->step(rows, size, false);
        start = bench_thread_seconds();
        record_frame(recorder, table, (int64_t)frame + 1, kind, rows, count);
        times[0][at] = (bench_thread_seconds() - start) * 1000;
    }
    const shape_cost cost = {
        bench_percentile(times[0], frames, 0.5), bench_percentile(times[0], frames, 0.99),
        bench_percentile(times[1], frames, 0.5), (double)size, (double)held - held_without_rows};
    if (retick_close(recorder) != RETICK_OK) {
        bench_fail("the recorder failed");
    }
    free(rows);
    return cost;
}

static void print_share(const char *what, double ours, double baseline, const char *unit)
{
    printf("      %-56s %10.4g %10.4g %-6s %7.2fx\n", what, ours, baseline, unit, ours / baseline);
}

static void print_details(const shape_cost *cost)
{
    print_share("99th percentile, against the median", cost->slow, cost->median, "ms");
    print_share("memory, against the state", cost->memory / 1e6, cost->state_bytes / 1e6, "MB");
}

void bench_shapes(const char *filter)
{
    bench_heading("Checksums of a frame, against XXH3 of its bytes");
    for (const shape *kind = shapes; kind < shapes + RETICK_COUNT(shapes); kind++) {
        if (filter != NULL && strstr(kind->name, filter) == NULL) {
            continue;
        }
        const size_t count = kind->rows->count;
        const shape_cost cost = measure_shape(kind, count, FRAMES);
        bench_ratio(kind->name, cost.median, cost.baseline, "ms", BENCH_AT_MOST, kind->target);
        print_details(&cost);
        const bool fits = count * SCALE <= RTK_MAX_ROWS;
        const shape_cost large =
            measure_shape(kind, fits ? count * SCALE : RTK_MAX_ROWS, LARGE_FRAMES);
        bench_ratio(fits ? "  at ten times the rows" : "  at the limit of 2^24 rows", large.median,
                    large.baseline, "ms", BENCH_AT_MOST, kind->target);
        print_details(&large);
    }
}
