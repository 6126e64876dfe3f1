/* Saving, loading, and getting the same bits again. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/traders/scenario.h"
#include "sim/traders/tables.h"
#include "tests/sim/traders/fixture.h"

static sim_writer saved(const traders_game *game)
{
    sim_writer writer = {0};
    traders_save(game, &writer);
    cr_assert(!writer.failed);
    return writer;
}

static bool load(traders_game *game, int64_t day, const sim_writer *snapshot, sim_error *error)
{
    sim_reader reader = sim_reader_over(snapshot->bytes, snapshot->size);
    return traders_load(game, day, &reader, error) && sim_reader_finish(&reader, "it", error);
}

static void expect_same_state(const traders_game *one, const traders_game *other)
{
    sim_writer left = saved(one);
    sim_writer right = saved(other);
    cr_assert(left.size == right.size && memcmp(left.bytes, right.bytes, left.size) == 0);
    sim_writer_free(&left);
    sim_writer_free(&right);
}

Test(snapshot, a_loaded_game_goes_on_as_the_saved_one_did)
{
    traders_game *original = fixture_game(100, 1);
    traders_game *copy = fixture_game(100, 1);
    for (int32_t round = 0; round < 40; round++) {
        sim_writer snapshot = saved(original);
        fixture_wait(copy, 9);
        sim_error error = {""};
        cr_assert(load(copy, original->chronicle.day, &snapshot, &error), "%s", error.message);
        fixture_let_bot_play(original, 53);
        fixture_let_bot_play(copy, 53);
        expect_same_state(original, copy);
        sim_writer_free(&snapshot);
    }
    traders_close(original);
    traders_close(copy);
}

Test(snapshot, a_damaged_one_is_refused_or_plays_soundly)
{
    traders_game *game = fixture_game(4, 1);
    fixture_let_bot_play(game, 400);
    sim_writer snapshot = saved(game);
    size_t refused = 0;
    for (size_t byte = 0; byte < snapshot.size; byte++) {
        const uint8_t flip = (uint8_t)(1U << sim_below(sim_hash(1, (int64_t)byte, 0), 8));
        snapshot.bytes[byte] ^= flip;
        sim_error error = {""};
        if (load(game, 400, &snapshot, &error)) {
            fixture_let_bot_play(game, 4);
            cr_assert(traders_audit(game, &error), "byte %zu: %s", byte, error.message);
        } else {
            cr_assert_not_null(strstr(error.message, "damaged"));
            refused++;
        }
        snapshot.bytes[byte] ^= flip;
    }
    cr_assert_gt(refused, snapshot.size / 2);
    cr_assert(!load(game, 401, &snapshot, NULL));
    game->world_hash++;
    sim_error error = {""};
    cr_assert(!load(game, 400, &snapshot, &error));
    cr_assert_not_null(strstr(error.message, "another world"));
    sim_writer_free(&snapshot);
    traders_close(game);
}

/* The world is large enough for several chunks of settlements and of merchants. */
Test(snapshot, any_number_of_threads_gives_the_same_bits)
{
    const sim_setup setup = {.seed = 3, .count = 45000};
    const sim_host hosts[2] = {{0}, {.pool = sim_pool_open(5)}};
    traders_game *games[2];
    for (uint32_t i = 0; i < 2; i++) {
        games[i] = traders_scenario.open(&setup, &hosts[i], NULL);
        cr_assert_not_null(games[i]);
        fixture_let_bot_play(games[i], 90);
    }
    cr_assert(games[0]->baked.settlement_count > 256 && games[0]->merchant_count > 64);
    expect_same_state(games[0], games[1]);
    traders_close(games[0]);
    traders_close(games[1]);
    sim_pool_close(hosts[1].pool);
}
