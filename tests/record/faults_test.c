/* Fails each allocation and each write in turn: the game runs on, and what was written reads. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FRAMES = 45 };

typedef struct failing_heap {
    atomic_long left; /* allocations before the one that fails */
    atomic_long live;
    atomic_long made;
} failing_heap;

static void *allocate(size_t size, void *user)
{
    failing_heap *heap = user;
    if (heap->left-- == 0) {
        return NULL;
    }
    heap->live++;
    heap->made++;
    return malloc(size);
}

static void release(void *block, size_t size, void *user)
{
    failing_heap *heap = user;
    (void)size;
    heap->live--;
    free(block);
}

/* Returns the recorder's result. */
static int play_through(retick_desc desc, const rtk_buffer *replay, const uint64_t *expected)
{
    skirmish game;
    skirmish_open(&game, desc, 1, replay);
    skirmish_run(&game, FRAMES / 2);
    retick_write_history(game.recorder);
    skirmish_run(&game, FRAMES);
    const int result = game.recorder != NULL ? retick_close(game.recorder) : RETICK_ERROR_MEMORY;
    cr_assert_eq(game.state.frame, FRAMES);
    rtk_error error;
    rtk_log *log = rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(&game.log)), "log",
                                       NULL, &error);
    cr_assert(log != NULL || (result != RETICK_OK && game.log.size < skirmish_start_size()), "%s",
              error.message);
    if (log != NULL) {
        uint64_t actual[FRAMES];
        const uint32_t count = read_checksums(&game.log, actual, FRAMES);
        const rtk_log_info *info = rtk_log_describe(log);
        cr_assert_eq(memcmp(actual, expected, count * sizeof *actual), 0);
        cr_assert_eq(result == RETICK_OK, count == FRAMES && info->ending == RTK_ENDING_CLOSED);
    }
    rtk_log_close(log);
    rtk_buffer_free(&game.log);
    return result;
}

static const retick_desc descs[] = {
    {.level = RETICK_LEVEL_DUMPS, .snapshot_every = 10},
    {.level = RETICK_LEVEL_DUMPS, .snapshot_every = 10, .flags = RETICK_NO_THREADS},
    {.history_frames = 10, .flags = RETICK_NO_THREADS},
    {.history_frames = 10},
};

Test(faults, each_allocation_may_fail_while_recording_or_replaying)
{
    uint64_t expected[FRAMES];
    rtk_buffer straight = skirmish_record((retick_desc){0}, 1, FRAMES);
    read_checksums(&straight, expected, FRAMES);
    long injected = 0;
    for (size_t i = 0; i < RETICK_COUNT(descs); i++) {
        for (long nth = 0;; nth++, injected++) {
            failing_heap heap = {nth, 0, 0};
            retick_desc desc = descs[i];
            desc.allocator = (retick_allocator){allocate, release, &heap};
            const int result = play_through(desc, i % 2 == 1 ? &straight : NULL, expected);
            cr_assert_eq(heap.live, 0, "a leak after failing allocation %ld", nth);
            cr_assert(result == RETICK_OK || result == RETICK_ERROR_MEMORY, "result %d at %ld",
                      result, nth);
            if (heap.left >= 0) {
                break;
            }
        }
    }
    cr_assert_gt(injected, 100);
    cr_log_info("%ld allocations failed", injected);
    rtk_buffer_free(&straight);
}

Test(faults, each_write_may_fail_half_way)
{
    uint64_t expected[FRAMES];
    rtk_buffer straight = skirmish_record((retick_desc){0}, 1, FRAMES);
    read_checksums(&straight, expected, FRAMES);
    long injected = 0;
    for (size_t i = 0; i < RETICK_COUNT(descs); i++) {
        int result = RETICK_ERROR_IO;
        for (int64_t writes = 0; result == RETICK_ERROR_IO; writes++) {
            retick_desc desc = descs[i];
            desc.io.user = &writes;
            result = play_through(desc, NULL, expected);
            injected += result == RETICK_ERROR_IO;
        }
        cr_assert_eq(result, RETICK_OK);
    }
    cr_assert_gt(injected, 100);
    cr_log_info("%ld writes failed", injected);
    rtk_buffer_free(&straight);
}

Test(faults, a_full_disk_is_reported_with_its_path)
{
    skirmish game;
    skirmish_open(&game, (retick_desc){.path = "/dev/full"}, 1, NULL);
    skirmish_run(&game, FRAMES);
    const char *message = NULL;
    cr_assert_eq(retick_status(game.recorder, &message), RETICK_ERROR_IO);
    cr_assert(strstr(message, "/dev/full") != NULL && strstr(message, "No space") != NULL, "%s",
              message);
    retick_close(game.recorder);
}

Test(faults, a_warm_recorder_allocates_nothing)
{
    failing_heap heap = {-1, 0, 0};
    skirmish game;
    const retick_desc desc = {
        .history_frames = 60, .flags = RETICK_NO_THREADS, .allocator = {allocate, release, &heap}};
    skirmish_open(&game, desc, 1, NULL);
    skirmish_run(&game, 1500);
    const long warm = heap.made;
    skirmish_run(&game, 3000);
    cr_assert_eq(heap.made, warm);
    retick_close(game.recorder);
    rtk_buffer_free(&game.log);
}
