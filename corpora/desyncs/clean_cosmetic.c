/* The view writes the clock, libm's sine and a number in the player's locale into the torch. But
 * those fields are cosmetic, and the logic never reads them. */
#include "corpora/desyncs/harness.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

typedef struct torch {
    int32_t fuel;
    double flicker;
    char label[16];
} torch;

static torch torches[] = {{.fuel = 500}};

static void start(void)
{
    setlocale(LC_ALL, "");
}

static void tick(int64_t frame)
{
    (void)frame;
    torches[0].fuel -= roll(4);
}

static void draw(int64_t frame)
{
    torches[0].flicker = sin((double)(time(NULL) + frame));
    snprintf(torches[0].label, sizeof torches[0].label, "%.1f h", torches[0].fuel / 60.0);
}

static const retick_field fields[] = {
    RETICK_FIELD(torch, fuel, RETICK_I32, 0),
    RETICK_FIELD(torch, flicker, RETICK_F64, RETICK_COSMETIC),
    RETICK_FIELD(torch, label, RETICK_STRING, RETICK_COSMETIC),
};

const game the_game = {GAME_TABLE("torches", fields), GAME_ROWS(torches), .start = start,
                       .tick = tick, .draw = draw};
