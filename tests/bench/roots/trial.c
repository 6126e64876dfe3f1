/* A trial draws changes until one makes the game differ from its log. Most do not, so each is first
 * tried as a sketch: the one file is compiled without optimisation, which is several times faster.
 */
#include "tests/bench/roots/trial.h"

#include "record/base/hash.h"
#include "tests/bench/measure.h"
#include "tests/bench/roots/change.h"
#include "tests/bench/roots/shell.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DRAWS = 10000, NAME_SIZE = 256, MAX_SCENES = 10, NO_DIFFERENCE = -1 };

/* A changed program may loop or allocate for ever. Its scene needs a small part of these. */
#define LIMITS "ulimit -c 0; ulimit -t 3; ulimit -v 2000000"

typedef struct executed_line {
    char file[NAME_SIZE];
    int line;
    line_range function;
    char function_name[NAME_SIZE];
    char scenes[MAX_SCENES + 1]; /* a digit for each scene that runs it */
} executed_line;

typedef struct attempt {
    const trial_series *series;
    const char *home;
    const char *folder;
    executed_line at;
    source_change change;
    int scene;
    rtk_path arguments; /* the scene's */
} attempt;

static rtk_path build_command(const trial_series *series)
{
    return text_of("tests/bench/roots/build '%s' '%s' '%s'", series->program, series->cache,
                   series->build);
}

void trial_series_prepare(const trial_series *series)
{
    if (run_shell(text_of("%s base %s", build_command(series).text, series->compiler).text) != 0) {
        bench_fail("the unchanged program could not be built");
    }
}

static rtk_path line_of(const char *text, size_t index)
{
    for (; index > 0; index--) {
        text = strchr(text, '\n') + 1;
    }
    return text_of("%.*s", (int)strcspn(text, "\n"), text);
}

static executed_line draw_line(const char *lines, uint64_t *random)
{
    size_t count = 0;
    for (const char *at = lines; *at != '\0'; at++) {
        count += *at == '\n';
    }
    executed_line at = {0};
    if (count == 0 ||
        sscanf(line_of(lines, draw_below(random, count)).text,
               "%255[^\t]\t%d\t%d\t%d\t%255[^\t]\t%10[0-9]", at.file, &at.line, &at.function.first,
               &at.function.last, at.function_name, at.scenes) != 6) {
        bench_fail("the cache's list of executed lines is damaged");
    }
    return at;
}

/* Whether a frame's checksums differ, as opposed to a program that only crashed or ended early. */
static bool is_difference(const json_t *first)
{
    return json_array_size(json_object_get(first, "changes")) > 0 ||
           json_array_size(json_object_get(first, "one_sided_rows")) > 0 ||
           json_array_size(json_object_get(first, "reordered")) > 0 ||
           json_is_object(json_object_get(first, "traces")) ||
           json_is_true(json_object_get(first, "unexplained"));
}

/* Builds the change as `action` says, and returns the first frame that differs from the log. */
static int64_t build_and_replay(const attempt *tried, const char *action, const char *game)
{
    const trial_series *series = tried->series;
    if (run_shell(text_of("%s %s '%s' '%s' %s 2>/dev/null", build_command(series).text, action,
                          tried->folder, tried->at.file, series->compiler)
                      .text) != 0) {
        return NO_DIFFERENCE;
    }
    const rtk_path report = text_of("%s/replay.json", tried->folder);
    run_shell(text_of(LIMITS "; '%s/retick' replay '%s/%d.rtk' --json --timeout 60 -- '%s/%s' %s "
                             ">'%s' 2>/dev/null",
                      series->build, tried->home, tried->scene, tried->folder, game,
                      tried->arguments.text, report.text)
                  .text);
    json_t *finding = json_load_file(report.text, 0, NULL);
    const json_t *first = json_object_get(finding, "first");
    const int64_t frame =
        is_difference(first) ? json_integer_value(json_object_get(first, "frame")) : NO_DIFFERENCE;
    json_decref(finding);
    rtk_file_remove(report.text);
    return frame;
}

/* The programs find the library beside the retick that runs them, if there is one. */
static void write_command(const attempt *made)
{
    const char *home = made->home;
    const char *arguments = made->arguments.text;
    const rtk_path path = text_of("%s/command", made->folder);
    FILE *out = open_file(path.text, "w");
    fprintf(out,
            "#!/bin/sh\n"
            "retick=${RETICK:-%s/retick}\n"
            "ulimit -c 0\n"
            "LD_LIBRARY_PATH=$(dirname \"$retick\") exec \"$retick\" bisect '%s/%d.rtk' \\\n"
            "    --left \"'%s/left/game' %s\" \\\n"
            "    --right \"'%s/right/game' %s\" \\\n"
            "    --source-root '%s' --timeout 60 \"$@\"\n",
            made->series->build, home, made->scene, home, arguments, made->folder, arguments, home);
    close_file(out);
    run_shell(text_of("chmod +x '%s'", path.text).text);
}

/* Written last: a folder without it is prepared again. */
static void write_truth(const attempt *made, int64_t frame, uint32_t skipped)
{
    const executed_line *at = &made->at;
    const source_change *change = &made->change;
    json_t *truth = json_pack(
        "{s:s, s:i, s:[ii], s:s, s:[ii], s:s, s:s%, s:s, s:s, s:I, s:i}", "file", at->file, "line",
        at->line, "statement_lines", change->statement.first, change->statement.last, "function",
        at->function_name, "function_lines", at->function.first, at->function.last, "kind",
        change->kind, "from", change->start, change->length, "to", change->replacement, "scene",
        made->arguments.text, "frame", (json_int_t)frame, "skipped", (int)skipped);
    if (json_dump_file(truth, text_of("%s/truth.json", made->folder).text, JSON_INDENT(1)) != 0) {
        bench_fail("a trial's truth.json could not be written");
    }
    json_decref(truth);
}

static bool try_change(const attempt *tried, const char *source, uint32_t skipped)
{
    FILE *out = open_file(text_of("%s/changed", tried->folder).text, "wb");
    change_write(&tried->change, source, out);
    close_file(out);
    int64_t frame = build_and_replay(tried, "sketch", "sketch");
    rtk_file_remove(text_of("%s/sketch", tried->folder).text);
    if (frame != NO_DIFFERENCE) {
        frame = build_and_replay(tried, "side", "right/game");
    }
    if (frame != NO_DIFFERENCE) {
        write_command(tried);
        write_truth(tried, frame, skipped);
    }
    return frame != NO_DIFFERENCE;
}

static void draw_trial(attempt *tried, uint64_t random)
{
    char *lines = read_file(text_of("%s/lines.tsv", tried->home).text);
    char *scenes = read_file(text_of("%s/scenes", tried->home).text);
    const executed_line *at = &tried->at;
    uint32_t skipped = 0;
    bool found = false;
    for (uint32_t draws = 0; !found && draws < MAX_DRAWS; draws++) {
        tried->at = draw_line(lines, &random);
        tried->scene = at->scenes[draw_below(&random, strlen(at->scenes))] - '0';
        tried->arguments = line_of(scenes, (size_t)tried->scene);
        char *source = read_file(text_of("%s/left/%s", tried->home, at->file).text);
        if (change_draw(&tried->change, source, at->function, at->line, &random)) {
            found = try_change(tried, source, skipped++);
        }
        free(source);
    }
    free(scenes);
    free(lines);
    if (!found) {
        bench_fail("no change made the program differ");
    }
}

rtk_path trial_prepare(const trial_series *series, uint32_t number)
{
    const rtk_path name =
        text_of("%s/%s-%u/%03u", series->program, series->compiler, series->seed, number);
    const rtk_path folder = text_of("%s/%s", series->cache, name.text);
    if (rtk_path_kind_of(text_of("%s/truth.json", folder.text).text) == RTK_PATH_MISSING) {
        rtk_error error;
        if (!rtk_folder_make(folder.text, &error)) {
            bench_fail(error.message);
        }
        const rtk_path home = text_of("%s/%s", series->cache, series->program);
        attempt tried = {.series = series, .home = home.text, .folder = folder.text};
        draw_trial(&tried, rtk_hash_bytes(name.text, strlen(name.text)));
    }
    return folder;
}
