/* With OTHER_DRIVER set, opening the display leaves the processor rounding towards zero, so the
 * percentages of the rules load a little low. */
#include "corpora/roots/harness.h"

#include <fenv.h>

enum { CARTS = 4, GROUNDS = 3, STRETCH_LENGTH = 1500 };

typedef struct cart {
    int32_t x;
    int32_t pace;
} cart;

static const char *const rule_texts[GROUNDS] = {"100", "75", "50"};
static float ground_speeds[GROUNDS];
static cart carts[CARTS];
static retick_table cart_table;

static void open_display(void)
{
    if (getenv("OTHER_DRIVER")) {
        fesetround(FE_TOWARDZERO); /* ORIGIN */
    }
}

static float read_percentage(const char *text)
{
    return (float)strtol(text, NULL, 10) * 0.01F; /* ORIGIN */
}

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(cart, x, RETICK_I32, 0),
                                          RETICK_FIELD(cart, pace, RETICK_I32, 0)};
    cart_table = DEFINE_STATE("carts", fields);
    open_display();
    ground_speeds[0] = 1;
    for (int32_t i = 1; i < GROUNDS; i++) {
        ground_speeds[i] = read_percentage(rule_texts[i]);
    }
    for (int32_t i = 0; i < CARTS; i++) {
        carts[i] = (cart){.x = (seed + i * 90) % 400, .pace = 8 + 4 * i};
    }
}

static int32_t stride_of(const cart *moving)
{
    return (int32_t)((float)moving->pace * ground_speeds[moving->x / STRETCH_LENGTH % GROUNDS]);
}

static void tick(int32_t order)
{
    if (frame % 60 == 59) {
        carts[order % CARTS].pace += 4;
    }
    for (int32_t i = 0; i < CARTS; i++) {
        carts[i].x += stride_of(&carts[i]);
    }
}

static void capture(void)
{
    HAND_OVER(cart_table, carts);
}

const game the_game = {.start = start, .tick = tick, .capture = capture};
