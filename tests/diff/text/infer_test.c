/* The guesses, their overrides, precision, and symptoms. */
#include "tests/diff/text/fixture.h"

#include "support/text/number.h"

#include <math.h>

Test(guess, an_ambiguous_frame_names_the_choices_and_the_option_settles_it)
{
    const char *const text = "tick,turn,x\n1,10,5\n2,11,4\n";
    expect_part(imported(text), "the frame could be any of tick, turn; choose with --frame-column");
    expect_text(imported_bytes(rtk_span_of(text), &(rtk_text_options){.frame_column = "TURN"}),
                "10 rows 2: tick=1 x=5\n11 rows 3: tick=2 x=4\n");
    expect_part(imported_bytes(rtk_span_of(text), &(rtk_text_options){.frame_column = "beat"}),
                "no column 'beat', only tick, turn, x");
    expect_part(imported("a,b\n1,5\n2,6\n3,9\n"), "any of a, b");
}

Test(guess, the_frame_is_the_column_that_moves_and_never_falls)
{
    expect_part(imported("step,time,x\n0.5,0,1\n0.5,1,1\n"), "1 rows 3: step=0.5 x=1");
    expect_part(imported("turn,frame,x\n5,1,1\n-3,2,1\n"), "2 rows 3: turn=-3 x=1");
    expect_part(imported("v,n\n9,1\n4,2\n6,3\n"), "3 rows 4: v=6");
    expect_text(imported("id,x\n1,2\n2,3\n"), "0 rows 2: *id=1 x=2\n0 rows 3: *id=2 x=3\n");
}

Test(guess, an_ambiguous_or_repeated_key_stops_and_the_option_settles_it)
{
    const char *const two = "frame,unit_id,target_id\n0,1,2\n0,2,1\n";
    const char *const halves = "frame,team,id,hp\n0,1,1,5\n0,2,1,6\n";
    expect_part(imported(two), "could be any of unit_id, target_id; choose with --key-column");
    expect_part(imported_bytes(rtk_span_of(two), &(rtk_text_options){.key_column = "target_id"}),
                "unit_id=1 *target_id=2");
    expect_part(imported(halves), "duplicate key: lines 2 and 3");
    expect_part(imported_bytes(rtk_span_of(halves), &(rtk_text_options){.key_column = "team,id"}),
                "*team=2 *id=1");
    expect_part(imported_bytes(rtk_span_of(halves), &(rtk_text_options){.key_column = "none"}),
                " team=2 id=1");
    expect_part(imported_bytes(rtk_span_of(halves), &(rtk_text_options){.key_column = "id"}),
                "duplicate key");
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
    expect_text(compared("t,x\n0.3,1\n0.35,2\n0.4,3\n",
                         "t,x\n0.30000000000000004,1\n0.35000000000000003,2\n0.4,3\n"),
                "identical 3");
    expect_part(compared("t,x\n0.3,1\n0.35,2\n0.4,3\n", "t,x\n0.349999994,2\n0.400000006,4\n"),
                "frame 2 rows[0].x 3 4 @4,3");
    expect_part(remarks(), "frame 2 is t 0.4\n");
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

Test(precision, a_dump_with_fewer_digits_throughout_sets_the_precision)
{
    expect_text(compared("t,x\n0,0.333333\n1,1.23456\n2,66.6667\n3,0.00123457\n", FINE),
                "identical 4");
    expect_part(remarks(), "compared at 6 significant digits");
    expect_text(compared(FINE, "t,x\n0,0.333\n1,1.235\n2,66.667\n3,0.001\n"), "identical 4");
    expect_part(remarks(), "compared at 3 decimals");
    expect_part(compared("t,x\n0,0.333333\n1,1.23456\n2,66.6668\n3,0.00123457\n", FINE), "frame 2");
    expect_part(compared_with("t,x\n0,0.333333\n1,1.23456\n2,66.6667\n3,0.00123457\n", FINE,
                              &(rtk_open_options){.precision = "exact"}),
                "frame 0");
}

Test(precision, short_values_that_begin_to_drift_are_compared_exactly)
{
    const char *const exact = "t,x\n0,0.5\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n5,5.5\n6,6.5\n7,7.5\n";
    const char *const drifting =
        "t,x\n0,0.5\n1,1.5000000001\n2,2.5000000002\n3,3.5000000003\n4,4.5000000004\n"
        "5,5.5000000005\n6,6.5000000006\n7,7.5000000007\n";
    expect_part(compared(exact, drifting), "frame 1");
    expect_part(compared("t,x\n0,1.23456\n1,2.34567\n2,3.45678\n",
                         "t,x\n0,1.23456\n1,2.34567\n2,3.4567801\n"),
                "frame 2");
    expect_text(compared_with(exact, drifting, &(rtk_open_options){.precision = ".4"}),
                "identical 8");
}

Test(precision, long_exact_values_that_begin_to_drift_are_compared_exactly)
{
    char exact[1024] = "t,x\n";
    char drifting[1024] = "t,x\n";
    for (int frame = 0; frame < 30; frame++) {
        snprintf(exact + strlen(exact), 32, "%d,%d.25\n", frame, 1000 + frame);
        snprintf(drifting + strlen(drifting), 32, "%d,%d.25%s\n", frame, 1000 + frame,
                 frame < 3 ? "" : "00001");
    }
    expect_part(compared(exact, drifting), "frame 3");
}

Test(precision, short_values_do_not_make_a_coarse_precision)
{
    const char *const fine = "t,x\n0,0.100000001\n1,0.100000001\n2,0.100000001\n3,0.100000001\n";
    expect_text(compared("t,x\n0,0.1\n1,0.1\n2,0.1\n3,0.1\n", fine), "identical 4");
    expect_part(remarks(), "compared at 6 significant digits");
    expect_part(compared("t,x\n0,0.1\n1,0.1\n2,0.1\n3,0.1\n",
                         "t,x\n0,0.100000001\n1,0.100000001\n2,0.100000001\n3,0.140000001\n"),
                "frame 3");
}

Test(precision, padded_values_against_shortest_ones_are_a_precision)
{
    const char *const padded = "t,x\n0,0.100\n1,0.200\n2,0.300\n3,0.400\n4,0.500\n5,0.600\n";
    expect_text(compared(padded, "t,x\n0,0.1\n1,0.2\n2,0.30000000000000004\n3,0.4\n4,0.5\n"
                                 "5,0.6000000000000001\n"),
                "identical 6");
    expect_part(compared(padded, "t,x\n0,0.100\n1,0.200\n2,0.300\n3,0.400\n4,0.5001\n5,0.6001\n"),
                "frame 4");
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

Test(events, a_checksum_is_a_difference_only_where_no_event_is)
{
    const char *const left = "===== BEGIN gameTime=3, 1 entries, CRC 0x11 =====\n[go] a = 1\n";
    expect_part(compared(left, "===== BEGIN gameTime=3, 1 entries, CRC 0x12 =====\n[go] a = 1\n"),
                "frame 3");
    expect_text(compared(left, left), "identical 1");
}

Test(types, retyping_is_said_and_loses_no_difference)
{
    expect_part(compared("t,x\n0,1.0\n1,n/a\n2,3\n", "t,x\n0,1\n1,n/a\n2,4\n"),
                "frame 2 rows[0].x 3 4");
    expect_part(remarks(), "rows.x is read as text, since line 3 of");
    expect_part(compared("t,x\n0,007\n1,010\n", "t,x\n0,007\n1,0010\n"),
                "frame 1 rows[0].x 010 0010");
    expect_part(compared("t,x\n0,1e400\n1,1\n", "t,x\n0,2e400\n1,1\n"), "frame 0");
    expect_text(compared("t,x\n0,007\n1,010\n", "t,x\n0,7\n1,10\n"), "identical 2");
    expect_part(remarks(), "whatever their leading zeros");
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
