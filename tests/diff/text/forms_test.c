/* Documents, blocks, patterns and lines. */
#include "tests/diff/text/fixture.h"
#include "tests/diff/text/samples.h"

Test(json, nested_objects_are_dotted_and_lists_of_objects_are_tables)
{
    expect_text(
        imported(
            "{\"tick\":4,\"cam\":{\"at\":[1,2]},\"units\":[{\"id\":7,\"guns\":[{\"heat\":3}]}]}\n"
            "{\"units\":[],\"cam\":{\"at\":[1,3]},\"tick\":5}\n"),
        "4 rows 1: cam.at[0]=1 cam.at[1]=2\n4 units 1: *id=7\n"
        "4 units.guns 1: *_parent=7 heat=3\n5 rows 2: cam.at[0]=1 cam.at[1]=3\n");
}

Test(json, a_document_gives_each_row_its_own_line)
{
    expect_text(imported("{\n \"seed\": 3,\n \"frames\": [\n  {\"frame\": 1, \"mobs\": {\n   "
                         "\"12\": {\"hp\": 5},\n"
                         "   \"13\": {\"hp\": 6}}},\n  {\"frame\": 2, \"mobs\": {\"12\": {\"hp\": "
                         "4}}}\n ]\n}\n"),
                "- header 1: seed=3\n1 mobs 5: *id=12 hp=5\n1 mobs 6: *id=13 hp=6\n2 mobs 7: "
                "*id=12 hp=4\n");
    expect_text(imported("[{\"t\":1,\"s\":\"\\u00e9\\ud83d\\ude00\\n\"},\n{\"t\":2,\"s\":\"\"},]"),
                "1 rows 1: s=\xc3\xa9\xf0\x9f\x98\x80\n\n2 rows 2: s=\n");
}

Test(json, records_of_each_type_make_a_table_and_a_header_is_the_setup)
{
#define BODY                                                                                       \
    "{\"type\":\"unit\",\"frame\":1,\"id\":3,\"hp\":9}\n{\"type\":\"shot\",\"frame\":1,\"by\":3}"  \
    "\n"
    expect_text(imported("{\"type\":\"start\",\"seed\":5}\n" BODY),
                "- start 1: seed=5\n1 unit 2: *id=3 hp=9\n1 shot 3: by=3\n");
    expect_part(compared("{\"type\":\"start\",\"seed\":5}\n" BODY,
                         "{\"type\":\"start\",\"seed\":6}\n" BODY),
                "start[0].seed 5 6 @1,1 setup-differs");
    expect_text(compared("{\"type\":\"start\",\"host\":\"a\"}\n" BODY,
                         "{\"type\":\"start\",\"host\":\"b\"}\n" BODY),
                "inconclusive 1 comments");
}

Test(json, integers_keep_all_64_bits)
{
    expect_part(
        compared(
            "{\"frame\":0,\"h\":18446744073709551615}\n{\"frame\":1,\"h\":9007199254740993}\n",
            "{\"frame\":0,\"h\":18446744073709551615}\n{\"frame\":1,\"h\":9007199254740992}\n"),
        "frame 1 rows[0].h 9007199254740993 9007199254740992");
    expect_part(
        compared("frame,h\n0,0.5\n1,9007199254740993\n", "frame,h\n0,0.5\n1,9007199254740992\n"),
        "frame 1");
    expect_part(compared("frame,h\n0,-1\n1,3\n", "frame,h\n0,18446744073709551615\n1,3\n"),
                "frame 0");
}

Test(json, null_empty_and_absent_all_differ)
{
    static const char *const ends[] = {",\"v\":null}\n", ",\"v\":\"\"}\n", "}\n", ",\"v\":NaN}\n",
                                       ",\"v\":0}\n"};
    char texts[RETICK_COUNT(ends)][96];
    for (size_t i = 0; i < RETICK_COUNT(ends); i++) {
        snprintf(texts[i], sizeof texts[i],
                 "{\"frame\":0,\"a\":1,\"v\":0.5}\n{\"frame\":1,\"a\":1%s", ends[i]);
        for (size_t j = 0; j < i; j++) {
            expect_part(compared(texts[i], texts[j]), "frame 1 rows[0].v");
        }
    }
}

Test(json, a_broken_line_is_kept_and_a_broken_document_is_compared_as_lines)
{
    const char *const whole = "[\n{\"frame\":1,\"x\":2},\n{\"frame\":2,\"x\":3}\n]";
    const char *const broken = "[\n{\"frame\":1,\"x\":2},\n{\"frame\":2 \"x\":4}\n]";
    char deep[200];
    expect_text(imported("{\"frame\":1,\"x\":2}\n{\"frame\":2,\"x\":3}\n{\"frame\":3,\"x"),
                "1 rows 1: x=2\n2 rows 2: x=3\n2 _unread 3: text={\"frame\":3,\"x\n");
    expect_part(imported_bytes(rtk_span_of(broken), &(rtk_text_options){.form = "json"}),
                "line 3 is not valid JSON: a comma is missing");
    expect_part(compared(whole, broken), "frame 2");
    expect_part(remarks(), "a comma is missing; so both are compared as lines");
    memset(deep, '[', sizeof deep);
    expect_part(imported_bytes((rtk_span){(const uint8_t *)deep, sizeof deep}, NULL),
                "levels of nesting");
}

Test(json, another_length_key_or_kind_in_every_frame_is_a_difference)
{
    static const char *const pairs[][2] = {{"[1]", "[1,2,3]"},
                                           {"[]", "[7]"},
                                           {"[]", "{}"},
                                           {"null", "{\"id\":4}"},
                                           {"{\"a\":{}}", "{\"b\":{}}"},
                                           {"{\"a\":1}", "{\"A\":1}"},
                                           {"\"1.10\"", "\"1.1\""}};
    for (size_t i = 0; i < RETICK_COUNT(pairs); i++) {
        char texts[RTK_SIDES][128];
        for (size_t side = 0; side < RTK_SIDES; side++) {
            snprintf(texts[side], sizeof texts[side],
                     "{\"tick\":0,\"v\":%s}\n{\"tick\":1,\"v\":%s}\n", pairs[i][side],
                     pairs[i][side]);
        }
        expect_part(compared(texts[0], texts[1]), "frame 0");
    }
    expect_part(
        compared(
            "{\"t\":0,\"u\":[{\"x\":1},{\"x\":2}],\"n\":1}\n{\"t\":0,\"u\":[{\"x\":3}],\"n\":1}\n",
            "{\"t\":0,\"u\":[{\"x\":1}],\"n\":1}\n{\"t\":0,\"u\":[{\"x\":2},{\"x\":3}],\"n\":1}\n"),
        "frame 0");
}

Test(json, the_order_of_keys_means_nothing_and_that_of_records_does)
{
    expect_text(compared(SAMPLE_DOCUMENT,
                         "{\"winner\": \"red\", // end\n\"frames\": [{\"units\": [{\"hp\": 8, "
                         "\"id\": 1}], \"frame\": 1},"
                         "{\"units\": [{\"hp\": 6, \"id\": 1}], \"frame\": 2}], \"seed\": 7}"),
                "identical 2");
    expect_part(compared_after_change(SAMPLE_DOCUMENT, "7", "8"), "header[0].seed 7 8");
    expect_part(compared_after_change(SAMPLE_DOCUMENT, "red", "tan"),
                "frame 2 footer[0].winner red tan @3,3");
    expect_part(
        compared("{\"t\":0,\"type\":\"heal\",\"by\":1}\n{\"t\":0,\"type\":\"hit\",\"at\":1}\n",
                 "{\"t\":0,\"type\":\"hit\",\"at\":1}\n{\"t\":0,\"type\":\"heal\",\"by\":1}\n"),
        "_order[0].tables heal hit hit heal");
}

Test(json, ever_new_keys_are_named_in_the_finding)
{
    rtk_buffer text = {0};
    for (int i = 0; i < 2000; i++) {
        rtk_put_format(&text, "{\"frame\":%d,\"bag\":{\"item_%d\":1}}\n", i, i);
    }
    expect_part(compared_after_change(rtk_buffer_string(&text), "1500\":1", "1500\":2"),
                "frame 1500 rows[0].bag.item_1500 1 2 @1501,1501");
    rtk_buffer_free(&text);
}

Test(json, python_dictionaries_are_read_too)
{
    expect_text(
        imported("{'tick': 1, 'say': 'a\"b\\'c', 'also': \"it's\", 'ok': True, 'foe': None}\n"),
        "1 rows 1: say=a\"b'c also=it's ok=true foe=null\n");
}

Test(pairs, words_between_pairs_are_kept)
{
    expect_text(imported("tick=5 moved id=7 slowly x=1\ntick=6 moved id=7 fast x=2\n"),
                "5 rows 1: *id=7 x=1 text=moved slowly\n6 rows 2: *id=7 x=2 text=moved fast\n");
}

Test(pairs, a_trace_keeps_hex_as_written_and_its_disassembly_is_a_comment)
{
    expect_text(compared("A:0a PC:c000\nA:ff PC:c001\n", "A:0A PC:C000\nA:FF PC:C001\n"),
                "identical 2");
    expect_part(compared("A:00 PC:1E02\nA:01 PC:1E03\n", "A:00 PC:1E02\nA:01 PC:10E2\n"),
                "record 1 (line 2) rows[0].PC 1E03 10E2");
    expect_text(compared_after_change(SAMPLE_CPU_TRACE, "= 1200", "= C200"),
                "inconclusive 3 comments");
}

Test(pairs, markers_give_frames_and_a_leading_word_names_the_table)
{
    expect_text(imported("--- tick 3 ---\nunit id=4 pos=(1,2) say=\"a b=c\"\nshot by=4, at=2\n"),
                "3 unit 2: *id=4 pos[0]=1 pos[1]=2 say=a b=c\n3 shot 3: by=4 at=2\n");
    expect_text(imported("[frame 3] id=4 hp=2\n[frame 4] id=4 hp=1\n"),
                "3 rows 1: *id=4 hp=2\n4 rows 2: *id=4 hp=1\n");
}

Test(pattern, named_groups_are_fields)
{
    const rtk_span text = BYTES("at 5 ship 2 has 90 left\nnoise\nat 6 ship 2 has 80 left\n");
    expect_text(
        imported_bytes(
            text,
            &(rtk_text_options){.pattern = "at (?<frame>\\d+) ship (?P<id>\\d+) has (?<hp>\\d+)"}),
        "5 rows 1: *id=2 hp=90\n5 _unread 2: text=noise\n6 rows 3: *id=2 hp=80\n");
    expect_part(imported_bytes(text, &(rtk_text_options){.pattern = "(\\d+)"}), "no named group");
    expect_part(imported_bytes(text, &(rtk_text_options){.pattern = "(?<a>"}),
                "--pattern: at character 5");
    expect_part(imported_bytes(text, &(rtk_text_options){.pattern = "(?<a>zzz)"}),
                "none of it was understood");
}

Test(yaml, entities_are_rows_and_components_are_dotted_fields)
{
    expect_text(imported("rng: \"77\"\nentities:\n- id: 1\n  Health:\n    # full\n    hp: 10\n  "
                         "Name:\n    text: \"a: b\"\n\n"
                         "- id: 2\n  Health: {hp: 4}\n  Name:\n    text: c\n"),
                "0 rows 1: rng=77\n0 entities 3: *id=1 Health.hp=10 Name.text=a: b\n0 entities 10: "
                "*id=2 Health.hp=4 Name.text=c\n");
}

Test(forms, each_shape_gives_its_own_frame_and_names_the_value_and_its_line)
{
    static const char *const cases[][4] = {
        {SAMPLE_TABLE, "21.5", "22.5", "frame 1 rows[2].yield 21.5 22.5 @8,8"},
        {SAMPLE_CLOCK_COLUMN, "3.5", "3.75", "frame 2 rows[0].field.depth 3.5 3.75 @4,4"},
        {SAMPLE_COUNTED, "2.75", "2.5", "frame 2 rows[1].column2 2.75 2.5 @12,12"},
        {SAMPLE_TIME_KEYS, "3.5", "4", "frame 1 rows[5].x 3.5 4 @3,3"},
        {SAMPLE_XML, "2.25", "2.5", "frame 1 boat[b0].x 2.25 2.5 @5,5"},
        {SAMPLE_YAML, "1.5", "2", "frame 1 rows[0].pose.x 1.5 2 @11,11"},
        {SAMPLE_PREFIX, "43", "44", "frame 90 lines[Barge].cargo 43 44 @3,3"},
        {SAMPLE_CLOCK_PREFIX, "75.0", "76.0", "frame 202 lines[Crab_1].Shell 75 76 @3,3"},
        {SAMPLE_TIMES, "3.5e", "3.6e",
         "frame 2 (Time 0.75) lines[relax].First error 3.5e-06 3.6e-06 @11,11"},
        {SAMPLE_TURNS, "77", "78", "frame 6 lines[order].spot 77 78 @5,5"},
        {SAMPLE_TURNS, "41", "42", "frame 5 header[0].rules.seed 41 42 @1,1"},
        {SAMPLE_HEX_COUNTER, "2b", "2c", "frame 45328 (0x0000b110) "},
        {SAMPLE_COMMITS, "x8 0x00000004", "x8 0x00000005",
         "record 2 (line 3) lines[0].x8 0x00000004 0x00000005"},
        {SAMPLE_CPU_TRACE, "C200", "C300", "record 2 (line 3) rows[0].address C200 C300"},
        {SAMPLE_TREE, "90", "89", "record 0 (line 6) kart[1].grip 90 89"},
        {SAMPLE_UNITS, "heat: 1", "heat: 2", "frame 30 units[0].gun.heat 1 2 @7,7"},
        {SAMPLE_REPORT, "128", "130",
         "frame 88 Synced Traits[12 tank Big Bob Mobile].Facing 128 130 @6,6"},
        {SAMPLE_EVENTS, "body90", "body85", "droid12].body 90 85 @4,4"},
        {SAMPLE_EVENTS, "[end]", "[fire] shots = 1\n[end]",
         "frame 200 lines[fire shots] right only @5 row-missing"},
        {SAMPLE_COUNTERS, "8:00002 move\n8:00003", "8:00002 jump\n8:00003 move\n8:00004",
         "frame 8 lines[jump] right only @4 row-missing"},
        {"timestep 0.005\nset all 2.5 up\ntimestep 0.01\nStep T E P\n0 2.5 1 1\n10 2.25 1 1\n20 2 "
         "1 1\n",
         "2.25", "3", "frame 10 rows[0].T 2.25 3 @6,6"},
        {"@ view 0.15, 0.15\n@TYPE xy\n 0.0 299.5\n 1.0 301.5\n 2.0 298.5\n", "298", "297",
         "frame 2 rows[0].column2 298.5 297.5 @5,5"},
        {"|turn|1\n|t:|1930000000\n|hit|Ann|90/99\n|turn|2\n|t:|1930000007\n|hit|Ann|80/99\n",
         "07\n|hit|Ann|80", "09\n|hit|Ann|70", "frame 2 lines[hit Ann].Ann 80/99 70/99 @6,6"},
        {"Step 1/9\nloss: 0.5\nStep 2/9\nloss: 0.25\n", "0.25", "0.75",
         "frame 2 state[0].loss 0.25 0.75 @4,4"},
        {"NSTEP = 10  T = 0.5\nE = 3\nNSTEP = 20  T = 0.5\nE = 4\n", "4", "5", "frame 20 "},
        {"Sync for net frame 7\n 1 jeep Ann Aim (1)\n  on: True\n 2 tank Big t Aim (1)\n  on: "
         "True\n"
         " 3 tank Big t Aim (5)\n  wait: 5\n  on: False\n 4 tank Big t Gun (1)\n  on: True\n",
         "wait: 5", "wait: 6", "frame 7 "},
        {"at tick(40) sum is 7\nat tick(50) sum is 8\n", "8", "9", "frame 50 "},
        {SAMPLE_PROSE, "broken", "fine", "record 1 (line 2)"},
        {"frame,1,x,5\nframe,2,x,3\nframe,3,x,4\n", "x,3", "x,6", "frame 2 lines[x].x 3 6"},
    };
    for (size_t i = 0; i < RETICK_COUNT(cases); i++) {
        expect_part(compared_after_change(without_marks(cases[i][0]), cases[i][1], cases[i][2]),
                    cases[i][3]);
    }
}
