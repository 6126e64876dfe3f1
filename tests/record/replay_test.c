/* Replaying inputs, starting from snapshots, and steering by the environment. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { FRAMES = 100 };

/* Replays with another seed and other orders of its own, and returns the frames that it ran. */
static uint32_t replay_and_compare(const rtk_buffer *log, retick_desc desc, int64_t first)
{
    uint64_t expected[FRAMES];
    uint64_t actual[FRAMES];
    rtk_buffer straight = skirmish_record((retick_desc){0}, 1, FRAMES);
    read_checksums(&straight, expected, FRAMES);
    skirmish game;
    skirmish_open(&game, desc, 99, log);
    cr_assert(retick_replaying(game.recorder));
    skirmish_run(&game, INT64_MAX);
    cr_assert_eq(retick_begin(game.recorder, game.state.frame), 0);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    const uint32_t count = read_checksums(&game.log, actual, FRAMES);
    cr_assert_eq(memcmp(actual + first, expected + first, count * sizeof *actual), 0);
    rtk_buffer_free(&game.log);
    rtk_buffer_free(&straight);
    return count;
}

Test(replay, an_inputs_log_carries_the_seed_and_every_order)
{
    skirmish game;
    skirmish_open(&game, (retick_desc){.level = RETICK_LEVEL_INPUTS}, 1, NULL);
    skirmish_run(&game, FRAMES);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    cr_assert_eq(game.captures, 0);
    cr_assert_eq(replay_and_compare(&game.log, (retick_desc){0}, 0), FRAMES);
    rtk_buffer_free(&game.log);
}

Test(replay, a_window_starts_at_the_snapshot_before_it_and_stops_after_it)
{
    rtk_buffer log = skirmish_record((retick_desc){.snapshot_every = 20}, 1, FRAMES);
    setenv("RETICK_START_AT", "55", 1);
    setenv("RETICK_STOP_AFTER", "69", 1);
    skirmish claimer;
    skirmish_open(&claimer, (retick_desc){0}, 2, &log);
    cr_assert_null(getenv("RETICK_START_AT"));
    skirmish_run(&claimer, INT64_MAX);
    cr_assert_eq(retick_close(claimer.recorder), RETICK_OK);
    cr_assert_eq(claimer.captures, 30);
    cr_assert_eq(replay_and_compare(&claimer.log, (retick_desc){0}, 40), 30);
    rtk_buffer_free(&claimer.log);
    rtk_buffer_free(&log);
}

Test(replay, a_late_joiner_replays_from_its_first_snapshot)
{
    skirmish host;
    skirmish guest;
    skirmish_open(&host, (retick_desc){0}, 1, NULL);
    skirmish_run(&host, 60);
    skirmish_open(&guest, (retick_desc){0}, 1, NULL);
    guest.state = host.state;
    skirmish_run(&guest, FRAMES);
    cr_assert_eq(retick_close(host.recorder) | retick_close(guest.recorder), RETICK_OK);
    cr_assert_eq(replay_and_compare(&guest.log, (retick_desc){0}, 60), 40);
    rtk_buffer_free(&host.log);
    rtk_buffer_free(&guest.log);
}

Test(replay, the_experiments_change_nothing_in_a_game_that_saves_everything)
{
    const char *const experiments[] = {"save-load", "rollback"};
    uint64_t expected[FRAMES];
    uint64_t actual[FRAMES];
    rtk_buffer log = skirmish_record((retick_desc){0}, 1, FRAMES);
    read_checksums(&log, expected, FRAMES);
    for (uint32_t i = 0; i < 2; i++) {
        setenv("RETICK_EXPERIMENT", experiments[i], 1);
        skirmish game;
        skirmish_open(&game, (retick_desc){0}, 1, &log);
        skirmish_run(&game, INT64_MAX);
        cr_assert_eq(retick_close(game.recorder), RETICK_OK);
        cr_assert_eq(game.captures, (i + 1) * FRAMES);
        cr_assert_eq(read_checksums(&game.log, actual, FRAMES), FRAMES);
        cr_assert_eq(memcmp(actual, expected, sizeof actual), 0);
        rtk_buffer_free(&game.log);
    }
    rtk_buffer_free(&log);
}

Test(replay, a_probe_keeps_the_state_after_each_phase)
{
    const char *const phases[] = {RTK_PHASE_BETWEEN_FRAMES, "", "orders", "move"};
    const uint32_t rows[] = {2, 2, 2, 3};
    setenv("RETICK_PROBE_FRAME", "2", 1);
    rtk_buffer bytes = skirmish_record((retick_desc){0}, 1, 4);
    rtk_log *log = open_log(&bytes);
    rtk_state state = {0};
    uint32_t seen = 0;
    for (uint32_t i = 0; i < rtk_log_note_count(log); i++) {
        rtk_error error;
        rtk_note note;
        const char *phase = NULL;
        cr_assert(rtk_log_note(log, i, &note, &error));
        if (strcmp(note.kind, RTK_NOTE_PHASE) == 0) {
            cr_assert(seen < 4 && note.frame == 2 &&
                      rtk_log_phase_state(log, &note, &phase, &state, &error));
            cr_assert_str_eq(phase, phases[seen]);
            cr_assert_eq(state.tables.rows[0].count, rows[seen++]);
        }
    }
    cr_assert_eq(seen, 4);
    rtk_state_free(&state);
    rtk_log_close(log);
    rtk_buffer_free(&bytes);
}

Test(replay, calls_replay_in_order_and_leave_other_members_alone)
{
    typedef struct press {
        int8_t key;
        uint8_t local;
        char chat[4];
    } press;
    const retick_field fields[] = {RETICK_FIELD(press, key, RETICK_I8, 0),
                                   RETICK_FIELD(press, chat, RETICK_STRING, 0)};
    skirmish games[2];
    for (uint32_t replays = 0; replays < 2; replays++) {
        skirmish_open(&games[replays], (retick_desc){0}, 1, replays ? &games[0].log : NULL);
        retick_recorder *recorder = games[replays].recorder;
        const retick_table table = retick_define(recorder, "presses", RETICK_INPUT, fields, 2);
        press rows[3] = {{-5, 1, {'f', 'u', 'l', 'l'}}, {6, 2, "hi"}, {7, 3, ""}};
        if (replays) {
            memset(rows, 9, sizeof rows);
        }
        retick_begin(recorder, -3);
        cr_assert_eq(retick_input(recorder, table, rows, replays, 3, sizeof *rows), 0);
        cr_assert_eq(retick_input(recorder, table, rows, replays ? 0 : 2, 3, sizeof *rows), 2);
        cr_assert(rows[0].key == -5 && memcmp(rows[0].chat, "full", 4) == 0 &&
                  strcmp(rows[1].chat, "hi") == 0);
        cr_assert_eq(rows[1].local, replays ? 9 : 2);
        /* Two rows were logged, so a capacity of one fails the replay and leaves the game be. */
        cr_assert_eq(retick_input(recorder, table, rows, 2 - replays, 2 - replays, sizeof *rows),
                     2 - replays);
        cr_assert_eq(retick_close(recorder), replays ? RETICK_ERROR_REPLAY : RETICK_OK);
    }
    rtk_buffer_free(&games[0].log);
    rtk_buffer_free(&games[1].log);
}

Test(replay, a_log_of_another_program_is_refused)
{
    rtk_buffer log = skirmish_record((retick_desc){.program = "chess\033[2J"}, 1, 3);
    skirmish game;
    skirmish_open(&game, (retick_desc){0}, 1, &log);
    const char *message = NULL;
    cr_assert_eq(retick_status(game.recorder, &message), RETICK_ERROR_REPLAY);
    cr_assert_not_null(strstr(message, "'chess?[2J'"), "%s", message);
    skirmish_run(&game, 10);
    cr_assert_eq(game.state.frame, 10);
    retick_close(game.recorder);
    rtk_buffer_free(&log);
}
