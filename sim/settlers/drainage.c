/* The flood takes cells in order of height from one bucket a centimetre. Each cell is queued once,
 * so a count of the heights gives each bucket its exact slice of one array. */
#include "sim/settlers/drainage.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"

#if defined(__GNUC__) && !defined(__TINYC__)
#define HAS_BUILTINS 1
#else
#define HAS_BUILTINS 0
#endif

enum { UNSEEN = 0x80, WORD_BITS = 64, ROWS_A_JOB = 16, LOOK_AHEAD = 12 };

typedef struct bucket {
    uint32_t head;
    uint32_t tail;
} bucket;

typedef struct height_queue {
    bucket *buckets;
    uint32_t *cells;
    uint64_t *filled;       /* a bit for each bucket that is not empty */
    uint64_t *filled_words; /* a bit for each word of `filled` that is not zero */
    uint32_t lowest;        /* no bucket below this is filled */
} height_queue;

static inline uint32_t lowest_bit(uint64_t bits)
{
#if HAS_BUILTINS
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t index = 0;
    for (; (bits & 1) == 0; bits >>= 1) {
        index++;
    }
    return index;
#endif
}

static inline void push(height_queue *queue, uint32_t height, uint32_t cell)
{
    const uint32_t word = height / WORD_BITS;
    queue->cells[queue->buckets[height].tail++] = cell;
    queue->filled[word] |= (uint64_t)1 << (height % WORD_BITS);
    queue->filled_words[word / WORD_BITS] |= (uint64_t)1 << (word % WORD_BITS);
    queue->lowest = height < queue->lowest ? height : queue->lowest;
}

/* The queue must not be empty. Leaves the cell's height in `lowest`. */
static inline uint32_t pop(height_queue *queue)
{
    uint32_t word = queue->lowest / WORD_BITS;
    if (queue->filled[word] == 0) {
        uint32_t group = word / WORD_BITS;
        queue->filled_words[group] &= ~((uint64_t)1 << (word % WORD_BITS));
        while (queue->filled[word] == 0) {
            if (queue->filled_words[group] == 0) {
                group++;
                continue;
            }
            word = group * WORD_BITS + lowest_bit(queue->filled_words[group]);
            queue->filled_words[group] &=
                ~((uint64_t)(queue->filled[word] == 0) << (word % WORD_BITS));
        }
    }
    const uint32_t bit = lowest_bit(queue->filled[word]);
    queue->lowest = word * WORD_BITS + bit;
    bucket *from = &queue->buckets[queue->lowest];
    const uint32_t cell = queue->cells[from->head++];
    queue->filled[word] ^= (uint64_t)(from->head == from->tail) << bit;
    return cell;
}

static void queue_free(height_queue *queue)
{
    free(queue->buckets);
    free(queue->cells);
    free(queue->filled);
    free(queue->filled_words);
}

/* Also marks the land as unseen, and counts it. */
static bool queue_init(height_queue *queue, world_land *land, size_t *land_count)
{
    const size_t cells = land_cells(land);
    const int32_t *altitude = land->altitude;
    uint8_t *flow = land->flow;
    const size_t heights = (size_t)LAND_MAX_ALTITUDE_CM + 1;
    /* Only the pages that hold the map's own range of heights are ever touched. */
    queue->buckets = calloc(heights, sizeof *queue->buckets);
    queue->filled = calloc(heights / WORD_BITS + 1, sizeof *queue->filled);
    queue->filled_words = calloc(heights / WORD_BITS / WORD_BITS + 1, sizeof *queue->filled_words);
    if (!queue->buckets || !queue->filled || !queue->filled_words) {
        return false;
    }
    int32_t highest = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        const int32_t height = altitude[cell];
        flow[cell] = height > 0 ? UNSEEN : LAND_OUTLET;
        if (height > 0) {
            queue->buckets[height].tail++;
            highest = height > highest ? height : highest;
        }
    }
    uint32_t start = 0;
    for (int32_t height = 1; height <= highest; height++) {
        const uint32_t size = queue->buckets[height].tail;
        queue->buckets[height] = (bucket){start, start};
        start += size;
    }
    *land_count = start;
    queue->cells = calloc((size_t)start + LOOK_AHEAD + 1, sizeof *queue->cells);
    return queue->cells != NULL;
}

/* The flood starts from the land on the coast and on the map's edge. */
static void push_shores(height_queue *queue, world_land *land)
{
    const uint32_t width = land->width;
    for (uint32_t y = 0; y < land->height; y++) {
        const int32_t *row = land->altitude + (size_t)y * width;
        const bool edge_row = y == 0 || y + 1 == land->height;
        const int32_t *above = edge_row ? row : row - width;
        const int32_t *below = edge_row ? row : row + width;
        for (uint32_t x = 0; x < width; x++) {
            if (row[x] == 0) {
                continue;
            }
            /* One of the differences is negative if a neighbour is zero. */
            if (edge_row || x == 0 || x + 1 == width ||
                ((above[x - 1] - 1) | (above[x] - 1) | (above[x + 1] - 1) | (row[x - 1] - 1) |
                 (row[x + 1] - 1) | (below[x - 1] - 1) | (below[x] - 1) | (below[x + 1] - 1)) < 0) {
                land->flow[y * width + x] = LAND_OUTLET;
                push(queue, (uint32_t)row[x], y * width + x);
            }
        }
    }
}

/* A bit for each direction in which the neighbour is unseen. */
static inline uint32_t unseen_around(const world_land *land, uint32_t cell)
{
    const uint8_t *here = land->flow + cell;
    if (*here != LAND_OUTLET) {
        const uint8_t *above = here - land->width;
        const uint8_t *below = here + land->width;
        return (uint32_t)(here[1] >> 7 | below[1] >> 7 << 1 | below[0] >> 7 << 2 |
                          below[-1] >> 7 << 3 | here[-1] >> 7 << 4 | above[-1] >> 7 << 5 |
                          above[0] >> 7 << 6 | above[1] >> 7 << 7);
    }
    const int64_t x = cell % land->width;
    const int64_t y = cell / land->width;
    uint32_t unseen = 0;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        if (land_contains(land, x + land_step_x[direction], y + land_step_y[direction]) &&
            land->flow[land_neighbour(land, cell, direction)] == UNSEEN) {
            unseen |= 1U << direction;
        }
    }
    return unseen;
}

/* The flood leaps about the map, but the cells that come next lie side by side in the queue, so
 * their surroundings can be fetched early. A slot that is not filled yet holds zero. */
#if HAS_BUILTINS
/* Unless it is inlined first, gcc finds that it has no effect and drops the call. */
__attribute__((always_inline))
#endif
static inline void
fetch_ahead(const height_queue *queue, const world_land *land)
{
#if HAS_BUILTINS
    const uint32_t width = land->width;
    const uint32_t cell = queue->cells[queue->buckets[queue->lowest].head + LOOK_AHEAD];
    const uint32_t above = cell >= width ? cell - width : cell;
    const uint32_t below = cell + width < land_cells(land) ? cell + width : cell;
    __builtin_prefetch(land->flow + above);
    __builtin_prefetch(land->flow + cell);
    __builtin_prefetch(land->flow + below);
    __builtin_prefetch(land->altitude + above);
    __builtin_prefetch(land->altitude + cell);
    __builtin_prefetch(land->altitude + below);
#else
    (void)queue;
    (void)land;
#endif
}

bool drainage_flood(world_land *land, drainage_order *order)
{
    height_queue queue = {0};
    *order = (drainage_order){0};
    if (queue_init(&queue, land, &order->count)) {
        order->cells = malloc((order->count + 1) * sizeof *order->cells);
    }
    if (order->cells == NULL) {
        queue_free(&queue);
        return false;
    }
    push_shores(&queue, land);

    /* Copies that no store to a raster can alias. */
    const world_land rasters = *land;
    const drainage_order taken = *order;
    height_queue waiting = queue;
    uint32_t offsets[LAND_DIRECTIONS];
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        offsets[direction] = land_neighbour(land, 0, direction);
    }
    uint32_t water = 0;
    for (size_t index = 0; index < taken.count; index++) {
        const uint32_t cell = pop(&waiting);
        taken.cells[index] = cell;
        fetch_ahead(&waiting, &rasters);
        if (waiting.lowest < water) {
            rasters.discharge[cell] = water - waiting.lowest;
            rasters.altitude[cell] = (int32_t)water;
        } else {
            water = waiting.lowest;
        }
        for (uint32_t unseen = unseen_around(&rasters, cell); unseen != 0; unseen &= unseen - 1) {
            const uint32_t direction = lowest_bit(unseen);
            const uint32_t neighbour = cell + offsets[direction];
            rasters.flow[neighbour] = (uint8_t)land_opposite(direction);
            push(&waiting, (uint32_t)rasters.altitude[neighbour], neighbour);
        }
    }
    queue_free(&queue);
    return true;
}

typedef struct steepening {
    world_land *land;
    uint32_t seed;
} steepening;

static bool is_on_edge(const world_land *land, int64_t x, int64_t y)
{
    return x == 0 || y == 0 || x + 1 == land->width || y + 1 == land->height;
}

/* The way down that is steepest, once the water's lean has favoured one side. The lean changes
 * every few cells, so that a river winds down an even slope instead of taking one of eight
 * directions. It cannot leave a valley, since only lower cells can be chosen. */
static void steepen_cell(world_land *land, uint32_t seed, uint32_t x, uint32_t y)
{
    enum { STRAIGHT = 256, DIAGONAL = 181, CELLS_A_LEAN = 3, LEAN_ONE = 256, MOST_LEAN = 128 };
    const uint32_t cell = y * land->width + x;
    const int64_t u = (int64_t)x * NOISE_ONE / CELLS_A_LEAN;
    const int64_t v = (int64_t)y * NOISE_ONE / CELLS_A_LEAN;
    const int32_t east =
        sim_clamp(noise_smooth(seed + 10, u + NOISE_ONE / 3, v) * 2 * LEAN_ONE / NOISE_ONE,
                  -MOST_LEAN, MOST_LEAN);
    const int32_t south =
        sim_clamp(noise_smooth(seed + 11, u, v + NOISE_ONE / 3) * 2 * LEAN_ONE / NOISE_ONE,
                  -MOST_LEAN, MOST_LEAN);
    int64_t steepest = 0;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        const int64_t next_x = (int64_t)x + land_step_x[direction];
        const int64_t next_y = (int64_t)y + land_step_y[direction];
        /* Water leaves the map instead of running along its edge. */
        if (!land_contains(land, next_x, next_y) ||
            (is_on_edge(land, x, y) && is_on_edge(land, next_x, next_y) &&
             land->altitude[land_neighbour(land, cell, direction)] != 0)) {
            continue;
        }
        const int32_t weight = direction % 2 == 1 ? DIAGONAL : STRAIGHT;
        const int32_t lean =
            (east * land_step_x[direction] + south * land_step_y[direction]) * weight / STRAIGHT;
        const int64_t drop =
            land->altitude[cell] - land->altitude[land_neighbour(land, cell, direction)];
        const int64_t slope = drop * weight * (LEAN_ONE + lean) * (LEAN_ONE + lean);
        if (slope > steepest) {
            steepest = slope;
            land->flow[cell] = (uint8_t)direction;
        }
    }
}

static void steepen_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const steepening *job = context;
    world_land *land = job->land;
    (void)worker;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        for (uint32_t x = 0; x < land->width; x++) {
            if (land->altitude[y * land->width + x] != 0) {
                steepen_cell(land, job->seed, x, y);
            }
        }
    }
}

/* Where two diagonals would cross, the one that was bound for higher ground joins the other. */
static void uncross(world_land *land, uint32_t cell)
{
    const uint32_t direction = land->flow[cell];
    const uint32_t target = land_neighbour(land, cell, direction);
    for (uint32_t turn = 1; turn < LAND_DIRECTIONS; turn += LAND_DIRECTIONS - 2) {
        const uint32_t aside = (direction + turn) % LAND_DIRECTIONS;
        const uint32_t back = (direction + LAND_DIRECTIONS - turn) % LAND_DIRECTIONS;
        const uint32_t rival = land_neighbour(land, cell, back);
        const int32_t rival_target = land->altitude[land_neighbour(land, cell, aside)];
        if (land->flow[rival] == (direction + 2 * turn) % LAND_DIRECTIONS &&
            rival_target <= land->altitude[target] && rival_target < land->altitude[cell]) {
            land->flow[cell] = (uint8_t)aside;
        }
    }
}

void drainage_steepen(world_land *land, uint32_t seed, sim_pool *pool)
{
    steepening job = {land, seed};
    sim_pool_run(pool, land->height, ROWS_A_JOB, steepen_rows, &job);
    for (uint32_t cell = 0; cell < land_cells(land); cell++) {
        if (land->flow[cell] % 2 == 1) {
            uncross(land, cell);
        }
    }
}

void drainage_accumulate(world_land *land, const drainage_order *order)
{
    for (size_t index = order->count; index-- > 0;) {
        const uint32_t cell = order->cells[index];
        if (land->flow[cell] != LAND_OUTLET) {
            uint32_t *downstream = &land->discharge[land_neighbour(land, cell, land->flow[cell])];
            const uint64_t sum = (uint64_t)*downstream + land->discharge[cell];
            *downstream = sum > UINT32_MAX ? UINT32_MAX : (uint32_t)sum;
        }
    }
}
