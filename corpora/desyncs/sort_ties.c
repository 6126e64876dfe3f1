/* A ship takes the nearest dock, and two are equally near. With the setting "selection", qsort is
 * replaced by another correct sort, as on another C library, which orders ties differently. */
#include "corpora/desyncs/harness.h"

#include <stdlib.h>

typedef struct dock {
    int32_t number;
    int32_t distance;
} dock;

typedef struct ship {
    int32_t fuel;
    int32_t dock;
} ship;

static ship ships[] = {{.fuel = 19, .dock = 0}};

static int by_distance(const void *one, const void *other)
{
    return ((const dock *)one)->distance - ((const dock *)other)->distance; /* ORIGIN */
}

static void selection_sort(dock *docks, size_t count)
{
    for (; count > 1; count--) {
        dock *farthest = docks;
        for (dock *each = docks; each < docks + count; each++) {
            farthest = by_distance(each, farthest) > 0 ? each : farthest;
        }
        const dock last = docks[count - 1];
        docks[count - 1] = *farthest;
        *farthest = last;
    }
}

static void tick(int64_t frame)
{
    dock docks[] = {{11, 4}, {12, 4}, {13, 9}};
    (void)frame;
    if (--ships[0].fuel != 0) {
        return;
    }
    if (strcmp(setting, "selection") == 0) {
        selection_sort(docks, RETICK_COUNT(docks)); /* ORIGIN */
    } else {
        qsort(docks, RETICK_COUNT(docks), sizeof *docks, by_distance); /* ORIGIN */
    }
    ships[0].dock = docks[0].number; /* BUG */
}

static const retick_field fields[] = {
    RETICK_FIELD(ship, fuel, RETICK_I32, 0),
    RETICK_FIELD(ship, dock, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("ships", fields), GAME_ROWS(ships), .tick = tick};
