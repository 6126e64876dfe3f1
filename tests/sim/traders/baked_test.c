/* The baked world's file: its bytes, and what becomes of damaged ones. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "sim/traders/baked_file.h"
#include "sim/traders/tables.h"
#include "tests/sim/traders/fixture.h"

static sim_writer body_of(baked_world baked)
{
    sim_writer body = {0};
    baked_encode(&baked, &body);
    baked_free(&baked);
    return body;
}

static sim_writer small_file(void)
{
    sim_writer body = body_of(fixture_world(4));
    sim_writer file = {0};
    cr_assert(baked_pack(body.bytes, body.size, &file, NULL));
    sim_writer_free(&body);
    return file;
}

/* Loads from a block of exactly this size, so that ASan sees any read past it. */
static void expect_refusal(const uint8_t *bytes, size_t size, const char *words)
{
    uint8_t *copy = malloc(size > 0 ? size : 1);
    cr_assert_not_null(copy);
    memcpy(copy, bytes, size);
    baked_world baked;
    sim_error error = {""};
    cr_assert(!baked_load(&baked, copy, size, &error));
    cr_assert(strstr(error.message, words) != NULL, "'%s' lacks '%s'", error.message, words);
    free(copy);
}

static void reseal(sim_writer *file)
{
    file->size -= sizeof(uint64_t);
    sim_write_u64(file, baked_hash(file->bytes, file->size));
}

Test(baked, a_world_comes_back_from_its_file_unchanged)
{
    sim_writer file = small_file();
    baked_world baked;
    cr_assert(baked_load(&baked, file.bytes, file.size, NULL));
    cr_assert_str_eq(baked_text(&baked, baked.settlements[EYOT].name), "Eyot");
    cr_assert_str_eq(baked_text(&baked, baked.quests[0].description), "It was lost at sea.");
    cr_assert_eq(baked.routes[DUN_EYOT].metres[BAKED_BY_SEA], 180000);
    cr_assert_eq(baked.people[1].spouse, 0);
    sim_writer again = body_of(baked);
    sim_writer original = body_of(fixture_world(4));
    cr_assert_eq(again.size, original.size);
    cr_assert_arr_eq(again.bytes, original.bytes, original.size);
    sim_writer_free(&again);
    sim_writer_free(&original);
    sim_writer_free(&file);
}

Test(baked, a_body_written_from_the_specification_loads)
{
    /* clang-format off */
    static const uint8_t body[] = {
        0xe8, 3, 0, 0,  0xf4, 1, 0, 0,  2, 0, 0, 0,  1, 0, 0, 0,  0, 4, /* size and ground */
        7, 0, 0, 0,  0, 'O', 'x', 0, 'J', 'o', 0,                       /* texts */
        1, 0, 0, 0,  1, 0, 0, 0,                                        /* markets, settlements */
        1, 0, 0, 0,  0x2c, 1, 0, 0,  9, 0, 0, 0,  0, 0, 0, 0,
        0, 0, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0,  10, 20, 30, 40, 50,
        0, 0, 0, 0,                                                     /* routes */
        2, 0, 0, 0,                                                     /* people */
        2, 1, 0, 0, 0, 0, 0, 0,  0, 1, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,
        1, 0xff, 0, 0xff, 0, 0xff, 0, 0xff,  40, 38,  0, 1,  7, 1,
        0, 0, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0,                           /* the empty tables */
    };
    /* clang-format on */
    baked_world baked;
    sim_error error = {""};
    cr_assert(baked_decode(&baked, body, sizeof body, &error), "%s", error.message);
    cr_assert_eq(baked.width_metres, 1000);
    cr_assert_eq(baked.ground[1], BAKED_GRASS);
    cr_assert_eq(baked.settlements[0].x, 300);
    cr_assert_eq(baked.settlements[0].land[BAKED_HILLS], 40);
    cr_assert_str_eq(baked_text(&baked, baked.people[0].given_name), "Jo");
    cr_assert_eq(baked.people[0].spouse, 1);
    cr_assert_eq(baked.people[0].trade, BAKED_SMITH);

    traders_game *game = traders_open(&baked, 1, NULL, &(sim_host){0}, NULL);
    fixture_let_bot_play(game, 2 * TRADERS_YEAR_DAYS);
    cr_assert(traders_audit(game, &error), "%s", error.message);
    traders_close(game);
}

Test(baked, a_file_cut_at_any_byte_is_refused_as_cut_short)
{
    sim_writer file = small_file();
    expect_refusal(file.bytes, 0, "empty");
    for (size_t size = 1; size < file.size; size++) {
        expect_refusal(file.bytes, size, "cut short");
    }
    sim_write_u8(&file, 0);
    expect_refusal(file.bytes, file.size, "damaged");
    sim_writer_free(&file);
}

Test(baked, a_file_with_any_bit_flipped_is_refused)
{
    sim_writer file = small_file();
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        expect_refusal(file.bytes, file.size, bit < 64 ? "not a baked world" : "bake it again");
        file.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    sim_writer_free(&file);
}

Test(baked, a_later_version_is_told_from_damage)
{
    sim_writer file = small_file();
    file.bytes[8] = 2;
    expect_refusal(file.bytes, file.size, "damaged");
    reseal(&file);
    expect_refusal(file.bytes, file.size, "version 2");
    sim_writer_free(&file);
}

Test(baked, a_header_that_lies_about_its_body_is_refused)
{
    sim_writer file = small_file();
    file.bytes[20] ^= 1;
    reseal(&file);
    expect_refusal(file.bytes, file.size, "not the one that its header names");
    file.bytes[19] = 0x7f;
    reseal(&file);
    expect_refusal(file.bytes, file.size, "128 MiB");
    sim_writer_free(&file);
}

/* Past the checksums, as in a file that somebody made on purpose. */
Test(baked, a_body_cut_or_flipped_anywhere_is_refused_or_plays_soundly)
{
    sim_writer body = body_of(fixture_world(2));
    uint32_t played = 0;
    for (size_t bit = 0; bit < 8 * body.size; bit++) {
        baked_world baked;
        sim_error error = {""};
        cr_assert(bit % 8 != 0 || !baked_decode(&baked, body.bytes, bit / 8, &error));
        body.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        if (baked_decode(&baked, body.bytes, body.size, &error)) {
            traders_game *game = traders_open(&baked, bit, NULL, &(sim_host){0}, NULL);
            fixture_let_bot_play(game, TRADERS_WEEK_DAYS);
            cr_assert(traders_audit(game, &error), "bit %zu: %s", bit, error.message);
            traders_close(game);
            played++;
        }
        body.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    cr_assert(played > 0 && played < 4 * body.size);
    sim_writer_free(&body);
}

static void expect_fault(baked_world *baked, const char *words)
{
    sim_error error = {""};
    cr_assert(!baked_check(baked, &error));
    cr_assert(strstr(error.message, words) != NULL, "'%s' lacks '%s'", error.message, words);
    baked_free(baked);
    *baked = fixture_world(4);
}

Test(baked, a_broken_rule_is_named_with_its_row)
{
    baked_world baked = fixture_world(4);
    baked.people[7].home = PLACES;
    expect_fault(&baked, "row 7 of the world's people");
    baked.route_count = DUN_EYOT;
    expect_fault(&baked, "row 4 of the world's settlements is refused: no route");
    baked.text[baked.text_starts[1]] = '\033';
    expect_fault(&baked, "control character");
    baked.buildings[0].width = UINT32_MAX;
    expect_fault(&baked, "off the map");
    baked.role_count = 2;
    expect_fault(&baked, "needs nobody");
    baked_free(&baked);
}
