/* A game of any size, whose bad build miscounts one cell in its last frame but one. */
#ifndef SCALE_GAME_H
#define SCALE_GAME_H

#include <stdbool.h>
#include <stdint.h>

typedef struct scale_shape {
    uint32_t frames;
    uint32_t rows;
    uint32_t fields;
    bool noisy; /* its values do not compress */
} scale_shape;

/* Returns the process's exit status. */
int scale_game_play(scale_shape shape, bool bad);

#endif
