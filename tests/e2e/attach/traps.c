/* Differences that look like something else. A macro picks each. */
#include <stdlib.h>
#include <time.h>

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
int late_shifts;
int *log_of_hits;
int frame;
int is_hard;
float heat = 1.5F;

__attribute__((noinline)) void splash(void)
{
    cursor.x += 3;
    cursor.y += 4;
    health -= 5;
}

#ifdef STALE
__attribute__((noinline)) void show_time(void)
{
    const time_t noon = 12 * 3600;
    volatile int digits[64];
    for (int i = 0; i < 64; i++) {
        digits[i] = localtime(&noon)->tm_min;
    }
}

__attribute__((noinline)) void roll(void)
{
    volatile int dice[64];
    health -= dice[32] > 0;
}
#endif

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
#elif defined(TINY)
    static volatile float least = 1e-38F;
    heat = heat / 7.0F + 1.0F;
    criticals += least * 0.001F == 0;
#elif defined(STALE)
    show_time();
    roll();
#elif defined(SPARE)
    if (frame == 0) {
        log_of_hits = malloc(64 * sizeof *log_of_hits);
    }
    log_of_hits[frame] = health;
#elif defined(RARE)
    const time_t noon = 12 * 3600;
    late_shifts += frame == 17 && localtime(&noon)->tm_min == 30;
    criticals += frame == 29 && is_hard;
#endif
    const int damage = damages[frame++ % 3];
#ifndef HARMLESS
    health -= damage;
#endif
}

int main(void)
{
    is_hard = getenv("HARD") != NULL;
    while (frame < 40) {
        tick();
    }
    return 0;
}
