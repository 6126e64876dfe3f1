/* Threads finish in any order and add to one total. But each writes only its own furnace, and sums
 * of integers do not depend on order. */
#include "corpora/desyncs/harness.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct furnace {
    int32_t heat;
    int32_t draught;
} furnace;

enum { FURNACES = 3 };

static furnace furnaces[FURNACES];
static atomic_int total_heat;

static void *stoke(void *job)
{
    furnace *own = job;
    own->heat = (own->heat + own->draught) % 900;
    atomic_fetch_add(&total_heat, own->heat);
    return NULL;
}

static void tick(int64_t frame)
{
    pthread_t workers[FURNACES];
    bool started[FURNACES];
    const int32_t last_total = atomic_exchange(&total_heat, 0);
    (void)frame;
    for (size_t i = 0; i < FURNACES; i++) {
        furnaces[i].draught = roll(50) + last_total % 7;
        started[i] = pthread_create(&workers[i], NULL, stoke, &furnaces[i]) == 0;
    }
    for (size_t i = 0; i < FURNACES; i++) {
        if (started[i]) {
            pthread_join(workers[i], NULL);
        } else {
            stoke(&furnaces[i]);
        }
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(furnace, heat, RETICK_I32, 0),
    RETICK_FIELD(furnace, draught, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("furnaces", fields), GAME_ROWS(furnaces), .tick = tick};
