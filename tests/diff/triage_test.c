/* Triage recovers what was planted in a generated fleet. */
#include "diff/triage/triage.h"
#include "tests/diff/skirmish.h"

#include "support/os/temporary.h"

#include <criterion/criterion.h>

enum { MATCHES = 120, PLAYERS = 3, FRAMES = 16, BAD_FRAME = 6 };

static const char *const platforms[] = {"linux-x86_64", "windows-x86_64", "macos-arm64",
                                        "linux-s390x"};
enum { GUILTY = 2 };

static rtk_paths fleet;
static rtk_triage triage;

static void remove_fleet(void)
{
    for (size_t i = 0; i < fleet.count; i++) {
        rtk_temporary_remove(fleet.items[i]);
    }
    rtk_triage_free(&triage);
    rtk_paths_free(&fleet);
}

TestSuite(triage, .fini = remove_fleet);

static const char *new_file(void)
{
    rtk_error error;
    const char *path = rtk_temporary_path(".rtk", &error);
    cr_assert(path != NULL && rtk_paths_add(&fleet, path, &error));
    return path;
}

/* A recorder knows only its own platform, so the log is copied under another header. */
static void add_log(script plan, const char *match, const char *peer, const char *platform)
{
    plan.desc.level = RETICK_LEVEL_CHECKSUMS;
    plan.desc.flags = RETICK_FULL_HASHES;
    plan.frames = plan.frames != 0 ? plan.frames : FRAMES;
    rtk_buffer bytes = skirmish_record(&plan);
    rtk_error error;
    rtk_sink sink;
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(&bytes)), "", NULL, &error);
    rtk_header header = rtk_log_describe(log)->header;
    header.match = match;
    header.peer = peer;
    header.platform = platform;
    cr_assert(rtk_sink_open_file(&sink, new_file(), &error));
    copy_log(log, &header, RTK_NO_FRAME, sink);
    rtk_log_close(log);
    rtk_buffer_free(&bytes);
}

static void run_triage(void)
{
    rtk_error error = {0};
    cr_assert(rtk_triage_run(&triage, &fleet, &(rtk_triage_options){0}, &error), "%s",
              error.message);
}

static void drift(skirmish *game)
{
    game->units[1].heat += game->frame == BAD_FRAME ? 0.5F : 0;
}

static void wound(skirmish *game)
{
    game->units[1].health -= game->frame == BAD_FRAME;
}

Test(triage, recovers_the_planted_rate_platform_and_fields)
{
    static const char *const names[PLAYERS] = {"red", "green", "blue"};
    uint64_t planted = 0;
    uint64_t with_guilty = 0;
    for (uint32_t match = 0; match < MATCHES; match++) {
        char id[16];
        snprintf(id, sizeof id, "m%03u", (unsigned)match);
        for (uint32_t player = 0; player < PLAYERS; player++) {
            const size_t platform = (match + player) % RETICK_COUNT(platforms);
            const bool goes_wrong = platform == GUILTY && match % 3 == 0;
            script plan = {.seed = match, .desc.every = (match / 4 + player) % 2 == 0 ? 4 : 1};
            if (goes_wrong) {
                plan.think = planted++ % 5 == 0 ? wound : drift;
            }
            with_guilty += platform == GUILTY;
            add_log(plan, id, names[player], platforms[platform]);
        }
    }
    run_triage();
    cr_assert_eq(planted, 30);
    cr_expect(triage.rate.hits == planted && triage.rate.total == MATCHES);
    cr_expect_str_eq(triage.platforms.suspect, platforms[GUILTY]);
    cr_expect_null(triage.builds.suspect);
    cr_expect_eq(triage.platforms.items[0].odd.hits, planted);
    cr_expect_eq(triage.platforms.items[0].matches.total, with_guilty);
    cr_expect_eq(triage.platforms.items[1].odd.hits, 0);
    cr_assert_eq(triage.field_count, 2);
    cr_expect_str_eq(triage.fields[0].field, "units.heat");
    cr_expect_eq(triage.fields[0].matches, 24);
    cr_expect_str_eq(triage.fields[1].field, "units.health");
}

Test(triage, a_peer_that_left_early_does_not_vote_and_a_tie_blames_nobody)
{
    add_log((script){0}, "tie", "a", "p");
    add_log((script){.think = drift}, "tie", "b", "p");
    add_log((script){.frames = BAD_FRAME}, "tie", "c", "p");
    run_triage();
    cr_expect_eq(triage.rate.hits, 1);
    cr_expect_eq(triage.platforms.items[0].odd.hits, 0);
}

Test(triage, two_peers_that_differ_each_in_its_own_way_are_both_odd)
{
    add_log((script){.think = drift}, "m", "a", "p");
    add_log((script){0}, "m", "b", "p");
    add_log((script){.think = wound}, "m", "c", "p");
    add_log((script){0}, "m", "d", "p");
    run_triage();
    for (size_t i = 0; i < 4; i++) {
        cr_expect_eq(triage.peers[i].is_odd, i % 2 == 0, "peer %s", triage.peers[i].name);
    }
}

Test(triage, bad_duplicate_and_unpaired_logs_count_in_no_rate)
{
    add_log((script){0}, "pair", "a", "p");
    add_log((script){0}, "pair", "b", "p");
    add_log((script){.first_frame = 100, .frames = 2}, "pair", "c", "p");
    add_log((script){0}, "alone", "a", "p");
    add_log((script){0}, "alone", "a", "p");
    add_log((script){0}, "", "a", "p");
    new_file();
    run_triage();
    cr_expect_eq(triage.rate.total, 1);
    cr_expect_eq(triage.match_count, 2);
    cr_assert_eq(triage.skipped_count, 4);
    cr_expect_not_null(strstr(triage.skipped[3].reason, "no checksum in common"));
    cr_expect_not_null(strstr(triage.skipped[0].reason, "no match id"));
    cr_expect_not_null(strstr(triage.skipped[2].reason, "duplicate"));
}

/* For 10 of 100, the ends are the roots of (p - 0.1)^2 = 1.96^2 p (1 - p) / 100. */
Test(triage, the_interval_is_wilsons)
{
    const rtk_rate rate = rtk_rate_of(10, 100);
    cr_expect_float_eq(rate.low, 0.05523, 1e-5);
    cr_expect_float_eq(rate.high, 0.17437, 1e-5);
    cr_expect_float_eq(rtk_rate_of(0, 10).high, 0.27753, 1e-5);
}
