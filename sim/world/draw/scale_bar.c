/* Round distances run 1, 2, 5, 10 and so on. */
#include "sim/world/draw/scale_bar.h"

#include <inttypes.h>

scale_bar scale_bar_within(float room, float pixels_a_metre)
{
    uint32_t metres = 1;
    for (uint32_t step = 0; (float)metres * 2.5F * pixels_a_metre < room && metres < INT32_MAX / 4;
         step++) {
        metres = step % 3 == 1 ? metres * 5 / 2 : metres * 2;
    }
    scale_bar bar = {.pixels = (float)metres * pixels_a_metre};
    snprintf(bar.text, sizeof bar.text, "%" PRIu32 " %s", metres < 1000 ? metres : metres / 1000,
             metres < 1000 ? "m" : "km");
    return bar;
}

void scale_bar_trace(picture *image, const scale_bar *bar, picture_point middle, float pen)
{
    const float half = bar->pixels / 2;
    picture_trace(image, (picture_point){middle.x - half, middle.y},
                  (picture_point){middle.x + half, middle.y}, 1.6F * pen);
    for (int32_t end = -1; end <= 1; end++) {
        const float x = middle.x + (float)end * half;
        picture_trace(image, (picture_point){x, middle.y - 4 * pen}, (picture_point){x, middle.y},
                      1.3F * pen);
    }
}
