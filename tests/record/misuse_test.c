/* Each misuse stops the recording with its cause, keeps the frames before, and spares the game. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static skirmish game;

static void play_five_frames(void)
{
    skirmish_open(&game, (retick_desc){0}, 1, NULL);
    skirmish_run(&game, 5);
}

static void expect_failure(retick_result result, const char *cause)
{
    const char *message = NULL;
    cr_assert_eq(retick_status(game.recorder, &message), (int)result, "%s", message);
    cr_assert_not_null(strstr(message, cause), "%s", message);
    skirmish_run(&game, 20);
    cr_assert_eq(game.state.frame, 20);
    cr_assert_eq(retick_close(game.recorder), (int)result);
    uint64_t checksums[20];
    cr_assert_eq(read_checksums(&game.log, checksums, 20), 5);
    rtk_log *log = open_log(&game.log);
    cr_assert_eq(rtk_log_describe(log)->ending, RTK_ENDING_FAILED);
    cr_assert_not_null(strstr(rtk_log_describe(log)->failure_message, cause));
    rtk_log_close(log);
    rtk_buffer_free(&game.log);
}

static void expect_bad_fields(uint32_t flags, const retick_field *fields, size_t count,
                              const char *cause)
{
    play_five_frames();
    cr_assert_eq(retick_define(game.recorder, "more", flags, fields, count), 0);
    expect_failure(RETICK_ERROR_MISUSE, cause);
}

Test(misuse, calls_out_of_order)
{
    skirmish_order order = {0};
    play_five_frames();
    retick_end(game.recorder);
    expect_failure(RETICK_ERROR_MISUSE, "retick_end was called out of order");
    play_five_frames();
    retick_begin(game.recorder, 5);
    retick_begin(game.recorder, 6);
    expect_failure(RETICK_ERROR_MISUSE, "in frame 5: retick_begin");
    play_five_frames();
    retick_phase(game.recorder, "late");
    expect_failure(RETICK_ERROR_MISUSE, "retick_phase");
    play_five_frames();
    cr_assert_eq(retick_input(game.recorder, game.orders, &order, 1, 1, sizeof order), 1);
    expect_failure(RETICK_ERROR_MISUSE, "retick_input");
    play_five_frames();
    retick_rows(game.recorder, game.units, game.state.units, 1, sizeof(skirmish_unit));
    expect_failure(RETICK_ERROR_MISUSE, "outside the capture callback");
    play_five_frames();
    retick_confirm(game.recorder, 4);
    retick_begin(game.recorder, 3);
    expect_failure(RETICK_ERROR_MISUSE, "4 was confirmed");
}

Test(misuse, wrong_tables_and_strides)
{
    skirmish_order orders[2] = {{0}};
    play_five_frames();
    retick_input(game.recorder, game.units, orders, 1, 1, sizeof *orders);
    expect_failure(RETICK_ERROR_MISUSE, "'units', which is not an input table");
    play_five_frames();
    retick_input(game.recorder, 77, orders, 1, 1, sizeof *orders);
    expect_failure(RETICK_ERROR_MISUSE, "did not return");
    play_five_frames();
    retick_input(game.recorder, game.orders, orders, 2, 2, 2);
    expect_failure(RETICK_ERROR_MISUSE, "stride of 2");
}

Test(misuse, a_duplicate_key_is_named_even_without_dumps)
{
    play_five_frames();
    game.state.units[1].id = game.state.units[0].id;
    retick_begin(game.recorder, 5);
    retick_end(game.recorder);
    expect_failure(RETICK_ERROR_MISUSE,
                   "in frame 5: duplicate key 0 in table 'units', in rows 0 and 1");
}

Test(misuse, bad_definitions)
{
    const retick_field twice[] = {RETICK_FIELD(skirmish_unit, x, RETICK_I32, 0),
                                  RETICK_FIELD(skirmish_unit, x, RETICK_I32, 0)};
    const retick_field narrow[] = {RETICK_FIELD(skirmish_unit, gold, RETICK_I32, 0)};
    const retick_field not_double[] = {RETICK_FIELD(skirmish_unit, heat, RETICK_F64, 0)};
    const retick_field given[] = {RETICK_GIVEN_KEY("id")};
    expect_bad_fields(RETICK_STATE, twice, 2, "duplicate field name 'x'");
    expect_bad_fields(RETICK_STATE, narrow, 1, "'gold' (8 bytes) is larger than its type");
    expect_bad_fields(RETICK_STATE, not_double, 1, "float");
    expect_bad_fields(RETICK_INPUT, given, 1, "could not write it back");
    expect_bad_fields(RETICK_STATE, NULL, 3, "no fields");
    expect_bad_fields(0, twice, 1, "RETICK_STATE");
    play_five_frames();
    retick_define(game.recorder, "units", RETICK_STATE, twice, 1);
    expect_failure(RETICK_ERROR_MISUSE, "duplicate table name");
}

Test(misuse, an_array_past_the_limit_is_refused)
{
    typedef struct huge {
        uint8_t tiles[1000000];
    } huge;
    const retick_field fields[] = {RETICK_FIELD_ARRAY(huge, tiles, RETICK_U8, 0)};
    play_five_frames();
    retick_define(game.recorder, "map", RETICK_STATE, fields, 1);
    expect_failure(RETICK_ERROR_LIMIT, "more than 16384 fields");
}

Test(misuse, a_bad_variable_is_named_and_the_rest_are_still_claimed)
{
    setenv("RETICK_LEVEL", "everything", 1);
    setenv("RETICK_STOP_AFTER", "3", 1);
    skirmish_open(&game, (retick_desc){0}, 1, NULL);
    const char *message = NULL;
    cr_assert_eq(retick_status(game.recorder, &message), RETICK_ERROR_MISUSE);
    cr_assert_not_null(strstr(message, "RETICK_LEVEL is 'everything'"));
    cr_assert_null(getenv("RETICK_STOP_AFTER"));
    retick_close(game.recorder);
}

Test(misuse, every_call_accepts_a_null_recorder)
{
    uint64_t checksum = 0;
    cr_assert_null(retick_open(NULL));
    cr_assert_eq(retick_define(NULL, "t", RETICK_STATE, NULL, 0), 0);
    cr_assert_eq(retick_begin(NULL, 0), 1);
    cr_assert_eq(retick_input(NULL, 1, &checksum, 1, 1, 8), 1);
    retick_phase(NULL, "p");
    RETICK_TRACE(NULL, "t", 1);
    retick_rows(NULL, 1, &checksum, 1, 8);
    retick_row(NULL, 1, 1, &checksum);
    retick_columns(NULL, 1, NULL, 1);
    retick_end(NULL);
    retick_confirm(NULL, 0);
    retick_peer_checksum(NULL, 0, 0, 0);
    retick_write_history(NULL);
    retick_save_bytes(NULL, "", 0);
    retick_crash(NULL);
    cr_assert_eq(
        retick_checksum(NULL, 0, &checksum) | retick_wants_state(NULL) | retick_replaying(NULL), 0);
    cr_assert_eq(retick_status(NULL, NULL) | retick_close(NULL), RETICK_OK);
}
