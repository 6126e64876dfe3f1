/* Logs, through the decoder, each command that reads them and a replay; zips; and the files through
 * which a running program answers a tool. */
#include "diff/log/archive.h"
#include "record/report/repair.h"
#include "replay/line/notes.h"
#include "replay/line/unwatched.h"
#include "replay/run/status.h"
#include "support/os/temporary.h"
#include "tests/faults/command.h"
#include "tests/faults/game.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/loose_log.h"
#include "tui/model/listing.h"

#include <stdlib.h>

/* The first byte: a use in its low bits, and a form in its high ones. */
typedef enum use {
    USE_INFO,
    USE_SHOW,
    USE_EXPORT,
    USE_DIFF_LEFT,
    USE_DIFF_RIGHT,
    USE_DIFF_OPTIONS,
    USE_DIFF_SELF,
    USE_TRIAGE,
    USE_REPAIR,
    USE_REPLAY,
    USE_ZIP,
    USE_STATUS,
    USE_PROBE,
    USE_BROWSE,
    USES
} use;

enum { USE_MASK = 15, FORM_LOOSE = 16, FORM_OTHER = 32 /* JSON, or the use's second way */ };

/* A valid log may hold far more than this, but a fuzzer that printed it would do little else. */
enum { MOST_CELLS = 1 << 16, MOST_LINES = 64 };

enum { SLOT_INPUT, SLOT_SOUND, SLOT_CHECKSUMS };

static const char *sound_path;
static const char *checksums_path;

static rtk_log *open_bytes(rtk_span bytes)
{
    rtk_error error;
    return rtk_log_open_source(rtk_source_from_memory(bytes), "log", NULL, &error);
}

/* Decodes every dump. False if they are too large to go on with. */
static bool decode(rtk_span bytes)
{
    rtk_log *log = open_bytes(bytes);
    rtk_error error;
    rtk_frame frame;
    uint64_t cells = 0;
    while (log != NULL && cells <= MOST_CELLS && rtk_log_next(log, &frame, &error) == RTK_FOUND) {
        const rtk_state *state = NULL;
        if (rtk_log_dump(log, &frame, &state, &error) == RTK_FOUND) {
            for (uint32_t i = 0; i < state->tables.count; i++) {
                const rtk_rows *rows = &state->tables.rows[i];
                cells += rows->count > 0 ? (uint64_t)rows->count * rows->table->word_count : 0;
            }
        }
    }
    rtk_log_close(log);
    return log != NULL && cells <= MOST_CELLS;
}

static int check(command_result result, bool is_json)
{
    const bool is_whole = result.out_size < COMMAND_OUTPUT_SIZE;
    fuzz_require(!is_whole || command_printed_text(&result), "the output is plain text");
    fuzz_require(result.code != 2 || result.err_size > 0, "trouble comes with a message");
    fuzz_require(result.code == 2 || !is_json || command_printed_json(&result),
                 "the output is JSON");
    return result.code;
}

static void repair(rtk_span bytes, bool strip)
{
    const rtk_repair_options options = {.drop_digests = strip, .drop_snapshots = strip};
    rtk_buffer repaired = {0};
    rtk_repair_report report;
    rtk_error error;
    if (rtk_repair(rtk_source_from_memory(bytes), "log", rtk_sink_to_buffer(&repaired), &options,
                   &report, &error)) {
        decode(rtk_buffer_span(&repaired));
    }
    rtk_buffer_free(&repaired);
}

static void replay(rtk_span bytes, bool from_snapshot)
{
    if (from_snapshot) {
        setenv("RETICK_START_AT", "5", 1);
    }
    const game_plan plan = {.desc = {.level = RETICK_LEVEL_DUMPS, .flags = RETICK_NO_THREADS},
                            .rolls_back = !from_snapshot,
                            .replay = bytes};
    game_outcome outcome = game_play(&plan);
    rtk_buffer_free(&outcome.log);
}

static void list_cells(const rtk_inspection *inspection)
{
    const rtk_listing_options everything = {.scope = RTK_SCOPE_ALL};
    rtk_listing listing = {0};
    rtk_buffer text = {0};
    rtk_error error;
    const bool listed =
        rtk_listing_init_state(&listing, inspection, &everything, &(rtk_progress){0}, &error);
    for (size_t line = 0; listed && line < listing.count && line < MOST_LINES; line++) {
        const rtk_cell_ref spot = rtk_listing_cell_ref(&listing, line);
        for (int side = 0; listing.items[line].kind == RTK_ITEM_CELL && side < RTK_SIDES; side++) {
            rtk_put_cell_ref_key(&text, &spot);
            rtk_put_cell_ref_excerpt(&text, &spot, side, RTK_DECIMAL);
            rtk_put_cell_ref_before(&text, &spot, side, RTK_DECIMAL);
        }
    }
    rtk_listing_free(&listing);
    rtk_listing_init_events(&listing, inspection, &error);
    rtk_listing_free(&listing);
    rtk_buffer_free(&text);
}

/* What the terminal UI would show of one frame. */
static void browse(const char *path, const char *other_path)
{
    const rtk_browsed_logs logs = {{path, other_path}, {"left", "right"}, 0, RTK_MAX_FRAME};
    rtk_error error;
    rtk_browser *browser = rtk_browser_open(&logs, &(rtk_compare_options){0}, &error);
    rtk_inspection *inspection =
        browser != NULL ? rtk_inspection_open(browser, GAME_BUG_FRAME, GAME_BUG_FRAME - 1, &error)
                        : NULL;
    if (inspection != NULL) {
        list_cells(inspection);
    }
    rtk_inspection_close(inspection);
    rtk_browser_close(browser);
}

static void run_commands(use chosen, bool other, const char *path)
{
    const char *json = other ? "--json" : NULL;
    if (chosen == USE_INFO) {
        check(COMMAND("info", path, json), other);
        check(COMMAND("show", path, "--setup", json), other);
    } else if (chosen == USE_SHOW) {
        check(COMMAND("show", path, "--frame", "3", json), other);
    } else if (chosen == USE_EXPORT) {
        check(COMMAND("export", path, "--format", other ? "jsonl" : "csv"), false);
    } else if (chosen == USE_DIFF_LEFT) {
        check(COMMAND("diff", path, sound_path, json), other);
    } else if (chosen == USE_DIFF_RIGHT) {
        check(COMMAND("diff", checksums_path, path, other ? "--markdown" : NULL), false);
    } else if (chosen == USE_DIFF_OPTIONS) {
        check(COMMAND("diff", sound_path, path, "--ignore", "units.gold", "--from", "1",
                      other ? "--ulps=1" : NULL),
              false);
    } else if (chosen == USE_DIFF_SELF) {
        fuzz_require(check(COMMAND("diff", path, path, json), other) != 1, "a log equals itself");
    } else if (chosen == USE_BROWSE) {
        browse(path, other ? sound_path : NULL);
    } else {
        check(COMMAND("triage", path, sound_path, checksums_path, json), other);
    }
}

static void extract(rtk_span zip)
{
    rtk_buffer log = {0};
    rtk_error error;
    const rtk_source source = rtk_source_from_memory(zip);
    const rtk_sink sink = rtk_sink_to_buffer(&log);
    rtk_archive_extract_log(&source, &sink, &error);
    rtk_buffer_free(&log);
}

static void parse_probe(rtk_span bytes)
{
    rtk_arena arena = {0};
    rtk_error error;
    rtk_modules modules;
    if (rtk_modules_parse(&modules, bytes, &arena, &error)) {
        rtk_modules_include(&modules, "libc");
    }
    rtk_watch_report report;
    rtk_watch_report_parse(&report, bytes, &arena, &error);
    uint64_t stack[RTK_MAX_DEPTH];
    rtk_stacks_lookup(bytes, 1, 3, stack);
    rtk_finding finding;
    rtk_finding_init(&finding);
    rtk_unwatched_parse(bytes, &finding, &error);
    rtk_finding_free(&finding);
    rtk_watch_request request;
    rtk_watch_request_parse(&request, rtk_arena_copy(&arena, bytes.data, bytes.size));
    rtk_arena_free(&arena);
}

static void use_log(use chosen, bool other, rtk_span bytes)
{
    if (chosen == USE_REPAIR) {
        repair(bytes, other);
    } else if (chosen == USE_REPLAY) {
        replay(bytes, other);
    } else if (decode(bytes)) {
        run_commands(chosen, other, fuzz_file(SLOT_INPUT, bytes));
    }
}

void fuzz_one(uint8_t choice, rtk_span input)
{
    const use chosen = (use)((choice & USE_MASK) % USES);
    if (chosen == USE_ZIP) {
        extract(input);
    } else if (chosen == USE_STATUS) {
        rtk_status status = {0};
        rtk_status_parse(&status, input);
    } else if (chosen == USE_PROBE) {
        parse_probe(input);
    } else if ((choice & FORM_LOOSE) != 0) {
        rtk_buffer log = {0};
        loose_to_log(&log, input);
        use_log(chosen, (choice & FORM_OTHER) != 0, rtk_buffer_span(&log));
        rtk_buffer_free(&log);
    } else {
        use_log(chosen, (choice & FORM_OTHER) != 0, input);
    }
}

static rtk_buffer record(game_plan plan)
{
    plan.desc.flags |= RETICK_NO_THREADS;
    const game_outcome outcome = game_play(&plan);
    fuzz_require(outcome.result == RETICK_OK, "the game records");
    return outcome.log;
}

static void seed_with_notes(rtk_span bytes)
{
    rtk_log *log = open_bytes(bytes);
    rtk_error error;
    rtk_note note;
    for (uint32_t i = 0; i < rtk_log_note_count(log) && rtk_log_note(log, i, &note, &error); i++) {
        fuzz_add_seed(USE_PROBE, note.bytes.data, note.bytes.size);
    }
    rtk_log_close(log);
}

static void seed_with_game(game_plan plan)
{
    static uint32_t turn;
    rtk_buffer log = record(plan);
    rtk_buffer loose = {0};
    loose_from_log(&loose, rtk_buffer_span(&log));
    turn++;
    for (uint32_t chosen = 0; chosen < USES; chosen++) {
        if (chosen >= USE_ZIP && chosen <= USE_PROBE) {
            continue;
        }
        const uint32_t choice = chosen | ((turn + chosen) % 2 == 0 ? FORM_OTHER : 0);
        fuzz_add_seed((uint8_t)(choice | FORM_LOOSE), loose.data, loose.size);
        fuzz_add_seed((uint8_t)choice, log.data, log.size);
    }
    seed_with_notes(rtk_buffer_span(&log));
    rtk_buffer_free(&log);
    rtk_buffer_free(&loose);
}

static void seed_with_zip(rtk_span log)
{
    const rtk_zip_entry entries[] = {{RTK_ARCHIVE_LOG, log}, {"summary.md", {log.data, 40}}};
    rtk_error error;
    rtk_buffer zip = {0};
    fuzz_require(rtk_zip_make(&zip, entries, RETICK_COUNT(entries), rtk_deflate, &error),
                 "a zip can be made");
    fuzz_add_seed(USE_ZIP, zip.data, zip.size);
    rtk_buffer_free(&zip);
}

static void seed_with_answers(void)
{
    static const char status[] = "open 12\nfailed 3 the disk is full\nfinished\n";
    fuzz_add_seed(USE_STATUS, status, strlen(status));

    char text[RTK_WATCH_REQUEST_SIZE];
    rtk_watch_request_format(&(rtk_watch_request){.table = "units", .field = "x", .key = "id"},
                             text);
    fuzz_add_seed(USE_PROBE, text, strlen(text));

    rtk_buffer report = {0};
    for (uint32_t i = 0; i < 2 + RTK_ANCHORS; i++) {
        rtk_put_varint(&report, 0);
    }
    rtk_put_varint(&report, 1);
    rtk_mark_encode(&(rtk_mark){.phase = "move", .hit_count = 1}, &report);
    rtk_put_varint(&report, 1);
    rtk_hit_encode(&(rtk_hit){.depth = 2}, &report);
    fuzz_add_seed(USE_PROBE, report.data, report.size);
    rtk_buffer_free(&report);
}

void fuzz_prepare(void)
{
    const retick_desc dumps = {.level = RETICK_LEVEL_DUMPS};
    rtk_buffer checksums = record((game_plan){.desc = {.peer = "b"}});
    setenv("RETICK_PROBE_FRAME", "3", 1);
    rtk_buffer sound = record((game_plan){.desc = {.level = RETICK_LEVEL_DUMPS, .peer = "a"}});
    sound_path = fuzz_file(SLOT_SOUND, rtk_buffer_span(&sound));
    checksums_path = fuzz_file(SLOT_CHECKSUMS, rtk_buffer_span(&checksums));

    for (game_bug bug = GAME_SOUND; bug < GAME_BUGS; bug++) {
        seed_with_game((game_plan){.desc = dumps, .bug = bug});
    }
    setenv("RETICK_PROBE_FRAME", "3", 1);
    seed_with_game((game_plan){.desc = dumps, .bug = GAME_BUG_VALUE});
    seed_with_game((game_plan){.desc = dumps, .units = 270, .frames = 8});
    seed_with_game((game_plan){.desc = dumps, .rolls_back = true});
    seed_with_game((game_plan){.desc = {.snapshot_every = 2}, .bug = GAME_BUG_VALUE});
    seed_with_game((game_plan){.desc = {.level = RETICK_LEVEL_INPUTS, .flags = RETICK_LATE_JOIN}});
    seed_with_game(
        (game_plan){.desc = {.every = 2, .flags = RETICK_FULL_HASHES}, .bug = GAME_BUG_DEATH});
    seed_with_game(
        (game_plan){.desc = {.history_frames = 3}, .bug = GAME_BUG_DRIFT, .sees_desync = true});
    seed_with_zip(rtk_buffer_span(&checksums));
    seed_with_answers();
    rtk_buffer_free(&sound);
    rtk_buffer_free(&checksums);
}
