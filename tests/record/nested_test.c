/* The model of nested values, through the calls that a binding makes. Expected words follow
 * docs/format.md, and are worked out here without the library. */
#include "record/base/hash.h"
#include "record/nested/stored.h"

#include <criterion/criterion.h>

typedef void (*put_fn)(retick_tree *tree);

static void stay_quiet(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static retick_recorder *open_live(void)
{
    return retick_open(
        &(retick_desc){.flags = RETICK_LIVE | RETICK_IGNORE_ENVIRONMENT, .log = stay_quiet});
}

static uint64_t end_frame(retick_recorder *recorder)
{
    uint64_t checksum = 0;
    retick_end(recorder);
    cr_assert(retick_checksum(recorder, 0, &checksum));
    cr_assert_eq(retick_close(recorder), RETICK_OK);
    return checksum;
}

static uint64_t checksum_of(put_fn put)
{
    retick_recorder *recorder = open_live();
    retick_begin(recorder, 0);
    retick_tree *tree = retick_state_begin(recorder, "world");
    put(tree);
    cr_assert(retick_tree_end(tree));
    return end_frame(recorder);
}

/* The same words, as the rows of a plain table. */
static uint64_t checksum_of_words(const uint64_t *words, size_t count)
{
    static const retick_field field = {.name = "(word)", .type = RETICK_U64, .size = 8};
    retick_recorder *recorder = open_live();
    const retick_table table = retick_define(recorder, "world", RETICK_STATE, &field, 1);
    retick_begin(recorder, 0);
    retick_rows(recorder, table, words, count, sizeof *words);
    return end_frame(recorder);
}

static void put_example(retick_tree *tree)
{
    const void *object = NULL;
    const void *type = NULL;
    retick_put_open(tree, RETICK_STRUCT);
    retick_put_name(tree, "z", 1, 0);
    retick_put_open(tree, RETICK_MAP);
    retick_put_bits(tree, RETICK_U8, 3);
    retick_put_bits(tree, RETICK_U64, UINT64_MAX);
    retick_put_bits(tree, RETICK_F32, 0xbf800000); /* -1 */
    retick_put_bits(tree, RETICK_F32, 1);          /* 2^-149 */
    retick_put_close(tree);
    retick_put_name(tree, "none", 4, 0);
    retick_put_bits(tree, RETICK_NULL, 0);
    retick_put_name(tree, "b", 1, 0);
    retick_put_link(tree, &object, NULL);
    retick_put_name(tree, "a", 1, 0);
    retick_put_link(tree, &object, NULL);
    retick_put_name(tree, "glow", 4, RETICK_COSMETIC);
    retick_put_bits(tree, RETICK_I32, 9);
    retick_put_close(tree);
    cr_assert(retick_put_next(tree, &object, &type));
    retick_put_open(tree, RETICK_LIST);
    retick_put_value(tree, RETICK_STRING, "hi", 2);
    retick_put_bits(tree, RETICK_BOOL, 1);
    retick_put_close(tree);
    cr_assert_not(retick_put_next(tree, &object, &type));
}

Test(nested, a_value_has_the_words_that_the_format_defines)
{
    const uint64_t null = 0x7ffd52544b000000;
    const uint64_t a = XXH3_64bits("a", 1);
    const uint64_t words[] = {XXH3_64bits("hi", 2),
                              null + 2,
                              null + 3 + 2 * UINT64_C(0x9e3779b97f4a7c15),
                              rtk_hash_pair(rtk_hash_pair(null + 3, a), 0),
                              0x36a0000000000000,
                              UINT64_MAX ^ 0xc2b2ae3d27d4eb4f,
                              null + 3 + rtk_hash_pair(0, 0xbff0000000000000) +
                                  rtk_hash_pair(0, 0x4008000000000000),
                              null + 3 + a + XXH3_64bits("b", 1) + XXH3_64bits("z", 1)};
    cr_assert_eq(checksum_of(put_example), checksum_of_words(words, RETICK_COUNT(words)));
}

static void put_restarted(retick_tree *tree)
{
    static const uint64_t words[1000];
    retick_put_words(tree, words, RETICK_COUNT(words));
    cr_assert(retick_is_first_link(tree, words));
    cr_assert_not(retick_is_first_link(tree, words));
    retick_tree_restart(tree);
    put_example(tree);
}

Test(nested, a_restart_leaves_nothing_of_the_words_before_it)
{
    cr_assert_eq(checksum_of(put_restarted), checksum_of(put_example));
}

Test(nested, too_many_values_are_refused)
{
    static const uint64_t words[1 << 12];
    const char *message = NULL;
    retick_recorder *recorder = open_live();
    retick_begin(recorder, 0);
    retick_tree *tree = retick_state_begin(recorder, "world");
    for (int i = 0; i <= 1 << 10; i++) {
        retick_put_words(tree, words, RETICK_COUNT(words));
    }
    cr_assert_not(retick_tree_end(tree));
    cr_assert_eq(retick_status(recorder, &message), RETICK_ERROR_LIMIT);
    cr_assert_not_null(strstr(message, "world: past the limit of 4194304 values"));
    retick_close(recorder);
}

/* Returns the result of reading every item. */
static int read_packed(const uint8_t *bytes, size_t size, uint32_t type)
{
    retick_recorder *recorder = open_live();
    retick_tree *tree = retick_load_begin(recorder, bytes, size);
    retick_item all;
    retick_item item;
    retick_get(tree, 1, RETICK_LIST, &all);
    for (uint32_t i = 2; i < all.next; i++) {
        retick_get(tree, i, type, &item);
        cr_assert(item.type != RETICK_LINK || item.bits < all.next);
    }
    retick_tree_end(tree);
    return retick_close(recorder);
}

Test(nested, a_number_is_read_only_into_what_holds_it)
{
    static const uint8_t minus_129[] = {RETICK_I64, 0x81, 0x02};
    static const uint8_t tenth[] = {RETICK_F64, 0x9a, 0x99, 0x99, 0x99, 0x99, 0x99, 0xb9, 0x3f};
    cr_assert_eq(read_packed(minus_129, sizeof minus_129, RETICK_I16), RETICK_OK);
    cr_assert_eq(read_packed(minus_129, sizeof minus_129, RETICK_F32), RETICK_OK);
    cr_assert_eq(read_packed(minus_129, sizeof minus_129, RETICK_I8), RETICK_ERROR_REPLAY);
    cr_assert_eq(read_packed(minus_129, sizeof minus_129, RETICK_U64), RETICK_ERROR_REPLAY);
    cr_assert_eq(read_packed(tenth, sizeof tenth, RETICK_F32), RETICK_ERROR_REPLAY);
    cr_assert_eq(read_packed(tenth, sizeof tenth, RETICK_I64), RETICK_ERROR_REPLAY);
}

Test(nested, damaged_bytes_are_read_or_refused)
{
    uint8_t bytes[] = {RETICK_STRUCT | RTK_PACKED_SHARED,
                       1,
                       2,
                       1,
                       'a',
                       RETICK_LINK,
                       1,
                       1,
                       'b',
                       RETICK_MAP,
                       2,
                       RETICK_STRING,
                       1,
                       'k',
                       RETICK_CHOICE,
                       1,
                       1,
                       'c',
                       RETICK_ENUM,
                       4,
                       0};
    cr_assert_eq(read_packed(bytes, sizeof bytes, RETICK_ANY), RETICK_OK);
    for (size_t at = 0; at < sizeof bytes; at++) {
        cr_assert(at == 0 || read_packed(bytes, at, RETICK_ANY) == RETICK_ERROR_REPLAY);
        for (int bit = 0; bit < 8; bit++) {
            bytes[at] ^= (uint8_t)(1 << bit);
            const int result = read_packed(bytes, sizeof bytes, RETICK_ANY);
            cr_assert(result == RETICK_OK || result == RETICK_ERROR_REPLAY);
            bytes[at] ^= (uint8_t)(1 << bit);
        }
    }
}
