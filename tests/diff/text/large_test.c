/* The paths that only large dumps take: skipping what is equal, sorting through a file, and long
 * lines. */
#include "tests/diff/text/fixture.h"

#include "diff/text/limits.h"

enum { FRAMES = 1100, IDS = 20, PADDING = 380 };

/* Over 8 MiB of rows. In `frame` row 3 has `x` and `noise` in place of 1 and 0. */
static rtk_buffer table(int frame, const char *x, int noisy_frame, const char *end)
{
    rtk_buffer text = {0};
    rtk_put_string(&text, "id,frame,note,noise,x\r\n");
    for (int i = 0; i < FRAMES * IDS; i++) {
        const bool is_third = i % IDS == 3;
        rtk_put_format(&text, "%d,%d,\"a,%*s\",%d,%s\r\n%s", i % IDS, i / IDS * 2, PADDING, "b",
                       is_third && i / IDS == noisy_frame, is_third && i / IDS == frame ? x : "1",
                       i == 50 ? "\r\n# rest\r\n" : "");
    }
    rtk_put_string(&text, end);
    return text;
}

static const char *compared_large(rtk_buffer left, rtk_buffer right)
{
    static const char *const ignored[] = {"rows.noise"};
    const rtk_compare_options comparison = {.ignore = ignored, .ignore_count = 1};
    const char *result = compared_with(rtk_buffer_string(&left), rtk_buffer_string(&right),
                                       &(rtk_open_options){.first_difference = &comparison});
    rtk_buffer_free(&left);
    rtk_buffer_free(&right);
    return result;
}

Test(large, equal_files_count_every_frame)
{
    expect_text(compared_large(table(-1, "", -1, ""), table(-1, "", -1, "")), "identical 1100");
}

Test(large, a_difference_keeps_its_frame_and_line_and_ends_the_reading)
{
    expect_part(compared_large(table(-1, "", -1, ""), table(500, "7", -1, "")),
                "frame 1000 rows[3].x 1 7 @10007,10007");
    expect_part(remarks(), "were read only up to frame");
}

Test(large, bytes_that_differ_harmlessly_do_not_hide_a_later_difference)
{
    expect_part(compared_large(table(-1, "", -1, ""), table(1090, "7", 700, "")),
                "frame 2180 rows[3].x 1 7");
}

Test(large, a_late_row_of_an_early_frame_is_found)
{
    expect_part(compared_large(table(-1, "", -1, ""), table(900, "7", -1, "99,4,c,0,1\r\n")),
                "frame 4 rows[99] right only @22004");
}

/* The same rows with their keys in either order. From frame 900 the right has two in each other's
 * place, and in frame 3 both have one name twice. */
static rtk_buffer json_lines(bool is_right)
{
    rtk_buffer text = {0};
    for (int i = 0; i < FRAMES * IDS; i++) {
        const int frame = i / IDS;
        const int place = is_right && frame >= 900 && i % IDS < 2 ? 1 - i % IDS : i % IDS;
        const int name = frame == 3 && place == 1 ? 0 : place;
        if (is_right) {
            rtk_put_format(&text, "{\"note\":\"%*s\",\"name\":\"u%d\",\"t\":%d.5}\r\n", PADDING,
                           "b", name, frame);
        } else {
            rtk_put_format(&text, "{\"t\":%d.5,\"name\":\"u%d\",\"note\":\"%*s\"}\n", frame, name,
                           PADDING, "b");
        }
    }
    return text;
}

Test(large, files_that_share_no_bytes_are_read_only_around_the_difference_with_the_whole_files_key)
{
    expect_part(compared_large(json_lines(false), json_lines(true)),
                "frame 900 (t 900.5) rows[0].name u0 u1 @18001,18001");
    expect_part(remarks(), "were read only up to frame 912");
}

Test(sort, more_rows_than_one_run_holds_are_merged_in_frame_order)
{
    enum { SORTED_FRAMES = 40, SORTED_IDS = 200, WIDTH = 4000 };
    rtk_buffer texts[RTK_SIDES] = {{0}, {0}};
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_put_string(&texts[side], "frame,id,x,note\n");
        for (int i = 0; i < SORTED_FRAMES * SORTED_IDS; i++) {
            const int frame = side == 0 ? i / SORTED_IDS : i % SORTED_FRAMES;
            const int id = side == 0 ? i % SORTED_IDS : i / SORTED_FRAMES;
            rtk_put_format(&texts[side], "%d,%d,%d,\"%*s\"\n", frame, id,
                           side == 1 && frame == 38 && id == 199, WIDTH, "n");
        }
    }
    expect_part(compared(rtk_buffer_string(&texts[0]), rtk_buffer_string(&texts[1])),
                "frame 38 rows[199].x 0 1 @7801,8000");
    rtk_buffer_free(&texts[0]);
    rtk_buffer_free(&texts[1]);
}

Test(limits, a_json_document_may_be_one_long_line_but_a_table_may_not)
{
    rtk_buffer text = {0};
    rtk_put_string(&text, "[");
    for (int i = 0; i < 300; i++) {
        rtk_put_format(&text, "{\"frame\":%d,\"a\":\"\xc3\xa9%*s\"},", i, 10000, "\\n");
    }
    rtk_put_string(&text, "{\"frame\":300,\"a\":\"end\"}]");
    expect_part(imported(rtk_buffer_string(&text)), "\n300 rows 1: a=end\n");
    text.size = 0;
    rtk_put_format(&text, "frame,x\n0,1\n1,%*s\n", RTK_TEXT_MAX_LINE + (1 << 20), "2");
    expect_part(imported(rtk_buffer_string(&text)), "line 3 is longer than 16 MiB");
    rtk_buffer_free(&text);
}
