/* The game that the bisect benchmark runs, as a mode of its own program. */
#ifndef BENCH_BISECT_GAME_H
#define BENCH_BISECT_GAME_H

#include <stdbool.h>
#include <stdint.h>

typedef struct bisect_game_options {
    int64_t frames;
    int64_t bad_frame; /* from which one unit rounds the other way; negative for never */
    bool can_save;
} bisect_game_options;

/* Returns the exit code. Without RETICK_* variables it records nothing. */
int bisect_game_play(bisect_game_options options);

#endif
