/* Tables, in each separator, encoding and dressing. */
#include "tests/diff/text/fixture.h"

#define CLEAN "frame,id,x\n0,7,1.5\n0,9,-2.25\n1,7,1.75\n1,9,-2\n"

Test(table, rows_keep_their_frame_key_and_line)
{
    expect_text(imported(CLEAN), "0 rows 2: *id=7 x=1.5\n0 rows 3: *id=9 x=-2.25\n"
                                 "1 rows 4: *id=7 x=1.75\n1 rows 5: *id=9 x=-2\n");
    expect_part(remarks(), "frame column frame; key column id");
}

Test(table, any_dressing_of_a_table_equals_the_clean_one)
{
    static const char *const dressed[] = {
        "frame\tid\tx\n0\t7\t1.5\n0\t9\t-2.25\n1\t7\t1.75\n1\t9\t-2\n",
        "frame;id;x\r\n0;7;1,5\r\n0;9;-2,25\r\n1;7;1,75\r\n1;9;-2\r\n;;\r\n",
        "sep=;\nframe;id;x;\n0;7;1.5;\n0;9;-2.25;\n1;7;1.75;\n1;9;-2;",
        "# frame id x\n  0   7  1.5\n  0   9 -2.25\n\n  1   7  1.75\n  1   9 -2.0\n",
        ("| frame | id | x |\n|---|---|---|\n| 0 | 7 | 1.5 |\n| 0 | 9 | -2.25 |\n| 1 | 7 | 1.75 "
         "|\n| 1 | 9 | -2 |\n"),
        "Run of 3 May, 2 ships\n\nframe,id,x\n0,7,1.5\n0,9,-2.25\n1,7,1.75\n1,9,-2\n",
        "\xef\xbb\xbf\"FRAME\", \"Id\" , X \r0, 7, 15e-1\r0, 9, -2.25\r1, 7, 1.75\r1, 9, -2\r",
        "frame,id,x\n0,9,-2.25\n0,7,1.5\nframe,id,x\n1,7,1.75\n1,9,-2\n",
        "x,id,frame\n1.5,7,0\n1.75,7,1\n-2.25,9,0\n-2,9,1\n",
        "Frame 0\nid x\n7 1.5\n9 -2.25\nFrame 1\nid x\n7 1.75\n9 -2\n",
        "frame=0 id=7 x=1.5\nframe=0 id=9 x=-2.25\nframe=1 id=7 x=1.75\nframe=1 id=9 x=-2\n",
    };
    for (size_t i = 0; i < RETICK_COUNT(dressed); i++) {
        const char *result = compared(CLEAN, dressed[i]);
        cr_expect(strcmp(result, "identical 2") == 0, "%s\ngives %s", dressed[i], result);
        cr_expect(strstr(remarks(), "not understood") == NULL, "%s", remarks());
    }
}

Test(table, text_is_bytes_unless_a_mark_or_the_option_names_an_encoding)
{
    const char *const expected = "1 rows 2: n=\xe2\x82\xac\xc3\xa9\n";
    const char *const in_utf8 = "t,n\n1,\xe2\x82\xac\xc3\xa9\n";
    expect_text(imported_bytes(BYTES("\xff\xfet\0,\0n\0\n\0001\0,\0\xac\x20\xe9\0"), NULL),
                expected);
    expect_text(imported_bytes(BYTES("\xfe\xff\0t\0,\0n\0\n\0001\0,\x20\xac\0\xe9"), NULL),
                expected);
    expect_part(imported_bytes(BYTES("t\0,\0n\0\n\0001\0,\0\xac\x20\xe9\0"), NULL),
                "--encoding UTF-16LE");
    expect_text(imported_bytes(BYTES("t\0,\0n\0\n\0001\0,\0\xac\x20\xe9\0"),
                               &(rtk_text_options){.encoding = "UTF-16LE"}),
                expected);
    expect_part(compared(in_utf8, "t,n\n1,\x80\xe9\n"), "frame 1");
    expect_part(remarks(), "--encoding");
    expect_text(
        compared_as(in_utf8, "t,n\n1,\x80\xe9\n", (rtk_text_options){.encoding = "UTF-8,CP1252"}),
        "identical 1");
    expect_part(compared_as(in_utf8, "t,n\n1,\x80\xe9\n", (rtk_text_options){.encoding = "UTF-8"}),
                "line 2 is not valid UTF-8");
}

Test(table, comments_units_and_two_titles_that_differ_need_the_option)
{
    static const char *const comments[] = {"comments"};
    static const char *const changed[] = {
        "Run 2\nframe,x\n-,m\n0,5\n# rng=11\n1,6\n", "Run 1\nframe,x\n-,ft\n0,5\n# rng=11\n1,6\n",
        "Run 1\nframe,x\n-,m\n0,5\n# rng=99\n1,6\n", "Run 1\nframe,x\n-,m\n0,5\n1,6\n"};
    const char *const text = "Run 1\nframe,x\n-,m\n0,5\n# rng=11\n1,6\n";
    for (size_t i = 0; i < RETICK_COUNT(changed); i++) {
        expect_text(compared(text, changed[i]), "inconclusive 2 comments");
        expect_text(compared_as(text, changed[i],
                                (rtk_text_options){.ignore = comments, .ignore_count = 1}),
                    "identical 2");
    }
    expect_text(compared("frame,x,y\n-,m,s\n0,5,6\n", "Y,frame,x\ns,-,m\n6,0,5\n"), "identical 1");
    expect_text(compared(text, text + strlen("Run 1\n")), "identical 2");
}

Test(table, quoted_cells_hold_separators_quotes_and_line_ends)
{
    expect_text(imported("frame,say,n\n1,\"a,\"\"b\"\"\n\nc\",2\n2,5\" nail,3\n"),
                "1 rows 2: say=a,\"b\"\n\nc n=2\n2 rows 5: say=5\" nail n=3\n");
    expect_part(imported("frame,say\n1,ok\n2,\"open\n3,x\n"),
                "line 3 is not valid CSV: it opens a quote that is never closed");
}

Test(table, item_blocks_give_a_table_and_the_frames_own_values)
{
    expect_text(imported("ITEM: TIME\n0.5\nITEM: TIMESTEP\n10\nITEM: BOX BOUNDS pp\n0 4\n"
                         "ITEM: ATOMS id x\n2 1.5\n1 3\n"
                         "ITEM: TIME\n1\nITEM: TIMESTEP\n20\nITEM: BOX BOUNDS pp\n0 5\nITEM: ATOMS "
                         "x id\n3.5 1\n"),
                "10 state 2: time=0.5 box_bounds=pp box_bounds[0]=0 box_bounds[1]=4\n"
                "10 atoms 8: *id=2 x=1.5\n10 atoms 9: *id=1 x=3\n"
                "20 state 11: time=1 box_bounds=pp box_bounds[0]=0 box_bounds[1]=5\n"
                "20 atoms 17: *id=1 x=3.5\n");
}

Test(table, a_line_that_is_not_understood_is_shown_and_compared)
{
    const char *const left = "frame,x\n0,1\n1,2\noops 17\n2,3\n";
    expect_text(compared(left, left), "identical 3");
    expect_part(remarks(), "1 line was not understood");
    expect_part(remarks(), "line 4: oops 17");
    expect_part(compared(left, "frame,x\n0,1\n1,2\noops 18\n2,3\n"),
                "frame 1 _unread[0].text oops 17 oops 18 @4,4");
    expect_part(compared(left, "frame,x\n0,1\n1,2\n2,3\n"), "frame 1 _unread[0] left only @4");
    expect_part(compared("frame,x\n0,1\nn/a,2\n2,3\n", "frame,x\n0,1\nn/a,4\n2,3\n"),
                "frame 0 rows[1].x 2 4");
    expect_part(compared("frame,x\n0,1\n1,2,9\n2,3\n3,3\n", "frame,x\n0,1\n1,2,8\n2,3\n3,3\n"),
                "frame 0 _unread");
}

Test(table, a_line_that_is_not_understood_has_no_symptom)
{
    const char *const clean = "frame,x\n0,1\n1,2\n2,3\n";
    expect_part(compared(clean, "frame,x\n0,1\nlag warning\n1,2\n2,3\n"), " unknown");
    expect_part(compared(clean, "frame,x\n0,1\n1,2\nlag warning\n2,3\n"), " unknown");
    expect_part(compared(clean, "frame,x\n0,7\nlag warning\n1,2\n2,3\n"), " setup-differs");
}

Test(table, a_bad_first_row_is_not_taken_for_a_title)
{
    expect_part(compared("frame,x,y\n0,1\n1,2,2\n2,3,3\n", "frame,x,y\n0,5\n1,2,2\n2,3,3\n"),
                "_unread");
    expect_part(compared("0,a,b\n1,2,2\n2,2,1\n3,1,1\n", "0,a,c\n1,2,2\n2,2,1\n3,1,1\n"),
                "frame 0");
}

Test(table, a_list_of_checksums_needs_no_header)
{
    expect_part(compared("1 a3f9\n2 b4e8\n", "1 a3f9\n2 b4e9\n"),
                "frame 2 rows[0].column2 b4e8 b4e9");
}

Test(table, a_spreadsheets_booleans_equal_the_programs)
{
    expect_part(compared("t,on\n0,true\n1,false\n", "t,on\n0,TRUE\n1,TRUE\n"),
                "frame 1 rows[0].on false true");
}

Test(table, tables_that_share_only_their_keys_are_not_identical)
{
    expect_part(compared(CLEAN, "frame,id,y\n0,7,1\n0,9,1\n1,7,1\n1,9,1\n"),
                "inconclusive 2 field");
}

Test(table, files_without_rows_are_refused_with_the_cause)
{
    expect_text(imported("\n \n"), "error: dump: it is empty");
    expect_part(imported("frame,id,x\n"), "holds no rows");
    expect_part(imported("Dear all,\nthe build is broken again.\n"), "holds no rows with values");
    expect_part(imported_bytes(BYTES("\x7f"
                                     "ELF\2\1\1\0\0\0\0\0"),
                               NULL),
                "neither a retick log nor text");
}
