/* Differences that look like something else. A macro picks each. */
#include <stdlib.h>

#ifndef LIGHT
#define LIGHT 10
#endif
#ifndef HEAVY
#define HEAVY 40
#endif

static const int damages[] = {LIGHT, 25, HEAVY};

struct {
    int x, y;
} cursor;

int health = 1000;
int criticals;
int frame;
int is_hard;
float heat = 1.5F;

__attribute__((noinline)) void splash(void)
{
    cursor.x += 3;
    cursor.y += 4;
    health -= 5;
}

__attribute__((noinline)) void tick(void)
{
#if defined(BORROW)
    if (is_hard && frame == 3) {
        const int x = cursor.x;
        const int y = cursor.y;
        splash();
        cursor.x = x;
        cursor.y = y;
    }
#elif defined(DIVIDE)
    heat = (heat + (float)frame) / 7.0F + 1.0F;
#elif defined(UNSET)
    const int *shot = malloc(8 * sizeof *shot);
    criticals += shot != NULL && shot[6] != 0;
#endif
    const int damage = damages[frame++ % 3];
    health -= damage;
}

int main(void)
{
    is_hard = getenv("HARD") != NULL;
    while (frame < 40) {
        tick();
    }
    return 0;
}
