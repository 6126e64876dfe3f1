/* A small dump in each shape that people write. Wall clocks, and only they, stand between ` marks,
 * which are no part of the text. */
#ifndef TEXT_SAMPLES_H
#define TEXT_SAMPLES_H

#define SAMPLE_TABLE                                                                               \
    "Harbour trial 4\n\"[run "                                                                     \
    "number]\",rate,\"[step]\",yield\n,hz,,kg\n1,0.1,0,10.5\n1,0.1,1,11.5\n"                       \
    "# gust 7\n2,0.2,0,20.5\n2,0.2,1,21.5\nlate by 3\n"
#define SAMPLE_CLOCK_COLUMN                                                                        \
    "%time,field.header.seq,field.depth\n`1930000000000000000`,0,1.5\n`1930000000033000117`,1,2."  \
    "5\n"                                                                                          \
    "`1930000000066000234`,2,3.5\n"
#define SAMPLE_HEADINGS "Frame 0\nid x\n7 1.5\n9 -2.25\nFrame 1\nid x\n7 1.75\n9 -2\n"
#define SAMPLE_CHECKSUMS "1 a3f9\n2 b4e8\n3 77c1\n"
#define SAMPLE_ITEMS                                                                               \
    "ITEM: TIMESTEP\n10\nITEM: BOX BOUNDS pp\n0 4\nITEM: ATOMS id x\n2 1.5\n1 3\n"                 \
    "ITEM: TIMESTEP\n20\nITEM: BOX BOUNDS pp\n0 5\nITEM: ATOMS id x\n1 3.5\n"
#define SAMPLE_COUNTED                                                                             \
    "2\nby mixer\nC 0.0 2.5 3.0\nN 0.5 2.5 4.0\n2\n\nC 1.0 2.5 3.0\nN 1.5 2.5 4.0\n"               \
    "2\nby mixer\nC 2.0 2.5 3.0\nN 2.75 2.5 4.0\n"
#define SAMPLE_JSON_LINES                                                                          \
    "{\"type\":\"start\",\"seed\":5,\"host\":\"ann\"}\n"                                           \
    "{\"type\":\"unit\",\"timestamp\":\"`2031-03-04T09:10:10Z`\",\"tick\":1,\"id\":4,\"bag\":[1,"  \
    "\"b\"],\"mood\":{\"calm\":{}}}\n"                                                             \
    "{\"type\":\"shot\",\"tick\":2,\"by\":4,\"hits\":[{\"at\":[]},{\"at\":[3]}],\"foe\":null}\n"
#define SAMPLE_DOCUMENT                                                                            \
    "{\"seed\": 7, \"frames\": [{\"frame\": 1, \"units\": [{\"id\": 1, \"hp\": 8}]},\n"            \
    " {\"frame\": 2, \"units\": [{\"id\": 1, \"hp\": 6}]}], // end\n \"winner\": \"red\"}\n"
#define SAMPLE_TIME_KEYS                                                                           \
    "{\"4\": {\"0.0\": {\"x\": 0.5}, \"1.0\": {\"x\": 1.5}},\n \"5\": {\"0.0\": {\"x\": 2.5},\n "  \
    "\"1.0\": {\"x\": 3.5}}}\n"
#define SAMPLE_XML                                                                                 \
    "<!-- made on `2031-03-04 09:10:10` by tide -->\n<run lake=\"north\">\n"                       \
    " <timestep time=\"0.00\"><boat id=\"b0\" x=\"0.25\"/><wind>3</wind></timestep>\n"             \
    " <timestep time=\"1.00\">\n  <boat id=\"b0\" x=\"2.25\"><sail up=\"yes\"/>wet</boat>\n "      \
    "</timestep>\n</run>\n"
#define SAMPLE_YAML                                                                                \
    "header:\n  seq: 0\n  `stamp`:\n    secs: `1930000000`\n    nsecs: `5`\npose: {x: 0.5} # "     \
    "near\n---\n"                                                                                  \
    "header:\n  seq: 1\npose: !vec\n  x: 1.5\ntags: [&a red, *a]\n"
#define SAMPLE_PAIRS                                                                               \
    "--- tick 3 ---\nunit id=4 pos=(1,2) say=\"a b\"\nshot by=4, at=2\n--- tick 4 ---\nunit id=4 " \
    "pos=(1,3) say=no\n"
#define SAMPLE_PREFIX                                                                              \
    "[f=0000000] Barge 0 cargo 40\n[f=0000030] Barge 1 cargo 41\n[f=0000090] Barge 1 cargo 43\n"
#define SAMPLE_CLOCK_PREFIX                                                                        \
    "[`2031.03.04-09.10.10:100`][200]LogTemp: [Crab_0] Shell: 90.0\n"                              \
    "[`2031.03.04-09.10.11:107`][201]LogTemp: [Crab_1] Shell: 85.0\n"                              \
    "[`2031.03.04-09.10.12:114`][202]LogTemp: [Crab_1] Shell: 75.0\n"
#define SAMPLE_TIMES                                                                               \
    "Solver 9 of the north\nDate   : `Jun 18 2031`\nTime   : `09:10:11`\n\nTime = 0.25\nFlow "     \
    "mean: 0.21 max: 0.9\n"                                                                        \
    "relax:  Working on q, First error = 1.5e-06, Sweeps 2\nTime = 0.5\nFlow mean: 0.31 max: "     \
    "0.9\n"                                                                                        \
    "Time = 0.75\nrelax:  Working on q, First error = 3.5e-06, Sweeps 2\nExecutionTime = `0.5` "   \
    "s\n"
#define SAMPLE_TURNS                                                                               \
    "begin {\"rules\":{\"seed\":41}}\nturn 5 125\ndone\nturn 6 125\norder 2 "                      \
    "{\"verb\":\"dig\",\"spot\":77}\ndone\n"
#define SAMPLE_HEX_COUNTER                                                                         \
    "order: 0000b10e; 00; 9e3779b9\ncheck: 0000b10f; 00; 3c6ef372\ncheck: 0000b110; 00; "          \
    "daa66d2b\n"
#define SAMPLE_COMMITS                                                                             \
    "hart 0: 0x00400000 (0x00100293) li s1, 0x1\nhart 0: 0x00400004 (0x00228313) addi s2, s1, 2\n" \
    "hart 0: 0x00400008 (0x00330393) x8 0x00000004\n"
#define SAMPLE_CPU_TRACE                                                                           \
    "C100  A9 01     LDA #$01          A:00 X:00 CYC:1\nC102  6C FF 03  JMP ($03FF) = 1200  A:01 " \
    "X:00 CYC:2\n"                                                                                 \
    "C200  E8        INX               A:01 X:00 CYC:3\n"
#define SAMPLE_TREE                                                                                \
    "World snapshot.\n  arena: 4,4 x 320,200.\n  kart 0 grip:  100.\n  kart 0 spark 0: 0.25 0.5 "  \
    "-> 1.5 2.5.\n"                                                                                \
    "  kart 1 place:  11.5, 24.5\n  kart 1 grip:  90.\n"
#define SAMPLE_UNITS                                                                               \
    "mapName: Dry Lake\nframe: 30, seed: 41\n\tunits: 1\n\t\tunitID: 5 (name: tank)\n\t\t\tpos: "  \
    "77 <1.5, 2, 3>\n"                                                                             \
    "\t\t\tgun:\n\t\t\t\theat: 1\n\t\t\tgun:\n\t\t\tactive: 1, inBuildStance 0\nframe: 31, seed: " \
    "42\n\tunits: 0\n"
#define SAMPLE_REPORT                                                                              \
    "Player: ann (Linux)\nSync for net frame 88 -------------\nSharedRandom: 1234 (#56)\nSynced "  \
    "Traits:\n"                                                                                    \
    "\t 12 tank Big Bob Mobile (-5)\n\t\t Facing: 128\n\t 12 tank Big Bob Health (9)\n\t\t HP: "   \
    "400\n"                                                                                        \
    "Synced Effects:\n\t Bullet (3)\n\t\t Armed: True\nOrders Issued:\n"
#define SAMPLE_EVENTS                                                                              \
    "===== BEGIN gameTime=200, 4 entries, CRC 0x0000AAAA =====\n[move] speed = 1\n[BT] 0x11\n"     \
    "[update] < droid12 = p0;pos(1,2,3),secondaryOrder1A,body90\n[end] done\n"
#define SAMPLE_COUNTERS "7:00001 draw 5\n7:00002 move\n8:00001 draw 6\n8:00002 move\n8:00003 stop\n"
#define SAMPLE_PROSE                                                                               \
    "Dear all,\nthe build is broken again, since 12:05 or so.\nIt costs us $3,50 a day -> fix "    \
    "it!\n"

#endif
