/* Rollback, confirmation, live detection and the history. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>

enum { FRAMES = 700, DEEPEST = 12 };

/* Runs ahead on wrong orders, rolls back, and runs part of the way on the right ones. */
static void run_with_rollbacks(skirmish *game, int64_t end, bool confirm)
{
    uint32_t seed = 3;
    while (game->state.frame < end) {
        const skirmish_state saved = game->state;
        game->player = 77;
        skirmish_run(game, saved.frame + 1 + next_random(&seed) % DEEPEST);
        game->player = 1;
        game->state = saved;
        const int64_t next = saved.frame + 1 + next_random(&seed) % 4;
        skirmish_run(game, next < end ? next : end);
        if (confirm) {
            retick_confirm(game->recorder, game->state.frame - 1);
        }
    }
}

static uint32_t frames_equal_to_straight(const rtk_buffer *bytes)
{
    static uint64_t expected[FRAMES];
    static uint64_t actual[FRAMES];
    if (expected[0] == 0) {
        rtk_buffer straight = skirmish_record((retick_desc){0}, 1, FRAMES);
        read_checksums(&straight, expected, FRAMES);
        rtk_buffer_free(&straight);
    }
    const uint32_t count = read_checksums(bytes, actual, FRAMES);
    cr_assert_eq(memcmp(actual, expected, count * sizeof *actual), 0);
    return count;
}

/* How many frames from `first` on have a dump, each of which must match its checksum. */
static uint32_t count_dumps(const rtk_buffer *bytes, int64_t first)
{
    rtk_log *log = open_log(bytes);
    rtk_digest digest = {0};
    rtk_error error;
    rtk_frame frame;
    uint32_t count = 0;
    for (rtk_log_seek(log, first); rtk_log_next(log, &frame, &error) == RTK_FOUND;) {
        const rtk_state *state = NULL;
        const rtk_found found = rtk_log_dump(log, &frame, &state, &error);
        cr_assert(found == RTK_NONE ||
                  (found == RTK_FOUND &&
                   rtk_digest_compute(&digest, rtk_log_schema(log), state, &error) &&
                   digest.checksum == frame.digest->checksum));
        count += found == RTK_FOUND;
    }
    rtk_digest_free(&digest);
    rtk_log_close(log);
    return count;
}

Test(netcode, a_rollback_run_equals_a_straight_one_and_replays_as_one)
{
    for (uint32_t flags = 0; flags <= RETICK_NO_THREADS; flags += RETICK_NO_THREADS) {
        skirmish game;
        skirmish_open(
            &game, (retick_desc){.level = RETICK_LEVEL_DUMPS, .flags = flags, .snapshot_every = 50},
            1, NULL);
        run_with_rollbacks(&game, FRAMES, false);
        cr_assert_eq(retick_close(game.recorder), RETICK_OK);
        cr_assert_eq(frames_equal_to_straight(&game.log), FRAMES);
        cr_assert_eq(count_dumps(&game.log, 333), FRAMES - 333);

        /* The replay rolls back too, and each simulation gets the final inputs. */
        skirmish replay;
        skirmish_open(&replay, (retick_desc){0}, 5, &game.log);
        run_with_rollbacks(&replay, FRAMES - DEEPEST, false);
        cr_assert_eq(retick_close(replay.recorder), RETICK_OK);
        cr_assert_eq(frames_equal_to_straight(&replay.log), FRAMES - DEEPEST);
        rtk_buffer_free(&replay.log);
        rtk_buffer_free(&game.log);
    }
}

/* Traces the set-up, and after most frames. Frame numbers rise by `step`. */
static rtk_buffer trace_between_frames(int64_t step, bool rolls_back)
{
    const retick_desc desc = {.level = RETICK_LEVEL_DUMPS, .max_rollback = 2 * DEEPEST};
    skirmish game;
    skirmish_open(&game, desc, 1, NULL);
    RETICK_TRACE(game.recorder, "set-up", 7);
    for (int64_t frame = 0; frame < FRAMES; frame += step) {
        for (int64_t ahead = 0; rolls_back && ahead <= frame % 5; ahead++) {
            /* After the first frame, it goes back to a number that it had not used. */
            const int64_t guess = frame + ahead + (step > 1 && frame > 0);
            retick_begin(game.recorder, guess);
            retick_end(game.recorder);
            RETICK_TRACE(game.recorder, "predicted", guess);
        }
        retick_begin(game.recorder, frame);
        retick_end(game.recorder);
        if (frame % 3 != 0) {
            RETICK_TRACE(game.recorder, "between", frame);
        }
    }
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    return game.log;
}

Test(netcode, a_rollback_keeps_the_traces_that_came_before_its_frame_and_no_later_ones)
{
    for (int64_t step = 1; step <= 2; step++) {
        uint64_t checksums[2][FRAMES] = {{0}};
        for (int32_t rolls_back = 0; rolls_back < 2; rolls_back++) {
            rtk_buffer log = trace_between_frames(step, rolls_back);
            cr_assert_eq(read_checksums(&log, checksums[rolls_back], FRAMES), FRAMES / step);
            cr_assert_eq(count_dumps(&log, 0), FRAMES / step);
            rtk_buffer_free(&log);
        }
        cr_assert_arr_eq(checksums[0], checksums[1], sizeof checksums[0]);
    }
}

Test(netcode, no_cut_of_a_rollback_log_shows_a_prediction_as_final)
{
    for (uint32_t confirm = 0; confirm < 2; confirm++) {
        skirmish game;
        skirmish_open(&game,
                      (retick_desc){.flags = RETICK_NO_THREADS | (confirm ? RETICK_ROLLBACK : 0),
                                    .max_rollback = 16},
                      1, NULL);
        run_with_rollbacks(&game, 120, confirm);
        retick_close(game.recorder);
        uint32_t most = 0;
        for (size_t size = game.log.size; size > 4000; size -= 211) {
            game.log.size = size;
            const uint32_t count = frames_equal_to_straight(&game.log);
            most = count > most ? count : most;
        }
        cr_assert_eq(most, 120);
        rtk_buffer_free(&game.log);
    }
}

Test(netcode, frames_past_the_last_confirmed_are_never_compared)
{
    skirmish game;
    skirmish_open(&game, (retick_desc){.flags = RETICK_ROLLBACK}, 1, NULL);
    skirmish_run(&game, 30);
    uint64_t checksum = 0;
    cr_assert_eq(retick_checksum(game.recorder, 19, &checksum), 0);
    retick_confirm(game.recorder, 19);
    cr_assert_eq(retick_checksum(game.recorder, 19, &checksum), 1);
    cr_assert_eq(retick_checksum(game.recorder, 20, &checksum), 0);
    retick_close(game.recorder);
    cr_assert_eq(frames_equal_to_straight(&game.log), 20);
    rtk_buffer_free(&game.log);
}

Test(netcode, a_second_match_cannot_erase_the_first)
{
    skirmish game;
    skirmish_open(&game, (retick_desc){0}, 1, NULL);
    skirmish_run(&game, 600);
    cr_assert_eq(retick_begin(game.recorder, 0), 1);
    cr_assert_eq(retick_close(game.recorder), RETICK_ERROR_MISUSE);
    cr_assert_eq(frames_equal_to_straight(&game.log), 600);
    rtk_buffer_free(&game.log);
}

Test(netcode, peers_that_notice_late_are_called_once_and_both_hold_the_first_bad_frame)
{
    enum { BUG = 400, LAG = 90 };
    skirmish peers[2];
    for (uint32_t i = 0; i < 2; i++) {
        skirmish_open(&peers[i], (retick_desc){.flags = RETICK_LIVE, .history_frames = 100}, 1,
                      NULL);
    }
    peers[1].bug_from = BUG;
    for (int64_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0; i < 2; i++) {
            skirmish_run(&peers[i], frame + 1);
            /* Pairs of checksums come swapped; the second peer's come before it has run them. */
            const int64_t sent = i == 0 ? frame : (frame - LAG) ^ 1;
            uint64_t checksum = 0;
            if (retick_checksum(peers[i].recorder, sent, &checksum)) {
                retick_peer_checksum(peers[1 - i].recorder, i, sent, checksum);
            }
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        cr_assert_eq(retick_close(peers[i].recorder), RETICK_OK);
        cr_assert(peers[i].desyncs == 1 && peers[i].desync.peer == 1 - i);
        cr_assert_eq(peers[i].desync.frame, BUG + 1 - i);
        cr_assert_eq(count_dumps(&peers[i].log, BUG), i == 0 ? LAG + 1 : 1);
        const uint32_t kept = count_dumps(&peers[i].log, 0);
        cr_assert(kept >= 100 && kept <= 160, "%u", kept);
        rtk_buffer_free(&peers[i].log);
    }
}

Test(netcode, the_history_stays_within_its_bytes_and_can_be_written_twice)
{
    enum { BYTES = 12000 };
    rtk_buffer without = skirmish_record((retick_desc){0}, 1, FRAMES);
    skirmish game;
    skirmish_open(&game, (retick_desc){.history_frames = 10000, .history_bytes = BYTES}, 1, NULL);
    skirmish_run(&game, FRAMES - 2);
    retick_write_history(game.recorder);
    skirmish_run(&game, FRAMES);
    retick_write_history(game.recorder);
    retick_close(game.recorder);
    cr_assert_lt(game.log.size, without.size + BYTES + 2000);
    cr_assert_eq(count_dumps(&game.log, FRAMES - 10), 10);
    rtk_buffer_free(&game.log);
    rtk_buffer_free(&without);
}
