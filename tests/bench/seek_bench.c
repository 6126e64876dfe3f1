/* `retick show` of one frame, on a log and on one ten times as long. */
#include "tests/bench/measure.h"
#include "tests/bench/record/workloads.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHORT_FRAMES = 20000, ROWS = 200, LOOKS = 61 };

/* In a child, so that this process stays small: a child's peak memory starts at its parent's. */
static void write_log(const char *path, int64_t frames)
{
    if (fork() == 0) {
        workload work;
        workload_init(&work, WORKLOAD_SPARSE, ROWS);
        workload_record(&work, (retick_desc){.path = path, .level = RETICK_LEVEL_DUMPS});
        for (int64_t frame = 0; frame < frames; frame++) {
            workload_step(&work);
            retick_begin(work.recorder, frame);
            retick_end(work.recorder);
        }
        workload_free(&work);
        _exit(0);
    }
    wait(NULL);
}

static void show_frame(const char *retick, const char *path, int64_t frame, double *time,
                       double *memory)
{
    char number[32];
    snprintf(number, sizeof number, "%lld", (long long)frame);
    const double start = bench_wall_seconds();
    if (fork() == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(retick, retick, "show", path, "--frame", number, (char *)NULL);
        _exit(1);
    }
    int status = 0;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0) {
        bench_fail("retick show failed");
    }
    *time = (bench_wall_seconds() - start) * 1000;
    *memory = (double)usage.ru_maxrss / 1024;
}

int main(int argc, char **argv)
{
    char retick[4096];
    char paths[2][4096];
    const char *build = argc > 1 ? argv[1] : "build";
    const int64_t lengths[2] = {SHORT_FRAMES, 10 * SHORT_FRAMES};
    snprintf(retick, sizeof retick, "%s/retick", build);
    for (int i = 0; i < 2; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/bench/seek-%d.rtk", build, i);
        write_log(paths[i], lengths[i]);
    }
    double times[2][LOOKS];
    double memory[2][LOOKS];
    for (int64_t look = 0; look < LOOKS; look++) {
        for (int i = 0; i < 2; i++) {
            show_frame(retick, paths[i], (lengths[i] - 1) * look / (LOOKS - 1), &times[i][look],
                       &memory[i][look]);
        }
    }
    bench_heading("Showing any frame: 200,000 frames against 20,000");
    bench_ratio("median time", bench_percentile(times[1], LOOKS, 0.5),
                bench_percentile(times[0], LOOKS, 0.5), "ms", BENCH_AT_MOST, 1.5);
    bench_ratio("peak memory", bench_percentile(memory[1], LOOKS, 1),
                bench_percentile(memory[0], LOOKS, 1), "MB", BENCH_AT_MOST, 1.5);
    return unlink(paths[0]) | unlink(paths[1]);
}
