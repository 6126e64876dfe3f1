/* A bar that shows a round distance. */
#ifndef SIM_WORLD_DRAW_SCALE_BAR_H
#define SIM_WORLD_DRAW_SCALE_BAR_H

#include "sim/world/draw/picture.h"

enum { SCALE_BAR_TEXT_SIZE = 16 };

typedef struct scale_bar {
    float pixels;
    char text[SCALE_BAR_TEXT_SIZE];
} scale_bar;

/* The longest that fits in `room` pixels, or else one of a metre. */
scale_bar scale_bar_within(float room, float pixels_a_metre);

/* Traces the bar without its text. */
void scale_bar_trace(picture *image, const scale_bar *bar, picture_point middle, float pen);

#endif
