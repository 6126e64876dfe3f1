/* The boids scenario's operations, and the order of its phases. */
#include "sim/boids/boids.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/boids/creatures.h"
#include "sim/boids/flee.h"
#include "sim/boids/sea_life.h"
#include "sim/boids/sense.h"
#include "sim/boids/shoals.h"
#include "sim/boids/submarine.h"
#include "sim/boids/tables.h"

static const struct {
    const char *name;
    void (*run)(boids_world *world);
} phases[BOIDS_PHASE_COUNT] = {
    [BOIDS_PHASE_SONAR] = {"sonar", boids_sonar},
    [BOIDS_PHASE_COMMANDS] = {"commands", boids_obey},
    [BOIDS_PHASE_SUBMARINE] = {"submarine", boids_sail},
    [BOIDS_PHASE_SEA_LIFE] = {"sea-life", boids_tend_sea_life},
    [BOIDS_PHASE_ROAM] = {"roam", boids_roam},
    [BOIDS_PHASE_CREATURES] = {"creatures", boids_swim_creatures},
    [BOIDS_PHASE_WANDER] = {"wander", boids_wander},
    [BOIDS_PHASE_SENSE] = {"sense", boids_sense_neighbours},
    [BOIDS_PHASE_STEER] = {"steer", boids_steer},
    [BOIDS_PHASE_FLEE] = {"flee", boids_flee},
    [BOIDS_PHASE_MOVE] = {"move", boids_move},
};

static const char *const stream_names[BOIDS_STREAM_COUNT] = {
    [BOIDS_STREAM_SEA_LIFE] = "sea-life",
    [BOIDS_STREAM_SHOALS] = "shoals",
    [BOIDS_STREAM_CREATURES] = "creatures",
};

static void close_world(void *state)
{
    boids_world *world = state;
    boids_grid_free(&world->grid);
    free(world->fish);
    free(world->shoals);
    free(world->creatures);
    free(world->senses);
    free(world->hazard_memory);
    free(world);
}

static bool allocate_rows(boids_world *world)
{
    world->fish = calloc(world->fish_count, sizeof *world->fish);
    world->shoals = calloc(world->shoal_count, sizeof *world->shoals);
    world->creatures = calloc(world->creature_count, sizeof *world->creatures);
    world->senses = calloc(world->fish_count, sizeof *world->senses);
    if (world->fish == NULL || world->shoals == NULL || world->creatures == NULL ||
        world->senses == NULL || !boids_grid_init(world)) {
        return false;
    }
    const boids_hazard *hazard = world->host.hazard;
    if (hazard == NULL || hazard->memory_size == 0) {
        return true;
    }
    world->hazard_memory = calloc(1, hazard->memory_size);
    return world->hazard_memory != NULL;
}

static void *open_world(const sim_setup *setup, const sim_host *host, sim_error *error)
{
    boids_world *world = calloc(1, sizeof *world);
    if (world == NULL) {
        sim_error_set(error, "out of memory for the sea");
        return NULL;
    }
    world->host = *host;
    world->sense_kernel = boids_sense_kernel_for(host->simd);
    world->seed = setup->seed;
    world->fish_count = setup->count;
    boids_plan_sea_life(world);
    if (!allocate_rows(world)) {
        close_world(world);
        sim_error_set(error, "out of memory for %" PRIu32 " fish; lower --count", setup->count);
        return NULL;
    }
    for (size_t i = 0; i < BOIDS_STREAM_COUNT; i++) {
        sim_random_init(&world->streams[i], setup->seed, stream_names[i]);
    }
    boids_define_tables(world);
    boids_sea_init(&world->sea, setup->seed);
    boids_submarine_init(&world->submarine);
    boids_stock_sea(world);
    return world;
}

static size_t bot(const void *state, int64_t frame, void *commands, size_t capacity)
{
    return boids_bot(state, frame, commands, capacity);
}

static bool tick(void *state, int64_t frame, const void *commands, size_t count, sim_error *error)
{
    (void)error;
    boids_world *world = state;
    const boids_hazard *hazard = world->host.hazard;
    world->frame = frame;
    world->commands = commands;
    world->command_count = count;
    for (size_t i = 0; i < BOIDS_PHASE_COUNT; i++) {
        retick_phase(world->host.recorder, phases[i].name);
        if (hazard != NULL && (size_t)hazard->phase == i) {
            hazard->run(world);
        } else {
            phases[i].run(world);
        }
    }
    return true;
}

static void summarise(const void *state, char *text, size_t size)
{
    const boids_world *world = state;
    const sim_vector position = world->submarine.position;
    snprintf(text, size,
             "%" PRIu32 " fish in %" PRIu32 " shoals (%" PRIu32 " spawned), %" PRIu32
             " lone creatures, submarine at %" PRId32 ", %" PRId32 " and %" PRId32 " m deep",
             world->fish_count, world->shoal_count, world->sea_life.shoals_spawned,
             world->creature_count, sim_floor(position.x), sim_floor(position.y),
             sim_floor(-position.z));
}

const sim_scenario boids_scenario = {
    .name = "boids",
    .about = "shoals of fish around a submarine",
    .counted = "fish",
    .rules = 1,
    .count = {1, 2000, 2000000},
    .frames = {1, 600, 100000000},
    .command_fields = boids_command_fields,
    .command_field_count = BOIDS_COMMAND_FIELD_COUNT,
    .command_size = sizeof(boids_command),
    .open = open_world,
    .close = close_world,
    .capture = boids_capture,
    .bot = bot,
    .tick = tick,
    .save = boids_save,
    .load = boids_load,
    .summarise = summarise,
};
