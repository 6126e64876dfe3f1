/* An order is scheduled two frames ahead, to give it time to reach the peers. With the setting
 * "host", it is obeyed as soon as it is given. */
#include "corpora/desyncs/harness.h"

typedef struct gate {
    int32_t opening;
} gate;

typedef struct order {
    int32_t opening;
} order;

enum { CLICK_FRAME = 20, DELAY = 2 };

static gate gates[1];
static retick_table orders;
static order queued;
static int64_t due_frame = -1;

static void start(void)
{
    static const retick_field order_fields[] = {RETICK_FIELD(order, opening, RETICK_I32, 0)};
    orders = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 1);
}

static void tick(int64_t frame)
{
    order clicked = {.opening = 75};
    if (retick_input(recorder, orders, &clicked, frame == CLICK_FRAME, 1, sizeof clicked) > 0) {
        queued = clicked;
        due_frame = strcmp(setting, "host") == 0 ? frame : frame + DELAY; /* ORIGIN */
    }
    if (frame == due_frame) {
        gates[0].opening = queued.opening; /* BUG */
    }
}

static const retick_field fields[] = {RETICK_FIELD(gate, opening, RETICK_I32, 0)};

const game the_game = {GAME_TABLE("gates", fields), GAME_ROWS(gates), .start = start, .tick = tick};
