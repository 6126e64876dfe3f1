/* The scenario's operations, and its bot. */
#include "sim/settlers/scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/tables.h"

static const retick_enum_name action_names[] = {{SETTLERS_LAND, "land"},
                                                {SETTLERS_BURN, "burn"},
                                                {SETTLERS_PLANT, "plant"},
                                                {SETTLERS_PLAGUE, "plague"},
                                                {SETTLERS_CHARTER, "charter"}};

static const retick_field command_fields[] = {
    RETICK_FIELD_ENUM(settlers_command, action, action_names, 0),
    RETICK_FIELD(settlers_command, x, RETICK_I32, 0),
    RETICK_FIELD(settlers_command, y, RETICK_I32, 0),
    RETICK_FIELD(settlers_command, amount, RETICK_I32, 0),
    RETICK_FIELD(settlers_command, culture, RETICK_I32, 0),
};

static void close_game(void *user)
{
    settlers_game *game = user;
    proving_close(&game->state);
    free(game);
}

static void *open_game(const sim_setup *setup, const sim_host *host, sim_error *error)
{
    enum { KILOMETRE_MM = 1000000, SHORTEST_SIDE = 32 };
    settlers_game *game = calloc(1, sizeof *game);
    if (game == NULL) {
        sim_error_set(error, "out of memory");
        return NULL;
    }
    game->state.pool = host->pool;
    game->state.recorder = host->recorder;
    const uint32_t side = (uint32_t)sim_max((int32_t)sim_isqrt(setup->count), SHORTEST_SIDE);
    prove_settings settings = {
        .seed = setup->seed, .settlers = setup->count, .climate = WORLD_FRACTAL_CLIMATE};
    memcpy(settings.parameters, setup->parameters, sizeof settings.parameters);
    world_relief relief;
    if (!relief_fractal(&relief, side * 3 / 2, side, KILOMETRE_MM, setup->seed, host->pool,
                        error) ||
        !proving_open(&game->state, &relief, &settings, error)) {
        close_game(game);
        return NULL;
    }
    proving_define_tables(&game->tables, host->recorder);
    return game;
}

static void capture(const void *user, retick_recorder *recorder)
{
    const settlers_game *game = user;
    proving_capture(&game->state, &game->tables, recorder);
}

/* Meddles with a site in about every other generation. It seldom grants a charter, since those are
 * for good. */
static size_t bot(const void *user, int64_t frame, void *commands, size_t capacity)
{
    enum { TURNS = 16, FRAMES_A_CHARTER = 50 };
    static const settlers_command moves[] = {{.action = SETTLERS_LAND, .amount = 6},
                                             {.action = SETTLERS_BURN, .amount = 5},
                                             {.action = SETTLERS_PLANT, .amount = 4},
                                             {.action = SETTLERS_PLAGUE, .amount = 40}};
    const proving *state = &((const settlers_game *)user)->state;
    const uint64_t seed = sim_seed_for(state->world.seed, "bot");
    const uint32_t turn = sim_below(sim_hash(seed, frame, 0), TURNS);
    const bool charter = frame % FRAMES_A_CHARTER == FRAMES_A_CHARTER / 2 &&
                         frame / FRAMES_A_CHARTER <= state->site_count / TURNS;
    if (capacity == 0 || (!charter && turn >= TURNS / 2)) {
        return 0;
    }
    const uint32_t cell = state->sites[sim_below(sim_hash(seed, frame, 1), state->site_count)].cell;
    settlers_command *command = commands;
    *command = charter ? (settlers_command){.action = SETTLERS_CHARTER}
                       : moves[turn % RETICK_COUNT(moves)];
    command->x = (int32_t)(cell % state->world.land.width);
    command->y = (int32_t)(cell / state->world.land.width);
    command->culture = (int32_t)sim_below(sim_hash(seed, frame, 2), state->world.culture_count);
    return 1;
}

static bool tick(void *user, int64_t frame, const void *commands, size_t count, sim_error *error)
{
    (void)frame;
    return proving_step(&((settlers_game *)user)->state, commands, count, error);
}

static void save(const void *user, sim_writer *writer)
{
    proving_save(&((const settlers_game *)user)->state, writer);
}

static bool load(void *user, int64_t frame, sim_reader *reader, sim_error *error)
{
    proving *state = &((settlers_game *)user)->state;
    state->world.generations = (uint32_t)frame;
    return proving_load(state, reader) || sim_fail(error, "out of memory for the snapshot");
}

static void summarise(const void *user, char *text, size_t size)
{
    const world *w = &((const settlers_game *)user)->state.world;
    uint32_t markets = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        markets += w->settlements[index].rank == RANK_MARKET_TOWN;
    }
    snprintf(text, size,
             "%" PRIu32 " settlers in %" PRIu32 " settlements, %" PRIu32
             " of them market towns; %" PRIu32 " routes",
             w->person_count, w->settlement_count, markets, w->route_count);
}

const sim_scenario settlers_scenario = {
    .name = "settlers",
    .about = "settle a fractal island, a frame a generation",
    .counted = "settlers",
    .rules = 2,
    .parameters = prove_parameters,
    .count = {PROVE_MIN_SETTLERS, 4000, 1000000},
    .frames = {1, 60, 100000},
    .command_fields = command_fields,
    .command_field_count = RETICK_COUNT(command_fields),
    .command_size = sizeof(settlers_command),
    .open = open_game,
    .close = close_game,
    .capture = capture,
    .bot = bot,
    .tick = tick,
    .save = save,
    .load = load,
    .summarise = summarise,
};
