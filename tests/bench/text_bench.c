/* retick diff against GNU diff, on two large CSV files that differ near the end.
 * RETICK_BENCH_TEXT_MB sets the size of each; 1000 is the target's. */
#include "tests/bench/measure.h"

#include "support/os/temporary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_MB = 250, MB = 1000000, ENTITIES = 500, RUNS = 3, TEXT_SIZE = 4096 };

#define DIVERGING_SHARE 0.99

typedef struct cost {
    double wall;
    double cpu;
    double megabytes;
} cost;

/* One unit's health is off by one from a frame near the end, which is returned. */
static uint64_t write_files(const char *const paths[2], uint64_t size)
{
    FILE *files[] = {fopen(paths[0], "wb"), fopen(paths[1], "wb")};
    uint64_t seed = 1;
    uint64_t diverging = 0;
    for (int side = 0; side < 2; side++) {
        if (files[side] == NULL || fputs("frame,id,x,y,heading,health,state\n", files[side]) < 0) {
            bench_fail("cannot write the files");
        }
    }
    for (uint64_t frame = 0, written = 0; written < size; frame++) {
        if (diverging == 0 && (double)written > (double)size * DIVERGING_SHARE) {
            diverging = frame;
        }
        for (uint32_t id = 0; id < ENTITIES; id++) {
            char line[TEXT_SIZE];
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            const uint32_t high = (uint32_t)(seed >> 32);
            const int length =
                snprintf(line, sizeof line, "%" PRIu64 ",%u,%u.%04u,%u.%04u,0.%05u,%u0,%s\n", frame,
                         id, high % 997, high % 9973, high % 991, high % 9967, high % 99991,
                         id % 9 + 1, high % 3 == 0 ? "idle" : "moving");
            fwrite(line, 1, (size_t)length, files[0]);
            if (diverging != 0 && id == ENTITIES / 2) {
                strrchr(line, ',')[-1] = '1';
            }
            written += fwrite(line, 1, (size_t)length, files[1]);
        }
    }
    if (fclose(files[0]) != 0 || fclose(files[1]) != 0) {
        bench_fail("cannot write the files");
    }
    return diverging;
}

static cost run(const char *const *words, const char *output)
{
    const double start = bench_wall_seconds();
    const pid_t child = fork();
    if (child == 0) {
        const int file = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        if (file >= 0 && dup2(file, STDOUT_FILENO) >= 0) {
            execvp(words[0], (char *const *)words);
        }
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || !WIFEXITED(status) ||
        WEXITSTATUS(status) != 1) {
        bench_fail("a comparison did not find the files different");
    }
    return (cost){bench_wall_seconds() - start,
                  (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                  (double)usage.ru_maxrss * 1024 / MB};
}

static cost least(cost best, cost next)
{
    return best.wall == 0 || next.wall < best.wall ? next : best;
}

static void check_frame(const char *output, uint64_t frame)
{
    char text[TEXT_SIZE] = {0};
    char wanted[TEXT_SIZE];
    FILE *file = fopen(output, "rb");
    snprintf(wanted, sizeof wanted, "diverged at frame %" PRIu64 " ", frame);
    if (file == NULL || fread(text, 1, sizeof text - 1, file) == 0 ||
        strstr(text, wanted) == NULL) {
        bench_fail("retick named the wrong frame");
    }
    fclose(file);
}

int main(int count, char **words)
{
    const char *asked = getenv("RETICK_BENCH_TEXT_MB");
    const uint64_t megabytes = asked != NULL ? strtoull(asked, NULL, 10) : DEFAULT_MB;
    rtk_error error;
    char retick[TEXT_SIZE];
    char title[TEXT_SIZE];
    rtk_interrupt_install();
    const char *const paths[] = {rtk_temporary_path(".csv", &error),
                                 rtk_temporary_path(".csv", &error),
                                 rtk_temporary_path(".out", &error)};
    if (count != 2 || megabytes < 10 || paths[0] == NULL || paths[1] == NULL || paths[2] == NULL) {
        bench_fail("needs the build folder, at least 10 MB, and a place for temporary files");
    }
    snprintf(retick, sizeof retick, "%s/retick", words[1]);
    const uint64_t frame = write_files(paths, megabytes * MB);
    cost ours = {0};
    cost baseline = {0};
    for (int i = 0; i < RUNS; i++) {
        baseline =
            least(baseline, run((const char *[]){"diff", paths[0], paths[1], NULL}, paths[2]));
        ours =
            least(ours, run((const char *[]){retick, "diff", paths[0], paths[1], NULL}, paths[2]));
        check_frame(paths[2], frame);
    }
    snprintf(title, sizeof title,
             "Two CSV files of %" PRIu64 " MB that differ near the end, against GNU diff",
             megabytes);
    bench_heading(title);
    bench_ratio("time", ours.wall, baseline.wall, "s", BENCH_AT_MOST, 1);
    bench_ratio("CPU time", ours.cpu, baseline.cpu, "s", BENCH_AT_MOST, 1);
    bench_ratio("peak memory", ours.megabytes, baseline.megabytes, "MB", BENCH_AT_MOST, 0.1);
    return 0;
}
