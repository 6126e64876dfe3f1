/* With LAG set, it predicts three frames and rolls back. Its snapshot leaves out the speed. */
#include <stdlib.h>

enum { FRAMES = 20, LATE_FRAME = 9, PREDICTED = 3, TURNING_FRAME = 11 };

int frame;
int place;
int speed = 1;

__attribute__((noinline)) void tick(void)
{
    place += speed;
    if (frame == TURNING_FRAME) {
        speed = -speed;
    }
}

static void predict(void)
{
    const int saved_place = place;
    for (int i = 0; i < PREDICTED; i++) {
        frame++;
        tick();
    }
    place = saved_place;
    frame = LATE_FRAME;
}

int main(void)
{
    for (frame = 0; frame < FRAMES; frame++) {
        tick();
        if (frame == LATE_FRAME && getenv("LAG") != NULL) {
            predict();
        }
    }
    return 0;
}
