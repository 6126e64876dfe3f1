/* The game that the tracer's benchmark runs, as a mode of its own program. */
#ifndef BENCH_TRACER_GAME_H
#define BENCH_TRACER_GAME_H

#include <stdint.h>

enum { TRACER_GAME_BAD_FRAME = 2 };

/* What one run spent on the bad frame. */
typedef struct tracer_game_cost {
    double seconds; /* of CPU */
    double peak_bytes;
    double written_bytes;
} tracer_game_cost;

/* `gust` moves one grain as the bad frame starts. Each run that plays that frame appends a
 * tracer_game_cost to the file `costs`. Returns the exit code. */
int tracer_game_play(int32_t gust, const char *costs);

#endif
