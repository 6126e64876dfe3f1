/* Two miners reach the ore together, and the one at the lower address gets it. */
#include "corpora/desyncs/harness.h"

typedef struct miner {
    uint32_t id;
    int32_t distance;
    int32_t ore;
} miner;

enum { MINERS = 2, WALK = 15 };

static miner *miners[MINERS];

static void start(void)
{
    for (uint32_t i = 0; i < MINERS; i++) {
        miners[i] = allocate(sizeof(miner));
        *miners[i] = (miner){.id = i + 1, .distance = WALK};
    }
}

static void tick(int64_t frame)
{
    (void)frame;
    miners[0]->distance--;
    miners[1]->distance--;
    if (miners[0]->distance == 0) {
        miners[(uintptr_t)miners[1] < (uintptr_t)miners[0]]->ore += 50; /* BUG */ /* ORIGIN */
    }
}

static void capture(retick_table table)
{
    for (size_t i = 0; i < MINERS; i++) {
        retick_rows(recorder, table, miners[i], 1, sizeof(miner));
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(miner, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(miner, distance, RETICK_I32, 0),
    RETICK_FIELD(miner, ore, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("miners", fields), .capture = capture, .start = start,
                       .tick = tick};
