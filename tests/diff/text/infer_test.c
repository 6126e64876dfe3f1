/* The guesses, their overrides, precision, and symptoms. */
#include "tests/diff/text/fixture.h"

#include "support/text/number.h"

#include <math.h>

Test(guess, of_two_frames_the_finer_is_taken_unless_the_option_says)
{
    const char *const text = "turn,tick,x\n10,1,5\n10,2,4\n11,3,4\n";
    expect_part(imported(text), "3 rows 4: turn=11 x=4\n");
    expect_part(imported_bytes(rtk_span_of(text), &(rtk_text_options){.frame_column = "TURN"}),
                "11 rows 4: tick=3 x=4\n");
    expect_part(imported_bytes(rtk_span_of(text), &(rtk_text_options){.frame_column = "beat"}),
                "no column 'beat', only turn, tick, x");
}

Test(guess, no_frame_is_invented)
{
    expect_part(compared_after_change("v,n\n9,10\n4,20\n6,30\n", "6,", "7,"),
                "record 2 (line 4) rows[0].v 6 7");
    expect_part(remarks(), "--frame-pattern");
    expect_part(compared_after_change("sum,n\n1,4\n3,2\n9,3\n", ",3", ",5"), "record 2 (line 4)");
    expect_part(compared_after_change("beat,n\n10,4\n20,2\n30,3\n", ",3", ",5"), "frame 30 rows");
}

Test(guess, the_frame_is_the_column_that_moves_and_never_falls)
{
    expect_part(imported("step,time,x\n0.5,0,1\n0.5,1,1\n"), "1 rows 3: step=0.5 x=1");
    expect_part(imported("turn,frame,x\n5,1,1\n-3,2,1\n"), "2 rows 3: turn=-3 x=1");
    expect_text(imported("id,x\n1,2\n2,3\n"), "0 rows 2: *id=1 x=2\n0 rows 3: *id=2 x=3\n");
}

Test(guess, a_repeated_key_is_numbered_and_the_option_settles_it)
{
    const char *const halves = "frame,team,id,hp\n0,1,1,5\n0,2,1,6\n";
    const char *const turned = "frame,team,id,hp\n0,2,1,6\n0,1,1,5\n";
    expect_part(imported(halves), "team=2 *id=1 hp=6 *_repeat=1");
    expect_part(remarks(), "which repeats");
    expect_part(compared(halves, turned), "frame 0");
    expect_text(compared_as(halves, turned, (rtk_text_options){.key_column = "team,id"}),
                "identical 1");
    expect_part(imported_bytes(rtk_span_of(halves), &(rtk_text_options){.key_column = "none"}),
                " team=2 id=1");
    expect_part(imported_bytes(rtk_span_of(halves), &(rtk_text_options){.key_column = "who"}),
                "the columns are team, id, hp");
}

Test(guess, an_unnamed_key_is_the_first_column_if_its_values_return)
{
    expect_text(compared("frame,fish,x\n0,cod,1\n0,eel,2\n1,cod,3\n1,eel,4\n",
                         "frame,fish,x\n0,eel,2\n0,cod,1\n1,eel,4\n1,cod,3\n"),
                "identical 2");
    expect_part(compared("frame,x\n0,1\n0,2\n1,3\n1,4\n", "frame,x\n0,1\n0,2\n1,4\n1,3\n"),
                "reordered");
}

Test(guess, rows_sorted_by_entity_give_the_earliest_frame)
{
    expect_part(compared("frame,id,x\n0,1,1\n1,1,1\n2,1,1\n0,2,5\n1,2,5\n2,2,5\n",
                         "frame,id,x\n0,1,1\n1,1,1\n2,1,9\n0,2,5\n1,2,6\n2,2,5\n"),
                "frame 1 rows[2].x 5 6 @6,6");
}

Test(frames, times_match_by_value)
{
    const char *const times = "t,x\n0.3,1\n0.35,2\n0.4,3\n";
    expect_text(compared(times, "t,x\n0.30000000000000004,1\n0.35000000000000003,2\n0.4,3\n"),
                "identical 3");
    expect_text(compared_after_change(times, "0.35", "0.349999994"), "inconclusive 3 rounding");
    expect_part(compared(times, "t,x\n0.349999994,2\n0.400000006,4\n"),
                "frame 2 (t 0.4) rows[0].x 3 4 @4,3");
}

Test(frames, a_log_whose_counter_wraps_keeps_its_order)
{
    expect_part(compared("[997] a 1\n[998] a 1\n[999] a 1\n[0] a 1\n[1] a 1\n[2] a 1\n[3] a 1\n",
                         "[997] a 1\n[998] a 1\n[999] a 2\n[0] a 1\n[1] a 3\n[2] a 1\n[3] a 1\n"),
                "record 2 (frame 999) state[0].a 1 2 @3,3");
}

Test(frames, the_users_pattern_gives_the_frame_to_its_line_and_those_after)
{
    const char *const left = "<<7>> go\nhp 3\n<<9>> go\nhp 2\n";
    const char *const right = "<<7>> go\nhp 3\n<<9>> go\nhp 1\n";
    expect_part(compared(left, right), "record 3 (line 4)");
    expect_part(compared_as(left, right, (rtk_text_options){.frame_pattern = "<<(\\d+)"}),
                "frame 9 lines[hp].hp 2 1 @4,4");
    expect_part(compared_as(left, right, (rtk_text_options){.frame_pattern = "<<\\d+"}),
                "--frame-pattern has no group");
    expect_part(compared_as(left, right, (rtk_text_options){.frame_pattern = "z(\\d+)"}),
                "--frame-pattern finds no number");
}

Test(frames, a_lost_frame_differs_but_a_sampled_dump_does_not)
{
    const char *const every = "frame,id,x\n0,1,0\n1,1,1\n2,1,2\n3,1,3\n4,1,4\n";
    expect_part(compared(every, "frame,id,x\n0,1,0\n1,1,1\n3,1,3\n4,1,4\n"),
                "frame 2 rows[1] left only @4");
    expect_text(compared(every, "frame,id,x\n0,1,0\n2,1,2\n4,1,4\n"), "identical 3");
    expect_part(compared(every, "frame,id,x\n8,1,0\n9,1,2\n"), "error: ");
}

#define FINE "t,x\n0,0.333333333333\n1,1.23456500000\n2,66.6666666667\n3,0.00123456789012\n"

Test(precision, numbers_that_agree_only_when_rounded_need_the_option)
{
    const char *const six_digits = "t,x\n0,0.333333\n1,1.23456\n2,66.6667\n3,0.00123457\n";
    const char *const three_decimals = "t,x\n0,0.333\n1,1.235\n2,66.667\n3,0.001\n";
    expect_text(compared(six_digits, FINE), "inconclusive 4 rounding");
    expect_part(remarks(), "add --precision 6 ");
    expect_text(compared_as(six_digits, FINE, (rtk_text_options){.precision = "6"}), "identical 4");
    expect_text(compared(FINE, three_decimals), "inconclusive 4 rounding");
    expect_part(remarks(), "add --precision .3 ");
    expect_text(compared_as(FINE, three_decimals, (rtk_text_options){.precision = ".3"}),
                "identical 4");
    expect_part(compared_as(six_digits, FINE, (rtk_text_options){.precision = "exact"}), "frame 0");
}

Test(precision, a_difference_beyond_the_rounding_is_found_behind_it)
{
    expect_part(compared("t,x\n0,0.333333\n1,1.23456\n2,66.6668\n3,0.00123457\n", FINE), "frame 2");
    expect_part(remarks(), "from frame 0 on, some numbers agree only when rounded");
}

Test(precision, short_values_are_not_taken_for_rounded_ones)
{
    expect_part(
        compared("t,x\n0,0\n1,0.25\n2,0.5\n3,0.75\n", "t,x\n0,0\n1,0.2501\n2,0.5002\n3,0.7503\n"),
        "frame 1");
    expect_part(
        compared("t,x\n0,0.5\n1,1.5\n2,2.5\n", "t,x\n0,0.5\n1,1.5000000001\n2,2.5000000002\n"),
        "frame 1");
}

Test(types, digits_that_a_double_lacks_are_compared)
{
    expect_part(compared("t,x\n0,1.5\n1,0.100000000000000000001\n",
                         "t,x\n0,1.50\n1,0.100000000000000000002\n"),
                "frame 1");
    expect_text(compared("t,x\n0,0.10000000000000000555\n1,0.10000000000000001000\n",
                         "t,x\n0,0.10000000000000001\n1,0.10000000000000001\n"),
                "identical 2");
}

Test(types, a_json_string_is_not_the_value_that_it_spells)
{
    expect_part(compared("{\"t\":0,\"v\":1}\n{\"t\":1,\"v\":1}\n",
                         "{\"t\":0,\"v\":1}\n{\"t\":1,\"v\":\"1\"}\n"),
                "frame 1");
    expect_part(compared("{\"t\":0,\"v\":null}\n", "{\"t\":0,\"v\":\"null\"}\n"), "frame 0");
    expect_part(compared("{\"t\":0,\"v\":1,\"w\":[{}]}\n", "{\"t\":0,\"v\":1,\"w\":[{},{}]}\n"),
                "frame 0");
    expect_text(compared("t,v\n0,1\n1,2\n", "{\"t\":0,\"v\":\"1\"}\n{\"t\":1,\"v\":\"2\"}\n"),
                "identical 2");
}

Test(types, retyping_loses_no_difference)
{
    expect_part(compared("t,x\n0,1.0\n1,n/a\n2,3\n", "t,x\n0,1\n1,n/a\n2,4\n"),
                "frame 2 rows[0].x 3 4");
    expect_part(compared("t,x\n0,007\n1,010\n", "t,x\n0,007\n1,0010\n"),
                "frame 1 rows[0].x 010 0010");
    expect_part(compared("t,x\n0,1e400\n1,1\n", "t,x\n0,2e400\n1,1\n"), "frame 0");
    expect_text(compared("t,x\n0,007\n1,010\n", "t,x\n0,7\n1,10\n"), "identical 2");
}

Test(clocks, a_column_is_one_only_by_its_name_and_its_first_value)
{
    expect_text(compared("tick,time,x\n0,1930000000.5,1\n1,1930000001.5,2\n",
                         "tick,time,x\n0,1930000900.5,1\n1,1930000901.5,2\n"),
                "identical 2");
    expect_part(remarks(), "wall clocks are set aside, in time");
    expect_part(compared_after_change("tick,time\n0,0\n1,1500000000\n", "15", "16"), "frame 1");
    expect_part(compared_after_change("tick,seed\n0,1930000000\n1,5\n", "193", "194"), "frame 0");
    expect_part(compared_after_change("tick,due\n0,2031-03-04 09:10:10\n", "09", "08"), "frame 0");
    expect_part(compared_after_change("tick=0 due=2031-03-04T09:10:10\n", "09", "08"), "frame 0");
    expect_part(compared_after_change("tick,date\n0,2031-03-04\n", "04", "05"), "frame 0");
}

Test(clocks, the_usual_prefixes_of_logs_are_set_aside)
{
    static const char *const prefixes[] = {"2031-03-04 09:10:%d,123 INFO",
                                           "[09:10:%d]",
                                           "Mar  4 09:10:%d",
                                           "03-04 09:10:%d.123 I",
                                           "[ INFO] [19300000%d.123456]:",
                                           "2031-03-04T09:10:%d+01:00",
                                           "[Tue Mar 04 09:10:%d 2031]"};
    for (size_t i = 0; i < RETICK_COUNT(prefixes); i++) {
        rtk_buffer texts[RTK_SIDES] = {{0}, {0}};
        for (int line = 0; line < 4; line++) {
            const char *mark = strstr(prefixes[i], "%d");
            rtk_put_format(&texts[line % 2], "%.*s%d%s tick %d hp 3\n", (int)(mark - prefixes[i]),
                           prefixes[i], 10 + line, mark + 2, line / 2);
        }
        expect_text(compared(rtk_buffer_string(&texts[0]), rtk_buffer_string(&texts[1])),
                    "identical 2");
        rtk_buffer_free(&texts[0]);
        rtk_buffer_free(&texts[1]);
    }
}

Test(types, numbers_in_a_display_format_are_refused_with_the_cause)
{
    static const char *const shown[] = {"\"-1,234.5\"", "(1234.5)", "1234.5-", "\"-1.234,5\"",
                                        "\"-1\302\240234,5\""};
    for (size_t i = 0; i < RETICK_COUNT(shown); i++) {
        char text[64];
        snprintf(text, sizeof text, "t,x\n0,0.5\n1,%s\n", shown[i]);
        expect_part(compared("t,x\n0,0.5\n1,-1234.5\n", text),
                    "line 3: rows.x has thousands separators");
        expect_text(compared(text, text), "identical 2");
    }
    expect_part(compared("t,x\n0,0.5\n1,2\n", "t,x\n0,0.5\n1,1.2.3\n"), "frame 1");
}

Test(symptoms, text_shows_them_as_logs_do)
{
    expect_part(compared("t,x\n0,1\n1,0.1\n", "t,x\n0,1\n1,0.10000000000000002\n"), "float-drift");
    expect_part(compared("t,x\n0,1\n1,0.300000012\n", "t,x\n0,1\n1,0.299999982\n"), "float-drift");
    expect_part(compared("t,x\n0,1\n1,0\n", "t,x\n0,1\n1,-0\n"), "signed-zero");
    expect_part(compared("t,x,y\n0,1,1\n1,2,3\n", "t,x,y\n0,1,1\n1,3,2\n"), "swapped");
    expect_part(compared("t,id,x\n0,1,1\n1,1,1\n1,2,1\n", "t,id,x\n0,1,1\n1,1,1\n"), "row-missing");
    expect_part(compared("t,id,x\n0,1,1\n1,1,1\n1,2,1\n", "t,id,x\n0,1,1\n1,1,1\n1,2,7\n"),
                "on-spawn");
}

Test(number, agrees_with_strtod_on_random_spellings)
{
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++) {
        char text[128];
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const double value = ldexp((double)(int64_t)seed, (int)(seed >> 20 & 127) - 128);
        const int digits = (int)(seed >> 40) % 24;
        if (i % 3 == 0) {
            snprintf(text, sizeof text, "%.*g", digits, value);
        } else if (i % 3 == 1) {
            snprintf(text, sizeof text, "%.*e", digits, value);
        } else {
            snprintf(text, sizeof text, "%.*f", digits, value);
        }
        const rtk_number number = rtk_number_parse(rtk_span_of(text));
        if (number.kind == RTK_NOT_A_NUMBER || number.real != strtod(text, NULL)) {
            cr_assert_fail("%s", text);
        }
    }
}
