/* The serializer, and error messages. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/core/bytes.h"

Test(bytes, integers_are_little_endian_and_read_back)
{
    static const uint8_t expected[] = {1, 3, 2, 0xfe, 0xff, 0xff, 0xff, 8, 7, 6, 5, 4, 3, 2, 1};
    sim_writer writer = {0};
    sim_write_u8(&writer, 1);
    sim_write_u16(&writer, 0x0203);
    sim_write_i32(&writer, -2);
    sim_write_i64(&writer, 0x0102030405060708);
    cr_assert_eq(writer.size, sizeof expected);
    cr_assert_arr_eq(writer.bytes, expected, sizeof expected);
    sim_writer_free(&writer);

    sim_reader reader = sim_reader_over(expected, sizeof expected);
    cr_assert_eq(sim_read_u8(&reader), 1);
    cr_assert_eq(sim_read_u16(&reader), 0x0203);
    cr_assert_eq(sim_read_i32(&reader), -2);
    cr_assert_eq(sim_read_i64(&reader), 0x0102030405060708);
    cr_assert(sim_reader_finish(&reader, "it", NULL));
}

Test(bytes, a_fault_sticks_and_names_its_place)
{
    static const uint8_t bytes[] = {1, 2, 3};
    sim_reader reader = sim_reader_over(bytes, sizeof bytes);
    sim_read_u16(&reader);
    cr_assert_eq(sim_read_u32(&reader), 0);
    cr_assert_eq(sim_read_u8(&reader), 0);
    cr_assert_eq(sim_read_between(&reader, 5, 9), 5);
    sim_error error;
    cr_assert_not(sim_reader_finish(&reader, "the save", &error));
    cr_assert_str_eq(error.message, "the save is damaged near byte 2: it is cut short");
}

Test(bytes, counts_ranges_and_leftovers_are_checked)
{
    static const uint8_t two_rows[] = {2, 0, 0, 0, 7, 7};
    sim_reader reader = sim_reader_over(two_rows, sizeof two_rows);
    cr_assert_eq(sim_read_count(&reader, 2, 1), 2);
    cr_assert_not(sim_reader_finish(&reader, "it", NULL));

    reader = sim_reader_over(two_rows, sizeof two_rows);
    cr_assert_eq(sim_read_count(&reader, 2, 2), 0);
    reader = sim_reader_over(two_rows, sizeof two_rows);
    cr_assert_eq(sim_read_count(&reader, 1, 1), 0);
    reader = sim_reader_over(two_rows, sizeof two_rows);
    cr_assert_eq(sim_read_between(&reader, -1, 1), -1);
    cr_assert_not_null(reader.fault);
}

Test(error, control_characters_do_not_reach_a_message)
{
    sim_error error;
    sim_error_set(&error, "%s", "\033[2J\n\xc2\x9b caf\xc3\xa9");
    sim_error_set(&error, "in: %s", error.message);
    cr_assert_str_eq(error.message, "in: ?[2J??? caf\xc3\xa9");
}
