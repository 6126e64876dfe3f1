/* An arrow comes from malloc, and nothing sets its poison. Fresh pages are zero, so it seems to
 * work. */
#include "corpora/desyncs/harness.h"

typedef struct arrow {
    uint32_t id;
    int32_t flown;
    int32_t poison;
} arrow;

enum { SHOT_FRAME = 9 };

static arrow *in_flight;

static void shoot(void)
{
    in_flight = allocate(sizeof *in_flight); /* ORIGIN */
    in_flight->id = (uint32_t)roll(100) + 1; /* BUG */
    in_flight->flown = 0;
}

static void tick(int64_t frame)
{
    if (in_flight) {
        in_flight->flown++;
    } else if (frame == SHOT_FRAME) {
        shoot();
    }
}

static void capture(retick_table table)
{
    retick_rows(recorder, table, in_flight, in_flight != NULL, sizeof(arrow));
}

static const retick_field fields[] = {
    RETICK_FIELD(arrow, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(arrow, flown, RETICK_I32, 0),
    RETICK_FIELD(arrow, poison, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("arrows", fields), .capture = capture, .tick = tick};
