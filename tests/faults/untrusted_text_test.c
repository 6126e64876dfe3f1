/* A log comes from a stranger: its text stays text in every output, and none of it is used as a
 * path. */
#include "diff/log/archive.h"
#include "record/base/hash.h"
#include "record/log/chunk.h"
#include "record/probe/protocol.h"
#include "support/os/files.h"
#include "support/text/escape.h"
#include "tests/faults/fixture.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(untrusted_text, .init = trials_enter, .fini = trials_leave);

enum { TROUBLE = 2, MOST_WORDS = 14 };

/* A formula, terminal codes, bad UTF-8, a direction override, markup, quotes, a shell's
 * substitution, printf's conversions, and a line that GitHub Actions would obey. */
#define HOSTILE "=1+\033[2J\xc2\x9b\x7f\xff\xe2\x80\xae<b>[a](b)|,=\"'$(x)%n%s\\\r\n::stop::"

static const char *game_command(const char *switches)
{
    static char commands[2][4096];
    static size_t turn;
    char *command = commands[turn++ % 2];
    snprintf(command, sizeof commands[0], "'%s' \"text=$GAME_TEXT\" %s", game_program(), switches);
    return command;
}

static void record_logs(const char *text)
{
    const retick_desc dumps = {.level = RETICK_LEVEL_DUMPS, .peer = "b"};
    setenv("GAME_TEXT", text, 1);
    record_game("a.rtk", (game_plan){.desc = {.level = RETICK_LEVEL_DUMPS}, .text = text});
    record_game("sums.rtk", (game_plan){.desc = {.every = 2, .peer = "c"}, .text = text});
    record_game("text.rtk", (game_plan){.desc = dumps, .text = text, .bug = GAME_BUG_TEXT});
    record_game("draw.rtk", (game_plan){.desc = dumps, .text = text, .bug = GAME_BUG_DRAW});
    record_game("death.rtk", (game_plan){.desc = dumps, .text = text, .bug = GAME_BUG_DEATH});
    record_game("input.rtk", (game_plan){.desc = dumps, .text = text, .bug = GAME_BUG_INPUT});
}

typedef struct job {
    int code;
    const char *words[MOST_WORDS];
} job;

/* Runs each command that takes --json, with `format` after its name unless that is null. */
static void run_each(const char *format, void (*check)(const command_result *, const char *))
{
    const char *sound = game_command("");
    const char *faulty = game_command("bug");
    const job jobs[] = {
        {0, {"info", "a.rtk"}},
        {0, {"show", "a.rtk", "--frame", "3"}},
        {0, {"show", "a.rtk", "--setup"}},
        {1, {"diff", "a.rtk", "text.rtk"}},
        {1, {"diff", "a.rtk", "draw.rtk"}},
        {1, {"diff", "a.rtk", "death.rtk"}},
        {1, {"diff", "a.rtk", "input.rtk"}},
        {1, {"diff", "sums.rtk", "text.rtk"}},
        {0, {"report", "a.rtk", "-o", "out.zip"}},
        {0, {"repair", "a.rtk", "-o", "out.rtk"}},
        {0, {"triage", "a.rtk", "sums.rtk", "text.rtk"}},
        {1, {"replay", "a.rtk", "--", "sh", "-c", faulty}},
        {1, {"verify", "a.rtk", "--keep", "kept", "--", "sh", "-c", faulty}},
        {1, {"bisect", "a.rtk", "--left", sound, "--right", faulty}},
        {0, {"minimize", "a.rtk", "--left", sound, "--right", faulty, "-o", "out.rtk"}},
    };
    for (size_t i = 0; i < RETICK_COUNT(jobs); i++) {
        const char *words[MOST_WORDS + 1] = {jobs[i].words[0], format};
        memcpy(words + (format != NULL ? 2 : 1), jobs[i].words + 1,
               (MOST_WORDS - 1) * sizeof *words);
        const command_result result = command_run(words);
        cr_expect_eq(result.code, jobs[i].code, "%s: %s", words[0], result.err);
        check(&result, words[0]);
    }
}

static void expect_text(const command_result *result, const char *name)
{
    cr_expect(command_printed_text(result), "%s: %s%s", name, result->out, result->err);
    cr_expect(!strstr(result->out, "\n::stop") && !strstr(result->err, "\n::stop"), "%s", name);
    cr_expect(!strstr(result->out, "\xe2\x80\xae"), "%s turns the text round", name);
}

static void expect_json(const command_result *result, const char *name)
{
    expect_text(result, name);
    cr_expect(command_printed_json(result), "%s: %s", name, result->out);
}

Test(untrusted_text, a_terminal_gets_no_control_code)
{
    record_logs(HOSTILE);
    run_each(NULL, expect_text);
    command_result result = COMMAND("info", "a.rtk");
    cr_expect(strstr(result.out, "=1+\\x1b[2J\\u009b\\x7f\\xff\\u202e<b>"), "%s", result.out);

    record_game("honest.rtk", (game_plan){0});
    result = COMMAND("diff", "a.rtk", "honest.rtk");
    cr_expect(result.code == TROUBLE && strstr(result.err, "\\x1b[2J"), "%s", result.err);
    expect_text(&result, "an error");
}

Test(untrusted_text, json_stays_json_and_gives_the_text_back)
{
    record_logs(HOSTILE);
    run_each("--json", expect_json);
    const command_result result = COMMAND("info", "a.rtk", "--json");
    cr_expect_str_eq(
        json_member(&result, "match"),
        "=1+\033[2J\xc2\x9b\x7f\\xff\xe2\x80\xae<b>[a](b)|,=\"'$(x)%n%s\\\r\n::stop::m");
}

/* Reads as a spreadsheet would: no cell may start a formula, and each line has as many. */
static void expect_table(const command_result *result)
{
    size_t cells = 0;
    size_t header_cells = 0;
    bool quoted = false;
    bool at_start = true;
    expect_text(result, "csv");
    cr_assert_eq(result->code, 0, "%s", result->err);
    for (const char *at = result->out; *at != '\0'; at++) {
        quoted ^= *at == '"';
        if (at_start && strchr("=+@", *at) != NULL) {
            cr_assert_fail("a formula: %.60s", at);
        }
        at_start = (at_start && *at == '"') || (!quoted && (*at == ',' || *at == '\n'));
        cells += !quoted && (*at == ',' || *at == '\n');
        if (!quoted && *at == '\n') {
            header_cells = header_cells > 0 ? header_cells : cells;
            cr_assert_eq(cells, header_cells);
            cells = 0;
        }
    }
    cr_assert(!quoted && cells == 0);
}

static void expect_sound_tables(const char *text)
{
    record_logs(text);
    command_result result = COMMAND("triage", "a.rtk", "sums.rtk", "text.rtk", "--csv");
    expect_table(&result);
    result = COMMAND("export", "a.rtk");
    expect_table(&result);
    const char *const formats[] = {"csv", "jsonl"};
    for (size_t i = 0; i < RETICK_COUNT(formats); i++) {
        result = COMMAND("export", "a.rtk", "--format", formats[i]);
        expect_text(&result, formats[i]);
        file_put("export", rtk_span_of(result.out));
        result = COMMAND("import", "export", "-o", "back.rtk");
        expect_text(&result, "import");
        result = COMMAND("diff", "back.rtk", "a.rtk", "--json");
        cr_expect(result.code == 0 && json_member_is(&result, "not_compared", "[]"), "%s%s",
                  result.out, result.err);
    }
}

/* An export spells text with control codes in hexadecimal, so text without them is tried too. */
Test(untrusted_text, csv_holds_no_formula_and_an_export_imports_to_the_same_log)
{
    expect_sound_tables(HOSTILE);
    expect_sound_tables("=cmd|'/c x'!A1,=\"@;+");
}

static void expect_no_markup(const char *text)
{
    cr_expect(strstr(text, "&lt;b&gt;") && !strstr(text, "<b>") && !strpbrk(text, "\033\r\xff"),
              "%s", text);
}

static void expect_markdown(const char *text)
{
    expect_no_markup(text);
    cr_expect(!strstr(text, "[a](") && !strstr(text, ")|"), "%s", text);
}

Test(untrusted_text, markdown_and_xml_hold_no_markup)
{
    const char *const others[] = {"text.rtk", "draw.rtk", "death.rtk", "input.rtk"};
    record_logs(HOSTILE);
    for (size_t i = 0; i < RETICK_COUNT(others); i++) {
        expect_markdown(COMMAND("diff", "a.rtk", others[i], "--markdown").out);
    }
    expect_markdown(COMMAND("report", "a.rtk", "-o", "out.zip").out);

    setenv("GITHUB_STEP_SUMMARY", "summary.md", 1);
    const command_result result = COMMAND("verify", "a.rtk", "--github", "--junit", "junit.xml",
                                          "--", "sh", "-c", game_command("bug"));
    expect_text(&result, "verify");
    rtk_buffer summary = file_get("summary.md");
    rtk_buffer junit = file_get("junit.xml");
    /* The details are an indented block of code, in which Markdown acts on nothing. */
    const char *details = strstr(rtk_buffer_string(&summary), "\n\n    ");
    cr_assert(details != NULL && strstr(rtk_buffer_string(&summary), "<b>") > details);
    for (const char *end = details + 1; end[1] != '\0'; end = strchr(end + 1, '\n')) {
        cr_expect(end[1] == '\n' || strncmp(end, "\n    ", 5) == 0, "%s", end);
    }
    cr_expect_null(strpbrk(details, "\033\r"));
    expect_no_markup(rtk_buffer_string(&junit));
    rtk_buffer_free(&summary);
    rtk_buffer_free(&junit);
}

/* Replaces the end record by a note that names a program's file, as the probe's does. */
static void name_a_module(const char *path, const char *module)
{
    rtk_buffer log = file_get(path);
    rtk_chunk chunk;
    log.size = (size_t)rtk_load64(log.data + log.size - RTK_TRAILER_SIZE);
    cr_assert(rtk_chunk_load(&chunk, log.data + log.size));
    rtk_buffer note = {0};
    rtk_put_text(&note, RTK_NOTE_MODULES, RTK_MAX_NAME);
    rtk_put_varint(&note, strlen(module) + 4);
    rtk_put_text(&note, module, RTK_MAX_MODULE_PATH);
    rtk_put_bytes(&note, (const uint8_t[]){0, 0, 100}, 3);
    chunk = (rtk_chunk){.name = RTK_CHUNK_NOTE,
                        .flags = RTK_CHUNK_OPTIONAL,
                        .number = chunk.number,
                        .stored_size = (uint32_t)note.size,
                        .raw_size = (uint32_t)note.size,
                        .first = RTK_NO_FRAME,
                        .payload_hash = rtk_hash_bytes(note.data, note.size)};
    uint8_t header[RTK_CHUNK_HEADER_SIZE];
    rtk_chunk_store(&chunk, header);
    rtk_put_bytes(&log, header, sizeof header);
    rtk_put_bytes(&log, note.data, note.size);
    file_put("noted.rtk", rtk_buffer_span(&log));
    cr_assert_eq(COMMAND("repair", "noted.rtk", "-o", path).code, 0);
    rtk_buffer_free(&note);
    rtk_buffer_free(&log);
}

Test(untrusted_text, no_path_in_a_log_or_a_zip_is_opened)
{
    const char *const named[] = {"private/faults", "private/1",     "private/m",
                                 "private/host",   "private/units", "private/game.c"};
    cr_assert_eq(mkdir("private", 0700), 0);
    for (size_t i = 0; i < RETICK_COUNT(named); i++) {
        file_put(named[i], rtk_span_of("#!/bin/sh\n"));
        chmod(named[i], 0700);
    }
    record_logs("private/");
    name_a_module("a.rtk", "private/faults");
    rtk_buffer log = file_get("a.rtk");
    rtk_buffer zip = {0};
    const rtk_zip_entry entries[] = {{"private/../private/new.rtk", rtk_buffer_span(&log)},
                                     {"private/m", rtk_span_of("changed")}};
    rtk_error error;
    cr_assert(rtk_zip_make(&zip, entries, RETICK_COUNT(entries), rtk_deflate, &error));
    file_put("a.zip", rtk_buffer_span(&zip));
    rtk_buffer_free(&zip);
    rtk_buffer_free(&log);

    const int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    cr_assert_geq(inotify_add_watch(watch, "private", IN_ALL_EVENTS), 0);
    run_each(NULL, expect_text);
    cr_expect_eq(COMMAND("export", "a.zip", "-o", "out.csv").code, 0);
    cr_expect_eq(COMMAND("import", "out.csv", "-o", "out.rtk").code, 0);
    cr_expect_eq(COMMAND("report", "a.zip", "-o", "out.zip").code, 0);
    cr_expect_eq(COMMAND("replay", "a.zip").code, TROUBLE);
    cr_expect_eq(COMMAND("verify", "a.zip").code, TROUBLE);
    cr_expect_eq(COMMAND("hunt", "a.zip").code, TROUBLE);

    char events[4096];
    cr_expect_lt(read(watch, events, sizeof events), 0, "something in the folder was touched");
    COMMAND("info", "private/m");
    cr_expect_gt(read(watch, events, sizeof events), 0, "the watch sees nothing");
    close(watch);
}
