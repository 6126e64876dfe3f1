/* A hash table that the system seeds decides in which order two paddles add their forces. Each run
 * has one of two outcomes, by chance. */
#include "corpora/roots/harness.h"

#include <sys/random.h>

enum { DROPS = 6, SLOTS = 64, PADDLE_REACH = 8 };

typedef struct drop {
    float x;
    float v;
} drop;

typedef struct paddle {
    uint32_t handle; /* zero in an empty slot */
    float x;
    float push;
} paddle;

typedef struct paddle_map {
    uint64_t seed;
    paddle slots[SLOTS];
} paddle_map;

static drop drops[DROPS];
static paddle_map paddles;
static retick_table drop_table;

static void insert(paddle_map *map, paddle added)
{
    const uint64_t mixed = (map->seed ^ added.handle) * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t slot = (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9) >> 58;
    while (map->slots[slot].handle != 0) {
        slot = (slot + 1) % SLOTS;
    }
    map->slots[slot] = added;
}

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(drop, x, RETICK_F32, 0),
                                          RETICK_FIELD(drop, v, RETICK_F32, 0)};
    drop_table = DEFINE_STATE("drops", fields);
    if (getrandom(&paddles.seed, sizeof paddles.seed, 0) < 0) { /* ORIGIN */
        exit(EXIT_FAILURE);
    }
    insert(&paddles, (paddle){.handle = 1, .x = 30, .push = 0.0137F * 3});
    insert(&paddles, (paddle){.handle = 2, .x = 36, .push = -0.0371F});
    for (int32_t i = 0; i < DROPS; i++) {
        drops[i] = (drop){.x = (float)i * 0.7F, .v = 0.3F + (float)(seed % 7) * 0.01F};
    }
}

static float force_on(const drop *pushed)
{
    float sum = -0.03F * pushed->v + 0.011F;
    for (const paddle *each = paddles.slots; each < paddles.slots + SLOTS; each++) { /* ORIGIN */
        const float distance = pushed->x - each->x;
        if (each->handle != 0 && distance > -PADDLE_REACH && distance < PADDLE_REACH) {
            sum += each->push * (PADDLE_REACH - distance);
        }
    }
    return sum;
}

static void tick(int32_t order)
{
    drops[order % DROPS].v += 0.001F;
    for (int32_t i = 0; i < DROPS; i++) {
        drops[i].v += force_on(&drops[i]);
        drops[i].x += drops[i].v;
    }
}

static void capture(void)
{
    HAND_OVER(drop_table, drops);
}

const game the_game = {.start = start, .tick = tick, .capture = capture};
