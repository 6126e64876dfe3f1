/* The digits that tell two values apart. */
#include "diff/finding/digits.h"
#include "support/text/escape.h"

#include <criterion/criterion.h>

static void expect_cut(const char *own, const char *other, const char *wanted)
{
    rtk_buffer text = {0};
    rtk_put_telling_digits(&text, rtk_span_of(own), rtk_span_of(other));
    cr_expect_str_eq(rtk_buffer_string(&text), wanted, "%s against %s gave %s", own, other,
                     rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

Test(digits, end_at_the_first_that_differs)
{
    expect_cut("11.799285888671875", "11.7993011474609375", "11.79928...");
    expect_cut("11.7993011474609375", "11.799285888671875", "11.79930...");
    expect_cut("-0.12847900390625", "-0.1284637451171875", "-0.12847...");
    expect_cut("6.5000152587890625", "6.5", "6.50001...");
    expect_cut("1.234567890123e-08", "1.234667890123e-08", "1.23456...e-08");
}

Test(digits, show_how_near_two_values_are_across_a_carry)
{
    expect_cut("1.49998123456789", "1.50001123456789", "1.49998...");
    expect_cut("0.99999876543210", "1", "0.999998...");
    expect_cut("9.99999876543e+07", "1e+08", "9.99999876543e+07");
}

Test(digits, go_by_the_text_where_a_double_has_too_few)
{
    expect_cut("1234567890123.00000000023283064365", "1234567890123.00000000046566128731",
               "1234567890123.0000000002...");
}

Test(digits, are_few_where_the_values_are_equal_or_far_apart)
{
    expect_cut("3.14159265358979", "3.14159265358979", "3.14...");
    expect_cut("0.000123456789012", "97", "0.000123...");
    expect_cut("12345.6789012", "(no row)", "12345.6...");
}

Test(digits, are_all_kept_where_a_cut_saves_nothing_or_there_is_no_decimal)
{
    static const char *const whole[] = {
        "0.30000001",        "18446744073709551609", "nan", "-inf", "",
        "\"1.23456789012\"", "1.2.3456789012",       "-0"};
    for (size_t i = 0; i < RETICK_COUNT(whole); i++) {
        expect_cut(whole[i], "0.29999998", whole[i]);
    }
}
