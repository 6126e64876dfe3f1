/* Each command on a large log, against the same on one a tenth of its size: CPU time and peak
 * memory, children included. The last part needs 14 GB under TMPDIR. */
#include "tests/bench/measure.h"
#include "tests/bench/scale/game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GAME_ARGUMENTS = 7, TEXT_SIZE = 4096 };

typedef struct task {
    const char *name;
    const char *script; /* with $RETICK, $GAME, $LEVEL, $LAST and $DIR */
    int status;
} task;

static const task tasks[] = {
    {"record", "\"$RETICK\" record -o \"$DIR/a\" --level $LEVEL -- $GAME good", 0},
    {NULL, "\"$RETICK\" record -o \"$DIR/b\" --level $LEVEL -- $GAME bad", 0},
    {"info", "\"$RETICK\" info \"$DIR/a\"", 0},
    {"show", "\"$RETICK\" show \"$DIR/a\" --frame $LAST", 0},
    {"diff", "\"$RETICK\" diff \"$DIR/a\" \"$DIR/b\"", 1},
    {"replay", "\"$RETICK\" replay \"$DIR/a\" -- $GAME bad", 1},
    {"bisect",
     "\"$RETICK\" bisect \"$DIR/a\" --left \"$GAME good\" --right \"$GAME bad\" --root-time 0", 1},
    {"repair", "\"$RETICK\" repair \"$DIR/a\" -o \"$DIR/c\"", 0},
    {NULL, "rm \"$DIR/a\" \"$DIR/b\" \"$DIR/c\"", 0},
};

/* Its memory grows with the frames and with a frame's steps, so only the smaller log has it. */
static const task to_root = {
    "the smaller log's bisect to the root",
    "\"$RETICK\" record -o \"$DIR/a\" --level inputs -- $GAME good && "
    "\"$RETICK\" bisect \"$DIR/a\" --left \"$GAME good\" --right \"$GAME bad\"",
    1};

typedef struct usage {
    double seconds;
    double megabytes;
} usage;

static usage run_task(const task *work)
{
    char script[TEXT_SIZE];
    snprintf(script, sizeof script, "{ %s; } >/dev/null 2>&1", work->script);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    struct rusage used;
    if (child < 0 || wait4(child, &status, 0, &used) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) != work->status) {
        bench_fail(work->script);
    }
    return (usage){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                       (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
                   (double)used.ru_maxrss / 1024};
}

/* Returns the size of the log, in megabytes. */
static double run_tasks(const char *self, scale_shape shape, usage *usages)
{
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s --game %u %u %u %d", self, shape.frames, shape.rows,
             shape.fields, shape.noisy);
    setenv("GAME", text, 1);
    snprintf(text, sizeof text, "%u", shape.frames - 1);
    setenv("LAST", text, 1);
    snprintf(text, sizeof text, "%s/a", getenv("DIR"));
    struct stat log = {0};
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        usages[i] = run_task(&tasks[i]);
        if (i == 0 && stat(text, &log) != 0) {
            bench_fail("no log was recorded");
        }
    }
    return (double)log.st_size / 1e6;
}

static void measure(const char *self, const char *title, const char *level, scale_shape small,
                    scale_shape large)
{
    usage usages[2][sizeof tasks / sizeof *tasks];
    setenv("LEVEL", level, 1);
    bench_heading(title);
    run_tasks(self, small, usages[0]);
    const usage root = run_task(&to_root);
    bench_figure(to_root.name, root.seconds, "s", BENCH_NO_TARGET, 0);
    bench_figure("  its memory", root.megabytes, "MB", BENCH_NO_TARGET, 0);
    bench_figure("the larger log", run_tasks(self, large, usages[1]), "MB", BENCH_NO_TARGET, 0);
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        char label[TEXT_SIZE];
        if (tasks[i].name != NULL) {
            snprintf(label, sizeof label, "%s: CPU time", tasks[i].name);
            bench_ratio(label, usages[1][i].seconds, usages[0][i].seconds, "s", BENCH_AT_MOST, 13);
            snprintf(label, sizeof label, "%s: memory", tasks[i].name);
            bench_ratio(label, usages[1][i].megabytes, usages[0][i].megabytes, "MB", BENCH_AT_MOST,
                        large.frames > small.frames ? 1.5 : 10);
        }
    }
}

static uint32_t number_of(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc == GAME_ARGUMENTS && strcmp(argv[1], "--game") == 0) {
        const scale_shape shape = {number_of(argv[2]), number_of(argv[3]), number_of(argv[4]),
                                   number_of(argv[5]) != 0};
        return scale_game_play(shape, strcmp(argv[6], "bad") == 0);
    }
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s/retick", argc > 1 ? argv[1] : "build");
    setenv("RETICK", text, 1);
    const char *temporary = getenv("TMPDIR");
    snprintf(text, sizeof text, "%s/retick-scale-XXXXXX", temporary != NULL ? temporary : "/tmp");
    if (mkdtemp(text) == NULL) {
        bench_fail("cannot make a temporary folder");
    }
    setenv("DIR", text, 1);
    measure(argv[0], "Ten million frames of checksums, against a million", "checksums",
            (scale_shape){1000000, 8, 4, false}, (scale_shape){10000000, 8, 4, false});
    measure(argv[0], "Dumps of a million rows, against 100,000", "dumps",
            (scale_shape){40, 100000, 9, false}, (scale_shape){40, 1000000, 9, false});
    measure(argv[0], "Dumps of 2,000 fields, against 200", "dumps",
            (scale_shape){300, 500, 200, false}, (scale_shape){300, 500, 2000, false});
    measure(argv[0], "A log of over 4 GiB, against a tenth of its frames", "dumps",
            (scale_shape){140, 100000, 9, true}, (scale_shape){1400, 100000, 9, true});
    rmdir(text);
    return 0;
}
