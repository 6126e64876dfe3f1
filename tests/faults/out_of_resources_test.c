/* Fails each allocation of each command in turn, and each of its writes at each byte. The command
 * must give its usual answer, or else say why not and leave no output; either way it leaks no
 * memory, descriptor or temporary file. */
#include "record/log/reader.h"
#include "support/text/escape.h"
#include "tests/faults/fixture.h"
#include "tests/faults/heap.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <zlib.h>

enum { MOST_WORDS = 12, TROUBLE = 2 };

/* The word "GAME" stands for the program, and a command that writes a file calls it "out". */
typedef struct job {
    const char *words[MOST_WORDS];
    uint32_t cost; /* the sample of a dear command is this many times smaller */
} job;

static const job jobs[] = {
    {{"info", "a.rtk"}, 1},
    {{"info", "a.zip", "--json"}, 1},
    {{"show", "a.rtk", "--frame", "3"}, 1},
    {{"show", "a.rtk", "--frame", "3", "--json"}, 1},
    {{"diff", "a.rtk", "value.rtk"}, 1},
    {{"diff", "a.rtk", "draw.rtk", "--json"}, 1},
    {{"diff", "a.rtk", "death.rtk", "--markdown"}, 1},
    {{"diff", "a.rtk", "input.rtk", "--ignore", "units.x"}, 1},
    {{"diff", "sums.rtk", "value.rtk"}, 1},
    {{"diff", "a.rtk", "sums.rtk"}, 1},
    {{"diff", "a.csv.gz", "b.jsonl"}, 2},
    {{"diff", "a.txt", "b.txt"}, 2},
    {{"diff", "a.txt", "b.txt", "--pattern", "x: (?<x>\\d+)"}, 2},
    {{"export", "a.rtk", "--format", "jsonl"}, 1},
    {{"export", "a.rtk", "-o", "out"}, 1},
    {{"import", "export.csv", "-o", "out"}, 2},
    {{"import", "b.jsonl", "-o", "out"}, 2},
    {{"repair", "cut.rtk", "-o", "out"}, 1},
    {{"report", "a.rtk", "-o", "out", "--add", "a.txt"}, 2},
    {{"triage", "a.zip", "value.rtk", "sums.rtk"}, 2},
    {{"replay", "sums.rtk", "--", "GAME", "bug"}, 8},
    {{"replay", "sums.rtk", "-o", "out", "--level", "inputs", "--", "GAME"}, 8},
    {{"verify", "sums.rtk", "--no-keep", "--", "GAME"}, 8},
    {{"bisect", "sums.rtk", "--left", "$GAME", "--right", "$GAME bug", "--no-line"}, 16},
    /* AddressSanitizer cannot start a thread without memory. */
    {{"hunt", "sums.rtk", "--only", "time-zone", "--repeats", "1", "-j", "1", "--", "GAME"}, 16},
    {{"minimize", "sums.rtk", "--left", "$GAME", "--right", "$GAME bug", "-o", "out"}, 32},
};

static void make_inputs(void)
{
    static const char table[] = "frame,id,x\n1,1,0.5\n0,1,0.25\n1,2,7\n";
    const retick_desc dumps = {.level = RETICK_LEVEL_DUMPS, .peer = "b"};
    trials_enter();
    cr_assert_eq(setenv("GAME", game_program(), 1), 0);
    record_game("a.rtk", (game_plan){.desc = {.level = RETICK_LEVEL_DUMPS, .snapshot_every = 4}});
    record_game("sums.rtk", (game_plan){.desc = {.peer = "c"}});
    record_game("value.rtk", (game_plan){.desc = dumps, .bug = GAME_BUG_VALUE});
    record_game("draw.rtk", (game_plan){.desc = dumps, .bug = GAME_BUG_DRAW});
    record_game("death.rtk", (game_plan){.desc = dumps, .bug = GAME_BUG_DEATH});
    record_game("input.rtk", (game_plan){.desc = dumps, .bug = GAME_BUG_INPUT});
    rtk_buffer log = file_get("a.rtk");
    file_put("cut.rtk", (rtk_span){log.data, log.size * 3 / 4});
    rtk_buffer_free(&log);
    file_put("b.jsonl", rtk_span_of("{\"frame\":0,\"id\":1,\"x\":0.25}\n"
                                    "{\"frame\":1,\"id\":1,\"x\":0.75}\n"));
    file_put("a.txt", rtk_span_of("frame: 1\nunits:\n  - id: 4\n    x: 1\n"));
    file_put("b.txt", rtk_span_of("frame: 1\nunits:\n  - id: 4\n    x: 2\n"));
    gzFile packed = gzopen("a.csv.gz", "wb");
    cr_assert(gzputs(packed, table) > 0 && gzclose(packed) == Z_OK);
    cr_assert_eq(COMMAND("report", "a.rtk", "-o", "a.zip").code, 0);
    cr_assert_eq(COMMAND("export", "a.rtk", "-o", "export.csv").code, 0);
}

TestSuite(out_of_resources, .init = make_inputs, .fini = trials_leave);

/* A command, and what it does when nothing fails. */
typedef struct usual {
    const char *words[MOST_WORDS];
    int code;
    char *out;
    rtk_buffer file;
    size_t resources;
    int64_t allocations;
} usual;

static usual run_as_usual(const job *chosen)
{
    usual run = {0};
    for (size_t i = 0; chosen->words[i] != NULL; i++) {
        run.words[i] = strcmp(chosen->words[i], "GAME") == 0 ? game_program() : chosen->words[i];
    }
    heap_fail(INT64_MAX, false);
    const command_result result = command_run(run.words);
    run.allocations = heap_recover();
    cr_assert_neq(result.code, TROUBLE, "%s", result.err);
    run.code = result.code;
    run.out = strdup(result.out);
    if (file_exists("out")) {
        run.file = file_get("out");
        remove("out");
    }
    run.resources = trials_resources();
    return run;
}

static void forget(usual *run)
{
    free(run->out);
    rtk_buffer_free(&run->file);
}

/* A zip holds the time at which it was made, so only its size is compared. */
static bool is_usual_file(const usual *run)
{
    rtk_buffer file = file_get("out");
    const bool same = strcmp(run->words[0], "report") == 0
                          ? file.size == run->file.size
                          : rtk_span_equal(rtk_buffer_span(&file), rtk_buffer_span(&run->file));
    rtk_buffer_free(&file);
    return same;
}

/* What minimize leaves when it fails is its best so far. */
static bool is_best_so_far(const usual *run)
{
    rtk_error error;
    rtk_log *log = strcmp(run->words[0], "minimize") == 0 ? rtk_log_open("out", &error) : NULL;
    const bool whole = log != NULL && rtk_log_describe(log)->ending == RTK_ENDING_CLOSED &&
                       rtk_log_describe(log)->last_frame == GAME_BUG_FRAME;
    rtk_log_close(log);
    return whole;
}

/* Triage passes over a file that it cannot read, and a replay can do without its second run. Each
 * gives its verdict all the same, and says what it lacked. */
static bool admits(const command_result *result, const char *cause)
{
    return strstr(result->out, cause) != NULL || strstr(result->err, cause) != NULL;
}

/* `cause` is a word of the reason that must be given. */
static void judge(const usual *run, const command_result *result, const char *cause, int64_t place)
{
    const bool has_file = file_exists("out");
    bool right =
        !has_file || is_usual_file(run) || (result->code == TROUBLE && is_best_so_far(run));
    if (result->code == TROUBLE) {
        right = right && admits(result, cause);
    } else {
        right = right && result->code == run->code && has_file == (run->file.size > 0) &&
                (strcmp(result->out, run->out) == 0 || admits(result, cause));
    }
    remove("out");
    if (!right || trials_resources() != run->resources) {
        cr_expect_fail("%s %s %s %s at %lld, and exits with %d:\n%.1000s%susually:\n%.1000s",
                       run->words[0], run->words[1], run->words[2] != NULL ? run->words[2] : "",
                       right ? "leaks" : "goes wrong", (long long)place, result->code, result->out,
                       result->err, run->out);
    }
}

static uint64_t fail_allocations(bool lasting)
{
    enum { SAMPLE = 16 };
    uint64_t count = 0;
    for (size_t i = 0; i < RETICK_COUNT(jobs); i++) {
        usual run = run_as_usual(&jobs[i]);
        for (int64_t nth = 0; nth < run.allocations; nth++) {
            if (trial_is_chosen(2 * (uint64_t)nth + lasting, SAMPLE * jobs[i].cost)) {
                heap_fail(nth, lasting);
                const command_result result = command_run(run.words);
                count += heap_recover() > nth;
                judge(&run, &result, "memory", nth);
            }
        }
        forget(&run);
    }
    return count;
}

Test(out_of_resources, any_one_allocation_may_fail)
{
    trials_report(fail_allocations(false), "allocations of a command failed, one at a time");
}

Test(out_of_resources, memory_may_run_out_for_good_at_any_point)
{
    trials_report(fail_allocations(true), "allocations of a command failed, with all later ones");
}

Test(out_of_resources, standard_output_may_fail_at_any_byte)
{
    enum { SAMPLE = 64 };
    uint64_t count = 0;
    for (size_t i = 0; i < RETICK_COUNT(jobs); i++) {
        usual run = run_as_usual(&jobs[i]);
        for (size_t room = 0; room < strlen(run.out); room++) {
            if (trial_is_chosen(room, SAMPLE * jobs[i].cost)) {
                const command_result result = command_run_within(run.words, room);
                cr_assert_eq(result.code, TROUBLE, "%s at %zu", run.words[0], room);
                judge(&run, &result, "No space", (int64_t)room);
                count++;
            }
        }
        forget(&run);
    }
    trials_report(count, "bytes at which a command's standard output failed");
}

/* The kernel refuses to let any file grow past `size`: outputs, temporary files, a program's log.
 */
static command_result run_with_files_up_to(const usual *run, rlim_t size)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, before.rlim_max});
    const command_result result = command_run(run->words);
    setrlimit(RLIMIT_FSIZE, &before);
    return result;
}

Test(out_of_resources, a_file_may_stop_growing_at_any_byte)
{
    enum { SAMPLE = 64 };
    uint64_t count = 0;
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < RETICK_COUNT(jobs); i++) {
        usual run = run_as_usual(&jobs[i]);
        bool failed = true;
        for (rlim_t size = 0; failed; size++) {
            if (trial_is_chosen(size, SAMPLE * jobs[i].cost)) {
                const command_result result = run_with_files_up_to(&run, size);
                failed = result.code == TROUBLE || admits(&result, "too large");
                judge(&run, &result, "too large", (int64_t)size);
                count += failed;
            }
        }
        forget(&run);
    }
    trials_report(count, "bytes at which a command's files stopped growing");
}
