/* retick diff against GNU diff, on large files that differ near the end: written alike, and written
 * so that they share no bytes. RETICK_BENCH_TEXT_MB sets the size of each; 1000 is the target's. */
#include "tests/bench/measure.h"

#include "support/os/temporary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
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

typedef enum style {
    CSV,
    CSV_WITH_CRLF,
    CSV_REORDERED,
    JSON,
    JSON_WITH_CRLF,
    JSON_REORDERED
} style;

typedef struct unit {
    uint64_t frame;
    uint32_t id;
    uint32_t random;
    uint32_t health;
} unit;

static size_t write_unit(FILE *file, style written_as, const unit *row)
{
    const uint32_t random = row->random;
    const char *end = written_as == CSV_WITH_CRLF || written_as == JSON_WITH_CRLF ? "\r\n" : "\n";
    const char *state = random % 3 == 0 ? "idle" : "moving";
    char parts[2][TEXT_SIZE / 8];
    if (written_as < JSON) {
        snprintf(parts[0], sizeof parts[0], "%" PRIu64 ",%u,%u.%04u,%u.%04u", row->frame, row->id,
                 random % 997, random % 9973, random % 991, random % 9967);
        snprintf(parts[1], sizeof parts[1], "0.%05u,%u,%s", random % 99991, row->health, state);
    } else {
        snprintf(parts[0], sizeof parts[0],
                 "\"frame\":%" PRIu64 ",\"id\":%u,\"pos\":{\"x\":%u.%04u,\"y\":%u.%04u}",
                 row->frame, row->id, random % 997, random % 9973, random % 991, random % 9967);
        snprintf(parts[1], sizeof parts[1], "\"heading\":0.%05u,\"health\":%u,\"state\":\"%s\"",
                 random % 99991, row->health, state);
    }
    const bool turned = written_as == CSV_REORDERED || written_as == JSON_REORDERED;
    return (size_t)fprintf(file, "%s%s,%s%s%s", written_as < JSON ? "" : "{", parts[turned],
                           parts[!turned], written_as < JSON ? "" : "}", end);
}

/* One unit's health is off by one from a frame near the end, which is returned. */
static uint64_t write_files(const char *const paths[2], const style styles[2], uint64_t size)
{
    static const char *const headers[] = {"frame,id,x,y,heading,health,state\n",
                                          "frame,id,x,y,heading,health,state\r\n",
                                          "heading,health,state,frame,id,x,y\n",
                                          "",
                                          "",
                                          ""};
    FILE *files[] = {fopen(paths[0], "wb"), fopen(paths[1], "wb")};
    uint64_t seed = 1;
    uint64_t diverging = 0;
    for (int side = 0; side < 2; side++) {
        if (files[side] == NULL || fputs(headers[styles[side]], files[side]) < 0) {
            bench_fail("cannot write the files");
        }
    }
    for (uint64_t frame = 0, written = 0; written < size; frame++) {
        if (diverging == 0 && (double)written > (double)size * DIVERGING_SHARE) {
            diverging = frame;
        }
        for (uint32_t id = 0; id < ENTITIES; id++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            unit row = {frame, id, (uint32_t)(seed >> 32), (id % 9 + 1) * 10};
            written += write_unit(files[0], styles[0], &row);
            row.health += diverging != 0 && id == ENTITIES / 2;
            write_unit(files[1], styles[1], &row);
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

/* The paths are the two files and the output. */
static void measure(const char *retick, const char *const *paths, const style styles[2],
                    uint64_t megabytes, const char *what)
{
    const uint64_t frame = write_files(paths, styles, megabytes * MB);
    const bool share_bytes = styles[0] == styles[1];
    char title[TEXT_SIZE];
    cost ours = {0};
    cost baseline = {0};
    for (int i = 0; i < (share_bytes ? RUNS : 1); i++) {
        baseline =
            least(baseline, run((const char *[]){"diff", paths[0], paths[1], NULL}, paths[2]));
        ours =
            least(ours, run((const char *[]){retick, "diff", paths[0], paths[1], NULL}, paths[2]));
        check_frame(paths[2], frame);
    }
    snprintf(title, sizeof title,
             "Two files of %" PRIu64 " MB that differ near the end, against GNU diff: %s",
             megabytes, what);
    bench_heading(title);
    if (share_bytes) {
        bench_ratio("time", ours.wall, baseline.wall, "s", BENCH_AT_MOST, 1);
    }
    bench_ratio("CPU time", ours.cpu, baseline.cpu, "s", BENCH_AT_MOST, share_bytes ? 1 : 3);
    bench_ratio("peak memory", ours.megabytes, baseline.megabytes, "MB", BENCH_AT_MOST, 0.1);
}

int main(int count, char **words)
{
    const char *asked = getenv("RETICK_BENCH_TEXT_MB");
    const uint64_t megabytes = asked != NULL ? strtoull(asked, NULL, 10) : DEFAULT_MB;
    rtk_error error;
    char retick[TEXT_SIZE];
    rtk_interrupt_install();
    const char *const paths[] = {rtk_temporary_path(".txt", &error),
                                 rtk_temporary_path(".txt", &error),
                                 rtk_temporary_path(".out", &error)};
    if (count != 2 || megabytes < 10 || paths[0] == NULL || paths[1] == NULL || paths[2] == NULL) {
        bench_fail("needs the build folder, at least 10 MB, and a place for temporary files");
    }
    snprintf(retick, sizeof retick, "%s/retick", words[1]);
    measure(retick, paths, (style[]){CSV, CSV}, megabytes, "CSV");
    measure(retick, paths, (style[]){CSV, CSV_WITH_CRLF}, megabytes, "CSV, other line ends");
    measure(retick, paths, (style[]){CSV, CSV_REORDERED}, megabytes, "CSV, other column order");
    measure(retick, paths, (style[]){JSON, JSON_WITH_CRLF}, megabytes,
            "JSON Lines, other line ends");
    measure(retick, paths, (style[]){JSON, JSON_REORDERED}, megabytes,
            "JSON Lines, other key order");
    return 0;
}
