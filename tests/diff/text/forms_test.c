/* JSON, pairs, patterns, trees and event traces. */
#include "tests/diff/text/fixture.h"

Test(json, nested_objects_are_dotted_and_lists_of_objects_are_tables)
{
    expect_text(
        imported(
            "{\"tick\":4,\"cam\":{\"at\":[1,2]},\"units\":[{\"id\":7,\"guns\":[{\"heat\":3}]}]}\n"
            "{\"units\":[],\"cam\":{\"at\":[1,3]},\"tick\":5}\n"),
        "4 rows 1: cam.at[0]=1 cam.at[1]=2\n4 units 1: *id=7\n"
        "4 units.guns 1: *_parent=7 heat=3 *_repeat=0\n5 rows 2: cam.at[0]=1 cam.at[1]=3\n");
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
                "identical 1");
    expect_part(remarks(), "start.host says who wrote the file");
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

Test(json, a_broken_line_is_kept_but_a_broken_document_is_refused)
{
    expect_text(imported("{\"frame\":1,\"x\":2}\n{\"frame\":2,\"x\":3}\n{\"frame\":3,\"x"),
                "1 rows 1: x=2\n2 rows 2: x=3\n2 _unread 3: text={\"frame\":3,\"x\n");
    expect_part(imported("[\n{\"frame\":1,\"x\":2},\n{\"frame\":2 \"x\":3}\n]"),
                "line 3: the JSON needs a comma");
    expect_part(imported("[\n{\"frame\":1,\"x\":2},\n"), "but ends there");
    char deep[200];
    memset(deep, '[', sizeof deep);
    expect_part(imported_bytes((rtk_span){(const uint8_t *)deep, sizeof deep}, NULL),
                "levels of nesting");
}

Test(json, python_dictionaries_are_read_too)
{
    expect_text(
        imported("{'tick': 1, 'say': 'a\"b\\'c', 'also': \"it's\", 'ok': True, 'foe': None}\n"),
        "1 rows 1: say=a\"b'c also=it's ok=True foe=null\n");
}

Test(pairs, words_after_a_frame_or_an_id_are_no_part_of_it)
{
    expect_text(imported("tick=5 moved id=7 slowly x=1\ntick=6 moved id=7 fast x=2\n"),
                "5 rows 1: tick.text=moved *id=7 id.text=slowly x=1\n"
                "6 rows 2: tick.text=moved *id=7 id.text=fast x=2\n");
}

Test(pairs, an_emulator_trace_has_a_frame_a_line_and_keeps_hex_as_written)
{
    expect_text(
        imported("8000  LDA $FF = 00   A:00 X:1E5 CYC:7\n8002  INX            A:10 X:10E4 CYC:9\n"),
        "0 rows 1: text=8000  LDA $FF = 00 A=00 X=1E5 CYC=7\n1 rows 2: text=8002  INX A=10 X=10E4 "
        "CYC=9\n");
    expect_text(compared("A:0a PC:c000\nA:ff PC:c001\n", "A:0A PC:C000\nA:FF PC:C001\n"),
                "identical 2");
    expect_part(compared("A:00 PC:1E02\nA:01 PC:1E03\n", "A:00 PC:1E02\nA:01 PC:10E2\n"),
                "frame 1 rows[0].PC 1E03 10E2");
}

Test(pairs, markers_give_frames_and_a_leading_word_names_the_table)
{
    expect_text(imported("--- tick 3 ---\nunit id=4 pos=(1,2) say=\"a b=c\"\nshot by=4, at=2\n"),
                "3 unit 2: *id=4 pos[0]=1 pos[1]=2 say=a b=c\n3 shot 3: by=4 at=2\n");
    expect_text(imported("[frame 3] id=4 hp=2\n[frame 4] id=4 hp=1\n"),
                "3 rows 1: *id=4 hp=2\n4 rows 2: *id=4 hp=1\n");
}

Test(pairs, no_word_of_a_line_that_names_a_frame_is_dropped)
{
    expect_text(imported("frame 1 sum 0xab mood calm\nframe 2 sum 0xcd mood calm\n"),
                "1 state 1: sum=0xab mood=calm\n2 state 2: sum=0xcd mood=calm\n");
    expect_part(compared("frame 1 idle\nframe 2 idle\n", "frame 1 dead\nframe 2 idle\n"),
                "frame 1 state[0].text idle dead");
    expect_part(compared("good frame 1\nx=1 y=2\n", "bad frame 1\nx=1 y=2\n"),
                "state[0].title good bad");
    expect_part(compared("frame,1,x,5\nframe,2,x,3\nframe,3,x,4\n",
                         "frame,1,x,6\nframe,2,x,3\nframe,3,x,4\n"),
                "frame 1 ");
    expect_text(imported("A:01 M:10,20\nA:0B M:00,C3\n"),
                "0 rows 1: A=01 M=10,20\n1 rows 2: A=0B M=00,C3\n");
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
                "--pattern, at character 5");
    expect_part(imported_bytes(text, &(rtk_text_options){.pattern = "(?<a>zzz)"}),
                "none of it was understood");
}

Test(tree, entities_are_rows_and_components_are_dotted_fields)
{
    expect_text(imported("rng: \"77\"\nentities:\n- id: 1\n  Health:\n    # full\n    hp: 10\n  "
                         "Name:\n    text: \"a: b\"\n\n"
                         "- id: 2\n  Health:\n    hp: 4\n  Name:\n    text: \"c\"\n"),
                "0 state 1: rng=77\n0 entities 3: *id=1 Health.hp=10 Name.text=a: b\n"
                "0 entities 10: *id=2 Health.hp=4 Name.text=c\n");
}

Test(tree, frames_of_tab_nested_units_with_floats_as_bits)
{
    expect_text(
        imported("  mapName: Dry Lake\n randSeed: 9\nframe: 30, seed: 41\n\tunits: 1\n\t\tunitID: "
                 "5 (name: tank)\n"
                 "\t\t\tpos: 77 <1.5, 2, 3>\n\t\t\thealth: 1069547520 <1.5>\n"
                 "\t\t\tactive: 1, inBuildStance 0\n\t\t\tscales: 1\n\t\t\tscales: 2\n"
                 "frame: 31, seed: 42\n\tunits: 0\n"),
        "- header 1: mapName=Dry Lake randSeed=9\n30 state 3: seed=41 units=1\n"
        "30 units 5: *id=5 name=tank pos=77 pos[0]=1.5 pos[1]=2 pos[2]=3 health=1.5 active=1 "
        "inBuildStance=0 scales=1 scales[1]=2\n31 state 11: seed=42 units=0\n");
}

#define REPORT(player, facing)                                                                     \
    "Player: " player "\nGame ID: g1 (Mod: dune)\nSync for net frame 88 -------------\n"           \
    "SharedRandom: 1234 (#56)\nSynced Traits:\n\t 12 tank Big Bob Mobile (-5)\n\t\t "              \
    "Facing: " facing "\n"                                                                         \
    "\t 12 tank Big Bob Health (9)\n\t\t HP: 400\nSynced Effects:\n\t Bullet (3)\n\t\t Armed: "    \
    "True\n"                                                                                       \
    "Orders Issued:\nRecorded frames: 88\n"

Test(tree, a_sync_report_names_the_actor_and_the_trait)
{
    expect_text(imported(REPORT("ann", "128")),
                "- header 1: Player=ann Game ID=g1 Mod=dune\n"
                "88 state 3: title=Sync for net SharedRandom=1234 SharedRandom.count=56 Recorded "
                "frames=88\n"
                "88 Synced Traits 6: *id=12 text=tank Big Bob Mobile.hash=-5 Mobile.Facing=128 "
                "Health.hash=9 Health.HP=400\n"
                "88 Synced Effects 11: text=Bullet hash=3 Armed=True\n");
    expect_part(compared(REPORT("ann", "128"), REPORT("bob (Linux)\nPlayer is host.", "130")),
                "frame 88 Synced Traits[12].Mobile.Facing 128 130 @7,8");
}

Test(tree, numbered_lines_are_rows)
{
    expect_text(imported("World object.\n  count: 2.\n  ship 0 position:  1.5000, 2.0000\n  ship 0 "
                         "health: 100.\n"
                         "  ship 1 position:  3.0000, 4.0000\n  ship 1 health: 90.\n"),
                "0 state 2: World object.count=2\n0 ship 3: *id=0 position[0]=1.5 position[1]=2 "
                "health=100\n"
                "0 ship 5: *id=1 position[0]=3 position[1]=4 health=90\n");
}

#define TICK(crc, lines)                                                                           \
    "===== BEGIN gameTime=200, 4 entries, CRC 0x" crc " =====\n" lines                             \
    "===== END gameTime=200, 4 entries, CRC 0x" crc " =====\n"
#define UNIT(body)                                                                                 \
    "[update] < droid12 = p0;pos(1,2,3),order0(0,0)^0,secondaryOrder1A,body" body "\n"

Test(events, one_extra_line_is_one_difference)
{
    expect_part(
        compared(TICK("0000AAAA",
                      "[move] step = 1\n[move] step = 2\n[BT] 0x11\n[move] step = 3\n[end] done\n"),
                 TICK("0000BBBB", "[move] step = 1\n[fire] 7 shots = 1\n[move] step = 2\n[BT] "
                                  "0x99\n[move] step = 3\n[end] done\n")),
        "frame 200 trace @0,3 ");
    expect_part(
        compared("7:00001 draw 5\n7:00002 move\n8:00001 draw 6\n8:00002 move\n8:00003 stop\n",
                 "7:00001 draw 5\n7:00002 move\n8:00001 draw 6\n8:00002 jump\n8:00003 "
                 "move\n8:00004 stop\n"),
        "frame 8 trace @0,4 ");
}

Test(events, a_unit_line_names_its_field)
{
    expect_part(compared(TICK("0000AAAA", "[a] x = 1\n" UNIT("90")),
                         TICK("0000BBBB", "[a] x = 1\n" UNIT("85"))),
                "frame 200 droid[12,[update] <].body 90 85 @3,3");
    expect_part(imported(TICK("0000AAAA", UNIT("90"))),
                "p=0 pos[0]=1 pos[1]=2 pos[2]=3 order=0(0,0)^0 secondaryOrder=1A body=90");
}
