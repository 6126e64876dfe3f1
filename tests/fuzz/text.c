/* Text dumps in every form, encoding and compression, and exports: imported, and compared. */
#include "diff/text/import.h"
#include "tests/diff/text/samples.h"
#include "tests/faults/command.h"
#include "tests/faults/game.h"
#include "tests/fuzz/harness.h"

#include <zlib.h>
#include <zstd.h>

/* The first byte: an entry of `readings` in its low bits, and a use in its high ones. */
enum { READING_MASK = 15, USE_COMPARE = 16, USE_LOG = 32 };
enum { SLOT_LEFT, SLOT_RIGHT, SLOT_LOG };

/* With USE_COMPARE, this parts the left dump from the right. */
static const char divider[] = "\n=====\n";

static const rtk_text_options readings[] = {
    {0},
    {.form = "table"},
    {.form = "blocks"},
    {.form = "json"},
    {.form = "xml"},
    {.form = "yaml"},
    {.form = "lines"},
    {.frame_pattern = "(\\d+):"},
    {.encoding = "CP1252", .explain = true},
    {.pattern = "tick (?<frame>\\d+): unit (?<id>\\S+) has (?<hp>.*) hp"},
    {.frame_column = "each", .key_column = "none"},
    {.frame_column = "none", .key_column = "id,x"},
};

static const char *const samples[] = {
    "frame,id,x,name\n0,1,1.5,a\n0,2,-2e3,\"b,\"\"c\"\n1,1,1.25,a\n1,2,nan,b\n",
    "Title\n# time\tid\tx\ns\t-\tm\n0.1\t7\t0x1F\n0.35\t7\t0x20\n0.2\t8\t007\nshort\n",
    "\xef\xbb\xbftick;unit_id;x\r\n2;1;12,5\r\n1;1;3,25\r\n",
    "Frame 1\n| id | x |\n|---|---|\n| 1 | 2 |\nFrame 2\n| id | x |\n| 1 | 1,234.5 |\n",
    "ITEM: TIMESTEP\n0\nITEM: BOX BOUNDS pp\n0 1\nITEM: ATOMS id x\n1 0.5\n2 0.75\n"
    "ITEM: TIMESTEP\n10\nITEM: ATOMS id x\n1 0.625\n",
    "{\"host\":\"a\"}\n{\"frame\":0,\"type\":\"u\",\"id\":1,\"pos\":{\"x\":1.5},\"ammo\":[1,2]}\n"
    "{\"frame\":1,\"type\":\"v\",\"units\":[{\"id\":1,\"s\":\"\\ud83d\\ude00\\n\"}],\"b\":null}\n",
    "{\"frames\":[{\"tick\":0,\"units\":{\"1\":{\"x\":NaN},\"2\":{\"x\":true}}}, // c\n"
    "{\"tick\":1,\"units\":{\"1\":{\"x\":-Infinity}},}]}",
    "spawn frame=3 id=7 pos=(1,2) s=\"a b\"\nmove frame=4 id=7 x=1.5\n",
    "C000  4C F5 C5  JMP A:00 X:00 CYC:7\nC5F5  A2 00     LDX A:00 X:01 CYC:10\n",
    "frame: 1\nunits:\n  - id: 4\n    pos:\n      x: 1\n    hp: 3\n    hp: 4\nframe: 2\nseed: 9\n",
    "Sync for net frame 12\n\t 4 tank Bob Mobile (-55)\n\t\t Facing: 3\nSync for net frame 13\n",
    "===== BEGIN gameTime=100, 2 entries, CRC 0x1 =====\n[move] droid12 = p0;pos(1,2,3),body90\n"
    "[BT] x\n[rand] drew 4\n===== END gameTime=100, 2 entries, CRC 0x1 =====\n",
    "1:0 drew 4\n1:1 drew 5\n2:0 moved caf\xe9\n",
    "tick 1: unit 4 has 10 hp\ntick 2: unit 4 has 9.5 hp\n",
    SAMPLE_COUNTED,
    SAMPLE_TIME_KEYS,
    SAMPLE_XML,
    SAMPLE_YAML,
    SAMPLE_PREFIX,
    SAMPLE_TURNS,
    SAMPLE_HEX_COUNTER,
    SAMPLE_TREE,
    "[2031.03.04-09.10.10:100][200]Log: [Crab_0] Shell: 90.0\nMar  4 09:10:10 time=1930000000\n",
};

static const char *log_path;

static void import(const rtk_text_options *options, rtk_span text)
{
    rtk_dump dump = {0};
    rtk_buffer bytes = {0};
    rtk_finding remarks;
    rtk_error error;
    rtk_finding_init(&remarks);
    if (rtk_dump_open_memory(&dump, "dump", text, options, &error) &&
        rtk_import(&dump, rtk_sink_to_buffer(&bytes), &remarks, &error)) {
        const char *path = fuzz_file(SLOT_LEFT, rtk_buffer_span(&bytes));
        const command_result result = COMMAND("info", path);
        fuzz_require(strstr(result.err, "damaged at") == NULL, "an imported log is sound");
    }
    rtk_finding_free(&remarks);
    rtk_dump_close(&dump);
    rtk_buffer_free(&bytes);
}

static void compare(const rtk_text_options *options, rtk_span text, bool with_log)
{
    const uint8_t *middle = memmem(text.data, text.size, divider, strlen(divider));
    rtk_span left = text;
    rtk_span right = text;
    if (middle != NULL) {
        left.size = (size_t)(middle - text.data);
        right = (rtk_span){middle + strlen(divider), text.size - left.size - strlen(divider)};
    }
    const command_result result = COMMAND("diff", fuzz_file(SLOT_LEFT, left),
                                          with_log ? log_path : fuzz_file(SLOT_RIGHT, right),
                                          options->form != NULL ? "--form" : NULL, options->form);
    fuzz_require(result.out_size == COMMAND_OUTPUT_SIZE || command_printed_text(&result),
                 "the output is plain text");
    fuzz_require(result.code != 1 || with_log || !rtk_span_equal(left, right),
                 "a dump equals itself");
}

void fuzz_one(uint8_t choice, rtk_span input)
{
    const uint32_t reading = choice & READING_MASK;
    const rtk_text_options *options = &readings[reading < RETICK_COUNT(readings) ? reading : 0];
    if ((choice & USE_COMPARE) != 0) {
        compare(options, input, (choice & USE_LOG) != 0);
    } else {
        import(options, input);
    }
}

static void seed_with(const char *text)
{
    const size_t size = strlen(text);
    rtk_buffer both = {0};
    rtk_put_bytes(&both, text, size);
    rtk_put_bytes(&both, divider, strlen(divider));
    rtk_put_bytes(&both, text, size);
    both.data[both.size - size / 4] = '3';
    fuzz_add_seed(USE_COMPARE, both.data, both.size);
    fuzz_add_seed(USE_COMPARE | USE_LOG, text, size);
    for (size_t reading = 0; reading < RETICK_COUNT(readings); reading++) {
        fuzz_add_seed((uint8_t)reading, text, size);
    }
    rtk_buffer_free(&both);
}

static void seed_with_wrappings(const char *text)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    uint8_t bytes[1024] = {0xff, 0xfe};
    const size_t size = strlen(text);
    for (size_t i = 0; i < size; i++) {
        bytes[2 + 2 * i] = (uint8_t)text[i];
    }
    fuzz_add_seed(0, bytes, 2 + 2 * size);
    fuzz_add_seed(0, bytes, ZSTD_compress(bytes, sizeof bytes, text, size, 1));
    z_stream stream = {.next_in = (uint8_t *)text,
                       .avail_in = (uInt)size,
                       .next_out = bytes,
                       .avail_out = sizeof bytes};
    deflateInit2(&stream, 1, Z_DEFLATED, GZIP_WINDOW, 1, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    fuzz_add_seed(0, bytes, stream.total_out);
    deflateEnd(&stream);
}

static void seed_with_exports(retick_desc desc)
{
    desc.flags |= RETICK_NO_THREADS;
    game_outcome game = game_play(&(game_plan){.desc = desc, .frames = 2, .units = 1});
    log_path = fuzz_file(SLOT_LOG, rtk_buffer_span(&game.log));
    seed_with(COMMAND("export", log_path, "--format", "csv").out);
    seed_with(COMMAND("export", log_path, "--format", "jsonl").out);
    seed_with(COMMAND("export", log_path, "--format", "jsonl", "--inputs").out);
    rtk_buffer_free(&game.log);
}

void fuzz_prepare(void)
{
    for (size_t i = 0; i < RETICK_COUNT(samples); i++) {
        seed_with(samples[i]);
    }
    seed_with_wrappings(samples[0]);
    seed_with_exports((retick_desc){.snapshot_every = 2});
    seed_with_exports((retick_desc){.level = RETICK_LEVEL_DUMPS});
}
