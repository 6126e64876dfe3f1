/* Closing the recorder from each of the game's callbacks, and detecting a desync without a log. The
 * recorder's memory comes from malloc here, so that ASan sees any use after the close. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FRAMES = 20, EVENT_FRAME = 5, LOG_CAPACITY = 1 << 16 };

typedef enum closer {
    NOBODY,
    IN_DESYNC,
    IN_LOG,
    IN_CAPTURE,
    IN_READ,
    IN_SAVE,
    IN_LOAD,
    IN_WRITE
} closer;

static struct {
    retick_recorder *recorder;
    closer closer;
    retick_table table;
    _Atomic int32_t frame;
    atomic_long blocks;
    atomic_int close_result;
    int save_result;
    int desyncs;
    int failures;
    int checksums;
    uint8_t bytes[LOG_CAPACITY];
    size_t size;
    size_t capacity;
} game;

static void maybe_close(closer here)
{
    if (game.closer == here && game.frame >= EVENT_FRAME && game.recorder != NULL) {
        retick_recorder *recorder = game.recorder;
        game.recorder = NULL;
        game.close_result = retick_close(recorder);
    }
}

static void *allocate(size_t size, void *user)
{
    (void)user;
    game.blocks++;
    return malloc(size);
}

static void release(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    game.blocks--;
    free(block);
}

static void on_desync(const retick_desync *desync, void *user)
{
    (void)desync;
    (void)user;
    game.desyncs++;
    maybe_close(IN_DESYNC);
}

static void on_log(int result, const char *message, void *user)
{
    (void)result;
    (void)user;
    game.failures++;
    maybe_close(IN_LOG);
    cr_assert_str_not_empty(message);
}

static void on_capture(retick_recorder *recorder, void *user)
{
    (void)user;
    const int32_t rows[2] = {game.frame, 1};
    maybe_close(IN_CAPTURE);
    retick_rows(recorder, game.table, rows, 2, sizeof *rows);
}

static void on_read(const void *row, retick_value *value, void *user)
{
    (void)user;
    maybe_close(IN_READ);
    value->integer = *(const int32_t *)row;
}

static int on_save(retick_recorder *recorder, void *user)
{
    (void)user;
    maybe_close(IN_SAVE);
    retick_save_bytes(recorder, "saved", 5);
    return game.frame >= EVENT_FRAME ? game.save_result : 0;
}

static int on_load(int64_t frame, const void *bytes, size_t size, void *user)
{
    (void)frame;
    (void)bytes;
    (void)size;
    (void)user;
    maybe_close(IN_LOAD);
    return 0;
}

static int on_write(const void *bytes, size_t size, void *user)
{
    (void)user;
    if (size > game.capacity - game.size) {
        return 1;
    }
    memcpy(game.bytes + game.size, bytes, size);
    game.size += size;
    maybe_close(IN_WRITE);
    return 0;
}

static retick_desc full_desc(uint32_t flags)
{
    return (retick_desc){.size = sizeof(retick_desc),
                         .program = "callbacks",
                         .level = RETICK_LEVEL_DUMPS,
                         .flags = flags,
                         .snapshot_every = 1,
                         .capture = on_capture,
                         .save = on_save,
                         .load = on_load,
                         .desync = on_desync,
                         .log = on_log,
                         .allocator = {allocate, release, NULL},
                         .io = {.write = on_write}};
}

static void start(closer who)
{
    memset(&game, 0, sizeof game);
    game.closer = who;
    game.capacity = LOG_CAPACITY;
}

/* A peer's wrong checksum for `wrong_frame` arrives early. */
static void play(const retick_desc *desc, int64_t wrong_frame)
{
    const retick_field fields[] = {RETICK_FIELD_READ("x", RETICK_I32, 0, on_read)};
    game.recorder = retick_open(desc);
    game.table = retick_define(game.recorder, "rows", RETICK_STATE, fields, 1);
    retick_peer_checksum(game.recorder, 1, wrong_frame, 12345);
    for (; game.frame < FRAMES; game.frame++) {
        cr_assert(retick_begin(game.recorder, game.frame));
        if (game.closer == IN_LOG && game.frame == EVENT_FRAME) {
            cr_assert(retick_begin(game.recorder, game.frame));
        }
        retick_end(game.recorder);
        uint64_t checksum = 0;
        game.checksums += retick_checksum(game.recorder, game.frame, &checksum);
    }
}

static void expect_log(uint32_t frames, rtk_ending ending)
{
    const rtk_buffer bytes = {.data = game.bytes, .size = game.size};
    uint64_t checksums[FRAMES];
    cr_assert_eq(read_checksums(&bytes, checksums, FRAMES), frames);
    rtk_log *log = open_log(&bytes);
    cr_assert_eq(rtk_log_describe(log)->ending, ending);
    rtk_log_close(log);
}

static void close_in(closer who, int result, uint32_t frames, rtk_ending ending)
{
    for (uint32_t flags = 0; flags <= RETICK_NO_THREADS; flags += RETICK_NO_THREADS) {
        start(who);
        if (who == IN_LOAD) {
            setenv("RETICK_EXPERIMENT", "save-load", 1);
        }
        const retick_desc desc = full_desc(flags);
        play(&desc, EVENT_FRAME);
        cr_assert_null(game.recorder);
        cr_assert_eq(game.close_result, result);
        cr_assert_eq(game.blocks, 0);
        expect_log(frames, ending);
    }
}

Test(callbacks, closing_in_desync_finishes_the_log_with_that_frame)
{
    close_in(IN_DESYNC, RETICK_OK, EVENT_FRAME + 1, RTK_ENDING_CLOSED);
}

Test(callbacks, closing_in_the_log_hook_returns_the_failure)
{
    close_in(IN_LOG, RETICK_ERROR_MISUSE, EVENT_FRAME, RTK_ENDING_FAILED);
}

Test(callbacks, closing_in_capture_read_save_or_load_keeps_the_frames_before)
{
    for (closer who = IN_CAPTURE; who <= IN_LOAD; who++) {
        close_in(who, RETICK_OK, EVENT_FRAME, RTK_ENDING_CLOSED);
    }
}

Test(callbacks, closing_in_the_middle_of_a_write_is_reported)
{
    start(IN_WRITE);
    const retick_desc desc = full_desc(RETICK_NO_THREADS);
    play(&desc, FRAMES);
    cr_assert_eq(game.close_result, RETICK_ERROR_IO);
    cr_assert_eq(game.blocks, 0);
    expect_log(EVENT_FRAME, RTK_ENDING_UNKNOWN);
}

static void expect_live_detection(retick_desc desc, int result)
{
    play(&desc, FRAMES - 1);
    cr_assert_eq(game.checksums, FRAMES);
    cr_assert_eq(game.desyncs, desc.desync != NULL);
    cr_assert_eq(retick_close(game.recorder), result);
    cr_assert_eq(game.failures, 1);
    cr_assert_eq(game.blocks, 0);
}

Test(callbacks, a_desync_is_detected_whatever_becomes_of_the_log)
{
    for (uint32_t flags = 0; flags <= RETICK_NO_THREADS; flags += RETICK_NO_THREADS) {
        retick_desc desc = full_desc(flags);
        start(NOBODY);
        game.capacity = 700;
        expect_live_detection(desc, RETICK_ERROR_IO);

        start(NOBODY);
        game.save_result = 3;
        expect_live_detection(desc, RETICK_ERROR_MISUSE);
        expect_log(EVENT_FRAME, RTK_ENDING_FAILED);

        desc.io.write = NULL;
        desc.path = "/no-such-folder/match.rtk";
        start(NOBODY);
        expect_live_detection(desc, RETICK_ERROR_IO);

        desc.path = "/dev/full";
        desc.desync = NULL; /* the game only sends its checksums */
        start(NOBODY);
        expect_live_detection(desc, RETICK_ERROR_IO);
    }
}

Test(callbacks, many_peers_far_ahead_crowd_out_no_checksum)
{
    enum { PEERS = 300 };
    uint64_t right[FRAMES];
    start(NOBODY);
    const retick_desc desc = full_desc(0);
    play(&desc, FRAMES);
    for (int64_t frame = 0; frame < FRAMES; frame++) {
        cr_assert(retick_checksum(game.recorder, frame, &right[frame]));
    }
    retick_close(game.recorder);

    const retick_field fields[] = {RETICK_FIELD_READ("x", RETICK_I32, 0, on_read)};
    start(NOBODY);
    game.recorder = retick_open(&desc);
    game.table = retick_define(game.recorder, "rows", RETICK_STATE, fields, 1);
    for (uint32_t sent = 0; sent < PEERS * FRAMES; sent++) {
        const bool is_last = sent == PEERS * FRAMES - 1;
        retick_peer_checksum(game.recorder, sent % PEERS, sent / PEERS,
                             right[sent / PEERS] + is_last);
    }
    for (; game.frame < FRAMES; game.frame++) {
        cr_assert_eq(game.desyncs, 0);
        retick_begin(game.recorder, game.frame);
        retick_end(game.recorder);
    }
    cr_assert_eq(game.desyncs, 1);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
}
