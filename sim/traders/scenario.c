/* Fits a game of traders to the scenario interface. */
#include "sim/traders/scenario.h"

#include <inttypes.h>
#include <stdio.h>

#include "sim/traders/tables.h"
#include "sim/traders/world_source.h"

enum { RULES = 2 };

const sim_parameter traders_parameters[TRADERS_PARAMETERS + 1] = {
    PROVE_PARAMETER_LIST,
    [TRADERS_PASSION] = {"passion", 100, 100,
                         "percent: scandals and murders by cause, not by dice"},
    [TRADERS_GRIEVANCE] = {"grievance", 100, 100, "percent: wars by cause, and with a winner"},
    [TRADERS_MIGRATION] = {"migration", 100, 400, "percent: how readily people move house"},
    [TRADERS_WEAR] = {"wear", 200, 1000, "percent: how hard journeys wear the routes"},
    [TRADERS_ENTERPRISE] = {"enterprise", 3, 6,
                            "times that a merchant halves a lot to make it pay"},
    [TRADERS_PATIENCE] = {"patience", 12, 30, "days that a merchant waits for a cargo, on average"},
    [TRADERS_OWN_LUCK] = {"own-luck", 1, 1, "1: nobody's draws depend on anybody else's"},
    [TRADERS_OMIT] = {"omit", 0, UINT32_MAX, "the number of an event that does not happen"},
};

static void *open_game(const sim_setup *setup, const sim_host *host, sim_error *error)
{
    baked_world baked;
    uint64_t hash = 0;
    if (!traders_find_world(&baked, &hash, setup, host, error)) {
        return NULL;
    }
    traders_game *game = traders_open(&baked, setup->seed, setup->parameters, host, error);
    if (game != NULL) {
        game->world_hash = hash;
        traders_define_tables(game);
    }
    return game;
}

static void close_game(void *state)
{
    traders_close(state);
}

static void capture(const void *state, retick_recorder *recorder)
{
    traders_capture(state, recorder);
}

static size_t bot(const void *state, int64_t frame, void *commands, size_t capacity)
{
    (void)frame;
    return capacity >= TRADERS_BOT_COMMANDS ? traders_bot(state, commands) : 0;
}

static bool tick(void *state, int64_t frame, const void *commands, size_t count, sim_error *error)
{
    (void)frame;
    traders_game *game = state;
    traders_run_day(game, commands, count);
    return !game->out_of_memory || sim_fail(error, "out of memory for the markets' trade");
}

static void save(const void *state, sim_writer *writer)
{
    traders_save(state, writer);
}

static bool load(void *state, int64_t frame, sim_reader *reader, sim_error *error)
{
    return traders_load(state, frame, reader, error);
}

static void summarise(const void *state, char *text, size_t size)
{
    const traders_game *game = state;
    const traders_chronicle *chronicle = &game->chronicle;
    int32_t people = 0;
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        people += game->markets[market].people;
    }
    snprintf(text, size,
             "%" PRId32 " people, %" PRIu32 " markets; deliveries %" PRIu32 ", robberies %" PRIu32
             ", wars %" PRIu32 "; the player has %" PRId64 " coins, heard %" PRIu32
             " tales and completed %" PRIu32 " of %" PRIu32 " quests",
             people, game->baked.market_count, chronicle->deliveries, chronicle->robberies,
             chronicle->wars, game->player.coin, game->player.tales_heard, game->player.quests_done,
             game->quest_count);
}

const sim_scenario traders_scenario = {
    .name = "traders",
    .about = "merchants, robbers, wars and gossip in a baked world; a frame is a day",
    .counted = "people in a generated world",
    .rules = RULES,
    .parameters = traders_parameters,
    .count = {.least = 100, .usual = 6000, .most = 1000000},
    .frames = {.least = 1, .usual = 2 * TRADERS_YEAR_DAYS, .most = 10000 * TRADERS_YEAR_DAYS},
    .takes_world = true,
    .command_fields = traders_command_fields,
    .command_field_count = TRADERS_COMMAND_FIELDS,
    .command_size = sizeof(traders_command),
    .open = open_game,
    .close = close_game,
    .capture = capture,
    .bot = bot,
    .tick = tick,
    .save = save,
    .load = load,
    .summarise = summarise,
};
