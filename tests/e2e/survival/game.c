/* A game that follows a script, for survival.sh: each argument is a step, NAME or NAME=NUMBER. Its
 * log is $LOG, or last-match.rtk. It exits with the result of its last retick_close. */
#include "tests/e2e/survival/match.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static retick_recorder *recorder;
static int32_t frame;
static int32_t checksums;
static int result;
static int saves[3];

static void require(int holds)
{
    if (!holds) {
        abort();
    }
}

static void open_match(int flags)
{
    recorder =
        match_open(getenv("LOG") != NULL ? getenv("LOG") : "last-match.rtk", (uint32_t)flags);
    frame = 0;
}

static void seed(int value)
{
    match_seed(recorder, value);
}

static void play(int count)
{
    checksums += match_play(recorder, frame, frame + count);
    frame += count;
}

static void play_aloud(int count)
{
    for (int i = 0; i < count; i++) {
        printf("tick %d\n", i);
        fprintf(stderr, "tock %d\n", i);
        fflush(stdout);
        play(1);
    }
}

/* Each frame has a mebibyte of state that does not compress. One word is off in frame $BUG. */
static void play_heavy(int count)
{
    static uint32_t words[1 << 18];
    const retick_field word[] = {RETICK_FIELD_COLUMN("word", uint32_t, RETICK_U32, 0)};
    const retick_table table = retick_define(recorder, "words", RETICK_STATE, word, 1);
    const long bug = getenv("BUG") != NULL ? strtol(getenv("BUG"), NULL, 10) : -1;
    uint64_t random = 1;
    for (; frame < count && retick_begin(recorder, frame); frame++) {
        for (size_t i = 0; i < RETICK_COUNT(words); i++) {
            random = random * 6364136223846793005U + 1;
            words[i] = (uint32_t)(random >> 32);
        }
        words[7] += frame == bug;
        retick_rows(recorder, table, words, RETICK_COUNT(words), sizeof *words);
        retick_end(recorder);
    }
}

static void close_recorder(void)
{
    result = retick_close(recorder);
    recorder = NULL;
}

static void close_match(int unused)
{
    (void)unused;
    close_recorder();
}

static void close_at_exit(int unused)
{
    (void)unused;
    atexit(close_recorder);
}

static void report(int unused)
{
    (void)unused;
    printf("%d checksums, result %d\n", (int)checksums, result);
    fflush(stdout);
}

static void desync(int unused)
{
    (void)unused;
    retick_peer_checksum(recorder, 1, frame - 1, 12345);
}

static void die(int has_handler)
{
    if (has_handler) {
        retick_crash(recorder);
    }
    _exit(9);
}

/* The parent leaves by _exit, or with 1 by exit. */
static void daemonise(int runs_exit_handlers)
{
    if (fork() != 0) {
        (runs_exit_handlers ? exit : _exit)(0);
    }
    require(setsid() >= 0 && chdir("/") == 0);
}

static void fork_and_wait(int unused)
{
    (void)unused;
    if (fork() != 0) {
        wait(NULL);
        exit(retick_close(recorder));
    }
}

/* A child that lives until standard input ends, and then runs the exit handlers. */
static void fork_saver(int unused)
{
    (void)unused;
    if (fork() == 0) {
        getchar();
        exit(0);
    }
}

/* The save files then get the lowest numbers, and that of any descriptor that was open. */
static void close_descriptors(int unused)
{
    (void)unused;
    int highest = STDERR_FILENO + 1;
    for (int descriptor = highest; descriptor < 1024; descriptor++) {
        highest = close(descriptor) == 0 ? descriptor : highest;
    }
    saves[0] = open("save.txt", O_WRONLY | O_CREAT | O_APPEND, 0666);
    saves[1] = dup(saves[0]);
    saves[2] = dup2(saves[0], highest);
}

static void save(int unused)
{
    (void)unused;
    for (size_t i = 0; i < RETICK_COUNT(saves); i++) {
        require(write(saves[i], "save\n", 5) == 5);
    }
}

static void quit(int signal_number)
{
    (void)signal_number;
    exit(0); /* NOLINT(bugprone-signal-handler): games do this */
}

static void quit_after(int microseconds)
{
    signal(SIGALRM, quit);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, microseconds}}, NULL);
}

static void end_thread(int unused)
{
    (void)unused;
    pthread_exit(NULL);
}

static void *load_match(void *unused)
{
    open_match(0);
    return unused;
}

/* The recorder's threads have left by the time that the game calls again. */
static void open_on_loader(int unused)
{
    (void)unused;
    pthread_t loader;
    require(pthread_create(&loader, NULL, load_match, NULL) == 0 &&
            pthread_join(loader, NULL) == 0);
    usleep(300000);
}

static void await_input(int unused)
{
    (void)unused;
    puts("waiting");
    fflush(stdout);
    getchar();
}

static void run_child(int unused)
{
    (void)unused;
    require(system("survivor open play=3 close") == 0);
}

static const struct {
    const char *name;
    void (*run)(int number);
} steps[] = {{"open", open_match},
             {"seed", seed},
             {"play", play},
             {"play-heavy", play_heavy},
             {"play-aloud", play_aloud},
             {"close", close_match},
             {"close-at-exit", close_at_exit},
             {"report", report},
             {"desync", desync},
             {"die", die},
             {"daemonise", daemonise},
             {"fork-and-wait", fork_and_wait},
             {"fork-saver", fork_saver},
             {"close-descriptors", close_descriptors},
             {"save", save},
             {"quit-after", quit_after},
             {"end-thread", end_thread},
             {"open-on-loader", open_on_loader},
             {"await-input", await_input},
             {"run-child", run_child}};

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        char *number = strchr(words[i], '=');
        if (number != NULL) {
            *number++ = '\0';
        }
        size_t step = 0;
        while (strcmp(steps[step].name, words[i]) != 0) {
            require(++step < RETICK_COUNT(steps));
        }
        steps[step].run(number != NULL ? (int)strtol(number, NULL, 10) : 0);
    }
    return result;
}
