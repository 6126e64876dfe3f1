/* A disk that takes nothing until the test lets it. A game that waited for it would never get as
 * far as letting it, so none of this depends on time. */
#include "record/recorder/spool.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORDS = 1 << 18, MEBIBYTE = 1 << 20, FULL_AFTER = RTK_SPOOL_BYTES / MEBIBYTE };

/* Each frame's state is a mebibyte that does not compress. */
static struct {
    uint32_t words[WORDS];
    uint32_t random;
    retick_recorder *recorder;
    retick_table state;
    retick_table orders;
    int64_t frame;
    int desyncs;
    atomic_bool stalled;
    atomic_size_t written;
    rtk_buffer log;
} game;

TestSuite(stall, .timeout = 120);

static int write_unless_stalled(const void *bytes, size_t size, void *user)
{
    (void)user;
    while (game.stalled) {
        usleep(1000);
    }
    rtk_put_bytes(&game.log, bytes, size);
    game.written += size;
    return 0;
}

static int save(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_save_bytes(recorder, &game.frame, sizeof game.frame);
    return 0;
}

static void on_desync(const retick_desync *desync, void *user)
{
    (void)desync;
    (void)user;
    game.desyncs++;
}

static void stay_quiet(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

static void open_game(retick_desc desc, bool stalls)
{
    typedef struct order {
        uint8_t bytes[MEBIBYTE];
    } order;
    const retick_field word[] = {RETICK_FIELD_COLUMN("word", uint32_t, RETICK_U32, 0)};
    const retick_field blob[] = {RETICK_FIELD(order, bytes, RETICK_BLOB, 0)};
    desc.size = sizeof desc;
    desc.save = save;
    desc.desync = on_desync;
    desc.log = stay_quiet;
    desc.io.write = write_unless_stalled;
    game.recorder = retick_open(&desc);
    game.state = retick_define(game.recorder, "words", RETICK_STATE, word, 1);
    game.orders = retick_define(game.recorder, "orders", RETICK_INPUT, blob, 1);
    game.stalled = stalls;
    for (uint32_t i = 0; i < WORDS; i++) {
        game.words[i] = next_random(&game.random);
    }
}

static void play_frames(int count, uint32_t rows, size_t orders)
{
    for (int played = 0; played < count; played++) {
        retick_begin(game.recorder, game.frame++);
        retick_input(game.recorder, game.orders, game.words, orders, 1, MEBIBYTE);
        for (uint32_t i = 0; i < rows; i++) {
            game.words[i] = (game.words[i] ^ game.words[i] >> 15) * 0x2c1b3c6dU + 1;
        }
        retick_rows(game.recorder, game.state, game.words, rows, sizeof *game.words);
        retick_end(game.recorder);
    }
}

typedef struct contents {
    int64_t frames;
    uint64_t dumps;
    int64_t first_without_dump;
    int64_t last_without_dump;
    uint32_t gaps;
    int64_t gap_first;
    int64_t gap_last;
    uint64_t gap_dumps;
    uint64_t gap_snapshots;
    rtk_ending ending;
} contents;

static void read_gaps(rtk_log *log, contents *found)
{
    rtk_error error;
    rtk_note note;
    for (uint32_t i = 0; i < rtk_log_note_count(log); i++) {
        cr_assert(rtk_log_note(log, i, &note, &error));
        if (strcmp(note.kind, RTK_NOTE_GAP) == 0) {
            rtk_cursor cursor = rtk_cursor_over(note.bytes);
            found->gaps++;
            found->gap_first = note.frame;
            found->gap_last = note.frame + (int64_t)rtk_get_varint(&cursor);
            found->gap_dumps = rtk_get_varint(&cursor);
            found->gap_snapshots = rtk_get_varint(&cursor);
        }
    }
}

/* Every frame must be there with its checksum, and the last dump must hold the game's last state.
 */
static contents read_contents(void)
{
    rtk_log *log = open_log(&game.log);
    contents found = {.first_without_dump = -1, .ending = rtk_log_describe(log)->ending};
    rtk_error error;
    rtk_frame frame;
    for (; rtk_log_next(log, &frame, &error) == RTK_FOUND; found.frames++) {
        cr_assert(frame.number == found.frames && frame.digest != NULL);
        const rtk_state *state = NULL;
        if (rtk_log_has_dump(log, &frame, &error) != RTK_FOUND) {
            found.first_without_dump =
                found.first_without_dump < 0 ? frame.number : found.first_without_dump;
            found.last_without_dump = frame.number;
            continue;
        }
        found.dumps++;
        if (frame.number == game.frame - 1) {
            cr_assert_eq(rtk_log_dump(log, &frame, &state, &error), RTK_FOUND, "%s", error.message);
            cr_assert_eq(*rtk_rows_word(&state->tables.rows[0], 9, 0), game.words[9]);
        }
    }
    read_gaps(log, &found);
    rtk_log_close(log);
    rtk_buffer_free(&game.log);
    return found;
}

Test(stall, past_the_queue_dumps_and_snapshots_go_and_the_gap_is_noted)
{
    open_game((retick_desc){.level = RETICK_LEVEL_DUMPS, .snapshot_every = 1}, true);
    play_frames(FULL_AFTER + 12, WORDS, 0);
    game.stalled = false;
    while (game.written < RTK_SPOOL_BYTES) {
        usleep(1000);
    }
    play_frames(3, WORDS, 0);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    const contents log = read_contents();
    cr_assert(log.frames == game.frame && log.ending == RTK_ENDING_CLOSED);
    cr_assert(log.first_without_dump >= FULL_AFTER - 2 && log.first_without_dump <= FULL_AFTER + 4);
    cr_assert_lt(log.last_without_dump, game.frame - 3);
    cr_assert_eq(log.gaps, 1);
    cr_assert_eq(log.gap_first, log.first_without_dump);
    cr_assert_geq(log.gap_last, log.last_without_dump);
    cr_assert_eq(log.gap_dumps, (uint64_t)game.frame - log.dumps);
    cr_assert_gt(log.gap_snapshots, 0);
}

Test(stall, a_game_that_outruns_the_compressor_loses_nothing)
{
    open_game((retick_desc){.level = RETICK_LEVEL_DUMPS}, false);
    play_frames(FULL_AFTER + 12, WORDS, 0);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    const contents log = read_contents();
    cr_assert(log.dumps == (uint64_t)game.frame && log.gaps == 0);
}

Test(stall, the_history_of_a_desync_is_whole)
{
    open_game((retick_desc){.history_frames = 20}, true);
    play_frames(60, 1000, 0);
    retick_peer_checksum(game.recorder, 1, 50, 12345);
    cr_assert_eq(game.desyncs, 1);
    game.stalled = false;
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    const contents log = read_contents();
    cr_assert(log.frames == 60 && log.last_without_dump < 40 && log.gaps == 0);
}

Test(stall, closing_gives_up_on_a_write_that_never_returns)
{
    open_game((retick_desc){0}, true);
    play_frames(10, 1, 0);
    cr_assert_eq(retick_close(game.recorder), RETICK_ERROR_IO);
}

Test(stall, inputs_past_the_queue_end_the_log_and_not_the_detection)
{
    open_game((retick_desc){0}, true);
    play_frames(2 * FULL_AFTER + 12, 1, 1);
    const char *message = NULL;
    cr_assert_eq(retick_status(game.recorder, &message), RETICK_ERROR_IO);
    cr_assert_not_null(strstr(message, "64 MiB behind"), "%s", message);
    retick_peer_checksum(game.recorder, 1, game.frame - 1, 12345);
    cr_assert_eq(game.desyncs, 1);
    game.stalled = false;
    cr_assert_eq(retick_close(game.recorder), RETICK_ERROR_IO);
    const contents log = read_contents();
    cr_assert(log.frames >= 2 * FULL_AFTER && log.frames < game.frame);
    cr_assert_eq(log.ending, RTK_ENDING_FAILED);
}
