/* Wolves come from malloc with their padding unset, point at each other, and are kept in address
 * order. But the table is unordered, the pointer is read as an id, and no step depends on order. */
#include "corpora/desyncs/harness.h"

#include <stdlib.h>

typedef struct wolf {
    uint8_t id;
    const struct wolf *leader;
    int32_t hunger;
} wolf;

enum { WOLVES = 6 };

static wolf *pack[WOLVES];

static int by_address(const void *one, const void *other)
{
    const uintptr_t left = (uintptr_t) * (wolf *const *)one;
    const uintptr_t right = (uintptr_t) * (wolf *const *)other;
    return (left > right) - (left < right);
}

static void start(void)
{
    for (size_t i = 0; i < WOLVES; i++) {
        pack[i] = allocate(sizeof(wolf));
        pack[i]->id = (uint8_t)(i + 1);
        pack[i]->leader = pack[i / 2];
        pack[i]->hunger = 0;
    }
    qsort(pack, WOLVES, sizeof *pack, by_address);
}

static void tick(int64_t frame)
{
    for (size_t i = 0; i < WOLVES; i++) {
        pack[i]->hunger += (int32_t)(frame % 3) + pack[i]->leader->id;
    }
}

static void capture(retick_table table)
{
    for (size_t i = 0; i < WOLVES; i++) {
        retick_rows(recorder, table, pack[i], 1, sizeof(wolf));
    }
}

static void read_leader(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->integer = ((const wolf *)row)->leader->id;
}

static const retick_field fields[] = {
    RETICK_FIELD(wolf, id, RETICK_U8, RETICK_KEY),
    RETICK_FIELD_READ("leader", RETICK_U8, 0, read_leader),
    RETICK_FIELD(wolf, hunger, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("wolves", fields), .table_flags = RETICK_UNORDERED,
                       .capture = capture, .start = start, .tick = tick};
