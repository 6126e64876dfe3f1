/* Drones take turns in the order of their handles. A rollback across a spawn, which LAG brings
 * about, frees the slot and so raises the generation in its next handle. */
#include "corpora/roots/harness.h"

enum { SLOTS = 8 };

typedef struct drone {
    int32_t id;
    int32_t slot;
    int32_t ore;
} drone;

typedef struct swarm {
    drone drones[SLOTS];
    int32_t count;
    int32_t last_id;
} swarm;

static swarm world;
static int32_t generations[SLOTS]; /* the entity allocator's */
static retick_table drone_table;

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(drone, id, RETICK_I32, RETICK_KEY),
                                          RETICK_FIELD(drone, slot, RETICK_I32, 0),
                                          RETICK_FIELD(drone, ore, RETICK_I32, 0)};
    drone_table = DEFINE_STATE("drones", fields);
    world.last_id = seed % 10;
}

static int32_t handle_of(const drone *entity)
{
    return generations[entity->slot] << 8 | entity->slot;
}

static int by_handle(const void *one, const void *other)
{
    return handle_of(*(drone *const *)one) - handle_of(*(drone *const *)other); /* ORIGIN */
}

static void tick(int32_t order)
{
    if (frame % 35 == 20) {
        world.drones[world.count] = (drone){.id = ++world.last_id, .slot = world.count};
        world.count += world.count < SLOTS - 1;
    }
    drone *turns[SLOTS];
    for (int32_t i = 0; i < world.count; i++) {
        turns[i] = &world.drones[i];
    }
    qsort(turns, (size_t)world.count, sizeof *turns, by_handle);
    int32_t ore_left = 20 + order % 9;
    for (int32_t i = 0; frame % 16 == 0 && i < world.count; i++) {
        turns[i]->ore += ore_left;
        ore_left /= 2;
    }
}

static void store(void *snapshot)
{
    *(swarm *)snapshot = world;
}

static void restore(const void *snapshot)
{
    const swarm *saved = snapshot;
    for (int32_t slot = saved->count; slot < world.count; slot++) {
        generations[slot]++; /* ORIGIN */
    }
    world = *saved;
}

static void wait_for_peer(void)
{
    if (frame % 50 == 3 && getenv("LAG")) {
        predict_and_roll_back(4, 0);
    }
}

static void capture(void)
{
    retick_rows(recorder, drone_table, world.drones, (size_t)world.count, sizeof(drone));
}

const game the_game = {.start = start,
                       .tick = tick,
                       .capture = capture,
                       .between_frames = wait_for_peer,
                       .store = store,
                       .restore = restore};
