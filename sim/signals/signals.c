/* The order of a tick, and Signals as a scenario of retick-sim. */
#include "sim/signals/signals.h"

#include "sim/signals/generate.h"
#include "sim/signals/snapshot.h"
#include "sim/signals/structures.h"
#include "sim/signals/tables.h"
#include "sim/signals/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FRAMES = 2000000000 }; /* the clock has 32 bits */

typedef struct game {
    signals_world world; /* first, so that a pointer to the state is one to the world */
    signals_tables tables;
    sim_host host;
    bool rebuilding;
} game;

enum { REBUILDING, PARAMETERS };
static const sim_parameter parameters[PARAMETERS + 1] = {
    [REBUILDING] = {"rebuilding", 1, 1, "1: the bot builds again what it demolishes"}};

const signals_world *signals_world_of(const void *state)
{
    return &((const game *)state)->world;
}

void signals_tick(signals_world *world, const sim_host *host, const signals_command *commands,
                  size_t count)
{
    retick_phase(host->recorder, "commands");
    for (size_t i = 0; i < count; i++) {
        signals_command_obey(world, &commands[i]);
    }
    retick_phase(host->recorder, "produce");
    signals_structures_work(world);
    retick_phase(host->recorder, "move");
    signals_units_move(world, host->pool);
    retick_phase(host->recorder, "haul");
    signals_units_haul(world);
    retick_phase(host->recorder, "fade");
    signals_emitters_sweep(&world->field.emitters, world->field.now);
    world->field.now++;
}

static void close_game(void *state)
{
    game *self = state;
    if (self != NULL) {
        signals_world_free(&self->world);
        free(self);
    }
}

static void *open_game(const sim_setup *setup, const sim_host *host, sim_error *error)
{
    game *self = calloc(1, sizeof *self);
    if (self == NULL || !signals_generate(&self->world, setup->count, setup->seed, host->simd)) {
        close_game(self);
        sim_error_set(error, "no memory for a map of %" PRIu32 " units; try a smaller --count",
                      setup->count);
        return NULL;
    }
    self->host = *host;
    self->rebuilding = setup->parameters[REBUILDING] > 0;
    signals_tables_define(&self->tables, host->recorder);
    return self;
}

static void capture(const void *state, retick_recorder *recorder)
{
    const game *self = state;
    signals_tables_capture(&self->tables, &self->world, recorder);
}

static size_t bot(const void *state, int64_t frame, void *commands, size_t capacity)
{
    (void)frame;
    const game *self = state;
    return capacity >= SIGNALS_BOT_COMMANDS ? signals_bot(&self->world, self->rebuilding, commands)
                                            : 0;
}

static bool tick(void *state, int64_t frame, const void *commands, size_t count, sim_error *error)
{
    game *self = state;
    if (frame >= MAX_FRAMES) {
        return sim_fail(error, "a match of signals lasts at most %d frames", MAX_FRAMES);
    }
    signals_tick(&self->world, &self->host, commands, count);
    if (self->world.out_of_memory) {
        return sim_fail(error, "no memory for another emitter in frame %" PRId64, frame);
    }
    return true;
}

static void save(const void *state, sim_writer *writer)
{
    signals_save(signals_world_of(state), writer);
}

static bool load(void *state, int64_t frame, sim_reader *reader, sim_error *error)
{
    game *self = state;
    if (frame < 0 || frame > MAX_FRAMES) {
        return sim_fail(error, "the snapshot is of frame %" PRId64 ", which no match reaches",
                        frame);
    }
    if (!signals_load(&self->world, (int32_t)frame, reader)) {
        return sim_fail(error, "no memory for the snapshot's emitters");
    }
    return true;
}

static void summarise(const void *state, char *text, size_t size)
{
    const signals_world *world = signals_world_of(state);
    snprintf(text, size,
             "%" PRIu32 " units, %" PRIu32 " structures; items: %" PRIu64 " delivered, %" PRIu64
             " crafted, %" PRIu64 " used, %" PRIu64 " lost",
             world->unit_count, world->structure_count, world->totals.delivered,
             world->totals.crafted, world->totals.used, world->totals.lost);
}

const sim_scenario signals_scenario = {
    .name = "signals",
    .about = "units haul items by following signals over a map of hexagons",
    .counted = "units",
    .rules = 2,
    .parameters = parameters,
    .count = {1, 400, SIGNALS_MAX_UNITS},
    .frames = {1, 1200, MAX_FRAMES},
    .command_fields = signals_command_fields,
    .command_field_count = SIGNALS_COMMAND_FIELDS,
    .command_size = sizeof(signals_command),
    .open = open_game,
    .close = close_game,
    .capture = capture,
    .bot = bot,
    .tick = tick,
    .save = save,
    .load = load,
    .summarise = summarise,
};
