/* A match and its set-up, on a scenario that adds up its commands. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/core/match.h"

typedef struct addition {
    int32_t amount;
} addition;

static const retick_field addition_fields[] = {RETICK_FIELD(addition, amount, RETICK_I32, 0)};

static void *open_sum(const sim_setup *setup, const sim_host *host, sim_error *error)
{
    (void)host;
    (void)error;
    int64_t *sum = malloc(sizeof *sum);
    cr_assert_not_null(sum);
    *sum = (int64_t)setup->seed + setup->count;
    return sum;
}

static void capture_nothing(const void *state, retick_recorder *recorder)
{
    (void)state;
    (void)recorder;
}

static bool add(void *state, int64_t frame, const void *commands, size_t count, sim_error *error)
{
    (void)frame;
    const addition *additions = commands;
    for (size_t i = 0; i < count; i++) {
        if (additions[i].amount < 0) {
            return sim_fail(error, "cannot subtract");
        }
        *(int64_t *)state += additions[i].amount;
    }
    return true;
}

static void save_sum(const void *state, sim_writer *writer)
{
    sim_write_i64(writer, *(const int64_t *)state);
}

static bool load_sum(void *state, int64_t frame, sim_reader *reader, sim_error *error)
{
    (void)frame;
    (void)error;
    *(int64_t *)state = sim_read_i64(reader);
    return true;
}

static sim_scenario adder = {
    .name = "adder",
    .counted = "beads",
    .rules = 2,
    .count = {1, 10, 100},
    .frames = {1, 3, 9},
    .command_fields = addition_fields,
    .command_field_count = 1,
    .command_size = sizeof(addition),
    .open = open_sum,
    .close = free,
    .capture = capture_nothing,
    .tick = add,
    .save = save_sum,
    .load = load_sum,
};
static const sim_scenario *const scenarios[] = {&adder, NULL};

static char path[] = "/tmp/match-test-XXXXXX";
static sim_match match;
static sim_error error;

static int64_t sum(void)
{
    return *(const int64_t *)match.state;
}

/* Seed 1000 and 20 beads, then three frames that each add 7. */
static void record(void)
{
    close(mkstemp(path));
    const sim_match_desc desc = {.scenarios = scenarios,
                                 .scenario = "adder",
                                 .seed = 1000,
                                 .count = 20,
                                 .record_path = path};
    cr_assert(sim_match_open(&match, &desc, &error), "%s", error.message);
    while (sim_match_step(&match, &(addition){7}, 1)) {
    }
    cr_assert_eq(sum(), 1041);
    cr_assert(sim_match_close(&match, &error), "%s", error.message);
}

static void remove_log(void)
{
    remove(path);
}

static bool open_replay(void)
{
    const sim_match_desc desc = {
        .scenarios = scenarios, .seed = 5, .count = 1, .replay_path = path};
    return sim_match_open(&match, &desc, &error);
}

static void expect_message(const char *part)
{
    cr_assert_not_null(strstr(error.message, part), "%s", error.message);
}

TestSuite(replay, .init = record, .fini = remove_log);

Test(replay, takes_the_set_up_and_the_commands_from_the_log)
{
    cr_assert(open_replay(), "%s", error.message);
    while (sim_match_step(&match, &(addition){500}, 1)) {
    }
    cr_assert_eq(match.frame, 3);
    cr_assert_eq(sum(), 1041);
    cr_assert(sim_match_close(&match, &error));
}

Test(replay, keeps_the_rules_of_an_older_log)
{
    adder.rules = 3;
    cr_assert(open_replay());
    cr_assert_eq(match.setup.rules, 2);
    cr_assert(sim_match_close(&match, &error));
}

Test(replay, refuses_newer_rules)
{
    adder.rules = 1;
    cr_assert_not(open_replay());
    expect_message("version 2 of the rules of adder is unknown");
}

Test(replay, refuses_a_count_past_the_limit)
{
    adder.count.most = 19;
    cr_assert_not(open_replay());
    expect_message("the log's set-up is refused: --count 20");
}

Test(replay, refuses_an_unknown_scenario)
{
    adder.name = "other";
    cr_assert_not(open_replay());
    expect_message("no scenario 'adder'");
}

Test(match, a_snapshot_restores_the_frame_and_fits_only_its_set_up)
{
    sim_match_desc desc = {.scenarios = scenarios, .scenario = "adder"};
    sim_writer snapshot = {0};
    cr_assert(sim_match_open(&match, &desc, &error));
    sim_match_step(&match, &(addition){1}, 1);
    sim_match_save(&match, &snapshot);
    sim_match_step(&match, &(addition){1}, 1);
    cr_assert(sim_match_load(&match, snapshot.bytes, snapshot.size));
    cr_assert_eq(match.frame, 1);
    cr_assert_eq(sum(), 11);
    cr_assert(sim_match_close(&match, &error));

    desc.seed = 1;
    cr_assert(sim_match_open(&match, &desc, &error));
    cr_assert_not(sim_match_load(&match, snapshot.bytes, snapshot.size));
    cr_assert_not(sim_match_step_bot(&match));
    cr_assert_not(sim_match_close(&match, &error));
    expect_message("another set-up");
    sim_writer_free(&snapshot);
}

Test(match, a_failed_tick_ends_the_match_and_names_its_frame)
{
    const sim_match_desc desc = {.scenarios = scenarios, .scenario = "adder"};
    cr_assert(sim_match_open(&match, &desc, &error));
    cr_assert(sim_match_step_bot(&match));
    cr_assert_not(sim_match_step(&match, &(addition){-1}, 1));
    cr_assert_not(sim_match_close(&match, &error));
    cr_assert_str_eq(error.message, "frame 1: cannot subtract");
}
