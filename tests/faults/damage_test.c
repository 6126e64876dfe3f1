/* Cuts a log at each byte and flips each of its bits. Every command must then give the right
 * answer, or an error that names the file.
 *
 * x.rtk is the damaged copy of whole.rtk. In other.rtk the first unit has more gold from frame 3.
 */
#include "record/log/chunk.h"
#include "tests/faults/fixture.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(damage, .init = trials_enter, .fini = trials_leave);

enum { FRAMES = 6, TROUBLE = 2 };

typedef struct damage {
    bool is_cut;
    bool rolls_back;
    int64_t frames; /* after a cut without rollbacks, those in whole chunks; otherwise -1 */
    char *shown;    /* what show and export print for the whole log */
    char *exported;
} damage;

/* The last command, for the message of a failure. */
static command_result last;

static bool is_clear_error(void)
{
    return last.code == TROUBLE && (strstr(last.err, "x.rtk") || strstr(last.out, "x.rtk"));
}

/* A cut is no excuse once the frames that a command needs are whole. */
static bool may_refuse(const damage *done, int64_t frames_needed)
{
    return is_clear_error() && done->frames < frames_needed;
}

static int64_t number_at(const char *path)
{
    return strtoll(json_member(&last, path), NULL, 10);
}

static bool counts_frames(const damage *done, const char *path)
{
    return done->frames >= 0 ? number_at(path) == done->frames : number_at(path) <= FRAMES;
}

static bool says_identical(const damage *done)
{
    return last.code == 0 && json_member_is(&last, "result", "identical") &&
           counts_frames(done, "frames_compared") &&
           (json_member_is(&last, "complete", "false") ||
            (!done->is_cut && number_at("frames_compared") == FRAMES));
}

/* What is left of the log is too little for a pass: its first frame, or mostly predictions. */
static bool says_too_little(const damage *done)
{
    return last.code == TROUBLE && done->is_cut && json_member_is(&last, "gaps.0.kind", "frames") &&
           (done->rolls_back || done->frames == 1);
}

static bool names_the_bug(void)
{
    return last.code == 1 && number_at("first.frame") == GAME_BUG_FRAME &&
           json_member_is(&last, "first.changes.0.field", "gold") &&
           json_member_is(&last, "first.changes.1", "");
}

static bool finds_the_bug_if_it_can(const damage *done)
{
    return may_refuse(done, 1) || names_the_bug() || says_too_little(done) ||
           (done->is_cut && says_identical(done) && number_at("last_compared") < GAME_BUG_FRAME);
}

static bool info_is_right(const damage *done)
{
    last = COMMAND("info", "x.rtk", "--json");
    return may_refuse(done, 1) ||
           (done->is_cut && last.code == 0 && json_member_is(&last, "complete", "false") &&
            counts_frames(done, "frames"));
}

static bool diff_is_right(const damage *done)
{
    last = COMMAND("diff", "x.rtk", "whole.rtk", "--overlap", "--json");
    if (!may_refuse(done, 1) && !says_too_little(done) && !says_identical(done)) {
        return false;
    }
    last = COMMAND("diff", "other.rtk", "x.rtk", "--overlap", "--json");
    return finds_the_bug_if_it_can(done);
}

static bool show_is_right(const damage *done)
{
    last = COMMAND("show", "x.rtk", "--frame", "1");
    if (last.code != 0) {
        return may_refuse(done, 2);
    }
    return strcmp(last.out, done->shown) == 0 ||
           (done->rolls_back && strstr(last.out, "may be a prediction") != NULL);
}

/* The first row of an export describes the whole log, so it is passed over. */
static const char *rows_of(const char *export)
{
    const char *end = strchr(export, '\n');
    return end != NULL ? end : "";
}

static bool export_is_right(const damage *done)
{
    last = COMMAND("export", "x.rtk", "--format", "jsonl");
    const char *rows = rows_of(last.out);
    const bool is_start = strncmp(rows, rows_of(done->exported), strlen(rows)) == 0;
    if (last.code != 0) {
        return may_refuse(done, 1) && is_start;
    }
    return done->is_cut ? (is_start || done->rolls_back) && strstr(last.err, "cut short") != NULL
                        : strcmp(last.out, done->exported) == 0;
}

static bool repair_is_right(const damage *done)
{
    remove("repaired.rtk");
    last = COMMAND("repair", "x.rtk", "-o", "repaired.rtk", "--json");
    if (last.code != 0) {
        return may_refuse(done, 1) && !file_exists("repaired.rtk");
    }
    if (!json_member_is(&last, "was_whole", "false")) {
        return false;
    }
    last = COMMAND("info", "repaired.rtk", "--json");
    if (last.code != 0 || !counts_frames(done, "frames")) {
        return false;
    }
    const bool has_final_frames = number_at("frames") > number_at("predicted_frames");
    last = COMMAND("diff", "repaired.rtk", "whole.rtk", "--overlap", "--json");
    return last.code == (has_final_frames ? 0 : TROUBLE) ||
           (last.code == TROUBLE && json_member_is(&last, "gaps.0.kind", "frames") &&
            (done->rolls_back || number_at("frames_compared") == 1));
}

static bool report_is_right(const damage *done)
{
    remove("report.zip");
    last = COMMAND("report", "x.rtk", "-o", "report.zip");
    if (last.code != 0) {
        return may_refuse(done, 1) && !file_exists("report.zip");
    }
    return strstr(last.out, done->is_cut ? "level, cut short" : "level, damaged") != NULL;
}

static bool triage_is_right(const damage *done)
{
    last = COMMAND("triage", "x.rtk", "other.rtk", "--json");
    if (number_at("desynced") == 0) {
        return last.code == TROUBLE && number_at("matches") == 0 && done->frames <= GAME_BUG_FRAME;
    }
    return number_at("desyncs.0.frame") == GAME_BUG_FRAME &&
           json_member_is(&last, "desyncs.0.field", "units.gold");
}

static bool replay_is_right(const damage *done)
{
    last = COMMAND("replay", "x.rtk", "--json", "--", game_program());
    return may_refuse(done, 1) || says_identical(done) || says_too_little(done);
}

static bool verify_is_right(const damage *done)
{
    last = COMMAND("verify", "x.rtk", "--no-keep", "--", game_program());
    return is_clear_error() || (last.code == 0 && !done->is_cut);
}

static bool bisect_is_right(const damage *done)
{
    last = COMMAND("bisect", "x.rtk", "--left", "\"$GAME\"", "--right", "\"$GAME\" bug",
                   "--no-line", "--json");
    return finds_the_bug_if_it_can(done);
}

static bool hunt_is_right(const damage *done)
{
    last = COMMAND("hunt", "x.rtk", "--only", "time-zone", "--repeats", "1", "--json", "--",
                   game_program());
    return may_refuse(done, 1) || (last.code == 0 && json_member_is(&last, "result", "identical"));
}

static bool minimize_is_right(const damage *done)
{
    remove("least.rtk");
    last = COMMAND("minimize", "x.rtk", "--left", "\"$GAME\"", "--right", "\"$GAME\" bug", "-o",
                   "least.rtk");
    if (last.code != 0) {
        return may_refuse(done, GAME_BUG_FRAME + 1) && !file_exists("least.rtk");
    }
    last = COMMAND("replay", "least.rtk", "--json", "--", game_program(), "bug");
    return last.code == 1 && number_at("first.frame") == GAME_BUG_FRAME;
}

typedef struct check {
    const char *name;
    bool (*is_right)(const damage *done);
    uint32_t cost; /* the sample of a dear command is this many times smaller */
} check;

static const check checks[] = {
    {"info", info_is_right, 1},     {"diff", diff_is_right, 1},
    {"show", show_is_right, 1},     {"export", export_is_right, 1},
    {"repair", repair_is_right, 2}, {"report", report_is_right, 2},
    {"triage", triage_is_right, 1}, {"replay", replay_is_right, 8},
    {"verify", verify_is_right, 8}, {"bisect", bisect_is_right, 16},
    {"hunt", hunt_is_right, 16},    {"minimize", minimize_is_right, 32},
};

/* The commands that run the game many times get one bit of each byte: all take over an hour. */
static bool is_spared(const check *command, const damage *done, size_t place)
{
    enum { MANY_RUNS = 16 };
    return command->cost >= MANY_RUNS && !done->is_cut && place % 8 != place / 8 % 8;
}

static void try_commands(const damage *done, size_t place, uint32_t one_in)
{
    for (size_t i = 0; i < RETICK_COUNT(checks); i++) {
        if (is_spared(&checks[i], done, place)) {
            continue;
        }
        if (trial_is_chosen(place, one_in * checks[i].cost) && !checks[i].is_right(done)) {
            cr_assert_fail("%s with %s %zu exits with %d:\n%.1500s%s", checks[i].name,
                           done->is_cut ? "a cut at byte" : "a flip of bit", place, last.code,
                           last.out, last.err);
        }
    }
}

static int64_t frames_before(const rtk_buffer *log, size_t cut)
{
    int64_t frames = 0;
    rtk_chunk chunk = {.offset = RTK_SIGNATURE_SIZE};
    while (chunk.offset + RTK_CHUNK_HEADER_SIZE <= cut &&
           rtk_chunk_load(&chunk, log->data + chunk.offset)) {
        chunk.offset = rtk_chunk_after(&chunk).offset;
        frames = chunk.name == RTK_CHUNK_FRAMES && chunk.offset <= cut ? chunk.last + 1 : frames;
    }
    return frames;
}

static void damage_in_every_way(game_plan plan, const char *cuts, const char *flips)
{
    enum { CUT_SAMPLE = 24, FLIP_SAMPLE = 160 };
    cr_assert_eq(setenv("GAME", game_program(), 1), 0);
    record_game("whole.rtk", plan);
    plan.bug = GAME_BUG_VALUE;
    plan.desc.peer = "guest";
    record_game("other.rtk", plan);
    damage done = {.rolls_back = plan.rolls_back};
    done.shown = strdup(COMMAND("show", "whole.rtk", "--frame", "1").out);
    done.exported = strdup(COMMAND("export", "whole.rtk", "--format", "jsonl").out);
    rtk_buffer log = file_get("whole.rtk");

    done.is_cut = true;
    for (size_t size = 0; size < log.size; size++) {
        done.frames = plan.rolls_back ? -1 : frames_before(&log, size);
        file_put("x.rtk", (rtk_span){log.data, size});
        try_commands(&done, size, CUT_SAMPLE);
    }
    trials_report(log.size, cuts);

    done.is_cut = false;
    done.frames = -1;
    for (size_t bit = 0; bit < 8 * log.size; bit++) {
        log.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        file_put("x.rtk", rtk_buffer_span(&log));
        log.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        try_commands(&done, bit, FLIP_SAMPLE);
    }
    trials_report(8 * log.size, flips);
    rtk_buffer_free(&log);
    free(done.shown);
    free(done.exported);
}

Test(damage, no_command_is_wrong_about_a_log_of_dumps_and_snapshots)
{
    const game_plan plan = {.desc = {.level = RETICK_LEVEL_DUMPS, .snapshot_every = 4}};
    damage_in_every_way(plan, "cuts of a log of dumps", "flipped bits of a log of dumps");
}

Test(damage, no_command_is_wrong_about_a_log_of_checksums_with_rollbacks)
{
    const game_plan plan = {.frames = FRAMES, .rolls_back = true};
    damage_in_every_way(plan, "cuts of a log with rollbacks",
                        "flipped bits of a log with rollbacks");
}
