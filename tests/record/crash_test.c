/* What a log holds after its game is killed, hangs, crashes or forks. */
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 3000 };

static char path[] = "/tmp/retick-crash-XXXXXX";
static skirmish game;

static void make_file(void)
{
    close(mkstemp(path));
}

static void remove_file(void)
{
    unlink(path);
}

TestSuite(crash, .init = make_file, .fini = remove_file, .timeout = 300);

static rtk_buffer read_file(void)
{
    rtk_buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    for (size_t got = 1; file != NULL && got > 0; bytes.size += got) {
        got = fread(rtk_buffer_room(&bytes, 1 << 16), 1, 1 << 16, file);
    }
    cr_assert(file != NULL && fclose(file) == 0);
    return bytes;
}

/* Returns how many whole frames the file has, once they have replayed to the same checksums. */
static uint32_t replay_file(void)
{
    static uint64_t logged[MOST_FRAMES];
    static uint64_t replayed[MOST_FRAMES];
    rtk_buffer bytes = read_file();
    const uint32_t count = read_checksums(&bytes, logged, MOST_FRAMES);
    skirmish replay;
    skirmish_open(&replay, (retick_desc){0}, 9, &bytes);
    skirmish_run(&replay, INT64_MAX);
    cr_assert_eq(retick_close(replay.recorder), RETICK_OK);
    cr_assert_geq(read_checksums(&replay.log, replayed, MOST_FRAMES), count);
    cr_assert_eq(memcmp(logged, replayed, count * sizeof *logged), 0);
    rtk_buffer_free(&replay.log);
    rtk_buffer_free(&bytes);
    return count;
}

/* Starts a game that shows its progress in `ended` and hangs after `frames`. */
static pid_t start_game(retick_desc desc, int64_t frames, volatile int64_t *ended)
{
    *ended = -1;
    const pid_t child = fork();
    if (child == 0) {
        desc.path = path;
        skirmish_open(&game, desc, 1, NULL);
        for (*ended = 0; *ended < frames; *ended = game.state.frame) {
            skirmish_run(&game, game.state.frame + 1);
        }
        for (;;) {
            pause();
        }
    }
    return child;
}

static volatile int64_t *shared_counter(void)
{
    return mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

Test(crash, a_game_killed_at_100_random_moments_leaves_logs_that_replay)
{
    volatile int64_t *ended = shared_counter();
    uint32_t seed = 7;
    uint32_t frames_kept = 0;
    for (uint32_t round = 0; round < 100; round++) {
        const bool threads = round % 4 == 0;
        const retick_desc desc = {.level =
                                      round % 3 == 0 ? RETICK_LEVEL_DUMPS : RETICK_LEVEL_CHECKSUMS,
                                  .flags = threads ? 0 : RETICK_NO_THREADS};
        const int64_t moment = next_random(&seed) % (threads ? MOST_FRAMES : 200);
        const pid_t child = start_game(desc, MOST_FRAMES, ended);
        while (*ended < moment) {
            usleep(100);
        }
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        const uint32_t count = replay_file();
        cr_assert(threads || count >= *ended, "%u of %ld frames", count, (long)*ended);
        frames_kept += threads ? count : 0;
    }
    cr_assert_gt(frames_kept, 0);
}

Test(crash, the_worker_writes_the_last_frames_of_a_game_that_hangs)
{
    volatile int64_t *ended = shared_counter();
    const pid_t child = start_game((retick_desc){0}, 25, ended);
    uint32_t count = 0;
    for (uint32_t look = 0; count < 25 && look < 1200; look++) {
        usleep(50000);
        count = *ended == 25 ? replay_file() : 0;
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    cr_assert_eq(count, 25);
}

static void save_and_exit(int signal_number)
{
    retick_crash(game.recorder); /* NOLINT(bugprone-signal-handler): its contract allows this */
    _exit(signal_number);
}

Test(crash, a_crash_handler_saves_every_frame_and_the_inputs_of_the_last)
{
    for (uint32_t flags = 0; flags <= RETICK_NO_THREADS; flags += RETICK_NO_THREADS) {
        skirmish_order fatal = {41, -42};
        int status = 0;
        if (fork() == 0) {
            signal(SIGSEGV, save_and_exit);
            skirmish_open(&game, (retick_desc){.path = path, .flags = flags}, 1, NULL);
            skirmish_run(&game, 50);
            retick_begin(game.recorder, 50);
            retick_input(game.recorder, game.orders, &fatal, 1, 1, sizeof fatal);
            raise(SIGSEGV);
        }
        wait(&status);
        cr_assert_eq(WEXITSTATUS(status), SIGSEGV);
        cr_assert_eq(replay_file(), 50);
        skirmish_open(&game, (retick_desc){.replay_path = path}, 2, NULL);
        skirmish_run(&game, 50);
        fatal = (skirmish_order){0, 0};
        cr_assert(retick_begin(game.recorder, 50));
        cr_assert_eq(retick_input(game.recorder, game.orders, &fatal, 0, 1, sizeof fatal), 1);
        cr_assert(fatal.unit == 41 && fatal.push == -42);
        cr_assert_eq(retick_close(game.recorder), RETICK_OK);
        rtk_buffer_free(&game.log);
    }
}

Test(crash, neither_a_forked_child_nor_a_second_recorder_touches_the_log)
{
    skirmish_open(&game, (retick_desc){.path = path, .flags = RETICK_NO_THREADS}, 1, NULL);
    skirmish_run(&game, 10);
    if (fork() == 0) {
        game.player = 5;
        skirmish_run(&game, 40);
        _exit(retick_close(game.recorder));
    }
    wait(NULL);
    skirmish second;
    skirmish_open(&second, (retick_desc){.path = path}, 2, NULL);
    cr_assert_eq(retick_close(second.recorder), RETICK_ERROR_IO);
    skirmish_run(&game, 20);
    cr_assert_eq(retick_close(game.recorder), RETICK_OK);
    skirmish_open(&second, (retick_desc){.path = path, .replay_path = path}, 2, NULL);
    cr_assert_eq(retick_close(second.recorder), RETICK_ERROR_MISUSE);
    cr_assert_eq(replay_file(), 20);
}

Test(crash, a_file_size_limit_stops_the_recording_and_not_the_game)
{
    int status = 0;
    if (fork() == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, 5000});
        skirmish_open(&game, (retick_desc){.path = path, .flags = RETICK_NO_THREADS}, 1, NULL);
        skirmish_run(&game, 500);
        _exit(retick_close(game.recorder));
    }
    wait(&status);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == RETICK_ERROR_IO);
    cr_assert_gt(replay_file(), 20);
}
