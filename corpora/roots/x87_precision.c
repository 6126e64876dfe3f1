/* The game sets the x87 to 24 bits of precision. In a build that computes on the x87, that also
 * shortens the doubles inside its arc tangent. */
#include "corpora/roots/harness.h"

#include <fpu_control.h>

enum { TANKS = 4, TERMS = 40 };

typedef struct tank {
    float x;
    float y;
    float aim;
    int32_t goal_x;
    float wanted_aim;
} tank;

static const float turn_rate = 0.03125F;
static tank tanks[TANKS];
static retick_table tank_table;

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(tank, x, RETICK_F32, 0),
                                          RETICK_FIELD(tank, y, RETICK_F32, 0),
                                          RETICK_FIELD(tank, aim, RETICK_F32, 0)};
    tank_table = DEFINE_STATE("tanks", fields);
    for (int32_t i = 0; i < TANKS; i++) {
        tanks[i] = (tank){.x = (float)(i * 8), .y = (float)(40 + seed % 9 + i)};
    }
}

static void use_single_precision(void)
{
    fpu_control_t word;
    _FPU_GETCW(word);
    word = (fpu_control_t)((word & ~_FPU_EXTENDED) | _FPU_SINGLE); /* ORIGIN */
    _FPU_SETCW(word);                                              /* ORIGIN */
}

/* Euler's series. */
static double arc_tangent(double y, double x)
{
    const double square = x * x + y * y; /* ORIGIN */
    double term = x * y / square;        /* ORIGIN */
    double sum = 0;
    for (int32_t n = 1; n < TERMS; n++) {
        sum += term;                                      /* ORIGIN */
        term *= 2.0 * n / (2 * n + 1) * (y * y / square); /* ORIGIN */
    }
    return sum;
}

static float bearing_of(const tank *aiming)
{
    return (float)arc_tangent(aiming->y, (float)aiming->goal_x - aiming->x);
}

static float turn_towards(float from, float to)
{
    if (to - from > turn_rate) {
        return from + turn_rate;
    }
    return from - to > turn_rate ? from - turn_rate : to;
}

static void tick(int32_t order)
{
    use_single_precision();
    if (frame % 50 == 49) {
        tank *ordered = &tanks[order % TANKS];
        ordered->goal_x = (int32_t)ordered->x + 60 + order % 50;
        ordered->wanted_aim = bearing_of(ordered);
    }
    for (int32_t i = 0; i < TANKS; i++) {
        tanks[i].x += 0.25F;
        tanks[i].aim = turn_towards(tanks[i].aim, tanks[i].wanted_aim);
    }
}

static void capture(void)
{
    HAND_OVER(tank_table, tanks);
}

const game the_game = {.start = start, .tick = tick, .capture = capture};
