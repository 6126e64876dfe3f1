/* Baked worlds, and each scenario's snapshots and commands. Whatever is accepted is then played. */
#include "sim/core/match.h"
#include "sim/program/scenarios.h"
#include "sim/settlers/prove.h"
#include "sim/traders/baked_file.h"
#include "sim/traders/baking.h"
#include "sim/traders/tables.h"
#include "tests/fuzz/harness.h"

/* The first byte: a use in its low bits, and a scenario in its high ones. */
typedef enum use { USE_FILE, USE_BODY, USE_SNAPSHOT, USE_COMMANDS, USES } use;

enum { SCENARIOS = 4, CHECKSUM_SIZE = 8, SIDE = 48, SETTLERS = 150, FEW = 12, TICKS = 2 };

static const char *world_path;

static void play_world(baked_world *baked)
{
    sim_error error;
    traders_game *game = traders_open(baked, 1, NULL, &(sim_host){0}, &error);
    for (uint32_t day = 0; game != NULL && day < TRADERS_WEEK_DAYS; day++) {
        traders_command commands[TRADERS_BOT_COMMANDS] = {{0}};
        traders_run_day(game, commands, traders_bot(game, commands));
    }
    if (game != NULL) {
        fuzz_require(traders_audit(game, &error), error.message);
        traders_close(game);
    }
}

/* The checksum is made right, so that what lies behind it is reached. */
static void load_file(rtk_span input)
{
    sim_writer file = {0};
    sim_write_bytes(&file, input.data, input.size);
    sim_write_u64(&file, baked_hash(input.data, input.size));
    baked_world baked;
    sim_error error;
    if (baked_load(&baked, file.bytes, file.size, &error)) {
        baked_free(&baked);
    }
    sim_writer_free(&file);
}

static void open_match(sim_match *match, const sim_scenario *scenario)
{
    const sim_match_desc desc = {
        .scenarios = sim_scenarios,
        .scenario = scenario->name,
        .seed = 1,
        .count = scenario->count.least > FEW ? scenario->count.least : FEW,
        .open_ended = true,
        .threads = 1,
        .world_path = scenario->takes_world ? world_path : NULL,
    };
    sim_error error = {""};
    fuzz_require(sim_match_open(match, &desc, &error), error.message);
}

static void give_commands(sim_match *match, rtk_span input)
{
    const size_t size = match->scenario->command_size;
    const size_t count = size > 0 ? input.size / size : 0;
    for (size_t i = 0; i < count && i < FEW; i++) {
        sim_match_step(match, input.data + i * size, 1);
    }
}

static void play_match(const sim_scenario *scenario, use chosen, rtk_span input)
{
    sim_match match;
    sim_error error;
    open_match(&match, scenario);
    if (chosen == USE_COMMANDS) {
        give_commands(&match, input);
    } else {
        sim_match_load(&match, input.data, input.size);
    }
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        sim_match_step_bot(&match);
    }
    if (!match.failed) {
        char summary[SIM_MESSAGE_SIZE];
        scenario->summarise(match.state, summary, sizeof summary);
    }
    sim_match_close(&match, &error);
}

void fuzz_one(uint8_t choice, rtk_span input)
{
    const use chosen = (use)(choice % USES);
    const sim_scenario *scenario = sim_scenarios[choice / USES % SCENARIOS];
    baked_world baked;
    sim_error error;
    if (chosen == USE_FILE) {
        load_file(input);
    } else if (chosen == USE_BODY) {
        if (baked_decode(&baked, input.data, input.size, &error)) {
            play_world(&baked);
        }
    } else if (chosen == USE_SNAPSHOT || scenario->command_fields != NULL) {
        play_match(scenario, chosen, input);
    }
}

static void seed_with_scenario(uint32_t index)
{
    static const int64_t saved_at[] = {0, 3, 12, 40};
    const sim_scenario *scenario = sim_scenarios[index];
    sim_match match;
    open_match(&match, scenario);
    for (size_t i = 0; i < RETICK_COUNT(saved_at); i++) {
        while (match.frame < saved_at[i]) {
            fuzz_require(sim_match_step_bot(&match), match.failure.message);
        }
        sim_writer snapshot = {0};
        sim_match_save(&match, &snapshot);
        fuzz_add_seed((uint8_t)(index * USES + USE_SNAPSHOT), snapshot.bytes, snapshot.size);
        sim_writer_free(&snapshot);
        if (match.commands != NULL) {
            fuzz_add_seed((uint8_t)(index * USES + USE_COMMANDS), match.commands,
                          TICKS * scenario->command_size);
        }
    }
    sim_match_close(&match, NULL);
}

void fuzz_prepare(void)
{
    world proved;
    sim_writer body = {0};
    sim_writer file = {0};
    sim_error error = {""};
    fuzz_require(world_prove_fractal(&proved, 1, SIDE, SETTLERS, NULL, NULL, &error) &&
                     baked_body_from_proved(&body, &proved, &error) &&
                     baked_pack(body.bytes, body.size, &file, &error),
                 error.message);
    world_path = fuzz_file(0, (rtk_span){file.bytes, file.size});
    fuzz_add_seed(USE_FILE, file.bytes, file.size - CHECKSUM_SIZE);
    fuzz_add_seed(USE_BODY, body.bytes, body.size);
    world_free(&proved);
    sim_writer_free(&body);
    sim_writer_free(&file);
    fuzz_require(sim_scenarios[SCENARIOS] == NULL, "every scenario is fuzzed");
    for (uint32_t index = 0; index < SCENARIOS; index++) {
        seed_with_scenario(index);
    }
}
